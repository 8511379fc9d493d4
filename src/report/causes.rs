//! Groups errors and warnings by cause, so that a summary counts repeats instead of listing them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::summary::format_count;
use crate::findings::{Code, Finding, Severity};
use crate::text::{escape_path, escape_text};

/// What the findings of one cause have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CauseKey {
    pub severity: Severity,
    pub code: Code,
    /// Empty if the message gives none; the code is then the cause.
    reason: String,
}

impl CauseKey {
    pub fn from_finding(finding: &Finding) -> Self {
        Self { severity: finding.severity, code: finding.code, reason: get_reason(finding).into() }
    }
}

/// Returns the `reason` of a message of the form ``claim about `subject`: reason``, or an empty string.
fn get_reason(finding: &Finding) -> &str {
    let after_subject = finding.message.split_once(&*finding.subject).map(|(_, rest)| rest);
    after_subject.and_then(|rest| rest.split_once(": ")).map_or("", |(_, reason)| reason)
}

/// Returns the next step as it reads after the label "next".
pub fn get_next_step(finding: &Finding) -> &str {
    finding.next_step.trim_prefix("instead: ")
}

pub struct Cause {
    pub key: CauseKey,
    pub first_path: PathBuf,
    pub first_finding: Finding,
    pub location_count: usize,
    pub file_count: usize,
    has_several_messages: bool,
}

impl Cause {
    /// Returns the most specific text that holds for every finding of the cause.
    pub fn get_title(&self) -> &str {
        match self.has_several_messages {
            false => &self.first_finding.message,
            true if self.key.reason.is_empty() => self.key.code.description().summary.trim_end_matches('.'),
            true => &self.key.reason,
        }
    }
}

#[derive(Default)]
pub struct Causes(BTreeMap<CauseKey, Cause>);

impl Causes {
    pub fn from_file(path: &Path, findings: &[Finding]) -> Self {
        let mut causes = BTreeMap::new();
        for finding in findings.iter().filter(|finding| finding.severity > Severity::Note) {
            let cause = causes.entry(CauseKey::from_finding(finding)).or_insert_with_key(|key| Cause {
                key: key.clone(),
                first_path: path.into(),
                first_finding: finding.clone(),
                location_count: 0,
                file_count: 1,
                has_several_messages: false,
            });
            cause.location_count += 1;
            cause.has_several_messages |= cause.first_finding.message != finding.message;
        }
        Self(causes)
    }

    /// `other` has the causes of later files.
    pub fn merge(&mut self, other: Self) {
        for (key, added) in other.0 {
            let Some(cause) = self.0.get_mut(&key) else {
                self.0.insert(key, added);
                continue;
            };
            cause.location_count += added.location_count;
            cause.file_count += added.file_count;
            cause.has_several_messages |=
                added.has_several_messages || cause.first_finding.message != added.first_finding.message;
        }
    }

    /// Errors come before warnings, and then the causes that affect the most files.
    pub fn list_ranked(&self) -> Vec<&Cause> {
        let mut causes: Vec<&Cause> = self.0.values().collect();
        causes.sort_by_key(|cause| Reverse((cause.key.severity, cause.file_count, cause.location_count)));
        causes
    }

    /// Renders two lines for each of the first `max_count` causes, and one line that counts the rest.
    pub fn render(&self, max_count: usize) -> String {
        let mut text = String::new();
        for cause in self.list_ranked().into_iter().take(max_count) {
            let (severity, code) = (cause.key.severity, cause.key.code.description().code);
            let (files, title) = (format_count(cause.file_count, "file"), escape_text(cause.get_title()));
            let (path, line) = (escape_path(&cause.first_path), cause.first_finding.position.line);
            let others = Some(cause.location_count - 1).filter(|count| *count > 0);
            let others = others.map_or_default(|count| format!(" and {count} more"));
            let _ = writeln!(text, "  {severity} {code} in {files}: {title}");
            let _ = writeln!(
                text,
                "    next: {} ({path}:{line}{others})",
                escape_text(get_next_step(&cause.first_finding))
            );
        }
        if self.0.len() > max_count {
            let _ = writeln!(text, "  and {}", format_count(self.0.len() - max_count, "more cause"));
        }
        text
    }
}
