//! The steps that all tree modes share: translate each file, list its findings, and print a summary.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::Ended;
use super::listing::{Lines, Listing};
use crate::cli::{Status, console};
use crate::engine::Outcome;
use crate::mappings::SupportHeader;
use crate::project::{Error, Project, ProjectFile, Translation};
use crate::report::causes::Causes;
use crate::report::summary::{Totals, format_count};

/// The summary and its listing have at most this many lines.
const SCREEN_LINES: usize = 40;
/// The lines of the summary that neither the causes nor the details take.
const FIXED_LINES: usize = 8;
const MAX_CAUSES: usize = 10;

pub struct Pass<'p> {
    pub project: &'p Project<'p>,
    pub status: Status,
    pub totals: Totals,
    /// With the number of the path whose tree uses it.
    pub support: BTreeSet<(usize, &'static SupportHeader)>,
    listing: Listing,
    causes: Causes,
    blocked_file_count: usize,
}

/// What the summary needs of one file. It is computed in parallel.
struct FileSummary {
    totals: Totals,
    lines: Lines,
    causes: Causes,
}

impl FileSummary {
    fn new(path: &Path, outcome: &Outcome, is_verbose: bool) -> Self {
        Self {
            totals: Totals::from_outcome(outcome),
            lines: Lines::from_findings(path, &outcome.findings, is_verbose),
            causes: Causes::from_file(path, &outcome.findings),
        }
    }
}

impl<'p> Pass<'p> {
    pub fn new(project: &'p Project<'p>, listing: Listing) -> Self {
        let (totals, support, causes) = Default::default();
        Self { project, status: Status::Clean, totals, support, listing, causes, blocked_file_count: 0 }
    }

    /// Translates each file. `collect` gets the results of `work` in order, and returns a line for the listing.
    pub fn translate_files<T: Send>(
        &mut self,
        work: impl Fn(&ProjectFile, Translation) -> Result<T, Error> + Sync,
        collect: impl FnMut(T) -> Result<Lines, Error>,
    ) {
        self.translate_with_override(|_, _| {}, work, collect);
    }

    /// `override_outcome` may change each translation before it is counted.
    pub fn translate_with_override<T: Send>(
        &mut self,
        override_outcome: impl Fn(&ProjectFile, &mut Translation) + Sync,
        work: impl Fn(&ProjectFile, Translation) -> Result<T, Error> + Sync,
        mut collect: impl FnMut(T) -> Result<Lines, Error>,
    ) {
        let (project, is_verbose) = (self.project, self.listing.is_verbose());
        console::print_stderr(project.describe_hip_backend());
        let each = |file: &ProjectFile, mut translation: Translation| {
            override_outcome(file, &mut translation);
            let summary = FileSummary::new(&file.path, &translation.outcome, is_verbose);
            let headers = translation.outcome.support.clone();
            Ok((work(file, translation)?, summary, headers))
        };
        let status = console::for_each_file(project, each, |file, (result, summary, headers)| {
            self.support.extend(headers.into_iter().map(|header| (file.root, header)));
            let listed = collect(result).and_then(|lines| self.listing.add_lines(lines));
            self.add_summary(summary).and(listed)
        });
        self.status = self.status.max(status);
        for (file, outcome) in project.list_skipped_file_findings() {
            self.add_findings(&file.path, &outcome);
        }
    }

    fn add_summary(&mut self, FileSummary { totals, lines, causes }: FileSummary) -> Result<(), Error> {
        self.totals.add(totals);
        self.blocked_file_count += usize::from(totals.errors > 0);
        self.causes.merge(causes);
        self.listing.add_lines(lines)
    }

    /// Adds the findings of a file that does not count as translated.
    pub fn add_findings(&mut self, path: &Path, outcome: &Outcome) {
        let mut summary = FileSummary::new(path, outcome, self.listing.is_verbose());
        summary.totals = Totals { files: 0, changed: 0, translated: 0, ..summary.totals };
        let result = self.add_summary(summary);
        self.record_failure(result);
    }

    pub fn add_line(&mut self, line: String) {
        let result = self.listing.add_lines(Lines::from_line(line));
        self.record_failure(result);
    }

    /// Only the first failure to print is reported, since the later ones have the same cause.
    fn record_failure(&mut self, result: Result<(), Error>) {
        if let Err(error) = result
            && self.status != Status::Failed
        {
            self.status = console::report_error(&error);
        }
    }

    pub fn renamed(&self) -> impl Iterator<Item = &'p ProjectFile> + use<'p> {
        self.project.files.iter().filter(|file| file.renamed)
    }

    /// Prints the summary. `verb` is such as `Changed`, `details` are whole lines, and `next` ends a sentence.
    pub fn end(mut self, verb: &str, details: &str, next: Option<String>) -> Ended {
        let listed_count = self.listing.flush_lines().unwrap_or_else(|error| {
            self.record_failure(Err(error));
            Some(0)
        });
        let Totals { files, changed, translated, .. } = self.totals;
        let mut text =
            format!("{verb} {changed} of {} ({})", format_count(files, "file"), format_count(translated, "place"));
        let renamed = self.renamed().count();
        if renamed > 0 {
            let _ = write!(text, ", with {}", format_count(renamed, ".hip name"));
        }
        let _ = write!(text, ".\n{details}");
        text += &self.project.describe_skipped_paths();

        let used_lines = FIXED_LINES + listed_count.unwrap_or(0) + text.lines().count();
        text += &self.format_verdict();
        text += &self.causes.render((SCREEN_LINES.saturating_sub(used_lines) / 2).clamp(1, MAX_CAUSES));
        let (findings, paths) = (self.totals.findings(), console::quote_paths(&self.project.selection.paths));
        if !findings.is_empty() {
            let _ = writeln!(
                text,
                "Left to look at: {findings}; `hipify-rs check --portable {paths}` shows each with a next step."
            );
        }
        if listed_count.is_none() {
            text += "`--verbose` lists every file and location.\n";
        }
        let _ = match next {
            _ if self.status == Status::Failed => writeln!(text, "Not all was done: see the errors above."),
            _ if files == 0 => writeln!(text, "No source or build file was found."),
            Some(next) => writeln!(text, "Next: {next}."),
            None => Ok(()),
        };
        console::print_stderr(text);
        Ended { status: self.status, totals: self.totals }
    }

    fn format_verdict(&self) -> String {
        match self.blocked_file_count {
            0 if self.status != Status::Clean && self.totals.warnings == 0 => String::new(),
            0 if self.totals.warnings > 0 => "No error is left, but these warnings need a review:\n".into(),
            0 if self.totals.files == 0 => String::new(),
            0 => "Ready to build: no error or warning is left.\n".into(),
            count => format!("Not ready: errors stop {}.\n", format_count(count, "file")),
        }
    }
}
