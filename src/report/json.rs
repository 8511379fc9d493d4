//! `{"version": 1, "findings": […], "summary": {…}}`, with one finding per line.

use serde::Serialize;

use super::check_result::{CheckedFile, Run, get_end_column};
use super::fingerprint::Fingerprint;
use super::summary::Totals;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct JsonFinding<'a> {
    code: &'a str,
    name: &'a str,
    severity: &'a str,
    path: &'a str,
    line: usize,
    column: usize,
    end_column: usize,
    subject: &'a str,
    message: &'a str,
    next_step: &'a str,
    excerpt: &'a str,
    fingerprint: Fingerprint,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    errors: usize,
    warnings: usize,
    notes: usize,
    in_baseline: usize,
    complete: bool,
}

/// Appends `value` to `output` as compact JSON, which has no line break.
pub fn write_json(output: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(output, value).expect("all map keys are strings");
}

/// Renders array elements, each after a comma and a line break. Files are rendered in parallel and printed as they
/// finish, so no value holds the whole array.
pub fn render_elements(elements: impl Iterator<Item = impl Serialize>) -> Vec<u8> {
    let mut output = Vec::new();
    for element in elements {
        output.extend_from_slice(b",\n");
        write_json(&mut output, &element);
    }
    output
}

pub fn render_prefix() -> Vec<u8> {
    format!(r#"{{"version":{FORMAT_VERSION},"findings":["#).into()
}

pub fn render_findings(file: &CheckedFile<'_>) -> Vec<u8> {
    let path = &file.path.to_string_lossy();
    render_elements(file.zip_fingerprints().map(|(finding, fingerprint)| JsonFinding {
        code: finding.code.description().code,
        name: finding.code.description().name,
        severity: finding.severity.name(),
        path,
        line: finding.position.line,
        column: finding.position.column,
        end_column: get_end_column(finding),
        subject: &finding.subject,
        message: &finding.message,
        next_step: &finding.next_step,
        excerpt: &finding.excerpt.text,
        fingerprint,
    }))
}

pub fn write_suffix(output: &mut Vec<u8>, run: &Run) {
    let Run { totals: Totals { files, errors, warnings, notes, .. }, accepted, is_complete } = *run;
    output.extend_from_slice(b"\n],\"summary\":");
    write_json(output, &Summary { files, errors, warnings, notes, in_baseline: accepted, complete: is_complete });
    output.extend_from_slice(b"}\n");
}
