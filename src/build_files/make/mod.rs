//! Makefiles. Variables keep their names, so what users pass to `make` still works.

mod commands;
mod completion;
mod definitions;
mod flow;
mod gpus;
mod inputs;
mod lines;
mod parse;
mod references;
mod renames;
mod repeated_lines;
mod toolkit_names;
mod toolkit_roots;
mod translator;
mod variables;

use std::borrow::Cow;

use bstr::ByteSlice;

use self::commands::Program;
use self::completion::{CompilerCommand, list_compiler_commands};
use self::definitions::Definitions;
use self::flow::Flow;
use self::parse::{ArgumentList, Form, Statement};
use self::translator::Translator;
use self::variables::Variables;
use super::changes::Changes;
use super::flags::{self, Driver};
use super::sinks::Sinks;
use super::{BuildContext, MAX_PARSED_BYTES, mask_non_ascii, shared_spellings};
use crate::mappings::builds::{Role, TOOLKIT};
use crate::text::{Span, contains_any};

pub use renames::find_hazards;

pub fn translate(may_hold_cuda: bool, build_context: &BuildContext<'_>, changes: &mut Changes<'_>) {
    let text = changes.text;
    let parsed = parse::parse(text);
    if may_hold_cuda {
        let related = build_context.related_makefiles.iter().filter(|bytes| bytes.len() <= MAX_PARSED_BYTES);
        let related_texts: Vec<String> = related.map(|bytes| mask_non_ascii(bytes)).collect();
        let mut all_statements = Cow::Borrowed(&parsed.statements[..]);
        related_texts.iter().for_each(|text| all_statements.to_mut().extend(parse::parse(text).statements));
        let mut lines = related_texts.iter().map(String::as_str).chain([text]).flat_map(str::lines);
        let mut definitions = Definitions::default();
        definitions.exports_all_variables = lines.any(|line| line.trim() == "export");
        translate_statements(&all_statements[..parsed.statements.len()], &all_statements, definitions, changes);
        changes
            .finalize(parsed.code.iter().any(|code| contains_any(text[code.range()].as_bytes(), &TOOLKIT.hip_marks)));
    }
    renames::update_references(&parsed, build_context, changes);
}

/// The paths in the file's `include` directives, as written.
pub fn find_includes(bytes: &[u8]) -> Vec<String> {
    let has_directive =
        bytes.lines().any(|line| line.trim_start().trim_start_with(|next| "-s".contains(next)).starts_with(b"include"));
    if !has_directive || bytes.len() > MAX_PARSED_BYTES {
        return Vec::new();
    }
    let text = mask_non_ascii(bytes);
    let parsed = parse::parse(&text);
    let directives = parsed.statements.iter().filter(|statement| statement.form == Form::Include);
    directives.flat_map(Statement::value).map(|path| bytes[path.span.range()].to_str_lossy().into_owned()).collect()
}

/// Returns the literal inputs of the commands that have `-x cu`.
pub fn list_cuda_sources(text: &str) -> Vec<Span> {
    let statements = parse::parse(text).statements;
    let variables = Variables::of(&statements);
    let mut spans = Vec::new();
    for command in list_compiler_commands(&statements, &variables).into_iter().filter(|command| command.is_nvcc) {
        if command.selects_cuda_language(&variables) {
            let has_automatic = command.arguments.iter().any(|argument| matches!(argument.text, "$<" | "$^"));
            let prerequisites =
                if has_automatic { parse::files(text, command.recipe.prerequisites) } else { Vec::new() };
            spans.extend(command.arguments.iter().chain(&prerequisites).map(|argument| argument.span));
        }
    }
    spans
}

/// `all_statements` starts with `statements`, and continues with those of the related Makefiles.
fn translate_statements<'a, 't: 'a>(
    statements: &'a [Statement<'a>],
    all_statements: &'a [Statement<'a>],
    definitions: Definitions,
    changes: &mut Changes<'t>,
) {
    let variables = Variables::of(all_statements);
    let commands = list_compiler_commands(statements, &variables);
    let related_commands = list_compiler_commands(&all_statements[statements.len()..], &variables);
    let mut nvcc_commands = commands.iter().chain(&related_commands).filter(|command| command.is_nvcc);
    let is_relocatable =
        |command: &CompilerCommand<'_>| flags::uses(command.arguments, true).any(|flag| flag.is_relocatable());
    let mut translator = Translator {
        statements,
        variables: &variables,
        flow: Flow::analyze(all_statements, &variables),
        definitions,
        has_relocatable_code: !variables.with_relocatable.is_empty() || nvcc_commands.any(is_relocatable),
        moves_device_link: false,
        has_nvcc_commands: commands.iter().any(|command| command.is_nvcc),
        has_related_commands: related_commands.iter().any(|command| command.is_nvcc),
        links_roctx: all_statements
            .iter()
            .flat_map(Statement::split_arguments)
            .any(|it| it.text.ends_with("nvToolsExt")),
        gpu_variables: Default::default(),
        variables_with_gpu_flag: Default::default(),
        first_gpu_flag: None,
        changes,
    };
    let links: Vec<_> = commands.iter().filter(|command| translator.is_link(command)).collect();
    // An MPI wrapper adds libraries that hipcc would not.
    translator.moves_device_link = commands.iter().any(CompilerCommand::is_device_link)
        && !links.is_empty()
        && !translator.changes.mentions("mpic");
    translator.definitions.has_host_link = !translator.moves_device_link && !links.iter().any(|link| link.is_nvcc);
    translator.run(&commands);
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    fn run(mut self, commands: &[CompilerCommand<'a>]) {
        self.find_gpu_variables();
        let is_translated = |statement: &&Statement<'_>| {
            matches!(statement.form, Form::Assignment(_) | Form::Recipe | Form::Condition | Form::Calls)
        };
        for statement in self.statements.iter().filter(is_translated) {
            self.report_unresolved_root(statement);
            self.translate_library_subdirectory(statement);
            let mut has_named_gpus = false;
            for argument_list in &statement.argument_lists {
                let is_message = argument_list.is_diagnostic()
                    || self.variables.programs.find_program(&argument_list.arguments).1 == Program::Message;
                if is_message || self.replace_version_query(argument_list) {
                    continue;
                }
                self.translate_flags(statement, argument_list, &mut has_named_gpus);
                (0..argument_list.arguments.len())
                    .for_each(|index| self.translate_argument(statement, argument_list, index));
            }
        }
        self.remove_repeated_lines();
        self.complete_commands(commands);
        if let Some(span) = self.first_gpu_flag.filter(|_| self.changes.options.target.archs.is_empty()) {
            self.changes.report_unnamed_gpu(span);
        }
        let assigned_names: Vec<_> = self.statements.iter().filter_map(Statement::get_defined_name).collect();
        self.definitions.write(|name| assigned_names.contains(&name), self.changes);
    }

    fn translate_flags(
        &mut self,
        statement: &Statement<'a>,
        argument_list: &ArgumentList<'a>,
        has_named_gpus: &mut bool,
    ) {
        let compiler = self.variables.find_compiler(argument_list);
        let name = statement.get_defined_name().unwrap_or_default();
        let reaches_nvcc = compiler.is_some() || (self.variables.for_nvcc.contains(name) && !argument_list.is_probe());
        for &argument in &argument_list.arguments {
            if reaches_nvcc && self.flow.get_argument_sinks(argument).reaches_only_nvcc() {
                shared_spellings::translate_argument(argument, self.changes);
                shared_spellings::restore_device_optimization(argument, self.changes);
            }
        }
        for flag in flags::uses(&argument_list.arguments[compiler.unwrap_or_default()..], reaches_nvcc) {
            let sinks = self.flow.get_argument_sinks(flag.argument);
            let is_moved = self.moves_device_link && matches!(flag.argument.text, "-dlink" | "--device-link");
            if is_moved || !sinks.check_flag(&flag, name, self.changes) {
                continue;
            }
            if !flag.is_unmistakable() && sinks.intersects(Sinks::COMPILER) {
                sinks.report_shared_value(flag.argument.span, self.changes);
            } else if flag.flag_entry.role == Role::Gpu {
                self.translate_gpu_flag(statement, &flag, std::mem::replace(has_named_gpus, true));
            } else {
                flag.translate(Driver::Hipcc, self.changes);
            }
        }
    }
}
