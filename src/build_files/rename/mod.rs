//! Updates the names, patterns and suffix rules that refer to renamed `.cu` files.

mod index;
mod references;

use std::path::Path;

pub use index::{Resolution, SourceIndex, SourceStatus};
use references::SourceReference;
pub use references::find_extensions;

use super::BuildContext;
use super::changes::Changes;
use crate::findings::Code;
use crate::text::Span;

const UPDATE_ADVICE: &str = "if this is a renamed source, change `.cu` to `.hip`";

/// What `--rename` does to each `.cu` in a build file, identified by the span of the extension.
#[derive(Default)]
pub struct RenamePlan {
    pub renamed: Vec<Span>,
    /// Those of `renamed` that are patterns.
    pub renamed_patterns: Vec<Span>,
    /// Paths and patterns for files that keep their names, including those of `unresolved`.
    pub preserved: Vec<Span>,
    unresolved: Vec<(Span, Resolution)>,
    /// Renamed patterns, each with a file that it then no longer matches.
    incomplete_patterns: Vec<(Span, String)>,
    /// Whether patterns with no directory are renamed.
    pub renames_patterns: bool,
}

impl RenamePlan {
    /// Relative paths in `spans` start at `directory`. The plan is empty without `--rename`.
    pub fn analyze(spans: &[Span], directory: &Path, context: &BuildContext<'_>, changes: &Changes<'_>) -> Self {
        let mut plan = Self::default();
        let Some(sources) = context.renamed_sources else { return plan };
        let (patterns, paths): (Vec<_>, Vec<_>) =
            find_references(spans, ".cu", sources, changes).partition(|reference| reference.is_pattern);
        let mut preserved_path = None;
        for path in paths {
            let resolution = path.resolve(directory, sources, context);
            if !matches!(resolution, Resolution::Source(SourceStatus::Renamed | SourceStatus::AlreadyRenamed)) {
                preserved_path.get_or_insert(path.path);
            }
            match resolution {
                Resolution::Source(SourceStatus::Preserved) => plan.preserved.push(path.extension),
                Resolution::Source(_) => plan.renamed.push(path.extension),
                resolution => {
                    plan.preserved.push(path.extension);
                    plan.unresolved.push((path.extension, resolution));
                }
            }
        }
        let mut general_patterns = Vec::new();
        for pattern in patterns {
            let Some(scope) = pattern.get_pattern_directory(directory, context) else {
                general_patterns.push(pattern.extension);
                continue;
            };
            match renames_sources_below(&scope, sources) {
                Some(true) => plan.add_pattern(pattern.extension, sources.find_below(&scope, SourceStatus::Preserved)),
                None if !(context.path_exists)(&scope) || scope.starts_with(directory) => {
                    general_patterns.push(pattern.extension);
                }
                _ => {
                    preserved_path.get_or_insert(pattern.path);
                    plan.preserved.push(pattern.extension);
                }
            }
        }
        // A file with no sources below it contains rules for other directories.
        let is_shared = || plan.preserved.is_empty() && renames_sources_below(Path::new(""), sources) == Some(true);
        plan.renames_patterns =
            !plan.renamed.is_empty() || renames_sources_below(directory, sources).unwrap_or_else(is_shared);
        if plan.renames_patterns {
            let preserved_source = sources.find_below(directory, SourceStatus::Preserved).or(preserved_path.as_deref());
            general_patterns.into_iter().for_each(|pattern| plan.add_pattern(pattern, preserved_source));
        }
        plan
    }

    fn add_pattern(&mut self, extension: Span, preserved_source: Option<&Path>) {
        self.renamed.push(extension);
        self.renamed_patterns.push(extension);
        if let Some(name) = preserved_source.and_then(Path::file_name) {
            self.incomplete_patterns.push((extension, name.display().to_string()));
        }
    }

    pub fn apply(&self, spans: &[Span], changes: &mut Changes<'_>) {
        self.renamed.iter().for_each(|&extension| changes.translate(extension, ".hip"));
        for &(extension, resolution) in &self.unresolved {
            let predicate = match resolution {
                Resolution::Ambiguous => "is kept: the path matches both a renamed file and one that keeps its name",
                _ => "is kept: the path matches no file of the project",
            };
            changes.report(Code::BuildSourcesMissed, extension, predicate).set_next_step(UPDATE_ADVICE);
        }
        for (extension, example) in &self.incomplete_patterns {
            let predicate = format!(
                "becomes `.hip` in this pattern, which then misses files that keep their name, such as `{example}`"
            );
            changes
                .report(Code::BuildSourcesMissed, *extension, &predicate)
                .set_next_step("add a `.cu` pattern for those files");
        }
        let text = changes.text;
        for span in spans.iter().take_while(|_| self.renames_patterns) {
            for pattern in ["*.c*", "*.c?", "*.cu*", "*.c["] {
                for (offset, _) in text[span.range()].match_indices(pattern) {
                    let span = Span::new(span.start + offset, span.start + offset + pattern.len());
                    changes
                        .report(Code::BuildSourcesMissed, span, "no longer matches the same files once `.cu` is `.hip`")
                        .set_next_step("list each extension in a pattern of its own");
                }
            }
        }
    }
}

/// `None` if there are no sources below `directory`.
fn renames_sources_below(directory: &Path, sources: &SourceIndex) -> Option<bool> {
    let statuses = [SourceStatus::Renamed, SourceStatus::Preserved, SourceStatus::AlreadyRenamed];
    let status = statuses.into_iter().find(|&status| sources.find_below(directory, status).is_some())?;
    Some(status != SourceStatus::Preserved)
}

fn find_references(
    spans: &[Span],
    extension: &'static str,
    sources: &SourceIndex,
    changes: &Changes<'_>,
) -> impl Iterator<Item = SourceReference> {
    let extensions = spans.iter().flat_map(move |&span| find_extensions(changes.text, span, extension));
    extensions.filter_map(|extension| SourceReference::parse(extension, sources, changes))
}

/// Each path or pattern with `extension` that matches a renamed source, by its old name or its new one.
pub fn find_renamed_references(
    spans: &[Span],
    extension: &'static str,
    context: &BuildContext<'_>,
    changes: &Changes<'_>,
) -> Vec<Span> {
    let Some(sources) = context.renamed_sources else { return Vec::new() };
    let is_renamed = |reference: &SourceReference| {
        if reference.is_pattern {
            let scope = reference.get_pattern_directory(context.directory, context);
            let default_scope = || {
                let has_sources = renames_sources_below(context.directory, sources).is_some();
                if has_sources { context.directory } else { Path::new("") }
            };
            return sources.find_below(scope.as_deref().unwrap_or_else(default_scope), SourceStatus::Renamed).is_some();
        }
        let resolution = reference.resolve(context.directory, sources, context);
        matches!(resolution, Resolution::Source(SourceStatus::Renamed) | Resolution::Ambiguous)
    };
    find_references(spans, extension, sources, changes)
        .filter(is_renamed)
        .map(|reference| reference.extension)
        .collect()
}

/// For a script or build file that is not edited.
pub fn report_stale_references(context: &BuildContext<'_>, changes: &mut Changes<'_>) {
    let mut code = Vec::new();
    let mut start = 0;
    for line in changes.text.split_inclusive('\n') {
        if !line.trim_start().starts_with(['#', '/']) {
            code.push(Span::new(start, start + line.len()));
        }
        start += line.len();
    }
    for extension in find_renamed_references(&code, ".cu", context, changes) {
        changes
            .report(Code::BuildSourcesMissed, extension, "names a renamed source, but this file is not edited")
            .set_next_step(UPDATE_ADVICE);
    }
    for extension in find_renamed_references(&code, ".hip", context, changes) {
        let predicate = "now matches a renamed source, which this file may overwrite or delete";
        changes
            .report(Code::BuildSourcesMissed, extension, predicate)
            .set_next_step("check the command that uses this name");
    }
}

/// The properties of a build file with which `--rename` could make a build overwrite or delete a source.
#[derive(Default)]
pub struct RenameHazards {
    /// A `.hip` path or pattern that the build writes or deletes, and that matches a renamed source.
    pub output_offset: Option<usize>,
    /// A substitution such as `$(SOURCES:.cu=.o)`, which leaves a file that keeps its name in the list of objects.
    pub substitution_offset: Option<usize>,
    /// A substitution such as `$(SOURCES:cu=o)`, which is not updated and so leaves renamed files in that list.
    pub stale_substitution_offset: Option<usize>,
    /// A `.cu` path or pattern that is not renamed.
    pub preserved_offset: Option<usize>,
}
