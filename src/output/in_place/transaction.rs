//! Replaces a set of files so that the next run can complete the set after an interruption.
//!
//! Each translation is staged in a temporary file next to its source. A journal in the root directory lists the staged
//! files from before the first rename until after the last.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bstr::ByteVec;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::CommitReport;
use crate::output::atomic::{ignore_not_found, replace_file};
use crate::output::backup::back_up_original;
use crate::output::directory::{is_inside, is_walkable, read_regular_file};
use crate::output::{Access, TEMPORARY_PREFIX, platform};
use crate::project::paths::{parent, to_forward_slashes};
use crate::project::{At, Error, ProjectFile, Translation, map_in_parallel};
use crate::text::escape_path;

pub struct StagedFile {
    pub(super) path: PathBuf,
    /// The index of the selected path that contains the file.
    root_index: usize,
    original: Original,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Original {
    hash: u64,
    needs_backup: bool,
}

/// The relative path of each staged file, with its original.
type Journal = Vec<(Vec<u8>, Original)>;

fn get_journal_path(root: &Path) -> PathBuf {
    root.join(format!("{TEMPORARY_PREFIX}journal"))
}

/// The name is deterministic, so that the next run replaces the temporary files of an interrupted one.
fn get_temporary_path(path: &Path) -> PathBuf {
    let name_hash = xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes());
    path.with_file_name(format!("{TEMPORARY_PREFIX}{name_hash:016x}"))
}

impl StagedFile {
    pub(super) fn create(
        file: &ProjectFile,
        translation: &Translation,
        text: &[u8],
        needs_backup: bool,
    ) -> io::Result<Self> {
        let (path, metadata) = (get_temporary_path(&file.location), &translation.metadata);
        let access = Access::read(&file.location, metadata);
        ignore_not_found(fs::remove_file(&path))?;
        let mut temporary = platform::FileFactory::default().create_file(&path, Some(&access), Some(metadata))?;
        temporary.write_all(text).inspect_err(|_| drop(fs::remove_file(&path)))?;
        let original = Original { hash: xxh3_64(&translation.input), needs_backup };
        Ok(Self { path: file.location.clone(), root_index: file.root, original })
    }

    pub fn discard(&self) {
        let _ = fs::remove_file(get_temporary_path(&self.path));
    }

    /// Returns `false`, and discards the translation, if the file has changed since it was translated.
    fn commit(&self) -> io::Result<bool> {
        let Some(bytes) = read_regular_file(&self.path).filter(|bytes| xxh3_64(bytes) == self.original.hash) else {
            self.discard();
            return Ok(false);
        };
        if self.original.needs_backup {
            back_up_original(&self.path, &bytes, &self.path.symlink_metadata()?)?;
        }
        fs::rename(get_temporary_path(&self.path), &self.path).map(|()| true)
    }
}

fn write_journal(root: &Path, journal: &Journal) -> Result<(), Error> {
    let path = get_journal_path(root);
    match replace_file(&path, &postcard::to_allocvec(journal).at(&path)?, None) {
        // A read-only root may have writable subdirectories.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
        result => result.at(&path),
    }
}

/// `roots` has the canonical directory of each selected path.
pub fn commit_files(roots: &[PathBuf], staged_files: Vec<StagedFile>, report: &mut CommitReport) {
    let mut journals: BTreeMap<&Path, Journal> = BTreeMap::new();
    // One rename is atomic, and parallel builds run one process per file in the same directory.
    let needs_journal = staged_files.len() > 1;
    let journaled_files = if needs_journal { &staged_files[..] } else { &[] };
    for staged in journaled_files {
        let root = &roots[staged.root_index];
        let relative = staged.path.strip_prefix(root).unwrap_or(&staged.path);
        journals.entry(root).or_default().push((to_forward_slashes(relative), staged.original));
    }
    if let Err(error) = journals.iter().try_for_each(|(root, journal)| write_journal(root, journal)) {
        staged_files.iter().for_each(StagedFile::discard);
        report.skipped_count += staged_files.len();
        report.errors.push(error);
    } else {
        for (result, staged) in map_in_parallel(&staged_files, StagedFile::commit).into_iter().zip(&staged_files) {
            match result {
                Ok(true) => report.backup_count += usize::from(staged.original.needs_backup),
                Ok(false) => report.errors.push(Error::new(&staged.path, "changed during the run; run it again")),
                Err(error) => {
                    // The journal stays, so that the next run retries.
                    journals.remove(&*roots[staged.root_index]);
                    if !needs_journal {
                        staged.discard();
                    }
                    report.errors.push(Error::new(&staged.path, error));
                }
            }
        }
    }
    journals.keys().for_each(|root| drop(fs::remove_file(get_journal_path(root))));
}

pub fn has_journal(root: &Path) -> bool {
    get_journal_path(root).is_file()
}

/// Commits the files that an interrupted run staged under `root`.
pub fn recover_files(root: &Path) -> Result<(), Error> {
    let journal_path = get_journal_path(root);
    let Some(bytes) = read_regular_file(&journal_path) else { return Ok(()) };
    let journal: Journal = postcard::from_bytes(&bytes)
        .map_err(|_| Error::new(&journal_path, "the journal of an interrupted run is damaged; delete it"))?;
    for (relative, original) in journal {
        let relative = relative.into_path_buf_lossy();
        let staged = StagedFile { path: root.join(&relative), root_index: 0, original };
        if is_walkable(&relative) && is_inside(root, parent(&relative)) && get_temporary_path(&staged.path).is_file() {
            staged.commit().map_err(|error| {
                let journal = escape_path(&journal_path);
                Error::new(&staged.path, format!("{error}; to abandon the interrupted run, delete {journal}"))
            })?;
        }
    }
    fs::remove_file(&journal_path).at(&journal_path)
}
