//! Collects the changes that rules make.

use std::borrow::Cow;

use super::SourceFile;
use crate::edit::{Rule, SourceChange};
use crate::findings::{Code, Finding};
use crate::mappings::SupportHeader;
use crate::semantic::RequiredInclude;
use crate::text::Span;

/// These bound the memory for one file. A file that exceeds either is rejected.
pub const MAX_EDITS: usize = 2_000_000;
pub const MAX_FINDINGS: usize = 500_000;

pub struct ChangeSet<'a> {
    changes: Vec<SourceChange<'a>>,
    current_rule: Rule,
    finding_count: usize,
}

impl Default for ChangeSet<'_> {
    fn default() -> Self {
        Self { changes: Vec::new(), current_rule: Rule::Check, finding_count: 0 }
    }
}

impl<'a> ChangeSet<'a> {
    pub(super) fn for_rule(&mut self, rule: Rule) -> &mut Self {
        self.current_rule = rule;
        self
    }

    pub(super) fn as_slice(&self) -> &[SourceChange<'a>] {
        &self.changes
    }

    pub(super) fn append(&mut self, mut other: Self) {
        self.finding_count += other.finding_count;
        self.changes.append(&mut other.changes);
    }

    pub(super) fn into_vec(self) -> Option<Vec<SourceChange<'a>>> {
        let edit_count: usize = self.changes.iter().map(|change| change.edits.len()).sum();
        (!self.is_over_limit() && edit_count <= MAX_EDITS).then_some(self.changes)
    }

    pub fn is_over_limit(&self) -> bool {
        self.changes.len() > MAX_EDITS || self.finding_count > MAX_FINDINGS
    }

    /// Starts a change that is not yet recorded.
    pub fn create(&self, span: Span, subject: impl Into<Cow<'a, str>>) -> SourceChange<'a> {
        SourceChange::new(self.current_rule, span, subject.into())
    }

    pub fn push(&mut self, change: SourceChange<'a>) -> &mut SourceChange<'a> {
        if self.is_over_limit() {
            self.changes.pop();
        }
        self.changes.push_mut(change)
    }

    pub fn add(&mut self, span: Span, subject: impl Into<Cow<'a, str>>) -> &mut SourceChange<'a> {
        self.push(self.create(span, subject))
    }

    /// `subject` is the API, instruction or variable that `message` names.
    pub fn report(&mut self, code: Code, span: Span, subject: impl Into<String>, message: String) -> &mut Finding {
        self.finding_count += 1;
        self.add(span, "").finding.insert(Box::new(Finding::new(code, span, subject, message)))
    }

    /// Returns the support header `name`, or with `--no-support` the finding that `subject` needs it.
    pub fn find_support(
        &mut self,
        file: &SourceFile<'a>,
        name: &str,
        span: Span,
        subject: &str,
    ) -> Result<&'static SupportHeader, &mut Finding> {
        match SupportHeader::named(name) {
            Some(header) if !file.options.no_support => Ok(header),
            _ => Err(self.report(
                Code::NeedsSupport,
                span,
                subject,
                format!("`{subject}` needs the support header `{name}.h`"),
            )),
        }
    }

    /// Adds a change that requires the support header `name`, unless [`Self::find_support`] reports it.
    pub fn add_with_support(
        &mut self,
        file: &SourceFile<'a>,
        name: &str,
        span: Span,
        subject: impl Into<Cow<'a, str>>,
    ) -> Option<&mut SourceChange<'a>> {
        let subject = subject.into();
        let header = self.find_support(file, name, span, &subject).ok()?;
        let change = self.add(span, subject);
        change.required_includes.push(RequiredInclude::Support(header));
        Some(change)
    }
}
