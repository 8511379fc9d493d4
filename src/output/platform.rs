//! Access rights and file creation, which differ between Linux, other Unix systems and Windows.

use std::fs::{Metadata, Permissions};
use std::path::Path;

pub use acl::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// The access rights of a file, which its copies, backups and replacements inherit.
#[derive(Clone, Debug)]
pub struct Access {
    pub(super) permissions: Permissions,
    /// The POSIX access ACL. With an ACL, the group bits of `permissions` are its mask.
    pub(super) acl: Option<Vec<u8>>,
    pub(super) group_id: u32,
}

impl Access {
    /// `metadata` is that of the file or directory at `path`.
    pub fn read(path: &Path, metadata: &Metadata) -> Self {
        let (acl, group_id) = (read_acl(path), get_group_id(metadata));
        Self { permissions: metadata.permissions(), acl, group_id }
    }

    /// The access rights of a file that a build generates from `source`: the same, but writable by the owner.
    pub fn read_for_generated_file(source: &Path, metadata: &Metadata) -> Self {
        let access = Self::read(source, metadata);
        Self { permissions: add_owner_write(&access.permissions), ..access }
    }

    /// Whether some user may be unable to read the file.
    pub(super) fn is_private(&self) -> bool {
        self.acl.is_some() || !is_world_readable(&self.permissions)
    }
}

#[cfg(target_os = "linux")]
mod acl {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr, getxattr_query};

    const ACL_ATTRIBUTE: &str = "system.posix_acl_access";

    pub fn read_acl(path: &Path) -> Option<Vec<u8>> {
        let mut acl = vec![0_u8; getxattr_query(path, ACL_ATTRIBUTE).ok()?];
        let length = getxattr(path, ACL_ATTRIBUTE, &mut acl[..]).ok()?;
        acl.truncate(length);
        Some(acl)
    }

    /// `None` removes the ACL that `file` inherited from its directory.
    pub fn write_acl(file: &File, acl: Option<&[u8]>) -> io::Result<()> {
        Ok(match acl {
            Some(acl) => fsetxattr(file, ACL_ATTRIBUTE, acl, XattrFlags::empty()),
            None => fremovexattr(file, ACL_ATTRIBUTE),
        }?)
    }
}

#[cfg(not(target_os = "linux"))]
mod acl {
    pub fn read_acl(_: &std::path::Path) -> Option<Vec<u8>> {
        None
    }

    #[cfg(unix)]
    pub fn write_acl(_: &std::fs::File, _: Option<&[u8]>) -> std::io::Result<()> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    use std::path::Path;
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::Access;
    use super::write_acl;

    pub fn create_symlink(target: &Path, path: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, path)
    }

    pub fn get_group_id(metadata: &Metadata) -> u32 {
        metadata.gid()
    }

    pub fn is_executable(permissions: &Permissions) -> bool {
        permissions.mode() & 0o100 != 0
    }

    pub fn is_world_readable(permissions: &Permissions) -> bool {
        permissions.mode() & 0o044 == 0o044
    }

    /// Whether the group or others have any right.
    pub fn is_shared(permissions: &Permissions) -> bool {
        permissions.mode() & 0o077 != 0
    }

    /// Sets the execute bit of each class that has the read bit, or clears all execute bits.
    pub fn set_executable(permissions: &Permissions, is_executable: bool) -> Permissions {
        let mode = permissions.mode() & !0o111;
        Permissions::from_mode(if is_executable { mode | (mode & 0o444) >> 2 } else { mode })
    }

    pub fn add_owner_write(permissions: &Permissions) -> Permissions {
        Permissions::from_mode(permissions.mode() | 0o200)
    }

    /// Clears the group and other bits that `limit` lacks.
    pub fn restrict_permissions(permissions: &Permissions, limit: &Permissions) -> Permissions {
        Permissions::from_mode(permissions.mode() & (limit.mode() | !0o077))
    }

    /// Options that create a file which only its owner can read.
    pub fn create_private_options() -> OpenOptions {
        let mut options = File::options();
        options.mode(0o600);
        options
    }

    pub fn make_directory_private(path: &Path) -> io::Result<()> {
        fs::set_permissions(path, Permissions::from_mode(0o700))
    }

    /// Creates files in directories that have the same umask and default ACL.
    #[derive(Default)]
    pub struct FileFactory {
        /// The mode bits that the umask is known to allow.
        allowed_bits: AtomicU32,
    }

    impl FileFactory {
        /// `replaced` is the file that the new one will replace. A copy may have another owner, so it gets no
        /// set-user-ID or set-group-ID bit.
        pub fn create_file(
            &self,
            path: &Path,
            access: Option<&Access>,
            replaced: Option<&Metadata>,
        ) -> io::Result<File> {
            let create = |mode| File::options().write(true).create_new(true).mode(mode).open(path);
            let Some(access) = access else { return create(0o666) };
            let mode = access.permissions.mode() & 0o777;
            let file = create(if access.is_private() { mode & 0o700 } else { mode })?;
            if access.is_private() || replaced.is_some() || mode & !self.allowed_bits.load(Ordering::Relaxed) != 0 {
                let created_mode =
                    apply_access(&file, mode, access, replaced).inspect_err(|_| drop(fs::remove_file(path)))?;
                self.allowed_bits.fetch_or(created_mode & mode, Ordering::Relaxed);
            }
            Ok(file)
        }
    }

    /// Gives a new, empty `file` its owner, group, ACL and `mode`. Returns the mode that it was created with.
    fn apply_access(file: &File, mut mode: u32, access: &Access, replaced: Option<&Metadata>) -> io::Result<u32> {
        let created = file.metadata()?;
        // Root in a container must not take over a user's files. For other users the call fails, which is harmless.
        if let Some(replaced) = replaced.filter(|replaced| replaced.uid() != created.uid()) {
            let _ = fchown(file, Some(replaced.uid()), None);
        }
        let needs_group = (access.is_private() || replaced.is_some()) && access.group_id != created.gid();
        // Another group must not inherit the rights that the source grants to its own group only.
        if needs_group && fchown(file, None, Some(access.group_id)).is_err() && access.is_private() {
            mode &= 0o707 | (mode & 0o007) << 3;
        }
        if access.is_private() || replaced.is_some() {
            // Without its ACL, the group bits would apply to the owning group instead of being the mask.
            if write_acl(file, access.acl.as_deref()).is_err() && access.acl.is_some() {
                mode &= 0o700;
            }
        }
        if created.mode() & 0o777 != mode || access.acl.is_some() {
            file.set_permissions(Permissions::from_mode(mode))?;
        }
        Ok(created.mode())
    }

    pub fn has_single_hard_link(metadata: &Metadata) -> bool {
        metadata.nlink() == 1
    }

    /// Creates a directory that is no more accessible to other users than `source`, and fully accessible to its owner.
    pub fn create_directory(path: &Path, source: &Path) -> io::Result<()> {
        let access = Access::read(source, &fs::metadata(source)?);
        let mode = access.permissions.mode() & 0o777 | 0o700;
        DirBuilder::new().mode(mode).create(path)?;
        if access.is_private() && mode != 0o700 {
            let directory = File::open(path)?;
            let set_group_id = directory.metadata()?.mode() & 0o2000;
            apply_access(&directory, mode | set_group_id, &access, None)?;
        }
        Ok(())
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::{self, File, Metadata, OpenOptions, Permissions};
    use std::io;
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::path::Path;

    use super::Access;

    pub fn create_symlink(target: &Path, path: &Path) -> io::Result<()> {
        let is_directory = path.parent().is_some_and(|directory| directory.join(target).is_dir());
        if is_directory { symlink_dir(target, path) } else { symlink_file(target, path) }
    }

    pub fn get_group_id(_: &Metadata) -> u32 {
        0
    }

    pub fn is_executable(_: &Permissions) -> bool {
        false
    }

    pub fn is_world_readable(_: &Permissions) -> bool {
        true
    }

    pub fn is_shared(_: &Permissions) -> bool {
        false
    }

    pub fn set_executable(permissions: &Permissions, _: bool) -> Permissions {
        permissions.clone()
    }

    #[expect(clippy::permissions_set_readonly_false, reason = "on Windows this only clears the read-only attribute")]
    pub fn add_owner_write(permissions: &Permissions) -> Permissions {
        let mut permissions = permissions.clone();
        permissions.set_readonly(false);
        permissions
    }

    pub fn restrict_permissions(permissions: &Permissions, _: &Permissions) -> Permissions {
        permissions.clone()
    }

    pub fn create_private_options() -> OpenOptions {
        File::options()
    }

    pub fn make_directory_private(_: &Path) -> io::Result<()> {
        Ok(())
    }

    #[derive(Default)]
    pub struct FileFactory {}

    impl FileFactory {
        pub fn create_file(&self, path: &Path, access: Option<&Access>, _: Option<&Metadata>) -> io::Result<File> {
            let file = File::create_new(path)?;
            if let Some(access) = access {
                file.set_permissions(access.permissions.clone())?;
            }
            Ok(file)
        }
    }

    pub fn has_single_hard_link(_: &Metadata) -> bool {
        false
    }

    pub fn create_directory(path: &Path, _: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }
}
