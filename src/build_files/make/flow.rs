//! Data-flow analysis: the set of consumers that each argument of a Makefile can reach.
//!
//! The analysis ignores the order of assignments, so an argument reaches every use of the variable that contains it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::{Program, is_environment_assignment};
use super::parse::{ArgumentList, Form, Statement};
use super::references::{Reference, find_direct_references};
use super::variables::{Names, Variables};
use crate::build_files::arguments::Argument;
use crate::build_files::flags;
use crate::build_files::graph::{COPY, FlowGraph, Transfer};
use crate::build_files::sinks::Sinks;

/// With more computed variable names than this, every variable counts as data.
const MAX_COMPUTED_NAMES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// The address and length of the argument's text, which identify it across files.
    Argument(usize, usize),
    Variable(&'a str),
    /// `$(1)` and so on, in the named variable.
    Parameter(&'a str, usize),
    /// The variables whose names have this prefix and suffix, as in `$(FLAGS_$(MODE))`.
    Computed(&'a str, &'a str),
    /// The branches of the conditional that starts at this statement index.
    Conditional(usize),
}

impl From<Argument<'_>> for Node<'_> {
    fn from(argument: Argument<'_>) -> Self {
        Self::Argument(argument.text.as_ptr().addr(), argument.text.len())
    }
}

/// For a value that is a compiler command, which is meant to be executed.
const COMPILER_COMMAND: Transfer = |sinks| sinks.without(Sinks::EXECUTED);
/// For the arguments after the first, which are arguments where the value is executed.
const ARGUMENT: Transfer = |sinks| if sinks.intersects(Sinks::EXECUTED) { sinks | Sinks::DATA } else { sinks };
/// For a test, which decides whether the consumer gets its text.
const CONTROL: Transfer = |sinks| if sinks.permits_flag_edits() { Sinks::NONE } else { Sinks::BRANCH };

#[derive(Default)]
pub struct Flow<'a> {
    graph: FlowGraph<Node<'a>>,
    /// For each variable, the arguments that reference it.
    uses: FxHashMap<&'a str, Vec<Argument<'a>>>,
    /// The variables that are exported, tested by name or reached through a computed name.
    indirectly_used: Names<'a>,
    computed_names: FxHashSet<(&'a str, &'a str)>,
    /// The conditionals around the current statement.
    conditionals: Vec<Node<'a>>,
}

impl<'a> Flow<'a> {
    pub fn analyze(statements: &'a [Statement<'a>], variables: &Variables<'a>) -> Self {
        let mut flow = Self::default();
        flow.graph.reserve(statements.iter().flat_map(|it| &it.argument_lists).map(|it| 1 + it.arguments.len()).sum());
        for (index, statement) in statements.iter().enumerate() {
            flow.enter_statement(statement, index);
            flow.add_statement(statement, statements.get(index + 1), variables);
        }
        flow.link_computed_names(variables);
        flow.graph.propagate();
        flow
    }

    /// `word` is one of a statement's arguments.
    pub fn get_argument_sinks(&self, argument: Argument<'_>) -> Sinks {
        self.graph.get_sinks(argument)
    }

    pub fn get_variable_sinks(&self, name: &'a str) -> Sinks {
        self.graph.get_sinks(Node::Variable(name))
    }

    /// The arguments that reference a variable, or `None` if it has other uses too.
    pub fn get_uses(&self, name: &str) -> Option<&[Argument<'a>]> {
        (!self.indirectly_used.contains(name)).then(|| self.uses.get(name).map_or_default(Vec::as_slice))
    }

    fn enter_statement(&mut self, statement: &Statement<'a>, index: usize) {
        let opens = statement.form == Form::Condition && statement.value().first().is_some_and(|w| w.text != "else");
        self.conditionals.truncate(statement.depth.saturating_sub(usize::from(opens)));
        if opens {
            self.add_control_edge(Node::Conditional(index));
            self.conditionals.push(Node::Conditional(index));
        } else if let (Form::Recipe | Form::Targets | Form::Include, Some(&conditional)) =
            (&statement.form, self.conditionals.last())
        {
            self.graph.add_sinks(conditional, Sinks::BRANCH);
        }
    }

    fn add_control_edge(&mut self, consumer: Node<'a>) {
        if let Some(&conditional) = self.conditionals.last() {
            self.graph.add_edge(conditional, consumer, CONTROL);
        }
    }

    fn add_statement(&mut self, statement: &Statement<'a>, next: Option<&Statement<'a>>, variables: &Variables<'a>) {
        let is_redirected =
            statement.form == Form::Recipe && statement.argument_lists.iter().any(ArgumentList::is_redirected);
        let first_root = statement.argument_lists.iter().position(|argument_list| argument_list.functions.is_empty());
        // The arguments of a function precede the argument list that contains its call.
        let mut parents: Vec<&ArgumentList<'a>> = Vec::new();
        for (index, argument_list) in statement.argument_lists.iter().enumerate().rev() {
            while parents.pop_if(|parent| parent.functions.len() >= argument_list.functions.len()).is_some() {}
            let call = parents.last().and_then(|parent| parent.find_argument_at(argument_list.arguments[0].span.start));
            match (argument_list.functions.is_empty(), &statement.form) {
                (false, Form::Assignment(name)) if call.is_none() => {
                    self.add_argument(argument_list, Node::Variable(name), variables);
                }
                (false, _) => {
                    self.add_argument(argument_list, call.unwrap_or(argument_list.arguments[0]).into(), variables)
                }
                (true, Form::Assignment(name)) if first_root == Some(index) => {
                    self.add_value(name, &argument_list.arguments, variables);
                }
                (true, Form::Assignment(_) | Form::Recipe) => {
                    self.add_recipe(statement, argument_list, is_redirected, variables);
                }
                (true, Form::Condition) => self.add_condition(&argument_list.arguments, next),
                (true, Form::Export) => self.add_exports(&argument_list.arguments, variables),
                (true, Form::Prerequisites) => self.add_all(&argument_list.arguments, Sinks::PREREQUISITE),
                (true, Form::Targets | Form::Include) => self.add_all(&argument_list.arguments, Sinks::DATA),
                (true, Form::Calls) => {}
            }
            argument_list
                .arguments
                .iter()
                .for_each(|argument| self.add_references(*argument, statement.get_defined_name()));
            parents.push(argument_list);
        }
    }

    fn add_all(&mut self, arguments: &[Argument<'a>], sinks: Sinks) {
        arguments.iter().for_each(|argument| self.graph.add_sinks(*argument, sinks));
    }

    fn add_references(&mut self, argument: Argument<'a>, defined_name: Option<&'a str>) {
        for reference in find_direct_references(argument.text) {
            match reference {
                Reference::Variable(name) => {
                    let parameter = defined_name.zip(name.parse().ok());
                    let node = parameter.map_or(Node::Variable(name), |(name, index)| Node::Parameter(name, index));
                    self.graph.add_edge(node, argument.into(), COPY);
                    self.uses.entry(name).or_default().push(argument);
                }
                Reference::Computed { prefix, suffix } => {
                    self.computed_names.insert((prefix, suffix));
                    self.graph.add_edge(Node::Computed(prefix, suffix), argument.into(), COPY);
                }
                Reference::Operand(name) => {
                    self.indirectly_used.insert(name);
                    self.graph.add_sinks(Node::Variable(name), Sinks::DATA);
                }
            }
        }
    }

    fn add_value(&mut self, name: &'a str, arguments: &[Argument<'a>], variables: &Variables<'a>) {
        self.add_control_edge(Node::Variable(name));
        self.add_list(arguments, Node::Variable(name), variables);
    }

    /// `words` flow into `consumer`, which may execute them as a command.
    fn add_list(&mut self, arguments: &[Argument<'a>], consumer: Node<'a>, variables: &Variables<'a>) {
        let (index, program) = variables.programs.find_program(arguments);
        let is_command =
            program == Program::Nvcc || (program == Program::Compiler && !arguments[0].text.starts_with('-'));
        if is_command && index + 1 < arguments.len() {
            self.add_command(arguments, false, variables);
        }
        self.add_operand_sinks(arguments);
        for (index, argument) in arguments.iter().enumerate() {
            let transfer = match index {
                _ if is_command => COMPILER_COMMAND,
                0 => COPY,
                _ => ARGUMENT,
            };
            self.graph.add_edge(*argument, consumer, transfer);
        }
    }

    /// The body of a `define` can also contain assignments, or a list of flags.
    fn add_recipe(
        &mut self,
        statement: &Statement<'a>,
        argument_list: &ArgumentList<'a>,
        is_redirected: bool,
        variables: &Variables<'a>,
    ) {
        let arguments = &argument_list.arguments[..];
        match statement.definition {
            Some(_) if let Some((name, value)) = split_assignment(arguments) => self.add_value(name, value, variables),
            Some(name)
                if arguments[0].text.starts_with('-')
                    && variables.programs.find_program(arguments).1 == Program::Other =>
            {
                self.add_value(name, arguments, variables);
            }
            _ => self.add_command(arguments, is_redirected, variables),
        }
    }

    fn add_command(&mut self, arguments: &[Argument<'a>], is_redirected: bool, variables: &Variables<'a>) {
        let (index, program) = variables.programs.find_program(arguments);
        let sinks = match program {
            Program::Nvcc => Sinks::NVCC,
            Program::Compiler => Sinks::COMPILER,
            Program::Message if !is_redirected => Sinks::MESSAGE,
            Program::Lookup => Sinks::LOOKUP,
            Program::Make => Sinks::EXPORTED,
            Program::Message | Program::Other => Sinks::DATA,
        };
        for argument in &arguments[..index] {
            let is_compiler_environment = is_environment_assignment(argument.text) && program != Program::Other;
            self.graph.add_sinks(*argument, if is_compiler_environment { Sinks::EXPORTED } else { Sinks::EXECUTED });
        }
        self.graph.add_sinks(arguments[index], if program == Program::Other { Sinks::EXECUTED } else { sinks });
        self.add_all(&arguments[index + 1..], sinks);
        if matches!(program, Program::Nvcc | Program::Compiler) {
            self.add_operand_sinks(&arguments[index..]);
        }
    }

    /// Macro definitions and output paths are data, even on a compiler's command line.
    fn add_operand_sinks(&mut self, arguments: &[Argument<'a>]) {
        let mut previous = "";
        for argument in arguments {
            let is_definition = argument.unquoted().text.starts_with("-D") && argument.text.contains('$');
            if is_definition || flags::takes_data_operand(previous) || argument.text.starts_with('>') {
                self.graph.add_sinks(*argument, Sinks::DATA);
            }
            previous = argument.text;
        }
    }

    fn add_condition(&mut self, arguments: &[Argument<'a>], next: Option<&Statement<'a>>) {
        let Some(&conditional) = self.conditionals.last() else { return };
        if let [.., keyword, name] = arguments
            && matches!(keyword.text, "ifdef" | "ifndef")
        {
            let sets_default =
                keyword.text == "ifndef" && next.is_some_and(|next| next.form == Form::Assignment(name.text));
            if !sets_default {
                self.indirectly_used.insert(name.text);
                self.graph.add_edge(Node::Variable(name.text), conditional, CONTROL);
            }
        }
        for argument in arguments {
            self.graph.add_sinks(*argument, Sinks::COMPARED);
            self.graph.add_edge(*argument, conditional, CONTROL);
        }
    }

    fn add_exports(&mut self, arguments: &[Argument<'a>], variables: &Variables<'a>) {
        let names: Vec<&str> = match arguments {
            [only] if matches!(only.text, "export" | ".EXPORT_ALL_VARIABLES") => {
                self.computed_names.insert(("", ""));
                return self.graph.add_sinks(Node::Computed("", ""), Sinks::EXPORTED);
            }
            _ => arguments
                .iter()
                .map(|argument| argument.text)
                .filter(|name| !variables.list_assignments(name).is_empty())
                .collect(),
        };
        for name in names {
            self.indirectly_used.insert(name);
            self.graph.add_sinks(Node::Variable(name), Sinks::EXPORTED);
        }
    }

    /// `phrase` is an argument of a function, and `result` receives the function's result.
    fn add_argument(&mut self, argument_list: &ArgumentList<'a>, result: Node<'a>, variables: &Variables<'a>) {
        let arguments = &argument_list.arguments[..];
        let (sinks, consumer) =
            match (argument_list.functions[argument_list.functions.len() - 1], argument_list.argument_index) {
                ("shell", _) if variables.programs.find_program(arguments).1 == Program::Lookup => {
                    (Sinks::LOOKUP, result)
                }
                ("shell", _) => return self.add_command(arguments, true, variables),
                ("eval", _) if let Some((name, value)) = split_assignment(arguments) => {
                    return self.add_value(name, value, variables);
                }
                ("info" | "warning" | "error", _) => return self.add_all(arguments, Sinks::MESSAGE),
                ("file", _) => return self.add_all(arguments, Sinks::DATA),
                ("call" | "value", 0) => {
                    self.indirectly_used.insert(arguments[0].text);
                    return self.graph.add_edge(Node::Variable(arguments[0].text), result, COPY);
                }
                ("call", index) if variables.is_defined(argument_list.first_argument) => {
                    (Sinks::NONE, Node::Parameter(argument_list.first_argument, index))
                }
                ("call", _) => (Sinks::EXPORTED, result),
                ("foreach", 1) => (Sinks::NONE, Node::Variable(argument_list.first_argument)),
                ("if", 0) => {
                    self.add_all(arguments, Sinks::COMPARED);
                    return arguments.iter().for_each(|argument| self.graph.add_edge(*argument, result, CONTROL));
                }
                ("wildcard" | "realpath", _) => (Sinks::LOOKUP, result),
                _ => (Sinks::NONE, result),
            };
        self.add_all(arguments, sinks);
        self.add_list(arguments, consumer, variables);
    }

    fn link_computed_names(&mut self, variables: &Variables<'a>) {
        let mut patterns = std::mem::take(&mut self.computed_names);
        if patterns.len() > MAX_COMPUTED_NAMES {
            patterns = FxHashSet::from_iter([("", "")]);
            self.graph.add_sinks(Node::Computed("", ""), Sinks::DATA);
        }
        for (prefix, suffix) in patterns {
            for name in variables.matching(|name, _| name.starts_with(prefix) && name.ends_with(suffix)) {
                self.indirectly_used.insert(name);
                self.graph.add_edge(Node::Variable(name), Node::Computed(prefix, suffix), COPY);
            }
        }
    }
}

/// The name and value of `NAME += value`, in text that `eval` reads.
fn split_assignment<'w, 'a>(arguments: &'w [Argument<'a>]) -> Option<(&'a str, &'w [Argument<'a>])> {
    match arguments {
        [name, operator, _, ..] if matches!(operator.text, "=" | "+=" | ":=" | "?=") => {
            Some((name.text, &arguments[2..]))
        }
        _ => None,
    }
}
