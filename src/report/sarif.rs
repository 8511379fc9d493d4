//! SARIF 2.1.0, within the limits of GitHub code scanning.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use super::check_result::{CheckedFile, Run, get_end_column};
use super::fingerprint::Fingerprint;
use super::json::write_json;
use crate::findings::{Code, Description};
use crate::text::Position;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub rejects a run with more results.
const MAX_RESULTS: usize = 25_000;

/// Everything but `/` and the unreserved characters of RFC 3986.
const RELATIVE_PATH_ESCAPES: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// In an absolute URI, the colon of a drive letter cannot be mistaken for the end of a scheme.
const ABSOLUTE_PATH_ESCAPES: &AsciiSet = &RELATIVE_PATH_ESCAPES.remove(b':');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [SarifRun<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun<'a> {
    tool: Value,
    invocations: [Value; 1],
    column_kind: &'a str,
    results: Vec<&'a SarifResult>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult {
    rule_id: &'static str,
    rule_index: usize,
    level: &'static str,
    message: Message,
    locations: [Location; 1],
    partial_fingerprints: PartialFingerprints,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactLocation {
    uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    uri_base_id: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct PartialFingerprints {
    #[serde(rename = "hipifyFinding/v1")]
    finding: Fingerprint,
}

impl Message {
    /// Doubles the braces in `text`, since `{0}` is a placeholder.
    fn from_text(text: String) -> Self {
        let has_braces = text.contains('{') || text.contains('}');
        Self { text: if has_braces { text.replace('{', "{{").replace('}', "}}") } else { text } }
    }
}

impl ArtifactLocation {
    fn from_path(path: &str) -> Self {
        if Path::new(path).is_absolute() {
            let encoded_path = utf8_percent_encode(path.trim_start_matches('/'), ABSOLUTE_PATH_ESCAPES);
            Self { uri: format!("file:///{encoded_path}"), uri_base_id: None }
        } else {
            Self { uri: utf8_percent_encode(path, RELATIVE_PATH_ESCAPES).to_string(), uri_base_id: Some("%SRCROOT%") }
        }
    }
}

#[derive(Default)]
pub struct Results {
    by_severity: [Vec<SarifResult>; 3],
    /// Includes the results that exceed [`MAX_RESULTS`].
    total_count: usize,
}

impl Results {
    pub fn from_file(file: &CheckedFile<'_>) -> Self {
        let mut results = Self { total_count: file.findings.len(), ..Self::default() };
        let artifact_location = ArtifactLocation::from_path(file.repository_path);
        for (finding, fingerprint) in file.zip_fingerprints() {
            let Position { line, column } = finding.position;
            let region =
                Region { start_line: line, start_column: column, end_line: line, end_column: get_end_column(finding) };
            let result = SarifResult {
                rule_id: finding.code.description().code,
                rule_index: finding.code as usize,
                level: finding.severity.name(),
                message: Message::from_text([&finding.message, ". Next: ", &finding.next_step, "."].concat()),
                locations: [Location {
                    physical_location: PhysicalLocation { artifact_location: artifact_location.clone(), region },
                }],
                partial_fingerprints: PartialFingerprints { finding: fingerprint },
            };
            results.by_severity[finding.severity as usize].push(result);
        }
        results
    }

    pub fn append(&mut self, other: Self) {
        self.total_count += other.total_count;
        for (results, other_results) in self.by_severity.iter_mut().zip(other.by_severity) {
            results.extend(other_results);
            results.truncate(MAX_RESULTS);
        }
    }

    /// Writes the log, with the most severe results first. Returns a warning if results were omitted.
    pub fn write_log(&self, output: &mut Vec<u8>, run: &Run) -> Option<String> {
        let count = self.total_count;
        let warning = (count > MAX_RESULTS).then(|| {
            format!(
                "The SARIF log contains the {MAX_RESULTS} most severe of {count} findings, which is GitHub's limit."
            )
        });
        let notifications: Vec<Value> =
            warning.iter().map(|text| json!({ "level": "warning", "message": { "text": text } })).collect();
        let rules: Vec<Value> = Code::all().iter().map(|code| describe_rule(code.description())).collect();
        let driver = json!({ "name": "hipify-rs", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules });
        let sarif_run = SarifRun {
            tool: json!({ "driver": driver }),
            invocations: [
                json!({ "executionSuccessful": run.is_complete, "toolExecutionNotifications": notifications }),
            ],
            column_kind: "unicodeCodePoints",
            results: self.by_severity.iter().rev().flatten().take(MAX_RESULTS).collect(),
        };
        write_json(output, &Log { schema: SCHEMA, version: "2.1.0", runs: [sarif_run] });
        output.push(b'\n');
        warning
    }
}

fn describe_rule(description: &Description) -> Value {
    let Description { code, name, severity, summary, explanation, next_step, .. } = *description;
    json!({
        "id": code,
        "name": name,
        "shortDescription": Message::from_text(summary.into()),
        "fullDescription": Message::from_text(explanation.into()),
        "help": Message::from_text(format!("{explanation}\n\nNext: {next_step}.")),
        "defaultConfiguration": { "level": severity.name() },
        "properties": { "tags": ["portability"] },
    })
}
