//! Identifies the program that a shell command runs.

use rustc_hash::FxHashSet;

use super::references::references;
use crate::build_files::arguments::{Argument, is_name_character};
use crate::build_files::toolkit::{self, get_program_name, is_compiler_program, trim_command_prefix};
use crate::mappings::builds::{TOOLKIT, lists};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    Nvcc,
    /// Any other compiler or linker, or a tool that takes a compiler's flags.
    Compiler,
    /// `echo` or `printf`.
    Message,
    /// Tests or resolves a path, as `which` does.
    Lookup,
    Make,
    Other,
}

/// The variable that ends the argument, as in `$(Q)$(CC)`.
pub fn get_last_reference(argument: &str) -> Option<&str> {
    let name = references(argument).last()?;
    argument.strip_suffix([')', '}'])?.ends_with(name).then_some(name)
}

/// Whether `name` is, by convention, that of a variable for a compiler or linker.
pub fn is_compiler_variable_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    ["CC", "CXX", "COMPILER", "LINKER", "LINK", "F77", "F90"].iter().any(|suffix| name.ends_with(suffix))
        || matches!(name.rsplit('_').next(), Some("LD" | "FC" | "CPP" | "COMPILE"))
}

pub fn is_environment_assignment(argument: &str) -> bool {
    let name = trim_command_prefix(argument).split_once('=').map(|(name, _)| name);
    name.is_some_and(|name| !name.is_empty() && name.chars().all(is_name_character))
}

/// Whether the argument is a shell keyword, or a program such as `ccache` that runs its arguments.
fn is_launcher_program(argument: &str) -> bool {
    trim_command_prefix(argument).is_empty()
        || is_environment_assignment(argument)
        || lists(&TOOLKIT.launchers, get_program_name(argument))
}

/// The names of the variables that contain programs, by kind.
#[derive(Default)]
pub struct ProgramVariables<'a> {
    /// Those that contain nvcc.
    pub compilers: FxHashSet<&'a str>,
    /// Those that contain another compiler or a linker.
    pub host_compilers: FxHashSet<&'a str>,
    /// Those that cannot be a launcher such as `ccache`.
    pub other_programs: FxHashSet<&'a str>,
}

impl<'a> ProgramVariables<'a> {
    /// The index of the argument that names the program, after any launchers, and the kind of that program.
    pub fn find_program(&self, arguments: &[Argument<'a>]) -> (usize, Program) {
        for (index, argument) in arguments.iter().enumerate() {
            // Most values start with a flag, which is no program unless `-` is make's recipe prefix.
            if matches!(argument.text.as_bytes(), [b'-', b'-' | b'A'..=b'Z', ..]) {
                break;
            }
            let program = self.classify_program(*argument);
            if program != Program::Other || !self.is_launcher(argument.text) {
                return (index, program);
            }
        }
        (0, Program::Other)
    }

    fn classify_program(&self, argument: Argument<'a>) -> Program {
        if is_environment_assignment(argument.text) {
            return Program::Other;
        }
        let path = argument.part(trim_command_prefix(argument.text));
        let is_quiet_nvcc = path.text.ends_with(")nvcc");
        match (get_last_reference(path.text), get_program_name(argument.text)) {
            _ if toolkit::compiler(path).is_some() || is_quiet_nvcc => Program::Nvcc,
            (Some(name), _) if self.compilers.contains(name) => Program::Nvcc,
            (Some("ECHO" | "PRINTF"), _) | (_, "echo" | "printf") => Program::Message,
            (Some("MAKE"), _) | (_, "make" | "gmake") => Program::Make,
            (Some(name), _) if self.host_compilers.contains(name) || is_compiler_variable_name(name) => {
                Program::Compiler
            }
            _ if is_compiler_program(argument.text) => Program::Compiler,
            _ if path.text.starts_with("$(LINK.") || path.text.starts_with("$(COMPILE.") => Program::Compiler,
            (_, name) if lists(&TOOLKIT.lookups, name) => Program::Lookup,
            _ => Program::Other,
        }
    }

    /// A variable is a launcher unless make or this file assigns it another program.
    fn is_launcher(&self, argument: &str) -> bool {
        match get_last_reference(argument).filter(|_| trim_command_prefix(argument).starts_with('$')) {
            Some(name) => !matches!(name, "RM" | "AR" | "SHELL" | "PYTHON") && !self.other_programs.contains(name),
            None => is_launcher_program(argument),
        }
    }
}

/// Whether a value that starts with `word` runs a program other than a launcher. `@echo` marks a dry run.
pub fn is_other_program(argument: &str) -> bool {
    !is_launcher_program(argument) && get_program_name(argument) != "echo" && !argument.starts_with('$')
}
