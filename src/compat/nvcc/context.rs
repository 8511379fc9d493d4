//! The state that the steps of one call of the driver share.

use std::fs;
use std::io::{Write, stdout};
use std::path::Path;

use super::invocation::Invocation;
use super::overlay::Translator;
use super::runner::Runner;
use super::settings::Settings;
use crate::project::{At, Error};

pub struct Context<'a> {
    pub settings: &'a Settings,
    pub invocation: &'a Invocation,
    pub host_compiler: String,
    pub runner: Runner,
    pub translator: Translator<'a>,
    /// Removed when the call ends.
    pub temporary_directory: &'a Path,
}

impl Context<'_> {
    pub fn format_temporary_path(&self, name: &str) -> String {
        self.temporary_directory.join(name).display().to_string()
    }

    /// Writes to standard output if `path` is `None` or `-`.
    pub fn write_output(&self, path: Option<&str>, bytes: &[u8]) -> Result<(), Error> {
        match path {
            _ if self.runner.is_dry_run => Ok(()),
            None | Some("-") => stdout().write_all(bytes).at(Path::new("standard output")),
            Some(path) => fs::write(path, bytes).at(Path::new(path)),
        }
    }
}
