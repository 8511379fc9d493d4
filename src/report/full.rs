//! Each finding with its source line and next step.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::findings::{Description, Excerpt, Finding, Severity};
use crate::text::{escape_path, escape_text};

pub fn render(path: &Path, findings: &[Finding], use_color: bool) -> String {
    let renderer = if use_color { Renderer::styled() } else { Renderer::plain() };
    let (mut text, path) = (String::with_capacity(findings.len() * 448), escape_path(path));
    for Finding { code, severity, position, message, next_step, excerpt, .. } in findings {
        let Description { code, name, .. } = *code.description();
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let Excerpt { text: source, marked } = excerpt;
        let [before, highlight, after] =
            [&source[..marked.start], &source[marked.range()], &source[marked.end..]].map(escape_text);
        let annotation = AnnotationKind::Primary.span(before.len()..before.len() + highlight.len()).label(name);
        let is_whole_line = before.chars().count() + 1 == position.column;
        let snippet = Snippet::source([before, highlight, after].concat()).line_start(position.line);
        let (title, snippet) = (level.primary_title(escape_text(message)).id(code), snippet.annotation(annotation));
        let group = match is_whole_line {
            true => title.element(snippet.path(&*path)),
            // The renderer would count the column from the start of the excerpt.
            false => {
                title.element(Origin::path(&*path).line(position.line).char_column(position.column)).element(snippet)
            }
        };
        let group = group.element(Level::HELP.with_name("next").message(escape_text(next_step)));
        text.extend([&renderer.render(&[group]), "\n\n"]);
    }
    text
}
