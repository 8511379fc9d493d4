//! A file's tokens with the links between them: names, brackets and directives.

use std::sync::OnceLock;

use super::lexer::TokenData;
use super::lexer::name_index::{NameIndex, SplicedNames};
use super::preprocessor::data::{BranchData, DirectiveData};
use super::suppression::Suppression;
use crate::text::Span;

pub struct Source {
    pub text: Vec<u8>,
    pub comments: Vec<Span>,
    /// The `hipify:` comments, in order.
    pub suppressions: Vec<(Span, Suppression)>,
    /// The line ending for inserted lines.
    pub line_ending: &'static str,
    pub(super) tokens: Vec<TokenData>,
    pub(super) directives: Vec<DirectiveData>,
    pub(super) branches: Vec<BranchData>,
    pub(super) spliced_names: SplicedNames,
    pub(super) token_index: TokenIndex,
    /// For each token, the index of its statement's first token. Only files with a long statement need it.
    pub(super) statement_starts: OnceLock<Vec<u32>>,
    pub(super) names: NameIndex,
}

/// The tokens and regions that rules would otherwise search the whole file for.
#[derive(Default)]
pub(super) struct TokenIndex {
    pub literals: Vec<u32>,
    /// The first of each three consecutive `<` tokens.
    pub chevrons: Vec<u32>,
    /// Each `{` after `=`, `]` or an identifier.
    pub braced_lists: Vec<u32>,
    /// Each identifier between `.`, `->` or `::` and `<`.
    pub member_templates: Vec<u32>,
    /// The index of a directive, and of a header name in it.
    pub includes: Vec<(u32, u32)>,
    /// The names in `#define` lines, each as the index of its first occurrence and its own. Sorted.
    pub macro_names: Vec<(u32, u32)>,
    pub off_regions: Vec<Span>,
    /// Whether any branch is for one platform only.
    pub has_platform_branches: bool,
}

/// A longer token list is not copied to release its spare capacity, whose pages were never touched.
const MAX_COPIED_TOKENS: usize = 200_000;

impl Source {
    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    /// Estimates the heap size after [`Source::shrink_to_fit`].
    pub fn estimate_size(&self) -> usize {
        self.text.len() + size_of_val(&self.tokens[..]) + self.names.bytes()
    }

    pub fn shrink_to_fit(&mut self) {
        // The allocator may not release the spare capacity of a vector that shrinks in place.
        if self.tokens.len() < MAX_COPIED_TOKENS {
            self.tokens = self.tokens.to_vec();
            self.names.shrink();
        }
    }

    /// Returns the [`name_hash`](super::name_hash) of each distinct identifier.
    pub fn name_hashes(&self) -> impl ExactSizeIterator<Item = u64> {
        self.names.hashes()
    }

    /// Whether `offset` is in a `hipify: off` region.
    pub fn is_switched_off(&self, offset: usize) -> bool {
        let regions = &self.token_index.off_regions;
        regions[..regions.partition_point(|region| region.start <= offset)].last().is_some_and(|it| offset < it.end)
    }

    pub fn mentions(&self, name: impl AsRef<[u8]>) -> bool {
        self.names.first(name.as_ref()).is_some()
    }
}
