//! Preprocessor directives.

use super::data::{DirectiveData, DirectiveKind};
use crate::syntax::lexer::{TokenData, TokenKind};
use crate::syntax::{Source, Token, Tokens};
use crate::text::{Span, find_line, find_next_line_start};

pub(in crate::syntax) fn link_runs(directives: &mut [DirectiveData], tokens: &[TokenData]) {
    let after = |directive: &DirectiveData| tokens[directive.hash as usize].link + 1;
    for run in directives.chunk_by_mut(|one, next| after(one) == next.hash) {
        let code_around = (run[0].hash - 1, after(&run[run.len() - 1]));
        run.iter_mut().for_each(|directive| directive.code_around = code_around);
    }
}

#[derive(Clone, Copy)]
pub struct Directive<'s> {
    pub kind: DirectiveKind,
    pub hash: Token<'s>,
}

impl<'s> Directive<'s> {
    /// The identifier after `#`.
    pub fn keyword(self) -> Token<'s> {
        self.hash.next()
    }

    fn line_end(self) -> Token<'s> {
        self.hash.source.token(self.hash.data().link)
    }

    /// Everything after the keyword.
    pub fn operands(self) -> Tokens<'s> {
        self.keyword().next().to(self.line_end().prev())
    }

    pub fn is_condition(self) -> bool {
        matches!(self.kind, DirectiveKind::If | DirectiveKind::Else)
    }

    /// The directive's whole lines, with the last line end.
    pub fn lines(self) -> Span {
        let text = &self.hash.source.text;
        let hash = self.hash.span().start;
        let line_start = find_line(text, hash).start;
        // A comment may end on this line ahead of the `#`.
        let start = if text[line_start..hash].trim_ascii().is_empty() { line_start } else { hash };
        Span::new(start, find_next_line_start(text, self.line_end().span().end))
    }

    /// The name that a `#define` defines.
    pub fn macro_name(self) -> Token<'s> {
        let name = self.keyword().next();
        if self.kind == DirectiveKind::Define && name.is_identifier() { name } else { self.hash.none() }
    }

    /// The `(` of a function-like macro's parameters.
    pub fn macro_parameters(self) -> Token<'s> {
        let (name, open) = (self.macro_name(), self.macro_name().next());
        if open.is("(") && open.span().start == name.span().end { open } else { name.none() }
    }

    pub fn macro_body(self) -> Tokens<'s> {
        self.macro_parameters().to_option().unwrap_or(self.macro_name()).next_sibling().to(self.line_end().prev())
    }
}

/// A header named by `#include` or `__has_include`.
#[derive(Clone, Copy)]
pub struct Include<'s> {
    pub directive: Directive<'s>,
    /// The path with its quotes or angle brackets.
    pub token: Token<'s>,
}

impl<'s> Include<'s> {
    pub fn path_span(self) -> Span {
        let Span { start, end } = self.token.span();
        Span::new(start + 1, end - 1)
    }

    pub fn path(self) -> &'s [u8] {
        &self.token.source.text[self.path_span().range()]
    }

    pub fn is_quoted(self) -> bool {
        self.token.text()[0] == b'"'
    }

    /// False for `__has_include`.
    pub fn is_directive(self) -> bool {
        self.directive.kind == DirectiveKind::Include
    }
}

impl Source {
    pub(in crate::syntax) fn directive(&self, index: usize) -> Directive<'_> {
        let data = &self.directives[index];
        Directive { kind: data.kind, hash: self.token(data.hash) }
    }

    pub fn directives(&self) -> impl Iterator<Item = Directive<'_>> {
        (0..self.directives.len()).map(|index| self.directive(index))
    }

    pub fn includes(&self) -> impl Iterator<Item = Include<'_>> {
        let include = |&(directive, token): &(u32, u32)| Include {
            directive: self.directive(directive as usize),
            token: self.token(token),
        };
        self.token_index.includes.iter().map(include)
    }

    /// Returns the names of the `#define` lines for `name`, in order.
    pub fn find_macro_names(&self, name: &[u8]) -> impl DoubleEndedIterator<Item = Token<'_>> + use<'_> {
        let (macro_names, first) = (&self.token_index.macro_names, self.names.first(name).unwrap_or(0));
        let later = &macro_names[macro_names.partition_point(|&(key, _)| key < first)..];
        later[..later.partition_point(|&(key, _)| key == first)].iter().map(|&(_, index)| self.token(index))
    }

    pub(in crate::syntax) fn index_macro_names(&self) -> Vec<(u32, u32)> {
        let names = self.directives().filter_map(|directive| directive.macro_name().to_option());
        let mut entries: Vec<_> = names.filter_map(|name| Some((self.names.first(name.text())?, name.index))).collect();
        entries.sort_unstable();
        entries
    }

    pub(in crate::syntax) fn find_includes(&self) -> Vec<(u32, u32)> {
        let is_whole_name = |token: &Token<'_>| {
            token.kind() == TokenKind::HeaderName && matches!(token.text(), [b'"', .., b'"'] | [b'<', .., b'>'])
        };
        let mut includes = Vec::new();
        for (number, directive) in (0..).zip(self.directives()) {
            if directive.kind == DirectiveKind::Include || directive.is_condition() {
                // Compilers ignore the tokens after the name in an `#include`.
                let limit = if directive.is_condition() { usize::MAX } else { 1 };
                let names = directive.operands().iter().filter(is_whole_name).take(limit);
                includes.extend(names.map(|name| (number, name.index)));
            }
        }
        includes
    }
}

impl<'s> Token<'s> {
    /// How many directives start at or before this token.
    pub(in crate::syntax) fn count_preceding_directives(self) -> usize {
        self.source.directives.partition_point(|directive| directive.hash <= self.index)
    }

    /// Returns the code tokens before and after the run of directives that contains this token.
    #[cold]
    pub(in crate::syntax) fn code_around(self) -> (Self, Self) {
        let (before, after) = self.source.directives[self.count_preceding_directives() - 1].code_around;
        (self.source.token(before), self.source.token(after))
    }

    /// The directive that this token is part of.
    pub fn directive(self) -> Option<Directive<'s>> {
        self.in_directive().then(|| self.source.directive(self.count_preceding_directives() - 1))
    }

    /// Whether a directive stands between this token and the code before it.
    pub fn follows_directive(self) -> bool {
        self.source.token(self.index.saturating_sub(1)).kind() == TokenKind::LineEnd
    }

    /// Whether this is the name that a `#define` defines.
    pub fn is_macro_name(self) -> bool {
        self.in_directive() && self.prev().is("define") && self.prev().prev().kind() == TokenKind::Hash
    }

    pub fn starts_macro_body(self) -> bool {
        self.directive().is_some_and(|directive| directive.macro_body().first == self)
    }

    /// Whether this name is a parameter of the macro that it stands in.
    pub fn is_macro_parameter(self) -> bool {
        self.directive().is_some_and(|directive| {
            let mut parameters = directive.macro_parameters().contents().iter();
            parameters.any(|parameter| parameter.text() == self.text())
        })
    }
}
