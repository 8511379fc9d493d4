//! The text that tree-sitter parses: standard C++ for a run of tokens, with a map back to them.

use crate::syntax::dialect::keywords;
use crate::syntax::{Block, Launch, Token, TokenKind, Tokens, work_limit};

/// tree-sitter's memory use is unbounded on malformed input, so a longer fragment is not parsed.
const MAX_TOKENS: usize = 1 << 15;

/// Tells whether the name that ends with a token is a type, if that is known.
pub type TypeTest<'t, 's> = &'t dyn Fn(Token<'s>) -> Option<bool>;

pub struct View<'s> {
    pub text: Vec<u8>,
    /// The offset of each token of `text`, with the source tokens that it stands for.
    origins: Vec<(usize, Tokens<'s>)>,
}

impl<'s> View<'s> {
    /// Returns `None` if there are too many tokens. Nested statement blocks become `{}`.
    pub fn new(tokens: Tokens<'s>, [prefix, suffix]: [&str; 2], is_type: TypeTest<'_, 's>) -> Option<Self> {
        let mut view = Self { text: prefix.into(), origins: Vec::new() };
        let (mut token, mut launch_close) = (tokens.first, None::<Tokens<'s>>);
        while tokens.contains(token) {
            if view.origins.len() > MAX_TOKENS || !work_limit::charge_steps(4) {
                return None;
            }
            let mut last = token;
            match token.text() {
                text if keywords::QUALIFIERS.contains(text) || text == b"#" => {}
                text if keywords::ATTRIBUTES.contains(text) && token.next().is("(") => last = token.next().other_end(),
                b"<" if let Some(launch) = Launch::starting_at(token) => {
                    (last, launch_close) = (launch.open.last, Some(launch.close));
                    view.push(b"(", launch.open);
                }
                b">" if let Some(close) = launch_close.take_if(|close| close.first == token) => {
                    last = close.last;
                    view.push(b")", close);
                }
                b"(" if let Some(placeholder) = find_cast_placeholder(token, is_type) => {
                    last = token.contents().last;
                    view.push(b"(", token.to(token));
                    view.push(placeholder, token.contents());
                }
                b"{" if Block::at(token).is_some_and(Block::contains_statements) => {
                    last = token.other_end();
                    view.push(b"{", token.to(token));
                    view.push(b"}", last.to(last));
                }
                _ if token.next().is("##") && token.is_identifier() => {
                    while last.next().is("##") && last.next().next().exists() {
                        last = last.next().next();
                    }
                    view.push(b"_", token.to(last));
                }
                _ if token.kind() == TokenKind::Literal && !token.text().ends_with(b"'") => {
                    view.push(b"\"\"", token.to(token))
                }
                text => view.push(text, token.to(token)),
            }
            token = last.next();
        }
        view.text.extend(suffix.as_bytes());
        Some(view)
    }

    fn push(&mut self, text: &[u8], tokens: Tokens<'s>) {
        // The lexer splits `<<`, `>>` and their assignments.
        let continues_shift = self.origins.last().is_some_and(|(_, previous)| {
            previous.last.is_any(&["<", ">"]) && previous.last.span().end == tokens.first.span().start
        });
        if !continues_shift {
            self.text.push(b' ');
        }
        self.origins.push((self.text.len(), tokens));
        self.text.extend(text);
    }

    /// Returns the source tokens for a range of `text`.
    pub fn find_tokens(&self, range: std::ops::Range<usize>) -> Option<Tokens<'s>> {
        let count_before = |offset: usize| self.origins.partition_point(|(start, _)| *start < offset);
        let origins = self.origins.get(count_before(range.start)..count_before(range.end))?;
        Some(origins.first()?.1.first.to(origins.last()?.1.last))
    }
}

/// `(name) & x`, `(name) - x` and `(name)(x)` are casts only if `name` is a type, which tree-sitter cannot know.
/// Returns unambiguous contents for the parentheses at `open`: `int` for a type and `0` for a value.
fn find_cast_placeholder<'s>(open: Token<'s>, is_type: TypeTest<'_, 's>) -> Option<&'static [u8]> {
    let (name, next) = (open.matching_bracket().prev().template_name(), open.next_sibling());
    let follows_callee =
        open.prev().is_identifier() && !open.prev().is_any(&["return", "else", "case"]) && !open.prev().is_macro_name();
    let is_ambiguous = next.is_any(&["(", "&", "*", "-", "+"]) && name.is_identifier() && !name.is_keyword();
    if !is_ambiguous || follows_callee || open.prev().is_any(&[">", "]"]) || name.path_start() != open.next() {
        return None;
    }
    let is_cast = is_type(name).unwrap_or(next.is("("));
    Some(if is_cast { b"int" } else { b"0" })
}
