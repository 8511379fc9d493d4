//! GitLab's Code Quality report: one JSON array. GitLab shows one finding for each fingerprint.

use serde::Serialize;

use super::check_result::CheckedFile;
use super::fingerprint::Fingerprint;
use super::json::render_elements;
use crate::findings::Severity;

pub const PREFIX: &[u8] = b"[";
pub const SUFFIX: &[u8] = b"\n]\n";

#[derive(Serialize)]
struct Issue<'a> {
    description: &'a str,
    check_name: &'a str,
    fingerprint: Fingerprint,
    severity: &'a str,
    location: Location<'a>,
}

#[derive(Serialize)]
struct Location<'a> {
    path: &'a str,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
}

pub fn render_issues(file: &CheckedFile<'_>) -> Vec<u8> {
    render_elements(file.zip_fingerprints().map(|(finding, fingerprint)| Issue {
        description: &finding.message,
        check_name: finding.code.description().name,
        fingerprint,
        severity: match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "major",
            Severity::Note => "info",
        },
        location: Location { path: file.repository_path, lines: Lines { begin: finding.position.line } },
    }))
}
