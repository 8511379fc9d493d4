//! The state that all queries share. Each other file of this module adds the queries for one question.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::item_tree::{BaseClass, ItemTree, NameDeclarations, ScopePath, list_macros};
use super::name_filter::NameKey;
use super::{Answer, Headers, Type, UnknownReason};
use crate::mappings::Mappings;
use crate::syntax::{Block, Declaration, Fragment, Node, Source, SyntaxTree, Token, Tokens, dialect, work_limit};

/// Queries that nest deeper than this are `Unknown`, which bounds the recursion.
const MAX_QUERY_DEPTH: usize = 96;

/// A member of a namespace, class or enum.
pub(super) struct Item<'a> {
    pub declaration: Declaration<'a>,
    pub scope: ScopePath<'a>,
}

pub(super) struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    /// Returns the cached value or computes it. A query that depends on itself gets `cycle_value`.
    pub fn get_or_compute(&self, key: K, cycle_value: V, compute: impl FnOnce() -> V) -> V {
        if let Some(value) = self.0.borrow().get(&key) {
            return value.clone();
        }
        self.0.borrow_mut().insert(key.clone(), cycle_value);
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}

#[derive(Default)]
pub(super) struct Caches<'a> {
    item_trees: RefCell<FxHashMap<*const Source, ItemTree<'a>>>,
    items: Cache<&'a [u8], Rc<[Item<'a>]>>,
    syntax_trees: Cache<Token<'a>, Option<Node<'a>>>,
    pub header_macros: Cache<&'a [u8], Rc<[Declaration<'a>]>>,
    pub expansion_sites: Cache<Token<'a>, Rc<[Token<'a>]>>,
    pub using_directives: Cache<&'a [u8], Rc<[Token<'a>]>>,
    pub scopes: Cache<Token<'a>, ScopePath<'a>>,
    pub base_classes: Cache<Token<'a>, Rc<[BaseClass<'a>]>>,
    pub declared_types: Cache<Token<'a>, Answer<Type<'a>>>,
    pub values: Cache<Token<'a>, Option<i64>>,
    pub dependent_names: Cache<Token<'a>, bool>,
    pub references: Cache<Token<'a>, Rc<[Token<'a>]>>,
    pub execution_spaces: Cache<Token<'a>, Option<super::ExecutionSpace>>,
}

/// Answers questions about the names and expressions of one file.
pub struct SemanticModel<'a> {
    pub source: &'a Source,
    pub(super) mappings: &'a Mappings,
    pub(super) headers: Option<&'a Headers<'a>>,
    pub(super) caches: Caches<'a>,
    query_depth: Cell<usize>,
}

impl<'a> SemanticModel<'a> {
    /// Without `headers`, only the declarations of `source` are known.
    pub fn new(source: &'a Source, mappings: &'a Mappings, headers: Option<&'a Headers<'a>>) -> Self {
        Self { source, mappings, headers, caches: Caches::default(), query_depth: Cell::new(0) }
    }

    pub fn has_includers(&self) -> bool {
        self.headers.is_some_and(Headers::has_includers)
    }

    /// Runs a query that may recurse.
    pub(super) fn run_nested<T>(&self, query: impl FnOnce() -> Answer<T>) -> Answer<T> {
        if self.query_depth.get() == MAX_QUERY_DEPTH || !work_limit::charge_steps(8) {
            return Answer::Unknown(UnknownReason::TooComplex);
        }
        self.query_depth.update(|depth| depth + 1);
        let answer = query();
        self.query_depth.update(|depth| depth - 1);
        answer
    }

    pub(super) fn get_declarations(&self, source: &'a Source, name: &'a [u8]) -> Rc<NameDeclarations<'a>> {
        self.caches.item_trees.borrow_mut().entry(source).or_default().get_declarations(source, name)
    }

    /// Whether `source` declares `name` in any scope, or defines it as a macro.
    pub(super) fn is_declared_in(&self, source: &'a Source, name: &'a [u8]) -> bool {
        !self.get_declarations(source, name).is_empty() || list_macros(source, name).next().is_some()
    }

    /// Collects what `search` finds in each visible header that may contain `key`.
    pub(super) fn search_headers<T>(
        &self,
        key: NameKey,
        api_name: Option<&[u8]>,
        mut search: impl FnMut(&'a Source) -> Vec<T>,
    ) -> Vec<T> {
        let Some(headers) = self.headers else { return Vec::new() };
        let mut results = Vec::new();
        for (file, source) in headers.find_sources(key, api_name) {
            let mut file_results = search(source);
            if !file_results.is_empty() && headers.is_always_visible(file) {
                results.append(&mut file_results);
            }
        }
        results
    }

    /// Returns the non-local declarations of `name` in this file and its headers.
    pub(super) fn find_items(&self, name: &'a [u8]) -> Rc<[Item<'a>]> {
        self.caches.items.get_or_compute(name, Rc::default(), || {
            let list_items = |source| self.get_declarations(source, name).items.clone();
            let api_name = (dialect::is_built_in(name) || self.mappings.find_name(name).is_some()).then_some(name);
            let header_items = self.search_headers(NameKey::for_identifier(name), api_name, list_items);
            let declarations = list_items(self.source).into_iter().chain(header_items);
            declarations.map(|declaration| Item { declaration, scope: self.get_declaring_scope(declaration) }).collect()
        })
    }

    fn parse(&self, tokens: Tokens<'a>, fragment: Fragment) -> Option<Node<'a>> {
        SyntaxTree::parse(tokens, fragment, &|name| self.is_type(name))
    }

    /// Parses `tokens` as one expression.
    pub fn parse_expression(&self, tokens: Tokens<'a>) -> Answer<Node<'a>> {
        match self.parse(tokens, Fragment::Expression).map(|root| find_exact_node(&root, tokens)) {
            Some(Some(node)) => Answer::Known(node),
            Some(None) => Answer::Unknown(UnknownReason::SyntaxError),
            None => Answer::Unknown(UnknownReason::TooComplex),
        }
    }

    /// Returns the innermost node around `token`, in a tree of the statement that contains it.
    pub fn find_node(&self, token: Token<'a>) -> Answer<Node<'a>> {
        let is_nested = |open: &Token<'a>| matches!(Block::at(*open), None | Some(Block::Initializer));
        let anchor = token.ancestors().take_while(is_nested).last().unwrap_or(if token.other_end() < token {
            token.other_end()
        } else {
            token
        });
        let mut first = anchor.statement_start();
        while first.is_any(&["else", "do"]) {
            first = first.next();
        }
        let parse = || self.parse(first.to(anchor.simple_statement_end()), Fragment::Statement);
        match self.caches.syntax_trees.get_or_compute(first, None, parse).map(|root| root.find_leaf(token)) {
            Some(node) if node.has_error() || node.parent().is_none() => Answer::Unknown(UnknownReason::SyntaxError),
            Some(node) => Answer::Known(node),
            None => Answer::Unknown(UnknownReason::TooComplex),
        }
    }
}

/// Returns the node that spans exactly `tokens`.
fn find_exact_node<'a>(root: &Node<'a>, tokens: Tokens<'a>) -> Option<Node<'a>> {
    let leaf = root.find_leaf(tokens.last);
    let node =
        std::iter::once(leaf.clone()).chain(leaf.ancestors()).find(|node| node.tokens().first == tokens.first)?;
    (node != *root && !node.has_error()).then_some(node)
}
