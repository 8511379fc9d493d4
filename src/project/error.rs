use std::fmt::Display;
use std::path::{Path, PathBuf};

/// An error for one file or directory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file or directory.
    pub path: PathBuf,
    /// The error message.
    pub cause: String,
}

impl Error {
    pub(crate) fn new(path: impl Into<PathBuf>, cause: impl Display) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }
}

/// Attaches a path to an error.
pub trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Display> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::new(path, cause))
    }
}
