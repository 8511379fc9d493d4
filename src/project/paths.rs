//! Lexical path operations, without file system access.

use std::path::{Component, Path, PathBuf};

use bstr::ByteVec;

/// Returns the parent of `path`, or the empty path.
pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Appends `suffix` to the last component of `path`.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Joins `path` to `directory`, and resolves the `.` and `..` components of `path`.
pub fn joined(directory: &Path, path: &Path) -> PathBuf {
    let mut location = PathBuf::with_capacity(directory.as_os_str().len() + path.as_os_str().len() + 1);
    location.push(directory);
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(location.pop()),
            _ => location.push(part),
        }
    }
    location
}

/// [`Path::ends_with`], with a fast path for a bytewise match.
pub fn ends_with(path: &Path, end: &Path) -> bool {
    let start = path.as_os_str().as_encoded_bytes().strip_suffix(end.as_os_str().as_encoded_bytes());
    (end.is_relative() && start.is_some_and(|start| start.ends_with(b"/"))) || path.ends_with(end)
}

/// Returns the relative path from `directory` to `location`, or `location` if there is none.
pub fn make_relative_path(directory: &Path, location: &Path) -> PathBuf {
    pathdiff::diff_paths(location, directory).unwrap_or_else(|| location.into())
}

/// Returns the relative `path` with `/` as the separator.
pub fn to_forward_slashes(path: &Path) -> Vec<u8> {
    bstr::join("/", path.iter().map(Vec::from_os_str_lossy))
}

/// Absolute, and without symlinks if `path` exists.
pub fn resolve_path(path: &Path) -> PathBuf {
    let make_absolute = || joined(Path::new(""), &std::path::absolute(path).unwrap_or_default());
    path.canonicalize().unwrap_or_else(|_| make_absolute())
}
