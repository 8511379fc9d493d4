//! The edits and findings of one build file, and their conversion to an outcome.

use std::cell::{Cell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::{Argument, SeparatorStyle};
use super::requirements::SourceScope;
use crate::edit::{Edit, Segment};
use crate::engine::{Outcome, Refusal, compose};
use crate::findings::{self, Code, Finding};
use crate::mappings::SupportHeader;
use crate::options::Options;
use crate::semantic::{BuildRequirements, Language};
use crate::text::{Span, detect_line_ending, find_next_line_start, get_content_start};

/// The maximum number of arguments that a file's commands may reach through shared lists.
const MAX_FOLLOWED: usize = 2_000_000;

pub type Segments = Vec<Segment<'static>>;

pub struct Changes<'a> {
    /// The file, with non-ASCII bytes masked. Only `Segment::Source` may copy from it.
    pub text: &'a str,
    /// The same file without the mask.
    pub original: &'a [u8],
    pub options: &'a Options,
    pub sources: SourceScope<'a>,
    /// Those of all of `sources`.
    pub requirements: BuildRequirements,
    /// The support modules that the output includes.
    pub support: Vec<&'static SupportHeader>,
    edits: Vec<Edit<'static>>,
    /// The flags that HIP compilers do without.
    needless_flags: Vec<Span>,
    /// The flags that were added, each with the start of its line.
    added_flags: FxHashSet<(usize, &'static str)>,
    removals: Vec<Span>,
    findings: Vec<Finding>,
    /// The number of translated locations, and the first of them.
    translated: usize,
    first_translated: Option<Span>,
    /// The libraries that were written last, and where.
    last_linked: (Vec<String>, usize),
    mentioned: FxHashMap<&'static str, bool>,
    followed: Cell<usize>,
    /// The offset after each `\n` of `text`.
    line_ends: OnceCell<Vec<usize>>,
    line_ending: &'static str,
}

impl<'a> Changes<'a> {
    pub fn new(text: &'a str, original: &'a [u8], options: &'a Options) -> Self {
        let (edits, removals, findings, last_linked, mentioned, followed) = Default::default();
        Self {
            text,
            original,
            options,
            sources: SourceScope::default(),
            requirements: BuildRequirements::default(),
            support: Vec::new(),
            needless_flags: Vec::new(),
            added_flags: FxHashSet::default(),
            edits,
            removals,
            findings,
            translated: 0,
            first_translated: None,
            last_linked,
            mentioned,
            followed,
            line_ends: OnceCell::new(),
            line_ending: detect_line_ending(text.as_bytes()),
        }
    }

    pub fn set_sources(&mut self, sources: SourceScope<'a>) {
        (self.sources, self.requirements) = (sources, sources.merge(&[Language::Cuda, Language::Cpp, Language::C]));
    }

    /// Whether the line of `span` has `flag` already, in its text or from an earlier call.
    pub fn is_repeated_in_line(&mut self, span: Span, flag: &'static str) -> bool {
        /// A longer line is not searched, which keeps the work linear.
        const MAX_LINE_BYTES: usize = 1000;
        let line = self.find_line(span.start);
        let text = &self.text[line.range()];
        // These separate commands, or the alternatives of a condition.
        let is_one_list = text.len() <= MAX_LINE_BYTES && !text.contains([';', '&', '|', ',', '<']);
        is_one_list
            && (!self.added_flags.insert((line.start, flag))
                || text.split([' ', '\t', '\r', '\n', '"', ')']).any(|word| word == flag))
    }

    pub fn record_needless_flag(&mut self, span: Span) {
        self.needless_flags.push(span);
    }

    /// Adds one note for all the flags that were dropped as needless.
    fn report_needless_flags(&mut self) {
        let Some(&first) = self.needless_flags.iter().min() else { return };
        let mut others: Vec<&str> = self.needless_flags.iter().map(|span| &self.text[span.range()]).collect();
        others.sort_unstable();
        others.dedup();
        others.retain(|flag| *flag != &self.text[first.range()]);
        let suffix =
            if others.is_empty() { String::new() } else { format!("; also dropped: `{}`", others.join("`, `")) };
        self.report(
            Code::BuildSettingDropped,
            first,
            &format!("is dropped, since HIP compilers do without it{}", suffix.replace(super::MASK, "?")),
        );
    }

    /// Whether the file contains this text anywhere. It is searched once, however many commands ask.
    pub fn mentions(&mut self, part: &'static str) -> bool {
        *self.mentioned.entry(part).or_insert_with(|| self.text.contains(part))
    }

    /// Charges a shared list to the file's limit. Returns an empty slice once the limit is exceeded.
    pub fn follow<'l, T>(&self, list: &'l [T]) -> &'l [T] {
        self.followed.update(|followed| followed + list.len());
        if self.followed.get() > MAX_FOLLOWED { &[] } else { list }
    }

    pub fn count_edits(&self) -> usize {
        self.edits.len() + self.removals.len()
    }

    pub fn rewrite(&mut self, span: Span, segments: Segments) {
        self.edits.push(Edit { span, segments });
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.rewrite(span, vec![text.into().into()]);
    }

    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(Span::at(offset), text);
    }

    /// Removes a span with the blanks, or the line, that it leaves.
    pub fn remove(&mut self, span: Span) {
        self.removals.push(span);
    }

    /// Replaces one argument by any number of arguments.
    pub fn rewrite_spelling(&mut self, argument: Argument<'_>, arguments: Vec<Segments>) {
        let needs_quotes = argument.separator_style == SeparatorStyle::Quotes && arguments.len() != 1;
        if arguments.is_empty() && !needs_quotes {
            return self.remove(argument.whole);
        }
        let quote = Segment::from(if needs_quotes { "\"" } else { "" });
        let joined = arguments.join(&Segment::from(argument.separator_style.separator()));
        self.rewrite(argument.span, [vec![quote.clone()], joined, vec![quote]].concat());
    }

    /// As [`Self::rewrite_spelling`], but `-lcuda -lcudart` gives its one library once.
    pub fn relink(&mut self, argument: Argument<'_>, libraries: Vec<String>) {
        let (last, end) = std::mem::replace(&mut self.last_linked, (libraries.clone(), argument.span.end));
        let repeats =
            last == libraries && self.text.get(end..argument.span.start).is_some_and(|gap| gap.trim().is_empty());
        self.rewrite_spelling(argument, libraries.into_iter().filter(|_| !repeats).map(fixed).collect());
    }

    /// Adds whole lines before the line that contains `offset`, indented like it.
    pub fn add_lines_before(&mut self, offset: usize, lines: Vec<Segments>) {
        let line = self.find_line(offset);
        // The first line may start with a byte order mark.
        let start = if line.start == 0 { offset } else { line.start };
        let segments = self.lines(if line.start == 0 { "" } else { self.get_indentation(offset) }, lines);
        self.rewrite(Span::at(start), segments);
    }

    /// Adds whole lines after those of `span`, indented like its first.
    pub fn add_lines_after(&mut self, span: Span, lines: Vec<Segments>) {
        let offset = self.find_line(span.end).end;
        let is_on_first_line = self.find_line(span.start).start == 0;
        let mut segments = self.lines(if is_on_first_line { "" } else { self.get_indentation(span.start) }, lines);
        if !self.text[..offset].ends_with('\n') {
            segments.insert(0, self.line_ending.into());
        }
        self.rewrite(Span::at(offset), segments);
    }

    pub fn add_lines_at_end(&mut self, lines: Vec<Segments>) {
        let mut segments = self.lines("", lines);
        if !self.text.ends_with('\n') {
            segments.insert(0, self.line_ending.into());
        }
        self.rewrite(Span::at(self.text.len()), segments);
    }

    /// Returns the line that contains `offset`, with its line ending. The cost is independent of the line's length.
    pub fn find_line(&self, offset: usize) -> Span {
        let ends = self.line_ends.get_or_init(|| self.text.match_indices('\n').map(|(start, _)| start + 1).collect());
        let (earlier, later) = ends.split_at(ends.partition_point(|&end| end <= offset));
        Span::new(earlier.last().copied().unwrap_or(0), later.first().copied().unwrap_or(self.text.len()))
    }

    fn get_indentation(&self, offset: usize) -> &'a str {
        let line = self.text[self.find_line(offset).range()].trim_end_matches(['\r', '\n']);
        &line[..line.len() - line.trim_start().len()]
    }

    fn lines(&self, indentation: &str, lines: Vec<Segments>) -> Segments {
        let framed =
            |line: Segments| [vec![indentation.to_owned().into()], line, vec![self.line_ending.into()]].concat();
        lines.into_iter().flat_map(framed).collect()
    }

    /// The message is the text of `span` followed by `predicate`.
    pub fn report(&mut self, code: Code, span: Span, predicate: &str) -> &mut Finding {
        let subject = self.text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ");
        let subject = subject.replace(super::MASK, "?");
        let message = format!("`{subject}` {predicate}");
        self.findings.push(Finding::new(code, span, subject, message));
        self.findings.last_mut().expect("one was just pushed")
    }

    pub fn add_finding(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn report_unread(&mut self, offset: usize, cause: &str) {
        let message = format!("this build file is not translated: {cause}");
        self.findings.push(Finding::new(Code::BuildFileNotRead, Span::at(offset), "build file", message));
    }

    pub fn report_unnamed_gpu(&mut self, span: Span) {
        let message = "no `--arch` is given, so the build is for the GPUs of the machine that runs it".to_owned();
        self.findings.push(Finding::new(Code::BuildGpuNotNamed, span, "--arch", message));
    }

    /// Counts a translated location, which `check` reports.
    pub fn record_translation(&mut self, span: Span) {
        self.translated += 1;
        self.first_translated = Some(self.first_translated.map_or(span, |first| first.min(span)));
        if self.options.report_translated {
            self.report(Code::UntranslatedApi, span, "is for a CUDA build");
        }
    }

    pub fn translate(&mut self, span: Span, text: impl Into<String>) {
        self.record_translation(span);
        self.replace(span, text);
    }

    /// Discards all edits if the file contains no CUDA, has a HIP branch already, or exceeds the limit.
    pub fn finalize(&mut self, supports_hip: bool) {
        match self.first_translated {
            _ if self.followed.get() > MAX_FOLLOWED => {
                *self = Self::new(self.text, self.original, self.options);
                self.report_unread(
                    self.text.len() - self.text.trim_start().len(),
                    "too many of its commands use very long lists",
                );
            }
            Some(_) if !supports_hip => self.report_needless_flags(),
            Some(first) => {
                *self = Self::new(self.text, self.original, self.options);
                self.report(Code::BuildHasBothBackends, first, "is kept, since this file also builds for HIP");
            }
            None => {
                self.edits.clear();
                self.removals.clear();
                self.support.clear();
                self.findings.retain(|finding| finding.code != Code::BuildGpuNotNamed);
            }
        }
    }

    pub fn finish(mut self) -> Result<Outcome, Refusal> {
        let original = self.original;
        let edits = if self.options.only_fixes { Vec::new() } else { self.compose_text(original) };
        let text = if edits.is_empty() { None } else { Some(compose(original, edits)?.text) };
        findings::locate(&mut self.findings, original);
        let text = text.filter(|text| text != original);
        let support = if text.is_some() { self.support } else { Vec::new() };
        Ok(Outcome { text, support, findings: self.findings, translated: self.translated, ..Outcome::default() })
    }

    /// Applies the edits. Of two edits to one span the first applies, and a removal drops the edits inside it.
    fn compose_text(&mut self, original: &[u8]) -> Vec<Edit<'static>> {
        let is_blank = |gap: Span| self.text[gap.range()].trim_matches([' ', '\t']).is_empty();
        let runs = merged(std::mem::take(&mut self.removals), is_blank);
        let first = get_content_start(original);
        let widen = |run: Span| {
            let wide = widened(self.text, run);
            Span::new(wide.start.max(first), wide.end)
        };
        let removals = merged(runs.into_iter().map(widen).collect(), |_| false);
        let mut edits = std::mem::take(&mut self.edits);
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|later, earlier| later.span == earlier.span && !later.span.is_empty());
        edits.retain(|edit| edit.span.is_empty() || removals.binary_search(&edit.span).is_err());
        edits.extend(removals.into_iter().map(|span| Edit { span, segments: Vec::new() }));
        edits
    }
}

/// One fixed argument, or line, for each blank-separated part of `text`.
pub fn split(text: &str) -> Vec<Segments> {
    text.split_whitespace().map(fixed).collect()
}

pub fn fixed(text: impl Into<String>) -> Segments {
    vec![text.into().into()]
}

fn merged(mut spans: Vec<Span>, bridges: impl Fn(Span) -> bool) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let joins = later.start < earlier.end || bridges(Span::new(earlier.end, later.start));
        if joins {
            earlier.end = earlier.end.max(later.end);
        }
        joins
    });
    spans
}

/// Extends a span over the white space that its removal would leave, without joining a continued line to the next.
fn widened(text: &str, span: Span) -> Span {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let (preserved, rest) = (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
    let continued = preserved.strip_suffix("\\\n").or_else(|| preserved.strip_suffix("\\\r\n"));
    let starts_line = preserved.is_empty() || preserved.ends_with('\n');
    let ends_line = rest.is_empty() || rest.starts_with(['\r', '\n']);
    let continues = rest.starts_with("\\\n") || rest.starts_with("\\\r\n");
    let has_next_argument = rest.len() < after.len() && !ends_line && !continues;
    match continued {
        _ if has_next_argument => Span::new(span.start, text.len() - rest.len()),
        Some(earlier) => Span::new(earlier.trim_end_matches([' ', '\t']).len(), span.end),
        None if starts_line && ends_line => Span::new(preserved.len(), find_next_line_start(text.as_bytes(), span.end)),
        None if starts_line => span,
        None if before.ends_with('"') && after.starts_with(';') => Span::new(span.start, span.end + 1),
        None if before.ends_with(';') => Span::new(span.start - 1, span.end),
        None => Span::new(preserved.len(), span.end),
    }
}
