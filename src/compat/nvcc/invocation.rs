//! The meaning of one nvcc command line.

use std::path::Path;

use super::options::{Item, split_words};
use crate::build_files::{find_newer_standard, translate_assembler_options};
use crate::mappings::Mappings;
use crate::mappings::builds::{FLAGS, Flag, Phase, Role, Stage, lists};
use crate::project::Error;

/// Macros that identify nvcc. HIP's headers would select their NVIDIA implementation.
const IDENTITY_MACROS: [&str; 2] = ["__CUDACC__", "__NVCC__"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceLanguage {
    Cuda,
    Cpp,
    C,
}

pub enum Input {
    File(String),
    /// A library or linker flag, whose position among the files matters.
    LinkerFlag(String),
}

#[derive(Default)]
pub struct Invocation {
    pub phase: Option<Phase>,
    /// The extension of the loadable module that `-ptx`, `-cubin` or `-fatbin` requests.
    pub module_extension: Option<String>,
    pub inputs: Vec<Input>,
    /// For clang, on CUDA sources only.
    pub device_flags: Vec<String>,
    /// For every source.
    pub compile_flags: Vec<String>,
    /// As the host compiler takes them.
    pub host_flags: Vec<String>,
    pub link_flags: Vec<String>,
    /// The options that the driver implements itself, with their values.
    driver_options: Vec<(Role, String)>,
}

fn expand_template(template: &str, value: &str) -> Vec<String> {
    template.split_whitespace().map(|flag| flag.replace("{}", value)).collect()
}

fn get_template(entry: &'static Flag, name: &str, value: &str) -> Result<&'static str, Error> {
    let template = entry.values.get(value).or(entry.driver.as_ref()).or(entry.hip.as_ref());
    template.map(String::as_str).ok_or_else(|| match &entry.unsupported {
        Some(reason) => make_unsupported_error(name, reason),
        None => Error::new(name, format!("invalid value `{value}`")),
    })
}

fn make_unsupported_error(option: &str, reason: &str) -> Error {
    Error::new(
        option,
        format!("is not supported: {reason}. To build without it, pass --ignore-option={option} to hipify-rs"),
    )
}

/// Renames the CUDA names in a macro definition, such as `COMPLEX=cuFloatComplex`.
fn translate_definition(definition: &str) -> String {
    if definition.contains('"') || !(definition.contains("cu") || definition.contains("CU")) {
        return definition.to_owned();
    }
    let mappings = Mappings::default();
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let rename = |part: &str| {
        let name = part.trim_end_matches(is_separator);
        let new_name = mappings.find_name(name.as_bytes()).filter(|mapping| mapping.entry.support.is_none());
        new_name.and_then(|mapping| mapping.entry.hip).unwrap_or(name).to_owned() + &part[name.len()..]
    };
    definition.split_inclusive(is_separator).map(rename).collect()
}

impl Invocation {
    pub fn from_items(items: Vec<Item>, ignored_options: &[String]) -> Result<Self, Error> {
        let (mut invocation, mut assembler_options) = (Self::default(), Vec::new());
        let forwards_unknown =
            items.iter().any(|item| matches!(item, Item::Option { entry, .. } if entry.role == Role::ForwardUnknown));
        for item in items {
            match item {
                Item::Input(path) => invocation.inputs.push(Input::File(path)),
                Item::Unknown(name) | Item::Option { name, .. } if lists(ignored_options, &name) => {}
                Item::Unknown(flag) if forwards_unknown && flag.starts_with("-Wl,") => {
                    invocation.inputs.push(Input::LinkerFlag(flag));
                }
                Item::Unknown(flag) if forwards_unknown => invocation.host_flags.push(flag),
                Item::Unknown(flag) => return Err(Error::new(flag, "unknown option")),
                Item::Option { entry, name, value } if entry.role == Role::Assembler => {
                    assembler_options.extend(split_words(&value.replace('"', ""), &name)?);
                }
                Item::Option { entry, name, value } => invocation.add_option(entry, &name, value)?,
            }
        }
        let assembler_options: Vec<&str> =
            assembler_options.iter().map(String::as_str).filter(|option| !lists(ignored_options, option)).collect();
        let assembler = translate_assembler_options(&assembler_options)
            .map_err(|(option, reason)| make_unsupported_error(option, reason))?;
        invocation.device_flags.extend(assembler.flags.into_iter().map(str::to_owned));
        Ok(invocation)
    }

    fn add_option(&mut self, entry: &'static Flag, name: &str, value: String) -> Result<(), Error> {
        self.phase = self.phase.into_iter().chain(entry.phase).min();
        // nvcc passes its commands through a shell, which removes the quotes around a path.
        let unquoted_value = value.trim_matches('"');
        let translate = |value: &str| get_template(entry, name, value).map(|template| expand_template(template, value));
        match entry.role {
            Role::Gpu | Role::ForwardUnknown => {}
            Role::Plain | Role::Relocatable => {
                let flags = translate(unquoted_value)?;
                match entry.stage {
                    Stage::Device => self.device_flags.extend(flags),
                    Stage::Compile => self.compile_flags.extend(flags),
                    Stage::Link => self.link_flags.extend(flags),
                    Stage::All => self.host_flags.extend(flags),
                }
            }
            Role::Defaults => drop(self.device_flags.splice(..0, translate("")?)),
            Role::Define if IDENTITY_MACROS.iter().any(|identity| value.split('=').next() == Some(identity)) => {}
            Role::Define => self.compile_flags.extend(translate(&translate_definition(&value))?),
            Role::HostCode => self.host_flags.extend(translate(unquoted_value)?),
            Role::Host => self.host_flags.extend(split_words(&value, name)?),
            Role::Library => self.inputs.extend(translate(unquoted_value)?.into_iter().map(Input::LinkerFlag)),
            Role::Linker => {
                let flags = split_words(&value, name)?.into_iter().flat_map(|flag| ["-Xlinker".to_owned(), flag]);
                self.inputs.extend(flags.map(Input::LinkerFlag));
            }
            Role::Module => self.module_extension = Some(name.trim_start_matches('-').to_owned()),
            Role::Dependencies => self.driver_options.push((entry.role, translate("")?.concat())),
            Role::Language if !matches!(unquoted_value, "cu" | "c++" | "c") => {
                return Err(Error::new(name, format!("invalid value `{value}`; expected c, c++ or cu")));
            }
            role => self.driver_options.push((role, unquoted_value.to_owned())),
        }
        Ok(())
    }

    pub fn list_values(&self, role: Role) -> impl Iterator<Item = &str> {
        self.driver_options.iter().filter(move |option| option.0 == role).map(|(_, value)| value.as_str())
    }

    /// Returns the last value of the option with `role`.
    pub fn get_value(&self, role: Role) -> Option<&str> {
        self.list_values(role).last()
    }

    pub fn has_option(&self, role: Role) -> bool {
        self.get_value(role).is_some()
    }

    /// Returns `None` for an input of the linker.
    pub fn detect_language(&self, path: &str) -> Option<SourceLanguage> {
        let extension = Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        if matches!(extension, "o" | "obj" | "a" | "lib" | "so") || path.contains(".so.") {
            return None;
        }
        match self.get_value(Role::Language).unwrap_or(extension) {
            "cu" | "hip" => Some(SourceLanguage::Cuda),
            "c++" | "cc" | "cpp" | "cxx" | "C" | "ii" => Some(SourceLanguage::Cpp),
            "c" | "i" => Some(SourceLanguage::C),
            _ => None,
        }
    }

    /// Returns `None` for C, to which nvcc passes no `-std`.
    pub fn get_standard_flag(&self, language: SourceLanguage) -> Option<String> {
        let host_standard = self.host_flags.iter().rev().find_map(|flag| flag.strip_prefix("-std="));
        let standard = self.get_value(Role::Standard).or(host_standard);
        match (language, standard.and_then(|standard| standard.split_once("++"))) {
            (SourceLanguage::C, _) | (SourceLanguage::Cpp, None) => None,
            (SourceLanguage::Cuda, None) => Some(format!("-std=gnu++{}", FLAGS.default_standard)),
            (_, Some((dialect, year))) => {
                Some(format!("-std={dialect}++{}", find_newer_standard(year).unwrap_or(year)))
            }
        }
    }

    /// Returns the value of `-o`, or else `default_name` in the directory of `-odir`.
    pub fn get_output_path(&self, default_name: &str) -> String {
        let get_default_path = || self.join_output_directory(default_name);
        self.get_value(Role::Output).map_or_else(get_default_path, str::to_owned)
    }

    pub fn join_output_directory(&self, name: &str) -> String {
        Path::new(self.get_value(Role::OutputDirectory).unwrap_or_default()).join(name).display().to_string()
    }
}

/// Returns the file name of `source` with another extension.
pub fn make_output_name(source: &str, extension: &str) -> String {
    Path::new(Path::new(source).file_name().unwrap_or_default()).with_extension(extension).display().to_string()
}
