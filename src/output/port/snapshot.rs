//! A temporary copy of a port, which an update can change in place of the port itself.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use tempfile::TempDir;

use super::state::{get_upstream_path, list_port_files};
use super::update::read_text;
use crate::output::{STATE_DIRECTORY, platform};
use crate::project::walk::Walker;
use crate::project::{At, Error, Project};

pub struct Snapshot {
    pub directory: PathBuf,
    _private_parent: TempDir,
}

impl Snapshot {
    /// Copies what an update of `project` reads in `port_directory`, which need not exist.
    pub fn create(project: &Project<'_>, port_directory: &Path) -> Result<Self, Error> {
        let parent = TempDir::with_prefix("hipify-").at(&std::env::temp_dir())?;
        platform::make_directory_private(parent.path()).at(parent.path())?;
        let snapshot = Self { directory: parent.path().join("port"), _private_parent: parent };
        if port_directory.symlink_metadata().is_err() {
            return Ok(snapshot);
        }
        let mut managed_paths: FxHashSet<PathBuf> = list_port_files(port_directory).into_iter().collect();
        managed_paths.extend(project.files.iter().map(|file| file.new_name(&file.relative).into_owned()));
        let upstream_copy_paths: Vec<PathBuf> = managed_paths.iter().map(|path| get_upstream_path(path)).collect();
        managed_paths.extend(upstream_copy_paths);
        let input_location = project.files.first().map(|root| &*root.location);
        // Any text file may include a support header. The other unmanaged files are outputs of a build.
        copy_tree(port_directory, &snapshot.directory, input_location, |relative, location| {
            managed_paths.contains(relative) || read_text(location).is_some()
        })?;
        let state_directory = port_directory.join(STATE_DIRECTORY);
        if state_directory.is_dir() {
            copy_tree(&state_directory, &snapshot.directory.join(STATE_DIRECTORY), None, |_, _| true)?;
        }
        Ok(snapshot)
    }
}

/// `is_copied` gets the relative path and the location of each regular file.
fn copy_tree(
    source: &Path,
    target: &Path,
    skipped_directory: Option<&Path>,
    is_copied: impl Fn(&Path, &Path) -> bool,
) -> Result<(), Error> {
    let mut walker = Walker::without_ignore_rules();
    walker.walk(source, |entry| {
        let (location, copy_path) = (&*entry.location, target.join(&entry.relative_path));
        if entry.file_type.is_dir() {
            fs::create_dir_all(&copy_path).at(&copy_path)?;
        } else if entry.file_type.is_symlink() {
            fs::read_link(location).and_then(|link| platform::create_symlink(&link, &copy_path)).at(location)?;
        } else if entry.file_type.is_file() && is_copied(&entry.relative_path, location) {
            fs::copy(location, &copy_path).at(location)?;
        }
        Ok(entry.file_type.is_dir() && skipped_directory != Some(location))
    })?;
    walker.errors.pop().map_or(Ok(()), Err)
}
