//! A CMake command, and the arguments in its arguments.

use crate::build_files::arguments::{Argument, SeparatorStyle, skip_bracket, skip_inner_quote};
use crate::build_files::flags;
use crate::text::{Span, contains_any};

pub struct Command<'a> {
    /// In lower case, as CMake ignores case.
    pub name: String,
    pub span: Span,
    /// Each without its quotes, which `whole` has.
    pub arguments: Vec<Argument<'a>>,
    /// The innermost `if` branch, loop or function around it, or the whole file.
    pub block: Span,
}

impl<'a> Command<'a> {
    pub fn name_span(&self) -> Span {
        Span::new(self.span.start, self.span.start + self.name.len())
    }

    /// The text of an argument; empty past the last.
    pub fn text(&self, index: usize) -> &'a str {
        self.arguments.get(index).map_or("", |argument| argument.text)
    }

    pub fn position(&self, keyword: &str) -> Option<usize> {
        self.arguments.iter().position(|argument| argument.text == keyword)
    }

    /// The variable that the command gives a value, and the arguments of that value.
    pub fn parse_assignment(&self) -> Option<(&'a str, &[Argument<'a>])> {
        let index = match (&*self.name, self.text(0)) {
            ("set", _) => 0,
            ("list" | "string", "APPEND" | "PREPEND") | ("string", "CONCAT") => 1,
            _ => return None,
        };
        let value = self.arguments.get(index + 1..)?;
        let end = value.iter().position(|argument| matches!(argument.text, "CACHE" | "PARENT_SCOPE"));
        Some((self.text(index), &value[..end.unwrap_or(value.len())]))
    }
}

pub fn is_quoted(argument: &Argument<'_>) -> bool {
    argument.whole != argument.span
}

/// The names in `${NAME}`.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    text.split(['$']).skip(1).filter_map(|rest| Some(rest.strip_prefix('{')?.split_once('}')?.0))
}

/// The name, if the text is one `${NAME}` and no more.
pub fn find_sole_reference(text: &str) -> Option<&str> {
    text.strip_prefix("${")?.strip_suffix('}').filter(|name| !name.contains(['$', '}']))
}

/// The arguments in arguments, through lists and generator expressions. In a string, blanks and not `;` join them.
pub fn split_arguments<'a>(text: &'a str, arguments: &[Argument<'a>], is_string: bool) -> Vec<Argument<'a>> {
    let mut all: Vec<Argument<'a>> = Vec::with_capacity(arguments.len());
    let mut open_expressions = Vec::new();
    for argument in arguments {
        // All of it is for the host compiler, blanks or not.
        if is_quoted(argument) && all.last().is_some_and(|flag| flags::passes_to_host(flag.text)) {
            all.push(Argument {
                separator_style: if is_string { SeparatorStyle::Blank } else { SeparatorStyle::Semicolon },
                ..*argument
            });
            continue;
        }
        let bytes = argument.text.as_bytes();
        let is_balanced =
            bytes.windows(2).filter(|pair| pair == b"$<").count() == bytes.iter().filter(|byte| **byte == b'>').count();
        let has_blanks = || contains_any(bytes, &[" ", "\t", "SHELL:"]);
        let separator_style = match (is_quoted(argument), is_string) {
            (true, _) if is_string || has_blanks() => SeparatorStyle::Blank,
            (false, true) => SeparatorStyle::Quotes,
            (false, false) if argument.text.starts_with("$<") && is_balanced => SeparatorStyle::Expression,
            _ => argument.separator_style,
        };
        let first = all.len();
        split(text, argument.span, separator_style, &mut open_expressions, &mut all);
        let has_comma = open_expressions.last() == Some(&true) && argument.text.contains(',');
        if let ([only], true, false) =
            (&mut all[first..], is_balanced && !has_comma && !argument.text.starts_with("$<IF:"), is_string)
        {
            only.whole = argument.whole;
        }
    }
    all
}

/// `open_expressions` tells for each generator expression around `span` whether commas separate its operands.
fn split<'a>(
    text: &'a str,
    span: Span,
    separator_style: SeparatorStyle,
    open_expressions: &mut Vec<bool>,
    arguments: &mut Vec<Argument<'a>>,
) {
    let (mut start, mut at) = (span.start, span.start);
    while at <= span.end {
        let rest = &text[at..span.end];
        let gap = match rest.as_bytes() {
            [] | [b' ' | b'\t' | b'\r' | b'\n' | b';', ..] => 1,
            [b'>', ..] => {
                open_expressions.pop();
                1
            }
            [b',', ..] if open_expressions.last() == Some(&true) => 1,
            _ if at == start && rest.starts_with("$<IF:") => {
                open_expressions.push(true);
                "$<IF:".len()
            }
            // The condition of `$<IF:`.
            [b'$', b'<', ..] if text[..at].ends_with("$<IF:") => skip_bracket(rest, 1, rest.len()),
            [b'\\', b'\r' | b'\n', ..] => 2,
            [b'$', b'<', b'$', b'<' | b'{', ..] if at == start => {
                open_expressions.push(false);
                get_condition_length(rest)
            }
            _ if at == start && rest.starts_with("SHELL:") => "SHELL:".len(),
            [b'$', b'<' | b'{', ..] => {
                at = skip_bracket(text, at + 1, span.end);
                continue;
            }
            [b'"', ..] if let Some(length) = rest[1..].find('"') => {
                at += length + 2;
                continue;
            }
            _ => {
                at = skip_inner_quote(text, at, span.end).unwrap_or(at + 1);
                continue;
            }
        };
        arguments.extend((start < at).then(|| Argument::new(text, Span::new(start, at), separator_style)));
        at += gap;
        start = at;
    }
}

/// The length of `$<condition:`.
fn get_condition_length(expression: &str) -> usize {
    let end = skip_bracket(expression, "$<$".len(), expression.len());
    end + usize::from(expression[end..].starts_with(':'))
}
