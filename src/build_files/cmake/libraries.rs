//! The toolkit's libraries, as imported targets, variables and plain names.

use super::parse::{self, Command, find_sole_reference};
use super::{Names, Translator};
use crate::mappings::Resolution;
use crate::mappings::builds;

use crate::build_files::arguments::Argument;
use crate::build_files::toolkit;
use crate::findings::Code;
use crate::mappings::builds::Library;
use crate::text::Span;

pub struct Links<'a> {
    /// The variables whose arguments are linked.
    variables: Names<'a>,
    /// The libraries that this file builds, whatever their names.
    project_targets: Names<'a>,
}

fn links(command: &Command<'_>) -> bool {
    command.name.ends_with("link_libraries")
}

impl<'a> Links<'a> {
    pub(super) fn of<'t: 'a>(translator: &Translator<'a, '_, 't>) -> Self {
        let added = translator.commands.iter().filter(|command| command.name.ends_with("add_library"));
        Self {
            variables: translator.find_variables(|command| links(command).then_some(&command.arguments[..])),
            project_targets: added.map(|command| command.text(0)).collect(),
        }
    }
}

/// The library behind FindCUDA's `CUDA_LIBRARIES`, `CUDA_CUBLAS_LIBRARIES` or `CUDA_cublas_LIBRARY`.
fn find_variable_library(name: &str) -> Option<&'static Library> {
    let rest = name.strip_prefix("CUDA_")?;
    let library = rest.strip_suffix("_LIBRARY").or(rest.strip_suffix("_LIBRARIES"));
    let library = library.or((rest == "LIBRARIES").then_some("cudart"))?;
    builds::find_library(library).or_else(|| builds::find_library(&library.to_ascii_lowercase()))
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    pub(super) fn translate_libraries(&mut self, command: &Command<'a>, known: &Links<'a>) {
        if command.name == "find_library" {
            return self.translate_search(command);
        }
        if matches!(&*command.name, "find_path" | "find_file") {
            return self.translate_header_search(command);
        }
        let is_linked =
            links(command) || command.parse_assignment().is_some_and(|(name, _)| known.variables.contains(name));
        let skipped = usize::from(command.name != "link_libraries" && !matches!(&*command.name, "if" | "elseif"));
        let arguments = command.arguments.get(skipped..).filter(|_| command.name != "message").unwrap_or_default();
        // A keyword or a generator expression limits the targets after it.
        let has_conditions = arguments.iter().any(|it| {
            let text = &self.changes.text[it.span.range()];
            text.contains('<') || matches!(text, "debug" | "optimized")
        });
        let mut linked_targets: Vec<&str> = Vec::new();
        for argument in parse::split_arguments(self.changes.text, arguments, false) {
            if has_conditions || !is_linked || matches!(argument.text, "PUBLIC" | "PRIVATE" | "INTERFACE") {
                linked_targets.clear();
            }
            let variable = find_sole_reference(argument.text).filter(|name| !self.values.contains_key(name));
            let mut plain = Some(argument.text).filter(|name| is_linked && !known.project_targets.contains(name));
            let sinks = self.flow.get_sinks_at(command, argument.span);
            if !sinks.permits_toolkit_edits() && plain.take().and_then(builds::find_library).is_some() {
                sinks.report_shared_value(argument.span, self.changes);
            }
            let library = match (argument.text.strip_prefix("CUDA::"), variable) {
                (Some(name), _) => builds::find_library(name).or_else(|| self.report_unknown(argument)),
                (_, Some(name)) => find_variable_library(name),
                _ => plain.and_then(builds::find_library),
            };
            if let Some(targets) = library.and_then(|library| self.find_targets(library, argument.span, command)) {
                // A condition takes one name.
                let mut targets =
                    if skipped == 0 && !is_linked { vec![*targets.last().unwrap_or(&"hip::host")] } else { targets };
                targets.retain(|target| !linked_targets.contains(target));
                linked_targets.extend(&targets);
                self.changes.relink(argument, targets.into_iter().map(str::to_owned).collect());
            }
        }
    }

    fn report_unknown(&mut self, target: Argument<'a>) -> Option<&'static Library> {
        self.changes.report(Code::BuildLibraryMissing, target.span, "has no known counterpart in ROCm");
        None
    }

    /// Returns the targets that replace a library, and finds their packages.
    pub(super) fn find_targets(
        &mut self,
        library: &'static Library,
        at: Span,
        command: &Command<'a>,
    ) -> Option<Vec<&'static str>> {
        let counterparts = toolkit::list_counterparts(library, at, self.changes)?;
        let packages = counterparts.iter().filter_map(|counterpart| counterpart.package.as_deref());
        packages.filter(|_| command.name != "elseif").for_each(|package| self.require_package(package, command));
        Some(counterparts.iter().map(|counterpart| &*counterpart.target).collect())
    }

    /// `find_library(VARIABLE cudart ...)`
    fn translate_search(&mut self, command: &Command<'a>) {
        let mut new_names = Vec::new();
        for name in list_searched_names(command) {
            let library = builds::find_library(name.text.trim_prefix("lib"));
            let Some(counterparts) = library.and_then(|it| toolkit::list_counterparts(it, name.span, self.changes))
            else {
                continue;
            };
            let new_name = counterparts.last().map_or("amdhip64", |counterpart| &counterpart.library);
            match new_names.contains(&new_name) {
                true => self.changes.remove(name.whole),
                false => self.changes.replace(name.span, *new_names.push_mut(new_name)),
            }
        }
    }

    /// `find_path(VARIABLE nccl.h ...)`
    fn translate_header_search(&mut self, command: &Command<'a>) {
        let options = self.changes.options;
        for name in list_searched_names(command) {
            let Some(mapping) = options.mappings.find_header(name.text.as_bytes()) else { continue };
            match options.target.resolve(&mapping.entry) {
                Resolution::Available(Some(hip)) => {
                    self.changes.translate(name.span, mapping.map_header_path(name.text, hip))
                }
                _ => _ = self.changes.report(Code::BuildLibraryMissing, name.span, "has no counterpart in ROCm"),
            }
        }
    }
}

fn list_searched_names<'c, 'a>(command: &'c Command<'a>) -> impl Iterator<Item = &'c Argument<'a>> {
    let names = command.arguments.iter().skip(1);
    names.take_while(|argument| !matches!(argument.text, "HINTS" | "PATHS" | "PATH_SUFFIXES" | "DOC"))
}
