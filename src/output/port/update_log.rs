//! Collects, in order, what a run did to each path of a port.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::state::{NextState, Record};
use super::{Event, Port};
use crate::mappings::SupportHeader;
use crate::output::Access;
use crate::project::Error;

/// The result of updating one path.
pub struct FileUpdate {
    pub(super) relative: PathBuf,
    pub(super) event: Result<Event, Error>,
    /// The upstream digest and text, if the port has incorporated them. Otherwise the old record remains.
    pub(super) taken: Option<(Record, Option<Vec<u8>>)>,
    pub(super) updated_header: Option<&'static SupportHeader>,
}

impl FileUpdate {
    pub(super) fn without_update(relative: PathBuf, event: Result<Event, Error>) -> Self {
        Self { relative, event, taken: None, updated_header: None }
    }
}

#[derive(Default)]
pub struct Report {
    /// There was no port before.
    pub is_first_run: bool,
    /// By path as the user would type it, without the files that are unchanged.
    pub events: Vec<(PathBuf, Event)>,
    pub errors: Vec<Error>,
}

pub struct UpdateLog {
    pub(super) next: NextState,
    pub(super) settled: FxHashSet<PathBuf>,
    /// The support headers of which upstream has an outdated copy.
    pub(super) updated_headers: Vec<&'static SupportHeader>,
    pub(super) report: Report,
}

impl UpdateLog {
    pub fn add(&mut self, port: &Port<'_>, FileUpdate { relative, event, taken, updated_header }: FileUpdate) {
        self.updated_headers.extend(updated_header);
        match (taken, port.old.records.get(&relative)) {
            // A merge base is deleted with its file.
            (Some((record, _)), _) if event == Ok(Event::StaysDeleted) => self.next.add(&relative, record, None),
            (Some((record, text)), _) => {
                self.next.add(&relative, record.with_conflict(event.as_ref().is_ok_and(Event::is_conflict)), text)
            }
            (None, Some(old)) if event != Ok(Event::Removed) => {
                let mut record = old.with_conflict(event.as_ref().map_or(old.is_conflicted, Event::is_conflict));
                let path = port.directory.join(&relative);
                let metadata = path.symlink_metadata().ok();
                record.is_private |= metadata.as_ref().is_some_and(|it| Access::read(&path, it).is_private());
                self.next.add(&relative, record, metadata.and_then(|_| port.old.base(old)));
            }
            (None, _) => {}
        }
        match event {
            Ok(Event::Unchanged) => {}
            Ok(event) => self.report.events.push((port.directory.join(&relative), event)),
            Err(error) => self.fail(error),
        }
        self.settled.insert(relative);
    }

    /// Leaves the upstream file at `relative` out of the port.
    pub fn omit(&mut self, relative: &std::path::Path) {
        self.settled.insert(relative.into());
    }

    /// Records an error. An unwritable directory is reported once, not for each file in it.
    pub(super) fn fail(&mut self, error: Error) {
        if !self.report.errors.iter().rev().take(64).any(|known| *known == error) {
            self.report.errors.push(error);
        }
    }
}
