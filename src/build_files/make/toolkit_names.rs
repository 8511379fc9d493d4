//! Words that name the toolkit's compiler, directories or libraries.

use super::commands::get_last_reference;
use super::definitions::Definition;
use super::parse::{ArgumentList, Form, Statement};
use super::references::{parse_leading_reference, references};
use super::translator::Translator;
use crate::build_files::arguments::Argument;
use crate::build_files::sinks::Sinks;
use crate::build_files::toolkit;
use crate::findings::{Code, Severity};
use crate::mappings::builds;
use crate::mappings::builds::{TOOLKIT, lists};

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    pub(super) fn translate_argument(
        &mut self,
        statement: &Statement<'a>,
        argument_list: &ArgumentList<'a>,
        index: usize,
    ) {
        let argument = argument_list.arguments[index];
        let sinks = self.flow.get_argument_sinks(argument);
        let is_nvidia_program = toolkit::report_program(argument, self.changes);
        let is_bare = matches!(&statement.form, Form::Assignment(name) if self.variables.libraries.contains(&**name));
        let library_prefix = if is_bare { "" } else { "-l" };
        if !sinks.permits_toolkit_edits() {
            if argument.text.strip_prefix(library_prefix).and_then(builds::find_library).is_some() {
                sinks.report_shared_value(argument.span, self.changes);
            } else if !is_nvidia_program && self.is_toolkit_path(argument) {
                let is_bypassed = statement.get_defined_name().is_some_and(|name| self.is_bypassed(name));
                let sinks = if is_bypassed { Sinks::DATA } else { sinks };
                sinks.report_toolkit_path(argument.span, self.changes);
            }
            return;
        }
        if statement.form == Form::Condition && !argument_list.is_probe() && !self.compares_translated_value(statement)
        {
            return;
        }
        let is_library = !is_bare
            && argument.text.strip_prefix("-l").and_then(builds::find_library).is_some_and(|it| it.hip.is_some());
        // A toolkit under `/usr` needs no `-L`, but ROCm may be elsewhere.
        if is_library
            && sinks.intersects(Sinks::COMPILER)
            && !self.variables.has_library_directory
            && !self.changes.is_repeated_in_line(argument.span, "-L")
        {
            self.changes
                .insert(argument.span.start, format!("-L{}/lib ", self.definitions.reference(Definition::RocmPath)));
        }
        toolkit::translate_library(argument, library_prefix, self.changes);
        if let Some(path) = toolkit::compiler(argument) {
            if argument_list.is_probe() || (statement.form == Form::Recipe && sinks.intersects(Sinks::LOOKUP)) {
                toolkit::probe_for_hipcc(path, self.changes);
            } else {
                // ROCm puts hipcc on the PATH, wherever the rest of it is.
                return self.changes.translate(path.span, "hipcc");
            }
        } else if index == 0 && argument_list.is_probe() && self.variables.find_compiler(argument_list) == Some(0) {
            self.changes.report(
                Code::BuildProbe,
                argument.span,
                "is run for what it prints, and hipcc prints other text",
            );
        } else if let Some(name) = get_last_reference(argument.text)
            && self.variables.programs.compilers.contains(name)
            && sinks.intersects(Sinks::NVCC)
            && self.is_bypassed(name)
        {
            let reference = &argument.text[argument.text.len() - name.len() - "$()".len()..];
            self.changes.translate(argument.part(reference).span, "hipcc");
        }
        let path = toolkit::find_path(argument);
        let root = self.variables.toolkit_roots.find_root(path);
        if let Some(root) = root {
            toolkit::replace_root(path, root, self.changes);
        }
        if (root.is_some() || self.translate_directory_variable(argument)) && !sinks.reaches_only_nvcc() {
            toolkit::define_platform_after_include(&argument_list.arguments, index, self.changes);
        }
    }

    /// Reports an assignment to a variable for the toolkit's root, if its value cannot be translated.
    pub(super) fn report_unresolved_root(&mut self, statement: &Statement<'a>) {
        let (&Form::Assignment(name), [value]) = (&statement.form, statement.value()) else { return };
        // A relative path, as in `CUDA_DIR = src/cuda`, is a directory of the project.
        let is_absolute = ["/", "~", "$(HOME)", "${HOME}"].iter().any(|start| value.unquoted().text.starts_with(start));
        let is_root_variable = self.variables.toolkit_roots.variable_names.contains(name)
            || (lists(&TOOLKIT.directory_variables, name) && is_absolute);
        if !is_root_variable || value.text.to_ascii_lowercase().contains("rocm") {
            return;
        }
        let is_toolkit_variable = |other: &str| {
            self.variables.directories.contains(other) || self.variables.programs.compilers.contains(other)
        };
        let is_translated = statement
            .split_arguments()
            .any(|argument| self.is_toolkit_path(argument) || references(argument.text).any(is_toolkit_variable));
        // Each such use becomes `hipcc`, which leaves the variable unused.
        let is_only_compiler_prefix = self.flow.get_uses(name).is_some_and(|uses| {
            !uses.is_empty() && self.changes.follow(uses).iter().all(|argument| toolkit::compiler(*argument).is_some())
        });
        if !is_translated && !is_only_compiler_prefix {
            self.changes
                .report(Code::BuildToolkitKept, value.span, "is kept: it may contain more than the CUDA toolkit")
                .set_next_step(format!("if `{name}` is only for the toolkit, set it to ROCm's directory"));
        }
    }

    fn is_toolkit_path(&self, argument: Argument<'a>) -> bool {
        let path = toolkit::find_path(argument);
        let is_external_root = |name: &str| self.variables.is_from_outside(name);
        toolkit::compiler(argument).is_some()
            || self.variables.toolkit_roots.find_root(path).is_some()
            || parse_leading_reference(path).is_some_and(|(_, name)| is_external_root(name))
    }

    /// Whether the variable keeps its value, nvcc or the toolkit's root, while compiler commands stop using it.
    fn is_bypassed(&self, name: &'a str) -> bool {
        let is_replaceable = |assignment: &&Statement<'a>| match assignment.value() {
            [argument] if toolkit::compiler(*argument).is_some() => self.variables.programs.compilers.contains(name),
            [argument] => {
                let root = self.variables.toolkit_roots.find_root(*argument);
                root.is_some_and(|root| root.text == argument.text.trim_end_matches('/'))
            }
            _ => false,
        };
        if self.flow.get_variable_sinks(name).permits_toolkit_edits() {
            return false;
        }
        let assignments = self.changes.follow(self.variables.list_assignments(name));
        !assignments.is_empty() && assignments.iter().all(is_replaceable)
    }

    /// A literal in a condition must change together with the variable that it is compared to.
    fn compares_translated_value(&self, condition: &Statement<'a>) -> bool {
        let arguments = self.changes.follow(condition.value());
        let mut names = arguments.iter().flat_map(|argument| references(argument.text));
        names.any(|name| {
            (self.variables.is_defined(name)
                || self.variables.programs.compilers.contains(name)
                || self.variables.directories.contains(name))
                && self.flow.get_variable_sinks(name).permits_toolkit_edits()
        })
    }

    /// Returns whether the argument contains a path below a variable for the toolkit's directory.
    fn translate_directory_variable(&mut self, argument: Argument<'a>) -> bool {
        let path = toolkit::find_path(argument);
        let Some((directory, name)) = parse_leading_reference(path) else { return false };
        let rest = &path.text[directory.text.len()..];
        if !self.variables.directories.contains(name) || !(toolkit::is_toolkit_part(rest) || rest.starts_with("/$")) {
            return false;
        }
        if self.variables.is_from_outside(name) || self.is_bypassed(name) {
            self.changes.translate(directory.span, self.definitions.reference(Definition::RocmPath));
        } else if !self.flow.get_variable_sinks(name).permits_toolkit_edits() {
            return false;
        }
        toolkit::translate_layout(path, directory, self.changes);
        true
    }

    /// Translates `NAME = lib64` if every use of the variable is in a path of the toolkit.
    pub(super) fn translate_library_subdirectory(&mut self, statement: &Statement<'a>) {
        let (&Form::Assignment(name), [value]) = (&statement.form, statement.value()) else { return };
        let uses =
            self.flow.get_uses(name).filter(|_| value.text == "lib64").map_or_default(|uses| self.changes.follow(uses));
        match uses.iter().filter(|argument| self.variables.is_in_toolkit(**argument)).count() {
            0 => {}
            count if count == uses.len() && self.flow.get_variable_sinks(name).permits_toolkit_edits() => {
                self.changes.translate(value.span, "lib")
            }
            _ => {
                _ = self.changes.report(
                    Code::BuildToolkitKept,
                    value.span,
                    "is kept, though ROCm's libraries are in `lib`: the variable has another use",
                )
            }
        }
    }

    /// Replaces `nvcc --version` in a probe by the line that scripts look for. Returns whether it did.
    pub(super) fn replace_version_query(&mut self, argument_list: &ArgumentList<'a>) -> bool {
        let [program, flag, ..] = argument_list.arguments[..] else { return false };
        let is_query = argument_list.functions.last() == Some(&"shell")
            && matches!(flag.text, "--version" | "-V")
            && self.variables.find_compiler(argument_list) == Some(0);
        if is_query {
            self.changes.translate(program.span.to(flag.span), "echo 'Cuda compilation tools, release 12.6, V12.6.85'");
            let finding = self.changes.report(
                Code::BuildProbe,
                program.span,
                "is asked for its version, which is taken to be 12.6",
            );
            finding.severity = Severity::Note;
        }
        is_query
    }
}
