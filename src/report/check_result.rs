//! The result of `check`, which each format renders.

use std::path::Path;

use super::fingerprint::Fingerprint;
use super::summary::Totals;
use crate::findings::Finding;

/// One file's findings.
pub struct CheckedFile<'a> {
    /// As the user would type it.
    pub path: &'a Path,
    /// Relative to the repository root, with `/`; absolute for a file outside the repository.
    pub repository_path: &'a str,
    pub findings: &'a [Finding],
    /// One for each finding, if the format has them.
    pub fingerprints: &'a [Fingerprint],
}

impl CheckedFile<'_> {
    /// Pairs each finding with a fingerprint that is unique across files.
    pub(super) fn zip_fingerprints(&self) -> impl Iterator<Item = (&Finding, Fingerprint)> {
        self.findings
            .iter()
            .zip(self.fingerprints.iter().map(|fingerprint| fingerprint.combine_with_path(self.repository_path)))
    }
}

/// Returns the column after the part of the finding's span that is on its first line.
pub(super) fn get_end_column(finding: &Finding) -> usize {
    finding.position.column + finding.excerpt.text[finding.excerpt.marked.range()].chars().count()
}

/// The summary of a run.
pub struct Run {
    pub totals: Totals,
    /// The findings that the baseline hides.
    pub accepted: usize,
    /// Every file could be read.
    pub is_complete: bool,
}
