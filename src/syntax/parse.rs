//! Builds a [`Source`]: lexes the text, and links its names, brackets and directives.

use std::sync::OnceLock;

use fearless_simd::{Level, Simd, dispatch};

use super::brackets::BracketMatcher;
use super::lexer::name_index::{NameIndex, SplicedNames};
use super::lexer::{LexerOutput, TokenData, TokenKind, lex};
use super::preprocessor::branches::link_branches;
use super::preprocessor::directive::link_runs;
use super::preprocessor::platform::assign_platforms;
use super::source::{Source, TokenIndex};
use super::suppression::{Suppression, parse_suppressions};
use super::work_limit::with_work_limit;
use crate::text::detect_line_ending;

impl Source {
    /// Returns `None` if `text` has more than [`MAX_TOKENS`](super::MAX_TOKENS) tokens.
    pub fn parse(text: &[u8]) -> Option<Self> {
        // Lexing is linear, and is not charged to the file whose translation needs this one.
        with_work_limit(i64::MAX, || {
            let mut source = dispatch!(Level::new(), simd => Self::link_tokens(simd, text))?;
            link_runs(&mut source.directives, &source.tokens);
            link_branches(&mut source);
            assign_platforms(&mut source);
            source.token_index.macro_names = source.index_macro_names();
            source.token_index.includes = source.find_includes();
            source.suppressions = parse_suppressions(&source.text, &source.comments);
            for (_, suppression) in &source.suppressions {
                if let Suppression::Off(region) = suppression {
                    source.token_index.off_regions.push(*region);
                }
            }
            Some(source)
        })?
    }

    #[inline(always)]
    fn link_tokens<S: Simd>(simd: S, text: &[u8]) -> Option<Self> {
        let LexerOutput { mut tokens, comments, literals } = lex(simd, text)?;
        let (mut names, mut spliced_names) = (NameIndex::for_tokens(tokens.len()), SplicedNames::default());
        let (mut bracket_matcher, mut last_delimiter) = (BracketMatcher::default(), 0);
        let mut token_index = TokenIndex { literals, ..TokenIndex::default() };
        for index in 1..tokens.len() {
            tokens[index].outer = last_delimiter;
            let (TokenData { kind, initial, .. }, previous) = (tokens[index], tokens[index - 1]);
            if kind == TokenKind::Identifier {
                names.link(index as u32, &mut tokens, text, &mut spliced_names);
            } else if kind.is_delimiter() {
                last_delimiter = index as u32;
                bracket_matcher.link(index as u32, &mut tokens, text, &spliced_names);
                if initial == b'{'
                    && (matches!(previous.initial, b'=' | b']') || previous.kind == TokenKind::Identifier)
                {
                    token_index.braced_lists.push(index as u32);
                }
            } else if initial == b'<' && index > 1 {
                let TokenData { initial: earlier, start, .. } = tokens[index - 2];
                match (previous.kind, earlier) {
                    (TokenKind::Punctuation, b'<') if previous.initial == b'<' => {
                        token_index.chevrons.push(index as u32 - 2)
                    }
                    (TokenKind::Identifier, _)
                        if matches!(text[start as usize..], [b'.', ..] | [b'-', b'>', ..] | [b':', b':', ..]) =>
                    {
                        token_index.member_templates.push(index as u32 - 1);
                    }
                    _ => {}
                }
            }
        }
        Some(Self {
            text: text.to_vec(),
            comments,
            suppressions: Vec::new(),
            line_ending: detect_line_ending(text),
            tokens,
            directives: bracket_matcher.directives,
            branches: Vec::new(),
            spliced_names,
            token_index,
            statement_starts: OnceLock::new(),
            names,
        })
    }
}
