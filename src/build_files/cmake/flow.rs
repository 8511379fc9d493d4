//! Data-flow analysis: the set of consumers that each argument of a CMake file can reach.

use rustc_hash::FxHashMap;

use super::options::{gives_options, is_compiler_variable, runs_programs};
use super::parse::{Command, find_sole_reference, is_quoted, references};
use crate::build_files::arguments::{Argument, is_name_character};
use crate::build_files::graph::{COPY, FlowGraph};
use crate::build_files::sinks::Sinks;
use crate::build_files::{flags, toolkit};
use crate::text::{Span, contains_any};

/// Keywords that end a `COMMAND`'s arguments.
const COMMAND_KEYWORDS: &str = "OUTPUT DEPENDS MAIN_DEPENDENCY IMPLICIT_DEPENDS BYPRODUCTS WORKING_DIRECTORY DEPFILE \
    VERBATIM SOURCES NAME TARGET OUTPUT_VARIABLE ERROR_VARIABLE RESULT_VARIABLE OUTPUT_FILE ERROR_FILE INPUT_FILE";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// The argument that starts at this offset.
    Argument(usize),
    Variable(&'a str),
    /// All variables that the command at this offset reads or writes by name.
    Operands(usize),
}

impl From<&Argument<'_>> for Node<'_> {
    fn from(argument: &Argument<'_>) -> Self {
        Self::Argument(argument.span.start)
    }
}

#[derive(Default)]
pub struct Flow<'a> {
    graph: FlowGraph<Node<'a>>,
    /// The parameters of the functions and macros that the file defines.
    parameters: FxHashMap<String, &'a [Argument<'a>]>,
}

impl<'a> Flow<'a> {
    pub fn analyze(commands: &'a [Command<'a>]) -> Self {
        let mut flow = Self::default();
        for command in commands.iter().filter(|command| matches!(&*command.name, "function" | "macro")) {
            flow.parameters
                .insert(command.text(0).to_ascii_lowercase(), command.arguments.get(1..).unwrap_or_default());
        }
        for command in commands {
            flow.add_command(command);
            for argument in &command.arguments {
                for name in references(argument.text) {
                    flow.graph.add_edge(Node::Variable(name), argument.into(), COPY);
                }
            }
        }
        flow.graph.propagate();
        flow
    }

    /// The sinks of the argument of `command` that contains `span`.
    pub fn get_sinks_at(&self, command: &Command<'_>, span: Span) -> Sinks {
        let index = command.arguments.partition_point(|argument| argument.span.end < span.end);
        command.arguments.get(index).map_or_default(|argument| self.graph.get_sinks(argument))
    }

    pub fn get_variable_sinks(&self, name: &str) -> Sinks {
        self.graph.get_sinks(Node::Variable(name))
    }

    fn add_command(&mut self, command: &'a Command<'a>) {
        if let Some((name, value)) = command.parse_assignment() {
            let is_compiler_setting = name.starts_with("CUDA_NVCC_FLAGS")
                || (name.starts_with("CMAKE_") && contains_any(name.as_bytes(), &["_FLAGS", "_LIBRARIES"]));
            let is_output_path =
                name.starts_with("CMAKE_") && contains_any(name.as_bytes(), &["OUTPUT", "INSTALL_PREFIX"]);
            // Subdirectories, modules and templates can read any variable.
            let sinks = match (is_compiler_setting, is_output_path) {
                (true, _) => Sinks::COMPILER,
                (_, true) => Sinks::DATA,
                _ => Sinks::EXPORTED,
            };
            self.graph.add_sinks(Node::Variable(name), sinks);
            return value.iter().for_each(|argument| self.graph.add_edge(argument, Node::Variable(name), COPY));
        }
        let sinks = match &*command.name {
            _ if runs_programs(command) => return self.add_command_lines(command),
            "set_property" | "set_target_properties" | "set_source_files_properties" => {
                return self.add_properties(command);
            }
            "list" | "string" | "foreach" | "separate_arguments" | "get_filename_component" | "cmake_path" => {
                return self.add_operands(command);
            }
            "message" => Sinks::MESSAGE,
            "if" | "elseif" | "while" => Sinks::COMPARED,
            name if name.starts_with("find_") => Sinks::LOOKUP,
            "file" if command.text(0).starts_with("GLOB") => return self.add_operands(command),
            "file" | "install" | "configure_file" | "set_tests_properties" | "add_subdirectory" => Sinks::DATA,
            name if name.ends_with("_compile_definitions") || name.starts_with("gtest_") => Sinks::DATA,
            name if is_compiler_command(name) => Sinks::COMPILER,
            _ => return self.add_call(command),
        };
        for argument in &command.arguments {
            let is_definition = gives_options(command) && is_quoted_definition(argument);
            self.graph.add_sinks(argument, if is_definition { Sinks::DATA } else { sinks });
        }
    }

    /// Each `COMMAND` has its own program. A target or test can also have one after its name, with no keyword.
    fn add_command_lines(&mut self, command: &Command<'a>) {
        let has_implicit_command =
            matches!(&*command.name, "add_custom_target" | "add_test") && command.text(0) != "NAME";
        let (mut sinks, mut previous) = (Sinks::DATA, "");
        for (index, argument) in command.arguments.iter().enumerate() {
            let is_program = matches!(previous, "COMMAND" | "ALL") || (has_implicit_command && index == 1);
            sinks = match argument.text {
                "COMMENT" => Sinks::MESSAGE,
                keyword if keyword == "COMMAND" || COMMAND_KEYWORDS.split(' ').any(|known| known == keyword) => {
                    Sinks::DATA
                }
                _ if is_program => get_program_sinks(argument),
                _ => sinks,
            };
            let is_data = flags::takes_data_operand(previous) || is_quoted_definition(argument);
            self.graph.add_sinks(argument, if is_data { Sinks::DATA } else { sinks });
            previous = argument.text;
        }
    }

    fn add_properties(&mut self, command: &Command<'a>) {
        let Some(keyword) = command.position("PROPERTIES").or_else(|| command.position("PROPERTY")) else { return };
        let properties = &command.arguments[keyword + 1..];
        let argument_count = if command.name == "set_property" { properties.len().max(1) } else { 2 };
        for property in properties.chunks(argument_count) {
            let name = property[0].text.as_bytes();
            let is_for_compiler =
                contains_any(name, &["FLAGS", "OPTIONS", "LINK_", "INCLUDE_", "RPATH", "CUDA_", "IMPORTED_"]);
            let sinks = if is_for_compiler { Sinks::COMPILER } else { Sinks::DATA };
            property[1..].iter().for_each(|value| self.graph.add_sinks(value, sinks));
        }
    }

    /// Any argument can flow into any variable that the command names.
    fn add_operands(&mut self, command: &Command<'a>) {
        let operands = Node::Operands(command.span.start);
        let has_subcommand = matches!(&*command.name, "list" | "string" | "cmake_path" | "file");
        for argument in command.arguments.iter().skip(usize::from(has_subcommand)) {
            self.graph.add_edge(argument, operands, COPY);
            let is_keyword = matches!(argument.text, "IN" | "LISTS" | "ITEMS" | "REPLACE" | "ABSOLUTE" | "DIRECTORY");
            if !is_keyword && !is_quoted(argument) && argument.text.chars().all(is_name_character) {
                self.graph.add_edge(operands, Node::Variable(argument.text), COPY);
                self.graph.add_edge(Node::Variable(argument.text), operands, COPY);
            }
        }
    }

    fn add_call(&mut self, command: &Command<'a>) {
        let parameters = self.parameters.get(&command.name).copied();
        let mut sinks = Sinks::EXPORTED;
        for (index, argument) in command.arguments.iter().enumerate() {
            sinks = get_keyword_sinks(argument.text).unwrap_or(sinks);
            self.graph.add_sinks(argument, sinks);
            if let Some(parameters) = parameters {
                let name = parameters.get(index).map_or("ARGN", |parameter| parameter.text);
                self.graph.add_edge(argument, Node::Variable(name), COPY);
                self.graph.add_edge(argument, Node::Variable("ARGV"), COPY);
            }
        }
    }
}

/// The consumers of the arguments after a keyword of a user-defined function, or `None` for any other text.
fn get_keyword_sinks(text: &str) -> Option<Sinks> {
    let is_keyword = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_keyword.then(|| match text {
        _ if contains_any(text.as_bytes(), &["COMPILE", "NVCC", "CUDA", "LINK"]) => Sinks::COMPILER,
        "FLAGS" | "OPTIONS" | "CFLAGS" | "CXXFLAGS" | "CXX_FLAGS" => Sinks::COMPILER,
        _ if contains_any(text.as_bytes(), &["TEST_", "RUN_", "DESTINATION"]) || text == "ARGS" => Sinks::DATA,
        _ => Sinks::EXPORTED,
    })
}

fn is_compiler_command(name: &str) -> bool {
    ["_options", "link_libraries", "_directories", "_flag"].iter().any(|suffix| name.ends_with(suffix))
        || name.starts_with("cuda_")
        || matches!(name, "add_definitions" | "try_compile")
}

/// `"-DUSAGE=app -G file"` is one argument.
fn is_quoted_definition(argument: &Argument<'_>) -> bool {
    is_quoted(argument) && argument.text.starts_with("-D") && argument.text.contains(' ')
}

fn get_program_sinks(program: &Argument<'_>) -> Sinks {
    match find_sole_reference(program.text) {
        _ if is_compiler_variable(program) || toolkit::compiler(*program).is_some() => Sinks::NVCC,
        Some(name) if name.ends_with("_COMPILER") || name.to_ascii_uppercase().contains("NVCC") => Sinks::COMPILER,
        _ if toolkit::is_compiler_program(program.text) => Sinks::COMPILER,
        _ => Sinks::DATA,
    }
}
