//! The file summaries from the first pass, and the contexts derived from them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{Role, detect_language};
use super::resolve::Resolver;
use super::scanner::{Round, Scanned, Scanner};
use super::source_cache::{CachedFile, SourceCache, run_exclusively_if_huge};
use super::{At, Error, ProjectFile, map_in_parallel};
use crate::engine::{self, Outcome, ProjectInputs};
use crate::options::Options;
use crate::semantic::{
    FileContext, FileSummary, GraphNode, Headers, IncludeLine, Language, ProjectAnalysis, analyze_project,
};

/// An include that leads to one of the project's files.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub target: usize,
    pub line: &'a IncludeLine,
}

/// Each list has one entry a file.
pub struct ProjectIndex {
    scans: Vec<Scanned>,
    /// Computed lazily and mostly by one thread, so that callers can overlap it with other work.
    analysis: OnceLock<ProjectAnalysis>,
    /// See [`analyze_project`].
    pub is_built_for_hip: bool,
    pub resolver: Resolver,
    pub source_cache: SourceCache,
}

impl ProjectIndex {
    /// Adds the headers outside the selection to `files`. `scanned` is what the walk has scanned.
    pub fn new(files: &mut Vec<ProjectFile>, mut resolver: Resolver, scanner: Scanner<'_>, scanned: Round) -> Self {
        let scans = scanner.scan_all(files, &mut resolver, scanned);
        Self { scans, analysis: OnceLock::new(), is_built_for_hip: false, resolver, source_cache: scanner.source_cache }
    }

    /// In the order of the text.
    pub fn get_includes(&self, index: usize) -> impl Iterator<Item = Edge<'_>> {
        let lines = self.scans[index].iter().flat_map(|(scan, targets)| scan.includes.iter().zip(targets));
        lines.filter_map(|(line, target)| Some(Edge { target: (*target)?, line }))
    }

    /// The files that are included, each once for each include.
    pub fn list_included_files(&self) -> impl Iterator<Item = usize> {
        (0..self.scans.len()).flat_map(|index| self.get_includes(index)).map(|edge| edge.target)
    }

    pub fn get_summary(&self, index: usize) -> Option<&FileSummary> {
        self.scans[index].as_ref().map(|(summary, _)| summary)
    }

    pub fn get_analysis(&self, files: &[ProjectFile], options: &Options) -> &ProjectAnalysis {
        self.analysis.get_or_init(|| self.analyze(files, options))
    }

    pub fn get_contexts_mut(&mut self, files: &[ProjectFile], options: &Options) -> &mut [FileContext] {
        self.get_analysis(files, options);
        self.analysis.get_mut().map_or(&mut [], |analysis| &mut analysis.contexts)
    }

    /// Translates `cached`, which is the file at `index`. `inputs` gets the file's headers.
    pub fn translate(
        &self,
        (files, analysis): (&[ProjectFile], &ProjectAnalysis),
        index: usize,
        cached: &CachedFile,
        inputs: ProjectInputs<'_>,
        options: &Options,
    ) -> Result<Outcome, Error> {
        let (file, bytes) = (&files[index], &cached.contents.bytes);
        let load_header = |header: usize| self.source_cache.load_header(header, &files[header]);
        let outcome = run_exclusively_if_huge(bytes.len(), || {
            let source = cached.source.clone().map_or_else(|| engine::parse(bytes).map(Arc::new), Ok)?;
            let headers = Headers::new(&analysis.include_graph, index, &load_header);
            engine::translate(bytes, &source, ProjectInputs { headers: Some(&headers), ..inputs }, options)
        });
        outcome.at(&file.path)
    }

    fn analyze(&self, files: &[ProjectFile], options: &Options) -> ProjectAnalysis {
        let mut directories: FxHashMap<Option<&OsStr>, usize> = FxHashMap::default();
        let no_scan = FileSummary::default();
        let mut nodes = Vec::with_capacity(files.len());
        for (file, scanned) in files.iter().zip(&self.scans) {
            let (scan, targets) = scanned.as_ref().map_or((&no_scan, &[][..]), |(scan, targets)| (scan, targets));
            let language = match file.role {
                Role::Source(language) => language,
                _ => scanned.as_ref().and_then(|_| detect_language(&file.location)).unwrap_or(Language::Header),
            };
            let next = directories.len();
            let directory = *directories.entry(file.location.parent().map(Path::as_os_str)).or_insert(next);
            nodes.push(GraphNode { summary: scan, language, directory, targets });
        }
        let mut analysis = analyze_project(&nodes, self.is_built_for_hip);
        let aliased_locations = find_aliased_locations(files);
        let has_fixed_depth = |file: &ProjectFile| file.in_tree && !aliased_locations.contains(&file.location);
        for (file, context) in files.iter().zip(&mut analysis.contexts).filter(|(file, _)| has_fixed_depth(file)) {
            context.path_to_root = Some("../".repeat(file.relative.components().count().saturating_sub(1)));
        }

        let find_propagated_includes = |&(sender, _): &(usize, Vec<usize>)| {
            let cached = self.source_cache.take(sender, &files[sender], true).ok()?;
            let inputs = ProjectInputs::new(&analysis.contexts[sender]);
            let outcome =
                self.translate((files, &analysis), sender, &cached, inputs, files[sender].get_options(options)).ok()?;
            let includes = outcome.propagated_includes.clone();
            self.source_cache.store_outcome(sender, cached, outcome);
            Some(includes)
        };
        let propagated_includes = map_in_parallel(&analysis.include_receivers, find_propagated_includes);
        for ((_, receivers), includes) in analysis.include_receivers.iter().zip(propagated_includes) {
            for &receiver in receivers {
                analysis.contexts[receiver].propagated_includes.extend(includes.iter().flatten().cloned());
            }
        }
        analysis
    }
}

/// Returns the files that a symlink at another depth points to. A compiler resolves a relative `#include` from the
/// symlink's directory, so no path to the support headers suits both, and the headers have to be inlined.
fn find_aliased_locations(files: &[ProjectFile]) -> FxHashSet<PathBuf> {
    let links = files.iter().filter(|file| matches!(file.role, Role::Link { .. }));
    let find_target = |link: &ProjectFile| {
        link.location.canonicalize().ok().filter(|target| target.iter().count() != link.location.iter().count())
    };
    links.filter_map(find_target).collect()
}
