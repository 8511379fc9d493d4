//! `hipify-rs toolkit`, and the `nvcc` that it installs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::common::CommonArgs;
use super::{Status, console};
use crate::compat::nvcc::environment::{Variable, list_variables};
use crate::compat::nvcc::rocm::Rocm;
use crate::compat::nvcc::settings::Settings;
use crate::compat::nvcc::{run_driver, toolkit};
use crate::options::Options;
use crate::project::{At, Error};

#[derive(clap::Args)]
pub struct Args {
    /// The directory to write; it must be new, empty or an earlier toolkit
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[command(flatten)]
    driver: DriverArgs,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Driver")]
pub struct DriverArgs {
    /// A clang++ that supports HIP [default: that of the ROCm under $HIP_PATH or $ROCM_PATH, on $PATH or in /opt/rocm]
    #[arg(long, value_name = "PROGRAM")]
    compiler: Option<PathBuf>,
    /// An nvcc option to ignore, which the driver would otherwise reject
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    ignore_option: Vec<String>,
}

/// What the driver needs to translate a source as the command that wrote the toolkit would. All paths are absolute.
#[derive(Serialize, Deserialize)]
struct TranslationFlags {
    common: CommonArgs,
    /// The directory from which `hipify.toml` is looked up.
    input_directory: PathBuf,
}

fn load_options(settings: &Settings) -> Result<Options, Error> {
    let flags: TranslationFlags = serde_json::from_value(settings.translation_flags.clone()).at(&settings.directory)?;
    Ok(flags.common.settings(&[flags.input_directory])?.1)
}

/// `arguments` are the toolkit directory and then nvcc's.
pub fn run_nvcc(mut arguments: impl Iterator<Item = OsString>) -> u8 {
    run_driver(Path::new(&arguments.next().unwrap_or_default()), arguments.collect(), &load_options)
}

impl DriverArgs {
    /// Writes the toolkit to `directory`, for the sources in `input_directory`.
    pub fn install(&self, directory: &Path, common: &CommonArgs, input_directory: &Path) -> Result<Settings, Error> {
        let make_absolute = |path: &Path| std::path::absolute(path).unwrap_or_default();
        let mut flags = TranslationFlags { common: common.clone(), input_directory: make_absolute(input_directory) };
        flags.common.map_paths(make_absolute);
        let (_, options) = common.settings(&[input_directory.into()])?;
        let rocm = Rocm::find(self.compiler.as_deref())?;
        let settings = Settings {
            directory: make_absolute(directory).components().collect(),
            archs: rocm.resolve_archs(&options.target.archs)?,
            rocm,
            ignored_options: self.ignore_option.clone(),
            translation_flags: serde_json::to_value(flags).at(input_directory)?,
        };
        if settings.directory.as_os_str().as_encoded_bytes().iter().any(|byte| b":\"\n".contains(byte)) {
            return Err(Error::new(directory, "a toolkit path cannot contain a colon, a quote or a line break"));
        }
        if let Ok(Settings { archs, .. }) = Settings::read(directory)
            && archs != settings.archs
        {
            let archs = archs.join(", ");
            console::print_stderr(format!(
                "warning: objects of earlier builds are for {archs}; rebuild all of them.\n"
            ));
        }
        toolkit::write_toolkit(&settings, &options)?;
        Ok(settings)
    }
}

fn format_export(Variable { name, value, is_search_path }: &Variable) -> String {
    let rest = if *is_search_path { format!("\"${{{name}:+:${name}}}\"") } else { String::new() };
    format!("export {name}={}{rest}\n", shlex::try_quote(value).unwrap_or_default())
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let settings = args.driver.install(&args.directory, &args.common, Path::new("."))?;
    console::print(list_variables(&settings).iter().map(format_export).collect::<String>())?;
    Ok(Status::Clean)
}
