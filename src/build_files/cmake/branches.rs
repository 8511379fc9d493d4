//! Removes the branches of `if` blocks that have lost all their commands.

use super::Translator;
use super::parse::Command;
use crate::text::Span;

struct Branch<'c, 'a> {
    /// The `if`, `elseif` or `else`.
    opener: &'c Command<'a>,
    has_removed_command: bool,
    has_remaining_command: bool,
}

impl Branch<'_, '_> {
    fn is_emptied(&self) -> bool {
        self.has_removed_command && !self.has_remaining_command
    }
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    pub(super) fn remove_command(&mut self, command: &Command<'a>) {
        self.changes.remove(command.span);
        self.removed_commands.insert(command.span.start);
    }

    pub(super) fn remove_emptied_branches(&mut self) {
        let mut chains: Vec<Vec<Branch<'_, 'a>>> = Vec::new();
        for command in self.commands {
            let branch = Branch { opener: command, has_removed_command: false, has_remaining_command: false };
            let is_removed = match &*command.name {
                "if" => {
                    chains.push(vec![branch]);
                    continue;
                }
                "elseif" | "else" if let Some(chain) = chains.last_mut() => {
                    chain.push(branch);
                    continue;
                }
                "endif" if let Some(chain) = chains.pop() => self.simplify_chain(&chain, command),
                _ => self.removed_commands.contains(&command.span.start),
            };
            if let Some(branch) = chains.last_mut().and_then(|chain| chain.last_mut()) {
                *if is_removed { &mut branch.has_removed_command } else { &mut branch.has_remaining_command } = true;
            }
        }
    }

    /// Returns whether the whole block is removed.
    fn simplify_chain(&mut self, chain: &[Branch<'_, 'a>], end: &Command<'a>) -> bool {
        let kept_count = chain.iter().rposition(|branch| !branch.is_emptied()).map_or(0, |index| index + 1);
        if kept_count == 0 {
            self.changes.remove(chain[0].opener.span.to(end.span));
            return true;
        }
        chain[kept_count..].iter().for_each(|branch| self.changes.remove(branch.opener.span));
        if let [first, second] = &chain[..kept_count]
            && first.is_emptied()
            && second.opener.name == "else"
            && end.arguments.is_empty()
            && let Some(length) = self.changes.text[first.opener.span.range()].find('(')
        {
            let condition = Span::new(first.opener.span.start + length + 1, first.opener.span.end - 1);
            self.changes.insert(condition.start, "NOT (");
            self.changes.insert(condition.end, ")");
            self.changes.remove(second.opener.span);
        }
        false
    }
}
