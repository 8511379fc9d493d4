//! `path:line:column: code message [name]`

use std::fmt::Write;
use std::path::Path;

use crate::findings::{Description, Finding};
use crate::text::Position;
use crate::text::escape_text;

pub fn render(path: &Path, findings: &[Finding]) -> String {
    let (mut text, path) = (String::with_capacity(findings.len() * 160), path.to_string_lossy());
    let path = escape_text(&path);
    for finding in findings {
        let (Position { line, column }, Description { code, name, .. }) =
            (finding.position, finding.code.description());
        let _ = writeln!(text, "{path}:{line}:{column}: {code} {} [{name}]", escape_text(&finding.message));
    }
    text
}
