//! The language `CUDA`, and the packages that find the toolkit.

use super::parse::{Command, is_quoted, references};
use super::{Names, Translator};
use crate::build_files::arguments::{Argument, is_name_character};
use crate::build_files::changes::fixed;
use crate::build_files::toolkit::PLATFORM_MACRO;
use crate::findings::Code;
use crate::mappings::SupportHeader;
use crate::mappings::builds::CMAKE;
use crate::text::contains_any;

/// Generator expressions whose arguments are languages.
const LANGUAGE_TESTS: [&str; 4] = ["COMPILE_LANGUAGE:", "LINK_LANGUAGE:", "COMPILE_LANG_AND_ID:", "LINK_LANG_AND_ID:"];

pub fn takes_languages(command: &Command<'_>) -> bool {
    matches!(&*command.name, "project" | "enable_language")
}

/// Whether the command enables the language by name.
pub fn names_language(command: &Command<'_>) -> bool {
    let skipped = usize::from(command.name == "project");
    takes_languages(command) && command.arguments.iter().skip(skipped).any(|argument| argument.text == "CUDA")
}

/// `find_package(hip)` fails without one.
fn lacks_host_language(command: &Command<'_>) -> bool {
    let may_be_one = |language: &Argument<'_>| {
        matches!(language.text, "C" | "CXX") || is_quoted(language) && language.text.contains("CUDA")
    };
    command.name == "project" && !command.arguments.iter().skip(1).any(may_be_one)
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    /// Returns whether the command enables the language. `variables` are those that list languages.
    pub(super) fn translate_language(&mut self, command: &Command<'a>, variables: &Names<'_>) -> bool {
        let lists_languages = command.parse_assignment().is_some_and(|(name, _)| variables.contains(name));
        let languages = if lacks_host_language(command) { "CXX HIP" } else { "HIP" };
        for (index, argument) in command.arguments.iter().enumerate() {
            let is_language = match &*command.name {
                "project" => index > 0,
                "enable_language" | "check_language" => true,
                "check_compiler_flag" | "check_source_compiles" | "check_linker_flag" => index == 0,
                _ if command.text(index + 1) == "IN_LIST" => {
                    command.text(index + 2).to_ascii_lowercase().contains("lang")
                }
                _ => {
                    lists_languages || (index > 0 && matches!(command.text(index - 1), "LANGUAGE" | "LINKER_LANGUAGE"))
                }
            };
            let tests = LANGUAGE_TESTS.iter().filter(|test| contains_any(argument.text.as_bytes(), &[test]));
            let tested = tests.flat_map(|test| argument.text.split(test).skip(1));
            let lists = tested.filter_map(|rest| rest.split('>').next()).chain(is_language.then_some(argument.text));
            for name in lists.flat_map(|list| list.split([',', ';'])).filter(|name| *name == "CUDA") {
                self.changes.translate(argument.part(name).span, languages);
            }
        }
        self.translate_compiler_id(command);
        let contains_cuda = |name: &str| {
            let mut values = self.values.get(name).into_iter().flat_map(|values| self.changes.follow(values));
            values.any(|value| value.text.split(';').any(|language| language == "CUDA"))
        };
        let mut used = command.arguments.iter().flat_map(|argument| references(argument.text));
        names_language(command) || (takes_languages(command) && used.any(contains_cuda))
    }

    /// The flags under a test for nvcc are translated, so the test must hold for the HIP compiler.
    fn translate_compiler_id(&mut self, command: &Command<'a>) {
        let code = &self.changes.text[command.span.range()];
        if contains_any(code.as_bytes(), &["CUDA_COMPILER_ID", "_LANG_AND_ID:CUDA"]) {
            for argument in &command.arguments {
                for name in argument.text.split(|next| !is_name_character(next)).filter(|name| *name == "NVIDIA") {
                    self.changes.translate(argument.part(name).span, "Clang");
                }
            }
        }
    }

    /// Returns whether the command now enables the language, as `find_package(CUDA)` does.
    pub(super) fn translate_package(&mut self, command: &Command<'a>) -> bool {
        let (true, Some(package)) =
            (matches!(&*command.name, "find_package" | "find_dependency"), command.arguments.first())
        else {
            return false;
        };
        if let Some(counterpart) = CMAKE.packages.get(package.text) {
            let finding = self.changes.report(Code::BuildStepNotFollowed, package.span, "is a package for CUDA");
            finding.set_next_step(format!("find ROCm's {counterpart} instead, and link its targets"));
        }
        if !matches!(package.text, "CUDA" | "CUDAToolkit") {
            return false;
        }
        self.changes.translate(package.span, "hip");
        // Versions and components are CUDA's.
        let others = command.arguments[1..].iter().filter(|argument| !matches!(argument.text, "REQUIRED" | "QUIET"));
        others.for_each(|argument| self.changes.remove(argument.whole));
        self.packages.insert("hip", command.block);
        let enables =
            package.text == "CUDA" && command.name == "find_package" && !self.commands.iter().any(names_language);
        if package.text == "CUDA" && command.name == "find_package" && !enables {
            self.include_module(command, "find_cuda");
        }
        if !enables {
            self.define_platform(command);
        }
        enables
    }

    pub(super) fn set_up_language(&mut self, command: &Command<'a>) {
        let archs = &self.changes.options.target.archs;
        if archs.is_empty() {
            let argument = command.arguments.iter().find(|argument| argument.text == "CUDA");
            self.changes.report_unnamed_gpu(argument.map_or(command.name_span(), |argument| argument.span));
        } else {
            let line =
                format!("set(CMAKE_HIP_ARCHITECTURES {} CACHE STRING \"The GPUs to build for\")", archs.join(" "));
            self.changes.add_lines_before(command.span.start, vec![fixed(line)]);
        }
        if !takes_languages(command) {
            let lines: &[&str] = match command.position("REQUIRED") {
                Some(_) => &["enable_language(HIP)"],
                None => &["if(hip_FOUND)", "  enable_language(HIP)", "endif()"],
            };
            self.add_after(command, lines.iter().copied().map(fixed).collect());
        }
        self.include_module(command, if takes_languages(command) { "hip_language" } else { "find_cuda" });
        self.defines_platform |= self.is_unconditional(command);
        if self.changes.requirements.links_roctx
            && !self.changes.mentions("nvToolsExt")
            && !self.changes.mentions("CUDA::nvtx3")
        {
            self.add_after(
                command,
                vec![fixed("find_library(ROCTX_LIBRARY roctx64 REQUIRED)"), fixed("link_libraries(${ROCTX_LIBRARY})")],
            );
        }
    }

    /// Includes the support module `name` after `command`, or inlines it.
    fn include_module(&mut self, command: &Command<'a>, name: &str) {
        let modules = SupportHeader::named(name).map_or_default(SupportHeader::list_with_dependencies);
        // In a macro, no variable has the directory of the file that defines it.
        let directory = match self.list_openers(command).find(|opener| matches!(&*opener.name, "function" | "macro")) {
            Some(opener) => (opener.name == "function").then_some("CMAKE_CURRENT_FUNCTION_LIST_DIR"),
            None => Some("CMAKE_CURRENT_LIST_DIR"),
        };
        let lines = match (directory, self.path_to_root, modules.last()) {
            (Some(directory), Some(root), Some(module)) => {
                self.changes.support.extend(&modules);
                vec![fixed(format!("include(\"${{{directory}}}/{root}{}\")", module.path()))]
            }
            _ => modules.iter().flat_map(|module| module.own_lines()).map(fixed).collect(),
        };
        self.add_after(command, lines);
    }

    fn define_platform(&mut self, command: &Command<'a>) {
        if !self.defines_platform && command.name != "find_dependency" {
            self.defines_platform = self.is_unconditional(command);
            self.add_after(command, vec![fixed(format!("add_compile_definitions({PLATFORM_MACRO})"))]);
        }
    }
}
