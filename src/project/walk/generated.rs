//! Recognizes directories that hipify-rs generated, and the files of a port.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::output::markers::{SHIM_BANNER, SHIM_FORCED_INCLUDE, is_torch_copy};
use crate::output::{STATE_DIRECTORY, is_port, list_port_files};

/// Whether `directory`, whose entries are `children`, is a port, a copy for a PyTorch build, or a shim and nothing
/// else.
pub fn is_generated_directory(directory: &Path, children: &[(OsString, FileType)]) -> bool {
    let contains = |expected_name: &str| children.iter().any(|(name, _)| name == expected_name);
    let is_shim_file = |name: &OsString| {
        fs::read(directory.join(name)).is_ok_and(|text| SHIM_BANNER.lines().all(|line| text.contains_str(line)))
    };
    let mut visible_files =
        children.iter().filter(|(name, file_type)| !file_type.is_dir() && !name.as_encoded_bytes().starts_with(b"."));
    let has_state = children.iter().any(|(name, _)| name.as_encoded_bytes().starts_with(STATE_DIRECTORY.as_bytes()));
    (has_state && (is_port(directory) || is_torch_copy(directory)))
        || (contains(SHIM_FORCED_INCLUDE) && visible_files.all(|(name, _)| is_shim_file(name)))
}

/// Caches, by port directory, the canonical paths of the files that `-o` wrote and of their directories.
#[derive(Default)]
pub struct PortIndex(FxHashMap<PathBuf, FxHashSet<PathBuf>>);

impl PortIndex {
    /// Whether the state of the nearest port lists the canonical `location` or a file under it.
    pub fn contains(&mut self, location: &Path) -> bool {
        for directory in location.ancestors().skip(usize::from(!location.is_dir())) {
            if !self.0.contains_key(directory) {
                let relative_paths = list_port_files(directory);
                let paths = relative_paths.iter().flat_map(|path| path.ancestors()).map(|path| directory.join(path));
                self.0.insert(directory.into(), paths.collect());
            }
            if !self.0[directory].is_empty() {
                return self.0[directory].contains(location);
            }
        }
        false
    }
}
