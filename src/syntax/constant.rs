//! Evaluates integer constant expressions, for `#if` conditions and for C++.

use super::dialect::keywords;
use super::{Token, TokenKind, Tokens};

/// A deeper expression has no known value, which bounds the recursion.
const MAX_DEPTH: usize = 64;

/// `None` is a value that depends on an unknown operand.
type Value = Option<i64>;

/// An operand whose value the caller supplies.
#[derive(Clone, Copy)]
pub enum Operand<'s> {
    /// The last identifier of a name.
    Name(Token<'s>),
    /// `defined(name)` or `__has_include(name)`
    Defined(Token<'s>),
    /// The tokens inside `sizeof(…)`.
    Sizeof(Tokens<'s>),
}

/// Returns the value of `tokens`, in which macros are already expanded.
pub fn evaluate<'s>(tokens: &[Token<'s>], get_operand: &dyn Fn(Operand<'s>) -> Value) -> Value {
    let mut evaluator = Evaluator { rest: tokens, get_operand, depth: 0 };
    evaluator.parse_conditional().filter(|_| evaluator.rest.is_empty())
}

struct Evaluator<'s, 'e> {
    rest: &'e [Token<'s>],
    get_operand: &'e dyn Fn(Operand<'s>) -> Value,
    depth: usize,
}

impl<'s> Evaluator<'s, '_> {
    fn peek(&self, offset: usize) -> &'s [u8] {
        self.rest.get(offset).map_or(b"", |token| token.text())
    }

    fn consume(&mut self, text: &str) -> bool {
        self.peek(0) == text.as_bytes() && self.rest.split_off_first().is_some()
    }

    /// Skips the rest of a group whose `(` is consumed.
    fn skip_group(&mut self) {
        let mut depth = 1;
        while depth > 0
            && let Some(token) = self.rest.split_off_first()
        {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        }
    }

    fn parse_conditional(&mut self) -> Value {
        let condition = self.parse_binary(0);
        if self.depth == MAX_DEPTH || !self.consume("?") {
            return condition;
        }
        self.depth += 1;
        let (consequence, has_colon, alternative) =
            (self.parse_conditional(), self.consume(":"), self.parse_conditional());
        self.depth -= 1;
        if condition.filter(|_| has_colon)? != 0 { consequence } else { alternative }
    }

    fn parse_binary(&mut self, min_precedence: u8) -> Value {
        let mut left = self.parse_unary();
        loop {
            let (operator, token_count): (&[u8], usize) = match (self.peek(0), self.peek(1)) {
                (b"<", b"<") => (b"<<", 2),
                (b">", b">") => (b">>", 2),
                (operator, _) => (operator, 1),
            };
            let Some(precedence) = get_precedence(operator).filter(|it| *it >= min_precedence) else { return left };
            self.rest = &self.rest[token_count..];
            left = apply_operator(operator, left, self.parse_binary(precedence + 1));
        }
    }

    fn parse_unary(&mut self) -> Value {
        if self.depth == MAX_DEPTH {
            return None;
        }
        let token = *self.rest.split_off_first()?;
        self.depth += 1;
        let value = match token.text() {
            b"!" => self.parse_unary().map(|value| i64::from(value == 0)),
            b"-" => self.parse_unary().map(i64::wrapping_neg),
            b"~" => self.parse_unary().map(|value| !value),
            b"+" => self.parse_unary(),
            b"true" => Some(1),
            b"false" => Some(0),
            b"defined" | b"__has_include" if self.consume("(") => {
                let name = self.rest.first().copied();
                self.skip_group();
                name.and_then(|name| (self.get_operand)(Operand::Defined(name)))
            }
            b"defined" => self.rest.split_off_first().and_then(|name| (self.get_operand)(Operand::Defined(*name))),
            b"sizeof" if self.consume("(") => {
                self.skip_group();
                (self.get_operand)(Operand::Sizeof(token.next().contents()))
            }
            b"(" if keywords::INTEGER_TYPES.contains(self.peek(0)) && token.contents().last.is_identifier() => {
                self.skip_group();
                self.parse_unary()
            }
            b"(" => {
                let value = self.parse_conditional().filter(|_| self.peek(0) == b")");
                self.skip_group();
                value
            }
            _ if token.kind() == TokenKind::Number => token.integer(),
            _ => self.parse_name(token),
        };
        self.depth -= 1;
        value
    }

    fn parse_name(&mut self, mut name: Token<'s>) -> Value {
        while self.consume("::") {
            name = *self.rest.split_off_first()?;
        }
        if self.consume("(") {
            self.skip_group();
            return None;
        }
        name.is_identifier().then(|| (self.get_operand)(Operand::Name(name)))?
    }
}

fn get_precedence(operator: &[u8]) -> Option<u8> {
    Some(match operator {
        b"||" => 1,
        b"&&" => 2,
        b"|" => 3,
        b"^" => 4,
        b"&" => 5,
        b"==" | b"!=" => 6,
        b"<" | b">" | b"<=" | b">=" => 7,
        b"<<" | b">>" => 8,
        b"+" | b"-" => 9,
        b"*" | b"/" | b"%" => 10,
        _ => return None,
    })
}

fn apply_operator(operator: &[u8], left: Value, right: Value) -> Value {
    let is_true = |value: Value| value.is_some_and(|value| value != 0);
    match operator {
        b"||" if is_true(left) || is_true(right) => return Some(1),
        b"&&" if left == Some(0) || right == Some(0) => return Some(0),
        _ => {}
    }
    let (left, right) = (left?, right?);
    match operator {
        b"||" => Some(0),
        b"&&" => Some(1),
        b"|" => Some(left | right),
        b"^" => Some(left ^ right),
        b"&" => Some(left & right),
        b"==" => Some(i64::from(left == right)),
        b"!=" => Some(i64::from(left != right)),
        b"<" => Some(i64::from(left < right)),
        b">" => Some(i64::from(left > right)),
        b"<=" => Some(i64::from(left <= right)),
        b">=" => Some(i64::from(left >= right)),
        b"<<" => left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?),
        b">>" => left.checked_shr(right.try_into().ok()?),
        b"+" => left.checked_add(right),
        b"-" => left.checked_sub(right),
        b"*" => left.checked_mul(right),
        b"/" => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

impl Token<'_> {
    /// Returns the value of an integer literal.
    pub fn integer(self) -> Option<i64> {
        let digits = self.display().replace('\'', "").to_ascii_lowercase();
        let digits = digits.trim_end_matches(['u', 'l', 'z']);
        let (digits, radix) = match digits.as_bytes() {
            [b'0', b'x', ..] => (&digits[2..], 16),
            [b'0', b'b', ..] => (&digits[2..], 2),
            [b'0', ..] => (digits, 8),
            _ => (digits, 10),
        };
        i64::from_str_radix(digits, radix).ok()
    }
}
