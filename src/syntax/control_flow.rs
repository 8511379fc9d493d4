//! The `if` statements, loops and blocks around a token, found without a syntax tree.

use super::{Block, Token, Tokens};

#[derive(Clone, Copy)]
pub struct IfStatement<'a> {
    pub keyword: Token<'a>,
    pub condition: Tokens<'a>,
    pub then_arm: Tokens<'a>,
    /// Empty without an `else`.
    pub else_arm: Tokens<'a>,
}

impl<'a> IfStatement<'a> {
    pub fn at(keyword: Token<'a>) -> Option<Self> {
        let open = if keyword.next().is("constexpr") { keyword.next().next() } else { keyword.next() };
        if !keyword.is("if") || !open.is("(") {
            return None;
        }
        let then_arm = get_statement(open.next_sibling());
        let after = then_arm.last.next();
        let else_arm = get_statement(if after.is("else") { after.next() } else { after.none() });
        Some(Self { keyword, condition: open.contents(), then_arm, else_arm })
    }
}

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    /// From `for`, `while` or `do` to the end of the statement.
    pub tokens: Tokens<'a>,
    /// Empty in `for (;;)` and in a range-based `for`.
    pub condition: Tokens<'a>,
    pub body: Tokens<'a>,
}

impl<'a> Loop<'a> {
    /// Returns `None` for the `while` that ends a `do` loop.
    pub fn at(keyword: Token<'a>) -> Option<Self> {
        let (open, empty) = (keyword.next(), keyword.none().to(keyword));
        let (condition, body) = match keyword.text() {
            b"do" => {
                let body = get_statement(open);
                (body.last.next().next().contents(), body)
            }
            b"while" if open.is("(") && !ends_do_loop(keyword) => (open.contents(), get_statement(open.next_sibling())),
            b"for" if open.is("(") => {
                let mut separators = open.contents().top_level_tokens().filter(|token| token.is(";"));
                let body = get_statement(open.next_sibling());
                match (separators.next(), separators.next()) {
                    (Some(first), Some(second)) => (first.next().to(second.prev()), body),
                    _ => (empty, body),
                }
            }
            _ => return None,
        };
        // A macro may end with the head of a loop, whose body is the `;` after its expansion.
        let tokens = if body.is_empty() { keyword.to(open.other_end()) } else { get_statement(keyword) };
        Some(Self { tokens, condition, body })
    }
}

fn ends_do_loop(keyword: Token<'_>) -> bool {
    keyword.prev().is("}") && keyword.prev().prev_sibling().is("do")
}

pub fn get_statement(first: Token<'_>) -> Tokens<'_> {
    first.to(first.statement_end())
}

/// Returns the statements of a compound statement, and any other statement itself.
pub fn list_statements(statement: Tokens<'_>) -> impl Iterator<Item = Tokens<'_>> {
    let range = if statement.first.is("{") { statement.first.contents() } else { statement };
    list_statements_from(range.first).take_while(move |statement| range.contains(statement.first))
}

/// Returns the statement that starts at `first` and those that follow it in its block.
pub fn list_statements_from(first: Token<'_>) -> impl Iterator<Item = Tokens<'_>> {
    std::iter::successors(Some(get_statement(first)), |previous| Some(get_statement(previous.last.next())))
        .take_while(|statement| !statement.is_empty() && !statement.first.is("}"))
}

/// Returns the statement that contains `token` and is directly in the innermost block around it.
pub fn find_block_statement(token: Token<'_>) -> Tokens<'_> {
    let is_nested = |open: &Token<'_>| !Block::at(*open).is_some_and(Block::contains_statements);
    let mut first = token.ancestors().take_while(is_nested).last().unwrap_or(token).statement_start();
    while first.is("else") || (first.is("while") && ends_do_loop(first)) {
        let previous_start = first.prev().other_end().statement_start();
        if !previous_start.exists() {
            break;
        }
        first = previous_start;
    }
    get_statement(first)
}

/// Returns the keyword of each `if` and loop whose arm or body contains `token`, innermost first.
pub fn list_control_keywords(token: Token<'_>) -> Vec<Token<'_>> {
    let mut keywords = Vec::new();
    let blocks = token.ancestors().filter(|open| Block::at(*open).is_some_and(Block::contains_statements));
    for inner in std::iter::once(token).chain(blocks).filter(|inner| inner.parent().exists()) {
        let (mut first, level_start) = (find_block_statement(inner).first, keywords.len());
        while let Some(part) = find_controlled_part(first, inner) {
            keywords.push(first);
            first = part.first;
        }
        keywords[level_start..].reverse();
    }
    keywords
}

fn find_controlled_part<'a>(keyword: Token<'a>, token: Token<'a>) -> Option<Tokens<'a>> {
    match IfStatement::at(keyword) {
        Some(statement) => [statement.then_arm, statement.else_arm].into_iter().find(|arm| arm.contains(token)),
        None => Loop::at(keyword).map(|it| it.body).filter(|body| body.contains(token)),
    }
}

/// Returns the `if` statements with `token` in an arm, innermost first.
pub fn list_enclosing_ifs(token: Token<'_>) -> impl Iterator<Item = IfStatement<'_>> {
    list_control_keywords(token).into_iter().filter_map(IfStatement::at)
}

pub fn list_names(tokens: Tokens<'_>) -> impl Iterator<Item = Token<'_>> {
    tokens.iter().filter(|token| token.is_identifier() && !token.is_keyword())
}
