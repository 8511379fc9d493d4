//! The `include` graph of a project's Makefiles, which share their variables.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::texts::BuildTexts;
use crate::build_files::{self, Kind};
use crate::project::file::{ProjectFile, detect_build_kind};
use crate::project::paths::{joined, parent};

type Edges = FxHashMap<usize, Vec<usize>>;

/// Files are identified by their index in the project.
#[derive(Default)]
pub struct MakefileGraph {
    includes: Edges,
    includers: Edges,
    indices: FxHashMap<Box<Path>, usize>,
    /// The contents, before translation, of the files that have an edge.
    contents: FxHashMap<usize, Vec<u8>>,
}

impl MakefileGraph {
    pub fn build(files: &[ProjectFile], texts: BuildTexts) -> Self {
        let mut graph = Self::default();
        let mut by_name: FxHashMap<&OsStr, Vec<usize>> = FxHashMap::default();
        let mut fragments = Vec::new();
        for (index, bytes) in texts {
            let file = &files[index];
            if detect_build_kind(&file.path) == Some(Kind::Make) {
                let name = file.location.file_name().unwrap_or_default();
                graph.indices.insert(file.location.as_path().into(), index);
                graph.contents.insert(index, bytes);
                by_name.entry(name).or_default().push(index);
                if file.location.extension().is_some() {
                    fragments.push(index);
                }
            }
        }
        for (&index, bytes) in &graph.contents {
            let directory = parent(&files[index].location);
            for path in build_files::find_makefile_includes(bytes) {
                let name = Path::new(&path).file_name().unwrap_or_default();
                let targets = match graph.indices.get(&*joined(directory, Path::new(&path))) {
                    Some(&target) => vec![target],
                    // A computed name can be that of any fragment below the including file.
                    None if name.to_string_lossy().contains(['$', '*', ')']) => fragments
                        .iter()
                        .copied()
                        .filter(|&other| files[other].location.starts_with(directory))
                        .collect(),
                    None => find_nearest(by_name.get(name).map_or_default(Vec::as_slice), index, files),
                };
                for target in targets {
                    graph.includes.entry(index).or_default().push(target);
                    graph.includers.entry(target).or_default().push(index);
                }
            }
        }
        graph.contents.retain(|index, _| graph.includes.contains_key(index) || graph.includers.contains_key(index));
        graph
    }

    /// The other files that one run of `make` can read together with the file at `location`.
    pub fn find_related(&self, location: &Path) -> BTreeSet<usize> {
        let Some(&index) = self.indices.get(location) else { return BTreeSet::new() };
        let mut related = find_reachable(find_reachable(BTreeSet::from([index]), &self.includers), &self.includes);
        related.remove(&index);
        related
    }

    pub fn get_contents(&self, index: usize) -> &[u8] {
        &self.contents[&index]
    }
}

/// The candidates whose paths have the longest common prefix with the includer's.
fn find_nearest(candidates: &[usize], includer: usize, files: &[ProjectFile]) -> Vec<usize> {
    let count_common_components = |index: usize| {
        files[index].location.iter().zip(&files[includer].location).take_while(|(left, right)| left == right).count()
    };
    let others = || candidates.iter().copied().filter(|&index| index != includer);
    let maximum = others().map(count_common_components).max();
    others().filter(|&index| Some(count_common_components(index)) == maximum).collect()
}

fn find_reachable(mut indices: BTreeSet<usize>, edges: &Edges) -> BTreeSet<usize> {
    let mut pending: Vec<usize> = indices.iter().copied().collect();
    while let Some(index) = pending.pop() {
        pending.extend(edges.get(&index).into_iter().flatten().filter(|&&next| indices.insert(next)));
    }
    indices
}
