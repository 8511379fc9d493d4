//! The errors of a failed build, grouped by cause, at the lines of the CUDA sources.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::cli::verify::causes::{self, Failure, NextSteps, SourceOrigin};
use crate::cli::verify::diagnostics::{Diagnostic, parse_errors};
use crate::findings::Finding;
use crate::project::{Project, Role};
use crate::report::summary::format_count;

const MAX_CAUSES: usize = 20;
const NEXT_STEPS: NextSteps = NextSteps {
    missing_header: "next: install the library that has this header",
    other_error: "no finding explains this; an edit in the port is kept by later runs",
};

struct PortOrigin<'p> {
    path: &'p Path,
    findings: Vec<Finding>,
    /// From the source's lines to those of the port's file, which may have edits too.
    line_changes: Vec<DiffOp>,
}

impl SourceOrigin for PortOrigin<'_> {
    fn get_path(&self) -> &Path {
        self.path
    }

    fn get_findings(&self) -> &[Finding] {
        &self.findings
    }

    fn map_line(&self, compiled_line: usize) -> usize {
        let index = compiled_line.saturating_sub(1);
        match self.line_changes.iter().map(DiffOp::as_tag_tuple).find(|(_, _, new)| new.contains(&index)) {
            None => compiled_line,
            Some((DiffTag::Insert, old, _)) => old.start + 1,
            // Lines are added above the code that needs them, so a changed block is counted from its end.
            Some((_, old, new)) => old.end.saturating_sub(new.end - index).max(old.start) + 1,
        }
    }
}

/// Returns the index of the source that a compiler printed as `printed_path`. The compiler's working directory is not
/// known, so a relative path must be the port's path of a source, or the end of exactly one.
fn find_source_index(printed_path: &Path, project: &Project<'_>, port_directory: &Path) -> Option<usize> {
    let sources = || project.files.iter().enumerate().filter(|(_, file)| matches!(file.role, Role::Source(_)));
    if let Ok(location) = port_directory.join(printed_path).canonicalize() {
        let relative_path = location.strip_prefix(port_directory).ok()?;
        return sources().find(|(_, file)| file.relative == relative_path).map(|(index, _)| index);
    }
    let mut names: Vec<_> =
        printed_path.components().rev().take_while(|name| matches!(name, Component::Normal(_))).collect();
    names.reverse();
    let suffix = PathBuf::from_iter(names);
    let mut matches = sources().filter(|(_, file)| file.relative.ends_with(&suffix));
    match (matches.next(), matches.next()) {
        (Some((index, _)), None) => Some(index),
        _ => None,
    }
}

fn find_origin<'p>(printed_path: &Path, project: &'p Project<'_>, port_directory: &Path) -> Option<PortOrigin<'p>> {
    let index = find_source_index(printed_path, project, port_directory)?;
    let (file, translation) = (&project.files[index], project.translate_or_read(index).ok()?);
    let port_text = fs::read(port_directory.join(&file.relative)).ok()?;
    let [old_lines, new_lines] = [&translation.input, &port_text].map(|text| text.lines().collect::<Vec<_>>());
    let line_changes = capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines);
    Some(PortOrigin { path: &file.path, findings: translation.outcome.findings, line_changes })
}

/// `output` has the diagnostic lines of the build. The result is empty if it has no error of a compiler or linker.
pub fn render(output: &str, project: &Project<'_>, port_directory: &Path, archs: &str) -> String {
    let mut errors_by_source: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
    for error in parse_errors(output) {
        errors_by_source.entry(error.source.clone().unwrap_or_default()).or_default().push(error);
    }
    let failures: Vec<Failure<'_>> = errors_by_source
        .iter()
        .map(|(path, errors)| Failure { path, arch: Some(archs), errors: errors.clone() })
        .collect();
    let causes = causes::render(&failures, |path| find_origin(path, project, port_directory), &NEXT_STEPS);
    match causes.len() {
        0 => String::new(),
        count @ ..=MAX_CAUSES => {
            format!("\nThe errors above have {}:\n\n{}", format_count(count, "cause"), causes.concat())
        }
        count => format!(
            "\nThe errors above have {count} causes. The first {MAX_CAUSES}:\n\n{}",
            causes[..MAX_CAUSES].concat()
        ),
    }
}
