//! A type as it is spelled in a declaration or a cast.

use super::dialect::keywords;
use super::{Token, Tokens};

#[derive(Clone, Copy)]
pub struct TypeName<'s> {
    /// The tokens before the pointer operators, such as `static const std::vector<int>`.
    pub specifiers: Tokens<'s>,
    /// The number of `*` operators and array dimensions.
    pub pointer_depth: usize,
    pub is_reference: bool,
}

impl<'s> TypeName<'s> {
    /// Parses a type without a declared name, such as `const char* const*`.
    pub fn parse(tokens: Tokens<'s>) -> Self {
        let operators_start = Token::find_pointer_operators(tokens.last).filter(|start| tokens.contains(*start));
        let specifiers = match operators_start {
            Some(start) => tokens.first.to(start.prev()),
            None => tokens,
        };
        Self::from_parts(specifiers, operators_start.unwrap_or(tokens.last.none()).to(tokens.last))
    }

    pub(super) fn from_parts(specifiers: Tokens<'s>, operators: Tokens<'s>) -> Self {
        Self {
            specifiers,
            pointer_depth: operators.iter().filter(|token| token.is("*")).count(),
            is_reference: operators.iter().any(|token| token.is_any(&["&", "&&"])),
        }
    }

    /// Returns the specifiers that are not template arguments or inside brackets, from last to first.
    pub fn top_level_specifiers(self) -> impl Iterator<Item = Token<'s>> {
        let previous = |token: &Token<'s>| Some(token.template_name().other_end().prev());
        std::iter::successors(Some(self.specifiers.last), previous)
            .take_while(move |token| self.specifiers.contains(*token))
            .map(Token::template_name)
    }

    /// Returns the token that identifies the type: a built-in type keyword, the last identifier of a name,
    /// `decltype`, or the `}` of a class body. A keyword takes precedence, since identifiers beside it are macros.
    pub fn name(self) -> Option<Token<'s>> {
        let builtin = self.top_level_specifiers().find(|token| keywords::BUILTIN_TYPES.contains(token.text()));
        builtin.or_else(|| {
            self.top_level_specifiers().find(|token| {
                let is_attribute =
                    token.next().is("(") && !token.is("decltype") && self.specifiers.contains(token.next());
                token.is("}") || (token.is_identifier() && !token.is_specifier() && !is_attribute)
            })
        })
    }

    pub fn has_specifier(self, specifier: &str) -> bool {
        self.top_level_specifiers().any(|token| token.is(specifier))
    }
}

impl<'s> Token<'s> {
    /// Returns the first of the `*` and `&` operators that end at `last`, with their qualifiers, if there is one.
    pub(super) fn find_pointer_operators(last: Self) -> Option<Self> {
        let mut first = None;
        for token in last.preceding_siblings() {
            // In `T* RESTRICT name`, the identifier after the `*` is a macro for a qualifier.
            let is_qualifier = token.is_identifier() && (token.is_specifier() || token.prev().is("*"));
            if token.is_any(&["*", "&", "&&"]) {
                first = Some(token);
            } else if !is_qualifier {
                break;
            }
        }
        first
    }
}
