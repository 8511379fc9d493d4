//! Files that each run generates again: single outputs, shims, support headers and the outputs of builds.
//! Any content that is neither recorded as output nor committed is backed up before it is replaced.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use super::Access;
use super::atomic::replace_file;
use super::backup::{BackupName, write_backup};
use super::record::HashRecord;
use crate::project::paths::{make_relative_path, parent};
use crate::project::{At, Error, git};

const RECORD_NAME: &str = "outputs";

/// The result of [`OutputDirectory::write_file`].
#[derive(Default)]
pub struct WriteResult {
    pub is_changed: bool,
    pub backup_path: Option<PathBuf>,
}

/// The backups of a run, each after the path of the file that was replaced.
pub type Backups = Vec<(PathBuf, PathBuf)>;

pub struct OutputDirectory {
    root: PathBuf,
    pub record: HashRecord,
    backup_name: BackupName,
    /// The pathspec, relative to `root`, that covers every file which is written.
    pathspec: PathBuf,
    /// Runs git, so it is computed only when a backup may be needed.
    committed_files: OnceLock<HashSet<PathBuf>>,
}

impl OutputDirectory {
    /// `root` need not exist yet.
    pub fn open(root: &Path) -> Self {
        Self {
            root: root.into(),
            record: HashRecord::read(root, RECORD_NAME),
            backup_name: BackupName::Numbered,
            pathspec: ".".into(),
            committed_files: OnceLock::new(),
        }
    }

    fn open_for_file(path: &Path, backup_name: BackupName) -> Self {
        Self { backup_name, pathspec: path.file_name().unwrap_or_default().into(), ..Self::open(parent(path)) }
    }

    /// Whether `bytes` are the last content that hipify-rs wrote to `path`.
    pub fn is_latest_output(&self, path: &Path, bytes: &[u8]) -> bool {
        self.record.is_latest(&make_relative_path(&self.root, path), bytes)
    }

    /// Writes `bytes` to `path`, unless it contains them. A symlink at `path` is replaced, not followed. A new file
    /// gets `source_access`; an existing one keeps its access rights, unless only the source is private.
    pub fn write_file(&self, path: &Path, bytes: &[u8], source_access: Option<&Access>) -> Result<WriteResult, Error> {
        self.replace_content(path, bytes, source_access, None)
    }

    /// As [`OutputDirectory::write_file`]. `saved_bytes` exist in another file, so they need no backup.
    pub fn replace_content(
        &self,
        path: &Path,
        bytes: &[u8],
        source_access: Option<&Access>,
        saved_bytes: Option<&[u8]>,
    ) -> Result<WriteResult, Error> {
        let relative = make_relative_path(&self.root, path);
        let mut result = WriteResult { is_changed: true, backup_path: None };
        let mut access = source_access;
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => {
                let (old_bytes, old_access) = (fs::read(path).at(path)?, Access::read(path, &metadata));
                result.is_changed = old_bytes != bytes;
                let needs_backup = result.is_changed
                    && !old_bytes.is_empty()
                    && saved_bytes != Some(&old_bytes)
                    && !self.record.contains_file(&relative, &old_bytes)
                    && !self.is_committed(path);
                if needs_backup {
                    result.backup_path = Some(write_backup(path, &old_bytes, &old_access, self.backup_name).at(path)?);
                }
                access = source_access.filter(|source| source.is_private() && !old_access.is_private());
            }
            // A device or pipe, such as /dev/null, cannot be replaced.
            Ok(metadata) if !metadata.is_symlink() => return fs::write(path, bytes).map(|()| result).at(path),
            Ok(_) => {}
            // `mkdir` would lock the directory against the other threads.
            Err(_) if parent(path).is_dir() => {}
            Err(_) => fs::create_dir_all(parent(path)).at(path)?,
        }
        // In a shared directory such as /tmp, another user may own the record. The next run then makes a backup.
        let _ = self.record.add_file(&relative, bytes);
        if result.is_changed {
            replace_file(path, bytes, access).at(path)?;
        }
        Ok(result)
    }

    fn is_committed(&self, path: &Path) -> bool {
        let list_committed = || {
            let root = Path::new(".").join(&self.root).canonicalize();
            root.map(|root| git::list_committed_files(&root, &[OsStr::new(&self.pathspec)])).unwrap_or_default()
        };
        path.canonicalize().is_ok_and(|real_path| self.committed_files.get_or_init(list_committed).contains(&real_path))
    }
}

/// Writes one named output file, and returns the path of its backup if one was made.
pub fn write_single(path: &Path, bytes: &[u8], source_access: Option<&Access>) -> Result<Option<PathBuf>, Error> {
    Ok(OutputDirectory::open_for_file(path, BackupName::Original).write_file(path, bytes, source_access)?.backup_path)
}

/// As [`write_single`], for the target of a build rule, which must become newer than its source even if it is
/// unchanged.
pub fn write_target(path: &Path, bytes: &[u8], source_access: Option<&Access>) -> Result<Option<PathBuf>, Error> {
    let real_path = if path.is_symlink() { path.canonicalize().ok() } else { None };
    let path = real_path.as_deref().unwrap_or(path);
    let result = OutputDirectory::open_for_file(path, BackupName::Numbered).write_file(path, bytes, source_access)?;
    if !result.is_changed && touch_file(path).is_err() {
        // The file is read-only, or another user owns it.
        replace_file(path, bytes, None).at(path)?;
    }
    Ok(result.backup_path)
}

pub fn touch_file(path: &Path) -> Result<(), Error> {
    File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).at(path)
}
