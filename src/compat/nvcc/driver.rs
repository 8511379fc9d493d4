//! One call of `nvcc`: the steps of its phase.

use std::env;
use std::ffi::OsString;
use std::io::{Write, stdout};
use std::path::Path;

use tempfile::TempDir;

use super::compile::Job;
use super::context::Context;
use super::host_flags::get_host_compiler;
use super::invocation::{Input, Invocation, SourceLanguage, make_output_name};
use super::options::{parse_arguments, split_words};
use super::overlay::{LoadOptions, Translator};
use super::runner::{Failure, Runner, print_stderr, to_arguments};
use super::settings::Settings;
use super::{dependencies, queries};
use crate::mappings::builds::{Phase, Role};
use crate::project::{At, Error};
use crate::text::escape_text;

/// Runs nvcc's `arguments` with the toolkit in `directory`, and returns the exit code.
pub fn run_driver(directory: &Path, arguments: Vec<OsString>, load_options: LoadOptions<'_>) -> u8 {
    match run_arguments(directory, arguments, load_options) {
        Ok(()) => 0,
        Err(Failure::ExitCode(exit_code)) => exit_code,
        Err(Failure::Error(error)) => {
            print_stderr(format!("nvcc (hipify-rs): error: {}\n", escape_text(&error.to_string())));
            1
        }
    }
}

/// Adds the arguments from nvcc's environment variables.
fn collect_arguments(arguments: Vec<OsString>) -> Result<Vec<String>, Error> {
    let read_variable = |name| split_words(&env::var(name).unwrap_or_default(), name);
    let mut all_arguments = read_variable("NVCC_PREPEND_FLAGS")?;
    for argument in arguments {
        all_arguments.push(argument.into_string().map_err(|argument| Error::new(argument, "is not valid UTF-8"))?);
    }
    all_arguments.extend(read_variable("NVCC_APPEND_FLAGS")?);
    Ok(all_arguments)
}

fn run_arguments(directory: &Path, arguments: Vec<OsString>, load_options: LoadOptions<'_>) -> Result<(), Failure> {
    let settings = Settings::read(directory)?;
    let invocation = Invocation::from_items(
        parse_arguments(collect_arguments(arguments)?, Path::new(""))?,
        &settings.ignored_options,
    )?;
    if let Some(answer) = queries::answer_query(&invocation) {
        return Ok(stdout().write_all(answer.as_bytes()).at(Path::new("standard output"))?);
    }
    let runner =
        Runner { is_verbose: invocation.has_option(Role::Verbose), is_dry_run: invocation.has_option(Role::DryRun) };
    if runner.is_verbose || runner.is_dry_run {
        print_stderr(queries::format_profile(&settings));
    }
    let temporary_directory = TempDir::with_prefix("hipify-nvcc-").at(&env::temp_dir())?;
    let context = Context {
        settings: &settings,
        invocation: &invocation,
        host_compiler: get_host_compiler(&invocation),
        runner,
        translator: Translator::new(&settings, load_options),
        temporary_directory: temporary_directory.path(),
    };
    context.run_phase(invocation.phase.unwrap_or(Phase::Link))
}

impl Context<'_> {
    fn run_phase(&self, phase: Phase) -> Result<(), Failure> {
        let invocation = self.invocation;
        let files = invocation.inputs.iter().filter_map(|input| match input {
            Input::File(path) => Some(path),
            Input::LinkerFlag(_) => None,
        });
        let sources: Vec<_> = files.filter_map(|path| Some((path, invocation.detect_language(path)?))).collect();
        let is_module = invocation.module_extension.is_some() && phase != Phase::DeviceLink;
        if phase > Phase::Compile && !is_module {
            return self.run_link_phase(phase);
        }
        match sources.len() {
            0 => return Err(Error::new("no input", "expected a .cu, .cpp or .c file, or -x with another file").into()),
            2.. if invocation.has_option(Role::Output) => {
                return Err(Error::new("-o", "requires a single source").into());
            }
            _ => {}
        }
        for (source, language) in sources {
            match phase {
                Phase::Dependencies => self.write_dependencies(source, language)?,
                Phase::Preprocess => self.preprocess(source, language)?,
                _ => {
                    let extension = invocation.module_extension.as_deref().unwrap_or("o");
                    let output_path = invocation.get_output_path(&make_output_name(source, extension));
                    self.compile_object(source, language, &output_path, &output_path)?;
                }
            }
        }
        Ok(())
    }

    fn run_link_phase(&self, phase: Phase) -> Result<(), Failure> {
        let mut inputs = Vec::new();
        for (index, input) in self.invocation.inputs.iter().enumerate() {
            inputs.push(match input {
                Input::File(source) if let Some(language) = self.invocation.detect_language(source) => {
                    let name = make_output_name(source, "o");
                    let object_path = self.format_temporary_path(&format!("{index}-{name}"));
                    self.compile_object(source, language, &object_path, &self.invocation.get_output_path(&name))?;
                    object_path
                }
                Input::File(path) if !self.runner.is_dry_run && !Path::new(path).exists() => {
                    return Err(Error::new(path, "no such file").into());
                }
                Input::File(argument) | Input::LinkerFlag(argument) => argument.clone(),
            });
        }
        match phase {
            _ if inputs.is_empty() => Err(Error::new("no input", "expected a source, object or library").into()),
            Phase::Archive => self.write_archive(&inputs),
            Phase::DeviceLink => self.write_device_object(&inputs),
            Phase::Run => {
                let program = Path::new(".").join(self.link_program(&inputs)?).display().to_string();
                let arguments = self.invocation.list_values(Role::RunArguments).collect::<Vec<_>>().join(" ");
                self.runner.run(&[vec![program], split_words(&arguments, "--run-args")?].concat())
            }
            _ => self.link_program(&inputs).map(drop),
        }
    }

    /// The flags of `-M` and its variants. The rule is for `default_target`, unless `-MT` names another.
    fn list_dependency_flags(&self, default_target: &str) -> Vec<String> {
        let Some(kind) = self.invocation.get_value(Role::Dependencies) else { return Vec::new() };
        let mut flags = match self.invocation.get_value(Role::DependencyTarget) {
            Some(target) => to_arguments([kind, "-MT", target]),
            None => to_arguments([kind, "-MQ", default_target]),
        };
        if self.invocation.has_option(Role::PhonyTargets) {
            flags.push("-MP".to_owned());
        }
        flags
    }

    /// `target` is the file that a dependency rule names.
    fn compile_object(
        &self,
        source: &str,
        language: SourceLanguage,
        output_path: &str,
        target: &str,
    ) -> Result<(), Failure> {
        let mut output_flags = self.list_dependency_flags(target);
        if !output_flags.is_empty() {
            let default_path = Path::new(target).with_extension("d").display().to_string();
            output_flags.extend(to_arguments([
                "-MF",
                self.invocation.get_value(Role::DependencyFile).unwrap_or(&default_path),
            ]));
        }
        output_flags.extend(to_arguments(["-c", "-o", output_path]));
        if self.invocation.module_extension.is_some() && self.invocation.phase != Some(Phase::DeviceLink) {
            // A module is loadable only if it is fully linked.
            output_flags.extend(to_arguments(["--offload-device-only", "-fno-gpu-rdc"]));
        }
        let stdout = self.compile(&Job { source, language, output_flags, is_single_arch: false })?;
        Ok(self.write_output(None, &stdout)?)
    }

    fn write_dependencies(&self, source: &str, language: SourceLanguage) -> Result<(), Failure> {
        let default_target = self.invocation.join_output_directory(&make_output_name(source, "o"));
        let mut output_flags = self.list_dependency_flags(&default_target);
        if language == SourceLanguage::Cuda {
            output_flags.push("--offload-host-only".to_owned());
        }
        let rules = self.compile(&Job { source, language, output_flags, is_single_arch: true })?;
        let output_path = self.invocation.get_value(Role::DependencyFile).or(self.invocation.get_value(Role::Output));
        Ok(self.write_output(output_path, &dependencies::format_rules(&rules))?)
    }

    /// nvcc's `-E` is the preprocessor pass of device code.
    fn preprocess(&self, source: &str, language: SourceLanguage) -> Result<(), Failure> {
        let mut output_flags = to_arguments(["-E"]);
        if language == SourceLanguage::Cuda {
            output_flags.extend(to_arguments(["--offload-device-only", "--no-gpu-bundle-output"]));
        }
        let text = self.compile(&Job { source, language, output_flags, is_single_arch: true })?;
        Ok(self.write_output(self.invocation.get_value(Role::Output), &text)?)
    }
}
