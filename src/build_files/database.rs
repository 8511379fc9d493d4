//! `compile_commands.json`.

use std::path::Path;

use bstr::ByteSlice;
use serde::Deserialize;

use super::arguments::{Argument, SeparatorStyle, skip_inner_quote};
use super::changes::{Changes, fixed};
use super::flags::{self, Driver};
use super::rename::RenamePlan;
use super::{BuildContext, shared_spellings, toolkit};
use crate::text::Span;

#[derive(Deserialize)]
pub struct Entry {
    pub directory: String,
    #[serde(default)]
    pub file: String,
    #[serde(default)]
    pub arguments: Vec<String>,
    pub command: Option<String>,
}

/// The strings are edited where they stand, so the file keeps its layout and key order.
pub(super) fn translate(build_context: &BuildContext<'_>, changes: &mut Changes<'_>) {
    let text = changes.text;
    let entries = match serde_json::from_str::<Vec<Entry>>(changes.original.to_str_lossy().trim_prefix('\u{feff}')) {
        Ok(entries) => entries,
        Err(error) => return changes.report_unread(0, &error.to_string()),
    };
    let (mut key, mut command) = ("", Vec::<Argument<'_>>::new());
    // For each entry, the arguments that can contain paths.
    let (mut entry_arguments, mut previous_end) = (Vec::<Vec<Argument<'_>>>::new(), 0);
    for string in strings(text) {
        if text[previous_end..string.start].contains('{') {
            entry_arguments.push(Vec::new());
        }
        previous_end = string.end;
        let after = text[string.end + 1..].trim_start();
        if after.starts_with(':') {
            key = &text[string.range()];
            continue;
        }
        let arguments = if key == "command" {
            command_arguments(text, string)
        } else {
            vec![Argument::new(text, string, SeparatorStyle::Json)]
        };
        if key == "command" {
            translate_command(&arguments, changes);
        } else if key == "arguments" {
            // An element is removed with the comma before it, and leaves its closing quote to the previous element.
            let start = command.last().map_or(string.start, |last| last.span.end);
            command.push(Argument { whole: Span::new(start, string.end), ..arguments[0] });
            if after.starts_with(']') {
                translate_command(&std::mem::take(&mut command), changes);
            }
        }
        if let Some(current_arguments) = entry_arguments.last_mut() {
            current_arguments.extend(arguments);
        }
    }
    changes.finalize(false);
    for (entry, arguments) in entries.iter().zip(entry_arguments) {
        update_paths(entry, &arguments, build_context, changes);
    }
}

fn update_paths(
    entry: &Entry,
    arguments: &[Argument<'_>],
    build_context: &BuildContext<'_>,
    changes: &mut Changes<'_>,
) {
    let directory = (build_context.join_paths)(build_context.directory, Path::new(&entry.directory));
    let spans: Vec<Span> = arguments.iter().map(|argument| argument.span).collect();
    for extension in RenamePlan::analyze(&spans, &directory, build_context, changes).renamed {
        changes.translate(extension, ".hip");
    }
    if let Some(relocation) = build_context.relocation {
        arguments
            .iter()
            .for_each(|argument| relocation.relocate_argument(*argument, &directory, build_context, changes));
    }
}

/// The inside of each string of valid JSON.
fn strings(text: &str) -> impl Iterator<Item = Span> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + text[next..].find('"')? + 1;
        let mut is_escaped = false;
        let length = text[start..].bytes().position(|byte| {
            let closes = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            closes
        })?;
        next = start + length + 1;
        Some(Span::new(start, start + length))
    })
}

fn command_arguments(text: &str, command: Span) -> Vec<Argument<'_>> {
    let (mut arguments, mut start, mut at) = (Vec::new(), command.start, command.start);
    while at <= command.end {
        if at == command.end || text.as_bytes()[at] == b' ' {
            arguments.extend((start < at).then(|| Argument::new(text, Span::new(start, at), SeparatorStyle::Blank)));
            start = at + 1;
        }
        at = skip_inner_quote(text, at, command.end).unwrap_or(at + 1);
    }
    arguments
}

fn translate_command(arguments: &[Argument<'_>], changes: &mut Changes<'_>) {
    // A launcher such as ccache may come first.
    let compiler = arguments.iter().take(2).find_map(|argument| Some((*argument, toolkit::compiler(*argument)?)));
    let mut uses_toolkit = compiler.is_some();
    for (index, argument) in
        arguments.iter().enumerate().filter(|(_, argument)| toolkit::compiler(**argument).is_none())
    {
        toolkit::translate_library(*argument, "-l", changes);
        if toolkit::translate_directory(*argument, changes) && !std::mem::replace(&mut uses_toolkit, true) {
            toolkit::define_platform_after_include(arguments, index, changes);
        }
    }
    if let Some((argument, path)) = compiler {
        changes.record_translation(path.span);
        changes.rewrite_spelling(
            argument,
            ["hipcc".to_owned()].into_iter().chain(flags::format_gpu_flags(changes)).map(fixed).collect(),
        );
        for &argument in arguments {
            shared_spellings::translate_argument(argument, changes);
            shared_spellings::restore_device_optimization(argument, changes);
        }
        flags::uses(arguments, true).for_each(|flag| flag.translate(Driver::Hipcc, changes));
    }
}
