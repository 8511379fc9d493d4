//! A PyTorch extension in hipify_torch's layout: each changed file gets a generated counterpart, and includes are
//! updated.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

pub use super::sources::{Request, Sources};

use super::line_markers::add_line_markers;
use super::names::{get_generated_path, has_banner, is_generated, may_be_generated, with_banner, with_suffix};
use crate::compat::linked::{self, Linked};
use crate::compat::ported::{self, PortedFiles};
use crate::findings::Finding;
use crate::mappings::SUPPORT_DIRECTORY;
use crate::options::Options;
use crate::output::{Backups, OutputDirectory};
use crate::project::paths::{make_relative_path, parent, to_forward_slashes};
use crate::project::{At, Error, Project, ProjectFile, Role, Selection, map_in_parallel};
use crate::semantic::FileSummary;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileStatus {
    /// Compile the file itself.
    Unchanged,
    /// The file is an earlier run's output.
    Generated,
    Written(PathBuf),
    UpToDate(PathBuf),
}

#[derive(Default)]
pub struct Hipified {
    pub statuses: BTreeMap<OsString, FileStatus>,
    pub findings: Vec<(PathBuf, Vec<Finding>)>,
    /// The usual names that another file has, each with the name that was used instead.
    pub taken: Vec<(PathBuf, PathBuf)>,
    /// The directories and files that were not there before, each directory ahead of what it contains.
    pub created: Vec<PathBuf>,
    pub backups: Backups,
    /// The files in a copy of the project that were edited by hand, and therefore lack a change in the project.
    pub outdated_copies: Vec<PathBuf>,
    /// A file with an AMD branch for warp code, and the number of files that therefore get renames only.
    pub ported: Option<(PathBuf, usize)>,
}

/// The output directory and the project's, each as the caller names it and as it really is.
struct Tops([(PathBuf, PathBuf); 2]);

impl Tops {
    fn new(sources: &Sources<'_>) -> Result<Self, Error> {
        let both_names = |root: &PathBuf| root.canonicalize().at(root).map(|real| (root.clone(), real));
        Ok(Self([both_names(&sources.output)?, both_names(&sources.project)?]))
    }

    fn real_output(&self) -> &Path {
        &self.0[0].1
    }

    fn holding<'a>(&'a self, location: &'a Path) -> Option<(&'a Path, &'a Path, &'a Path)> {
        self.0.iter().find_map(|(named, real)| Some((&**named, &**real, location.strip_prefix(real).ok()?)))
    }

    fn as_named(&self, location: &Path) -> PathBuf {
        self.holding(location).map_or(location.into(), |(named, _, inside)| named.join(inside))
    }

    /// Directories above the project are never renamed.
    fn get_generated_path(&self, location: &Path, is_extension: bool) -> PathBuf {
        let root = self.holding(location).map(|(_, real, _)| real).or(location.parent()).unwrap_or(location);
        root.join(get_generated_path(location.strip_prefix(root).unwrap_or(location), is_extension))
    }
}

/// Such as `Makefile.in`, or a test's binary input.
fn is_other_template(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "in") && !matches!(Role::of(path), Role::Source(_))
}

/// hipify_torch changes such a file even where we need not, and some builds predict the names of its generated files.
fn contains_cuda(text: &[u8], summary: Option<&FileSummary>) -> bool {
    summary.is_some_and(|summary| summary.mentions_cuda_api)
        || text.contains_str("__global__")
        || text.contains_str("<<<")
}

/// `finish` gets each translated text, and returns another if it has changes of its own.
pub fn hipify(
    request: &Request,
    options: &Options,
    finish: impl Fn(&[u8]) -> Option<Vec<u8>> + Sync,
) -> Result<Hipified, Error> {
    let sources = Sources::new(request)?;
    let mut result = Hipified::default();
    if sources.output != sources.project {
        result.outdated_copies = super::copy::update_copy(&sources.project, &sources.output)?;
    }
    let tops = Tops::new(&sources)?;
    let selection = select(request, &sources, &mut result)?;
    let is_listed = |file: &ProjectFile| file.path.as_os_str() == selection.paths[file.root];
    let name_of = |file: &ProjectFile| if is_listed(file) { file.path.clone() } else { tops.as_named(&file.location) };
    let is_selected = |file: &ProjectFile| is_listed(file) || sources.covers(&name_of(file));

    let ported_options;
    // The process is about to end, which frees its memory at once.
    let mut project = ManuallyDrop::new(Project::open(&selection, options)?);
    let PortedFiles { is_ported, evidence } = match request.renames_only {
        Some(is_ported) => PortedFiles { is_ported: vec![is_ported; project.files.len()], evidence: None },
        None => ported::find_ported_files(&project, tops.real_output()),
    };
    let indices = linked::select(&mut project, tops.real_output(), is_selected)?;
    link_support_directory(&mut project, &indices, &tops, request.is_pytorch_extension);
    let (ported_indices, other_indices): (Vec<usize>, Vec<usize>) = indices.iter().partition(|&&it| is_ported[it]);
    let mut files = linked::translate(&project, &other_indices)?;
    if !ported_indices.is_empty() {
        result.ported = evidence.map(|index| (name_of(&project.files[index]), ported_indices.len()));
        let mut options = ported::options(&project, &[])?;
        options.mappings.add(include_str!("ported.toml")).at(Path::new("ported.toml"))?;
        ported_options = options;
        ported::rename_only(&mut project, &ported_options);
        files.extend(linked::translate(&project, &ported_indices)?);
        files.sort_by_key(|file| file.index);
    }
    // Output that is only included, or that someone has given another name.
    for output in files.extract_if(.., |file| has_banner(&file.translation.input)) {
        let name = name_of(&project.files[output.index]).into();
        result.statuses.entry(name).and_modify(|status| *status = FileStatus::Generated);
    }

    let generated_paths = map_in_parallel(&files, |Linked { index, translation, .. }| {
        let location = &project.files[*index].location;
        let output_path = tops.get_generated_path(location, request.is_pytorch_extension);
        let is_needed = translation.outcome.text.is_some()
            || output_path.parent() != location.parent()
            || finish(translation.output()).is_some()
            || contains_cuda(&translation.input, project.project_index.get_summary(*index));
        GeneratedFile { is_needed, is_there: output_path.exists(), location: output_path }
    });
    let mut moves = vec![false; project.files.len()];
    files.iter().zip(&generated_paths).for_each(|(file, generated_path)| moves[file.index] = generated_path.is_needed);
    linked::mark_includers(&files, &mut moves);
    let mut locations: Vec<PathBuf> = project.files.iter().map(|file| file.location.clone()).collect();
    let mut output_paths = OutputPaths::default();
    for (file, generated_path) in files.iter().zip(generated_paths).filter(|(file, _)| moves[file.index]) {
        locations[file.index] = output_paths.reserve(generated_path, &tops, &mut result);
    }

    let directory = OutputDirectory::open(tops.real_output());
    let missing_record_paths: Vec<PathBuf> =
        directory.record.list_own_paths().into_iter().filter(|path| !path.exists()).collect();
    let write = |file: &Linked| {
        if !moves[file.index] {
            return Ok((FileStatus::Unchanged, None));
        }
        let (text, location) = (file.render_for_layout(&project, &locations), &locations[file.index]);
        let text = add_line_markers(&text, &file.translation, &name_of(&project.files[file.index]));
        let text = with_banner(&finish(&text).unwrap_or(text));
        let written = directory.write_file(location, &text, Some(&file.read_access(&project)))?;
        let path = tops.as_named(location);
        let backup = written.backup_path.map(|backup_path| (path.clone(), tops.as_named(&backup_path)));
        Ok::<_, Error>((
            if written.is_changed { FileStatus::Written(path) } else { FileStatus::UpToDate(path) },
            backup,
        ))
    };
    write_support_headers(&files, &directory, &tops, &mut result)?;
    for (written, file) in map_in_parallel(&files, write).into_iter().zip(files) {
        let (name, (status, backup)) = (name_of(&project.files[file.index]), written?);
        result.statuses.insert(name.clone().into(), status);
        result.backups.extend(backup);
        result.findings.push((name, file.translation.outcome.findings));
    }
    result.created.extend(missing_record_paths.iter().filter(|path| path.exists()).map(|path| tops.as_named(path)));
    Ok(result)
}

/// Makes the generated files include their support headers from the output directory.
fn link_support_directory(project: &mut Project<'_>, indices: &[usize], tops: &Tops, is_extension: bool) {
    let contexts = project.project_index.get_contexts_mut(&project.files, project.options);
    for &index in indices {
        let generated_path = tops.get_generated_path(&project.files[index].location, is_extension);
        let path = make_relative_path(parent(&generated_path), tops.real_output());
        let prefix = to_forward_slashes(&path).to_str_lossy().into_owned() + "/";
        contexts[index].path_to_root = Some(prefix.trim_prefix("./").trim_prefix("/").to_owned());
    }
}

fn write_support_headers(
    files: &[Linked],
    directory: &OutputDirectory,
    tops: &Tops,
    result: &mut Hipified,
) -> Result<(), Error> {
    let headers: BTreeSet<_> = files.iter().flat_map(|file| &file.translation.outcome.support).collect();
    for header in headers {
        let location = tops.real_output().join(header.path());
        let missing_paths = [parent(&location), &location].into_iter().filter(|path| !path.exists());
        result.created.extend(missing_paths.map(|path| tops.as_named(path)));
        let backup_path = directory.write_file(&location, header.file_text().as_bytes(), None)?.backup_path;
        result.backups.extend(backup_path.map(|path| (tops.as_named(&location), tops.as_named(&path))));
    }
    Ok(())
}

/// Assigns each listed file its initial status, and selects those to translate.
fn select(request: &Request, sources: &Sources<'_>, result: &mut Hipified) -> Result<Selection, Error> {
    let directories: Vec<PathBuf> =
        request.header_include_dirs.iter().map(|directory| sources.output.join(directory)).collect();
    let mut selection = Selection {
        include_folders: linked::filter_project_directories(&directories),
        translates_headers_separately: true,
        ..Selection::default()
    };
    let mut paths = sources.list(&sources.output)?;
    paths.retain(|path| !path.starts_with(sources.output.join(SUPPORT_DIRECTORY)));
    let are_output = map_in_parallel(&paths, |path| {
        may_be_generated(path.strip_prefix(&sources.output).unwrap_or(path)) && is_generated(path)
    });
    for (is_output, path) in are_output.into_iter().zip(paths) {
        result
            .statuses
            .insert(path.clone().into(), if is_output { FileStatus::Generated } else { FileStatus::Unchanged });
        selection.paths.extend((!is_output && !is_other_template(&path)).then_some(path));
    }
    Ok(selection)
}

/// Where a file's translation usually goes.
struct GeneratedFile {
    location: PathBuf,
    /// By the file's own text, whatever it includes.
    is_needed: bool,
    is_there: bool,
}

/// The generated files of this run, and the directories that hold them.
#[derive(Default)]
struct OutputPaths(FxHashSet<OsString>);

impl OutputPaths {
    /// Gives a generated file a name that no other file has.
    fn reserve(&mut self, generated_path: GeneratedFile, tops: &Tops, result: &mut Hipified) -> PathBuf {
        let (mut location, mut is_there) = (generated_path.location.clone(), generated_path.is_there);
        while (is_there && !is_generated(&location)) || !self.0.insert(location.clone().into()) {
            location = with_suffix(&location);
            is_there = location.exists();
        }
        if location != generated_path.location {
            result.taken.push((tops.as_named(&generated_path.location), tops.as_named(&location)));
        }
        let directories =
            location.ancestors().skip(1).take_while(|directory| self.0.insert(directory.into()) && !directory.exists());
        let new: Vec<&Path> = (!is_there).then_some(&*location).into_iter().chain(directories).collect();
        result.created.extend(new.into_iter().rev().map(|path| tops.as_named(path)));
        location
    }
}
