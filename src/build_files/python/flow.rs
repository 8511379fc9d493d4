//! Data-flow analysis: the consumers that a list of flags can reach.
//!
//! The analysis ignores scopes and the order of statements, so a list reaches every use of a variable of that name.

use rustc_hash::FxHashMap;

use super::tree::{Item, Tree};

/// Expressions that pass on the elements of their operands.
const TRANSPARENT_KINDS: [&str; 9] = [
    "argument_list",
    "binary_operator",
    "boolean_operator",
    "conditional_expression",
    "list",
    "list_splat",
    "parenthesized_expression",
    "tuple",
    "list_comprehension",
];
/// An expression that is nested more deeply has an unknown consumer.
const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Consumers {
    pub has_nvcc: bool,
    pub has_host_compiler: bool,
    /// The elements are names of libraries.
    pub has_library_list: bool,
    pub has_linker: bool,
}

impl Consumers {
    fn merge(self, other: Self) -> Self {
        Self {
            has_nvcc: self.has_nvcc || other.has_nvcc,
            has_host_compiler: self.has_host_compiler || other.has_host_compiler,
            has_library_list: self.has_library_list || other.has_library_list,
            has_linker: self.has_linker || other.has_linker,
        }
    }

    /// `key` is that of a dictionary or a keyword argument of `torch.utils.cpp_extension`.
    fn from_key(key: &str) -> Option<Self> {
        let none = Self::default();
        Some(match key.trim_matches(['"', '\'']) {
            "nvcc" | "extra_cuda_cflags" => Self { has_nvcc: true, ..none },
            "cxx" | "extra_cflags" => Self { has_host_compiler: true, ..none },
            "libraries" => Self { has_library_list: true, ..none },
            "extra_ldflags" | "extra_link_args" => Self { has_linker: true, ..none },
            _ => return None,
        })
    }
}

enum Destination<'a> {
    Consumers(Consumers),
    /// A variable, or the result of a function.
    Name(&'a str),
}

/// The consumers of each variable and of each function's result.
pub struct Flow<'a>(FxHashMap<&'a str, Consumers>);

impl<'a> Flow<'a> {
    pub fn get_consumers(&self, tree: &Tree<'a>, item: Item<'a>) -> Consumers {
        match find_destination(tree, item) {
            Some(Destination::Consumers(consumers)) => consumers,
            Some(Destination::Name(name)) => self.0.get(name).copied().unwrap_or_default(),
            None => Consumers::default(),
        }
    }
}

pub fn find_consumers<'a>(tree: &Tree<'a>) -> Flow<'a> {
    let (mut origins, mut pending) = (FxHashMap::<&str, Vec<&str>>::default(), Vec::new());
    for item in tree.list_items("identifier") {
        let name = tree.get_text(item.node);
        let value = if item.field == "function" { tree.get_parent(item) } else { Some(item) };
        match value.and_then(|value| find_destination(tree, value)) {
            Some(Destination::Consumers(consumers)) => pending.push((name, consumers)),
            Some(Destination::Name(target)) => origins.entry(target).or_default().push(name),
            None => {}
        }
    }
    let mut flow = Flow(FxHashMap::default());
    while let Some((name, consumers)) = pending.pop() {
        let known = flow.0.entry(name).or_default();
        let merged = known.merge(consumers);
        if std::mem::replace(known, merged) != merged {
            pending.extend(origins.get(name).into_iter().flatten().map(|&origin| (origin, merged)));
        }
    }
    flow
}

/// Returns where the value of `item` is stored or passed.
fn find_destination<'a>(tree: &Tree<'a>, mut item: Item<'a>) -> Option<Destination<'a>> {
    let from_target = |target: tree_sitter::Node<'a>| match target.kind() {
        "identifier" => Some(Destination::Name(tree.get_text(target))),
        _ => Consumers::from_key(tree.get_field_text(target, "subscript")).map(Destination::Consumers),
    };
    for _ in 0..MAX_DEPTH {
        let parent = tree.get_parent(item)?;
        match (parent.node.kind(), item.field) {
            ("pair", "value") => {
                return Consumers::from_key(tree.get_field_text(parent.node, "key")).map(Destination::Consumers);
            }
            ("keyword_argument", "value") if tree.get_field_text(parent.node, "name") == "options" => {
                let callee = tree.get_callee_name(tree.list_ancestors(parent).nth(1)?.node);
                return Consumers::from_key("nvcc").filter(|_| callee.starts_with("Raw")).map(Destination::Consumers);
            }
            ("keyword_argument", "value") => {
                return Consumers::from_key(tree.get_field_text(parent.node, "name")).map(Destination::Consumers);
            }
            ("assignment" | "augmented_assignment", "right") => {
                return from_target(parent.node.child_by_field_name("left")?);
            }
            ("return_statement", _) => {
                let function = tree.list_ancestors(parent).find(|it| it.node.kind() == "function_definition")?;
                return Some(Destination::Name(tree.get_field_text(function.node, "name")));
            }
            ("call", "arguments") => {
                match (parent.node.child_by_field_name("function")?, tree.get_callee_name(parent.node)) {
                    (method, "append" | "extend" | "insert") => {
                        return from_target(method.child_by_field_name("object")?);
                    }
                    // A function such as `add_thread_flags(flags)` returns its argument with further flags.
                    (function, _) if function.kind() == "identifier" => {}
                    _ => return None,
                }
            }
            (kind, _) if TRANSPARENT_KINDS.contains(&kind) => {}
            _ => return None,
        }
        item = parent;
    }
    None
}
