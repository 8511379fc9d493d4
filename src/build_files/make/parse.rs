//! A Makefile as statements, each with the lists of arguments in it.

pub use super::lines::Form;
use super::lines::{self, Line};

use crate::build_files::arguments::{Argument, SeparatorStyle, skip_bracket};
use crate::text::Span;

/// References nested deeper than this are not looked into.
const MAX_DEPTH: usize = 16;

const MAKE_FUNCTIONS: &str = "abspath addprefix addsuffix and call dir error eval filter filter-out findstring firstword \
    foreach if info lastword notdir or patsubst shell sort strip subst value warning wildcard word";

#[derive(Clone)]
pub struct Statement<'a> {
    pub form: Form<'a>,
    /// The number of conditionals around the statement, including one that it opens.
    pub depth: usize,
    /// For the body of a `define`, its name.
    pub definition: Option<&'a str>,
    pub argument_lists: Vec<ArgumentList<'a>>,
    /// For a recipe, the prerequisites of its rule.
    pub prerequisites: Span,
}

/// A value, one shell command, or one argument of a function.
#[derive(Clone)]
pub struct ArgumentList<'a> {
    pub arguments: Vec<Argument<'a>>,
    /// The functions that it is an argument of, outermost first.
    pub functions: Vec<&'a str>,
    /// Its index among the arguments of the innermost function.
    pub argument_index: usize,
    /// That function's first argument, such as the variable of `call` or `foreach`.
    pub first_argument: &'a str,
    /// Whether a `|` follows it.
    pub is_piped: bool,
}

pub struct Parsed<'a> {
    pub statements: Vec<Statement<'a>>,
    /// All but the comments.
    pub code: Vec<Span>,
}

impl<'a> Statement<'a> {
    pub fn get_defined_name(&self) -> Option<&'a str> {
        if let Form::Assignment(name) = self.form { Some(name) } else { self.definition }
    }
}

impl<'a> ArgumentList<'a> {
    pub fn find_argument_at(&self, offset: usize) -> Option<Argument<'a>> {
        self.arguments.get(self.arguments.partition_point(|argument| argument.span.end <= offset)).copied()
    }

    /// Whether the command's output goes to a file or another program.
    pub fn is_redirected(&self) -> bool {
        let redirects = |argument: &Argument<'_>| {
            let quoted_parts = argument.text.split(['"', '\'']);
            quoted_parts.step_by(2).any(|part| part.contains('>') && !part.contains(">&") && !part.contains("/dev/"))
        };
        self.functions.is_empty() && (self.is_piped || self.arguments.iter().any(redirects))
    }

    /// Whether it is the text of `$(info)`, `$(warning)` or `$(error)`.
    pub fn is_diagnostic(&self) -> bool {
        self.functions.iter().any(|function| matches!(*function, "info" | "warning" | "error"))
    }

    /// Whether it runs, or looks for a file, while the Makefile is read.
    pub fn is_probe(&self) -> bool {
        self.functions.iter().any(|function| matches!(*function, "shell" | "wildcard" | "realpath"))
    }
}

pub fn parse(text: &str) -> Parsed<'_> {
    let (lines, mut comments) = lines::read(text);
    let mut statements = Vec::with_capacity(lines.len());
    for Line { form, span, depth, definition, is_shell_assignment, prerequisites } in lines {
        let mut splitter =
            Splitter { text, argument_lists: Vec::new(), functions: Vec::new(), comments: &mut comments };
        if is_shell_assignment {
            splitter.functions.push("shell");
        }
        splitter.split(span, &form);
        statements.push(Statement { form, depth, definition, argument_lists: splitter.argument_lists, prerequisites });
    }

    comments.push(Span::at(text.len()));
    comments.sort_unstable();
    let (mut code, mut start) = (Vec::new(), 0);
    for comment in comments {
        code.extend((start < comment.start).then(|| Span::new(start, comment.start)));
        start = start.max(comment.end);
    }
    Parsed { statements, code }
}

/// The arguments of a list of files.
pub fn files(text: &str, span: Span) -> Vec<Argument<'_>> {
    let mut splitter = Splitter { text, argument_lists: Vec::new(), functions: Vec::new(), comments: &mut Vec::new() };
    splitter.split(span, &Form::Calls);
    splitter
        .argument_lists
        .into_iter()
        .find(|argument_list| argument_list.functions.is_empty())
        .map(|argument_list| argument_list.arguments)
        .unwrap_or_default()
}

/// The offset of the quote that closes the one at `open`, on the same logical line.
fn find_closing_quote(text: &str, open: usize, end: usize) -> Option<usize> {
    let (quote, mut offset) = (text.as_bytes()[open], open + 1);
    loop {
        offset += match text.as_bytes().get(offset..end)? {
            [] | [b'\n', ..] => return None,
            [next, ..] if *next == quote => return Some(offset),
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', next, ..] if quote != b'\'' || *next == b'\n' => 2,
            _ => 1,
        };
    }
}

struct Splitter<'a, 'c> {
    text: &'a str,
    argument_lists: Vec<ArgumentList<'a>>,
    functions: Vec<&'a str>,
    comments: &'c mut Vec<Span>,
}

impl<'a> Splitter<'a, '_> {
    fn split(&mut self, span: Span, form: &Form<'_>) {
        self.split_argument(span, form, 0, "");
    }

    fn split_argument(&mut self, span: Span, form: &Form<'_>, argument_index: usize, first_argument: &'a str) {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let (mut arguments, mut start, mut at) = (Vec::new(), span.start, span.start);
        while at <= span.end {
            let rest = &bytes[at..span.end];
            // The length of the separator at this offset, and whether it ends the argument list.
            let (gap, ends_argument_list) = match rest {
                [] => (1, true),
                [b'\\', b'\n', ..] => (2, false),
                [b'\\', b'\r', b'\n', ..] => (3, false),
                [b' ' | b'\t' | b'\r', ..] => (1, false),
                [b'&', b'&', ..] | [b'|', b'|', ..] => (2, true),
                [b'\n' | b';' | b'|', ..] => (1, true),
                [b'&', b' ', ..] if at == start => (1, true),
                [b'(' | b')' | b',', ..] if *form == Form::Condition => (1, false),
                [b'#', ..] if at == start && self.functions.is_empty() => {
                    let length = rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
                    self.comments.push(Span::new(at, at + length));
                    (length, true)
                }
                _ => {
                    at = self.skip_unit(at, span.end);
                    continue;
                }
            };
            arguments.extend((start < at).then(|| Argument::new(text, Span::new(start, at), SeparatorStyle::Blank)));
            if ends_argument_list && !arguments.is_empty() {
                let (arguments, functions) = (std::mem::take(&mut arguments), self.functions.clone());
                let is_piped = rest.starts_with(b"|") && gap == 1;
                self.argument_lists.push(ArgumentList {
                    arguments,
                    functions,
                    argument_index,
                    first_argument,
                    is_piped,
                });
            }
            at += gap;
            start = at;
        }
    }

    /// Steps over one byte, escape, quotation or reference.
    fn skip_unit(&mut self, at: usize, end: usize) -> usize {
        match self.text.as_bytes()[at..end] {
            [b'$', b'(' | b'{', ..] => {
                let after = skip_bracket(self.text, at + 1, end);
                self.split_call(Span::new(at + 2, (after - 1).max(at + 2)));
                after
            }
            [b'\\', b'"' | b'\'' | b'`' | b' ' | b'#' | b';', ..] | [b'\\', b'\\', ..] => at + 2,
            [b'`', ..] if let Some(close) = find_closing_quote(self.text, at, end) => {
                self.split_command_substitution(Span::new(at + 1, close));
                close + 1
            }
            [b'"' | b'\'', ..] if let Some(close) = find_closing_quote(self.text, at, end) => {
                let mut inside = at + 1;
                while let Some(skipped) = self.text.get(inside..close).and_then(|rest| rest.find('$')) {
                    inside = self.skip_unit(inside + skipped, end);
                }
                inside.max(close + 1)
            }
            _ => at + 1,
        }
    }

    /// The shell's `$(command)` and backticks work like make's `$(shell command)`.
    fn split_command_substitution(&mut self, command: Span) {
        if self.functions.len() < MAX_DEPTH {
            self.functions.push("shell");
            self.split(command, &Form::Calls);
            self.functions.pop();
        }
    }

    fn split_call(&mut self, inside: Span) {
        let is_escaped = self.text[..inside.start].ends_with("$$(");
        let Some((function, _)) = self.text[inside.range()].split_once([' ', '\t']) else { return };
        // The last argument takes any commas that are left.
        let arity = match function {
            _ if self.functions.len() >= MAX_DEPTH => return,
            _ if function.contains([':', '$']) => return,
            _ if is_escaped && !MAKE_FUNCTIONS.split(' ').any(|name| name == function) => {
                return self.split_command_substitution(inside);
            }
            "info" | "warning" | "error" => 1,
            "shell" | "eval" | "wildcard" | "realpath" | "strip" | "sort" => 1,
            "addprefix" | "addsuffix" | "filter" | "filter-out" | "findstring" => 2,
            "foreach" | "if" | "subst" | "patsubst" => 3,
            _ => usize::MAX,
        };
        self.functions.push(function);
        let (mut start, mut count) = (inside.start + function.len(), 1);
        let first_argument = self.text[start..inside.end].split(',').next().unwrap_or_default().trim();
        let mut at = start;
        while at < inside.end && count < arity {
            at = match self.text.as_bytes()[at] {
                b'(' | b'{' => skip_bracket(self.text, at, inside.end),
                b',' => {
                    self.split_argument(Span::new(start, at), &Form::Calls, count - 1, first_argument);
                    (start, count) = (at + 1, count + 1);
                    start
                }
                _ => at + 1,
            };
        }
        self.split_argument(Span::new(start, inside.end), &Form::Calls, count - 1, first_argument);
        self.functions.pop();
    }
}
