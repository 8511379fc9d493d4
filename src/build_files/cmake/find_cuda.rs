//! The commands of the old `FindCUDA` module that `support/cmake/find_cuda.cmake` does not supply.

use super::Translator;
use super::parse::Command;
use crate::build_files::changes::fixed;
use crate::findings::Code;
use crate::mappings::builds::find_library;

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    pub(super) fn translate_find_cuda_command(&mut self, command: &Command<'a>) {
        let name_span = command.name_span();
        match &*command.name {
            "cuda_add_cublas_to_target" => self.link_library(command, "cublas"),
            "cuda_add_cufft_to_target" => self.link_library(command, "cufft"),
            "cuda_find_library_local_first" => self.set_library_variable(command, command.text(0), command.text(1)),
            "find_cuda_helper_libs" => {
                self.set_library_variable(command, &format!("CUDA_{}_LIBRARY", command.text(0)), command.text(0));
            }
            "cuda_wrap_srcs" if command.text(1) == "OBJ" && command.arguments.len() > 2 => {
                self.changes.translate(name_span, "cuda_compile");
                self.changes.remove(command.arguments[0].whole.to(command.arguments[1].whole));
            }
            "cuda_select_nvcc_arch_flags" if self.is_result_used_as_data(command) => {
                self.changes.report(
                    Code::BuildStepNotFollowed,
                    name_span,
                    "now gives no flags, but its result is used as data",
                );
            }
            name if name.starts_with("cuda_") => self.report_unsupported(name, name_span),
            _ => {}
        }
    }

    fn is_result_used_as_data(&self, command: &Command<'a>) -> bool {
        !self.flow.get_variable_sinks(command.text(0)).permits_toolkit_edits()
    }

    /// CMake rejects a target that is linked both with and without a keyword.
    fn get_link_keyword(&self) -> &'static str {
        if self.values.contains_key("CUDA_LINK_LIBRARIES_KEYWORD") { " ${CUDA_LINK_LIBRARIES_KEYWORD}" } else { "" }
    }

    fn link_library(&mut self, command: &Command<'a>, library: &str) {
        let (Some(target), Some(library)) = (command.arguments.first(), find_library(library)) else { return };
        let Some(targets) = self.find_targets(library, command.name_span(), command) else { return };
        self.changes.rewrite(command.name_span(), fixed("target_link_libraries"));
        self.changes.insert(target.whole.end, format!("{} {}", self.get_link_keyword(), targets.join(" ")));
    }

    /// Replaces a search for the toolkit's `library_name` by an assignment of its targets to `variable`.
    fn set_library_variable(&mut self, command: &Command<'a>, variable: &str, library_name: &str) {
        let Some(library) = find_library(library_name).filter(|_| variable.is_ascii()) else {
            self.changes.report(
                Code::BuildStepNotFollowed,
                command.name_span(),
                "searches the toolkit for an unknown library",
            );
            return;
        };
        if let Some(targets) = self.find_targets(library, command.name_span(), command) {
            // The variable must be true even for a library that HIP does without.
            let targets = if targets.is_empty() { "hip::host".to_owned() } else { targets.join(" ") };
            self.changes.replace(command.span, format!("set({variable} {targets})"));
        }
    }
}
