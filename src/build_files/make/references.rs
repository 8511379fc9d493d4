//! The variable references that an argument contains.

use crate::build_files::arguments::{Argument, is_name_character, skip_bracket};

/// The names in `$(NAME)`, `${NAME}` and `$(NAME:a=b)`, at any depth.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let starts = bytes.iter().enumerate().filter(|(_, byte)| **byte == b'$').map(|(index, _)| index + "$(".len());
    starts.filter(move |&start| matches!(bytes.get(start - 1), Some(b'(' | b'{'))).filter_map(move |start| {
        let end = start + bytes[start..].iter().position(|&next| !is_name_character(next.into()) && next != b'-')?;
        matches!(bytes[end], b')' | b'}' | b':').then(|| &text[start..end])
    })
}

/// The reference that an argument starts with, and its name.
pub fn parse_leading_reference<'a>(argument: Argument<'a>) -> Option<(Argument<'a>, &'a str)> {
    let name = argument.text.starts_with('$').then(|| references(argument.text).next())??;
    let reference = argument.text.get(..name.len() + "$()".len())?;
    (reference.ends_with([')', '}']) && reference.get(2..2 + name.len()) == Some(name))
        .then(|| (argument.part(reference), name))
}

#[derive(Debug, PartialEq, Eq)]
pub enum Reference<'a> {
    /// `$(NAME)`, `$(NAME:a=b)`, `$N`, or the shell's `$$NAME`.
    Variable(&'a str),
    /// `$(PREFIX$(OTHER)SUFFIX)`
    Computed { prefix: &'a str, suffix: &'a str },
    /// A variable inside a computed name or a substitution.
    Operand(&'a str),
}

/// Returns the references in `text` that are outside its function calls.
pub fn find_direct_references(text: &str) -> Vec<Reference<'_>> {
    let (mut references, mut offset) = (Vec::new(), 0);
    while let Some(distance) = text[offset..].find('$') {
        let rest = text[offset + distance..].trim_start_matches('$');
        let start = text.len() - rest.len();
        if rest.starts_with(['(', '{']) {
            offset = skip_bracket(text, start, text.len());
            add_bracketed_references(text[start + 1..offset].trim_suffix([')', '}']), &mut references);
        } else {
            let name_length = rest.find(|next| !is_name_character(next)).unwrap_or(rest.len());
            let is_shell_variable = text[..start].ends_with("$$");
            offset = start + if is_shell_variable { name_length } else { name_length.min(1) };
            if start < offset {
                references.push(Reference::Variable(&text[start..offset]));
            }
        }
    }
    references
}

fn add_bracketed_references<'a>(inside: &'a str, references: &mut Vec<Reference<'a>>) {
    let (name, rest) = inside.split_at(inside.find([' ', '\t', ':', '$']).unwrap_or(inside.len()));
    if rest.starts_with([' ', '\t']) {
        return;
    }
    references.push(match rest.starts_with('$') {
        true => Reference::Computed { prefix: name, suffix: rest.rsplit_once([')', '}']).map_or("", |(_, end)| end) },
        false => Reference::Variable(name),
    });
    references.extend(self::references(rest).map(Reference::Operand));
}

#[cfg(test)]
mod tests {
    use super::Reference::{Computed, Operand, Variable};
    use super::*;

    #[test]
    fn finds_each_reference_form_outside_function_calls() {
        let references = find_direct_references("$(A)/${B:x=$(C)}$De$$FG$(dir $(H))$(I_$(J)_K)$@");
        let computed = Computed { prefix: "I_", suffix: "_K" };
        let expected =
            [Variable("A"), Variable("B"), Operand("C"), Variable("D"), Variable("FG"), computed, Operand("J")];
        assert_eq!(references, expected);
    }
}
