//! Detects CUDA in files that a run does not translate.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::file::detect_language;
use super::resolve::is_toolkit_directory;
use super::source_cache::CachedFile;
use super::walk::Walker;
use super::{Project, ProjectFile, Role, map_in_parallel};
use crate::engine::{self, Outcome, ProjectInputs};
use crate::findings::{Code, Finding, Severity};
use crate::options::Options;

/// Installed headers are not the user's to translate.
const SYSTEM_DIRECTORIES: [&str; 5] =
    ["/usr/include", "/usr/lib", "/usr/local/include", "/usr/local/cuda", "/opt/rocm"];

/// Maps the index of each untranslated header that needs translation to the index of a file with CUDA in it:
/// the header itself, or an untranslated one that it includes.
pub type CudaHeaders = FxHashMap<usize, usize>;

/// Returns the findings for the CUDA names in an outcome of [`make_detection_options`].
fn list_cuda_findings(outcome: &Outcome) -> impl Iterator<Item = &Finding> {
    outcome.findings.iter().filter(|finding| matches!(finding.code, Code::UntranslatedApi | Code::UnsupportedApi))
}

pub fn make_detection_options(options: &Options) -> Options {
    Options { report_translated: true, only_fixes: true, gathers_usage: false, fixes: Vec::new(), ..options.clone() }
}

fn is_installed(location: &Path) -> bool {
    SYSTEM_DIRECTORIES.iter().any(|directory| location.starts_with(directory))
        || location.iter().any(|name| name == "site-packages" || name == "dist-packages")
}

/// Extends `origins` from each header to the headers that include it, transitively.
fn propagate_to_includers(mut origins: CudaHeaders, includers: &FxHashMap<usize, Vec<usize>>) -> CudaHeaders {
    let mut queue: VecDeque<(usize, usize)> = origins.iter().map(|(&header, &origin)| (header, origin)).collect();
    queue.make_contiguous().sort_unstable();
    while let Some((header, origin)) = queue.pop_front() {
        for &includer in includers.get(&header).into_iter().flatten() {
            origins.entry(includer).or_insert_with(|| queue.push_back_mut((includer, origin)).1);
        }
    }
    origins
}

impl Project<'_> {
    /// In a library that has ROCm branches, only CUDA outside every `#if` counts.
    pub(crate) fn find_cuda_headers(&self) -> CudaHeaders {
        let is_candidate =
            |&index: &usize| !self.files[index].is_translated() && !is_installed(&self.files[index].location);
        let mut headers: Vec<usize> = self.project_index.list_included_files().filter(is_candidate).collect();
        headers.sort_unstable();
        headers.dedup();
        if headers.is_empty() {
            return CudaHeaders::default();
        }
        let (analysis, options) = (self.get_analysis(), make_detection_options(self.options));
        let detect_cuda = |&index: &usize| {
            let contents = self.files[index].read().ok()?;
            let source = Arc::new(engine::parse(&contents.bytes).ok()?);
            let cached = CachedFile { contents, source: Some(Arc::clone(&source)), outcome: None };
            let inputs = ProjectInputs::new(&analysis.contexts[index]);
            let outcome =
                self.project_index.translate((&self.files, analysis), index, &cached, inputs, &options).ok()?;
            list_cuda_findings(&outcome).next()?;
            Some(list_cuda_findings(&outcome).any(|finding| source.token_at(finding.span.start).is_unconditional()))
        };
        let mut includers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        let [mut unconditional, mut conditional, mut rocm_aware] = <[CudaHeaders; 3]>::default();
        for (&index, is_unconditional) in headers.iter().zip(map_in_parallel(&headers, detect_cuda)) {
            self.project_index
                .get_includes(index)
                .for_each(|edge| includers.entry(edge.target).or_default().push(index));
            if let Some(is_unconditional) = is_unconditional {
                if is_unconditional { &mut unconditional } else { &mut conditional }.insert(index, index);
            }
            if analysis.contexts[index].tests_for_amd {
                rocm_aware.insert(index, index);
            }
        }
        let rocm_aware = propagate_to_includers(rocm_aware, &includers);
        let mut cuda_headers = propagate_to_includers(conditional, &includers);
        cuda_headers.retain(|index, _| !rocm_aware.contains_key(index));
        cuda_headers.extend(propagate_to_includers(unconditional, &includers));
        cuda_headers
    }
}

/// Whether `target`, the canonical target of `link`, is a source with CUDA names or a directory that contains one.
pub fn contains_cuda(link: &ProjectFile, target: &Path, options: &Options) -> bool {
    if is_installed(target) || is_toolkit_directory(target) || is_toolkit_directory(&target.join("include")) {
        return false;
    }
    let mut has_cuda = false;
    let _ = Walker::without_ignore_rules().walk(target, |entry| {
        if !has_cuda
            && entry.file_type.is_file()
            && let Some(language) = detect_language(&entry.join_to_root(&link.path))
            && let Ok(contents) =
                ProjectFile::new(entry.location.clone(), entry.location.clone(), 0, Role::Context).read()
            && let Ok(outcome) = engine::translate_alone(&contents.bytes, language, options)
        {
            has_cuda = outcome.findings.iter().any(|finding| finding.severity == Severity::Error);
        }
        Ok(!has_cuda && entry.file_type.is_dir())
    });
    has_cuda
}
