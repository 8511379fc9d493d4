//! Compiler flags, toolkit paths and commands that run nvcc.

use super::parse::{self, Command, find_sole_reference};
use super::{Names, Translator};
use crate::build_files::changes::Changes;
use crate::build_files::flags::{self, Driver};
use crate::mappings::builds;

use crate::build_files::arguments::Argument;
use crate::build_files::sinks::Sinks;
use crate::build_files::{shared_spellings, toolkit};
use crate::findings::Code;
use crate::text::contains_any;

const COMPILER_VARIABLES: [&str; 3] = ["CMAKE_CUDA_COMPILER", "CUDA_NVCC_EXECUTABLE", "CUDAToolkit_NVCC_EXECUTABLE"];

/// The commands that each variable's value reaches.
pub struct Flows<'a> {
    to_nvcc: Names<'a>,
    to_strings: Names<'a>,
    to_options: Names<'a>,
}

pub fn is_compiler_variable(argument: &Argument<'_>) -> bool {
    find_sole_reference(argument.text).is_some_and(|name| COMPILER_VARIABLES.contains(&name))
}

pub fn gives_options(command: &Command<'_>) -> bool {
    command.name.ends_with("_compile_options")
}

pub fn runs_programs(command: &Command<'_>) -> bool {
    matches!(&*command.name, "add_custom_command" | "add_custom_target" | "execute_process" | "add_test")
}

/// Whether the command's flags are for nvcc, by its own text.
fn is_for_nvcc(command: &Command<'_>) -> bool {
    if runs_programs(command) {
        return command
            .arguments
            .iter()
            .any(|argument| is_compiler_variable(argument) || toolkit::compiler(*argument).is_some());
    }
    let name = command.parse_assignment().map_or("", |(name, _)| name).to_ascii_uppercase();
    let is_for_cuda =
        |argument: &Argument<'_>| contains_any(argument.text.as_bytes(), &[":CUDA", ",CUDA", "CMAKE_CUDA_FLAGS"]);
    let name_has = |parts: &[&str]| contains_any(name.as_bytes(), parts);
    name_has(&["NVCC"])
        || (name_has(&["CUDA"]) && name_has(&["FLAG", "OPT"]))
        || command.name.starts_with("cuda_add_")
        || command.arguments.iter().any(is_for_cuda)
}

/// Whether the command builds one string of flags, and not a list.
fn builds_string(command: &Command<'_>) -> bool {
    let is_flag_string = |name: &str| name.starts_with("CMAKE_") && name.contains("_FLAGS");
    command.name == "string"
        || command.name.ends_with("_properties")
        || command.position("COMPILE_FLAGS").is_some()
        || command.parse_assignment().is_some_and(|(name, _)| is_flag_string(name))
}

impl<'a> Flows<'a> {
    pub(super) fn of<'t: 'a>(translator: &Translator<'a, '_, 't>) -> Self {
        Self {
            to_nvcc: translator.find_variables(|command| is_for_nvcc(command).then_some(&command.arguments[..])),
            to_options: translator.find_variables(|command| gives_options(command).then_some(&command.arguments[..])),
            to_strings: translator.find_variables(|command| builds_string(command).then_some(&command.arguments[..])),
        }
    }
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    pub(super) fn translate_options(&mut self, command: &'a Command<'a>, flows: &Flows<'a>) {
        let assignment = command.parse_assignment();
        let is_text = matches!(&*command.name, "message" | "option" | "file" | "if" | "elseif" | "project" | "string");
        if is_text && assignment.is_none() {
            return;
        }
        let is_in = |names: &Names<'_>| assignment.is_some_and(|(name, _)| names.contains(name));
        let arguments = assignment.map_or(&command.arguments[..], |(_, value)| value);
        let arguments =
            parse::split_arguments(self.changes.text, arguments, builds_string(command) || is_in(&flows.to_strings));
        for argument in &arguments {
            let sinks = self.flow.get_sinks_at(command, argument.span);
            if command.name.ends_with("_compile_definitions") {
                shared_spellings::translate_definition(*argument, self.changes);
            } else if sinks.reaches_only_nvcc() {
                shared_spellings::translate_argument(*argument, self.changes);
            }
            if !sinks.permits_toolkit_edits() {
                self.report_preserved_argument(command, *argument, sinks);
                continue;
            }
            toolkit::translate_library(*argument, "-l", self.changes);
            toolkit::translate_directory(*argument, self.changes);
            if runs_programs(command) || command.name == "find_program" {
                translate_program(command, *argument, self.changes);
            }
        }
        let mut matched: Vec<flags::Use<'a>> =
            flags::uses(&arguments, is_for_nvcc(command) || is_in(&flows.to_nvcc)).collect();
        let owner_name = match assignment {
            Some((name, _)) => name,
            None if command.name == "list" => command.text(1),
            None => &command.name,
        };
        matched.retain(|flag| {
            self.flow.get_sinks_at(command, flag.argument.span).check_flag(flag, owner_name, self.changes)
        });
        let driver = if arguments.iter().any(|argument| toolkit::compiler(*argument).is_some()) {
            Driver::Hipcc
        } else if gives_options(command) || is_in(&flows.to_options) {
            Driver::CmakeOptions
        } else {
            Driver::Clang
        };
        matched.iter().for_each(|flag| flag.translate(driver, self.changes));
        if command.name.starts_with("add_custom_") {
            self.complete_command(&arguments);
        } else if !runs_programs(command) && matched.iter().any(flags::Use::is_relocatable) {
            self.link_relocatable(command);
        }
        self.remove_if_emptied(command, &arguments, &matched);
    }

    fn report_preserved_argument(&mut self, command: &Command<'a>, argument: Argument<'a>, sinks: Sinks) {
        if runs_programs(command) && toolkit::report_program(argument, self.changes) {
            return;
        }
        if argument.text.strip_prefix("-l").and_then(builds::find_library).is_some() {
            sinks.report_shared_value(argument.span, self.changes);
        } else if toolkit::compiler(argument).is_some()
            || toolkit::get_directory(toolkit::find_path(argument)).is_some()
        {
            sinks.report_toolkit_path(argument.span, self.changes);
        }
    }

    /// CMake's HIP compiler is plain clang, which must be told the language and the GPUs.
    fn complete_command(&mut self, arguments: &[Argument<'a>]) {
        let links = arguments
            .windows(2)
            .any(|pair| pair[0].text != "-o" && pair[0].text != "OUTPUT" && pair[1].text.ends_with(".o"));
        let gpus = "\"--offload-arch=$<JOIN:${CMAKE_HIP_ARCHITECTURES},$<COMMA>>\"";
        for pair in arguments.windows(2).filter(|pair| pair[0].text == "COMMAND") {
            if is_compiler_variable(&pair[1]) {
                let language = if links { "--hip-link" } else { "-x hip" };
                self.changes.insert(pair[1].whole.end, format!(" {language} -O3 {gpus}"));
            } else if toolkit::compiler(pair[1]).is_some() {
                let gpus: String = flags::format_gpu_flags(self.changes).iter().flat_map(|flag| [" ", flag]).collect();
                self.changes.insert(pair[1].whole.end, gpus);
            }
        }
    }

    /// Removes a command that only added flags which are now gone.
    fn remove_if_emptied(&mut self, command: &Command<'a>, arguments: &[Argument<'a>], matched: &[flags::Use<'a>]) {
        let is_neutral = |(index, argument): (usize, &Argument<'_>)| match (&*command.name, command.parse_assignment())
        {
            ("target_compile_options", _) => index == 0 || matches!(argument.text, "PRIVATE" | "PUBLIC" | "INTERFACE"),
            (_, Some((name, _))) => find_sole_reference(argument.text) == Some(name),
            _ => false,
        };
        let neutral = arguments.iter().enumerate().filter(|argument| is_neutral(*argument)).count();
        let only_adds = match &*command.name {
            "set" => {
                neutral == 1
                    && command.arguments.len() == 1 + command.parse_assignment().map_or(0, |(_, value)| value.len())
            }
            "target_compile_options" | "add_compile_options" | "list" => true,
            _ => command.text(0) == "APPEND",
        };
        let dropped: usize = matched.iter().filter(|flag| flag.is_dropped()).map(flags::Use::argument_count).sum();
        if only_adds && dropped > 0 && neutral + dropped == arguments.len() {
            self.remove_command(command);
        }
    }
}

fn translate_program(command: &Command<'_>, argument: Argument<'_>, changes: &mut Changes<'_>) {
    toolkit::report_program(argument, changes);
    let is_probe = matches!(&*command.name, "execute_process" | "find_program");
    match toolkit::compiler(argument) {
        Some(path) if is_probe => toolkit::probe_for_hipcc(path, changes),
        Some(path) => changes.translate(path.span, "hipcc"),
        None if is_probe && is_compiler_variable(&argument) => {
            changes.report(
                Code::BuildProbe,
                argument.span,
                "is run while CMake configures, with arguments meant for nvcc",
            );
        }
        None => {}
    }
}
