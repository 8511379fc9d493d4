//! Removes a line such as `LIBS += -lcudart` whose translation repeats that of a line just above it.

use super::parse::{Form, Statement};
use super::translator::Translator;
use crate::build_files::arguments::Argument;
use crate::mappings::builds;
use crate::text::Span;

/// These subdirectories of the toolkit all become `lib`.
const LIBRARY_DIRECTORIES: [&str; 4] = ["/lib", "/lib64", "/lib/stubs", "/lib64/stubs"];

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    pub(super) fn remove_repeated_lines(&mut self) {
        let (mut keys, mut previous): (Vec<&str>, Option<(&str, usize)>) = (Vec::new(), None);
        for statement in self.statements {
            let Some((name, argument, line)) = self.parse_appended_argument(statement) else { continue };
            if previous.replace((name, line.end)) != Some((name, line.start)) {
                keys.clear();
            }
            match self.get_translation_key(argument) {
                Some(key) if keys.contains(&key) => self.changes.remove(Span::new(line.start, argument.span.end)),
                key => keys.extend(key),
            }
        }
    }

    /// Returns the variable, the argument and the line of a statement of the form `NAME += ARGUMENT`.
    fn parse_appended_argument(&self, statement: &Statement<'a>) -> Option<(&'a str, Argument<'a>, Span)> {
        let (&Form::Assignment(name), &[argument]) = (&statement.form, statement.value()) else { return None };
        let line = self.changes.find_line(argument.span.start);
        let before = self.changes.text[line.range()].trim_end().strip_suffix(argument.text)?;
        let target = before.trim_end().strip_suffix("+=")?.trim().trim_prefix("override").trim_start();
        (target == name).then_some((name, argument, line))
    }

    /// Returns a text that is equal for arguments with the same translation.
    fn get_translation_key(&self, argument: Argument<'a>) -> Option<&'a str> {
        if !self.flow.get_argument_sinks(argument).permits_toolkit_edits() {
            return None;
        }
        if let Some(library) = argument.text.strip_prefix("-l").and_then(builds::find_library) {
            return library.hip.as_ref().map(|counterpart| &*counterpart.library);
        }
        let root = LIBRARY_DIRECTORIES.iter().find_map(|directory| argument.text.strip_suffix(directory))?;
        (root.starts_with("-L") && self.variables.is_in_toolkit(argument)).then_some(root)
    }
}
