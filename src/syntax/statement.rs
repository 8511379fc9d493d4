//! The extent of statements and declarations.

use super::dialect::keywords;
use super::{Token, TokenKind, Tokens};

/// A start further away than this is read from a table, which keeps long statements linear.
const MAX_SCANNED_TOKENS: usize = 128;

impl<'s> Token<'s> {
    /// Whether this is the `;` or `}` after which a new statement starts.
    fn ends_statement(self) -> bool {
        if !self.is("}") {
            return self.is(";");
        }
        let next = self.next();
        match next.kind() {
            TokenKind::Punctuation => next.is_any(&["*", "++", "--", "::", "~"]),
            // `member{1} {` continues a constructor, and `[] {}()` calls a lambda.
            TokenKind::Open => !next.is("{") && !next.next().is(")"),
            _ => true,
        }
    }

    /// Returns the preceding token or group of the same statement, by its first token.
    fn previous_in_statement(self) -> Option<Self> {
        let previous = self.prev();
        let is_boundary = matches!(previous.kind(), TokenKind::None | TokenKind::Open | TokenKind::Hash)
            || previous.ends_statement()
            || (previous.is(":") && previous.prev().is_any(&["public", "private", "protected"]))
            || self.starts_macro_body();
        (!is_boundary).then(|| previous.other_end())
    }

    /// Returns the first token of the statement or declaration that directly contains this token.
    pub fn statement_start(self) -> Self {
        let mut start = self;
        for _ in 0..MAX_SCANNED_TOKENS {
            match start.previous_in_statement() {
                Some(previous) => start = previous,
                None => return start,
            }
        }
        let starts = self.source.statement_starts.get_or_init(|| {
            let mut starts = vec![0; self.source.tokens.len()];
            for index in 1..starts.len() {
                let previous = self.source.token(index as u32).previous_in_statement();
                starts[index] = previous.map_or(index as u32, |previous| starts[previous.index as usize]);
            }
            starts
        });
        self.source.token(starts[start.index as usize])
    }

    /// Returns the next `;` or closing `}` that ends a statement at this depth, or else the last token at this depth.
    pub fn simple_statement_end(self) -> Self {
        let mut last = self;
        for token in self.following_siblings() {
            last = token.block_end();
            if last.ends_statement() {
                break;
            }
        }
        last
    }

    /// Returns the last token of the statement that starts here, including the bodies of `if`, `else` and loops.
    pub fn statement_end(self) -> Self {
        let (mut first, mut open_keywords) = (self, Vec::new());
        loop {
            while first.is("do") || keywords::CONTROL.contains(first.text()) {
                let keyword = *open_keywords.push_mut(first);
                first = if keyword.next().is("constexpr") { keyword.next().next() } else { keyword.next() };
                if !keyword.is("do") {
                    first = first.next_sibling();
                }
            }
            let mut end = if first.is("{") { first.block_end() } else { first.simple_statement_end() };
            first = loop {
                match open_keywords.pop() {
                    None => return end,
                    Some(keyword) if keyword.is("if") && end.next().is("else") => break end.next().next(),
                    Some(keyword) if keyword.is("do") => end = end.next().simple_statement_end(),
                    Some(_) => {}
                }
            };
        }
    }

    /// As [`Self::other_end`]. An opening bracket that another `#if` branch repeats ends with its branch.
    pub fn block_end(self) -> Self {
        match self.matching_bracket().to_option() {
            _ if self.kind() != TokenKind::Open => self,
            Some(close) => close,
            None => match self.directive() {
                Some(directive) => directive.operands().last,
                None => self.branch().map_or(self.source.tokens(), |branch| branch.body()).last,
            },
        }
    }

    /// For a `{`, returns the tokens of its statement that precede it.
    pub fn block_head(self) -> Tokens<'s> {
        self.statement_start().to(self.prev())
    }
}
