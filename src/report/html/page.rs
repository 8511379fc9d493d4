//! Fills `page.html` with the style, the scripts and the data. The scripts draw only what is on screen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::inventory::ERROR_WEIGHT;
use super::{Entry, Inventory};
use crate::findings::{Excerpt, Finding, Severity};
use crate::report::causes::{Cause, CauseKey, get_next_step};
use crate::report::summary::Totals;

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 7] = [
    include_str!("model.js"),
    include_str!("widgets.js"),
    include_str!("navigation.js"),
    include_str!("overview.js"),
    include_str!("treemap.js"),
    include_str!("source.js"),
    include_str!("page.js"),
];

/// The page has at most this many findings of one file, with the errors first. Its counts include the rest.
const MAX_FILE_FINDINGS: usize = 2_000;

/// The index of each cause among the blockers.
type BlockerIndices<'a> = BTreeMap<&'a CauseKey, usize>;

#[derive(Serialize)]
struct PageFile<'a> {
    path: &'a str,
    translated: usize,
    error: usize,
    warning: usize,
    note: usize,
    findings: Vec<PageFinding<'a>>,
}

#[derive(Serialize)]
struct PageFinding<'a> {
    code: &'static str,
    severity: &'static str,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocker: Option<usize>,
    message: &'a str,
    next: &'a str,
    /// The text before the highlight, the highlight, and the text after it.
    excerpt: [&'a str; 3],
}

impl<'a> PageFile<'a> {
    fn new(entry: &'a Entry, blocker_indices: &BlockerIndices<'_>) -> Self {
        let mut findings = Vec::from_iter(&entry.findings);
        if findings.len() > MAX_FILE_FINDINGS {
            findings.sort_by_key(|finding| Reverse(finding.severity));
            findings.truncate(MAX_FILE_FINDINGS);
        }
        let findings = findings.into_iter().map(|finding| PageFinding::new(finding, blocker_indices)).collect();
        let Totals { translated, errors: error, warnings: warning, notes: note, .. } = entry.totals;
        Self { path: &entry.path, translated, error, warning, note, findings }
    }
}

impl<'a> PageFinding<'a> {
    fn new(finding: &'a Finding, blocker_indices: &BlockerIndices<'_>) -> Self {
        let Excerpt { text, marked } = &finding.excerpt;
        Self {
            code: finding.code.description().code,
            severity: finding.severity.name(),
            line: finding.position.line,
            blocker: blocker_indices.get(&CauseKey::from_finding(finding)).copied(),
            message: &finding.message,
            next: get_next_step(finding),
            excerpt: [&text[..marked.start], &text[marked.range()], &text[marked.end..]],
        }
    }
}

pub fn render(inventory: &Inventory<'_>) -> String {
    let mut blockers = inventory.causes.list_ranked();
    blockers.retain(|cause| cause.key.severity == Severity::Error);
    let blocker_indices = blockers.iter().enumerate().map(|(index, cause)| (&cause.key, index)).collect();
    let files: Vec<PageFile<'_>> =
        inventory.entries.iter().map(|entry| PageFile::new(entry, &blocker_indices)).collect();
    let diffs: Vec<&str> = inventory.entries.iter().map(|entry| entry.diff.as_str()).collect();
    let mut page = String::new();
    // The template alternates between its own text and the name of a part.
    for (index, segment) in TEMPLATE.split("@@").enumerate() {
        match segment {
            _ if index % 2 == 0 => page.push_str(segment),
            "style" => page.push_str(STYLE),
            "scripts" => page.push_str(&SCRIPTS.join("\n")),
            "overview" => page.push_str(&serialize_for_script(&build_overview(inventory, &blockers))),
            "files" => page.push_str(&serialize_for_script(&files)),
            "diffs" => page.push_str(&serialize_for_script(&diffs)),
            other => unreachable!("page.html asks for `{other}`"),
        }
    }
    page
}

fn build_overview(inventory: &Inventory<'_>, blockers: &[&Cause]) -> Value {
    let findings = inventory.entries.iter().flat_map(|entry| &entry.findings);
    let codes: BTreeMap<&str, &str> =
        findings.map(|finding| finding.code.description()).map(|known| (known.code, known.name)).collect();
    let libraries = inventory.libraries().into_iter().map(|library| {
        json!({ "name": library.name, "rocm": library.rocm, "isSupported": library.is_supported, "files": library.files })
    });
    let blockers = blockers.iter().map(|cause| {
        json!({
            "title": cause.get_title(),
            "code": cause.key.code.description().code,
            "next": get_next_step(&cause.first_finding),
            "places": cause.location_count,
            "files": cause.file_count,
        })
    });
    json!({
        "title": inventory.title,
        "version": env!("CARGO_PKG_VERSION"),
        "share": inventory.format_share(),
        "read": inventory.totals.files,
        "unread": inventory.unread_paths,
        "errorWeight": ERROR_WEIGHT,
        "codes": codes,
        "libraries": Value::from_iter(libraries),
        "blockers": Value::from_iter(blockers),
    })
}

/// Serializes `value` as JSON with `<` escaped, so that source text cannot close the script element.
fn serialize_for_script(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the page's data has only text for keys").replace('<', "\\u003c")
}
