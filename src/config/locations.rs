//! The directories that stored paths are relative to.

use std::path::{Path, PathBuf};

use crate::project::git;

pub fn get_working_directory() -> PathBuf {
    Path::new(".").canonicalize().unwrap_or_default()
}

/// Returns the root of the repository that contains the working directory, or else the working directory.
pub fn find_working_repository_root() -> PathBuf {
    let working_directory = get_working_directory();
    git::find_repository_root(&working_directory).map(Path::to_path_buf).unwrap_or(working_directory)
}

/// Returns the deepest directory that contains all existing `paths`, or else the working directory.
pub(super) fn find_common_directory(paths: &[PathBuf]) -> PathBuf {
    let locations = paths.iter().filter_map(|path| path.canonicalize().ok());
    let common_path = locations.reduce(|common_path, location| {
        common_path.ancestors().find(|ancestor| location.starts_with(ancestor)).map_or_default(Path::to_path_buf)
    });
    match common_path {
        Some(directory) if directory.is_dir() => directory,
        Some(file) if file.is_file() => file.parent().map_or_default(Path::to_path_buf),
        _ => get_working_directory(),
    }
}

/// Makes the absolute `path` relative to the working directory, if that contains it.
pub(super) fn shorten_path(path: &Path) -> PathBuf {
    path.strip_prefix(get_working_directory()).unwrap_or(path).to_path_buf()
}
