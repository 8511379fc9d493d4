//! Confines writes to a directory, whatever symlinks it contains.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use super::platform;
use crate::project::paths::parent;
use crate::project::walk::is_never_walked;
use crate::project::{At, Error};

/// Each directory below `root`, down to `root/relative`.
fn list_descendants(root: &Path, relative: &Path) -> impl Iterator<Item = PathBuf> {
    relative.iter().scan(root.to_path_buf(), |path, name| {
        path.push(name);
        Some(path.clone())
    })
}

fn is_real_directory(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// Whether `root/relative` is a directory, and no component of `relative` is a symlink.
pub fn is_inside(root: &Path, relative: &Path) -> bool {
    list_descendants(root, relative).all(|path| is_real_directory(&path))
}

/// Whether a directory walk could yield `relative`. State files come with a checkout, so they may name no other path.
pub fn is_walkable(relative: &Path) -> bool {
    let is_normal = |component: Component<'_>| matches!(component, Component::Normal(name) if !is_never_walked(name));
    relative.file_name().is_some() && relative.components().all(is_normal)
}

/// Creates the output directory `root`, if it is missing, with the access rights of the directory `input`.
pub fn create_root(root: &Path, input: &Path) -> Result<(), Error> {
    match fs::create_dir_all(parent(root)).and_then(|()| platform::create_directory(root, input)) {
        _ if root.is_dir() => Ok(()),
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(Error::new(root, error)),
        _ => Err(Error::new(root, "is not a directory, but the input is one")),
    }
}

/// Creates `root/relative` and its missing ancestors below `root`, none of which may be a symlink.
pub fn create_inside(root: &Path, relative: &Path) -> Result<(), Error> {
    create_each(root, relative, |path| fs::create_dir(path))
}

/// As [`create_inside`], but each directory gets the access rights of its counterpart under `source_root`.
pub fn copy_directories(source_root: &Path, root: &Path, relative: &Path) -> Result<(), Error> {
    create_each(root, relative, |path| {
        platform::create_directory(path, &source_root.join(path.strip_prefix(root).unwrap_or(relative)))
    })
}

fn create_each(root: &Path, relative: &Path, create: impl Fn(&Path) -> io::Result<()>) -> Result<(), Error> {
    for path in list_descendants(root, relative).filter(|path| !is_real_directory(path)) {
        match create(&path) {
            Err(_) if is_real_directory(&path) => {}
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Err(Error::new(path, "cannot create the directory: a file or symlink exists at that path"));
            }
            result => result.at(&path)?,
        }
    }
    Ok(())
}

/// Opens or creates a regular file without following a symlink at `path`.
pub fn open_regular_file(path: &Path, options: &OpenOptions) -> io::Result<File> {
    match options.clone().create_new(true).open(path) {
        Err(_) if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) => options.open(path),
        result => result,
    }
}

/// The bytes at `path`, if it is a readable regular file and not a symlink.
pub fn read_regular_file(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    fs::read(path).ok()
}

/// Blocks until `file` is locked. Some cluster file systems have no locks; each write is still atomic there.
pub fn lock_file(file: &File) {
    let _ = file.lock();
}
