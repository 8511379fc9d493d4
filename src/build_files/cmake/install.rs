//! Reports installed headers that include support headers, which the project's install rules do not know.

use std::path::Path;

use super::parse::Command;
use crate::build_files::BuildContext;
use crate::build_files::changes::Changes;
use crate::findings::{Code, Severity};
use crate::mappings::SUPPORT_DIRECTORY;

pub fn report_installed_headers(commands: &[Command<'_>], build_context: &BuildContext<'_>, changes: &mut Changes<'_>) {
    let installs_headers = |command: &&Command<'_>| {
        let is_include_directory = |index: usize| command.text(index + 1).to_ascii_lowercase().contains("include");
        command.name == "install"
            && (command.position("PUBLIC_HEADER").or(command.position("FILE_SET")).is_some()
                || (matches!(command.text(0), "DIRECTORY" | "FILES")
                    && command.position("DESTINATION").is_some_and(is_include_directory)))
    };
    let Some(command) = commands.iter().find(installs_headers).filter(|_| !changes.text.contains(SUPPORT_DIRECTORY))
    else {
        return;
    };
    let is_literal = command.text(0) != "TARGETS" && !command.text(1).contains('$');
    let path =
        (build_context.join_paths)(build_context.directory, Path::new(if is_literal { command.text(1) } else { "" }));
    if let Some((header, path_to_root)) = (build_context.find_support_includer)(&path) {
        let predicate = format!("installs headers such as `{header}`, which include files from `{SUPPORT_DIRECTORY}`");
        let finding = changes.report(Code::BuildStepNotFollowed, command.name_span(), &predicate);
        finding.severity = Severity::Warning;
        finding.set_next_step(format!(
            "install that directory too, at `{path_to_root}{SUPPORT_DIRECTORY}` from the installed `{header}`"
        ));
    }
}
