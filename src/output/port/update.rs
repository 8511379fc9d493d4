//! Updates one path of an existing port from the changes that upstream and the user made since the last run.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Port;
use super::content::{FileDigest, Kind, UpstreamFile};
use super::journal::Entry;
use super::merge::{find_conflict_marker, merge};
use super::state::{Record, get_upstream_path};
use crate::engine::MAX_FILE_BYTES;
use crate::output::backup::list_numbered_paths;
use crate::output::digest::is_text;
use crate::output::directory::{create_inside, is_inside};
use crate::output::{Access, STATE_DIRECTORY, atomic, platform};
use crate::project::paths::{parent, to_forward_slashes};
use crate::project::{At, Error};

/// The subdirectory of the state to which `--force` moves unmanaged files.
const REPLACED: &str = "replaced";

/// What a run did at one path of a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Unchanged,
    Added,
    Updated,
    /// Upstream and the user changed different lines.
    Merged,
    /// Moved from this path, with its hand edits.
    Renamed(PathBuf),
    /// Gone upstream, and not edited.
    Removed,
    /// Gone upstream, but edited.
    Orphaned,
    /// Deleted by hand, and not changed upstream.
    StaysDeleted,
    /// It was not ours, and `--force` moved it to this path.
    Displaced(PathBuf),
    /// A conflict is marked in the file, first at this line.
    ConflictMarkers(usize),
    /// A conflict that cannot be marked: upstream's version is at this path.
    UpstreamCopy(PathBuf),
}

impl Event {
    /// Whether the port was behind upstream at this path.
    pub fn is_change(&self) -> bool {
        !matches!(self, Self::Unchanged | Self::Orphaned | Self::StaysDeleted)
    }

    pub fn is_conflict(&self) -> bool {
        matches!(self, Self::ConflictMarkers(_) | Self::UpstreamCopy(_))
    }
}

/// What is at `path`, if anything.
fn inspect(path: &Path) -> Result<Option<Metadata>, Error> {
    match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        found => found.map(Some).at(path),
    }
}

pub fn read_text(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_FILE_BYTES)?;
    fs::read(path).ok().filter(|bytes| is_text(bytes))
}

/// The conflict at `path`, if a person has not resolved it yet.
pub(super) fn open_conflict(path: &Path) -> Option<Event> {
    let upstream_copy_path = get_upstream_path(path);
    let marked = read_text(path).and_then(|text| find_conflict_marker(&text)).map(Event::ConflictMarkers);
    marked.or_else(|| upstream_copy_path.symlink_metadata().is_ok().then_some(Event::UpstreamCopy(upstream_copy_path)))
}

impl Port<'_> {
    /// Returns the digest of the upstream file if the port has incorporated it, and `None` if the old record remains.
    pub(super) fn update(&self, upstream_file: &UpstreamFile) -> Result<(Event, Option<FileDigest>), Error> {
        let (path, old) = (self.directory.join(&upstream_file.relative), self.old.records.get(&upstream_file.relative));
        // Markers are never merged again, so newer changes wait until the conflict is resolved.
        if let Some(conflict) = old.filter(|old| old.is_conflicted).and_then(|_| open_conflict(&path)) {
            return Ok((conflict, None));
        }
        let (new, found) = (upstream_file.digest().at(&path)?, inspect(&path)?);
        let found = match (old, found) {
            (Some(old), Some(found)) if !old.is_private => Some(self.restrict_access(&path, found, upstream_file)?),
            (_, found) => found,
        };
        let is_same_upstream = old.is_some_and(|old| old.digest.has_the_same_bytes(new));
        let event = match (old, found) {
            (Some(old), Some(_)) if old.digest == new => Event::Unchanged,
            (Some(old), None) if !self.restores && old.digest.has_same_content(new) => Event::StaysDeleted,
            (old, found) => {
                create_inside(self.directory, parent(&upstream_file.relative))?;
                match (old, found) {
                    (Some(_), None) if !self.restores => return self.write_upstream_copy(&path, upstream_file, new),
                    (_, None) => self.replace_file(upstream_file, new, None, None).map(|()| Event::Added)?,
                    (None, Some(found)) => self.take_over(&path, &found, upstream_file, new)?,
                    (Some(old), Some(found)) if is_same_upstream => set_kind(&path, &found, old, new)?,
                    (Some(old), Some(found)) => return self.combine(&path, &found, old, upstream_file, new),
                }
            }
        };
        Ok((event, Some(new)))
    }

    /// When upstream's file has become private, the port's file loses the same rights. Returns its new metadata.
    fn restrict_access(
        &self,
        path: &Path,
        metadata: Metadata,
        upstream_file: &UpstreamFile,
    ) -> Result<Metadata, Error> {
        let Some(upstream) = upstream_file.access.as_ref().filter(|access| access.is_private()) else {
            return Ok(metadata);
        };
        let permissions = platform::restrict_permissions(&metadata.permissions(), &upstream.permissions);
        if !metadata.is_file()
            || permissions == metadata.permissions()
            || !is_inside(self.directory, parent(&upstream_file.relative))
        {
            return Ok(metadata);
        }
        fs::set_permissions(path, permissions).and_then(|()| path.symlink_metadata()).at(path)
    }

    /// Logs that `offer` is about to become the merge base of its path, or of `PATH.upstream`.
    fn log_write(
        &self,
        upstream_file: &UpstreamFile,
        record: Record,
        old: Option<FileDigest>,
        is_upstream_copy: bool,
    ) -> io::Result<()> {
        let (path, old_digest) = (&to_forward_slashes(&upstream_file.relative), old.map(|digest| digest.digest));
        let entry = Entry::Write { path, is_upstream_copy, old_digest, record, base: upstream_file.text() };
        self.journal.append_entry(&entry).map_err(io::Error::other)
    }

    /// Writes `offer`, whose stamp is `new`, over the file whose stamp is `old`.
    fn replace_file(
        &self,
        upstream_file: &UpstreamFile,
        new: FileDigest,
        old: Option<FileDigest>,
        access: Option<&Access>,
    ) -> Result<(), Error> {
        let path = self.directory.join(&upstream_file.relative);
        upstream_file
            .replace(&path, access, || {
                self.log_write(upstream_file, self.create_record(upstream_file, new), old, false)
            })
            .at(&path)
    }

    fn write_upstream_copy(
        &self,
        path: &Path,
        upstream_file: &UpstreamFile,
        new: FileDigest,
    ) -> Result<(Event, Option<FileDigest>), Error> {
        let upstream_copy_path = get_upstream_path(path);
        let is_free = inspect(&upstream_copy_path)?.is_none();
        if is_free {
            let record = self.create_record(upstream_file, new).with_conflict(true);
            upstream_file
                .replace(&upstream_copy_path, None, || self.log_write(upstream_file, record, None, true))
                .at(&upstream_copy_path)?;
        }
        Ok((Event::UpstreamCopy(upstream_copy_path), is_free.then_some(new)))
    }

    /// Whether the recorded file at `relative` was changed or deleted by hand.
    pub(super) fn is_edited(&self, relative: &Path) -> bool {
        let (path, old) = (self.directory.join(relative), &self.old.records[relative]);
        let current =
            path.symlink_metadata().and_then(|metadata| FileDigest::read_from_disk(&path, &metadata)).ok().flatten();
        old.is_conflicted || !current.is_some_and(|current| current.has_same_content(old.digest))
    }

    /// Adopts an unmanaged file only if it equals the upstream file.
    fn take_over(
        &self,
        path: &Path,
        found: &Metadata,
        upstream_file: &UpstreamFile,
        new: FileDigest,
    ) -> Result<Event, Error> {
        if FileDigest::read_from_disk(path, found).at(path)?.is_some_and(|ours| ours.has_same_content(new)) {
            return Ok(Event::Unchanged);
        }
        if !self.force {
            return Err(Error::new(path, "was not written by hipify-rs, so it is left as it is; --force replaces it"));
        }
        let kept = self.move_aside(&upstream_file.relative)?;
        self.replace_file(upstream_file, new, None, None).map(|()| Event::Displaced(kept))
    }

    pub(super) fn move_aside(&self, relative: &Path) -> Result<PathBuf, Error> {
        let (path, location) =
            (self.directory.join(relative), Path::new(STATE_DIRECTORY).join(REPLACED).join(relative));
        create_inside(self.directory, parent(&location))?;
        let kept = list_numbered_paths(&self.directory.join(location))
            .find(|name| name.symlink_metadata().is_err())
            .unwrap_or_default();
        fs::rename(&path, &kept).map(|()| kept).at(&path)
    }

    /// Upstream changed a file that the port still has.
    fn combine(
        &self,
        path: &Path,
        found: &Metadata,
        old: &Record,
        upstream_file: &UpstreamFile,
        new: FileDigest,
    ) -> Result<(Event, Option<FileDigest>), Error> {
        let ours = FileDigest::read_from_disk(path, found).at(path)?;
        let is =
            |test: fn(FileDigest, FileDigest) -> bool, other: FileDigest| ours.is_some_and(|ours| test(ours, other));
        if is(FileDigest::has_the_same_bytes, new) {
            return Ok((set_kind(path, found, old, new)?, Some(new)));
        }
        let access = get_updated_permissions(found, old, new)
            .map(|permissions| Access { permissions, ..Access::read(path, found) });
        let current = ours;
        let is_edited = !is(FileDigest::has_same_content, old.digest);
        let texts = || Some((upstream_file.text()?, self.old.base(old)?, read_text(path)?));
        match (!is(FileDigest::has_the_same_bytes, old.digest)).then(texts).flatten() {
            // A run was killed between marking a conflict and recording it.
            Some((_, base, ours)) if find_conflict_marker(&base).is_none() && find_conflict_marker(&ours).is_some() => {
                Ok((Event::ConflictMarkers(find_conflict_marker(&ours).unwrap_or(1)), None))
            }
            Some((theirs, base, ours)) => {
                let merged = merge(&base, &ours, theirs);
                if merged.text != ours {
                    let record = self.create_record(upstream_file, new).with_conflict(merged.has_conflicts);
                    let write = |file: &mut fs::File| {
                        file.write_all(&merged.text)
                            .and_then(|()| self.log_write(upstream_file, record, current, false))
                    };
                    atomic::replace_with(path, access.as_ref(), write).at(path)?;
                }
                let event = match find_conflict_marker(&merged.text).filter(|_| merged.has_conflicts) {
                    Some(line) => Event::ConflictMarkers(line),
                    None if is_edited => Event::Merged,
                    None => Event::Updated,
                };
                Ok((event, Some(new)))
            }
            None if !is_edited => {
                self.replace_file(upstream_file, new, current, access.as_ref()).map(|()| (Event::Updated, Some(new)))
            }
            None if new.has_same_content(old.digest) || is(FileDigest::has_same_content, new) => {
                Ok((Event::Unchanged, Some(new)))
            }
            None => self.write_upstream_copy(path, upstream_file, new),
        }
    }

    /// Removes a file that upstream no longer has, unless it is edited. `None` if it was gone already.
    pub(super) fn remove_obsolete(&self, relative: &Path, old: &Record) -> Result<Option<Event>, Error> {
        let path = self.directory.join(relative);
        if !is_inside(self.directory, parent(relative)) {
            return Ok(None);
        }
        if let Some(conflict) = old.is_conflicted.then(|| open_conflict(&path)).flatten() {
            return Ok(Some(conflict));
        }
        let Some(found) = inspect(&path)? else { return Ok(None) };
        if !FileDigest::read_from_disk(&path, &found).at(&path)?.is_some_and(|ours| ours.has_same_content(old.digest)) {
            return Ok(Some(Event::Orphaned));
        }
        self.journal.append_entry(&Entry::Remove { path: &to_forward_slashes(relative) })?;
        fs::remove_file(&path).map(|()| Some(Event::Removed)).at(&path)
    }
}

/// A file keeps the permissions that it has in the port, but follows when upstream sets or clears the executable bit.
fn get_updated_permissions(found: &Metadata, old: &Record, new: FileDigest) -> Option<fs::Permissions> {
    let ours = found.is_file().then(|| found.permissions())?;
    Some(if old.digest.kind == new.kind { ours } else { platform::set_executable(&ours, new.kind == Kind::Executable) })
}

fn set_kind(path: &Path, found: &Metadata, old: &Record, new: FileDigest) -> Result<Event, Error> {
    match get_updated_permissions(found, old, new).filter(|permissions| *permissions != found.permissions()) {
        Some(permissions) => fs::set_permissions(path, permissions).map(|()| Event::Updated).at(path),
        None => Ok(Event::Unchanged),
    }
}
