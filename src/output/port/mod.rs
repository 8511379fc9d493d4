//! A translated copy of a tree, which follows its upstream and keeps the edits made in it by hand.

mod content;
mod edits;
mod journal;
mod merge;
mod prepare;
mod rename;
mod similarity;
mod snapshot;
mod stage;
mod state;
mod support;
mod update;
mod update_log;

use std::fs::File;
use std::path::{Path, PathBuf};

use content::{FileDigest, UpstreamFile};
pub use edits::{EditKind, list_hand_edits};
use journal::Journal;
use rustc_hash::FxHashSet;
pub use snapshot::Snapshot;
use stage::Stage;
use state::{Record, State};
pub use state::{is_port, list_port_files};
pub use update::{Event, read_text as read_port_text};
pub use update_log::Report;
use update_log::{FileUpdate, UpdateLog};

use super::{Access, STATE_DIRECTORY};
use crate::mappings::SupportHeader;
use crate::project::{Error, Project, ProjectFile, Role, Translation, parallel};

/// What a file that is only copied is taken to hold in memory, on average.
const COPY_BYTES: usize = 32 << 10;

/// The file in which the port in `directory` records its options.
pub fn get_options_path(directory: &Path) -> PathBuf {
    directory.join(STATE_DIRECTORY).join(state::OPTIONS_FILE)
}

/// The compilation database in which `hipify-rs build` records the driver's commands for the port in `directory`.
pub fn get_database_path(directory: &Path) -> PathBuf {
    directory.join(STATE_DIRECTORY).join("compile_commands.json")
}

/// Use: [`Port::open`], [`Port::copy_others`], [`Port::write`] and [`UpdateLog::add`] for each translation, then
/// [`Port::finish`].
pub struct Port<'a> {
    project: &'a Project<'a>,
    directory: &'a Path,
    /// Only for a port that is empty.
    stage: Option<Stage<'a>>,
    old: State,
    journal: Journal,
    /// The upstream directories that some user may be unable to read, relative to the input.
    private_directories: FxHashSet<&'a Path>,
    /// Replace files that we did not write.
    force: bool,
    /// Bring back files that were deleted by hand.
    restores: bool,
    /// Makes a second run wait for this one.
    _lock: File,
}

impl Port<'_> {
    pub fn write(&self, file: &ProjectFile, translation: Translation) -> FileUpdate {
        self.update_file(UpstreamFile::from_translation(file, translation))
    }

    fn copy(&self, file: &ProjectFile, upstream_file: Result<UpstreamFile, Error>) -> FileUpdate {
        match upstream_file {
            Ok(upstream_file) => self.update_file(upstream_file),
            Err(error) => FileUpdate::without_update(file.new_name(&file.relative).into(), Err(error)),
        }
    }

    fn update_file(&self, upstream_file: UpstreamFile) -> FileUpdate {
        let relative = upstream_file.relative.clone();
        let result = match &self.stage {
            None => self.update(&upstream_file),
            Some(stage) => stage.add(&upstream_file).map(|digest| (Event::Added, Some(digest))),
        };
        let record = result.as_ref().ok().and_then(|(_, digest)| Some(self.create_record(&upstream_file, (*digest)?)));
        let (event, updated_header) = (result.map(|(event, _)| event), upstream_file.updated_header);
        FileUpdate { relative, event, taken: record.map(|record| (record, upstream_file.into_text())), updated_header }
    }

    fn create_record(&self, upstream_file: &UpstreamFile, digest: FileDigest) -> Record {
        let is_private = upstream_file.access.as_ref().is_some_and(Access::is_private)
            || upstream_file.relative.ancestors().any(|directory| self.private_directories.contains(directory));
        Record::new(digest, is_private)
    }

    /// Copies the files that are neither source nor build files.
    pub fn copy_others(&self, update_log: &mut UpdateLog) {
        self.copy_missing(update_log, |file| !file.is_translated());
    }

    fn copy_missing(&self, update_log: &mut UpdateLog, is_selected: impl Fn(&ProjectFile) -> bool) {
        let is_missing = |file: &&ProjectFile| match file.role {
            Role::Directory | Role::Context => false,
            _ => is_selected(file) && !update_log.settled.contains(&*file.new_name(&file.relative)),
        };
        let missing: Vec<&ProjectFile> = self.project.files.iter().filter(is_missing).collect();
        let record = |file: &&ProjectFile, mut file_update: FileUpdate| {
            // A source that cannot be read has been named already.
            if file.is_translated() && file_update.event.as_ref().is_err_and(|error| error.path == file.path) {
                file_update.event = Ok(Event::Unchanged);
            }
            update_log.add(self, file_update);
        };
        parallel::map_in_order(
            &missing,
            |_| COPY_BYTES,
            |file| UpstreamFile::copy_of(file),
            |file, upstream_file| self.copy(file, upstream_file),
            record,
        );
    }

    /// Copies what could not be translated, adds the support headers, and saves the state with `options`.
    pub fn finish(
        self,
        mut update_log: UpdateLog,
        support: impl Iterator<Item = &'static SupportHeader>,
        options: &str,
    ) -> Report {
        self.copy_missing(&mut update_log, ProjectFile::is_translated);
        self.write_support(&mut update_log, support);
        self.stage.iter().flat_map(Stage::create_empty_directories).for_each(|error| update_log.fail(error));
        self.remove_all_obsolete(&mut update_log, |_| true);

        let UpdateLog { next, mut report, .. } = update_log;
        // The state comes first: the next run publishes a stage that has a state, and discards one that has none.
        let publish = |()| self.stage.as_ref().map_or(Ok(()), Stage::publish);
        report.errors.extend(next.save(options).and_then(publish).err());
        report.events.sort_by(|(one, _), (other, _)| one.cmp(other));
        report
    }
}
