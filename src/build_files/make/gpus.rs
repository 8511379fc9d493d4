//! Flags that name GPUs, and the variables that supply their values.

use rustc_hash::FxHashSet;

use super::definitions::Definition;
use super::parse::{Form, Statement};
use super::references::parse_leading_reference;
use super::translator::Translator;
use crate::build_files::arguments::Argument;
use crate::build_files::changes::{Segments, fixed};
use crate::build_files::flags::{self, Use};
use crate::mappings::builds::Role;
use crate::text::Span;

/// The reference and the name in `-arch=$(ARCH)`.
fn get_value_reference<'a>(flag: &Use<'a>) -> Option<(Argument<'a>, &'a str)> {
    let value = flag.value?;
    parse_leading_reference(value).filter(|(reference, _)| reference.span == value.span)
}

fn is_gpu_assignment(assignment: &Statement<'_>) -> bool {
    matches!(assignment.value(), [gpu] if flags::is_nvidia_gpu(gpu.text) || gpu.text == "native")
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    /// Finds the variables that are assigned only GPU names, and replaces the values of those with no other use.
    pub(super) fn find_gpu_variables(&mut self) {
        let argument_lists = self.statements.iter().flat_map(|statement| &statement.argument_lists);
        let gpu_flags =
            argument_lists.flat_map(|argument_list| flags::uses(&argument_list.arguments, true)).filter(|flag| {
                flag.flag_entry.role == Role::Gpu && self.flow.get_argument_sinks(flag.argument).permits_flag_edits()
            });
        let references: Vec<_> = gpu_flags.filter_map(|flag| get_value_reference(&flag)).collect();
        let flag_values: FxHashSet<usize> = references.iter().map(|(value, _)| value.text.as_ptr().addr()).collect();
        let is_flag_value = |argument: &Argument<'_>| {
            let offset = argument.text.find('$').unwrap_or_default();
            flag_values.contains(&(argument.text.as_ptr().addr() + offset))
        };
        let is_self_contained = self.is_self_contained() && !self.has_related_commands;
        let archs = &self.changes.options.target.archs;
        for (_, name) in references {
            let assignments = self.changes.follow(self.variables.list_assignments(name));
            let is_gpu_variable = !assignments.is_empty() && assignments.iter().copied().all(is_gpu_assignment);
            if !is_gpu_variable || self.gpu_variables.contains_key(name) {
                continue;
            }
            let is_replaced =
                is_self_contained && self.flow.get_uses(name).is_some_and(|uses| uses.iter().all(is_flag_value));
            self.gpu_variables.insert(name, is_replaced);
            if is_replaced {
                for gpu in assignments.iter().flat_map(|assignment| assignment.value()) {
                    self.changes.record_translation(gpu.span);
                    self.changes
                        .rewrite_spelling(*gpu, archs.first().map(|_| fixed(archs.join(","))).into_iter().collect());
                }
            }
        }
    }

    /// Returns the flag that names the GPUs through the file's one variable for them.
    pub(super) fn format_gpu_flag(&mut self) -> String {
        let replaced = self.gpu_variables.iter().filter(|(_, is_replaced)| **is_replaced).map(|(name, _)| name).min();
        let reference =
            replaced.map_or_else(|| self.definitions.reference(Definition::Gpus), |name| format!("$({name})"));
        match self.changes.options.target.archs.is_empty() {
            true => format!("$(addprefix --offload-arch=,{reference})"),
            false => format!("--offload-arch={reference}"),
        }
    }

    pub(super) fn translate_gpu_flag(&mut self, statement: &Statement<'a>, flag: &Use<'a>, mut is_repeated: bool) {
        self.first_gpu_flag.get_or_insert(flag.argument.span);
        if let (&Form::Assignment(name), Some(first)) = (&statement.form, statement.value().first()) {
            let line = self.changes.find_line(first.span.start);
            let appends = self.changes.text[line.start..first.span.start].trim_end().ends_with("+=");
            let is_known = appends && self.variables_with_gpu_flag.contains(name);
            // A line that only appends another GPU is needless. In a conditional, it keeps the branch from being empty.
            if is_known
                && statement.depth == 0
                && statement.value().len() == flag.argument_count()
                && line.covers(statement.value()[flag.argument_count() - 1].span)
            {
                let code = self.changes.text[line.range()].trim_end();
                self.changes.record_translation(flag.argument.span);
                return self.changes.remove(Span::new(line.start, line.start + code.len()));
            }
            is_repeated |= is_known && statement.depth == 0;
            if statement.depth == 0 {
                self.variables_with_gpu_flag.insert(name);
            }
        }
        let variable =
            get_value_reference(flag).and_then(|(reference, name)| Some((reference, *self.gpu_variables.get(name)?)));
        let arguments = match variable {
            _ if is_repeated => Vec::new(),
            Some((reference, is_replaced)) => vec![self.format_variable_flag(reference, is_replaced)],
            None => vec![fixed(self.format_gpu_flag())],
        };
        flag.rewrite_spelling(arguments, self.changes);
    }

    /// A variable that keeps its NVIDIA value still selects the GPU when it is overridden with an AMD one.
    fn format_variable_flag(&mut self, reference: Argument<'a>, is_replaced: bool) -> Segments {
        // `addprefix` gives no flag for an empty list.
        let (prefix, suffix) = match (is_replaced, self.changes.options.target.archs.is_empty()) {
            (true, true) => ("$(addprefix --offload-arch=,", ")".to_owned()),
            (true, false) => ("--offload-arch=", String::new()),
            (false, _) => (
                "$(addprefix --offload-arch=,$(or $(filter gfx%,",
                format!("),{}))", self.definitions.reference(Definition::Gpus)),
            ),
        };
        vec![prefix.into(), reference.span.into(), suffix.into()]
    }
}
