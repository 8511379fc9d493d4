//! A data-flow graph, which propagates each consumer's sinks to the text that flows into it.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::sinks::Sinks;

/// Maps the sinks of a consumer to those of the text that flows into it.
pub type Transfer = fn(Sinks) -> Sinks;

pub const COPY: Transfer = |sinks| sinks;

pub struct FlowGraph<N> {
    sinks: FxHashMap<N, Sinks>,
    /// For each consumer, the nodes that flow into it.
    sources: FxHashMap<N, Vec<(N, Transfer)>>,
}

impl<N> Default for FlowGraph<N> {
    fn default() -> Self {
        Self { sinks: FxHashMap::default(), sources: FxHashMap::default() }
    }
}

impl<N: Copy + Eq + Hash> FlowGraph<N> {
    pub fn reserve(&mut self, node_count: usize) {
        self.sinks.reserve(node_count);
        self.sources.reserve(node_count / 2);
    }

    pub fn add_sinks(&mut self, node: impl Into<N>, sinks: Sinks) {
        *self.sinks.entry(node.into()).or_default() |= sinks;
    }

    pub fn add_edge(&mut self, source: impl Into<N>, consumer: N, transfer: Transfer) {
        self.sources.entry(consumer).or_default().push((source.into(), transfer));
    }

    pub fn get_sinks(&self, node: impl Into<N>) -> Sinks {
        self.sinks.get(&node.into()).copied().unwrap_or_default()
    }

    /// Iterates to a fixed point.
    pub fn propagate(&mut self) {
        let mut pending: Vec<N> = self.sinks.keys().copied().collect();
        while let Some(consumer) = pending.pop() {
            let sinks = self.sinks[&consumer];
            for &(source, transfer) in self.sources.get(&consumer).into_iter().flatten() {
                let source_sinks = self.sinks.entry(source).or_default();
                if *source_sinks | transfer(sinks) != *source_sinks {
                    *source_sinks |= transfer(sinks);
                    pending.push(source);
                }
            }
        }
    }
}
