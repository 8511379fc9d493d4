//! Canonicalizes include directories, and excludes those of a CUDA toolkit.

use std::path::{Path, PathBuf};

/// Whether `directory` is the include directory of a CUDA toolkit.
pub fn is_toolkit_directory(directory: &Path) -> bool {
    directory.join("cuda_runtime_api.h").exists() && directory.join("crt").exists()
}

/// Returns `None` for a missing directory, and for a toolkit's, whose headers are not the project's.
pub fn canonicalize_include_directory(directory: &Path) -> Option<PathBuf> {
    directory.canonicalize().ok().filter(|location| !is_toolkit_directory(location))
}

pub fn canonicalize_include_directories(directories: &[PathBuf]) -> Vec<PathBuf> {
    directories.iter().filter_map(|directory| canonicalize_include_directory(directory)).collect()
}
