//! Adds to each compiler command what HIP needs and CUDA did not: the GPUs, the sources' flags, and libraries.

use rustc_hash::FxHashMap;

use super::commands::{Program, get_last_reference};
use super::definitions::Definition;
use super::inputs::Inputs;
use super::parse::{self, Form, Statement};
use super::references::references;
use super::translator::Translator;
use super::variables::{Names, Variables};
use crate::build_files::arguments::Argument;
use crate::build_files::changes::fixed;
use crate::build_files::flags;
use crate::build_files::toolkit;
use crate::findings::Code;
use crate::mappings::builds::Role;
use crate::semantic::BuildRequirements;
use crate::text::Span;

/// A compiler command of a recipe.
pub struct CompilerCommand<'a> {
    /// From the compiler on.
    pub arguments: &'a [Argument<'a>],
    pub recipe: &'a Statement<'a>,
    pub is_nvcc: bool,
}

impl CompilerCommand<'_> {
    fn has_argument(&self, texts: &[&str]) -> bool {
        self.arguments.iter().any(|argument| texts.contains(&argument.text))
    }

    fn references_any(&self, names: &Names<'_>) -> bool {
        self.arguments.iter().flat_map(|argument| references(argument.text)).any(|name| names.contains(name))
    }

    pub fn is_device_link(&self) -> bool {
        self.is_nvcc && self.has_argument(&["-dlink", "--device-link"])
    }

    pub fn selects_cuda_language(&self, variables: &Variables<'_>) -> bool {
        self.references_any(&variables.with_cuda_language)
            || flags::uses(self.arguments, true).any(|flag| flag.is_cuda_language())
    }

    fn is_query(&self) -> bool {
        self.has_argument(&["--version", "-V", "--help"])
    }
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    /// Whether `command` writes a program or a shared library.
    pub(super) fn is_link(&self, command: &CompilerCommand<'a>) -> bool {
        let compiles_only = command.has_argument(&["-c", "-M", "-MM", "-E", "-S", "-dc", "--device-c"])
            || command.references_any(&self.variables.with_compile_flag)
            || command.arguments[0].text.contains("$(COMPILE.")
            || (command.is_nvcc
                && flags::uses(command.arguments, true).any(|flag| flag.flag_entry.role == Role::Module));
        !compiles_only && !command.is_query() && !command.is_device_link()
    }

    pub(super) fn complete_commands(&mut self, commands: &[CompilerCommand<'a>]) {
        let inputs = Inputs::of(self.variables, self.changes.sources);
        let mut prerequisite_lists: FxHashMap<Span, Vec<Argument<'a>>> = FxHashMap::default();
        let (mut compiles_host_sources, mut variables_with_flags) = (false, Names::default());
        for command in commands.iter().filter(|command| !command.is_query()) {
            let span = command.recipe.prerequisites;
            let prerequisites = prerequisite_lists.entry(span).or_insert_with(|| parse::files(self.changes.text, span));
            if command.is_device_link() && self.moves_device_link {
                self.replace_device_link(command);
                continue;
            }
            let is_link = self.is_link(command);
            let sources = inputs.classify(command.arguments, prerequisites, is_link, self.changes);
            // A variable that is nvcc in one branch only takes hipcc's flags in that branch.
            let mixed_variable =
                get_last_reference(command.arguments[0].text).filter(|name| self.variables.is_mixed_compiler(name));
            variables_with_flags.extend(mixed_variable);
            let mut added = Vec::new();
            if command.is_nvcc && mixed_variable.is_none() {
                added =
                    self.list_hipcc_flags(command, is_link, sources.has_cpp_or_cuda || sources.c.includes_gcc_header);
                self.guard_inputs(command, prerequisites, &inputs, is_link);
            } else if is_link && self.moves_device_link {
                let flags = format!("hipcc {} -fgpu-rdc", self.format_gpu_flag());
                let program = command.arguments[0];
                self.changes.translate(program.part(toolkit::trim_command_prefix(program.text)).span, flags);
            }
            let is_host_compiler = !command.is_nvcc || mixed_variable.is_some();
            let requirements = match is_host_compiler {
                true => sources.c | sources.cpp,
                false if command.selects_cuda_language(self.variables) => BuildRequirements::default(),
                false => sources.c,
            };
            compiles_host_sources |= sources.has_host_sources;
            added.extend(self.list_host_flags(command, requirements));
            if !added.is_empty() {
                self.changes.insert(command.arguments[0].span.end, format!(" {}", added.join(" ")));
            }
            if is_link
                && self.changes.requirements.links_roctx
                && !self.links_roctx
                && (command.is_nvcc
                    || !sources.has_host_sources
                    || requirements.links_roctx
                    || inputs.has_objects(command.arguments, prerequisites, self.changes))
            {
                self.add_roctx(command);
            }
        }
        if !commands.iter().any(|command| command.is_nvcc) || !variables_with_flags.is_empty() {
            self.add_flags_to_compilers(&variables_with_flags);
        }
        if !compiles_host_sources && !commands.is_empty() {
            self.complete_built_in_rules();
        }
    }

    fn list_hipcc_flags(&mut self, command: &CompilerCommand<'a>, is_link: bool, compiles: bool) -> Vec<String> {
        let mut added = Vec::new();
        let names_gpus = flags::uses(command.arguments, true).any(|flag| flag.flag_entry.role == Role::Gpu);
        if !names_gpus && !command.references_any(&self.variables.with_gpus) {
            added.push(self.format_gpu_flag());
        }
        if compiles && !self.changes.sources.is_empty() {
            added.push(self.definitions.reference(Definition::HipccFlags));
        }
        let is_relocatable = command.references_any(&self.variables.with_relocatable)
            || flags::uses(command.arguments, true).any(|flag| flag.flag_entry.role == Role::Relocatable);
        if self.has_relocatable_code && is_link && !is_relocatable {
            added.push("-fgpu-rdc".to_owned());
        }
        added
    }

    fn guard_inputs(
        &mut self,
        command: &CompilerCommand<'a>,
        prerequisites: &[Argument<'a>],
        inputs: &Inputs<'a>,
        is_link: bool,
    ) {
        if is_link {
            inputs.guard_objects(command.arguments, prerequisites, self.changes);
        }
        let has_standard = command.references_any(&self.variables.with_cpp_standard)
            || flags::uses(command.arguments, true).any(|flag| flag.is_cpp_standard());
        if has_standard && !command.selects_cuda_language(self.variables) {
            inputs.guard_c_sources(command.arguments, prerequisites, self.changes);
        }
    }

    /// Returns the flags for sources with `requirements` that are not compiled as HIP.
    fn list_host_flags(&mut self, command: &CompilerCommand<'a>, requirements: BuildRequirements) -> Vec<String> {
        let mut added = Vec::new();
        let has_include = command.references_any(&self.variables.with_toolkit_include)
            || (0..command.arguments.len()).any(|index| self.variables.is_toolkit_include(command.arguments, index));
        if requirements.includes_toolkit && (command.is_nvcc || !has_include) {
            self.changes.record_translation(command.arguments[0].span);
            added.push(self.definitions.reference(Definition::HostFlags));
        }
        if requirements.discards_status && !command.is_nvcc && self.changes.mentions("-Werror") {
            added.push("-Wno-error=unused-result -Wno-error=unused-value".to_owned());
        }
        added
    }

    /// make's own rules compile the host sources.
    fn complete_built_in_rules(&mut self) {
        let has_include =
            ["CPPFLAGS", "CFLAGS", "CXXFLAGS"].iter().any(|name| self.variables.with_toolkit_include.contains(name));
        let is_nvcc = self.variables.programs.compilers.contains("CXX");
        if self.changes.sources.has_host_cuda() && !has_include && !is_nvcc && self.is_self_contained() {
            let line = format!("CPPFLAGS += {}", self.definitions.reference(Definition::HostFlags));
            self.changes.add_lines_at_end(vec![fixed(line)]);
        }
    }

    fn add_roctx(&mut self, command: &CompilerCommand<'a>) {
        let arguments = command.arguments.iter().take_while(|argument| !argument.text.contains('>'));
        let directory = if command.is_nvcc {
            String::new()
        } else {
            format!(" -L{}/lib", self.definitions.reference(Definition::RocmPath))
        };
        self.changes
            .insert(arguments.last().unwrap_or(&command.arguments[0]).span.end, format!("{directory} -lroctx64"));
    }

    /// The final link does the device link, so the rule only has to leave an object.
    fn replace_device_link(&mut self, command: &CompilerCommand<'a>) {
        let (first, last) = (command.arguments[0].span, command.arguments[command.arguments.len() - 1].span);
        let output = command.arguments.array_windows().find(|[flag, _]| flag.text == "-o");
        let mut segments = vec![" -c -x c /dev/null -o ".into()];
        segments.push(output.map_or("a_dlink.o".into(), |[_, path]| path.span.into()));
        self.changes.rewrite(Span::new(first.end, last.end), segments);
        self.changes.report(
            Code::BuildSettingDropped,
            first,
            "now writes an empty object here: hipcc links device code with the program",
        );
    }

    /// Adds hipcc's flags to the assignments of nvcc to one of `names`, or to any variable if `names` is empty.
    fn add_flags_to_compilers(&mut self, names: &Names<'a>) {
        let is_selected = |statement: &&Statement<'a>| matches!(statement.form, Form::Assignment(name) if names.is_empty() || names.contains(name));
        for compiler in self.statements.iter().filter(is_selected).filter_map(|statement| statement.value().first()) {
            let is_completed = names.is_empty() && (self.has_related_commands || self.first_gpu_flag.is_some());
            if toolkit::compiler(*compiler).is_some()
                && self.flow.get_argument_sinks(*compiler).permits_flag_edits()
                && !is_completed
            {
                let mut flags = format!(" {}", self.format_gpu_flag());
                if !self.changes.sources.is_empty() {
                    flags += &format!(" {}", self.definitions.reference(Definition::HipccFlags));
                }
                self.changes.insert(compiler.span.end, flags);
            }
        }
    }
}

/// Returns the commands of recipes that run a compiler or linker.
pub fn list_compiler_commands<'a>(
    statements: &'a [Statement<'a>],
    variables: &Variables<'a>,
) -> Vec<CompilerCommand<'a>> {
    let mut commands = Vec::new();
    for recipe in statements.iter().filter(|statement| statement.form == Form::Recipe) {
        for list in recipe.argument_lists.iter().filter(|list| list.functions.is_empty()) {
            if let (index, program @ (Program::Nvcc | Program::Compiler)) =
                variables.programs.find_program(&list.arguments)
            {
                commands.push(CompilerCommand {
                    arguments: &list.arguments[index..],
                    recipe,
                    is_nvcc: program == Program::Nvcc,
                });
            }
        }
    }
    commands
}
