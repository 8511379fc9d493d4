//! `--rename` in Makefiles.

use rustc_hash::FxHashSet;

use super::flow::Flow;
use super::parse::{Form, Parsed, Statement};
use super::variables::{Names, Variables};
use crate::build_files::BuildContext;
use crate::build_files::arguments::Argument;
use crate::build_files::changes::Changes;
use crate::build_files::rename::{self, RenameHazards, RenamePlan};
use crate::build_files::sinks::Sinks;
use crate::text::Span;

pub fn update_references(parsed: &Parsed<'_>, context: &BuildContext<'_>, changes: &mut Changes<'_>) {
    let plan = RenamePlan::analyze(&parsed.code, context.directory, context, changes);
    plan.apply(&parsed.code, changes);
    if plan.renames_patterns {
        find_extension_values(&parsed.statements, changes.text).for_each(|value| changes.translate(value, "hip"));
    }
}

/// The value in `EXTENSION = cu`, for names such as `%.$(EXTENSION)`.
fn find_extension_values<'a>(statements: &'a [Statement<'a>], text: &'a str) -> impl Iterator<Item = Span> {
    let references = text.split(".$").skip(1).filter_map(|rest| rest.strip_prefix(['(', '{']));
    let names: Names<'_> = references.filter_map(|rest| Some(rest.split_once([')', '}'])?.0)).collect();
    statements.iter().filter_map(move |statement| match (&statement.form, statement.value()) {
        (Form::Assignment(name), [value]) if value.text == "cu" && names.contains(name) => Some(value.span),
        _ => None,
    })
}

/// Returns the end offset of each literal prerequisite that does not exist, as in a stale dependency rule. It is in no
/// list of sources, and has no contents to lose.
fn find_missing_prerequisites(
    statements: &[Statement<'_>],
    context: &BuildContext<'_>,
    text: &str,
) -> FxHashSet<usize> {
    if text.contains("vpath") || text.contains("VPATH") {
        return FxHashSet::default();
    }
    let rules = statements.iter().filter(|statement| statement.form == Form::Prerequisites);
    let argument_lists =
        rules.flat_map(|rule| &rule.argument_lists).filter(|argument_list| argument_list.functions.is_empty());
    let is_missing = |argument: &&Argument<'_>| {
        argument.text.ends_with(".cu")
            && !argument.text.contains(['$', '%', '*', '?', '['])
            && !(context.path_exists)(&context.directory.join(argument.text))
    };
    argument_lists
        .flat_map(|argument_list| &argument_list.arguments)
        .filter(is_missing)
        .map(|argument| argument.span.end)
        .collect()
}

pub fn find_hazards(context: &BuildContext<'_>, changes: &Changes<'_>) -> RenameHazards {
    let text = changes.text;
    let parsed = super::parse::parse(text);
    let plan = RenamePlan::analyze(&parsed.code, context.directory, context, changes);
    let variables = Variables::of(&parsed.statements);
    let flow = Flow::analyze(&parsed.statements, &variables);
    let argument_lists = || parsed.statements.iter().flat_map(|statement| &statement.argument_lists);

    // A file with no `.cu` left may be the output of an interrupted run, so only its `rm` commands count.
    let is_removal =
        |argument: &Argument<'_>| matches!(argument.text.trim_start_matches(['@', '-']), "rm" | "$(RM)" | "${RM}");
    let candidates =
        argument_lists().filter(|argument_list| !plan.renamed.is_empty() || is_removal(&argument_list.arguments[0]));
    let is_output = |argument: &&Argument<'_>| flow.get_argument_sinks(**argument).intersects(Sinks::DATA);
    let outputs: Vec<Span> = candidates
        .flat_map(|argument_list| &argument_list.arguments)
        .filter(is_output)
        .map(|argument| argument.span)
        .collect();
    let output = rename::find_renamed_references(&outputs, ".hip", context, changes).first().copied();

    let substitutions = argument_lists().filter(|argument_list| {
        argument_list.argument_index == 0 && matches!(argument_list.functions.last(), Some(&("subst" | "patsubst")))
    });
    let patterns: Vec<Argument<'_>> = substitutions.map(|argument_list| argument_list.arguments[0]).collect();
    let function_pattern = patterns.iter().find(|pattern| pattern.text.ends_with(".cu")).map(|pattern| pattern.span);
    let inline_pattern = plan.renamed_patterns.iter().copied().find(|pattern| text[pattern.end..].starts_with('='));
    let stale_function = patterns.iter().find(|pattern| matches!(pattern.text, "cu" | "%cu"));
    let stale_inline = parsed.code.iter().find_map(|code| {
        [":cu=", ":%cu="].iter().find_map(|pattern| Some(code.start + text[code.range()].find(pattern)?))
    });
    let missing_ends = find_missing_prerequisites(&parsed.statements, context, text);
    let mut hazards = RenameHazards {
        output_offset: output.map(|span| span.start),
        preserved_offset: plan.preserved.iter().find(|span| !missing_ends.contains(&span.end)).map(|span| span.start),
        ..RenameHazards::default()
    };
    if plan.renames_patterns {
        hazards.substitution_offset = inline_pattern.or(function_pattern).map(|span| span.start);
        hazards.stale_substitution_offset = stale_inline.or(stale_function.map(|pattern| pattern.span.start));
    }
    hazards
}
