//! CUDA source in the strings that `load_inline` and CuPy compile.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::tree::{Item, Tree, find_string_contents, get_span, list_children};
use crate::build_files::changes::Changes;
use crate::engine::{Injection, translate_injection};
use crate::text::{Span, detect_line_ending};

/// Each function, with the index and the keyword of its source argument.
const COMPILERS: [(&str, usize, &str); 3] =
    [("load_inline", 2, "cuda_sources"), ("RawKernel", 0, "code"), ("RawModule", 0, "code")];

/// Returns the spans of the strings that were handled.
pub fn translate<'a>(tree: &Tree<'a>, changes: &mut Changes<'_>) -> FxHashSet<Span> {
    let mut handled = FxHashSet::default();
    for call in tree.list_items("call").map(|item| item.node) {
        let compiler = COMPILERS.iter().find(|(name, ..)| tree.get_callee_name(call) == *name);
        if let Some(string) = compiler.and_then(|&(_, index, keyword)| find_source(tree, call, index, keyword))
            && !handled.contains(&get_span(string))
            && translate_string(tree, string, changes).is_some()
        {
            handled.insert(get_span(string));
        }
    }
    handled
}

fn find_source<'a>(tree: &Tree<'a>, call: Node<'a>, index: usize, keyword: &str) -> Option<Node<'a>> {
    let arguments = list_children(call.child_by_field_name("arguments")?);
    let named =
        arguments.iter().find(|it| it.kind() == "keyword_argument" && tree.get_field_text(**it, "name") == keyword);
    let mut value = named.map_or(arguments.get(index).copied(), |it| it.child_by_field_name("value"))?;
    if let ("list", &[element]) = (value.kind(), &list_children(value)[..]) {
        value = element;
    }
    if value.kind() == "identifier" { find_only_value(tree, tree.get_text(value)) } else { Some(value) }
}

/// Returns the value of a variable that is assigned once, and otherwise only passed to compilers.
fn find_only_value<'a>(tree: &Tree<'a>, name: &str) -> Option<Node<'a>> {
    let is_compiled = |item: &Item<'a>| {
        let is_container = |it: &Item<'a>| matches!(it.node.kind(), "argument_list" | "keyword_argument" | "list");
        let call = tree.list_ancestors(*item).find(|it| !is_container(it));
        call.is_some_and(|call| COMPILERS.iter().any(|(name, ..)| tree.get_callee_name(call.node) == *name))
    };
    let mut uses = tree.list_identifiers(name).filter(|item| !is_compiled(item));
    let (target, None) = (uses.next()?, uses.next()) else { return None };
    let assignment = tree.get_parent(target).filter(|it| it.node.kind() == "assignment" && target.field == "left")?;
    assignment.node.child_by_field_name("right")
}

fn translate_string(tree: &Tree<'_>, string: Node<'_>, changes: &mut Changes<'_>) -> Option<()> {
    let contents = find_string_contents(string)?;
    let opening = Span::new(string.start_byte(), contents.start);
    let literal = str::from_utf8(&changes.original[contents.range()]).ok()?.replace("\r\n", "\n");
    let source = match tree.text[opening.range()].trim_end_matches(['"', '\'']) {
        "r" | "R" => literal,
        "" => decode_escapes(&literal)?,
        _ => return None,
    };
    let Injection { text, findings } = translate_injection(source.as_bytes(), opening, changes.options)?;
    findings.into_iter().for_each(|finding| changes.add_finding(finding));
    if let Some(text) = text {
        let quotes = ["\"\"\"", "'''"].into_iter().find(|it| !text.contains(it) && !text.ends_with(['\\', '"', '\'']));
        let literal = match quotes {
            Some(quotes) => format!("r{quotes}{text}{quotes}"),
            None => format!("\"\"\"{}\"\"\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        };
        changes.record_translation(opening);
        changes.replace(get_span(string), literal.replace('\n', detect_line_ending(changes.original)));
    }
    Some(())
}

/// Returns `None` for an escape sequence that kernel source does not usually have.
fn decode_escapes(literal: &str) -> Option<String> {
    let (mut value, mut characters) = (String::new(), literal.chars());
    while let Some(character) = characters.next() {
        match if character == '\\' { (true, characters.next()?) } else { (false, character) } {
            (true, '\n') => {}
            (true, 'n') => value.push('\n'),
            (true, 't') => value.push('\t'),
            (true, plain @ ('\\' | '"' | '\'')) | (false, plain) => value.push(plain),
            (true, _) => return None,
        }
    }
    Some(value)
}
