//! The arguments of a call.

use super::template_arguments::{find_template_end, join_template_arguments};
use super::{Fragment, SyntaxTree, Token, Tokens};

pub struct Call<'s> {
    /// Explicit template arguments with their brackets; often empty.
    pub template_arguments: Tokens<'s>,
    pub open: Token<'s>,
    pub arguments: Vec<Tokens<'s>>,
}

impl<'s> Call<'s> {
    /// The call of the function whose name ends with `name`, if it is called here.
    pub fn at(name: Token<'s>) -> Option<Self> {
        let open = name.find_argument_list().to_option()?;
        let simple = open.contents().split_at_commas();
        let may_hold_template = simple.len() > 1 && open.contents().top_level_tokens().any(|token| token.is("<"));
        let joined = if may_hold_template { join_template_arguments(&simple) } else { simple };
        let is_in_doubt = may_hold_template && joined.iter().any(|argument| leaves_angle_open(*argument));
        let arguments = is_in_doubt.then(|| parse_arguments(name, open)).flatten().unwrap_or(joined);
        Some(Self { template_arguments: name.next().to(open.prev()), open, arguments })
    }

    /// Returns the template arguments that follow the identifier `name`.
    pub fn split_template_arguments(name: Token<'s>) -> Vec<Tokens<'s>> {
        let open = name.next();
        join_template_arguments(&open.next().to(open.matching_angle_bracket().prev()).split_at_commas())
    }

    /// Whether a macro's `__VA_ARGS__` or a pack hides how many arguments there are.
    pub fn is_variadic(&self) -> bool {
        self.arguments.iter().any(|argument| argument.last.is_any(&["__VA_ARGS__", "..."]))
    }
}

impl<'s> Token<'s> {
    /// The closed `(` that follows this name and any template arguments.
    pub fn find_argument_list(self) -> Token<'s> {
        let open = if self.next().is("<") { self.next().matching_angle_bracket().next() } else { self.next() };
        if open.is("(") && open.matching_bracket().exists() { open } else { self.none() }
    }
}

fn leaves_angle_open(argument: Tokens<'_>) -> bool {
    argument.top_level_tokens().any(|token| token.is("<") && !argument.contains(token.matching_angle_bracket()))
}

/// tree-sitter may read `k<T, 4>` as two comparisons or `a<b, c>>1` as a template, with no error.
/// Its split stands only if each argument could be one.
fn parse_arguments<'s>(name: Token<'s>, open: Token<'s>) -> Option<Vec<Tokens<'s>>> {
    let root = SyntaxTree::parse(name.to(open.matching_bracket()), Fragment::Expression, &|_| None)?;
    let list = root.find_leaf(open);
    if list.has_error() || list.tokens().first != open {
        return None;
    }
    let arguments: Vec<Tokens<'s>> = list.children().map(|argument| argument.tokens()).collect();
    let splits_template = |argument: &Tokens<'s>| find_template_end(*argument).is_some_and(|end| end > argument.last);
    (!arguments.iter().any(splits_template)).then_some(arguments)
}
