//! Files on disk: the walk, include resolution and the parallel run.

mod build_context;
pub mod compile_commands;
mod cuda_detection;
mod error;
pub mod file;
pub mod git;
mod hip_backend;
pub mod index;
mod listing;
pub mod parallel;
pub mod paths;
mod rename;
pub mod resolve;
pub mod scanner;
mod skipped;
mod source_cache;
mod units;
mod unread;
pub mod walk;

use std::fs::Metadata;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use error::{At, Error};
pub use file::{ProjectFile, Role};
pub(crate) use git::find_repository_root as repository_of;
pub(crate) use parallel::map_in_parallel;
pub(crate) use units::Unit;

use index::ProjectIndex;

use crate::build_files::SourceUnit;
use crate::engine::{Outcome, ProjectInputs};
use crate::findings::Severity;
use crate::options::Options;
use crate::semantic::{FileContext, ProjectAnalysis};

/// Which files make up a project.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Files and directories.
    pub paths: Vec<PathBuf>,
    /// Globs of files to leave untranslated.
    pub exclude: Vec<String>,
    /// If any are given, globs of the only files to translate.
    pub include: Vec<String>,
    /// Further extensions of C, C++ or CUDA sources, without the dot.
    pub extensions: Vec<String>,
    /// Where `#include` looks, as with a compiler's `-I`.
    pub include_folders: Vec<PathBuf>,
    /// A directory that is never walked, because the translation goes there.
    pub output: Option<PathBuf>,
    /// Give `.cu` files `.hip` names.
    pub rename: bool,
    /// `None` if no `hipify.toml` applies per file.
    pub(crate) config: Option<crate::config::RunConfig>,
    /// Also select the paths that a `.gitignore` matches.
    pub(crate) includes_ignored: bool,
    /// The build runs with the nvcc driver, which serves its scripts too.
    pub(crate) uses_driver: bool,
    /// `-p`
    pub(crate) database: Option<Arc<compile_commands::Database>>,
    /// The build translates each header in a run of its own, so an untranslated header is no finding.
    pub(crate) translates_headers_separately: bool,
}

/// One file's input and outcome.
#[derive(Clone, Debug)]
pub struct Translation {
    /// The bytes that were read.
    pub input: Vec<u8>,
    /// What translating them gave.
    pub outcome: Outcome,
    /// Of the file, when it was read.
    pub(crate) metadata: Metadata,
}

impl Translation {
    fn new(contents: file::Contents, outcome: Outcome) -> Self {
        Self { input: contents.bytes, outcome, metadata: contents.metadata }
    }

    /// The translated bytes, which may be the input's.
    pub fn output(&self) -> &[u8] {
        self.outcome.text.as_deref().unwrap_or(&self.input)
    }
}

/// Files and trees, with what their include graph says about each file.
pub struct Project<'a> {
    pub(crate) selection: &'a Selection,
    pub(crate) options: &'a Options,
    pub(crate) files: Vec<ProjectFile>,
    pub(crate) project_index: ProjectIndex,
    /// A translation may be written over its source, so it has to be of the latest text.
    pub(crate) may_replace_sources: bool,
    build_index: build_context::BuildIndex,
    build_backends: hip_backend::BuildBackends,
    /// The translation units, sorted by location.
    source_units: OnceLock<Vec<SourceUnit>>,
    skipped: skipped::SkippedPaths,
    cuda_headers: OnceLock<cuda_detection::CudaHeaders>,
    /// The paths that could not be listed.
    pub errors: Vec<Error>,
}

impl<'a> Project<'a> {
    /// Walks the selection and reads what its files include and declare.
    ///
    /// # Errors
    /// When a glob is invalid or matches nothing, git fails, or the target of a rename exists.
    pub fn open(selection: &'a Selection, options: &'a Options) -> Result<Self, Error> {
        Self::list(selection, options).inspect(Self::analyze)
    }

    /// As [`Project::open`], but leaves [`Project::get_contexts`] to the caller, who has work to do meanwhile.
    pub(crate) fn list(selection: &'a Selection, options: &'a Options) -> Result<Self, Error> {
        let scanner = scanner::Scanner::new(options);
        let (listing::Listing { mut files, errors, mut skipped }, resolver, mut scanned) = scanner.walk(selection)?;
        let build_texts = build_context::read_build_files(&files);
        if !selection.uses_driver && !options.gathers_usage {
            build_context::select_python_files(&mut files);
        }
        skipped.unread_files = unread::find_unread_files(&files, &options.mappings);
        // Without a first round, every source is scanned later.
        for index in build_context::add_named_sources(&mut files, &skipped.unread_files, &build_texts) {
            if !scanned.is_empty() {
                scanned.push((index, scanner.scan(index, &files[index])));
            }
        }
        build_context::mark_cuda_sources(&mut files, &build_texts);
        let build_backends = hip_backend::BuildBackends::detect(&files, &build_texts);
        let mut project_index = ProjectIndex::new(&mut files, resolver, scanner, scanned);
        project_index.is_built_for_hip = selection.uses_driver || build_backends.has_cuda_only_build;
        if selection.rename {
            rename::plan(&mut files, selection)?;
        }
        let (build_index, may_replace_sources) = (Default::default(), selection.output.is_none());
        let mut project = Self {
            selection,
            options,
            files,
            project_index,
            may_replace_sources,
            build_index,
            build_backends,
            source_units: OnceLock::new(),
            skipped,
            cuda_headers: OnceLock::new(),
            errors,
        };
        project.build_index = build_context::BuildIndex::new(&project.files, selection, build_texts);
        Ok(project)
    }

    /// One for each file.
    pub(crate) fn get_contexts(&self) -> &[FileContext] {
        &self.get_analysis().contexts
    }

    fn get_analysis(&self) -> &ProjectAnalysis {
        self.project_index.get_analysis(&self.files, self.options)
    }

    fn get_cuda_headers(&self) -> &cuda_detection::CudaHeaders {
        self.cuda_headers.get_or_init(|| match self.selection.translates_headers_separately {
            true => cuda_detection::CudaHeaders::default(),
            false => self.find_cuda_headers(),
        })
    }

    /// Computes the lazily initialized analyses, so that no thread of the pool later blocks on one.
    fn analyze(&self) {
        self.get_contexts();
        self.get_cuda_headers();
        self.get_source_units();
    }

    /// Runs `work` in parallel with the derivation of the file contexts.
    pub(crate) fn run_during_analysis<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        parallel::join(self.files.len(), || self.analyze(), work).1
    }

    /// The source and build files, in order.
    pub fn files(&self) -> impl Iterator<Item = &ProjectFile> {
        self.files.iter().filter(|file| file.is_translated())
    }

    /// Translates each of [`Project::files`] and gives it to `work`, in parallel. `collect` gets the results in order.
    pub fn translate<T: Send>(
        &self,
        work: impl Fn(&ProjectFile, Translation) -> Result<T, Error> + Sync,
        mut collect: impl FnMut(&ProjectFile, Result<T, Error>),
    ) {
        self.analyze();
        let indices: Vec<usize> = (0..self.files.len()).filter(|&index| self.files[index].is_translated()).collect();
        parallel::map_in_order(
            &indices,
            |&index| self.files[index].size,
            |&index| self.translate_file(index),
            |&index, translation| work(&self.files[index], translation?),
            |&index, result| collect(&self.files[index], result),
        );
    }

    /// An excluded file is given as it is.
    pub(crate) fn translate_or_read(&self, index: usize) -> Result<Translation, Error> {
        if self.files[index].role != Role::Other {
            return self.translate_file(index);
        }
        let (file, mut outcome) = (&self.files[index], Outcome::default());
        if !file.in_tree {
            outcome.findings.push(skipped::make_excluded_finding(Severity::Warning));
        }
        Ok(Translation::new(file.read()?, outcome))
    }

    pub(crate) fn translate_file(&self, index: usize) -> Result<Translation, Error> {
        let file = &self.files[index];
        if file.role == Role::Build {
            let contents = file.read()?;
            let outcome = build_context::translate(self, index, &contents.bytes).at(&file.path)?;
            return Ok(Translation::new(contents, outcome));
        }
        let (analysis, source_cache) = (self.get_analysis(), &self.project_index.source_cache);
        if self.may_replace_sources {
            source_cache.invalidate_if_modified(index, file);
        }
        let is_header = analysis.include_graph.is_included(index);
        let mut cached = source_cache.take(index, file, is_header)?;
        let is_renamed = |path: &[u8], quoted: bool| rename::leads_to_renamed(self, index, path, quoted);
        let inputs = ProjectInputs {
            is_renamed: if self.selection.rename { Some(&is_renamed) } else { None },
            findings: self.list_skipped_include_findings(index),
            ..ProjectInputs::new(&analysis.contexts[index])
        };
        let outcome = match cached.outcome.take().filter(|_| inputs.is_renamed.is_none() && inputs.findings.is_empty())
        {
            Some(early_outcome) => early_outcome,
            None => self.project_index.translate(
                (&self.files, analysis),
                index,
                &cached,
                inputs,
                file.get_options(self.options),
            )?,
        };
        if self.may_replace_sources && is_header && outcome.text.is_some() {
            source_cache.store_original(index, cached.contents.bytes.clone());
        }
        Ok(Translation::new(cached.contents, outcome))
    }
}
