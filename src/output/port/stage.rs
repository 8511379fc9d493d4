//! An empty port is written to a staging directory, whose entries are then renamed into the port.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::content::{FileDigest, UpstreamFile};
use crate::output::platform;
use crate::project::paths::parent;
use crate::project::walk::is_never_walked;
use crate::project::{At, Error, Project, Role};

pub struct Stage<'a> {
    root: PathBuf,
    port: &'a Path,
    /// Upstream's directories by their path in the tree.
    directories: FxHashMap<&'a OsStr, Directory<'a>>,
    files: platform::FileFactory,
}

/// Made by the first thread that needs it, so that threads do not queue for one parent.
struct Directory<'a> {
    upstream: &'a Path,
    made: OnceLock<Result<(), Error>>,
}

impl<'a> Stage<'a> {
    pub fn new(root: PathBuf, port: &'a Path, project: &'a Project<'_>) -> Self {
        let directories = project.files.iter().filter(|file| file.role == Role::Directory);
        let directories = directories
            .map(|file| (file.relative.as_os_str(), Directory { upstream: &file.location, made: OnceLock::new() }));
        Self { root, port, directories: directories.collect(), files: platform::FileFactory::default() }
    }

    pub fn add(&self, upstream_file: &UpstreamFile) -> Result<FileDigest, Error> {
        self.create_directory(parent(&upstream_file.relative))?;
        upstream_file
            .create(&self.root.join(&upstream_file.relative), &self.files)
            .map_err(|error| self.failure(&upstream_file.relative, error))
    }

    fn create_directory(&self, relative: &Path) -> Result<(), Error> {
        let make = |upstream: &Path| {
            self.create_directory(parent(relative))?;
            platform::create_directory(&self.root.join(relative), upstream)
                .map_err(|error| self.failure(relative, error))
        };
        match self.directories.get(relative.as_os_str()) {
            _ if relative.as_os_str().is_empty() => Ok(()),
            Some(directory) => directory.made.get_or_init(|| make(directory.upstream)).clone(),
            None => fs::create_dir_all(self.root.join(relative)).map_err(|error| self.failure(relative, error)),
        }
    }

    fn failure(&self, relative: &Path, error: std::io::Error) -> Error {
        Error::new(self.port.join(relative), error)
    }

    /// Makes the directories that no file went into.
    pub fn create_empty_directories(&self) -> impl Iterator<Item = Error> {
        let empty = self.directories.iter().filter(|(_, directory)| directory.made.get().is_none());
        empty.filter_map(|(relative, _)| self.create_directory(Path::new(relative)).err())
    }

    pub fn publish(&self) -> Result<(), Error> {
        publish_stage(&self.root, self.port)
    }
}

/// Moves the entries of `stage` into `port`, and removes `stage`. An entry that exists in `port` is not replaced.
pub fn publish_stage(stage: &Path, port: &Path) -> Result<(), Error> {
    let entries: Vec<fs::DirEntry> = fs::read_dir(stage).and_then(Iterator::collect).at(stage)?;
    for entry in entries.iter().filter(|entry| !is_never_walked(&entry.file_name())) {
        let path = port.join(entry.file_name());
        if path.symlink_metadata().is_err() {
            fs::rename(entry.path(), &path).at(&path)?;
        }
    }
    fs::remove_dir_all(stage).at(stage)
}
