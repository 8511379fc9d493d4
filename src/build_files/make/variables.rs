//! The values of a Makefile's variables, and the commands that they reach.

use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::{Program, ProgramVariables, get_last_reference, is_other_program};
use super::parse::{ArgumentList, Form, Statement};
use super::references::{parse_leading_reference, references};
use super::toolkit_roots::ToolkitRoots;
use crate::build_files::arguments::Argument;
use crate::build_files::{flags, toolkit};
use crate::mappings::builds::{Role, TOOLKIT, lists};
use crate::text::contains_any;

pub type Names<'a> = FxHashSet<&'a str>;

#[derive(Default)]
pub struct Variables<'a> {
    statements: &'a [Statement<'a>],
    assignments: FxHashMap<&'a str, Vec<&'a Statement<'a>>>,
    /// For each variable, the variables that reference it, with the index of the assignment.
    users: FxHashMap<&'a str, Vec<(&'a str, usize)>>,
    pub programs: ProgramVariables<'a>,
    /// The names of `define` directives.
    definitions: Names<'a>,
    /// Those whose arguments reach nvcc.
    pub for_nvcc: Names<'a>,
    /// Those that hold the toolkit's directory, or one inside it.
    pub directories: Names<'a>,
    pub toolkit_roots: ToolkitRoots<'a>,
    /// Those that hold libraries' names, and get `-l` where they are used.
    pub libraries: Names<'a>,
    /// Those that always bring a flag that names the GPUs.
    pub with_gpus: Names<'a>,
    /// Those that may bring a flag for relocatable device code.
    pub with_relocatable: Names<'a>,
    pub with_cpp_standard: Names<'a>,
    pub with_cuda_language: Names<'a>,
    /// Those that may bring `-c` or `-dc`.
    pub with_compile_flag: Names<'a>,
    /// Those that always bring an include flag for the toolkit.
    pub with_toolkit_include: Names<'a>,
    /// Whether any argument is `-L` with a directory of the toolkit.
    pub has_library_directory: bool,
}

impl<'a> Statement<'a> {
    pub fn split_arguments(&self) -> impl Iterator<Item = Argument<'a>> {
        self.argument_lists
            .iter()
            .filter(|argument_list| !argument_list.is_diagnostic())
            .flat_map(|argument_list| argument_list.arguments.iter().copied())
    }

    /// The arguments of a value, without those inside its functions.
    pub fn value(&self) -> &[Argument<'a>] {
        self.argument_lists
            .iter()
            .find(|argument_list| argument_list.functions.is_empty())
            .map_or(&[], |argument_list| &argument_list.arguments)
    }

    fn flags(&self, reach_nvcc: bool) -> impl Iterator<Item = flags::Use<'a>> {
        let argument_lists = self
            .argument_lists
            .iter()
            .filter(|argument_list| !argument_list.is_probe() && !argument_list.is_diagnostic());
        argument_lists.flat_map(move |argument_list| flags::uses(&argument_list.arguments, reach_nvcc))
    }
}

impl<'a> Variables<'a> {
    pub fn of(statements: &'a [Statement<'a>]) -> Self {
        let mut variables = Self { statements, toolkit_roots: ToolkitRoots::collect(statements), ..Self::default() };
        variables.assignments.reserve(statements.len());
        for (number, statement) in statements.iter().enumerate() {
            if let Form::Assignment(name) = statement.form {
                variables.assignments.entry(name).or_default().push(statement);
                for used in statement.value().iter().flat_map(|argument| references(argument.text)) {
                    variables.users.entry(used).or_default().push((name, number));
                }
            }
        }
        variables.definitions = statements.iter().filter_map(|statement| statement.definition).collect();
        variables.find_libraries();
        variables.find_compilers();
        variables.find_nvcc_flags();
        variables.find_directories();
        variables.find_flag_holders();
        variables.find_toolkit_flags();
        variables
    }

    fn find_libraries(&mut self) {
        let adds_flag = |argument: &Argument<'_>| {
            argument.text.starts_with("-l$") || contains_any(argument.text.as_bytes(), &["-l%", " -l,"])
        };
        let linked = self.statements.iter().flat_map(Statement::split_arguments).filter(adds_flag);
        self.libraries = linked.flat_map(|argument| references(argument.text)).collect();
    }

    fn find_flag_holders(&mut self) {
        let [mut gpus, mut relocatable, mut cpp_standard, mut cuda_language]: [Names<'a>; 4] = Default::default();
        for (&name, values) in &self.assignments {
            let reaches_nvcc = self.for_nvcc.contains(name);
            for value in values {
                for flag in value.flags(reaches_nvcc) {
                    gpus.extend((flag.flag_entry.role == Role::Gpu && value.depth == 0).then_some(name));
                    relocatable.extend(flag.is_relocatable().then_some(name));
                    cpp_standard.extend(flag.is_cpp_standard().then_some(name));
                    cuda_language.extend(flag.is_cuda_language().then_some(name));
                }
            }
        }
        self.with_gpus = self.spread(gpus, |value| value.depth == 0);
        [self.with_relocatable, self.with_cpp_standard, self.with_cuda_language] =
            [relocatable, cpp_standard, cuda_language].map(|names| self.spread(names, |_| true));
    }

    fn find_toolkit_flags(&mut self) {
        let compiles = |_: &str, value: &Statement<'a>| {
            value.value().iter().any(|it| matches!(it.text, "-c" | "-dc" | "--device-c"))
        };
        self.with_compile_flag = self.spread(self.matching(compiles), |_| true);
        let has_include = |_: &str, value: &Statement<'a>| {
            value.depth == 0 && (0..value.value().len()).any(|index| self.is_toolkit_include(value.value(), index))
        };
        self.with_toolkit_include = self.spread(self.matching(has_include), |value| value.depth == 0);
        let mut arguments = self.statements.iter().flat_map(Statement::split_arguments);
        self.has_library_directory =
            arguments.any(|it| (it.text.starts_with("-L") || it.text.contains("/lib")) && self.is_in_toolkit(it));
    }

    pub fn is_in_toolkit(&self, argument: Argument<'a>) -> bool {
        let path = toolkit::find_path(argument);
        self.toolkit_roots.find_root(path).is_some()
            || parse_leading_reference(path).is_some_and(|(_, name)| self.directories.contains(name))
    }

    pub fn is_toolkit_include(&self, arguments: &[Argument<'a>], index: usize) -> bool {
        toolkit::is_include_operand(arguments, index) && self.is_in_toolkit(arguments[index])
    }

    /// Whether `name` is assigned nvcc in one place and a host compiler in another.
    pub fn is_mixed_compiler(&self, name: &str) -> bool {
        let is_host_compiler =
            |value: &&Statement<'a>| value.value().first().is_some_and(|it| toolkit::is_compiler_program(it.text));
        self.programs.compilers.contains(name) && self.list_assignments(name).iter().any(is_host_compiler)
    }

    pub fn list_assignments(&self, name: &str) -> &[&'a Statement<'a>] {
        self.assignments.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.assignments.contains_key(name) || self.definitions.contains(name)
    }

    pub fn matching(&self, test: impl Fn(&str, &Statement<'a>) -> bool) -> Names<'a> {
        let matched = self.assignments.iter().filter(|(name, values)| values.iter().any(|value| test(name, value)));
        matched.map(|(name, _)| *name).collect()
    }

    /// Adds the variables that reference one of `names`, through the assignments that `counts` accepts.
    pub fn spread(&self, names: Names<'a>, counts: impl Fn(&Statement<'a>) -> bool) -> Names<'a> {
        let mut is_judged = vec![false; self.statements.len()];
        let mut is_new = |number: usize| !std::mem::replace(&mut is_judged[number], true);
        closure(names, |name| {
            let users = self.users.get(name).into_iter().flatten();
            let format_count = users.filter(|(_, number)| is_new(*number) && counts(&self.statements[*number]));
            format_count.map(|(user, _)| *user).collect()
        })
    }

    fn find_compilers(&mut self) {
        let mut compilers = self.matching(|name, value| {
            let is_looked_up = |argument_list: &ArgumentList<'_>| {
                matches!(argument_list.arguments[0].text, "which" | "command" | "where" | "type")
                    && argument_list.functions == ["shell"]
                    && argument_list.arguments.iter().any(|argument| toolkit::compiler(*argument).is_some())
            };
            let program = value
                .value()
                .iter()
                .find(|argument| is_other_program(argument.text) || argument.text.ends_with("nvcc"));
            program.is_some_and(|argument| toolkit::compiler(*argument).is_some())
                || (value.argument_lists.iter().any(is_looked_up) && !name.contains("PATH") && !name.contains("HOME"))
        });
        if !self.assignments.contains_key("NVCC") {
            compilers.insert("NVCC");
        }
        let starts_with = |test: fn(&str) -> bool| {
            self.matching(|_, value| value.value().first().is_some_and(|argument| test(argument.text)))
        };
        let (mut host_compilers, other_programs) =
            (starts_with(toolkit::is_compiler_program), starts_with(is_other_program));
        host_compilers.extend(["CC", "CXX", "LD", "FC"]);
        self.programs.other_programs = other_programs;
        (self.programs.compilers, self.programs.host_compilers) =
            (self.add_aliases(compilers), self.add_aliases(host_compilers));
    }

    /// Adds the variables whose value starts with a reference to one of `programs`, after any launcher.
    fn add_aliases(&self, programs: Names<'a>) -> Names<'a> {
        let mut aliases: FxHashMap<&str, Vec<&'a str>> = FxHashMap::default();
        for statement in self.statements {
            let Form::Assignment(alias) = statement.form else { continue };
            for argument in statement.value().iter().take(2).take_while(|argument| !is_other_program(argument.text)) {
                let Some(name) = get_last_reference(argument.text) else { continue };
                aliases.entry(name).or_default().push(alias);
                if self.programs.other_programs.contains(name) {
                    break;
                }
            }
        }
        closure(programs, |name| aliases.remove(name).unwrap_or_default())
    }

    /// Returns the argument that runs nvcc, if there is one.
    pub fn find_compiler(&self, argument_list: &ArgumentList<'a>) -> Option<usize> {
        let (index, program) = self.programs.find_program(&argument_list.arguments);
        (program == Program::Nvcc).then_some(index)
    }

    fn find_nvcc_flags(&mut self) {
        let mut names = self.matching(|name, value| {
            let name = name.to_ascii_uppercase();
            let is_named_so =
                contains_any(name.as_bytes(), &["NVCC"]) || (name.starts_with("CU") && name.contains("FLAGS"));
            // Make's built-in rules pass these to the compiler.
            let built_in = match &*name {
                "CFLAGS" => "CC",
                "CXXFLAGS" => "CXX",
                _ => "",
            };
            is_named_so
                || self.programs.compilers.contains(built_in)
                || value.flags(false).any(|flag| flag.indicates_nvcc())
        });
        names.extend(&self.programs.compilers);
        let commands = self
            .statements
            .iter()
            .flat_map(|statement| &statement.argument_lists)
            .filter(|argument_list| !argument_list.is_probe());
        let arguments = commands
            .filter_map(|argument_list| Some(&argument_list.arguments[self.find_compiler(argument_list)?..]))
            .flatten();
        names.extend(arguments.flat_map(|argument| references(argument.text)));
        self.for_nvcc = closure(names, |name| {
            let arguments = self.list_assignments(name).iter().flat_map(|value| value.value());
            arguments
                .filter(|argument| !contains_any(argument.text.as_bytes(), &["-Xcompiler"]))
                .flat_map(|argument| references(argument.text))
                .collect()
        });
    }

    fn find_directories(&mut self) {
        let mut directories = self.matching(
            |_, value| matches!(value.value(), [path] if self.toolkit_roots.find_root(path.unquoted()).is_some()),
        );
        directories
            .extend(TOOLKIT.directory_variables.iter().map(String::as_str).filter(|name| self.is_from_outside(name)));
        let compilers = self.statements.iter().flat_map(Statement::split_arguments).filter_map(toolkit::compiler);
        directories.extend(compilers.filter_map(parse_leading_reference).map(|(_, name)| name));
        let is_inside = |value: &Statement<'a>| match value.value() {
            [path] => parse_leading_reference(*path)
                .is_some_and(|(start, _)| toolkit::is_toolkit_part(&path.text[start.text.len()..])),
            _ => false,
        };
        self.directories = self.spread(directories, is_inside);
    }

    /// Whether the environment is expected to set this name to the toolkit's directory.
    pub fn is_from_outside(&self, name: &str) -> bool {
        lists(&TOOLKIT.directory_variables, name) && !self.assignments.contains_key(name)
    }
}

fn closure<'a>(mut names: Names<'a>, mut next: impl FnMut(&str) -> Vec<&'a str>) -> Names<'a> {
    let mut pending: Vec<&str> = names.iter().copied().collect();
    while let Some(name) = pending.pop() {
        pending.extend(next(name).into_iter().filter(|matched| names.insert(matched)));
    }
    names
}
