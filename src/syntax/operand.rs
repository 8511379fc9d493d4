//! The extent of names and operands. Operator precedence is left to [`SyntaxTree`](super::SyntaxTree).

use super::dialect::keywords;
use super::{Token, TokenKind, Tokens};

impl<'s> Token<'s> {
    /// Whether this is a keyword or a CUDA qualifier.
    pub fn is_keyword(self) -> bool {
        keywords::EXPRESSION_KEYWORDS.contains(self.text())
            || keywords::BUILTIN_TYPES.contains(self.text())
            || self.is_specifier()
    }

    /// Whether this can be part of a declaration without being its type.
    pub fn is_specifier(self) -> bool {
        keywords::SPECIFIERS.contains(self.text()) || keywords::QUALIFIERS.contains(self.text())
    }

    /// Whether this identifier follows `.` or `->`.
    pub fn is_member(self) -> bool {
        let before = if self.prev().is("template") { self.prev().prev() } else { self.prev() };
        before.is_any(&[".", "->"])
    }

    /// For `a<T>::name`, returns `a`. There is no qualifier in `::name`.
    pub fn qualifier(self) -> Self {
        let separator = if self.prev().is_any(&["template", "~"]) { self.prev().prev() } else { self.prev() };
        if !separator.is("::") || separator.starts_macro_body() {
            return self.none();
        }
        let last = separator.prev();
        if last.is(">") && last.span().end == separator.span().start {
            return last.matching_angle_bracket().prev();
        }
        if last.is_identifier() && !last.is_keyword() { last } else { self.none() }
    }

    /// Returns the first token of the qualified name that ends with this identifier, including a leading `::`.
    pub fn path_start(self) -> Self {
        let mut first = self;
        while let Some(qualifier) = first.qualifier().to_option()
            && super::work_limit::charge_steps(1)
        {
            first = qualifier;
        }
        if first.prev().is("::") { first.prev() } else { first }
    }

    /// For the last token of `name` or `name<T>`, returns `name`.
    pub fn template_name(self) -> Self {
        if self.is(">") { self.matching_angle_bracket().prev() } else { self }
    }

    /// Whether an operand can end with this token, so that a following `(` or `[` is a postfix operator.
    pub fn ends_operand(self) -> bool {
        match self.kind() {
            TokenKind::Identifier => !keywords::EXPRESSION_KEYWORDS.contains(self.text()) && !self.is_macro_name(),
            TokenKind::Number | TokenKind::Literal => true,
            TokenKind::Close => {
                let before = self.matching_bracket().prev();
                self.is("]") || (self.is(")") && !keywords::CONTROL.contains(before.text()) && !before.is_macro_name())
            }
            _ => false,
        }
    }

    /// Returns the first token of the postfix expression, such as `a::b<T>(x)[i].c`, that ends with this token.
    pub fn postfix_start(self) -> Self {
        let mut last = self;
        loop {
            let first = last.template_name().to_option().unwrap_or(last).other_end().path_start();
            let before = first.prev();
            // A parenthesized expression before `(` is taken for a cast.
            let is_postfix = (first.is("[") && before.ends_operand())
                || (first.is("(") && before.ends_operand() && !before.is(")"))
                || (first.is("(") && before.is(">") && before.template_name().is_identifier());
            last = match first {
                _ if first.is_member() || before.is("##") => before.prev(),
                _ if is_postfix => before,
                _ => return first,
            };
        }
    }

    /// Returns the last token of the postfix expression that starts with this token.
    pub fn postfix_end(self) -> Self {
        let is_suffix =
            |token: &Self| token.is_any(&[".", "->", "::", "[", "("]) || token.is_member() || token.prev().is("::");
        self.next_sibling().following_siblings().take_while(is_suffix).last().unwrap_or(self).other_end()
    }

    /// Whether this is `=` or a compound assignment operator. The lexer splits `<<=` and `>>=` after the first byte.
    pub fn is_assignment_operator(self) -> bool {
        match self.text() {
            b"=" | [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'='] => true,
            [shift @ (b'<' | b'>')] => self.next().text() == [*shift, b'='],
            _ => false,
        }
    }

    /// For an assignment operator, returns its right operand.
    pub fn assigned_value(self) -> Tokens<'s> {
        let mut last = self;
        while let Some(token) = last.next().to_option() {
            if token.kind() == TokenKind::Close || token.is_any(&[";", ","]) || !super::work_limit::charge_steps(1) {
                break;
            }
            last = token.template_arguments_end().unwrap_or(token.other_end());
        }
        self.next().to(last)
    }

    /// For the `<` of template arguments, returns the `>`. An operand after that would make both comparisons.
    pub fn template_arguments_end(self) -> Option<Self> {
        let close = (self.is("<") && self.prev().is_identifier()).then(|| self.matching_angle_bracket())?;
        close.next().is_any(&["(", "{", "::", ",", ")", ">", ":", ";"]).then_some(close)
    }

    /// Returns how the postfix expression that starts with this identifier is accessed.
    pub fn access(self) -> Access<'s> {
        let (before, after) = (self.prev(), self.postfix_end().next());
        if after.is_assignment_operator() {
            Access::Assignment(after)
        } else if let Some(operator) = [before, after].into_iter().find(|token| token.is_any(&["++", "--"])) {
            Access::Increment(operator)
        } else if (before.is(">") && before.prev().is(">") && self.statement_start().path_end().is("cin"))
            || (before.is("&") && (!before.prev().ends_operand() || before.prev().is(")")))
        {
            Access::Address
        } else {
            Access::Read
        }
    }

    /// Returns the last identifier of the qualified name that starts with this token.
    pub fn path_end(self) -> Self {
        let mut last = if self.is("::") { self.next() } else { self };
        while last.next().is("::") && last.next().next().is_identifier() {
            last = last.next().next();
        }
        last
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access<'s> {
    Read,
    /// The left operand of this assignment operator.
    Assignment(Token<'s>),
    /// The operand of this `++` or `--`.
    Increment(Token<'s>),
    /// Its address is taken, so it may be written elsewhere.
    Address,
}

impl Access<'_> {
    pub fn is_write(self) -> bool {
        matches!(self, Self::Assignment(_) | Self::Increment(_))
    }
}
