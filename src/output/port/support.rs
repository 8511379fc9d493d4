//! The support headers of a port: those that the translation requires, and those that any other file includes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::content::UpstreamFile;
use super::update::read_text;
use super::update_log::{FileUpdate, UpdateLog};
use super::{Event, Port};
use crate::mappings::{SUPPORT_DIRECTORY, SupportHeader};
use crate::project::map_in_parallel;
use crate::project::walk::{Entry, Walker};

/// The support header path that each `#include` in the file at `path` may name.
fn list_included_headers(path: &Path) -> Vec<PathBuf> {
    let text = read_text(path).unwrap_or_default();
    let parse_include = |line: &[u8]| {
        // CMake's `include` has no `#`.
        let operand = line.split_once_str("#").map_or(line, |(_, rest)| rest).trim_start().strip_prefix(b"include")?;
        let included = operand.split(|byte| b"\"<>".contains(byte)).nth(1)?;
        let mut components = included.rsplit(|byte| b"/\\".contains(byte));
        let name = components.next()?.to_path().ok()?;
        // A bare name resolves in a sibling header, or through `-I`.
        let is_support = components.next().is_none_or(|directory| {
            directory == SUPPORT_DIRECTORY.as_bytes() || directory == b"${CMAKE_CURRENT_LIST_DIR}"
        });
        is_support.then(|| Path::new(SUPPORT_DIRECTORY).join(name))
    };
    text.lines().filter_map(parse_include).collect()
}

impl Port<'_> {
    /// Writes or updates the `required` headers, and those that a file of the port still includes.
    pub(super) fn write_support(
        &self,
        update_log: &mut UpdateLog,
        required: impl Iterator<Item = &'static SupportHeader>,
    ) {
        // An updated copy of upstream's own header may have new dependencies.
        let from_upstream = update_log.updated_headers.iter().flat_map(|header| header.list_with_dependencies());
        let required: BTreeSet<&SupportHeader> = required.chain(from_upstream).collect();
        self.write_headers(update_log, required.into_iter().collect());

        let recorded = self.old.records.keys().filter(|path| path.starts_with(SUPPORT_DIRECTORY));
        let mut unused: BTreeSet<&PathBuf> = recorded.filter(|path| !update_log.settled.contains(*path)).collect();
        if unused.is_empty() {
            return;
        }
        let mut includers = Vec::new();
        let add_includer = |entry: &Entry| {
            if !unused.contains(&entry.relative_path) || self.is_edited(&entry.relative_path) {
                includers.push(entry.location.clone());
            }
            Ok(entry.file_type.is_dir())
        };
        if let Err(error) = Walker::without_ignore_rules().walk(self.directory, add_includer) {
            update_log.fail(error);
        }
        while !includers.is_empty() {
            let mut included = map_in_parallel(&includers, |path| list_included_headers(path)).concat();
            included.sort_unstable();
            included.retain(|relative| unused.remove(relative));
            for relative in &included {
                match SupportHeader::from_path(relative) {
                    Some(header) => self.write_headers(update_log, header.list_with_dependencies()),
                    None => update_log.add(self, FileUpdate::without_update(relative.clone(), Ok(Event::Unchanged))),
                }
            }
            includers = included.iter().map(|relative| self.directory.join(relative)).collect();
        }
    }

    fn write_headers(&self, update_log: &mut UpdateLog, mut headers: Vec<&'static SupportHeader>) {
        // Upstream has this path, or the header is written already.
        headers.retain(|header| !update_log.settled.contains(Path::new(&header.path())));
        let write_header = |header: &&SupportHeader| {
            let relative = PathBuf::from(header.path());
            let is_newer = self.old.records.contains_key(&relative)
                && read_text(&self.directory.join(&relative))
                    .is_some_and(|text| SupportHeader::is_from_newer_release(&text));
            match is_newer {
                true => FileUpdate::without_update(relative, Ok(Event::Unchanged)),
                false => self.update_file(UpstreamFile::from_bytes(relative, header.file_text().into(), None)),
            }
        };
        map_in_parallel(&headers, write_header).into_iter().for_each(|result| update_log.add(self, result));
    }
}
