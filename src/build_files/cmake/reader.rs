//! Reads the commands of a CMake file, by the grammar in `cmake-language(7)`.

use super::parse::Command;
use crate::build_files::arguments::{Argument, SeparatorStyle, is_name_character};
use crate::text::Span;

const BLOCKS: [&str; 6] = ["if", "foreach", "while", "function", "macro", "block"];

pub struct Parsed<'a> {
    pub commands: Vec<Command<'a>>,
    /// Where the first syntax error is. Reading goes on after it. A template's `@PLACEHOLDER@` is no error.
    pub error: Option<usize>,
}

pub fn read(text: &str) -> Parsed<'_> {
    let (mut reader, mut parsed) = (Reader { text, at: 0 }, Parsed { commands: Vec::new(), error: None });
    while reader.skip_separation().is_some() {
        let start = reader.at;
        match reader.command() {
            Some(command) => parsed.commands.push(command),
            None => {
                if !text[start..].starts_with('@') {
                    parsed.error.get_or_insert(start);
                }
                reader.skip_line();
            }
        }
    }
    parsed.error = parsed.error.into_iter().chain(assign_blocks(&mut parsed.commands)).min();
    parsed
}

/// Gives each command its innermost block. Returns where the first block stands that is not opened or not closed.
fn assign_blocks(commands: &mut [Command<'_>]) -> Option<usize> {
    // Each open block's first command, with the commands directly in it.
    let (mut open, mut stray): (Vec<(usize, Vec<usize>)>, _) = (Vec::new(), None);
    for index in 0..commands.len() {
        let (name, start) = (&*commands[index].name, commands[index].span.start);
        let turns = matches!(name, "elseif" | "else");
        let (opens, ends) =
            (BLOCKS.contains(&name), name.strip_prefix("end").is_some_and(|name| BLOCKS.contains(&name)));
        if turns || ends {
            let Some((opener, inside)) = open.pop() else {
                stray.get_or_insert(start);
                continue;
            };
            let body = Span::new(commands[opener].span.end, start);
            inside.into_iter().for_each(|member| commands[member].block = body);
        }
        open.last_mut().into_iter().for_each(|(_, inside)| inside.push(index));
        open.extend((opens || turns).then(|| (index, Vec::new())));
    }
    stray.or(open.first().map(|(opener, _)| commands[*opener].span.start))
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_line(&mut self) {
        self.at += self.rest().find('\n').unwrap_or(self.rest().len());
    }

    /// Skips blanks, line ends and comments, and gives the byte after them.
    fn skip_separation(&mut self) -> Option<u8> {
        loop {
            self.at = self.text.len() - self.rest().trim_ascii_start().len();
            let next = self.rest().bytes().next().filter(|&next| next != b'#');
            if next.is_some() || self.rest().is_empty() {
                return next;
            }
            self.at += 1;
            if !self.skip_brackets() {
                self.skip_line();
            }
        }
    }

    /// Skips `[[…]]` or `[=[…]=]`, if that starts here.
    fn skip_brackets(&mut self) -> bool {
        let Some(after) = self.rest().strip_prefix('[') else { return false };
        let Some(inside) = after.trim_start_matches('=').strip_prefix('[') else { return false };
        let closing = format!("]{}]", &after[..after.len() - inside.len() - 1]);
        self.at = self.text.len() - inside.split_once(&closing).map_or(0, |(_, rest)| rest.len());
        true
    }

    fn command(&mut self) -> Option<Command<'a>> {
        let (start, after_name) = (self.at, self.rest().trim_start_matches(is_name_character));
        let name = &self.text[start..self.text.len() - after_name.len()];
        let inside = after_name.trim_start_matches([' ', '\t']).strip_prefix('(').filter(|_| !name.is_empty())?;
        self.at = self.text.len() - inside.len();
        let (mut arguments, mut depth) = (Vec::new(), 1_usize);
        while depth > 0 {
            match self.skip_separation()? {
                b'(' => (depth, self.at) = (depth + 1, self.at + 1),
                b')' => (depth, self.at) = (depth - 1, self.at + 1),
                _ => arguments.push(self.argument()?),
            }
        }
        let (span, block) = (Span::new(start, self.at), Span::new(0, self.text.len()));
        Some(Command { name: name.to_ascii_lowercase(), span, arguments, block })
    }

    fn argument(&mut self) -> Option<Argument<'a>> {
        let start = self.at;
        if self.rest().starts_with('"') {
            self.skip_quoted()?;
            let inside = Span::new(start + 1, self.at - 1);
            return Some(Argument {
                whole: Span::new(start, self.at),
                ..Argument::new(self.text, inside, SeparatorStyle::Semicolon)
            });
        }
        if self.skip_brackets() {
            let whole = Span::new(start, self.at);
            let bracket_length = self.text[start + 1..].find('[')? + 2;
            let inside = Span::new(start + bracket_length, (self.at - bracket_length).max(start + bracket_length));
            return Some(Argument { whole, ..Argument::new(self.text, inside, SeparatorStyle::Semicolon) });
        }
        self.skip_unquoted()?;
        Some(Argument::new(self.text, Span::new(start, self.at), SeparatorStyle::Arguments))
    }

    fn skip_quoted(&mut self) -> Option<()> {
        self.at += 1;
        loop {
            match self.rest().as_bytes() {
                [] => return None,
                [b'"', ..] => break,
                [b'\\', _, ..] => self.at += 2,
                _ => self.at += 1,
            }
        }
        self.at += 1;
        Some(())
    }

    /// `-DNAME="a b"` and `-I$(ROOT)` are one argument each.
    fn skip_unquoted(&mut self) -> Option<()> {
        loop {
            match self.rest().as_bytes() {
                [b'"', ..] => self.skip_quoted()?,
                [b'\\', _, ..] => self.at += 2,
                [b'$', b'(', ..] => {
                    let after = self.rest()["$(".len()..].trim_start_matches(is_name_character).strip_prefix(')');
                    self.at = after.map_or(self.at + 1, |after| self.text.len() - after.len());
                }
                [next, ..] if !next.is_ascii_whitespace() && !b"()#".contains(next) => self.at += 1,
                _ => return Some(()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_argument_and_comment_is_told_apart() {
        let parsed = read("#[[ no(1)\n]] SET (a \"b \\\" )\" # no)\n (c) -D=\"d e\" [=[ ]] ) ]=] $(F)\\ g)");
        let arguments: Vec<&str> = parsed.commands[0].arguments.iter().map(|argument| argument.text).collect();
        assert_eq!(arguments, ["a", "b \\\" )", "c", "-D=\"d e\"", " ]] ) ", "$(F)\\ g"]);
        assert_eq!((parsed.commands.len(), &*parsed.commands[0].name, parsed.error), (1, "set", None));
    }

    #[test]
    fn commands_after_a_placeholder_are_read_with_their_blocks() {
        let text = "@INIT@\nif(a)\nb()\nelse()\nc()\nendif()";
        let parsed = read(text);
        let blocks: Vec<&str> = parsed.commands.iter().map(|command| &text[command.block.range()]).collect();
        assert_eq!(blocks, [text, "\nb()\n", text, "\nc()\n", text]);
        assert_eq!(parsed.error, None);
        assert_eq!(["a()\nif(b)", "a()\nendif()", "a()\nb(\")"].map(|text| read(text).error), [Some(4); 3]);
    }
}
