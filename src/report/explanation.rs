//! The texts of the finding codes, as Markdown: what `explain` prints and what `docs/findings.md` contains.

use std::fmt::Write;

use crate::findings::{Code, Description};

const INTRODUCTION: &str = "\
# Findings

`hipify-rs explain --all` writes this page from `src/findings/codes/*.toml`; `hipify-rs explain CODE` prints one section.

An **error** will not compile for AMD GPUs. A **warning** compiles but may compute something else. A **note** is
worth knowing and fails nothing. In code that AMD builds skip, a finding is only a note.
";

/// One line a code.
pub fn list() -> String {
    let all = || Code::all().iter().map(|code| code.description());
    let width = all().map(|description| description.name.len()).max().unwrap_or(0);
    all().fold(String::new(), |mut text, Description { code, name, severity, summary, .. }| {
        let _ = writeln!(text, "{code}  {name:width$}  {:7}  {summary}", severity.name());
        text
    })
}

pub fn render_section(code: Code) -> String {
    let Description { code, name, severity, summary, explanation, next_step, example, example_flags, example_file } =
        *code.description();
    let mut text = format!(
        "## {code} {name}\n\nSeverity: {severity}. {summary}\n\n{}\n\nNext step: {next_step}.\n",
        explanation.trim()
    );
    if !example.is_empty() {
        let file = if example_file.is_empty() { "example.cu" } else { example_file };
        let language = match file.rsplit('.').next() {
            Some("txt" | "cmake") => "cmake",
            Some("Makefile" | "mk") => "make",
            Some("json") => "json",
            _ => "cpp",
        };
        let command = ["hipify-rs check", example_flags].join(" ");
        let _ = write!(
            text,
            "\n`{} {file}` reports it in:\n\n```{language}\n{}\n```\n",
            command.trim_end(),
            example.trim_end()
        );
    }
    text
}

/// Every section, after a table of contents.
pub fn manual() -> String {
    let mut text = format!("{INTRODUCTION}\n| Code | Name | Severity | Meaning |\n|---|---|---|---|\n");
    for Description { code, name, severity, summary, .. } in Code::all().iter().map(|code| code.description()) {
        let (anchor, summary) = (code.to_ascii_lowercase(), summary.replace('|', "\\|"));
        let _ = writeln!(text, "| {code} | [{name}](#{anchor}-{name}) | {severity} | {summary} |");
    }
    Code::all().iter().fold(text, |text, &code| text + "\n" + &render_section(code))
}
