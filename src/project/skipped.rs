//! Reports the sources that a run does not translate although they are named, included or symlinked.

use std::fmt::Write;
use std::path::PathBuf;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::cuda_detection::{contains_cuda, make_detection_options};
use super::file::detect_language;
use super::paths::{make_relative_path, parent};
use super::unread::UnreadFile;
use super::{Project, ProjectFile, Role};
use crate::config::get_working_directory;
use crate::engine::Outcome;
use crate::findings::{self, Code, Finding, Severity};
use crate::text::{Span, escape_path};

/// What the listing omitted or did not follow.
#[derive(Default)]
pub struct SkippedPaths {
    /// The files and directories that git ignores.
    pub ignored_locations: FxHashSet<PathBuf>,
    /// The number of source and build files that a glob excludes.
    pub excluded_count: usize,
    pub unread_files: Vec<UnreadFile>,
    /// Ports and shims, as the user would type them.
    pub generated_directories: Vec<PathBuf>,
    /// The file index and the canonical target of each symlink that leaves its tree.
    pub external_links: Vec<(usize, PathBuf)>,
}

impl Project<'_> {
    fn is_ignored(&self, file: &ProjectFile) -> bool {
        file.role == Role::Context
            && file.location.ancestors().any(|path| self.skipped.ignored_locations.contains(path))
    }

    /// Whether `-o` copies the tree that contains `file`.
    fn is_copied(&self, file: &ProjectFile) -> bool {
        file.in_tree && self.selection.output.is_some() && !self.options.gathers_usage
    }

    /// Returns a finding for each `#include` in the file at `index` of a header that stays CUDA or is not copied.
    pub(super) fn list_skipped_include_findings(&self, index: usize) -> Vec<Finding> {
        let (file, mut new_findings) = (&self.files[index], Vec::new());
        for edge in self.project_index.get_includes(index).filter(|edge| !self.files[edge.target].is_translated()) {
            let (header, name) = (&self.files[edge.target], edge.line.path.to_str_lossy());
            let span = Span::new(edge.line.offset, edge.line.offset + edge.line.path.len() + "<>".len());
            if let Some(&origin) = self.get_cuda_headers().get(&edge.target) {
                let cuda_header = &self.files[origin];
                let (code, reason) = if cuda_header.excluded {
                    (Code::IncludedFileSkipped, "a glob excludes it")
                } else if self.is_ignored(cuda_header) {
                    (Code::IncludedFileSkipped, "git ignores it")
                } else {
                    (Code::IncludeOutsidePaths, "it is outside the given paths")
                };
                let mut message = format!("`{name}` ");
                if origin != edge.target {
                    let path = make_relative_path(parent(&header.location), &cuda_header.location);
                    let _ = write!(message, "includes `{}`, which ", escape_path(&path));
                }
                let _ = write!(message, "contains CUDA and is not translated, because {reason}");
                new_findings.push(Finding::new(code, span, name, message));
            } else if self.is_copied(file) && self.is_ignored(header) {
                let message = format!("`{name}` is not copied, because git ignores it");
                new_findings.push_mut(Finding::new(Code::IncludedFileSkipped, span, name, message)).severity =
                    Severity::Note;
            }
        }
        new_findings
    }

    /// Returns a finding for each excluded file that is named, each unread file with CUDA, and each symlink that leaves its tree.
    pub(crate) fn list_skipped_file_findings(&self) -> Vec<(&ProjectFile, Outcome)> {
        let named_files = self.files.iter().filter(|file| file.excluded && !file.in_tree && file.role == Role::Other);
        let mut findings: Vec<_> = named_files.map(|file| (file, make_excluded_finding(Severity::Note))).collect();
        let unread_files =
            self.skipped.unread_files.iter().filter(|_| !self.selection.uses_driver && !self.options.gathers_usage);
        let unread_findings = unread_files.map(|unread| (&self.files[unread.index], unread.finding.clone()));
        findings.extend(unread_findings.filter(|(file, _)| !matches!(file.role, Role::Source(_))));
        if !self.skipped.external_links.is_empty() {
            let roots: Vec<PathBuf> = self.selection.paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
            let options = make_detection_options(self.options);
            for (index, target) in &self.skipped.external_links {
                let link = &self.files[*index];
                let overlaps_root = roots.iter().any(|root| target.starts_with(root) || root.starts_with(target));
                let (severity, message) = if !link.excluded && !overlaps_root && contains_cuda(link, target, &options) {
                    (Severity::Warning, "this symlink leaves the tree, so the CUDA in its target is not translated")
                } else if self.is_copied(link) {
                    (Severity::Note, "this symlink leaves the tree, so the link is copied and its target is not")
                } else {
                    continue;
                };
                findings.push((link, make_file_finding(Code::SymlinkLeavesTree, severity, message)));
            }
        }
        findings
            .into_iter()
            .map(|(file, finding)| (file, Outcome { findings: vec![finding], ..Outcome::default() }))
            .collect()
    }

    /// Returns the summary lines for ignored and excluded files and for generated directories.
    pub(crate) fn describe_skipped_paths(&self) -> String {
        /// Further paths are only counted.
        const MAX_LISTED_PATHS: usize = 3;
        let format_paths = |paths: &[&PathBuf]| {
            let names = paths.iter().take(MAX_LISTED_PATHS).map(|path| escape_path(path));
            names.collect::<Vec<_>>().join(", ") + if paths.len() > MAX_LISTED_PATHS { ", …" } else { "" }
        };
        let format_count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let SkippedPaths { ignored_locations, excluded_count, generated_directories, .. } = &self.skipped;
        let mut text = String::new();
        if !ignored_locations.is_empty() {
            // Sources come first, since a build is most likely to miss them.
            let mut locations: Vec<&PathBuf> = ignored_locations.iter().collect();
            locations.sort_by_cached_key(|location| (detect_language(location).is_none(), *location));
            let working_directory = get_working_directory();
            let paths: Vec<PathBuf> = locations
                .iter()
                .take(MAX_LISTED_PATHS + 1)
                .map(|it| make_relative_path(&working_directory, it))
                .collect();
            let examples = format!(": {}", format_paths(&Vec::from_iter(&paths)));
            let _ =
                writeln!(text, "Skipped {} that git ignores{examples}.", format_count(ignored_locations.len(), "path"));
        }
        if *excluded_count > 0 {
            let _ = writeln!(text, "Excluded {} by glob.", format_count(*excluded_count, "file"));
        }
        if !generated_directories.is_empty() {
            let paths = format_paths(&Vec::from_iter(generated_directories));
            let _ = writeln!(text, "Skipped the output of hipify-rs in {paths}; name such a directory to read it.");
        }
        text
    }
}

fn make_file_finding(code: Code, severity: Severity, message: &str) -> Finding {
    let mut findings = vec![Finding { severity, ..Finding::new(code, Span::default(), "", message.to_owned()) }];
    findings::locate(&mut findings, b"");
    findings.remove(0)
}

pub(crate) fn make_excluded_finding(severity: Severity) -> Finding {
    make_file_finding(Code::NamedFileExcluded, severity, "this file is not translated, because a glob excludes it")
}
