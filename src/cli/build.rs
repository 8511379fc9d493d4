//! `hipify-rs build`: updates a port, and runs its own build with the nvcc driver.

mod command;
mod summary;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use super::toolkit::DriverArgs;
use super::translate::{PortArgs, PortUpdate};
use super::{Status, console};
use crate::compat::nvcc::environment::{Variable, list_variables};
use crate::compat::nvcc::settings::Settings;
use crate::compat::nvcc::{records, toolkit};
use crate::output::{get_database_path, list_port_files, write_if_changed};
use crate::project::paths::resolve_path;
use crate::project::{At, Error, Project};

#[derive(clap::Args)]
pub struct Args {
    /// The CUDA project's directory
    #[arg(value_name = "SOURCE")]
    source: PathBuf,
    /// The port's directory, in which the command runs. A later run keeps the edits made in it
    #[arg(short, long, value_name = "PORT")]
    output: PathBuf,
    /// The project's own build command, such as `make -j8`
    #[arg(value_name = "COMMAND", last = true, required_unless_present = "diff", conflicts_with = "diff")]
    command: Vec<OsString>,
    #[command(flatten)]
    port: PortArgs,
    #[command(flatten)]
    driver: DriverArgs,
}

/// The toolkit is outside the port, where no glob of the build finds it and CMake can export its paths.
fn get_toolkit_directory(port_directory: &Path) -> Result<PathBuf, Error> {
    let configured_cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = configured_cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.ok_or_else(|| Error::new("XDG_CACHE_HOME", "is not set, and there is no home directory"))?;
    // Only letters, since builds read a toolkit's version from the digits of its path.
    let hash = xxh3_64(port_directory.as_os_str().as_encoded_bytes());
    let name: String = (0..16).map(|index| char::from(b'a' + (hash >> (4 * index) & 15) as u8)).collect();
    Ok(cache.join("hipify-rs").join(name).join("toolkit"))
}

fn create_command(args: &Args, port_directory: &Path, settings: &Settings) -> Command {
    // A relative path such as `./configure` is in the port.
    let program = Path::new(&args.command[0]);
    let mut command =
        Command::new(if program.components().count() > 1 { port_directory.join(program) } else { program.into() });
    command.args(&args.command[1..]).current_dir(port_directory).env("PWD", port_directory);
    for Variable { name, value, is_search_path } in list_variables(settings) {
        let mut value = OsString::from(value);
        if let (true, Some(current_value)) = (is_search_path, env::var_os(name).filter(|value| !value.is_empty())) {
            value.extend([":".into(), current_value]);
        }
        command.env(name, value);
    }
    command
}

/// Returns the exit code of the build command.
pub fn run(args: &Args) -> Result<u8, Error> {
    let port_directory = resolve_path(&args.output);
    if !args.source.is_dir() || resolve_path(&args.source) == port_directory {
        return Err(Error::new(&args.source, "SOURCE must be a directory other than the port's"));
    }
    let update = PortUpdate::from_args(&args.port, &args.source, &args.output)?;
    let toolkit_directory = get_toolkit_directory(&port_directory)?;
    let (selection, options) = update.build_settings()?;
    if args.port.diff {
        let project = Project::list(&selection, &options)?;
        return Ok(update.write_for_driver(&project, &toolkit_directory.to_string_lossy())? as u8);
    }
    let settings = args.driver.install(&toolkit_directory, update.get_common_args(), &args.source)?;
    let project = Project::list(&selection, &options)?;
    match update.write_for_driver(&project, &settings.directory.to_string_lossy())? {
        Status::Clean => {}
        status => {
            console::print_stderr("The build command was not run.\n");
            return Ok(status as u8);
        }
    }
    let port_files = list_port_files(&port_directory).into_iter().map(|path| port_directory.join(path));
    toolkit::write_translated_list(&settings.directory, port_files)?;

    let log = NamedTempFile::with_prefix("hipify-").at(&env::temp_dir())?;
    let mut command = create_command(args, &port_directory, &settings);
    let (exit_code, diagnostics) = command::run_and_capture(command.env(records::LOG_VARIABLE, log.path()))?;
    let database_path = get_database_path(&port_directory);
    let database = serde_json::to_vec_pretty(&records::merge_records(&database_path, log.path())).at(&database_path)?;
    write_if_changed(&database_path, &database, None)?;
    if exit_code != 0 {
        console::print_stderr(summary::render(&diagnostics, &project, &port_directory, &settings.archs.join(", ")));
        console::print_stderr(format!("The build command failed with exit status {exit_code}.\n"));
    }
    Ok(exit_code)
}
