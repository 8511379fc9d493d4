//! nvcc's flags and CUDA's libraries, in list literals and in runs of `append` calls.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::flow::{Consumers, Flow};
use super::tree::{Item, Tree, find_string_contents, get_span, list_children};
use crate::build_files::arguments::{Argument, SeparatorStyle};
use crate::build_files::changes::Changes;
use crate::build_files::flags::{self, Driver};
use crate::build_files::{shared_spellings, toolkit};
use crate::findings::Code;
use crate::text::Span;

/// PyTorch defines these macros for its platform, and extensions undefine them.
const OPERATOR_MACRO_PREFIX: &str = "__CUDA_NO_";

/// One element of a sequence of flags.
#[derive(Clone, Copy)]
struct Element<'a> {
    argument: Argument<'a>,
    /// Whether it is one string literal without interpolation, which can be split into several.
    is_constant: bool,
    /// The call, if the element is the argument of `append`.
    append_call: Option<Node<'a>>,
}

impl<'a> Element<'a> {
    fn new(tree: &Tree<'a>, node: Node<'a>, whole: Span) -> Self {
        let contents = find_string_contents(node);
        let text = tree.get_text(node);
        let style = if text.ends_with('\'') { SeparatorStyle::SingleQuotedStrings } else { SeparatorStyle::Json };
        let argument = Argument { whole, ..Argument::new(tree.text, contents.unwrap_or(get_span(node)), style) };
        let is_constant = contents.is_some_and(|contents| contents.range().len() + "''".len() == text.len());
        Self { argument, is_constant, append_call: None }
    }
}

pub fn translate<'a>(tree: &Tree<'a>, flow: &Flow<'a>, changes: &mut Changes<'_>) {
    for item in tree.items.iter().copied() {
        let with_comma = |node: Node<'a>| {
            let rest = &tree.text[node.end_byte()..];
            let comma_length = rest.trim_start().strip_prefix(',').map_or(0, |after| rest.len() - after.len());
            Element::new(tree, node, Span::new(node.start_byte(), node.end_byte() + comma_length))
        };
        let elements: Vec<Element<'a>> = match item.node.kind() {
            "list" | "tuple" => list_children(item.node).into_iter().map(with_comma).collect(),
            "list_comprehension" => {
                // Without its body and its clauses it is an empty list.
                let inside = Span::new(item.node.start_byte() + 1, item.node.end_byte() - 1);
                let body = item.node.child_by_field_name("body").map(|body| Element::new(tree, body, inside));
                body.map(|body| Element { is_constant: false, ..body }).into_iter().collect()
            }
            _ => continue,
        };
        translate_elements(&elements, flow.get_consumers(tree, item), changes);
    }
    translate_append_calls(tree, flow, changes);
}

/// Translates the calls of `append` on one list in one block as one sequence.
fn translate_append_calls<'a>(tree: &Tree<'a>, flow: &Flow<'a>, changes: &mut Changes<'_>) {
    let mut sequences: FxHashMap<(Span, &str), (Item<'a>, Vec<Element<'a>>)> = FxHashMap::default();
    for arguments in tree.list_items("argument_list") {
        let ancestors: Vec<Item<'a>> = tree.list_ancestors(arguments).take(3).collect();
        if let [call, statement, block] = ancestors[..]
            && statement.node.kind() == "expression_statement"
            && tree.get_callee_name(call.node) == "append"
            && let [value] = list_children(arguments.node)[..]
        {
            let key = (get_span(block.node), tree.get_field_text(call.node, "function"));
            // A block keeps its first statement, since it may not be empty.
            let line = changes.find_line(statement.node.start_byte());
            let is_removable = statement.node.start_byte() > block.node.start_byte()
                && tree.text[line.range()].trim() == tree.get_text(statement.node);
            let whole = get_span(if is_removable { statement.node } else { value });
            let element = Element { append_call: Some(call.node), ..Element::new(tree, value, whole) };
            sequences.entry(key).or_insert((arguments, Vec::new())).1.push(element);
        }
    }
    for (arguments, elements) in sequences.into_values() {
        translate_elements(&elements, flow.get_consumers(tree, arguments), changes);
    }
}

fn translate_elements(elements: &[Element<'_>], consumers: Consumers, changes: &mut Changes<'_>) {
    let arguments: Vec<Argument<'_>> = elements.iter().map(|element| element.argument).collect();
    if !consumers.has_nvcc {
        if let Some(flag) = flags::uses(&arguments, false).find(flags::Use::indicates_nvcc) {
            let predicate = "is a flag of nvcc, and is kept, since this list is not seen to reach a PyTorch extension";
            changes.report(Code::BuildToolkitKept, flag.argument.span, predicate);
        }
        let prefix = if consumers.has_library_list { "" } else { "-l" };
        let is_linked = |it: &&Element<'_>| it.is_constant && (consumers.has_library_list || consumers.has_linker);
        for element in elements.iter().filter(is_linked) {
            translate_element(element, changes, |changes| {
                toolkit::translate_library(element.argument, prefix, changes)
            });
        }
        return;
    }
    let is_exclusive = !consumers.has_host_compiler;
    for flag in flags::uses(&arguments, is_exclusive) {
        let start = elements.partition_point(|element| element.argument.span.start < flag.argument.span.start);
        let used = &elements[start..start + flag.argument_count()];
        let has_splat = used.iter().any(|element| element.argument.text.starts_with('*'));
        if used.iter().all(|element| element.is_constant) || (flag.is_dropped() && !has_splat) {
            let edit_count = changes.count_edits();
            flag.translate(Driver::Hipcc, changes);
            if changes.count_edits() > edit_count {
                used.iter().for_each(|element| convert_to_extend(element, changes));
            }
        } else if !flag.is_portable() {
            changes.report(
                Code::BuildStepNotFollowed,
                flag.argument.span,
                "is kept: its value is computed at run time",
            );
        }
    }
    for element in elements.iter().filter(|element| element.is_constant && is_exclusive) {
        let argument = element.argument;
        translate_element(element, changes, |changes| {
            shared_spellings::translate_argument(argument, changes);
            shared_spellings::restore_device_optimization(argument, changes);
        });
        if argument.text.get("-U".len()..).is_some_and(|name| name.starts_with(OPERATOR_MACRO_PREFIX)) {
            changes.translate(argument.part(&argument.text["-U__".len()..][.."CUDA".len()]).span, "HIP");
        }
    }
}

fn translate_element<'c>(element: &Element<'_>, changes: &mut Changes<'c>, edit: impl FnOnce(&mut Changes<'c>)) {
    let edit_count = changes.count_edits();
    edit(changes);
    if changes.count_edits() > edit_count {
        convert_to_extend(element, changes);
    }
}

/// A translated flag becomes any number of arguments, and `append` takes exactly one.
fn convert_to_extend(element: &Element<'_>, changes: &mut Changes<'_>) {
    let Some(call) = element.append_call else { return };
    let (Some(function), Some(arguments)) =
        (call.child_by_field_name("function"), call.child_by_field_name("arguments"))
    else {
        return;
    };
    changes.replace(Span::new(function.end_byte() - "append".len(), arguments.start_byte() + 1), "extend([");
    changes.replace(Span::new(arguments.end_byte() - 1, arguments.end_byte()), "])");
}
