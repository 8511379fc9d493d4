//! A Python file's syntax tree.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Parser};

use crate::text::Span;

pub fn parse(text: &str) -> Option<tree_sitter::Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into()).expect("the grammar is built for this tree-sitter");
    parser.parse(text, None)
}

/// A named node. tree-sitter finds a parent by a search from the root, so it is stored.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub node: Node<'a>,
    parent_index: Option<usize>,
    /// The name of the field that the node is in its parent.
    pub field: &'a str,
}

pub struct Tree<'a> {
    pub text: &'a str,
    /// In source order, each parent before its children.
    pub items: Vec<Item<'a>>,
    identifiers: OnceCell<FxHashMap<&'a str, Vec<Item<'a>>>>,
}

impl<'a> Tree<'a> {
    pub fn new(tree: &'a tree_sitter::Tree, text: &'a str) -> Self {
        let (mut items, mut ancestors, mut cursor) = (Vec::new(), Vec::new(), tree.walk());
        loop {
            let node = cursor.node();
            if node.is_named() {
                let field = cursor.field_name().unwrap_or_default();
                items.push(Item { node, parent_index: ancestors.last().copied(), field });
                if cursor.goto_first_child() {
                    ancestors.push(items.len() - 1);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Self { text, items, identifiers: OnceCell::new() };
                }
                ancestors.pop();
            }
        }
    }

    pub fn get_parent(&self, item: Item<'a>) -> Option<Item<'a>> {
        item.parent_index.map(|index| self.items[index])
    }

    pub fn list_ancestors(&self, item: Item<'a>) -> impl Iterator<Item = Item<'a>> {
        std::iter::successors(self.get_parent(item), |&it| self.get_parent(it))
    }

    pub fn list_items(&self, kind: &str) -> impl Iterator<Item = Item<'a>> {
        self.items.iter().copied().filter(move |item| item.node.kind() == kind)
    }

    pub fn list_identifiers(&self, name: &str) -> impl Iterator<Item = Item<'a>> {
        let by_name = self.identifiers.get_or_init(|| {
            let mut by_name: FxHashMap<&str, Vec<Item<'a>>> = FxHashMap::default();
            self.list_items("identifier")
                .for_each(|item| by_name.entry(self.get_text(item.node)).or_default().push(item));
            by_name
        });
        by_name.get(name).into_iter().flatten().copied()
    }

    pub fn get_text(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    pub fn get_field_text(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.get_text(child))
    }

    /// Returns the last component of a call's function, such as `load` in `cpp_extension.load(…)`.
    pub fn get_callee_name(&self, call: Node<'_>) -> &'a str {
        self.get_field_text(call, "function").rsplit('.').next().unwrap_or_default()
    }
}

pub fn get_span(node: Node<'_>) -> Span {
    Span::new(node.start_byte(), node.end_byte())
}

/// Returns the named children of `node`, without comments.
pub fn list_children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// Returns the text between the quotes, if `node` is one string literal.
pub fn find_string_contents(node: Node<'_>) -> Option<Span> {
    let children = (node.kind() == "string").then(|| list_children(node))?;
    let span = (children.first()?.end_byte(), children.last()?.start_byte());
    (span.0 <= span.1).then(|| Span::new(span.0, span.1))
}
