//! Derives each [`FileContext`] by propagating the files' summaries along the include graph. Whether a file is CUDA,
//! HIP or neither is decided here.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::name_filter::NameFilter;
use super::visited_set::VisitedSet;
use super::{BuildRequirements, FileContext, FileSummary, IncludeGraph, IncludeLine, Language, Property};

/// Includes nested deeper than this are not searched for the runtime header.
const MAX_INCLUDE_DEPTH: usize = 200;

pub struct GraphNode<'a> {
    pub summary: &'a FileSummary,
    pub language: Language,
    /// Files with the same number are in the same directory.
    pub directory: usize,
    /// For each of the summary's includes, the project file that it names.
    pub targets: &'a [Option<usize>],
}

impl GraphNode<'_> {
    fn includes(&self) -> impl Iterator<Item = (&IncludeLine, Option<usize>)> {
        self.summary.includes.iter().zip(self.targets.iter().copied())
    }

    fn foreign_includes(&self) -> impl Iterator<Item = &IncludeLine> {
        self.includes().filter(|(_, target)| target.is_none()).map(|(line, _)| line)
    }

    fn count_cuda_evidence(&self) -> usize {
        let is_cuda_only = |line: &&IncludeLine| line.is_toolkit_header && !line.path.starts_with(b"thrust/");
        self.summary.cuda_name_count + self.foreign_includes().filter(is_cuda_only).count()
    }

    fn count_hip_evidence(&self) -> usize {
        self.summary.hip_name_count + self.summary.includes.iter().filter(|line| line.is_hip).count()
    }

    /// Whether only a GPU compiler accepts it, whatever its name.
    fn is_gpu_unit(&self) -> bool {
        self.language == Language::Cuda || self.summary.needs_gpu_compiler
    }

    fn is_cuda(&self) -> bool {
        self.count_cuda_evidence() >= self.count_hip_evidence().max(1)
    }
}

struct Graph<'a> {
    nodes: &'a [GraphNode<'a>],
    edges: &'a IncludeGraph,
}

pub struct ProjectAnalysis {
    /// One for each file.
    pub contexts: Vec<FileContext>,
    pub include_graph: IncludeGraph,
    /// Each file that propagates its required includes, with the files that receive them.
    pub include_receivers: Vec<(usize, Vec<usize>)>,
}

/// With `is_built_for_hip`, the build selects no HIP back end of the sources by itself.
pub fn analyze_project(nodes: &[GraphNode<'_>], is_built_for_hip: bool) -> ProjectAnalysis {
    let include_graph = build_include_graph(nodes);
    let graph = Graph { nodes, edges: &include_graph };
    let make_context = |node: &GraphNode<'_>| FileContext {
        language: node.language,
        tests_for_amd: node.summary.tests_for_amd,
        project_includes: node.includes().filter(|(_, target)| target.is_some()).map(|(line, _)| line.offset).collect(),
        ..FileContext::default()
    };
    let mut contexts: Vec<FileContext> = nodes.iter().map(make_context).collect();
    let mut visited = VisitedSet::new(nodes.len());
    graph.propagate_properties(&mut contexts, &mut visited);
    graph.classify(&mut contexts, &mut visited);
    graph.assign_runtime_includes(&mut contexts, &mut visited);
    graph.propagate_requirements(&mut contexts);
    let needs_switch = |context: &FileContext| context.iter().any(|it| matches!(it, Property::RequiresSwitch(_)));
    let has_shared_cuda = nodes.iter().zip(&contexts).any(|(node, context)| node.is_cuda() && needs_switch(context));
    contexts.iter_mut().for_each(|context| context.defines_switches = is_built_for_hip || has_shared_cuda);
    let include_receivers = graph.find_include_receivers(&mut contexts, &mut visited);
    ProjectAnalysis { contexts, include_graph, include_receivers }
}

fn build_include_graph(nodes: &[GraphNode<'_>]) -> IncludeGraph {
    let mut graph = IncludeGraph { includers: vec![Vec::new(); nodes.len()], ..IncludeGraph::default() };
    graph.macro_filter = NameFilter::merge_macros(nodes.iter().map(|node| &*node.summary.name_filter));
    for (file, node) in nodes.iter().enumerate() {
        let targets = graph.included.push_mut(node.targets.iter().flatten().copied().collect());
        targets.iter().for_each(|&target| graph.includers[target].push(file));
        graph.name_filters.push(Arc::clone(&node.summary.name_filter));
        graph.dependents.push(Default::default());
        for name in &node.summary.declared_api_names {
            graph.declared_api_names.entry(name.clone()).or_default().push(file);
        }
    }
    graph
}

/// What comes first when a file is read from the root.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstItem {
    Nothing,
    Runtime,
    /// Code or a macro that the runtime header has to precede.
    RequiredInclude,
}

impl Graph<'_> {
    fn files(&self, predicate: impl Fn(&GraphNode<'_>) -> bool) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&file| predicate(&self.nodes[file]))
    }

    fn propagate_properties(&self, contexts: &mut [FileContext], visited: &mut VisitedSet) {
        let mut sources: BTreeMap<Property, Vec<usize>> = BTreeMap::new();
        let mut directories: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (file, node) in self.nodes.iter().enumerate() {
            let included =
                node.foreign_includes().flat_map(|line| &line.brings).map(|header| Property::Includes(header.clone()));
            for property in node.summary.properties.iter().cloned().chain(included) {
                sources.entry(property).or_default().push(file);
            }
            directories.entry(node.directory).or_default().push(file);
        }
        for (property, files) in sources {
            let reached = if matches!(property, Property::Mentions(_)) {
                // A value may cross translation units, and a program's units mostly share a directory.
                let mut near: Vec<usize> = visited
                    .reset(files)
                    .follow_all(&self.edges.includers)
                    .members
                    .iter()
                    .map(|&file| self.nodes[file].directory)
                    .collect();
                near.sort_unstable();
                near.dedup();
                &visited
                    .reset(near.iter().flat_map(|directory| &directories[directory]).copied())
                    .follow_all(&self.edges.included)
                    .members
            } else {
                self.edges.find_dependents(visited.reset(files))
            };
            let property = Arc::new(property);
            reached.iter().for_each(|&file| contexts[file].properties.push(Arc::clone(&property)));
        }
    }

    fn classify(&self, contexts: &mut [FileContext], visited: &mut VisitedSet) {
        for &file in
            &visited.reset(self.files(|node| node.language == Language::C)).follow_all(&self.edges.included).members
        {
            contexts[file].is_c = true;
        }
        let for_gpu = self
            .files(|node| node.is_gpu_unit() || (node.language == Language::Header && node.summary.has_device_code));
        for &file in &visited.reset(for_gpu).follow_all(&self.edges.included).members {
            contexts[file].gpu_compiled = true;
        }

        // A file with no names of either platform goes with its includers, or else with its headers.
        let is_undecided = |_: &VisitedSet, file: usize| {
            self.nodes[file].count_cuda_evidence() + self.nodes[file].count_hip_evidence() == 0
        };
        let mut cuda = VisitedSet::new(self.nodes.len());
        cuda.reset(self.files(|node| node.is_cuda())).follow(&self.edges.included, is_undecided);
        visited.reset(self.files(|node| node.count_hip_evidence() > 0 && !node.is_cuda()));
        visited.follow(&self.edges.includers, is_undecided).follow(&self.edges.included, is_undecided);
        for &file in &visited.members {
            contexts[file].written_for_hip = !cuda.has(file);
        }
        for &file in self.edges.find_dependents(visited.reset(self.files(|node| node.summary.ports_names))) {
            contexts[file].written_for_hip = true;
        }
    }

    fn propagate_requirements(&self, contexts: &mut [FileContext]) {
        let mut pending = Vec::new();
        for (file, node) in self.nodes.iter().enumerate() {
            let headers =
                node.foreign_includes().filter(|line| line.is_toolkit_header || line.path.starts_with(b"thrust/"));
            let own = BuildRequirements {
                discards_status: node.summary.discards_status,
                includes_gcc_header: node.foreign_includes().any(|it| matches!(&it.path[..], b"omp.h" | b"quadmath.h")),
                ..BuildRequirements::default()
            };
            pending.push((file, headers.fold(own, |all, line| all | BuildRequirements::for_header(&line.path))));
        }
        while let Some((file, requirements)) = pending.pop() {
            let merged = contexts[file].requirements | requirements;
            if std::mem::replace(&mut contexts[file].requirements, merged) != merged {
                pending.extend(self.edges.includers[file].iter().map(|&includer| (includer, merged)));
            }
        }
    }

    fn find_first_item(&self, file: usize, known: &mut [Option<FirstItem>], depth: usize) -> FirstItem {
        if let Some(first_item) = known[file].or((depth > MAX_INCLUDE_DEPTH).then_some(FirstItem::Nothing)) {
            return first_item;
        }
        known[file] = Some(FirstItem::Nothing);
        let summary = self.nodes[file].summary;
        let required_include = summary.first_runtime_use.into_iter().chain(summary.first_risky_macro).min();
        let earlier = self.nodes[file]
            .includes()
            .take_while(|(line, _)| required_include.is_none_or(|required_include| line.offset < required_include));
        let mut first_items = earlier.map(|(line, target)| {
            let first_item = match target {
                Some(header) => self.find_first_item(header, known, depth + 1),
                None if line.brings_runtime() => FirstItem::Runtime,
                None => FirstItem::Nothing,
            };
            if first_item == FirstItem::Runtime && !line.unconditional { FirstItem::Nothing } else { first_item }
        });
        let found = first_items.find(|first_item| *first_item != FirstItem::Nothing);
        *known[file].insert(found.unwrap_or(if required_include.is_some() {
            FirstItem::RequiredInclude
        } else {
            FirstItem::Nothing
        }))
    }

    /// nvcc reads the runtime header ahead of each `.cu` file. Other files get it only if nothing else can bring it.
    fn assign_runtime_includes(&self, contexts: &mut [FileContext], visited: &mut VisitedSet) {
        let mut with_toolkit = VisitedSet::new(self.nodes.len());
        let has_toolkit =
            |node: &GraphNode<'_>| node.foreign_includes().any(|line| line.is_toolkit_header || line.is_hip);
        with_toolkit.reset(self.files(has_toolkit)).follow_all(&self.edges.includers);
        visited
            .reset(self.files(|node| node.summary.first_runtime_use.is_some() || has_toolkit(node)))
            .follow_all(&self.edges.includers);
        let mut first_items = vec![None; self.nodes.len()];
        let mut under_toolkit = VisitedSet::new(self.nodes.len());
        under_toolkit.reset(with_toolkit.members.iter().copied()).follow_all(&self.edges.included);
        for (file, node) in self.nodes.iter().enumerate() {
            contexts[file].sees_toolkit = contexts[file].gpu_compiled || under_toolkit.has(file);
            let is_first =
                self.edges.includers[file].is_empty() || node.language == Language::Cuda && !self.is_nested(file);
            contexts[file].adds_runtime = match (is_first && !contexts[file].written_for_hip, node.is_gpu_unit()) {
                (false, _) => false,
                (true, true) => {
                    visited.has(file) && self.find_first_item(file, &mut first_items, 0) != FirstItem::Runtime
                }
                (true, false) => {
                    node.summary.first_unconditional_runtime_use.is_some()
                        && node.summary.cuda_name_count > 0
                        && !with_toolkit.has(file)
                }
            };
        }
    }

    fn is_nested(&self, file: usize) -> bool {
        let nests = |&includer: &usize| {
            self.nodes[includer].includes().any(|(line, target)| line.nested && target == Some(file))
        };
        self.edges.includers[file].iter().any(nests)
    }

    fn find_include_receivers(
        &self,
        contexts: &mut [FileContext],
        visited: &mut VisitedSet,
    ) -> Vec<(usize, Vec<usize>)> {
        let nested =
            self.nodes.iter().flat_map(GraphNode::includes).filter_map(|(line, target)| target.filter(|_| line.nested));
        visited.reset(nested).follow_all(&self.edges.included);
        for (file, node) in self.nodes.iter().enumerate() {
            let has_no_cuda = node.language == Language::Header
                && node.summary.first_unconditional_runtime_use.is_none()
                && node.count_cuda_evidence() == 0;
            let has_toolkit_includes =
                node.foreign_includes().any(|line| line.is_toolkit_header) && !self.is_nested(file);
            contexts[file].propagates_includes =
                !self.edges.includers[file].is_empty() && !has_toolkit_includes && (has_no_cuda || visited.has(file));
        }
        let senders = (0..contexts.len())
            .filter(|&file| contexts[file].propagates_includes && self.nodes[file].summary.may_need_includes);
        let receivers = |sender: usize| {
            let propagates = |file: usize| contexts[file].propagates_includes;
            let through = visited.reset([sender]).follow(&self.edges.includers, |_, file| propagates(file));
            let includers = through.members.iter().flat_map(|&file| &self.edges.includers[file]);
            // A header that knows nothing of CUDA needs only what nvcc would have given it.
            let is_aware = self.nodes[sender].summary.first_runtime_use.is_some();
            let receives = |file: usize| {
                !propagates(file) && (is_aware || (contexts[file].gpu_compiled && !contexts[file].written_for_hip))
            };
            (sender, includers.copied().filter(|&file| receives(file)).collect())
        };
        senders.map(receivers).filter(|(_, receivers): &(usize, Vec<usize>)| !receivers.is_empty()).collect()
    }
}
