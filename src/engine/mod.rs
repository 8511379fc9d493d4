//! Runs the rules on one file, and derives the [`Outcome`] from their changes. It does no I/O.

mod continuation;
mod injection;
mod suppress;
mod usage;

use std::borrow::Cow;
use std::collections::BTreeSet;

pub use injection::Injection;
pub use usage::{NameUse, Usage};

use crate::edit::{self, Composed, Description, Detail, Edit, Rule, SourceChange, SourceMap};
use crate::findings::{self, Code, Finding, Severity};
use crate::mappings::SupportHeader;
use crate::options::Options;
use crate::rules::{self, MAX_EDITS, MAX_FINDINGS, RenameTest, SourceFile};
use crate::semantic::{FileContext, FileSummary, GraphNode, Headers, Language, RequiredInclude, analyze_project};
use crate::syntax::work_limit::with_work_limit;
use crate::syntax::{MAX_TOKENS, Source};
use crate::text::{self, PositionCursor, Span};

/// A pass over a file may take this many steps, and [`STEPS_PER_TOKEN`] more for each token.
const BASE_STEPS: i64 = 30_000_000;
const STEPS_PER_TOKEN: i64 = 12;

/// Larger files are rejected. Real sources, data tables included, stay far below it.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// What translating one file gives. Translation, diff, check and report are views of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The translation, or `None` when it equals the input.
    pub text: Option<Vec<u8>>,
    /// What is left to a person, in the order of the input.
    pub findings: Vec<Finding>,
    /// How many locations were translated.
    pub translated: usize,
    /// The CUDA libraries that the file uses.
    pub libraries: Vec<String>,
    /// The headers that the translation includes from its tree's support directory.
    pub support: Vec<&'static SupportHeader>,

    /// The required includes of a file that propagates them to its includers.
    pub(crate) propagated_includes: BTreeSet<RequiredInclude>,
    pub(crate) source_map: SourceMap,
    /// What a shim has to supply, after [`Usage::ask`].
    pub(crate) usage: Option<Box<Usage>>,
}

/// Why a file cannot be translated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// Over the limit on size.
    #[error("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// Over the limit on tokens.
    #[error("has more than the limit of {MAX_TOKENS} tokens")]
    TooManyTokens,
    /// Over the limit on edits or findings.
    #[error("has more than the limit of {MAX_EDITS} edits or {MAX_FINDINGS} findings")]
    TooManyPlaces,
    /// Over the limit on the work of parsing and name lookup.
    #[error("exceeds the limit on the work of parsing and name lookup; split it")]
    TooHardToParse,
    /// Not text.
    #[error("contains NUL bytes, so it is binary, or UTF-16 without a byte order mark")]
    Binary,
    /// Its lines end as on Mac OS 9.
    #[error("ends its lines with a lone carriage return; convert them to LF or CRLF")]
    LineEnds,
    /// Starts like UTF-16 but is not.
    #[error("starts with a UTF-16 byte order mark but is not valid UTF-16")]
    Encoding,
    /// The edits at this line overlap or nest too deeply.
    #[error("the edits at line {0} overlap or nest too deeply; enclose it in `// hipify: off` and `// hipify: on`")]
    Tangled(usize),
}

/// The text to work on, or why there is none.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Refusal> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Refusal::TooLarge);
    }
    let text = text::decode(bytes).ok_or(Refusal::Encoding)?;
    if text::is_binary(&text) {
        return Err(Refusal::Binary);
    }
    let has_only_returns = !text.contains(&b'\n') && text.trim_ascii_end().contains(&b'\r');
    if has_only_returns { Err(Refusal::LineEnds) } else { Ok(text) }
}

/// What a project contributes to the translation of one of its files.
pub struct ProjectInputs<'a> {
    pub context: &'a FileContext,
    pub headers: Option<&'a Headers<'a>>,
    pub is_renamed: Option<RenameTest<'a>>,
    /// Findings about the file's includes. Suppression comments apply to them too.
    pub findings: Vec<Finding>,
}

impl<'a> ProjectInputs<'a> {
    pub fn new(context: &'a FileContext) -> Self {
        Self { context, headers: None, is_renamed: None, findings: Vec::new() }
    }
}

pub fn parse(bytes: &[u8]) -> Result<Source, Refusal> {
    Source::parse(&decode(bytes)?).ok_or(Refusal::TooManyTokens)
}

fn run_with_work_limit<T>(source: &Source, work: impl FnOnce() -> T) -> Result<T, Refusal> {
    with_work_limit(BASE_STEPS + STEPS_PER_TOKEN * source.token_count() as i64, work).ok_or(Refusal::TooHardToParse)
}

pub fn summarize(source: &Source, options: &Options) -> Result<FileSummary, Refusal> {
    run_with_work_limit(source, || FileSummary::from_source(source, options))
}

/// Translates a file that belongs to no project.
pub fn translate_alone(bytes: &[u8], language: Language, options: &Options) -> Result<Outcome, Refusal> {
    let source = parse(bytes)?;
    let summary = summarize(&source, options)?;
    let node = GraphNode { targets: &vec![None; summary.includes.len()], summary: &summary, language, directory: 0 };
    let context = &analyze_project(&[node], false).contexts[0];
    translate(bytes, &source, ProjectInputs::new(context), options)
}

fn translate_kernel_source(source: &[u8], options: &Options) -> Option<(Option<Vec<u8>>, Vec<Finding>)> {
    translate_alone(source, Language::Cuda, options).ok().map(|outcome| (outcome.text, outcome.findings))
}

/// Translates the `source` in the string at `span` of a document in another language.
pub fn translate_injection(source: &[u8], span: Span, options: &Options) -> Option<Injection> {
    injection::translate_source(source, span, options, translate_kernel_source)
}

/// `source` is the result of [`parse`] for `bytes`.
pub fn translate<'a>(
    bytes: &[u8],
    source: &'a Source,
    inputs: ProjectInputs<'a>,
    options: &'a Options,
) -> Result<Outcome, Refusal> {
    let (changes, mut outcome) = run_with_work_limit(source, || {
        let mut file = SourceFile::new(source, inputs.context, inputs.headers, options);
        file.is_renamed = inputs.is_renamed;
        let mut changes = rules::run_passes(&file).ok_or(Refusal::TooManyPlaces)?;
        changes.extend(injection::list_changes(&file, translate_kernel_source));
        let outcome = derive_outcome(&file, &mut changes, inputs.findings)?;
        Ok((changes, outcome))
    })??;
    findings::locate(&mut outcome.findings, &source.text);

    // Of two insertions at one offset the earlier comes first, and added includes precede any code.
    let (mut edits, mut preamble_edits) = (Vec::with_capacity(changes.len()), Vec::new());
    for mut change in changes.into_iter().filter(|change| !options.only_fixes || change.rule == Rule::Check) {
        if change.rule == Rule::Preamble { &mut preamble_edits } else { &mut edits }.append(&mut change.edits);
    }
    continuation::align_backslashes(source, &mut edits);
    edits.splice(..0, preamble_edits);
    if !edits.is_empty() || source.text != bytes {
        let Composed { text, source_map } = compose(&source.text, edits)?;
        (outcome.text, outcome.source_map) = (Some(text).filter(|text| text != bytes), source_map);
    }
    Ok(outcome)
}

/// Fills in everything but the text. It takes the findings out of `changes`.
fn derive_outcome<'a>(
    file: &SourceFile<'a>,
    changes: &mut [SourceChange<'a>],
    project_findings: Vec<Finding>,
) -> Result<Outcome, Refusal> {
    let (mut outcome, mut libraries, mut dead_branches) = (Outcome::default(), BTreeSet::new(), Vec::new());
    let reports_translated = file.options.report_translated && !file.options.gathers_usage;
    for change in changes.iter_mut() {
        outcome.translated += usize::from(change.is_translation());
        libraries.extend(change.library);
        outcome.findings.extend(change.finding.take().map(|finding| *finding));
        if reports_translated {
            outcome.findings.extend(make_untranslated_finding(change));
        }
        if outcome.findings.len() > MAX_FINDINGS {
            return Err(Refusal::TooManyPlaces);
        }
        if file.context.propagates_includes {
            outcome.propagated_includes.extend(change.required_includes.iter().cloned());
        }
        match &change.detail {
            Detail::IncludedSupport(headers) if !file.options.only_fixes => outcome.support.extend(headers),
            Detail::DeadBranch => dead_branches.push(change.span),
            _ => {}
        }
    }
    outcome.libraries = libraries.into_iter().map(str::to_owned).collect();
    if file.options.gathers_usage {
        outcome.usage = Some(Box::new(Usage::gather(file, changes, &mut outcome.findings)));
    }
    downgrade_in_dead_branches(&mut outcome.findings, dead_branches);
    outcome.findings.extend(project_findings);
    suppress::apply(file, &mut outcome.findings);
    Ok(outcome)
}

/// Returns the finding that `check` gives for CUDA that `change` would translate.
fn make_untranslated_finding(change: &SourceChange<'_>) -> Option<Finding> {
    let description = change.description.as_ref()?;
    let code = match description {
        Description::MissingRuntimeHeader => Code::MissingRuntimeHeader,
        _ => Code::UntranslatedApi,
    };
    Some(Finding::new(code, change.span, &*change.subject, format!("`{}` {description}", change.subject)))
}

pub fn compose(text: &[u8], edits: Vec<Edit<'_>>) -> Result<Composed, Refusal> {
    edit::apply(text, edits)
        .map_err(|edit::Conflict(offset)| Refusal::Tangled(PositionCursor::new(text).advance_to(offset).line))
}

/// What no AMD build compiles cannot break one.
fn downgrade_in_dead_branches(findings: &mut [Finding], mut dead: Vec<Span>) {
    dead.sort_unstable();
    dead.dedup_by(|inner, outer| outer.covers(*inner));
    for finding in findings.iter_mut().filter(|finding| !finding.code.is_fixed_by_translation()) {
        let before = dead.partition_point(|branch| branch.start <= finding.span.start);
        if dead[..before].last().is_some_and(|branch| branch.covers(finding.span)) {
            finding.severity = Severity::Note;
            finding.message.push_str(" (in code that AMD builds skip)");
        }
    }
}
