//! CMake: the CUDA language, `FindCUDAToolkit` and `FindCUDA` all become the HIP language and ROCm's packages.

mod branches;
mod find_cuda;
mod flow;
mod install;
mod language;
mod libraries;
mod names;
mod options;
mod parse;
mod reader;
mod settings;
mod sources;

use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::Argument;
use super::changes::{Changes, Segments, fixed};
use super::rename::{RenameHazards, RenamePlan};
use super::sinks::Sinks;
use super::{BuildContext, Kind, rename};
use crate::mappings::builds::CMAKE;
use crate::text::{Span, contains_any};
use flow::Flow;
use parse::{Command, references};

pub fn may_hold_cuda(bytes: &[u8], kind: Kind, build_context: &BuildContext<'_>) -> bool {
    contains_any(bytes, &CMAKE.marks)
        || contains_any(bytes, &["install("])
        || (contains_any(bytes, &[".cu"]) && sources::lacks_root(kind, build_context))
}

pub fn translate(kind: Kind, build_context: &BuildContext<'_>, changes: &mut Changes<'_>) {
    let text = changes.text;
    let parsed = reader::read(text);
    let supports_hip = parsed.commands.iter().any(|command| supports_hip(command, text));
    let spans: Vec<Span> = parsed.commands.iter().map(|command| command.span).collect();
    let renames = RenamePlan::analyze(&spans, build_context.directory, build_context, changes);
    let mut translator = Translator::new(&parsed.commands, build_context.path_to_root, changes);
    translator.run();
    if build_context.renamed_sources.is_none() {
        translator.report_unmarkable_sources();
    }
    let enables_cuda = translator.enables_cuda;
    changes.finalize(supports_hip);
    if build_context.renamed_sources.is_some() {
        renames.apply(&spans, changes);
    } else if !enables_cuda && !supports_hip && sources::lacks_root(kind, build_context) {
        sources::report_unmarked(&parsed.commands, build_context, changes);
    }
    install::report_installed_headers(&parsed.commands, build_context, changes);
    if let Some(offset) = parsed.error.filter(|_| contains_any(text.as_bytes(), &CMAKE.marks) || text.contains(".cu")) {
        changes.report_unread(offset, "the CMake here could not be parsed");
    }
}

/// Returns the sources to which the file gives the CUDA language.
pub fn list_cuda_sources(text: &str) -> Vec<Span> {
    let is_marking = |it: &&Command<'_>| it.position("LANGUAGE").is_some_and(|index| it.text(index + 1) == "CUDA");
    let commands = reader::read(text).commands;
    commands.iter().filter(is_marking).flat_map(|command| &command.arguments).map(|argument| argument.span).collect()
}

pub fn find_hazards(build_context: &BuildContext<'_>, changes: &Changes<'_>) -> RenameHazards {
    let commands = reader::read(changes.text).commands;
    let flow = Flow::analyze(&commands);
    // A file with no `.cu` left may be the output of an interrupted run.
    let has_old_names = rename::find_extensions(changes.text, Span::new(0, changes.text.len()), ".cu").next().is_some();
    let mut outputs = Vec::new();
    for command in commands.iter().filter(|command| has_old_names && command.name != "install") {
        let spans = command.arguments.iter().map(|argument| argument.span);
        outputs.extend(spans.filter(|&span| flow.get_sinks_at(command, span).intersects(Sinks::DATA)));
    }
    let output = rename::find_renamed_references(&outputs, ".hip", build_context, changes).first().copied();
    RenameHazards { output_offset: output.map(|span| span.start), ..RenameHazards::default() }
}

fn supports_hip(command: &Command<'_>, text: &str) -> bool {
    let names_hip = command.arguments.iter().any(|argument| argument.text.eq_ignore_ascii_case("hip"));
    let may_be_any_argument = command.parse_assignment().is_some() || command.name.ends_with("_directories");
    !matches!(&*command.name, "message" | "option")
        && ((names_hip && !may_be_any_argument)
            || contains_any(text[command.span.range()].as_bytes(), &CMAKE.hip_marks))
}

type Names<'a> = FxHashSet<&'a str>;

/// One file's translation. Each module of this directory adds the methods for its part.
struct Translator<'a, 'c, 't> {
    commands: &'a [Command<'a>],
    changes: &'c mut Changes<'t>,
    flow: Flow<'a>,
    /// The values that this file gives each variable.
    values: FxHashMap<&'a str, Vec<Argument<'a>>>,
    /// The blocks in which each package has been found so far.
    packages: FxHashMap<&'a str, Span>,
    /// See [`BuildContext::path_to_root`].
    path_to_root: Option<&'a str>,
    /// The offsets of the commands that are deleted with no replacement.
    removed_commands: FxHashSet<usize>,
    /// The version variables that the translation sets.
    version_variables: Names<'a>,
    /// The settings whose removal is reported.
    dropped_settings: FxHashSet<String>,
    enables_cuda: bool,
    defines_platform: bool,
}

impl<'a, 'c, 't: 'a> Translator<'a, 'c, 't> {
    fn new(commands: &'a [Command<'a>], path_to_root: Option<&'a str>, changes: &'c mut Changes<'t>) -> Self {
        let mut values: FxHashMap<&str, Vec<Argument<'_>>> = FxHashMap::default();
        for command in commands {
            let option = (command.name == "option").then(|| (command.text(0), &[][..]));
            if let Some((name, value)) = command.parse_assignment().or(option) {
                values.entry(name).or_default().extend(value);
            }
        }
        Self {
            commands,
            changes,
            flow: Flow::analyze(commands),
            values,
            packages: FxHashMap::default(),
            path_to_root,
            removed_commands: FxHashSet::default(),
            version_variables: Names::default(),
            dropped_settings: FxHashSet::default(),
            enables_cuda: false,
            defines_platform: false,
        }
    }

    fn run(&mut self) {
        let languages =
            self.find_variables(|command| language::takes_languages(command).then_some(&command.arguments[..]));
        let flows = options::Flows::of(self);
        let libraries = libraries::Links::of(self);
        for command in self.commands {
            if self.remove_setting(command) {
                continue;
            }
            let enables = self.translate_language(command, &languages) | self.translate_package(command);
            if enables {
                self.enables_cuda = true;
                self.set_up_language(command);
            }
            self.translate_find_cuda_command(command);
            self.translate_properties(command);
            self.translate_libraries(command, &libraries);
            self.translate_names(command);
            self.translate_options(command, &flows);
        }
        self.remove_emptied_branches();
    }

    /// The variables whose values end up in the arguments that `select` picks.
    fn find_variables(&self, select: impl Fn(&'a Command<'a>) -> Option<&'a [Argument<'a>]>) -> Names<'a> {
        let arguments = self.commands.iter().filter_map(select).flatten();
        let mut pending: Vec<&str> = arguments.flat_map(|argument| references(argument.text)).collect();
        let mut names = Names::default();
        while let Some(name) = pending.pop() {
            let values = self.values.get(name).filter(|_| names.insert(name));
            pending.extend(values.into_iter().flatten().flat_map(|value| references(value.text)));
        }
        names
    }

    /// Finds a package before `command` and any loop around it, unless that is sure to have happened.
    fn require_package(&mut self, package: &'a str, command: &Command<'_>) {
        if !self.packages.get(package).is_some_and(|block| block.covers(command.span)) {
            let loops = self.list_openers(command).take_while(|opener| matches!(&*opener.name, "foreach" | "while"));
            let (start, block) =
                loops.last().map_or((command.span.start, command.block), |it| (it.span.start, it.block));
            self.packages.insert(package, block);
            self.changes.add_lines_before(start, vec![fixed(format!("find_package({package} REQUIRED)"))]);
        }
    }

    /// Returns the commands that open the blocks around `command`, innermost first.
    fn list_openers(&self, command: &Command<'_>) -> impl Iterator<Item = &'a Command<'a>> + use<'a> {
        let commands = self.commands;
        let find_opener = move |block: Span| {
            commands.binary_search_by_key(&block.start, |opener| opener.span.end).ok().map(|index| &commands[index])
        };
        std::iter::successors(find_opener(command.block), move |opener| find_opener(opener.block))
    }

    fn add_after(&mut self, command: &Command<'_>, lines: Vec<Segments>) {
        self.changes.add_lines_after(command.span, lines);
    }

    fn is_unconditional(&self, command: &Command<'_>) -> bool {
        command.block == Span::new(0, self.changes.text.len())
    }
}
