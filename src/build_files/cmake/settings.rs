//! Settings that HIP lacks or makes in another way, as variables and as target properties.

use super::Translator;
use super::parse::{Command, find_sole_reference};
use crate::build_files::arguments::Argument;
use crate::build_files::changes::{Segments, fixed};
use crate::build_files::flags::find_required_standard;
use crate::findings::Code;
use crate::mappings::builds::CMAKE;
use crate::semantic::Language;
use crate::text::Span;

const SEPARABLE: &str = "CUDA_SEPARABLE_COMPILATION";
const RELOCATABLE_COMPILE: &str = "$<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>";
const RELOCATABLE_LINK: &str = "$<$<LINK_LANGUAGE:HIP>:-fgpu-rdc;--hip-link>";

/// Whether CMake evaluates `value` as false, regardless of any variable.
fn is_false_constant(value: &Argument<'_>) -> bool {
    matches!(&*value.text.to_ascii_uppercase(), "OFF" | "FALSE" | "NO" | "N" | "0" | "IGNORE" | "NOTFOUND" | "")
}

/// The options for relocatable device code, if `value` may turn it on.
fn relocatable_options(value: Option<&Argument<'_>>) -> Option<[Segments; 2]> {
    let value = value?;
    let option = |option: &'static str| match find_sole_reference(value.text) {
        Some(_) => vec!["$<$<BOOL:".into(), value.span.into(), ">:".into(), option.into(), ">".into()],
        None => fixed(option),
    };
    (!is_false_constant(value)).then(|| [option(RELOCATABLE_COMPILE), quoted(option(RELOCATABLE_LINK))])
}

fn quoted(argument: Segments) -> Segments {
    [fixed("\""), argument, fixed("\"")].concat()
}

fn call(name: &str, arguments: Segments) -> Segments {
    [fixed(format!("{name}(")), arguments, fixed(")")].concat()
}

impl<'a, 't: 'a> Translator<'a, '_, 't> {
    /// Returns whether the command sets such a variable, and needs no other edit.
    pub(super) fn remove_setting(&mut self, command: &Command<'a>) -> bool {
        let Some((variable, value)) = command.parse_assignment() else { return false };
        let name = command.arguments[usize::from(command.name != "set")];
        self.raise_standard(variable.strip_prefix("CMAKE_").unwrap_or_default(), value.first());
        self.report_optimization(variable.trim_prefix("CMAKE_"), name.span, value.first());
        // FindCUDA has no CMAKE_ in front, but only a project's own variable is called CUDA_ARCHITECTURES.
        let is_find_cuda = matches!(variable, SEPARABLE | "CUDA_HOST_COMPILER");
        let Some(setting) = variable.strip_prefix("CMAKE_").or(is_find_cuda.then_some(variable)) else { return false };
        if self.is_preserved_setting(variable) {
            // The arguments are not translated either.
            return true;
        }
        // The user chooses the GPUs through the environment.
        let is_override = setting == "CUDA_ARCHITECTURES" && matches!(value, [only] if only.text.starts_with("$ENV{"));
        if is_override || !self.drops(setting, name.span) {
            return false;
        }
        match relocatable_options(value.first()).filter(|_| setting == SEPARABLE) {
            Some([compile, link]) => {
                self.changes.remove(command.span);
                self.add_after(command, vec![call("add_compile_options", compile), call("add_link_options", link)]);
            }
            None => self.remove_command(command),
        }
        true
    }

    /// Whether the file sets a variable that HIP does not use, and also reads it as data, such as a part of a path.
    pub(super) fn is_preserved_setting(&self, variable: &str) -> bool {
        let setting = variable.strip_prefix("CMAKE_").or((variable == "CUDA_HOST_COMPILER").then_some(variable));
        setting.is_some_and(|setting| setting != "CUDA_COMPILER" && CMAKE.removed.contains_key(setting))
            && self.values.contains_key(variable)
            && !self.flow.get_variable_sinks(variable).permits_toolkit_edits()
    }

    /// Records the removal of a setting.
    fn drops(&mut self, setting: &str, at: Span) -> bool {
        let reason = CMAKE.removed.get(setting);
        if let Some(reason) = reason.filter(|_| self.dropped_settings.insert(setting.to_owned())) {
            self.changes.report(Code::BuildSettingDropped, at, &format!("is dropped: {reason}"));
        }
        let drops = reason.is_some() || setting == SEPARABLE;
        if drops {
            self.changes.record_translation(at);
        }
        drops
    }

    /// `hip_language.cmake` turns link-time optimization off.
    fn report_optimization(&mut self, setting: &str, span: Span, value: Option<&Argument<'a>>) {
        if setting.starts_with("INTERPROCEDURAL_OPTIMIZATION")
            && self.enables_cuda
            && !value.is_none_or(is_false_constant)
        {
            self.changes.report(
                Code::BuildSettingDropped,
                span,
                "has no effect unless the HIP compiler compiles the C++ sources too",
            );
        }
    }

    fn raise_standard(&mut self, setting: &str, value: Option<&Argument<'a>>) {
        let requirements = match setting {
            "CXX_STANDARD" => self.changes.sources.merge(&[Language::Cpp]),
            _ => self.changes.requirements,
        };
        let ("CUDA_STANDARD" | "CXX_STANDARD", Some(value)) = (setting, value) else { return };
        let years: Vec<&str> = match find_sole_reference(value.text) {
            Some(name) => {
                let assignments = self.commands.iter().filter(|it| it.name == "set" && it.text(0) == name);
                self.changes.follow(self.commands);
                assignments.map(|command| command.text(1)).collect()
            }
            None => vec![value.text],
        };
        let newer_years: Option<Vec<&str>> =
            years.iter().map(|year| find_required_standard(year, requirements)).collect();
        if let Some(newer) = newer_years.into_iter().flatten().max() {
            self.changes.replace(value.span, newer);
        }
    }

    pub(super) fn translate_properties(&mut self, command: &'a Command<'a>) {
        let arguments = &command.arguments[..];
        let (targets, properties): (_, Vec<&[Argument<'a>]>) = match (&*command.name, command.text(0)) {
            ("set_target_properties", _) => {
                let Some(keyword) = command.position("PROPERTIES") else { return };
                (&arguments[..keyword], arguments[keyword + 1..].chunks(2).collect())
            }
            ("set_property", "TARGET") => {
                let Some(keyword) = command.position("PROPERTY").filter(|at| at + 1 < arguments.len()) else { return };
                let end = command.position("APPEND").map_or(keyword, |append| append.min(keyword));
                (&arguments[1..end], vec![&arguments[keyword + 1..]])
            }
            _ => return,
        };
        let mut removed = Vec::new();
        for property in &properties {
            // CMake takes `PROPERTY PUBLIC CUDA_ARCHITECTURES 80` for a property called PUBLIC.
            let has_scope = command.name == "set_property"
                && property.len() > 1
                && matches!(property[0].text, "PUBLIC" | "PRIVATE");
            let (name, value) = (property[usize::from(has_scope)], property.get(usize::from(has_scope) + 1));
            self.report_optimization(name.text, name.span, value);
            self.raise_standard(name.text, value);
            if !value.is_none_or(is_false_constant) {
                self.report_unsupported(name.text, name.span);
            }
            if self.drops(name.text, name.span) {
                removed.push(name.whole.to(property[property.len() - 1].whole));
            }
        }
        let separable = properties.iter().rfind(|property| property[0].text == SEPARABLE);
        if let Some(options) = separable.and_then(|property| relocatable_options(property.get(1))) {
            targets.iter().for_each(|target| self.make_relocatable(command, target, options.clone()));
        }
        if !removed.is_empty() && removed.len() == properties.len() {
            if separable.is_none() {
                return self.remove_command(command);
            }
            removed = vec![command.span];
        }
        removed.into_iter().for_each(|span| self.changes.remove(span));
    }

    /// A static library's device code is linked by whoever links the library, so that option is public.
    fn make_relocatable(&mut self, command: &Command<'a>, target: &Argument<'a>, [compile, link]: [Segments; 2]) {
        let for_target = |scope: &str, option: Segments| [vec![target.whole.into()], fixed(scope), option].concat();
        let compile = call("target_compile_options", for_target(" PRIVATE ", compile));
        self.add_after(command, vec![compile, call("target_link_options", for_target(" PUBLIC ", link))]);
    }

    /// For a command that gives the compiler `-rdc=true` itself.
    pub(super) fn link_relocatable(&mut self, command: &Command<'a>) {
        let option = quoted(fixed(RELOCATABLE_LINK));
        let line = match command.arguments.first().filter(|_| command.name == "target_compile_options") {
            Some(target) => {
                call("target_link_options", [vec![target.whole.into(), " PUBLIC ".into()], option].concat())
            }
            None => call("add_link_options", option),
        };
        self.add_after(command, vec![line]);
    }

    pub(super) fn report_unsupported(&mut self, name: &str, at: Span) {
        if let Some(advice) = CMAKE.unsupported.get(name) {
            self.changes
                .report(Code::BuildStepNotFollowed, at, "has no counterpart for HIP")
                .set_next_step(advice.as_str());
        }
    }
}
