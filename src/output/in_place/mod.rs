//! Replaces files with their translations, and backs up each original that no commit contains.
//!
//! A half-translated tree would translate differently, since HIP code changes how the headers that it includes are
//! treated. So a tree is replaced in two phases: [`InPlace::stage_file`] for each file, then [`InPlace::commit_files`].

mod dependencies;
mod transaction;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

pub use transaction::StagedFile;

use super::atomic::{replace_link, replace_with};
use super::backup::back_up_original;
use super::directory::{create_inside, lock_file};
use super::{Backups, OutputDirectory, list_support_updates};
use crate::mappings::{SUPPORT_DIRECTORY, SupportHeader};
use crate::project::paths::parent;
use crate::project::{At, Error, Project, ProjectFile, Role, Translation, git};

/// A command may name more directories than a process can keep open.
const MAX_LOCKS: usize = 128;

pub struct InPlace {
    committed_files: HashSet<PathBuf>,
    trees: Vec<PathBuf>,
}

/// The result of [`InPlace::commit_files`].
#[derive(Default)]
pub struct CommitReport {
    pub backup_count: usize,
    /// The files that were not replaced because they share facts with a file that could not be written.
    pub skipped_count: usize,
    pub errors: Vec<Error>,
}

/// The canonical directory that is `path` or contains it.
fn find_root_directory(path: &Path) -> Option<PathBuf> {
    let real_path = path.canonicalize().ok()?;
    Some(if real_path.is_dir() { real_path } else { parent(&real_path).into() })
}

impl InPlace {
    /// Waits until no other run changes `paths`, and completes an interrupted run. Other runs wait while the result
    /// is alive. Where directories cannot be locked, nothing waits.
    pub fn lock_and_recover(paths: &[PathBuf]) -> Result<Vec<File>, Error> {
        let roots: BTreeSet<PathBuf> = paths.iter().filter_map(|path| find_root_directory(path)).collect();
        // Parallel builds replace one file per process, and must not wait for each other.
        let is_single_file = matches!(paths, [path] if !path.is_dir());
        let mut locks = Vec::new();
        for root in roots.iter().filter(|root| !is_single_file || transaction::has_journal(root)) {
            let lock = File::open(root).ok().inspect(lock_file);
            transaction::recover_files(root)?;
            if locks.len() < MAX_LOCKS {
                locks.extend(lock);
            }
        }
        if is_single_file && paths[0].is_file() {
            locks.extend(File::open(&paths[0]).ok().inspect(lock_file));
        }
        Ok(locks)
    }

    pub fn new(project: &Project<'_>) -> Self {
        let roots: Vec<PathBuf> = project.selection.paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut pathspecs: HashMap<&Path, Vec<&OsStr>> = HashMap::new();
        for root in &roots {
            let (directory, name) = match root.file_name() {
                Some(name) if !root.is_dir() => (parent(root), name),
                _ => (root.as_path(), OsStr::new(".")),
            };
            pathspecs.entry(directory).or_default().push(name);
        }
        let committed_files =
            pathspecs.iter().flat_map(|(root, names)| git::list_committed_files(root, names)).collect();
        Self { committed_files, trees: project.selection.paths.clone() }
    }

    /// The text that replaces `file`, if any.
    fn get_replacement<'t>(file: &ProjectFile, translation: &'t Translation) -> Result<Option<&'t [u8]>, Error> {
        match &translation.outcome.text {
            Some(_) if file.piped.is_some() => {
                Err(Error::new(&file.path, "is not a regular file, so it cannot be changed in place"))
            }
            text => Ok(text.as_deref()),
        }
    }

    /// Replaces a file whose translation does not affect other files. Returns whether a backup was made.
    pub fn write(&self, file: &ProjectFile, translation: &Translation) -> Result<bool, Error> {
        let Some(text) = Self::get_replacement(file, translation)? else { return Ok(false) };
        if !translation.outcome.support.is_empty() {
            Self::update_support(&self.trees[file.root], translation.outcome.support.iter().copied())?;
        }
        let needs_backup = !self.committed_files.contains(&file.location);
        // The backup comes last, so that a failed write leaves no hard link to a file that stays in use.
        let write = |temporary: &mut File| {
            temporary.write_all(text)?;
            if needs_backup {
                back_up_original(&file.location, &translation.input, &translation.metadata)
            } else {
                Ok(())
            }
        };
        replace_with(&file.location, None, write).map(|()| needs_backup).at(&file.path)
    }

    /// Writes the translation of `file` to a temporary file. `None` if the file does not change.
    pub fn stage_file(&self, file: &ProjectFile, translation: &Translation) -> Result<Option<StagedFile>, Error> {
        let Some(text) = Self::get_replacement(file, translation)? else { return Ok(None) };
        let needs_backup = !self.committed_files.contains(&file.location);
        StagedFile::create(file, translation, text, needs_backup).map(Some).at(&file.path)
    }

    /// Replaces the `staged_files`, except those that share facts with a file in `failed_locations`: the next run must
    /// find all of these untranslated.
    pub fn commit_files(
        &self,
        project: &Project<'_>,
        mut staged_files: Vec<StagedFile>,
        failed_locations: &HashSet<PathBuf>,
    ) -> CommitReport {
        let mut report = CommitReport::default();
        let related = dependencies::find_related_files(project, failed_locations);
        for skipped in staged_files.extract_if(.., |staged| related.contains(&*staged.path)) {
            skipped.discard();
            report.skipped_count += 1;
        }
        let roots: Vec<PathBuf> = self.trees.iter().map(|path| find_root_directory(path).unwrap_or_default()).collect();
        transaction::commit_files(&roots, staged_files, &mut report);
        report
    }

    /// Adds the `required` support headers to `tree`, and replaces those of older releases.
    pub fn update_support(
        tree: &Path,
        required: impl IntoIterator<Item = &'static SupportHeader>,
    ) -> Result<Backups, Error> {
        let (directory, mut backups) = (OutputDirectory::open(tree), Backups::new());
        for update in list_support_updates(tree, required) {
            create_inside(tree, Path::new(SUPPORT_DIRECTORY))?;
            let path = tree.join(update.header.path());
            if let Some(backup_path) =
                directory.write_file(&path, update.header.file_text().as_bytes(), None)?.backup_path
            {
                backups.push((path, backup_path));
            }
        }
        Ok(backups)
    }

    /// Renames a file or symlink. This runs after all texts are written, so that an interrupted run can be repeated:
    /// until then, includes that still have the old name resolve.
    pub fn rename_file(file: &ProjectFile) -> Result<(), Error> {
        if let Role::Link { target, follows_rename: true } = &file.role {
            replace_link(&file.location, target).at(&file.path)?;
        }
        if file.renamed { fs::rename(&file.location, file.new_name(&file.location)).at(&file.path) } else { Ok(()) }
    }
}
