//! Which files must be replaced together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::project::Project;
use crate::project::paths::parent;

/// The files whose translation may depend on a file in `locations`, or the reverse. Facts propagate through includes
/// and within a directory, so these are the files in all directories that includes connect to those of `locations`.
pub fn find_related_files<'p>(project: &'p Project<'_>, locations: &HashSet<PathBuf>) -> HashSet<&'p Path> {
    if locations.is_empty() {
        return HashSet::new();
    }
    let get_directory = |index: usize| parent(&project.files[index].location);
    let mut neighbors: HashMap<&Path, Vec<&Path>> = HashMap::new();
    for index in 0..project.files.len() {
        for edge in project.project_index.get_includes(index) {
            neighbors.entry(get_directory(index)).or_default().push(get_directory(edge.target));
            neighbors.entry(get_directory(edge.target)).or_default().push(get_directory(index));
        }
    }
    let mut pending: Vec<&Path> = locations.iter().map(|location| parent(location)).collect();
    let mut visited = HashSet::new();
    while let Some(directory) = pending.pop() {
        if visited.insert(directory) {
            pending.extend(neighbors.get(directory).into_iter().flatten());
        }
    }
    project.files.iter().map(|file| &*file.location).filter(|location| visited.contains(parent(location))).collect()
}
