//! Variables, properties and features that have another name for HIP.

use super::Translator;
use super::parse::{Command, is_quoted};
use crate::build_files::arguments::{Argument, is_name_character};
use crate::build_files::changes::fixed;
use crate::build_files::flags::find_required_standard;
use crate::findings::Code;
use crate::mappings::builds::{CMAKE, CmakeName, fit};
use crate::text::contains_any;

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    pub(super) fn translate_names(&mut self, command: &Command<'a>) {
        for argument in &command.arguments {
            let names = argument.text.split(|next| !is_name_character(next));
            for name in names.filter(|name| contains_any(name.as_bytes(), &["CUDA"]) || name.starts_with("cuda_")) {
                // A definition for another run of CMake.
                let name = name.strip_prefix('D').filter(|rest| rest.starts_with("CMAKE_")).unwrap_or(name);
                self.translate_name(command, argument, argument.part(name));
            }
        }
    }

    fn translate_name(&mut self, command: &Command<'a>, argument: &Argument<'a>, name: Argument<'a>) {
        let fitting =
            CMAKE.names.iter().rev().find_map(|flag_entry| Some((flag_entry, fit(&flag_entry.cuda, name.text)?)));
        let text = self.changes.text;
        let is_data = !self.flow.get_sinks_at(command, name.span).permits_toolkit_edits();
        let Some((flag_entry, extension)) = fitting else {
            let is_package_result = name.text.starts_with("CUDAToolkit_") || name.text == "CUDA_SDK_ROOT_DIR";
            if is_data
                && is_package_result
                && text[name.span.end..].starts_with("}/")
                && !self.values.contains_key(name.text)
            {
                self.changes.report(
                    Code::BuildStepNotFollowed,
                    name.span,
                    "is not set for HIP, so this path starts at `/`",
                );
            }
            return;
        };
        if is_data && self.is_preserved_setting(name.text) {
            return;
        }
        let is_read = text[..name.span.start].ends_with("${") && text[name.span.end..].starts_with('}');
        // In a message or a help text, a bare name is prose; in a definition it is the project's macro.
        let is_placeholder = text[..name.span.start].ends_with('@') && text[name.span.end..].starts_with('@');
        let is_prose =
            !is_placeholder && (command.name == "message" || (is_quoted(argument) && argument.text.contains(' ')));
        let is_definition = command.name.ends_with("_definitions") && !text[..name.span.start].ends_with("$<");
        if (flag_entry.user_value_if_set && self.values.contains_key(name.text))
            || ((is_prose || is_definition) && !is_read)
        {
            return;
        }
        match &flag_entry.version {
            Some(version) if is_read || matches!(&*command.name, "if" | "elseif") => {
                self.set_version(command, name, version)
            }
            Some(_) => {}
            None => self.rename(command, name, flag_entry, extension, is_read),
        }
    }

    fn rename(
        &mut self,
        command: &Command<'a>,
        name: Argument<'a>,
        flag_entry: &CmakeName,
        extension: &str,
        is_read: bool,
    ) {
        if name.text == "CMAKE_CUDA_ARCHITECTURES" && matches!(&*command.name, "foreach" | "list" | "string" | "math") {
            self.changes.report(
                Code::BuildProbe,
                name.span,
                "is read, and now contains names such as gfx90a, not numbers",
            );
        }
        if flag_entry.needs_package
            && (is_read || matches!(&*command.name, "foreach" | "list"))
            && command.name != "elseif"
        {
            self.require_package("hip", command);
        }
        let new_name = format!("{}{extension}", flag_entry.hip);
        let standard =
            new_name.strip_prefix("hip_std_").and_then(|year| find_required_standard(year, self.changes.requirements));
        self.changes.translate(name.span, standard.map_or(new_name, |year| format!("hip_std_{year}")));
    }

    /// Sets the variable `name` once, before the first statement that reads it.
    fn set_version(&mut self, command: &Command<'a>, name: Argument<'a>, version: &str) {
        // The assignment is this translation's own if the file has one already.
        if self.values.contains_key(name.text) || !self.version_variables.insert(name.text) {
            return;
        }
        let outermost = self.list_openers(command).last().map_or(command.span.start, |opener| opener.span.start);
        let earlier = &self.commands[..self.commands.partition_point(|it| it.span.start <= outermost)];
        let is_statement = |it: &&Command<'a>| self.is_unconditional(it) && !matches!(&*it.name, "elseif" | "else");
        let start = earlier.iter().rfind(is_statement).map_or(outermost, |statement| statement.span.start);
        self.changes.record_translation(name.span);
        self.changes.add_lines_before(start, vec![fixed(format!("set({} {version})", name.text))]);
        if self.version_variables.len() == 1 {
            let finding = self.changes.report(
                Code::BuildProbe,
                name.span,
                "has no meaning for HIP, and is taken to be that of CUDA 12.6",
            );
            finding.set_next_step("check that the branches taken suit ROCm");
        }
    }
}
