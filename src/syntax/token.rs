//! Cursors over a [`Source`]: one token, and a run of tokens.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::lexer::{IN_DIRECTIVE, SPLICED, TokenData, TokenKind};
use super::source::Source;
use super::work_limit::charge_steps;
use crate::text::Span;

/// The charge for a collected argument, which bounds the memory for a list.
const STEPS_PER_ARGUMENT: usize = 64;

/// A position in a [`Source`]. A navigation method that finds nothing returns the null token, so that calls chain.
#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub source: &'s Source,
    pub(super) index: u32,
}

impl PartialEq for Token<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.source, other.source)
    }
}

impl std::fmt::Debug for Token<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "`{}` at {}", self.display(), self.span().start)
    }
}

impl Eq for Token<'_> {}

impl std::hash::Hash for Token<'_> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

/// Tokens of different files are unordered.
impl PartialOrd for Token<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        std::ptr::eq(self.source, other.source).then(|| self.index.cmp(&other.index))
    }
}

impl<'s> Token<'s> {
    #[inline]
    pub(super) fn new(source: &'s Source, index: u32) -> Self {
        Self { source, index }
    }

    #[inline]
    pub(super) fn data(self) -> &'s TokenData {
        &self.source.tokens[self.index as usize]
    }

    #[inline]
    pub fn none(self) -> Self {
        Self::new(self.source, 0)
    }

    #[inline]
    pub fn exists(self) -> bool {
        self.index != 0
    }

    pub fn to_option(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    #[inline]
    pub fn kind(self) -> TokenKind {
        self.data().kind
    }

    #[inline]
    pub fn is_identifier(self) -> bool {
        self.kind() == TokenKind::Identifier
    }

    #[inline]
    pub fn span(self) -> Span {
        Span::new(self.data().start as usize, self.data().end as usize)
    }

    #[inline(always)]
    pub fn text(self) -> &'s [u8] {
        if self.data().flags & SPLICED != 0 { self.spliced_text() } else { &self.source.text[self.span().range()] }
    }

    #[cold]
    fn spliced_text(self) -> &'s [u8] {
        &self.source.spliced_names[&self.index]
    }

    /// The text for a message.
    pub fn display(self) -> Cow<'s, str> {
        String::from_utf8_lossy(self.text())
    }

    #[inline(always)]
    pub fn is(self, text: &str) -> bool {
        self.data().initial == text.bytes().next().unwrap_or(0) && self.text() == text.as_bytes()
    }

    #[inline]
    pub fn is_any(self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn in_directive(self) -> bool {
        self.data().flags & IN_DIRECTIVE != 0
    }

    /// The next token. Code steps over directives, and a directive ends with its line.
    #[inline]
    pub fn next(self) -> Self {
        if !self.exists() {
            return self;
        }
        let next = self.source.token(self.index + 1);
        match next.kind() {
            TokenKind::Hash => next.code_around().1,
            TokenKind::LineEnd => self.none(),
            _ => next,
        }
    }

    /// The previous token, by the same rules as [`Token::next`].
    #[inline]
    pub fn prev(self) -> Self {
        if !self.exists() || self.kind() == TokenKind::Hash {
            return self.none();
        }
        let prev = Self::new(self.source, self.index - 1);
        if prev.kind() == TokenKind::LineEnd { prev.code_around().0 } else { prev }
    }

    /// The matching `()`, `[]` or `{}` bracket.
    pub fn matching_bracket(self) -> Self {
        if matches!(self.kind(), TokenKind::Open | TokenKind::Close) {
            Self::new(self.source, self.data().link)
        } else {
            self.none()
        }
    }

    /// A bracket's partner, and any other token itself.
    pub fn other_end(self) -> Self {
        self.matching_bracket().to_option().unwrap_or(self)
    }

    /// The open bracket around this token, or the `#` of its directive.
    pub fn parent(self) -> Self {
        let outer = Self::new(self.source, self.data().outer);
        let is_past = !self.kind().is_delimiter() && matches!(outer.kind(), TokenKind::Close | TokenKind::LineEnd);
        if is_past { Self::new(self.source, outer.data().outer) } else { outer }
    }

    /// The token after this one, or after the brackets that it opens.
    pub fn next_sibling(self) -> Self {
        if self.kind() == TokenKind::Open { self.matching_bracket().next() } else { self.next() }
    }

    /// The token before this one, or before the brackets that it closes.
    pub fn prev_sibling(self) -> Self {
        if self.kind() == TokenKind::Close { self.matching_bracket().prev() } else { self.prev() }
    }

    /// This token and those after it at its depth, up to the closing bracket. A group shows as its opener.
    pub fn following_siblings(self) -> impl Iterator<Item = Token<'s>> {
        std::iter::successors(Some(self), |token| Some(token.next_sibling()))
            .take_while(|token| token.exists() && token.kind() != TokenKind::Close && charge_steps(1))
    }

    /// This token and those before it at its depth, up to the opening bracket. A group shows as its closer.
    pub fn preceding_siblings(self) -> impl Iterator<Item = Token<'s>> {
        std::iter::successors(Some(self), |token| Some(token.prev_sibling())).take_while(|token| {
            !matches!(token.kind(), TokenKind::None | TokenKind::Open | TokenKind::Hash) && charge_steps(1)
        })
    }

    /// For a `<` or `>`, the bracket that would match it in a template's arguments.
    pub fn matching_angle_bracket(self) -> Self {
        let mut depth = 0;
        let mut balances = |token: &Token<'s>| {
            depth += i32::from(token.is("<")) - i32::from(token.is(">"));
            depth == 0
        };
        // `<<` is a shift, and a block ends the statement.
        let in_statement =
            |token: &Token<'s>| !token.is_any(&[";", "{", "}"]) && !(token.is("<") && token.prev().is("<"));
        let found = match self.text() {
            b"<" => self.following_siblings().take_while(in_statement).find(&mut balances),
            b">" => self.preceding_siblings().take_while(in_statement).find(&mut balances),
            _ => None,
        };
        found.unwrap_or(self.none())
    }

    /// For an opening bracket, what stands between it and its partner.
    pub fn contents(self) -> Tokens<'s> {
        Tokens::new(self.next(), self.matching_bracket().prev())
    }

    pub fn to(self, last: Token<'s>) -> Tokens<'s> {
        Tokens::new(self, last)
    }

    /// This name and every later token that spells it. Nothing, for a token that is no name.
    pub fn following_occurrences(self) -> impl Iterator<Item = Token<'s>> {
        std::iter::successors(self.is_identifier().then_some(self), |token| {
            charge_steps(1).then(|| Token::new(token.source, token.data().link).to_option())?
        })
    }
}

/// The tokens from `first` to `last`, both included. Empty when either is missing or they cross.
#[derive(Clone, Copy)]
pub struct Tokens<'s> {
    pub first: Token<'s>,
    pub last: Token<'s>,
}

impl<'s> Tokens<'s> {
    pub(super) fn new(first: Token<'s>, last: Token<'s>) -> Self {
        if first.exists() && first <= last {
            Self { first, last }
        } else {
            Self { first: first.none(), last: first.none() }
        }
    }

    pub fn is_empty(self) -> bool {
        !self.first.exists()
    }

    pub fn span(self) -> Span {
        self.first.span().to(self.last.span())
    }

    pub fn text(self) -> &'s [u8] {
        &self.first.source.text[self.span().range()]
    }

    pub fn contains(self, token: Token<'s>) -> bool {
        !self.is_empty() && self.first <= token && token <= self.last
    }

    /// The only token, if there is exactly one.
    pub fn single(self) -> Option<Token<'s>> {
        self.first.to_option().filter(|first| *first == self.last)
    }

    /// Every token, those of directives too.
    pub fn iter(self) -> impl Iterator<Item = Token<'s>> {
        (self.first.index.max(1)..=self.last.index)
            .map_while(move |index| charge_steps(1).then(|| Token::new(self.first.source, index)))
    }

    /// The tokens outside any inner brackets. A group shows as its opener.
    pub fn top_level_tokens(self) -> impl Iterator<Item = Token<'s>> {
        self.first.following_siblings().take_while(move |token| *token <= self.last)
    }

    /// The parts between outermost commas. Commas in template arguments split too; [`Call`](super::Call) knows better.
    pub fn split_at_commas(self) -> Vec<Tokens<'s>> {
        self.parts().take_while(|_| charge_steps(STEPS_PER_ARGUMENT)).collect()
    }

    /// As [`Self::split_at_commas`], one at a time and without a limit.
    pub fn parts(self) -> impl Iterator<Item = Tokens<'s>> {
        let ends = self.top_level_tokens().filter(|token| token.is(",")).map(|comma| (comma.prev(), comma.next()));
        let last = (!self.is_empty()).then_some((self.last, self.last));
        ends.chain(last).scan(self.first, |first, (last, next)| Some(std::mem::replace(first, next).to(last)))
    }
}

impl Source {
    #[inline]
    pub(super) fn token(&self, index: u32) -> Token<'_> {
        Token::new(self, if (index as usize) < self.tokens.len() { index } else { 0 })
    }

    /// Every token of the file, directives included.
    pub fn tokens(&self) -> Tokens<'_> {
        Tokens::new(self.token(1), self.token(self.tokens.len() as u32 - 1))
    }

    /// The string and character literals, in order.
    pub fn literals(&self) -> impl Iterator<Item = Token<'_>> {
        self.token_index.literals.iter().map(|&index| self.token(index))
    }

    /// Each `{` that may start an initializer, except those nested in one.
    pub fn braced_lists(&self) -> impl Iterator<Item = Token<'_>> {
        self.token_index.braced_lists.iter().map(|&index| self.token(index))
    }

    /// Each member or qualified name that a `<` follows.
    pub fn member_template_candidates(&self) -> impl Iterator<Item = Token<'_>> {
        self.token_index.member_templates.iter().map(|&index| self.token(index))
    }

    /// The token that starts at or covers `offset`, or else the next one.
    pub fn token_at(&self, offset: usize) -> Token<'_> {
        self.token(1 + self.tokens[1..].partition_point(|token| token.end as usize <= offset) as u32)
    }

    /// Returns the first occurrence of each distinct identifier, in the order of the text.
    pub fn names(&self) -> impl Iterator<Item = Token<'_>> {
        self.names_with_prefix(|_| true)
    }

    /// Returns those of [`Self::names`] whose first three bytes, zero-padded, satisfy `passes`.
    #[inline]
    pub fn names_with_prefix(&self, passes: impl Fn([u8; 3]) -> bool) -> impl Iterator<Item = Token<'_>> {
        self.names.first_occurrences().filter(move |(start, _)| passes(*start)).map(|(_, first)| self.token(first))
    }

    /// Every token that spells `name`, in order. Costs one hash look-up.
    pub fn occurrences<N: AsRef<[u8]>>(&self, name: N) -> impl Iterator<Item = Token<'_>> + use<'_, N> {
        self.token(self.names.first(name.as_ref()).unwrap_or(0)).following_occurrences()
    }
}
