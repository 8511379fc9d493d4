//! Classifies each line of a Makefile as GNU make does. Unrecognized lines, such as a template's `@IF@` or another
//! dialect's directives, are skipped.

use bstr::ByteSlice;

use crate::build_files::arguments::skip_bracket;
use crate::text::Span;

const MODIFIERS: [&str; 4] = ["export", "override", "private", "unexport"];

#[derive(Clone, PartialEq, Eq)]
pub enum Form<'a> {
    Assignment(&'a str),
    /// Shell commands: a recipe line, or the body of a `define`.
    Recipe,
    Condition,
    /// A line of function calls.
    Calls,
    Targets,
    /// Those of a rule, or the directories of `vpath`.
    Prerequisites,
    /// The files of an `include` directive.
    Include,
    /// The names that are exported, or the directive alone if it exports all variables.
    Export,
}

pub struct Line<'a> {
    pub form: Form<'a>,
    /// For an assignment, its value.
    pub span: Span,
    /// The number of conditionals around the line, including one that it opens.
    pub depth: usize,
    /// For the body of a `define`, its name.
    pub definition: Option<&'a str>,
    /// Whether the line is a `!=` assignment, whose value is a shell command.
    pub is_shell_assignment: bool,
    /// For a recipe, the prerequisites of its rule.
    pub prerequisites: Span,
}

/// Returns the significant lines, and the comments outside recipes.
pub fn read(text: &str) -> (Vec<Line<'_>>, Vec<Span>) {
    let (lines, comments, at_each_if) = Default::default();
    let mut reader = Reader { text, at: 0, lines, comments, rule: None, at_each_if, recipe_prefix: '\t' };
    while let Some(line) = reader.next_line() {
        reader.take(line);
    }
    (reader.lines, reader.comments)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    lines: Vec<Line<'a>>,
    comments: Vec<Span>,
    /// The prerequisites of the rule whose recipe may still go on.
    rule: Option<Span>,
    /// Each branch of a conditional starts from the rule that is open at its `if`.
    at_each_if: Vec<Option<Span>>,
    recipe_prefix: char,
}

impl<'a> Reader<'a> {
    /// The next line with those that continue it, without its line end.
    fn next_line(&mut self) -> Option<Span> {
        let (start, mut end) = (self.at, None);
        for part in self.text.as_bytes()[start..].lines_with_terminator() {
            let content = part.len() - part.iter().rev().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
            (end, self.at) = (Some(self.at + content), self.at + part.len());
            if part[..content].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0 {
                break;
            }
        }
        end.map(|end| Span::new(start, end))
    }

    /// The first of these bytes that is neither escaped nor inside a reference.
    fn find<const N: usize>(&self, expected: &[u8; N], span: Span) -> Option<usize> {
        let mut at = span.start;
        loop {
            at = match self.text.as_bytes().get(at..span.end)? {
                [next, ..] if expected.iter().any(|byte| byte == next) => return Some(at),
                [b'$', b'(' | b'{', ..] => skip_bracket(self.text, at + 1, span.end),
                [b'$', b'$', ..] | [b'\\', b'\\' | b'#' | b':', ..] => at + 2,
                _ => at + 1,
            };
        }
    }

    fn add(&mut self, form: Form<'a>, span: Span) {
        let (depth, prerequisites) = (self.at_each_if.len(), self.rule.unwrap_or_default());
        let operator = self.text[..span.start].trim_end_matches([' ', '\t']);
        let is_shell_assignment = matches!(form, Form::Assignment(_)) && operator.ends_with("!=");
        self.lines.push(Line { form, span, depth, definition: None, is_shell_assignment, prerequisites });
    }

    fn take(&mut self, line: Span) {
        if self.rule.is_some() && self.text[line.range()].starts_with(self.recipe_prefix) {
            return self.add(Form::Recipe, Span::new(line.start + 1, line.end));
        }
        let code = Span::new(line.start, self.find(b"#", line).unwrap_or(line.end));
        let (keyword, rest) = find_keyword(&self.text[code.range()]);
        let operands = Span::new(code.end - rest.len(), code.end);
        if matches!(
            self.text[code.range()].split([' ', '\t', ':']).find(|argument| !argument.is_empty()),
            Some("export" | ".EXPORT_ALL_VARIABLES")
        ) {
            let names = self.text[code.range()].split([':', '+', '?', '!', '=']).next().unwrap_or_default();
            self.add(Form::Export, Span::new(code.start, code.start + names.len()));
        }
        match keyword {
            "include" | "-include" | "sinclude" | "vpath" => {
                self.rule = None;
                self.add(if keyword == "vpath" { Form::Prerequisites } else { Form::Include }, operands);
            }
            "" if rest.is_empty() => {}
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                self.at_each_if.push(self.rule);
                self.add(Form::Condition, code);
            }
            "else" => {
                self.rule = self.at_each_if.last().copied().unwrap_or(self.rule);
                self.add(Form::Condition, code);
            }
            "endif" => self.rule = self.rule.or(self.at_each_if.pop().flatten()),
            "define" => self.take_definition(rest.trim_end_matches(['=', ':', '+', '?', '!', ' ', '\t'])),
            _ => {
                if let Some(semicolon) = self.take_statement(code) {
                    return self.add(Form::Recipe, Span::new(semicolon + 1, line.end));
                }
            }
        }
        self.comments.extend((code.end < line.end).then(|| Span::new(code.end, line.end)));
    }

    /// Takes an assignment, a rule or a line of calls. Returns the `;` after which a rule has a recipe.
    fn take_statement(&mut self, code: Span) -> Option<usize> {
        self.rule = None;
        let (mut from, semicolon) = (code.start, self.find(b";", code));
        let end = semicolon.unwrap_or(code.end);
        while let Some(at) = self.find(b":=", Span::new(from, end)) {
            let (before, after) = (&self.text[from..at], self.text[at..code.end].trim_start_matches(':'));
            if let Some(value) = after.strip_prefix('=') {
                let name = before.trim_end_matches(['+', '?', '!']).split_whitespace().next_back()?;
                if name == ".RECIPEPREFIX" {
                    self.recipe_prefix = value.trim().chars().next().unwrap_or('\t');
                }
                self.rule = None;
                self.add(Form::Assignment(name), Span::new(code.end - value.trim_start().len(), code.end));
                return None;
            }

            self.add(Form::Targets, Span::new(from, at));
            let after = code.end - after.len();
            let listed = Span::new(after, end);
            // A suffix rule such as `.c.o` names its source in its target.
            let suffix = before.strip_prefix('.').and_then(|rest| rest.find('.')).map_or(0, |length| length + 1);
            let is_empty = self.text[listed.range()].trim().is_empty();
            (self.rule, from) = (Some(if is_empty { Span::new(from, from + suffix) } else { listed }), after);
        }
        if self.rule.is_some() {
            self.add(Form::Prerequisites, Span::new(from, end));
        } else if self.text[code.range()].trim_start().starts_with('$') {
            self.add(Form::Calls, code);
        }
        self.rule.and(semicolon)
    }

    fn take_definition(&mut self, name: &'a str) {
        let (mut body, mut depth) = (Span::at(self.at), 1_usize);
        while let Some(line) = self.next_line() {
            let text = &self.text[line.range()];
            let keyword = if text.starts_with(self.recipe_prefix) { "" } else { find_keyword(text).0 };
            depth = depth + usize::from(keyword == "define") - usize::from(keyword == "endef");
            if depth == 0 {
                break;
            }
            body.end = line.end;
        }
        self.rule = None;
        let is_shell = self.text[body.range()].trim().contains('\n');
        self.add(if is_shell { Form::Recipe } else { Form::Assignment(name) }, body);
        if let Some(line) = self.lines.last_mut() {
            line.definition = Some(name);
        }
    }
}

/// A line's first argument after any modifiers, unless that is a variable which is set, and the text after it.
fn find_keyword(line: &str) -> (&str, &str) {
    let mut rest = line.trim_start();
    loop {
        let (argument, after) = rest.split_at(rest.find([' ', '\t', '(', '#']).unwrap_or(rest.len()));
        let is_set = after.trim_start().trim_start_matches([':', '+', '?', '!']).starts_with('=');
        match MODIFIERS.contains(&argument) {
            _ if is_set => return ("", rest),
            true => rest = after.trim_start(),
            false => return (argument, after.trim_start()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_what_make_takes_it_for() {
        let text = "\tA := a \\\n b # c\nexport B ?= $(x #y)\nt: C+=d\n$(T:a=b): %.o: %.cu ; e # f\n\nifeq (a,b)\n\tg=1\nendif\n\
                    define D =\nh\n\tendef\nendef\n$(call i)\nifdef = j\n.RECIPEPREFIX = >\n.cu.o:\n>k\ninclude l";
        let (lines, comments) = read(text);
        let show = |line: &Line<'_>| match line.form {
            Form::Assignment(name) => format!("{name} is {}", &text[line.span.range()]),
            Form::Recipe => format!("run {} on {}", &text[line.span.range()], &text[line.prerequisites.range()]),
            Form::Targets => format!("make {}", text[line.span.range()].trim()),
            Form::Prerequisites | Form::Include => format!("read {}", text[line.span.range()].trim()),
            Form::Condition | Form::Calls | Form::Export => text[line.span.range()].to_owned(),
        };
        let expected = [
            "A is a \\\n b ",
            "export B ",
            "B is $(x #y)",
            "make t",
            "C is d",
            "make $(T:a=b)",
            "make %.o",
            "read %.cu",
            "run  e # f on  %.cu ",
            "ifeq (a,b)",
            "run g=1 on  %.cu ",
            "run h\n\tendef on ",
            "$(call i)",
            "ifdef is j",
            ".RECIPEPREFIX is >",
            "make .cu.o",
            "read ",
            "run k on .cu",
            "read l",
        ];
        assert_eq!(lines.iter().map(show).collect::<Vec<_>>(), expected);
        assert_eq!(comments.iter().map(|comment| &text[comment.range()]).collect::<Vec<_>>(), ["# c"]);
    }
}
