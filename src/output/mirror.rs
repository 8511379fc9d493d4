//! A temporary translation of a project's sources and of all that they include, for a compiler to read.

use std::fs;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use super::directory::create_inside;
use super::platform;
use crate::project::paths::parent;
use crate::project::{At, Error, Project, ProjectFile, Role, map_in_parallel};

/// Files keep their whole path below the root, so that includes that climb out of a tree still arrive.
pub struct Mirror {
    root: TempDir,
}

impl Mirror {
    /// Also returns what could not be written. A file that cannot be translated is left out in silence.
    pub fn of(project: &Project<'_>) -> Result<(Self, Vec<Error>), Error> {
        let mirror = Self { root: TempDir::with_prefix("hipify-").at(&std::env::temp_dir())? };
        platform::make_directory_private(mirror.root.path()).at(mirror.root.path())?;
        let mut is_included = vec![false; project.files.len()];
        project.project_index.list_included_files().for_each(|index| is_included[index] = true);
        let is_selected = |&index: &usize| is_included[index] || matches!(project.files[index].role, Role::Source(_));
        let selected_indices: Vec<usize> = (0..project.files.len()).filter(is_selected).collect();
        let written = map_in_parallel(&selected_indices, |&index| mirror.add(project, index).err());
        let mut errors: Vec<Error> = written.into_iter().flatten().collect();
        for file in project.files.iter().filter(|file| file.in_tree) {
            errors.extend(mirror.add_link(project, file).err());
        }
        Ok((mirror, errors))
    }

    fn inside(location: &Path) -> PathBuf {
        location.components().filter(|part| matches!(part, Component::Normal(_))).collect()
    }

    /// Where the mirror contains what lies at this absolute path.
    pub fn get_output_path(&self, location: &Path) -> PathBuf {
        self.root.path().join(Self::inside(location))
    }

    fn prepare(&self, location: &Path) -> Result<PathBuf, Error> {
        create_inside(self.root.path(), parent(&Self::inside(location))).map(|()| self.get_output_path(location))
    }

    fn write(&self, location: &Path, bytes: &[u8]) -> Result<(), Error> {
        let path = self.prepare(location)?;
        if path.exists() { Ok(()) } else { fs::write(&path, bytes).at(&path) }
    }

    fn add(&self, project: &Project<'_>, index: usize) -> Result<(), Error> {
        let file = &project.files[index];
        let Ok(translation) = project.translate_or_read(index) else { return Ok(()) };
        self.write(&file.location, translation.output())?;
        let root = file.location.ancestors().nth(file.relative.components().count()).unwrap_or(&file.location);
        let is_own = |path: &Path| project.files.iter().any(|file| file.location == path);
        for header in &translation.outcome.support {
            let location = root.join(header.path());
            if !self.get_output_path(&location).exists() && !is_own(&location) {
                self.write(&location, header.file_text().as_bytes())?;
            }
        }
        Ok(())
    }

    /// A link in the tree leads to the mirror's copy of what it leads to.
    fn add_link(&self, project: &Project<'_>, file: &ProjectFile) -> Result<(), Error> {
        let may_be_link = matches!(file.role, Role::Link { .. });
        let path = project.selection.paths[file.root].join(&file.relative);
        if !may_be_link || !path.is_symlink() {
            return Ok(());
        }
        let (Ok(real), Ok(directory)) = (path.canonicalize(), parent(&path).canonicalize()) else { return Ok(()) };
        let link = self.prepare(&directory.join(path.file_name().unwrap_or_default()))?;
        if link.is_symlink() { Ok(()) } else { platform::create_symlink(&self.get_output_path(&real), &link).at(&link) }
    }
}
