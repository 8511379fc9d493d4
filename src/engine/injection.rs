//! Translates CUDA source in a string that is known to reach a run-time compiler.

use std::fmt::Write;

use bstr::ByteSlice;

use crate::edit::{Rule, SourceChange};
use crate::findings::{Code, Finding, Severity};
use crate::options::Options;
use crate::rules::{SourceFile, find_compiled_strings};
use crate::syntax::Tokens;
use crate::text::Span;

/// hipRTC has these built in, and may not find the files.
const BUILT_IN_HEADERS: [&str; 2] = ["#include <hip/hip_runtime.h>", "#include <hip/hip_fp16.h>"];
/// hipRTC's built-in cooperative groups would make those of the support header ambiguous.
const GROUPS_RENAME: &str = "#define cooperative_groups hipify_cooperative_groups\n";

/// Translates CUDA source that belongs to no project, and returns its text and findings.
pub type Translator = fn(&[u8], &Options) -> Option<(Option<Vec<u8>>, Vec<Finding>)>;

/// The translation of the text of a string.
pub struct Injection {
    /// `None` if the source needs no change.
    pub text: Option<String>,
    /// At the location of the string.
    pub findings: Vec<Finding>,
}

/// Returns `None` if `source` cannot be translated.
pub(super) fn translate_source(
    source: &[u8],
    span: Span,
    options: &Options,
    translate: Translator,
) -> Option<Injection> {
    let (text, findings) = translate(source, options)?;
    let strip = |text: &str| -> String {
        text.split_inclusive('\n').filter(|line| !BUILT_IN_HEADERS.contains(&line.trim())).collect()
    };
    let source = source.to_str().ok()?;
    let mut text = text.map(|text| strip(&text.to_str_lossy())).filter(|text| *text != strip(source));
    if let Some(text) = text.as_mut().filter(|text| text.contains("HIPIFY_GROUP_BASE_H")) {
        text.insert_str(0, GROUPS_RENAME);
    }
    let relocate = |finding: Finding| Finding {
        severity: finding.severity,
        ..Finding::new(finding.code, span, finding.subject, format!("in this string, {}", finding.message))
    };
    let remaining = findings.into_iter().filter(|finding| !finding.code.is_fixed_by_translation());
    let mut findings: Vec<Finding> = remaining.map(relocate).collect();
    if text.is_some() {
        let message = "the kernel source in this string is translated, with the support code that it needs".to_owned();
        let finding = findings.push_mut(Finding::new(Code::CudaSourceInString, span, "__global__", message));
        finding.severity = Severity::Note;
        finding.set_next_step("compile it once with hipRTC, which no build does");
    }
    Some(Injection { text, findings })
}

/// Returns the changes for the strings of `file` that NVRTC compiles.
pub(super) fn list_changes<'a>(file: &SourceFile<'a>, translate: Translator) -> Vec<SourceChange<'a>> {
    let mut changes = Vec::new();
    for literals in find_compiled_strings(file) {
        let source: Vec<u8> =
            literals.iter().flat_map(|it| it.string_value().unwrap_or_default().into_owned()).collect();
        let span = literals.first.span();
        let Some(Injection { text, findings }) = translate_source(&source, span, file.options, translate) else {
            continue;
        };
        let create_change = || SourceChange::new(Rule::ApiName, span, "__global__".into());
        if let Some(text) = text {
            let change = changes.push_mut(create_change());
            change.replace(literals.span(), format_literals(&text, literals)).describe("is in CUDA source for NVRTC");
        }
        for finding in findings {
            changes.push_mut(create_change()).finding = Some(Box::new(finding));
        }
    }
    changes
}

/// Writes `text` in the form of the `original` literals: one raw string, or one string for each line.
fn format_literals(text: &str, original: Tokens<'_>) -> String {
    let line_ending = original.first.source.line_ending;
    if original.first.text().starts_with(b"R") && !original.first.in_directive() {
        let mut delimiters = ["", "hip", "hipify_source"].into_iter();
        if let Some(delimiter) = delimiters.find(|delimiter| !text.contains(&format!("){delimiter}\""))) {
            return format!("R\"{delimiter}({}){delimiter}\"", text.replace("\r\n", "\n").replace('\n', line_ending));
        }
    }
    let separator = if original.first.in_directive() { format!(" \\{line_ending}") } else { line_ending.to_owned() };
    let mut literals = String::new();
    for line in text.lines() {
        let separator = if literals.is_empty() { "" } else { &separator };
        let _ = write!(literals, "{separator}\"{}\\n\"", line.replace('\\', "\\\\").replace('"', "\\\""));
    }
    literals
}
