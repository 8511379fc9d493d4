//! Kernel launches: `kernel<<<configuration>>>(arguments)`.

use super::dialect::launch;
use super::template_arguments::join_template_arguments;
use super::{Source, Token, TokenKind, Tokens};

#[derive(Clone, Copy)]
pub struct Launch<'s> {
    /// The three `<`, which editors sometimes space apart.
    pub open: Tokens<'s>,
    pub close: Tokens<'s>,
}

impl<'s> Launch<'s> {
    pub(super) fn starting_at(first: Token<'s>) -> Option<Self> {
        let open = run(first, launch::OPEN).filter(|_| !first.prev().is("operator"))?;
        let is_inside = |token: &Token<'s>| !token.is(";") && run(*token, launch::OPEN).is_none();
        let close = (open.last.next().following_siblings().take_while(is_inside))
            .filter_map(|token| run(token, launch::CLOSE))
            .find(|close| !close.last.next().is(">"))?;
        Some(Self { open, close })
    }

    /// The expression ahead of the chevrons.
    pub fn kernel(self) -> Tokens<'s> {
        let last = self.open.first.prev();
        last.postfix_start().to(last)
    }

    /// Grid, block and, where given, shared memory bytes and stream.
    pub fn configuration(self) -> Vec<Tokens<'s>> {
        join_template_arguments(&self.open.last.next().to(self.close.first.prev()).split_at_commas())
    }
}

/// The tokens from `first` that spell `chevrons`, one character each.
fn run<'s>(first: Token<'s>, chevrons: &str) -> Option<Tokens<'s>> {
    let mut last = first;
    for (position, chevron) in chevrons.bytes().enumerate() {
        last = if position == 0 { first } else { last.next() };
        if last.kind() != TokenKind::Punctuation || last.text() != [chevron] {
            return None;
        }
    }
    Some(first.to(last))
}

impl Tokens<'_> {
    pub fn contains_launch(self) -> bool {
        let (source, chevrons) = (self.first.source, &self.first.source.token_index.chevrons);
        let start_index = chevrons.partition_point(|&first| source.token(first) < self.first);
        let candidates = chevrons[start_index..].iter().map(|&first| source.token(first));
        candidates.take_while(|token| self.contains(*token)).any(|token| Launch::starting_at(token).is_some())
    }
}

impl Source {
    pub fn launches(&self) -> impl Iterator<Item = Launch<'_>> {
        self.token_index.chevrons.iter().filter_map(|&first| Launch::starting_at(self.token(first)))
    }
}
