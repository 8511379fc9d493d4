//! Translates sources with the headers that they reach, and keeps their includes right when files move.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::vendored::find_hip_aware_files;

use crate::output::Access;
use crate::project::index::Edge;
use crate::project::paths::{make_relative_path, to_forward_slashes};
use crate::project::{Error, Project, ProjectFile, Role, Translation, map_in_parallel};
use crate::semantic::Language;
use crate::text::Span;

/// An include of a translated text that leads to one of the project's files.
struct Link {
    /// The header's name with its quotes or brackets.
    span: Span,
    target: usize,
}

/// A translated file, with its index among the project's files.
pub struct Linked {
    pub index: usize,
    pub translation: Translation,
    links: Vec<Link>,
}

/// Leaves out the directories of PyTorch and ROCm, whose headers are never a project's own.
pub fn filter_project_directories(directories: &[PathBuf]) -> Vec<PathBuf> {
    let is_installed =
        |directory: &Path| ["ATen/ATen.h", "hip/hip_version.h"].iter().any(|key| directory.join(key).exists());
    directories
        .iter()
        .filter_map(|directory| directory.canonicalize().ok())
        .filter(|directory| !is_installed(directory))
        .collect()
}

/// Returns the indices of the selected files, whether named or included, except vendored libraries that support HIP.
pub fn select(
    project: &mut Project<'_>,
    root: &Path,
    is_selected: impl Fn(&ProjectFile) -> bool,
) -> Result<Vec<usize>, Error> {
    if let Some(error) = project.errors.pop() {
        return Err(error);
    }
    let is_vendored = find_hip_aware_files(project, root);
    let indices: Vec<usize> =
        (0..project.files.len()).filter(|&index| !is_vendored[index] && is_selected(&project.files[index])).collect();
    for &index in &indices {
        if project.files[index].role == Role::Context {
            project.files[index].role = Role::Source(Language::Header);
        }
    }
    project.may_replace_sources = false;
    Ok(indices)
}

pub fn translate(project: &Project<'_>, indices: &[usize]) -> Result<Vec<Linked>, Error> {
    let link = |&index: &usize| {
        let translation = project.translate_file(index)?;
        let edges: Vec<Edge<'_>> = project.project_index.get_includes(index).collect();
        Ok(Linked { index, links: find_links(&translation, &edges), translation })
    };
    map_in_parallel(indices, link).into_iter().collect()
}

/// Finds the input's own includes in its translation.
fn find_links(translation: &Translation, edges: &[Edge<'_>]) -> Vec<Link> {
    let offsets: Vec<usize> = edges.iter().map(|edge| edge.line.offset).collect();
    let make_link = |(Edge { target, line }, offset): (&Edge<'_>, Option<usize>)| {
        let span = Span::new(offset?, offset? + line.path.len() + "<>".len());
        let is_intact = matches!(translation.output().get(span.range())?, [_, path @ .., _] if path == line.path);
        is_intact.then_some(Link { span, target: *target })
    };
    edges.iter().zip(translation.outcome.source_map.find_output_offsets(&offsets)).filter_map(make_link).collect()
}

/// Marks every file that includes a marked one, directly or not. `marks` has one entry a project file.
pub fn mark_includers(linked: &[Linked], marks: &mut [bool]) {
    let mut includers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for file in linked {
        file.links.iter().for_each(|link| includers.entry(link.target).or_default().push(file.index));
    }
    let mut pending: Vec<usize> = (0..marks.len()).filter(|&index| marks[index]).collect();
    while let Some(header) = pending.pop() {
        let above = includers.remove(&header).unwrap_or_default();
        pending.extend(above.into_iter().filter(|&index| !std::mem::replace(&mut marks[index], true)));
    }
}

impl Linked {
    /// The access rights for the translated file.
    pub fn read_access(&self, project: &Project<'_>) -> Access {
        Access::read_for_generated_file(&project.files[self.index].location, &self.translation.metadata)
    }

    /// Returns the translation for a tree in which each project file is at `locations[index]`.
    pub fn render_for_layout(&self, project: &Project<'_>, locations: &[PathBuf]) -> Vec<u8> {
        let source = self.translation.output();
        let (mut text, mut copied) = (Vec::with_capacity(source.len() + 256), 0);
        for link in &self.links {
            let written = &source[link.span.range()];
            text.extend(&source[copied..link.span.start]);
            text.extend(self.rewrite_include(written, link.target, project, locations).as_deref().unwrap_or(written));
            copied = link.span.end;
        }
        text.extend(&source[copied..]);
        text
    }

    /// `None` when the name as written still leads to the file.
    fn rewrite_include(
        &self,
        written: &[u8],
        target: usize,
        project: &Project<'_>,
        locations: &[PathBuf],
    ) -> Option<Vec<u8>> {
        let (old, new) = (&project.files[target].location, &locations[target]);
        let (old_directory, new_directory) =
            (project.files[self.index].location.parent()?, locations[self.index].parent()?);
        if old == new && old_directory == new_directory {
            return None;
        }
        let [open, name @ .., close] = written else { return None };
        let name = name.to_path().ok()?;
        let is_sibling = *open == b'"' && old_directory.join(name).exists();
        if old == new && !is_sibling {
            return None;
        }
        let mut searched = project.selection.include_folders.iter().filter(|_| !is_sibling);
        let on_path = searched
            .find(|directory| directory.join(name) == *old)
            .and_then(|directory| new.strip_prefix(directory).ok());
        Some(match on_path {
            Some(path) => [&[*open], &*to_forward_slashes(path), &[*close]].concat(),
            None => [b"\"", &*to_forward_slashes(&make_relative_path(new_directory, new)), b"\""].concat(),
        })
    }
}
