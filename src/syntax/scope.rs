//! What a pair of braces or parentheses belongs to: a namespace, class, function or initializer.

use super::dialect::keywords;
use super::{Token, TokenKind, Tokens, work_limit};

/// A function or lambda definition.
#[derive(Clone, Copy)]
pub struct Function<'s> {
    /// The tokens from the start of the declaration to the body.
    pub head: Tokens<'s>,
    /// The `(` of the parameter list.
    pub parameters: Token<'s>,
    /// The `{` of the body.
    pub body: Token<'s>,
}

#[derive(Clone, Copy)]
pub enum Block<'s> {
    /// A namespace with its name, which is `a::b` in a nested definition.
    Namespace(Tokens<'s>),
    /// `extern "C"`, or an unnamed or inline namespace. Its members are visible in the enclosing scope.
    Transparent,
    /// A class, struct or union. `name` is null if it has none.
    Class {
        keyword: Token<'s>,
        name: Token<'s>,
    },
    Enum {
        name: Token<'s>,
        is_scoped: bool,
    },
    Function(Function<'s>),
    Compound,
    Initializer,
}

impl<'s> Block<'s> {
    /// Classifies the block that `open` starts. Returns `None` if `open` is not a `{`.
    pub fn at(open: Token<'s>) -> Option<Self> {
        if !open.is("{") {
            return None;
        }
        // In `{{{1}}}` the outermost brace decides.
        let mut outermost = open;
        while outermost.prev().is("{") && work_limit::charge_steps(1) {
            outermost = outermost.prev();
        }
        Some(match Self::from_head(outermost) {
            block if outermost == open => block,
            Self::Initializer => Self::Initializer,
            _ => Self::Compound,
        })
    }

    fn from_head(open: Token<'s>) -> Self {
        let before = open.prev();
        if before.is("(") && open.matching_bracket().prev().is(";") {
            return Self::Compound;
        } else if before.is_any(&["=", ",", "(", "[", "return", "?"]) {
            return Self::Initializer;
        } else if before.kind() == TokenKind::Literal && before.prev().is("extern") {
            return Self::Transparent;
        }
        let head = open.block_head();
        let (mut parameters, mut token) = (None, head.first);
        while head.contains(token) && work_limit::charge_steps(1) {
            match token.text() {
                b"template" if token.next().is("<") => token = token.next().matching_angle_bracket(),
                b"namespace" if before.is("namespace") || token.prev().is("inline") => return Self::Transparent,
                b"namespace" => return Self::Namespace(token.next().to(token.next().path_end())),
                b"struct" | b"class" | b"union" | b"enum" if let Some(block) = Self::from_class_key(token) => {
                    return block;
                }
                b"=" if !token.prev().is("operator") => parameters = None,
                b"(" if !token.prev().is_any(&["decltype", "throw"])
                    && !keywords::ATTRIBUTES.contains(token.prev().text()) =>
                {
                    parameters = Some(token);
                }
                // Member initializers follow. In `: member{1}` the braces are one of them.
                b":" if parameters.is_some() && before.is_identifier() => return Self::Initializer,
                b":" if parameters.is_some()
                    && token.next().path_end().next().is_any(&["(", "{", "<"])
                    && !token.next().is_keyword()
                    && !keywords::CONTROL.contains(token.next().text()) =>
                {
                    break;
                }
                _ => {}
            }
            token = token.next_sibling();
        }
        let is_statement =
            |open: &Token<'s>| keywords::CONTROL.contains(open.prev().text()) || open.prev().is("constexpr");
        match parameters {
            _ if head.is_empty() || before.is_any(&["else", "do", "try", ":"]) => Self::Compound,
            Some(parameters) if !is_statement(&parameters) => Self::Function(Function { head, parameters, body: open }),
            Some(parameters) if parameters.next_sibling() == open => Self::Compound,
            // A lambda without parameters.
            _ if before.is("]") && !before.matching_bracket().prev().ends_operand() => Self::Compound,
            _ => Self::Initializer,
        }
    }

    /// Parses a class or enum head. Returns `None` where `keyword` only starts a type, as in `struct S f() {`.
    fn from_class_key(keyword: Token<'s>) -> Option<Self> {
        let is_scoped = keyword.next().is_any(&["class", "struct"]);
        let (mut name, mut token) = (keyword.none(), if is_scoped { keyword.next().next() } else { keyword.next() });
        while !token.is_any(&["{", ":"]) {
            match token.text() {
                b"final" | b"::" => {}
                b"<" => token = token.matching_angle_bracket(),
                b"[" if token.next().is("[") => {}
                // An attribute, or a macro for one, precedes the name.
                _ if token.next().is("(") && token.prev() == keyword => token = token.next(),
                _ if token.is_identifier() && work_limit::charge_steps(1) => name = token,
                _ => return None,
            }
            token = token.next_sibling();
        }
        Some(if keyword.is("enum") { Self::Enum { name, is_scoped } } else { Self::Class { keyword, name } })
    }

    /// Whether the block contains statements, so that its declarations are local.
    pub fn contains_statements(self) -> bool {
        matches!(self, Self::Function(_) | Self::Compound)
    }
}

impl<'s> Function<'s> {
    pub fn from_body(body: Token<'s>) -> Option<Self> {
        if let Block::Function(function) = Block::at(Some(body).filter(|it| !it.prev().is("{"))?)? {
            Some(function)
        } else {
            None
        }
    }

    /// Returns the definition whose parameter list starts at `open`.
    pub fn from_parameters(open: Token<'s>) -> Option<Self> {
        let after = open.next_sibling();
        let can_follow = after.is_identifier() || after.is_any(&["{", "->", ":", "&", "&&", "["]);
        let head = can_follow.then(|| open.following_siblings().take_while(|token| !token.is(";")))?;
        head.filter_map(Self::from_body).next().filter(|function| function.parameters == open)
    }

    /// Returns the last identifier of the name. For a lambda it is not an identifier.
    pub fn name(self) -> Token<'s> {
        self.parameters.prev().template_name().to_option().unwrap_or(self.parameters.prev())
    }
}

impl<'s> Token<'s> {
    /// Returns the opening brackets around this token, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Token<'s>> {
        std::iter::successors(Some(self.parent()), |token| Some(token.parent()))
            .take_while(|token| token.kind() == TokenKind::Open && work_limit::charge_steps(1))
    }

    /// Returns the functions and lambdas around this token, innermost first.
    pub fn functions(self) -> impl Iterator<Item = Function<'s>> {
        self.ancestors().filter_map(Function::from_body)
    }

    /// Whether this token is directly in the body of a class.
    pub fn is_in_class_body(self) -> bool {
        matches!(Block::at(self.parent()), Some(Block::Class { .. }))
    }

    /// Whether this token is outside every function, class and named namespace.
    pub fn is_in_global_scope(self) -> bool {
        self.ancestors().all(|open| matches!(Block::at(open), Some(Block::Transparent)))
    }

    /// Whether this identifier names a member or base in a constructor's initializer list.
    pub fn is_member_initializer(self) -> bool {
        if !self.prev().is_any(&[":", ","]) || !self.next().is_any(&["(", "{"]) || self.parent().is("(") {
            return false;
        }
        let is_list_start = |token: &Self| token.is(":") && token.prev().is_any(&[")", "noexcept"]);
        let body = self.simple_statement_end().matching_bracket();
        Function::from_body(body)
            .is_some_and(|function| function.parameters.to(self).top_level_tokens().any(|token| is_list_start(&token)))
    }

    /// Returns the `{` or `;` that ends the function head which contains this token.
    pub fn head_end(self) -> Option<Self> {
        self.following_siblings().find(|token| token.is_any(&["{", ";"]))
    }
}
