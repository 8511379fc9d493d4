//! Prepares an output directory: locks it, creates upstream's directories, and deletes what upstream removed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::journal::Journal;
use super::rename::UpstreamIndices;
use super::stage::{Stage, publish_stage};
use super::state::{JOURNAL_FILE, LIST, NextState, State};
use super::update_log::{FileUpdate, Report, UpdateLog};
use super::{Event, Port};
use crate::mappings::SUPPORT_DIRECTORY;
use crate::output::atomic::ignore_not_found;
use crate::output::directory::{create_inside, create_root, is_inside, lock_file, open_regular_file};
use crate::output::{Access, STATE_DIRECTORY, platform};
use crate::project::paths::parent;
use crate::project::{At, Error, Project, ProjectFile, Role, map_in_parallel};

const LOCK: &str = "lock";
const STAGE: &str = "new";
/// If at least this many recorded files are all missing upstream, the input is considered a different project.
const UNRELATED_FROM: usize = 3;

impl<'a> Port<'a> {
    /// `project` is one directory. Waits while another run works on the same port.
    pub fn open(project: &'a Project<'a>, directory: &'a Path, force: bool) -> Result<(Self, UpdateLog), Error> {
        let Some(root) = project.files.first() else {
            return Err(project.errors.first().cloned().unwrap_or_else(|| Error::new(directory, "has no input")));
        };
        create_root(directory, &root.location)?;
        let input_inside = input_inside(project, root, directory)?;
        create_inside(directory, Path::new(STATE_DIRECTORY))?;
        let hidden = directory.join(STATE_DIRECTORY);
        let _lock = locked(&hidden.join(LOCK))?;

        let mut old = State::read(&hidden)?;
        let stage = hidden.join(STAGE);
        if !old.records.is_empty() && is_inside(&hidden, Path::new(STAGE)) {
            publish_stage(&stage, directory)?;
        }
        let journal = Journal::replay(directory, &mut old);
        old.records.retain(|path, _| input_inside.as_ref().is_none_or(|input| !path.starts_with(input)));
        let names = fs::read_dir(directory).at(directory)?.flatten().map(|entry| entry.file_name());
        let names: Vec<_> = names.filter(|name| name != STATE_DIRECTORY).collect();
        // `rm -r OUT/*` asks for a new start, and leaves the hidden files.
        let was_emptied = names.iter().all(|name| name.as_encoded_bytes().starts_with(b"."));
        ignore_not_found(fs::remove_dir_all(&stage)).at(&stage)?;
        if names.is_empty() {
            old.records.clear();
            for name in [JOURNAL_FILE, LIST] {
                ignore_not_found(fs::remove_file(hidden.join(name))).at(&hidden)?;
            }
            fs::create_dir(&stage).at(&hidden)?;
        }

        let report = Report { is_first_run: old.records.is_empty(), ..Report::default() };
        let mut update_log = UpdateLog {
            next: NextState::new(&hidden),
            settled: FxHashSet::default(),
            updated_headers: Vec::new(),
            report,
        };
        let (stage, restores) = (names.is_empty().then(|| Stage::new(stage, directory, project)), force || was_emptied);
        let private_directories = list_private_directories(project);
        let mut port = Self { project, directory, stage, old, journal, private_directories, force, restores, _lock };
        if !port.old.records.is_empty() {
            port.remove_obstruction(&mut update_log)?;
        }
        if port.stage.is_none() {
            port.create_directories().into_iter().for_each(|error| update_log.fail(error));
        }
        Ok((port, update_log))
    }

    /// Removals come first, since a directory may now stand where a file was, or the reverse.
    fn remove_obstruction(&mut self, update_log: &mut UpdateLog) -> Result<(), Error> {
        let files = self.project.files.iter().enumerate();
        let files = files.filter(|(_, file)| !matches!(file.role, Role::Directory | Role::Context));
        let upstream: UpstreamIndices =
            files.map(|(index, file)| (file.new_name(&file.relative).into(), index)).collect();
        // Which support headers are still required is known only at the end.
        let is_removed = |path: &Path| !upstream.contains_key(path) && !path.starts_with(SUPPORT_DIRECTORY);
        let mut removed_paths: Vec<PathBuf> =
            self.old.records.keys().filter(|path| is_removed(path)).cloned().collect();
        removed_paths.sort_unstable();

        let mut renames = self.find_extension_changes(&removed_paths, &upstream);
        // A file that could not be listed may still exist.
        if self.project.errors.is_empty() {
            let recorded_count = self.old.records.keys().filter(|path| !path.starts_with(SUPPORT_DIRECTORY)).count();
            let is_all_removed = removed_paths.len() == recorded_count && recorded_count >= UNRELATED_FROM;
            let may_be_unrelated = is_all_removed && renames.is_empty() && !self.force;
            if may_be_unrelated || removed_paths.iter().any(|path| self.is_edited(path)) {
                let mut similar_files = self.find_similar_files(&removed_paths, &upstream, &renames);
                if may_be_unrelated && 2 * similar_files.len() < recorded_count {
                    return Err(Error::new(
                        self.directory,
                        "is the port of another tree: the input has none of its files; --force replaces it",
                    ));
                }
                similar_files.retain(|(old_path, _)| self.is_edited(old_path));
                renames.extend(similar_files);
            }
        }

        let renamed_paths: FxHashSet<&Path> = renames.iter().map(|(old_path, _)| &**old_path).collect();
        self.remove_all_obsolete(update_log, |path| is_removed(path) && !renamed_paths.contains(path));
        for (old_path, new_path) in &renames {
            match self.rename_file(old_path, new_path) {
                Ok(Some(event)) => update_log.report.events.push((self.directory.join(new_path), event)),
                Ok(None) => {}
                Err(error) => update_log.fail(error),
            }
        }
        self.remove_empty_directories(renamed_paths);
        self.remove_all_obsolete(update_log, is_removed);
        Ok(())
    }

    /// Removes the ancestors of `removed_paths` that are empty, and that upstream does not have.
    fn remove_empty_directories<'p>(&self, removed_paths: impl IntoIterator<Item = &'p Path>) {
        let upstream: FxHashSet<&Path> = self.directories().map(|directory| &*directory.relative).collect();
        for path in removed_paths.into_iter().filter(|path| is_inside(self.directory, parent(path))) {
            let emptied =
                path.ancestors().skip(1).take_while(|directory| !directory.is_empty() && !upstream.contains(directory));
            emptied.for_each(|directory| drop(fs::remove_dir(self.directory.join(directory))));
        }
    }

    /// Removes the recorded paths that this run has not visited and that satisfy `is_gone`.
    pub(super) fn remove_all_obsolete(&self, update_log: &mut UpdateLog, is_gone: impl Fn(&Path) -> bool) {
        let records = self.old.records.iter().filter(|(path, _)| !update_log.settled.contains(*path) && is_gone(path));
        let mut records: Vec<_> = records.collect();
        if records.is_empty() {
            return;
        }
        records.sort_unstable_by_key(|(path, _)| *path);
        let mut removed_paths: Vec<&Path> = Vec::new();
        for (path, record) in records {
            // What could not be listed may still be there.
            let event = match self.project.errors.is_empty() {
                true => self.remove_obsolete(path, record).transpose(),
                false => Some(Ok(Event::Unchanged)),
            };
            if event == Some(Ok(Event::Removed)) {
                removed_paths.push(path);
            }
            match event {
                Some(event) => update_log.add(self, FileUpdate::without_update(path.clone(), event)),
                None => drop(update_log.settled.insert(path.clone())),
            }
        }
        self.remove_empty_directories(removed_paths);
    }

    fn directories(&self) -> impl Iterator<Item = &ProjectFile> {
        self.project.files.iter().skip(1).filter(|file| file.role == Role::Directory)
    }

    /// A directory that the last run filled is made again only when a file goes into it: it may have been deleted by
    /// hand.
    fn create_directories(&self) -> Vec<Error> {
        let mut known: FxHashSet<&Path> = FxHashSet::default();
        for path in self.old.records.keys().filter(|_| !self.restores) {
            path.ancestors().skip(1).take_while(|directory| known.insert(directory)).for_each(drop);
        }
        let new = self.directories().filter(|directory| !known.contains(&*directory.relative));
        let mut directories: Vec<(usize, &ProjectFile)> =
            new.map(|directory| (directory.relative.iter().count(), directory)).collect();
        directories.sort_by_key(|(depth, _)| *depth);
        let levels = directories.chunk_by(|(one, _), (other, _)| one == other);
        levels
            .flat_map(|level| map_in_parallel(level, |(_, directory)| self.create_directory(directory).err()))
            .flatten()
            .collect()
    }

    fn create_directory(&self, directory: &ProjectFile) -> Result<(), Error> {
        let path = self.directory.join(&directory.relative);

        create_inside(self.directory, parent(&directory.relative))?;
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() || !self.force => return create_inside(self.directory, &directory.relative),
            Ok(_) => drop(self.move_aside(&directory.relative)?),
            Err(_) => {}
        }
        platform::create_directory(&path, &directory.location).at(&path)
    }
}

/// Where the input lies in an output directory that is around it. No output may land there.
fn input_inside(project: &Project<'_>, root: &ProjectFile, directory: &Path) -> Result<Option<PathBuf>, Error> {
    let real = directory.canonicalize().ok();
    let Some(inside) = real.and_then(|real| Some(root.location.strip_prefix(real).ok()?.to_path_buf())) else {
        return Ok(None);
    };
    match project.files.iter().find(|file| file.in_tree && file.relative.starts_with(&inside)) {
        Some(file) => {
            Err(Error::new(&file.path, "its copy would land inside the input; choose another output directory"))
        }
        None => Ok(Some(inside)),
    }
}

fn locked(path: &Path) -> Result<File, Error> {
    let file = match open_regular_file(path, File::options().write(true)) {
        // Another user created the lock file.
        Err(_) if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) => File::open(path),
        result => result,
    };
    file.inspect(lock_file).at(path)
}

/// The root of the input is omitted, since the root of the port gets its access rights.
fn list_private_directories<'p>(project: &'p Project<'_>) -> FxHashSet<&'p Path> {
    let directories = project.files.iter().skip(1).filter(|file| file.role == Role::Directory);
    let is_private = |path: &Path| fs::metadata(path).is_ok_and(|metadata| Access::read(path, &metadata).is_private());
    directories.filter(|directory| is_private(&directory.location)).map(|directory| &*directory.relative).collect()
}
