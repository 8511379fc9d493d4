//! Groups the compiler's errors by their cause: one of our findings, or else the message.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::diagnostics::{Diagnostic, Location};
use super::tree::Origin;
use crate::findings::{Code, Description, Finding, Severity};
use crate::mappings::builds::find_library;
use crate::report::summary::format_count;
use crate::text::escape_path;

/// A cause shows this many of its locations.
const MAX_LOCATIONS: usize = 5;

/// One source that did not compile.
pub struct Failure<'p> {
    /// Empty for the errors of a linker or of the driver.
    pub path: &'p Path,
    /// `None` for host code.
    pub arch: Option<&'p str>,
    pub errors: Vec<Diagnostic>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Finding(Code, String),
    Message(String),
}

#[derive(Default)]
struct Cause<'a> {
    /// The number of causes that occurred before this one. Later errors are often consequences of earlier ones.
    order: usize,
    finding: Option<&'a Finding>,
    /// Each path and line, with what the compiler first said there.
    locations: BTreeMap<(&'a Path, Option<usize>), &'a str>,
    sources: BTreeSet<&'a Path>,
    archs: BTreeSet<&'a str>,
}

/// The user's file from which a compiled file was made.
pub trait SourceOrigin {
    fn get_path(&self) -> &Path;
    fn get_findings(&self) -> &[Finding];
    /// Returns the line of the user's file that `compiled_line` came from.
    fn map_line(&self, compiled_line: usize) -> usize;
}

impl SourceOrigin for Origin<'_> {
    fn get_path(&self) -> &Path {
        &self.file.path
    }

    fn get_findings(&self) -> &[Finding] {
        &self.findings
    }

    fn map_line(&self, compiled_line: usize) -> usize {
        self.find_source_line(compiled_line)
    }
}

/// The next steps for errors that no finding explains.
pub struct NextSteps {
    pub missing_header: &'static str,
    pub other_error: &'static str,
}

/// Returns the text of each cause. Those that break the most sources come first.
pub fn render<O: SourceOrigin>(
    failures: &[Failure<'_>],
    find_origin: impl Fn(&Path) -> Option<O>,
    next_steps: &NextSteps,
) -> Vec<String> {
    let mut origins: HashMap<&PathBuf, Option<O>> = HashMap::new();
    for location in failures.iter().flat_map(|failure| &failure.errors).flat_map(|error| &error.locations) {
        origins.entry(&location.path).or_insert_with(|| find_origin(&location.path));
    }
    let mut causes: BTreeMap<Key, Cause<'_>> = BTreeMap::new();
    for failure in failures {
        for error in &failure.errors {
            let own = |location: &Location| {
                origins.get(&location.path)?.as_ref().map(|origin| (origin, origin.map_line(location.line)))
            };
            let trail: Vec<(&O, usize)> = error.locations.iter().filter_map(own).collect();
            let finding = find_causing_finding(error, &trail);
            let key = finding.map_or_else(
                || Key::Message(error.message.split("; did you mean").next().unwrap_or_default().to_owned()),
                |finding| Key::Finding(finding.code, finding.subject.clone()),
            );
            let location =
                trail.first().map_or((failure.path, None), |(origin, line)| (origin.get_path(), Some(*line)));
            let order = causes.len();
            let cause = causes.entry(key).or_insert_with(|| Cause { order, ..Cause::default() });
            cause.finding = cause.finding.or(finding);
            if !failure.path.is_empty() {
                cause.locations.entry(location).or_insert(&error.message);
                cause.sources.insert(failure.path);
            }
            cause.archs.extend(failure.arch);
        }
    }
    let mut causes: Vec<(Key, Cause<'_>)> = causes.into_iter().collect();
    causes.sort_by_key(|(key, cause)| {
        (std::cmp::Reverse(cause.sources.len()), matches!(key, Key::Message(_)), cause.order)
    });
    causes.iter().map(|(key, cause)| describe(key, cause, next_steps)).collect()
}

/// A finding that the message names, or else an error that we reported on one of the lines.
fn find_causing_finding<'a>(error: &Diagnostic, trail: &[(&'a impl SourceOrigin, usize)]) -> Option<&'a Finding> {
    let is_named = |finding: &&Finding| {
        let mut names = error.message.split('\'').skip(1).step_by(2);
        names.any(|name| name == finding.subject || Some(name) == finding.subject.rsplit("::").next())
    };
    let on_the_lines = || {
        trail.iter().flat_map(|(origin, line)| {
            origin.get_findings().iter().filter(move |finding| finding.position.line == *line)
        })
    };
    let in_the_files = || trail.iter().flat_map(|(origin, _)| origin.get_findings());
    let is_error = |finding: &&Finding| finding.severity == Severity::Error;
    (on_the_lines().find(is_named))
        .or_else(|| in_the_files().filter(is_error).find(is_named))
        .or_else(|| on_the_lines().find(is_error))
}

fn describe(key: &Key, cause: &Cause<'_>, next_steps: &NextSteps) -> String {
    let mut text = String::new();
    let _ = match (cause.finding, key) {
        (Some(Finding { code, message, .. }), _) => {
            let Description { code, name, .. } = code.description();
            writeln!(text, "error[{code}] {name}: {message}")
        }
        (None, Key::Message(message) | Key::Finding(_, message)) => writeln!(text, "error: {message}"),
    };
    for ((path, line), message) in cause.locations.iter().take(MAX_LOCATIONS) {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let said = if cause.finding.is_some() { format!(": {message}") } else { String::new() };
        let _ = writeln!(text, "  --> {}{line}{said}", escape_path(path));
    }
    if cause.locations.len() > MAX_LOCATIONS {
        let _ = writeln!(text, "  ... and {}", format_count(cause.locations.len() - MAX_LOCATIONS, "more place"));
    }
    let archs = cause.archs.iter().copied().collect::<Vec<_>>().join(", ");
    let target = if archs.is_empty() { "the host" } else { &archs };
    if !cause.sources.is_empty() {
        let _ = writeln!(text, "  = breaks {} for {target}", format_count(cause.sources.len(), "file"));
    }
    let next_step = match (cause.finding, key) {
        (Some(finding), _) => format!("next: {}", finding.next_step),
        (None, Key::Message(message)) if message.ends_with("file not found") => next_steps.missing_header.to_owned(),
        (None, Key::Message(message)) if let Some(library) = find_missing_counterpart(message) => {
            format!("next: install the development package of ROCm's {library}, and run this again")
        }
        (None, Key::Message(message)) if message.starts_with("undefined reference to '__kmpc_") => {
            "next: install LLVM's OpenMP runtime (libomp), and run this again".to_owned()
        }
        (None, Key::Message(_)) if cause.sources.is_empty() => return text + "\n",
        (None, _) => next_steps.other_error.to_owned(),
    };
    format!("{text}  = {next_step}\n\n")
}

/// Returns the ROCm library that a linker's `message` about a CUDA library stands for.
fn find_missing_counterpart(message: &str) -> Option<&'static str> {
    Some(&find_library(message.strip_prefix("cannot find -l")?)?.hip.as_ref()?.library)
}
