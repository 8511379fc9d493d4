//! Runs the commands of one call of the driver.

use std::io::{Write, stderr};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use crate::project::{At, Error};

/// Why the driver stops early.
pub enum Failure {
    Error(Error),
    /// A command failed with this exit code, and has printed its own errors.
    ExitCode(u8),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// A process that a signal ended has the exit code that a shell reports for it.
pub fn get_exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().unwrap_or(1) as u8
}

pub fn print_stderr(text: impl AsRef<[u8]>) {
    let _ = stderr().write_all(text.as_ref());
}

pub fn quote_command(arguments: &[String]) -> String {
    shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default()
}

#[derive(Default)]
pub struct CommandOutput {
    pub exit_code: u8,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl CommandOutput {
    /// Prints the standard error in one write, so that parallel jobs do not interleave, and returns the standard output.
    pub fn finish(self) -> Result<Vec<u8>, Failure> {
        print_stderr(self.stderr);
        if self.exit_code == 0 { Ok(self.stdout) } else { Err(Failure::ExitCode(self.exit_code)) }
    }
}

pub struct Runner {
    pub is_verbose: bool,
    pub is_dry_run: bool,
}

impl Runner {
    /// Returns `None` in a dry run.
    fn prepare(&self, arguments: &[String]) -> Option<Command> {
        if self.is_verbose || self.is_dry_run {
            print_stderr(format!("#$ {}\n", quote_command(arguments)));
        }
        let mut command = Command::new(&arguments[0]);
        command.args(&arguments[1..]);
        if self.is_dry_run { None } else { Some(command) }
    }

    pub fn capture(&self, arguments: &[String]) -> Result<CommandOutput, Error> {
        let Some(mut command) = self.prepare(arguments) else { return Ok(CommandOutput::default()) };
        let output = command.stdin(Stdio::inherit()).output().at(Path::new(&arguments[0]))?;
        Ok(CommandOutput { exit_code: get_exit_code(output.status), stdout: output.stdout, stderr: output.stderr })
    }

    /// The command inherits the standard streams.
    pub fn run(&self, arguments: &[String]) -> Result<(), Failure> {
        let Some(mut command) = self.prepare(arguments) else { return Ok(()) };
        match get_exit_code(command.status().at(Path::new(&arguments[0]))?) {
            0 => Ok(()),
            exit_code => Err(Failure::ExitCode(exit_code)),
        }
    }
}

/// Converts string literals to command arguments.
pub fn to_arguments<const COUNT: usize>(arguments: [&str; COUNT]) -> Vec<String> {
    arguments.map(str::to_owned).into()
}
