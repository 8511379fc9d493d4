//! The totals of a run, and their formatting.

use crate::engine::Outcome;
use crate::findings::Severity;

/// `1 file`, `2 files`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats counts such as `2 added, 1 removed`, omitting zeros.
pub fn format_counts<'a>(kinds: impl IntoIterator<Item = (usize, &'a str)>, show: fn(usize, &str) -> String) -> String {
    kinds
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, kind)| show(count, kind))
        .collect::<Vec<_>>()
        .join(", ")
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub files: usize,
    pub changed: usize,
    pub translated: usize,
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
}

impl Totals {
    pub fn from_outcome(outcome: &Outcome) -> Self {
        let count = |severity: Severity| outcome.findings.iter().filter(|finding| finding.severity == severity).count();
        Self {
            files: 1,
            changed: usize::from(outcome.text.is_some()),
            translated: outcome.translated,
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            notes: count(Severity::Note),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.files += other.files;
        self.changed += other.changed;
        self.translated += other.translated;
        self.errors += other.errors;
        self.warnings += other.warnings;
        self.notes += other.notes;
    }

    /// Whether there are errors or warnings.
    pub fn has_problems(self) -> bool {
        self.errors + self.warnings > 0
    }

    /// Such as `2 errors, 1 note`; empty without findings.
    pub fn findings(self) -> String {
        format_counts([(self.errors, "error"), (self.warnings, "warning"), (self.notes, "note")], format_count)
    }
}
