//! Findings, and the registry of codes generated from `src/findings/codes/*.toml`.

mod code;

use std::borrow::Cow;

pub use code::{Code, Description, Severity};

use crate::text::{Position, PositionCursor, Span, decode_for_display, find_line};

/// Bytes of context on each side of a finding's start, which bounds the cost of a long line.
const EXCERPT_CONTEXT_BYTES: usize = 160;

/// A diagnostic at one source location.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What kind of finding this is.
    pub code: Code,
    /// The code's severity, or less in a branch that AMD does not compile.
    pub severity: Severity,
    /// The byte range in the source.
    pub span: Span,
    /// Where `span` starts.
    pub position: Position,
    /// The API, instruction or variable that the message names.
    pub subject: String,
    /// One line of text.
    pub message: String,
    /// What to do about it.
    pub next_step: Cow<'static, str>,
    /// The source line.
    pub excerpt: Excerpt,
}

/// A source line, truncated if it is long.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    /// The line without its line end.
    pub text: String,
    /// The byte range of `text` to highlight.
    pub marked: Span,
}

impl Finding {
    /// Creates a finding without position and excerpt; [`locate`] sets those.
    pub(crate) fn new(code: Code, span: Span, subject: impl Into<String>, message: String) -> Self {
        let Description { severity, next_step, .. } = *code.description();
        let (position, excerpt) = Default::default();
        Self { code, severity, span, position, subject: subject.into(), message, next_step: next_step.into(), excerpt }
    }

    /// Replaces the code's default next step.
    pub(crate) fn set_next_step(&mut self, next_step: impl Into<Cow<'static, str>>) {
        self.next_step = next_step.into();
    }
}

/// Sorts the findings of one file and gives each its position and excerpt.
pub fn locate(findings: &mut Vec<Finding>, text: &[u8]) {
    findings.sort_by_key(|finding| (finding.span.start, finding.code));
    findings.dedup();
    let mut positions = PositionCursor::new(text);
    for finding in findings {
        finding.position = positions.advance_to(finding.span.start);
        finding.excerpt = Excerpt::from_span(text, finding.span);
    }
}

impl Excerpt {
    fn from_span(text: &[u8], span: Span) -> Self {
        let from = span.start.saturating_sub(EXCERPT_CONTEXT_BYTES);
        let window = &text[from..text.len().min(span.start + EXCERPT_CONTEXT_BYTES)];
        let (start, line) = (span.start - from, find_line(window, span.start - from));
        let end = line.end.min(span.end - from);
        let mut shown = String::with_capacity(line.end - line.start);
        let mut add = |part: &[u8]| {
            shown.push_str(&decode_for_display(part));
            shown.len()
        };
        let marked = Span::new(add(&window[line.start..start]), add(&window[start..end]));
        add(&window[end..line.end]);
        Self { text: shown, marked }
    }
}
