//! Finds the string literals that are the whole source of an NVRTC program.

use bstr::ByteSlice;

use crate::rules::SourceFile;
use crate::syntax::{Declaration, DeclarationKind, Token, Tokens};

/// Returns the adjacent literals of each such source.
pub fn find_compiled_strings<'a>(file: &SourceFile<'a>) -> Vec<Tokens<'a>> {
    let calls = file.find_calls("nvrtcCreateProgram").filter(|_| !file.options.no_support);
    let mut strings: Vec<Tokens<'a>> = calls.filter_map(|call| find_literals(file, *call.arguments.get(1)?)).collect();
    strings.sort_unstable_by_key(|literals| literals.span());
    strings.dedup_by_key(|literals| literals.span());
    strings
}

fn find_literals<'a>(file: &SourceFile<'a>, argument: Tokens<'a>) -> Option<Tokens<'a>> {
    if argument.iter().all(is_decodable) {
        return (!argument.is_empty()).then_some(argument);
    }
    let name = Some(argument.first).filter(|name| find_value_end(*name) == argument.last)?;
    let declaration = file.model.resolve(name).known().filter(|it| std::ptr::eq(it.name.source, file.source))?;
    let value = match declaration.name.directive() {
        Some(directive) if declaration.kind == DeclarationKind::Macro => directive.macro_body(),
        _ => declaration.initializer(),
    };
    let is_constant = declaration.kind == DeclarationKind::Macro || is_only_read(file, declaration);
    (is_constant && !value.is_empty() && value.iter().all(is_decodable)).then_some(value)
}

/// Returns the last token of `name`, `name.c_str()` or `name.data()`.
fn find_value_end(name: Token<'_>) -> Token<'_> {
    let method = name.next().next();
    if name.next().is(".") && method.is_any(&["c_str", "data"]) { method.next().matching_bracket() } else { name }
}

/// A variable whose text is changed or searched, or whose array has a fixed size, has to keep its value.
fn is_only_read<'a>(file: &SourceFile<'a>, variable: Declaration<'a>) -> bool {
    let is_argument = |name: &Token<'a>| {
        name.prev().is_any(&["(", ","]) && find_value_end(*name).next().is_any(&[",", ")"]) && !name.access().is_write()
    };
    let is_compiled = |name: &Token<'a>| name.parent().prev().is_any(&["nvrtcCreateProgram", "printf", "puts"]);
    variable.kind == DeclarationKind::Variable
        && variable.array_bounds().all(|open| open.contents().is_empty())
        && file.model.find_references(variable).iter().all(|name| is_argument(name) && is_compiled(name))
}

/// Whether `token` is a narrow string in UTF-8 with no escape sequence that `string_value` would lose.
fn is_decodable(token: Token<'_>) -> bool {
    let text = token.text();
    let has_simple_escapes = || {
        let mut bytes = text.iter();
        std::iter::from_fn(|| bytes.find(|byte| **byte == b'\\').and_then(|_| bytes.next()))
            .all(|escaped| b"nt\"'\\\r\n".contains(escaped))
    };
    token.is_string() && text.is_utf8() && (text.starts_with(b"R") || (text.starts_with(b"\"") && has_simple_escapes()))
}
