//! The project's `.cu` files, indexed to resolve the paths that build files and includes contain.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceStatus {
    Renamed,
    /// Only the `.hip` file exists, as after an interrupted run.
    AlreadyRenamed,
    /// Keeps its `.cu` name: it is excluded, or generated from a template.
    Preserved,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    Source(SourceStatus),
    /// Matches both a renamed and a preserved file.
    Ambiguous,
    Missing,
}

/// All paths are absolute, and end in `.cu`.
#[derive(Default)]
pub struct SourceIndex {
    by_lowercase_name: FxHashMap<String, Vec<PathBuf>>,
    statuses: FxHashMap<PathBuf, SourceStatus>,
    /// Indexed by `SourceStatus`.
    by_status: [BTreeSet<PathBuf>; 3],
}

fn to_lowercase(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

impl SourceIndex {
    /// The first status of a path takes precedence.
    pub fn insert(&mut self, path: PathBuf, status: SourceStatus) {
        if !self.statuses.contains_key(&path) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            self.by_lowercase_name.entry(name).or_default().push(path.clone());
            self.by_status[status as usize].insert(path.clone());
            self.statuses.insert(path, status);
        }
    }

    pub fn contains_name(&self, name: &str) -> bool {
        self.by_lowercase_name.contains_key(&name.to_lowercase())
    }

    pub fn get_status(&self, path: &Path) -> Option<SourceStatus> {
        self.statuses.get(path).copied()
    }

    /// The first source with `status` below `directory`. An empty path selects the whole project.
    pub fn find_below(&self, directory: &Path, status: SourceStatus) -> Option<&Path> {
        let first = self.by_status[status as usize].range(directory.to_owned()..).next()?;
        first.starts_with(directory).then_some(first)
    }

    /// Resolves a path whose base directory is unknown. Prefers the same letter case, then files below `directory`.
    pub fn resolve_suffix(&self, directory: &Path, path: &Path) -> Resolution {
        let suffix: PathBuf = path.components().skip_while(|part| !matches!(part, Component::Normal(_))).collect();
        let lowercase_suffix = to_lowercase(&suffix);
        let name = lowercase_suffix.file_name().unwrap_or_default().to_string_lossy();
        let candidates = self.by_lowercase_name.get(&*name).into_iter().flatten();
        let matches = candidates.filter(|candidate| to_lowercase(candidate).ends_with(&lowercase_suffix));
        let ranked: Vec<_> = matches
            .map(|source| ((source.ends_with(&suffix), source.starts_with(directory)), self.statuses[source]))
            .collect();
        let best_rank = ranked.iter().map(|(rank, _)| *rank).max();
        let has_status = |status| best_rank.is_some_and(|rank| ranked.contains(&(rank, status)));
        match [SourceStatus::Renamed, SourceStatus::Preserved, SourceStatus::AlreadyRenamed].map(has_status) {
            [true, true, _] => Resolution::Ambiguous,
            [true, ..] => Resolution::Source(SourceStatus::Renamed),
            [_, true, _] => Resolution::Source(SourceStatus::Preserved),
            [.., true] => Resolution::Source(SourceStatus::AlreadyRenamed),
            _ => Resolution::Missing,
        }
    }
}
