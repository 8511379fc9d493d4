//! The flags with which the driver compiles a CUDA source again after clang has rejected it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::runner::to_arguments;
use crate::mappings::builds::{DialectFallback, FLAGS};
use crate::mappings::{Mappings, SUPPORT_DIRECTORY};
use crate::output::write_if_changed;
use crate::project::Error;
use crate::project::paths::parent;

/// Gives each fallback once.
pub struct Fallbacks<'a> {
    dialect_groups: Vec<&'static DialectFallback>,
    has_preincluded_support: bool,
    temporary_directory: &'a Path,
}

impl<'a> Fallbacks<'a> {
    pub fn new(temporary_directory: &'a Path) -> Self {
        Self {
            dialect_groups: FLAGS.dialect_fallbacks.iter().collect(),
            has_preincluded_support: false,
            temporary_directory,
        }
    }

    /// Returns the flags to add after clang has printed `errors` and read `headers`. They are empty if none can help.
    pub fn take_next(&mut self, errors: &[u8], headers: &BTreeSet<PathBuf>) -> Result<Vec<String>, Error> {
        if let Some((before, _)) = errors.split_once_str("' file not found") {
            return self.supply_empty_header(before.rsplit_str("'").next().unwrap_or_default());
        }
        // The front end ends with "N errors generated". No flag helps with the errors of a later step.
        if !errors.contains_str(" generated") {
            return Ok(Vec::new());
        }
        if let Some(index) = self.dialect_groups.iter().position(|group| errors.contains_str(&group.error)) {
            return Ok(self.dialect_groups.remove(index).flags.clone());
        }
        let is_repeated = std::mem::replace(&mut self.has_preincluded_support, true);
        Ok(if is_repeated { Vec::new() } else { list_support_includes(headers) })
    }

    /// A source compiles with an empty file in place of a CUDA header that ROCm lacks, if it uses nothing from it.
    fn supply_empty_header(&self, name: &[u8]) -> Result<Vec<String>, Error> {
        let directory = self.temporary_directory.join("unavailable");
        let mappings = Mappings::default();
        let mapping = mappings.find_header(name).filter(|mapping| mapping.entry.unsupported.is_some());
        match mapping.map(|mapping| directory.join(mapping.cuda_name())) {
            Some(path) if write_if_changed(&path, b"", None)? => {
                Ok(to_arguments(["-idirafter", &directory.to_string_lossy()]))
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// Returns the flags that include the support headers among `headers` first, as nvcc includes its own declarations before
/// any macro of the program can change them.
fn list_support_includes(headers: &BTreeSet<PathBuf>) -> Vec<String> {
    let support_headers = headers.iter().filter(|path| parent(path).ends_with(SUPPORT_DIRECTORY));
    support_headers.flat_map(|path| ["-include".to_owned(), path.display().to_string()]).collect()
}

/// Raises an older standard in `command` to C++17 if `errors` ask for that, as rocThrust and hipCUB do.
pub fn raise_standard(command: &mut [String], errors: &[u8]) -> bool {
    let is_required = errors.lines().any(|line| {
        line.contains_str("error: ")
            && ["C++17", "rocprim", "thrust", "hipcub"].iter().any(|name| line.contains_str(name))
    });
    let is_old_standard = |flag: &&mut String| flag.starts_with("-std=") && flag.ends_with(&FLAGS.oldest_standard);
    match command.iter_mut().find(is_old_standard) {
        Some(flag) if is_required => *flag = flag.replace(&FLAGS.oldest_standard, &FLAGS.default_standard),
        _ => return false,
    }
    true
}
