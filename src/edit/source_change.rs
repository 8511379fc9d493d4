//! The record of what one rule did at one location. Every view of a translation is derived from these.

use std::borrow::Cow;
use std::fmt;

use super::{Edit, Segment};
use crate::findings::Finding;
use crate::mappings::SupportHeader;
use crate::semantic::RequiredInclude;
use crate::syntax::{Source, Token};
use crate::text::{Span, get_content_start};

/// The kind of rule that made a change, as far as other passes and the shim distinguish them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    ApiName,
    Include,
    TokenPaste,
    Launch,
    LaunchBounds,
    UserOverload,
    VectorOperator,
    Ptx,
    /// Any other difference between the dialects or the types of CUDA and HIP.
    Dialect,
    FileRename,
    Guard,
    Preamble,
    Check,
}

/// Completes the message that `check` gives for CUDA that is still there.
#[derive(Clone, Debug)]
pub enum Description<'a> {
    Renamed(Cow<'a, str>),
    Text(Cow<'a, str>),
    MissingRuntimeHeader,
}

impl fmt::Display for Description<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Renamed(name) => write!(formatter, "is CUDA; in HIP it is `{name}`"),
            Self::Text(text) => formatter.write_str(text),
            Self::MissingRuntimeHeader => {
                formatter.write_str("is not included, and only nvcc includes its runtime by itself")
            }
        }
    }
}

/// What a later pass or a view needs to know beyond the edits.
#[derive(Clone, Debug, Default)]
pub enum Detail {
    #[default]
    None,
    /// The include at the change's span is to be replaced by this support header.
    ReplacedInclude(&'static SupportHeader),
    /// The output includes these support headers, with their dependencies.
    IncludedSupport(Vec<&'static SupportHeader>),
    /// No AMD build compiles the change's span.
    DeadBranch,
    /// A use of `__CUDA_ARCH__`, with the values at which it means what it means after translation.
    ArchLevels(Vec<i64>),
}

pub struct SourceChange<'a> {
    pub rule: Rule,
    pub span: Span,
    /// The API, instruction or variable that the change is about.
    pub subject: Cow<'a, str>,
    /// Set if `check` reports the change as untranslated CUDA.
    pub description: Option<Description<'a>>,
    /// The CUDA library of the subject.
    pub library: Option<&'a str>,
    pub edits: Vec<Edit<'a>>,
    pub required_includes: Vec<RequiredInclude>,
    pub finding: Option<Box<Finding>>,
    pub detail: Detail,
}

impl<'a> SourceChange<'a> {
    pub fn new(rule: Rule, span: Span, subject: Cow<'a, str>) -> Self {
        Self {
            rule,
            span,
            subject,
            description: None,
            library: None,
            edits: Vec::new(),
            required_includes: Vec::new(),
            finding: None,
            detail: Detail::None,
        }
    }

    /// Whether the change counts as a translated location.
    pub fn is_translation(&self) -> bool {
        self.description.is_some() || (!self.edits.is_empty() && self.rule != Rule::Preamble)
    }

    pub fn describe(&mut self, text: impl Into<Cow<'a, str>>) -> &mut Self {
        self.description = Some(Description::Text(text.into()));
        self
    }

    /// Replaces `span` with the HIP name `name`, and describes that.
    pub fn rename(&mut self, span: Span, name: impl Into<Cow<'a, str>>) -> &mut Self {
        let name = name.into();
        self.description = Some(Description::Renamed(name.clone()));
        self.replace(span, Segment::Text(name))
    }

    pub fn rewrite(&mut self, span: Span, segments: Vec<Segment<'a>>) -> &mut Self {
        // Most changes have one edit, and a vector's first allocation is for four.
        self.edits.reserve_exact(usize::from(self.edits.is_empty()));
        self.edits.push(Edit { span, segments });
        self
    }

    pub fn replace(&mut self, span: Span, text: impl Into<Segment<'a>>) -> &mut Self {
        self.rewrite(span, vec![text.into()])
    }

    pub fn remove(&mut self, span: Span) -> &mut Self {
        self.rewrite(span, Vec::new())
    }

    pub fn insert(&mut self, offset: usize, text: impl Into<Segment<'a>>) -> &mut Self {
        self.replace(Span::at(offset), text)
    }

    /// Puts text around `span`, and keeps the edits inside it.
    pub fn wrap(&mut self, before: impl Into<Segment<'a>>, span: Span, after: impl Into<Segment<'a>>) -> &mut Self {
        self.rewrite(span, vec![before.into(), span.into(), after.into()])
    }

    /// Deletes `token` and the blanks after it.
    pub fn delete_token(&mut self, token: Token<'_>) -> &mut Self {
        let Span { start, end } = token.span();
        let blank_count = token.source.text[end..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        self.remove(Span::new(start, end + blank_count))
    }

    /// Replaces `span`, which starts a line or ends the file, with `lines` and the file's line endings.
    pub fn replace_with_lines(&mut self, source: &Source, span: Span, lines: &[String]) -> &mut Self {
        let starts_line = span.start == get_content_start(&source.text) || source.text[..span.start].ends_with(b"\n");
        let lead = if starts_line || !span.is_empty() { "" } else { source.line_ending };
        self.replace(span, lines.iter().fold(lead.to_owned(), |text, line| text + line + source.line_ending))
    }
}
