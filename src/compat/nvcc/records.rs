//! The compile commands that the driver ran, which `verify` can run again.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::host_flags::list_clang_flags;
use super::invocation::{Invocation, SourceLanguage};
use super::options::parse_arguments;
use crate::project::Error;

/// Names the file to which the driver appends one JSON line for each compile command.
pub const LOG_VARIABLE: &str = "HIPIFY_COMPILE_LOG";

/// An entry of a compilation database.
#[derive(Serialize, Deserialize)]
pub struct CompileRecord {
    pub directory: PathBuf,
    pub file: PathBuf,
    pub arguments: Vec<String>,
}

/// A build does not fail if its log cannot be written.
pub(super) fn append_record(source: &str, arguments: &[String]) -> Option<()> {
    let log_path = env::var_os(LOG_VARIABLE)?;
    let directory = env::current_dir().ok()?;
    let record = CompileRecord { file: directory.join(source), directory, arguments: arguments.to_vec() };
    let line = serde_json::to_string(&record).ok()? + "\n";
    File::options().append(true).open(log_path).ok()?.write_all(line.as_bytes()).ok()
}

/// Returns the database at `database_path` with the entries of the log at `log_path`, which replace those for the same
/// source. Sources that no longer exist, such as a build system's probes, are left out.
pub fn merge_records(database_path: &Path, log_path: &Path) -> Vec<CompileRecord> {
    let log = fs::read_to_string(log_path).unwrap_or_default();
    let mut records: Vec<CompileRecord> =
        log.lines().rev().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let database = fs::read(database_path).unwrap_or_default();
    records.extend(serde_json::from_slice::<Vec<CompileRecord>>(&database).unwrap_or_default());
    records.sort_by(|one, other| one.file.cmp(&other.file));
    records.dedup_by(|later, earlier| later.file == earlier.file);
    records.retain(|record| record.file.is_file());
    records
}

/// Returns the flags with which the driver would compile `source`, given nvcc's `arguments` in `directory`.
pub fn translate_command(arguments: Vec<String>, directory: &Path, source: &str) -> Result<Vec<String>, Error> {
    let invocation = Invocation::from_items(parse_arguments(arguments, directory)?, &[])?;
    let language = invocation.detect_language(source).unwrap_or(SourceLanguage::Cuda);
    let mut flags = list_clang_flags(&invocation, language);
    flags.extend(invocation.compile_flags.iter().cloned().chain(invocation.get_standard_flag(language)));
    if language == SourceLanguage::Cuda {
        flags.extend(["-x".to_owned(), "hip".to_owned()]);
    }
    Ok(flags)
}
