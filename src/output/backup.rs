//! Backups of files that are about to be overwritten.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::atomic::{create_temporary, has_content};
use super::{Access, platform};
use crate::project::paths::with_suffix;

/// The first name that a backup tries.
#[derive(Clone, Copy)]
pub enum BackupName {
    /// `PATH.prehip`
    Original,
    /// `PATH.prehip.1`, for the output of a build, since hipify-perl treats `PATH.prehip` as the source of `PATH`.
    Numbered,
}

/// `PATH.prehip`, which is also where hipify-perl keeps its originals.
pub fn get_original_path(path: &Path) -> PathBuf {
    with_suffix(path, ".prehip")
}

/// `path`, then `path.1`, `path.2` and so on.
pub fn list_numbered_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    std::iter::once(path.into()).chain((1_u32..).map(|number| with_suffix(path, &format!(".{number}"))))
}

/// Keeps the file at `path`, which contains `bytes` and is about to be replaced, as `PATH.prehip`. A hard link is
/// far cheaper than a copy.
pub fn back_up_original(path: &Path, bytes: &[u8], metadata: &Metadata) -> io::Result<()> {
    if platform::has_single_hard_link(metadata) && fs::hard_link(path, get_original_path(path)).is_ok() {
        return Ok(());
    }
    write_backup(path, bytes, &Access::read(path, metadata), BackupName::Original).map(drop)
}

/// Saves `bytes` under the first free backup name of `path`, unless an earlier backup contains them.
pub fn write_backup(path: &Path, bytes: &[u8], access: &Access, first_name: BackupName) -> io::Result<PathBuf> {
    let mut copy = create_temporary(path, Some(access))?;
    copy.as_file_mut().write_all(bytes)?;
    for name in list_numbered_paths(&get_original_path(path)).skip(first_name as usize) {
        match copy.persist_noclobber(&name) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => return Err(failure.error),
            Err(failure) if !has_content(&name, &name.symlink_metadata()?, bytes) => copy = failure.file,
            _ => return Ok(name),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}
