//! The command line: one file a command.

mod build;
mod check;
mod cmake_step;
mod common;
mod completions;
mod console;
mod edits;
mod explain;
mod lookup;
mod perl;
mod report;
mod shim;
mod toolkit;
mod torch;
mod translate;
mod verify;

use std::ffi::OsString;
use std::path::Path;

use clap::{Parser, Subcommand};

use crate::compat::nvcc::settings::SETTINGS_FILE;
use crate::project::Error;

/// Translates CUDA source to HIP.
#[derive(Parser)]
#[command(name = "hipify-rs", version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    translate: translate::Args,
}

const AFTER_HELP: &str = "\
Examples:
  hipify-rs build src -o hip --arch gfx942 -- make
                               translate, and build with the project's own build files
  hipify-rs kernel.cu          print the translation
  hipify-rs src                dry run: what would change, what is left
  hipify-rs src --diff         a patch for `git apply`
  hipify-rs src -o hip         a translated copy of the tree
  hipify-rs src -o hip --diff  what that copy lacks; exits with 1 if it is stale
  hipify-rs check src          the CUDA that is still there

Exit status: 0 done or clean; 1 findings, a diff or conflicts; 2 a usage, configuration or I/O error.";

#[derive(Subcommand)]
enum Command {
    /// Translate a project, and run its own build for AMD GPUs
    Build(build::Args),
    /// Write a CUDA toolkit directory whose nvcc builds for AMD GPUs, and print its environment
    Toolkit(toolkit::Args),
    /// Report every CUDA API still in a tree, and every hazard
    Check(check::Args),
    /// Size a port: a summary, or one HTML page
    Report(report::Args),
    /// List the edits that were made in a port by hand
    Edits(edits::Args),
    /// Explain a finding
    Explain(explain::Args),
    /// Look up a CUDA or HIP name
    Lookup(lookup::Args),
    /// Compile a translated tree with your HIP compiler
    Verify(verify::Args),
    /// Write headers with CUDA's names over HIP, so that unchanged source builds for AMD
    Shim(shim::Args),
    /// Take hipify-perl's command line
    #[command(disable_help_flag = true)]
    Perl(perl::Args),
    /// Take hipify_torch's command line, for PyTorch extensions
    Torch(torch::Args),
    /// Print shell completions, the man page or the CMake module
    Completions(completions::Args),
    #[command(hide = true)]
    CmakeStep(cmake_step::Args),
}

/// How a command ended: the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean = 0,
    Found = 1,
    Failed = 2,
}

/// Runs the command line, and returns the exit code. The first argument is the program's name.
pub fn main(mut arguments: Vec<OsString>) -> u8 {
    // The toolkit's `nvcc` script calls this for every compilation, with a command line that is not clap's.
    if let [_, command, directory, ..] = &arguments[..]
        && command == "nvcc"
        && Path::new(directory).join(SETTINGS_FILE).is_file()
    {
        return toolkit::run_nvcc(arguments.into_iter().skip(2));
    }
    if arguments.first().is_some_and(|program| Path::new(program).file_stem().is_some_and(|name| name == "hipify-perl"))
    {
        arguments.insert(1, "perl".into());
    }
    match Cli::try_parse_from(arguments) {
        Ok(cli) => run(cli).unwrap_or_else(|error| console::report_error(&error) as u8),
        Err(usage) => {
            let _ = usage.print();
            (if usage.use_stderr() { Status::Failed } else { Status::Clean }) as u8
        }
    }
}

fn run(cli: Cli) -> Result<u8, Error> {
    let status = match cli.command {
        Some(Command::Build(args)) => return build::run(&args),
        Some(Command::Toolkit(args)) => toolkit::run(&args),
        None => translate::run(&cli.translate),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Report(args)) => report::run(&args),
        Some(Command::Edits(args)) => edits::run(&args),
        Some(Command::Explain(args)) => explain::run(&args),
        Some(Command::Lookup(args)) => lookup::run(&args),
        Some(Command::Verify(args)) => verify::run(&args),
        Some(Command::Shim(args)) => shim::run(&args),
        Some(Command::Perl(args)) => perl::run(&args),
        Some(Command::Torch(args)) => torch::run(&args),
        Some(Command::Completions(args)) => completions::run(&args),
        Some(Command::CmakeStep(args)) => cmake_step::run(args),
    };
    Ok(status? as u8)
}
