//! Which files' declarations are visible in a file. Headers are loaded when a lookup needs them.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::name_filter::{NameFilter, NameKey};
use super::visited_set::VisitedSet;
use crate::syntax::Source;

/// Files are identified by index.
#[derive(Default)]
pub struct IncludeGraph {
    pub(super) includers: Vec<Vec<usize>>,
    pub(super) included: Vec<Vec<usize>>,
    pub(super) name_filters: Vec<Arc<NameFilter>>,
    /// The macros of all files.
    pub(super) macro_filter: NameFilter,
    /// For each mapped name that the project declares itself, the files that do, in order.
    pub(super) declared_api_names: FxHashMap<Vec<u8>, Vec<usize>>,
    /// For each file, the result of [`Self::find_dependents`], sorted.
    pub(super) dependents: Vec<OnceLock<Vec<usize>>>,
}

impl IncludeGraph {
    /// Extends `visited` to the files that are always compiled together with one of its members: their includers, and
    /// the headers that only those include. One tree may contain many unrelated programs.
    pub(super) fn find_dependents<'v>(&self, visited: &'v mut VisitedSet) -> &'v [usize] {
        let is_always_with =
            |visited: &VisitedSet, header: usize| self.includers[header].iter().all(|&includer| visited.has(includer));
        &visited.follow_all(&self.includers).follow(&self.included, is_always_with).members
    }

    pub fn is_included(&self, file: usize) -> bool {
        !self.includers[file].is_empty()
    }
}

pub(super) struct VisibleFile {
    index: usize,
    /// Whether the current file includes it, directly or not. Otherwise one of the current file's includers does.
    is_included: bool,
    source: OnceCell<Option<Arc<Source>>>,
}

/// The other files that a lookup from one file searches.
pub struct Headers<'h> {
    graph: &'h IncludeGraph,
    file: usize,
    load_source: &'h dyn Fn(usize) -> Option<Arc<Source>>,
    visible_files: OnceCell<Vec<VisibleFile>>,
    /// The files of every translation unit that contains this one.
    unit_files: OnceCell<Vec<usize>>,
}

impl<'h> Headers<'h> {
    pub fn new(graph: &'h IncludeGraph, file: usize, load_source: &'h dyn Fn(usize) -> Option<Arc<Source>>) -> Self {
        Self { graph, file, load_source, visible_files: OnceCell::new(), unit_files: OnceCell::new() }
    }

    /// Returns the files that this one includes, then the rest of one translation unit that includes it.
    fn list_files(&self) -> Vec<VisibleFile> {
        let (mut files, mut seen) = (Vec::<VisibleFile>::new(), FxHashSet::from_iter([self.file]));
        let (mut root, mut roots) = (Some(self.file), FxHashSet::default());
        while let Some(start) = root.filter(|start| roots.insert(*start)) {
            let mut pending = vec![start];
            let mut add_file = |index| {
                let is_new = seen.insert(index);
                if is_new {
                    files.push(VisibleFile { index, is_included: start == self.file, source: OnceCell::new() });
                }
                is_new
            };
            add_file(start);
            while let Some(includer) = pending.pop() {
                pending.extend(self.graph.included[includer].iter().filter(|&&header| add_file(header)));
            }
            root = self.graph.includers[start].first().copied();
        }
        files
    }

    pub(super) fn has_includers(&self) -> bool {
        self.graph.is_included(self.file)
    }

    /// Whether any file of the project may define the macro with `key`.
    pub(super) fn may_define_macro(&self, key: NameKey) -> bool {
        self.graph.macro_filter.may_contain(key)
    }

    /// Whether another file of a translation unit that contains this one may contain `key`.
    pub(super) fn may_be_used_elsewhere(&self, key: NameKey) -> bool {
        let files = self.unit_files.get_or_init(|| {
            let mut visited = VisitedSet::new(self.graph.includers.len());
            visited.reset([self.file]).follow_all(&self.graph.includers).follow_all(&self.graph.included);
            visited.members
        });
        crate::syntax::work_limit::charge_steps(files.len() / 8);
        files.iter().any(|&file| file != self.file && self.graph.name_filters[file].may_contain(key))
    }

    pub(super) fn declares_api_name(&self, name: &[u8]) -> bool {
        self.graph.declared_api_names.contains_key(name)
    }

    /// Loads the files that may contain `key`. With `api_name`, only those that declare that mapped name.
    pub(super) fn find_sources(
        &self,
        key: NameKey,
        api_name: Option<&[u8]>,
    ) -> impl Iterator<Item = (&VisibleFile, &Source)> {
        let declarers = api_name.map(|name| self.graph.declared_api_names.get(name).map_or(&[][..], Vec::as_slice));
        let files = if declarers.is_some_and(<[usize]>::is_empty) {
            &[][..]
        } else {
            self.visible_files.get_or_init(|| self.list_files())
        };
        crate::syntax::work_limit::charge_steps(files.len() / 8);
        let candidates = files.iter().filter(move |file| {
            self.graph.name_filters[file.index].may_contain(key)
                && declarers.is_none_or(|declarers| declarers.binary_search(&file.index).is_ok())
        });
        candidates
            .filter_map(|file| Some((file, file.source.get_or_init(|| (self.load_source)(file.index)).as_deref()?)))
    }

    /// Whether every translation unit that contains the current file contains `file`.
    pub(super) fn is_always_visible(&self, file: &VisibleFile) -> bool {
        let list_dependents = || {
            let mut visited = VisitedSet::new(self.graph.includers.len());
            let mut dependents = self.graph.find_dependents(visited.reset([file.index])).to_vec();
            dependents.sort_unstable();
            dependents
        };
        file.is_included
            || self.graph.dependents[file.index].get_or_init(list_dependents).binary_search(&self.file).is_ok()
    }
}
