//! Passes a project's build files to their translators.

mod includes;
mod languages;
mod texts;

pub use languages::{add_named_sources, mark_cuda_sources};
pub use texts::{BuildTexts, read_build_files};

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{detect_build_kind, is_python};
use super::paths::{joined, parent};
use super::source_cache::CachedFile;
use super::{Error, Project, ProjectFile, Role, Selection, map_in_parallel};
use crate::build_files::{self, BuildContext, Kind, Relocation, RenameHazards, SourceIndex, SourceStatus};
use crate::build_files::{SourceScope, python};
use crate::engine::{Outcome, ProjectInputs, Refusal};
use crate::semantic::Language;
use crate::text::contains_any;
use includes::MakefileGraph;

/// The extensions of scripts and manifests that can name sources.
const SCRIPT_EXTENSIONS: &str = "py sh bash zsh bat cmd ps1 pl lua rs jl m toml cfg bzl gn gyp ninja pro pri am";

/// The project-wide information that the translation of a build file uses.
#[derive(Default)]
pub struct BuildIndex {
    /// The directories with a `CMakeLists.txt` that is translated.
    cmake_directories: FxHashSet<PathBuf>,
    /// The first `CMakeLists.txt` that is warned about its missing parent project, if several may be.
    first_fragment: Option<PathBuf>,
    makefiles: MakefileGraph,
    /// Present with `--rename`.
    pub renamed_sources: Option<SourceIndex>,
    /// Absolute.
    output_directory: Option<PathBuf>,
}

impl BuildIndex {
    pub fn new(files: &[ProjectFile], selection: &Selection, texts: BuildTexts) -> Self {
        let is_cmake_lists = |file: &&ProjectFile| {
            file.is_translated() && !file.excluded && file.location.file_name() == Some(OsStr::new("CMakeLists.txt"))
        };
        let output_directory = selection.output.as_ref().and_then(|output| std::path::absolute(output).ok());
        let cmake_directories = files.iter().filter(is_cmake_lists).map(|file| parent(&file.location).into()).collect();
        let mut highest_lists: Vec<&ProjectFile> = files.iter().filter(is_cmake_lists).collect();
        highest_lists.retain(|file| !is_below_any(&file.location, &cmake_directories));
        // The last file precedes no other, so a single one is not read.
        highest_lists.pop();
        let is_fragment =
            |file: &&ProjectFile| file.read().is_ok_and(|read| build_files::is_cmake_fragment(&read.bytes));
        Self {
            cmake_directories,
            first_fragment: highest_lists.into_iter().find(is_fragment).map(|file| file.location.clone()),
            makefiles: MakefileGraph::build(files, texts),
            renamed_sources: selection.rename.then(|| index_sources(files)),
            output_directory: output_directory.map(|output| joined(Path::new(""), &output)),
        }
    }

    fn create_context<'a>(&'a self, file: &'a ProjectFile) -> BuildContext<'a> {
        let input_directory = file.location.ancestors().nth(file.relative.components().count());
        let relocation = match (input_directory, &self.output_directory) {
            (Some(input_directory), Some(output_directory)) if file.in_tree => {
                Some(Relocation { input_directory, output_directory })
            }
            _ => None,
        };
        let related = self.makefiles.find_related(&file.location);
        BuildContext {
            directory: parent(&file.location),
            renamed_sources: self.renamed_sources.as_ref(),
            relocation,
            related_makefiles: related.into_iter().map(|index| self.makefiles.get_contents(index)).collect(),
            is_below_cmake_lists: is_below_any(&file.location, &self.cmake_directories),
            is_repeated_fragment: self.first_fragment.as_ref().is_some_and(|first| *first != file.location),
            sources: SourceScope::default(),
            path_to_root: None,
            find_support_includer: &|_| None,
            join_paths: joined,
            path_exists: Path::exists,
        }
    }
}

/// Whether an ancestor of the directory of the file at `location` is one of `directories`.
fn is_below_any(location: &Path, directories: &FxHashSet<PathBuf>) -> bool {
    location.ancestors().skip(2).any(|path| directories.contains(path))
}

fn index_sources(files: &[ProjectFile]) -> SourceIndex {
    let mut sources = SourceIndex::default();
    let with_suffix = |suffix: &'static str| {
        files.iter().filter(move |file| file.location.as_os_str().as_encoded_bytes().ends_with(suffix.as_bytes()))
    };
    for file in with_suffix(".cu") {
        sources
            .insert(file.location.clone(), if file.renamed { SourceStatus::Renamed } else { SourceStatus::Preserved });
    }
    with_suffix(".cu.in").for_each(|file| sources.insert(file.location.with_extension(""), SourceStatus::Preserved));
    with_suffix(".hip")
        .for_each(|file| sources.insert(file.location.with_extension("cu"), SourceStatus::AlreadyRenamed));
    sources
}

pub fn translate(project: &Project<'_>, index: usize, bytes: &[u8]) -> Result<Outcome, Refusal> {
    let file = &project.files[index];
    let kind = match detect_build_kind(&file.path) {
        Some(kind) if !file.excluded => kind,
        None if is_python(&file.path) && !file.excluded => Kind::Python,
        _ => Kind::Script,
    };
    let options = file.get_options(project.options);
    let context = BuildContext {
        sources: SourceScope::new(project.get_source_units(), parent(&file.location)),
        path_to_root: project.get_contexts()[index].path_to_root.as_deref().filter(|_| !options.no_support),
        find_support_includer: &|path| find_support_includer(project, path),
        ..project.build_index.create_context(file)
    };
    build_files::translate(kind, bytes, &context, options)
}

/// Returns the name of a header at or below `path` whose translation includes a support header, and its path to the root.
fn find_support_includer(project: &Project<'_>, path: &Path) -> Option<(String, String)> {
    let mut headers = project
        .files
        .iter()
        .enumerate()
        .filter(|(_, it)| it.role == Role::Source(Language::Header) && it.location.starts_with(path));
    headers.find_map(|(index, file)| {
        let context = &project.get_contexts()[index];
        project
            .project_index
            .get_summary(index)
            .filter(|summary| summary.may_need_includes && !context.propagates_includes)?;
        let cached = CachedFile { contents: file.read().ok()?, source: None, outcome: None };
        let analysis = (&project.files[..], project.get_analysis());
        let outcome = project.project_index.translate(
            analysis,
            index,
            &cached,
            ProjectInputs::new(context),
            file.get_options(project.options),
        );
        outcome.ok()?.support.first()?;
        Some((file.location.file_name()?.to_string_lossy().into_owned(), context.path_to_root.clone()?))
    })
}

/// Gives `Role::Build` to the Python files that mention CUDA.
pub fn select_python_files(files: &mut [ProjectFile]) {
    let is_candidate = |file: &ProjectFile| file.role == Role::Other && !file.excluded && is_python(&file.path);
    let indices: Vec<usize> = (0..files.len()).filter(|&index| is_candidate(&files[index])).collect();
    let mentions_cuda = |&index: &usize| files[index].read().is_ok_and(|it| python::may_contain_cuda(&it.bytes));
    for (is_selected, index) in map_in_parallel(&indices, mentions_cuda).into_iter().zip(indices) {
        if is_selected {
            files[index].role = Role::Build;
        }
    }
}

/// Gives `Role::Build` to the scripts and excluded build files that may name a renamed source, so that they are
/// reported.
pub fn select_scripts(files: &mut [ProjectFile]) {
    for file in files.iter_mut().filter(|file| file.role == Role::Other) {
        let is_script = file.path.extension().is_some_and(|own| SCRIPT_EXTENSIONS.split(' ').any(|known| own == known));
        if ((is_script && !file.excluded) || detect_build_kind(&file.path).is_some())
            && file.read().is_ok_and(|contents| contains_any(&contents.bytes, &[".cu", ".hip"]))
        {
            file.role = Role::Build;
        }
    }
}

/// Fails if renaming the sources would make a build overwrite or delete one.
pub fn check_rename_hazards(files: &[ProjectFile], selection: &Selection) -> Result<(), Error> {
    let contexts = BuildIndex::new(files, selection, read_build_files(files));
    let mut hazards: FxHashMap<usize, (RenameHazards, Vec<u8>)> = FxHashMap::default();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.role == Role::Build) {
        if let (Some(kind), Ok(contents)) = (detect_build_kind(&file.path), file.read()) {
            let file_hazards = build_files::find_rename_hazards(kind, &contents.bytes, &contexts.create_context(file));
            hazards.insert(index, (file_hazards, contents.bytes));
        }
    }
    for (index, file) in files.iter().enumerate() {
        let Some((file_hazards, bytes)) = hazards.get(&index) else { continue };
        let has_substitution = || {
            let mut group = contexts.makefiles.find_related(&file.location).into_iter().chain([index]);
            group.any(|other| hazards.get(&other).is_some_and(|(other, _)| other.substitution_offset.is_some()))
        };
        let (offset, cause) = match *file_hazards {
            RenameHazards { output_offset: Some(offset), .. } => {
                (offset, "the build may write or delete `.hip` files, which would now be the sources")
            }
            RenameHazards { stale_substitution_offset: Some(offset), .. } => {
                (offset, "a substitution of `cu` without its dot would leave sources in the list of outputs")
            }
            RenameHazards { preserved_offset: Some(offset), .. } if !file.excluded && has_substitution() => (
                offset,
                "a `.cu` file keeps its name, so a substitution of `.hip` would leave it in the list of outputs",
            ),
            _ => continue,
        };
        let line_number = bytes[..offset.min(bytes.len())].find_iter("\n").count() + 1;
        let message = format!("line {line_number}: {cause}. Nothing was written; change that line, or omit --rename");
        return Err(Error::new(&file.path, message));
    }
    Ok(())
}
