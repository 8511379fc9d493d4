//! Atomic writes: a reader sees either the old file or the complete new one.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use super::{Access, platform};
use crate::project::paths::parent;
use crate::project::{At, Error};

/// The name prefix of temporary files.
pub const TEMPORARY_PREFIX: &str = ".hipify-tmp-";

pub(super) fn create_sibling<T>(
    path: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(TEMPORARY_PREFIX).make_in(Path::new(".").join(parent(path)), create)
}

/// An empty temporary file in the directory of `path`. Without `access` it gets the access rights of the file at
/// `path`, or those of any new file.
pub(super) fn create_temporary(path: &Path, access: Option<&Access>) -> io::Result<NamedTempFile> {
    let replaced = path.symlink_metadata().ok().filter(Metadata::is_file);
    let access = access.cloned().or_else(|| Some(Access::read(path, replaced.as_ref()?)));
    create_sibling(path, |path| platform::FileFactory::default().create_file(path, access.as_ref(), replaced.as_ref()))
}

/// Replaces `path` with what `write` writes. A symlink at `path` is replaced, not followed.
pub(super) fn replace_with(
    path: &Path,
    access: Option<&Access>,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut temporary = create_temporary(path, access)?;
    write(temporary.as_file_mut())?;
    temporary.persist(path)?;
    Ok(())
}

pub(super) fn replace_file(path: &Path, bytes: &[u8], access: Option<&Access>) -> io::Result<()> {
    replace_with(path, access, |file| file.write_all(bytes))
}

pub(super) fn replace_link(path: &Path, target: &Path) -> io::Result<()> {
    Ok(create_sibling(path, |path| platform::create_symlink(target, path))?.persist(path)?)
}

/// Whether `path`, which has this `metadata`, is a regular file that contains `bytes`.
pub(super) fn has_content(path: &Path, metadata: &Metadata, bytes: &[u8]) -> bool {
    metadata.is_file() && metadata.len() == bytes.len() as u64 && fs::read(path).is_ok_and(|old| old == bytes)
}

/// An unchanged file keeps its modification time. Missing directories are created. Returns whether it wrote.
pub fn write_if_changed(path: &Path, bytes: &[u8], access: Option<&Access>) -> Result<bool, Error> {
    match fs::metadata(path) {
        // A device or pipe, such as /dev/null, cannot be replaced.
        Ok(metadata) if !metadata.is_file() => return fs::write(path, bytes).map(|()| true).at(path),
        Ok(metadata) if has_content(path, &metadata, bytes) => return Ok(false),
        Ok(_) => {}
        Err(_) => fs::create_dir_all(parent(path)).at(path)?,
    }
    replace_file(path, bytes, access).map(|()| true).at(path)
}

pub(super) fn ignore_not_found(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Writes an executable script.
pub fn write_script(path: &Path, text: &[u8]) -> Result<(), Error> {
    write_if_changed(path, text, None)?;
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).at(path)?;
    Ok(())
}

/// Makes `path` a symlink to `target`. Missing directories are created.
pub fn write_link(path: &Path, target: &Path) -> Result<(), Error> {
    fs::create_dir_all(parent(path)).and_then(|()| replace_link(path, target)).at(path)
}
