//! GitHub Actions' workflow commands, which annotate a pull request.

use std::borrow::Cow;
use std::fmt::Write;

use super::check_result::{CheckedFile, get_end_column};
use crate::findings::{Description, Severity};
use crate::text::Position;
use crate::text::escape_text;

pub fn render(file: &CheckedFile<'_>) -> String {
    let mut text = String::with_capacity(file.findings.len() * 352);
    let shown = escape_data(file.repository_path);
    let path = shown.replace(':', "%3A").replace(',', "%2C");
    for finding in file.findings {
        let (Position { line, column }, Description { code, name, .. }) =
            (finding.position, finding.code.description());
        let command = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
        let (message, next_step, end) =
            (escape_data(&finding.message), escape_data(&finding.next_step), get_end_column(finding));
        // The job log shows only the message, so it repeats the location.
        let _ = writeln!(
            text,
            "::{command} file={path},line={line},endLine={line},col={column},endColumn={end},title={code} {name}::\
             {shown}:{line}:{column}: {message}%0Anext: {next_step}"
        );
    }
    text
}

/// Escapes a command's data. `escape_text` removes line endings, which leaves only `%`.
fn escape_data(text: &str) -> Cow<'_, str> {
    let text = escape_text(text);
    if text.contains('%') { text.replace('%', "%25").into() } else { text }
}
