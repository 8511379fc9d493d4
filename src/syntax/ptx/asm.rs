//! Parses `asm volatile("text" : "=r"(out) : "r"(in) : "memory")`.

use crate::syntax::{Token, Tokens};

const QUALIFIERS: [&str; 7] = ["volatile", "__volatile__", "__volatile", "inline", "__inline__", "__inline", "goto"];

pub struct Asm<'s> {
    /// From the keyword to the closing parenthesis.
    pub tokens: Tokens<'s>,
    /// The string literals and macros that give the assembly text.
    pub template: Tokens<'s>,
    /// Outputs, then inputs: `%0` is the first.
    pub bindings: Vec<Binding<'s>>,
    /// False if an `#if` supplies a part, or an operand is not a constraint with an expression.
    pub is_complete: bool,
}

/// A C++ expression that the text refers to by number.
pub struct Binding<'s> {
    /// String literals and macros.
    pub constraint: Tokens<'s>,
    pub expression: Tokens<'s>,
    pub is_output: bool,
}

impl<'s> Asm<'s> {
    pub fn at(keyword: Token<'s>) -> Option<Self> {
        let open =
            keyword.following_siblings().skip(1).take(QUALIFIERS.len()).find(|token| !token.is_any(&QUALIFIERS))?;
        let close = open.matching_bracket().to_option().filter(|_| open.is("("))?;
        let mut asm = Self {
            tokens: keyword.to(close),
            template: open.contents(),
            bindings: Vec::new(),
            is_complete: !close.follows_directive(),
        };
        let (mut section, mut constraint_start) = (0, None::<Token<'s>>);
        for token in open.contents().top_level_tokens() {
            asm.is_complete &= !token.follows_directive();
            match (section, token.text()) {
                (_, b":" | b"::") => {
                    if section == 0 {
                        asm.template = open.next().to(token.prev());
                    }
                    asm.is_complete &= constraint_start.take().is_none();
                    section += token.text().len();
                }
                (1 | 2, b",") => asm.is_complete &= constraint_start.take().is_none(),
                (1 | 2, b"(") => match constraint_start.take() {
                    Some(start) if !token.contents().is_empty() => asm.bindings.push(Binding {
                        constraint: start.to(token.prev()),
                        expression: token.contents(),
                        is_output: section == 1,
                    }),
                    _ => asm.is_complete = false,
                },
                (1 | 2, _) => constraint_start = constraint_start.or(Some(token)),
                _ => {}
            }
        }
        asm.is_complete &= constraint_start.is_none();
        Some(asm)
    }
}
