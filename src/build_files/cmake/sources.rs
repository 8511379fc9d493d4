//! Reports the `.cu` files that may not get the HIP language. CMake skips those, and a library still seems to build.

use super::Translator;
use super::parse::Command;
use crate::build_files::changes::Changes;
use crate::build_files::{BuildContext, Kind, rename};
use crate::findings::{Code, Severity};

/// Whether a `CMakeLists.txt` is the highest that is translated.
pub fn lacks_root(kind: Kind, build_context: &BuildContext<'_>) -> bool {
    kind == Kind::CmakeLists && !build_context.is_below_cmake_lists
}

/// Reports the root file if neither it nor a subdirectory is known to enable the language.
pub fn report_unmarked(commands: &[Command<'_>], build_context: &BuildContext<'_>, changes: &mut Changes<'_>) {
    let is_project = commands.iter().any(|command| command.name == "project");
    // A module that turns the language on is translated to mark the sources.
    let has_modules = is_project && commands.iter().any(includes_project_module);
    let listing = commands.iter().filter(|command| !has_modules && (!is_project || lists_sources(command)));
    let mut arguments = listing.flat_map(|command| &command.arguments);
    if let Some(source) =
        arguments.find(|argument| rename::find_extensions(changes.text, argument.span, ".cu").next().is_some())
    {
        let finding = changes.report(
            Code::BuildSourcesMissed,
            source.span,
            "may be skipped: no file that turns CUDA on was translated",
        );
        if build_context.is_repeated_fragment && !is_project {
            finding.severity = Severity::Note;
        }
    }
}

fn includes_project_module(command: &Command<'_>) -> bool {
    let is_built_in =
        ["Check", "GNU", "CTest", "CMake", "CPack"].iter().any(|start| command.text(0).starts_with(start));
    command.name == "include" && !is_built_in
}

fn lists_sources(command: &Command<'_>) -> bool {
    matches!(command.name.trim_start_matches("cuda_"), "add_executable" | "add_library" | "target_sources")
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    pub(super) fn report_unmarkable_sources(&mut self) {
        self.report_interface_sources();
        self.report_computed_sources();
    }

    /// A path that a generator expression completes, such as `$<CONFIG>/a.cu`, is unknown when sources are marked.
    fn report_computed_sources(&mut self) {
        let commands =
            self.commands.iter().filter(|command| lists_sources(command) || command.parse_assignment().is_some());
        for argument in commands.flat_map(|command| &command.arguments).filter(|argument| argument.text.contains("$<"))
        {
            let is_computed = |part: &str| {
                let path = part.split([',', ';', '$']).next().unwrap_or_default();
                !path.starts_with(':') && path.ends_with(".cu")
            };
            let has_prefix =
                !argument.text.starts_with("$<") && !argument.text.contains(';') && argument.text.contains(".cu>");
            if has_prefix || argument.text.split('>').skip(1).any(is_computed) {
                self.changes.report(
                    Code::BuildSourcesMissed,
                    argument.span,
                    "is computed too late to be marked as HIP",
                );
            }
        }
    }

    /// Reports interface sources: they are compiled in the consumer's directory, where they have no `LANGUAGE`
    /// property.
    fn report_interface_sources(&mut self) {
        for command in self.commands.iter().filter(|command| command.name == "target_sources") {
            let mut scope = "";
            for argument in &command.arguments {
                if matches!(argument.text, "PRIVATE" | "PUBLIC" | "INTERFACE") {
                    scope = argument.text;
                } else if scope == "INTERFACE" && argument.text.ends_with(".cu") && !self.changes.mentions("HIP") {
                    let predicate = "is skipped by the targets that get it through this interface";
                    self.changes.report(Code::BuildSourcesMissed, argument.span, predicate);
                }
            }
        }
    }
}
