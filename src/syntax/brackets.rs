//! Matches brackets and collects the directives.

use super::lexer::name_index::SplicedNames;
use super::lexer::{TokenData, TokenKind};
use super::preprocessor::data::{DirectiveData, DirectiveKind};

/// The number of unclosed brackets that a closing bracket skips in search of its match.
const MAX_UNCLOSED_BRACKETS: usize = 8;

#[derive(Default)]
pub(super) struct BracketMatcher {
    pub directives: Vec<DirectiveData>,
    open: u32,
    hash: u32,
    /// Each branch of an `#if` starts from the bracket that is open at the `#if`.
    at_each_if: Vec<u32>,
}

impl BracketMatcher {
    /// Sets `link` and `outer` of the [delimiter](TokenKind::is_delimiter) at `index`, and `link` of its match.
    #[inline(always)]
    pub fn link(&mut self, index: u32, tokens: &mut [TokenData], text: &[u8], spliced: &SplicedNames) {
        let open = self.open;
        let (matching_bracket, outer) = match tokens[index as usize].kind {
            kind @ (TokenKind::Open | TokenKind::Hash) => {
                if kind == TokenKind::Hash {
                    self.hash = index;
                }
                (self.open, tokens[index as usize].outer) = (index, open);
                return;
            }
            TokenKind::LineEnd => {
                let TokenData { start, end, .. } = tokens[self.hash as usize + 1];
                let keyword = spliced.get(&(self.hash + 1)).map_or(&text[start as usize..end as usize], Vec::as_slice);
                (self.hash, self.end_directive(DirectiveKind::named(keyword), tokens[self.hash as usize].outer))
            }
            _ => match find_opening_bracket(tokens, tokens[index as usize].initial, open) {
                Some(matching_bracket) => (matching_bracket, tokens[matching_bracket as usize].outer),
                None => (0, open),
            },
        };
        if matching_bracket != 0 {
            tokens[matching_bracket as usize].link = index;
        }
        (tokens[index as usize].outer, tokens[index as usize].link) = (outer, matching_bracket);
        self.open = outer;
    }

    fn end_directive(&mut self, kind: DirectiveKind, open: u32) -> u32 {
        self.directives.push(DirectiveData { kind, hash: self.hash, branch_after: 0, code_around: (0, 0) });
        match kind {
            DirectiveKind::If => self.at_each_if.push(open),
            DirectiveKind::Else => return self.at_each_if.last().copied().unwrap_or(open),
            DirectiveKind::Endif => drop(self.at_each_if.pop()),
            _ => {}
        }
        open
    }
}

/// In ASCII `)` comes right after `(`, and `]` and `}` two after `[` and `{`.
#[inline(always)]
fn is_pair(opening: u8, closing: u8) -> bool {
    closing.wrapping_sub(opening).wrapping_sub(1) < 2
}

fn find_opening_bracket(tokens: &[TokenData], closing: u8, innermost: u32) -> Option<u32> {
    std::iter::successors(Some(innermost), |&open| Some(tokens[open as usize].outer))
        .take(MAX_UNCLOSED_BRACKETS)
        .take_while(|&open| tokens[open as usize].kind == TokenKind::Open)
        .find(|&open| is_pair(tokens[open as usize].initial, closing))
}
