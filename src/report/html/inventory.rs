//! The size of a port: each file's effort, the libraries and the blockers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bstr::ByteSlice;

use crate::engine::{self, Outcome};
use crate::findings::Finding;
use crate::mappings::{Mappings, NameKind};
use crate::report::causes::Causes;
use crate::report::patch;
use crate::report::summary::Totals;
use crate::text::decode_for_display;

/// The effort of an error, in warnings: an error needs a rewrite and a warning only a review.
pub const ERROR_WEIGHT: usize = 3;

/// The limits of one file's diff in the page.
const MAX_DIFF_LINE_BYTES: usize = 2_000;
const MAX_DIFF_BYTES: usize = 2 << 20;

/// Truncates long lines, and ends a long diff with a line that starts with `!`.
fn truncate_hunks(hunks: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    for line in hunks.lines_with_terminator() {
        if kept.len() > MAX_DIFF_BYTES {
            kept.extend(b"!\n");
            break;
        }
        match line.len() > MAX_DIFF_LINE_BYTES {
            true => kept.extend(line[..MAX_DIFF_LINE_BYTES].iter().chain(" …\n".as_bytes())),
            false => kept.extend(line),
        }
    }
    kept
}

/// One file.
pub struct Entry {
    pub path: String,
    pub totals: Totals,
    pub libraries: Vec<String>,
    pub findings: Vec<Finding>,
    /// The hunks of a unified diff.
    pub diff: String,
}

impl Entry {
    /// Without `input` there is no diff.
    pub fn new(path: &Path, input: Option<&[u8]>, outcome: Outcome) -> Self {
        let old = input.and_then(|input| engine::decode(input).ok());
        let hunks = old.zip(outcome.text.as_ref()).map(|(old, new)| patch::render_hunks(&old, new)).unwrap_or_default();
        Self {
            path: path.to_string_lossy().into_owned(),
            totals: Totals::from_outcome(&outcome),
            libraries: outcome.libraries,
            findings: outcome.findings,
            diff: decode_for_display(&truncate_hunks(&hunks)),
        }
    }

    pub fn effort(&self) -> usize {
        ERROR_WEIGHT * self.totals.errors + self.totals.warnings
    }
}

pub struct Library<'a> {
    pub name: &'a str,
    /// The ROCm include directory that replaces it.
    pub rocm: Option<&'a str>,
    /// Whether any of its names is translated or supplied.
    pub is_supported: bool,
    pub files: usize,
}

pub struct Inventory<'a> {
    pub title: String,
    pub mappings: &'a Mappings,
    /// The totals of all files.
    pub totals: Totals,
    /// The files that contain CUDA or a finding.
    pub entries: Vec<Entry>,
    pub causes: Causes,
    /// The paths that could not be read.
    pub unread_paths: Vec<String>,
}

impl<'a> Inventory<'a> {
    pub fn new(title: String, mappings: &'a Mappings) -> Self {
        let (totals, entries, causes, unread_paths) = Default::default();
        Self { title, mappings, totals, entries, causes, unread_paths }
    }

    pub fn add(&mut self, entry: Entry) {
        self.totals.add(entry.totals);
        self.causes.merge(Causes::from_file(Path::new(&entry.path), &entry.findings));
        if entry.totals.changed + entry.totals.translated + entry.findings.len() > 0 {
            self.entries.push(entry);
        }
    }

    /// Returns the percentage of locations that need no hand edit, rounded down, so that 100% means no error.
    pub fn format_share(&self) -> Option<String> {
        if !self.unread_paths.is_empty() {
            return Some("Incomplete".into());
        }
        let tenths = (1000 * self.totals.translated).checked_div(self.totals.translated + self.totals.errors)?;
        Some(if tenths == 1000 { "100%".to_owned() } else { format!("{}.{}%", tenths / 10, tenths % 10) })
    }

    /// Those without a counterpart come first, then those that need a ROCm library, then the most used.
    pub fn libraries(&self) -> Vec<Library<'_>> {
        let mut files: BTreeMap<&str, usize> = BTreeMap::new();
        self.entries.iter().flat_map(|entry| &entry.libraries).for_each(|name| *files.entry(name).or_default() += 1);
        let mut directories: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        let mappings = self.mappings.all();
        let supported_names: BTreeSet<&str> = (mappings.iter())
            .filter(|mapping| mapping.entry.unsupported.is_none() && mapping.kind != NameKind::Namespace)
            .map(|mapping| mapping.library)
            .collect();
        for mapping in mappings.iter().filter(|mapping| mapping.kind == NameKind::Header) {
            if let Some((directory, _)) = mapping.entry.hip.and_then(|header| header.split_once('/')) {
                *directories.entry((mapping.library, directory)).or_default() += 1;
            }
        }
        let rocm = |name: &str| {
            let own = directories.iter().filter(|((library, _), _)| *library == name);
            own.max_by_key(|(_, headers)| **headers).map(|((_, directory), _)| *directory)
        };
        let to_library =
            |(name, files)| Library { name, rocm: rocm(name), is_supported: supported_names.contains(name), files };
        let mut libraries: Vec<Library<'_>> = files.into_iter().map(to_library).collect();
        libraries.sort_by_key(|library| {
            (library.is_supported, library.rocm.is_none_or(|directory| directory == "hip"), Reverse(library.files))
        });
        libraries
    }
}
