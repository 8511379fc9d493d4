//! nvcc's flags.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::arguments::{Argument, SeparatorStyle};
use super::changes::{Changes, Segments, fixed, split};
use crate::edit::Segment;
use crate::findings::Code;
use crate::mappings::builds::{FLAGS, Flag, Role, lists};
use crate::semantic::{BuildRequirements, Language};

static BY_NAME: LazyLock<FxHashMap<&str, &Flag>> = LazyLock::new(|| {
    FLAGS.flags.iter().flat_map(|flag_entry| flag_entry.names.iter().map(move |name| (&**name, flag_entry))).collect()
});

/// The program that gets the new flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    Hipcc,
    Clang,
    /// clang, through CMake's compile options, which lose repeated flags unless `SHELL:` groups them.
    CmakeOptions,
}

/// One flag where it is written.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub flag_entry: &'static Flag,
    pub argument: Argument<'a>,
    /// Without its quotes.
    pub value: Option<Argument<'a>>,
    /// The next argument, if that is the value.
    value_argument: Option<Argument<'a>>,
    reaches_nvcc: bool,
}

/// The flags among `words`. Those that other programs have too count only if the arguments reach nvcc.
pub fn uses<'a>(mut arguments: &[Argument<'a>], reach_nvcc: bool) -> impl Iterator<Item = Use<'a>> {
    let for_each_argument = std::iter::from_fn(move || {
        let (argument, later) = arguments.split_first()?;
        let flag = Use::at(argument, later.first())
            .map(|flag| Use { reaches_nvcc: reach_nvcc, ..flag })
            .filter(|flag| reach_nvcc || flag.is_unmistakable());
        let is_operand_next = argument.text == "-Xlinker" || takes_data_operand(argument.text);
        let skips_next = flag.map_or(is_operand_next && !later.is_empty(), |flag| flag.value_argument.is_some());
        arguments = &later[usize::from(skips_next)..];
        Some(flag)
    });
    for_each_argument.flatten()
}

/// Whether the argument after `name` is an output path, a macro definition or another program's arguments.
pub fn takes_data_operand(name: &str) -> bool {
    matches!(
        name,
        "-o" | "-D" | "-MF" | "-MT" | "-odir" | "--output-directory" | "-run-args" | "--run-args" | ">" | ">>"
    )
}

pub fn passes_to_host(name: &str) -> bool {
    BY_NAME.get(name).is_some_and(|flag_entry| flag_entry.role == Role::Host)
}

pub fn is_nvidia_gpu(value: &str) -> bool {
    let is_number = |rest: &str| rest.starts_with(|next: char| next.is_ascii_digit() || "${%\"'".contains(next));
    ["sm_", "compute_", "lto_"].iter().any(|start| value.strip_prefix(start).is_some_and(is_number))
}

/// The flags for the GPUs that the user named.
pub fn format_gpu_flags(changes: &Changes<'_>) -> Vec<String> {
    changes.options.target.archs.iter().map(|arch| format!("--offload-arch={arch}")).collect()
}

/// As [`find_newer_standard`], for sources with `requirements`.
pub fn find_required_standard(year: &str, requirements: BuildRequirements) -> Option<&'static str> {
    let is_before_cpp17 = lists(&FLAGS.old_standards, year) || matches!(year, "14" | "1y");
    if requirements.needs_cpp17 && is_before_cpp17 { Some(&FLAGS.default_standard) } else { find_newer_standard(year) }
}

/// Returns the standard that replaces one that is too old, such as `11`.
pub fn find_newer_standard(year: &str) -> Option<&'static str> {
    lists(&FLAGS.old_standards, year).then_some(&FLAGS.oldest_standard)
}

impl<'a> Use<'a> {
    fn at(&argument: &Argument<'a>, next: Option<&Argument<'a>>) -> Option<Self> {
        let bare = Some(argument.unquoted()).filter(|bare| bare.text.starts_with('-'))?;
        if let Some(&flag_entry) = BY_NAME.get(bare.text) {
            let value_argument = next.copied().filter(|_| flag_entry.has_value());
            return Self {
                flag_entry,
                argument,
                value: value_argument.map(Argument::unquoted),
                value_argument,
                reaches_nvcc: false,
            }
            .if_meant();
        }
        let (name, value) = bare.text.split_once('=')?;
        let flag_entry = *BY_NAME.get(name).filter(|flag_entry| flag_entry.has_value())?;
        Self {
            flag_entry,
            argument,
            value: Some(bare.part(value).unquoted()),
            value_argument: None,
            reaches_nvcc: false,
        }
        .if_meant()
    }

    /// Filters out flags that only resemble nvcc's, such as `-x c++` and Apple's `-arch arm64`.
    fn if_meant(self) -> Option<Self> {
        let value = self.value_text();
        let is_meant = match self.flag_entry.role {
            Role::Gpu if self.flag_entry.ambiguous => {
                is_nvidia_gpu(value) || value.starts_with('$') || matches!(value, "native" | "all" | "all-major")
            }
            Role::Linker => self.value_argument.is_none() || value.contains(',') || self.argument.text != "-Xlinker",
            _ => {
                !self.flag_entry.ambiguous
                    || self.flag_entry.values.is_empty()
                    || self.flag_entry.values.contains_key(value)
            }
        };
        (is_meant && (self.value.is_some() || self.flag_entry.role != Role::Linker)).then_some(self)
    }

    pub fn is_unmistakable(&self) -> bool {
        let value = self.value_text();
        let names_gpu = self.flag_entry.role == Role::Gpu && (is_nvidia_gpu(value) || self.value_argument.is_none());
        !self.flag_entry.ambiguous || names_gpu || self.is_cuda_language()
    }

    /// Whether only nvcc takes the flag.
    pub fn indicates_nvcc(&self) -> bool {
        self.flag_entry.role != Role::Standard && self.is_unmistakable()
    }

    pub fn is_relocatable(&self) -> bool {
        self.flag_entry.role == Role::Relocatable && self.value_text() != "false"
    }

    pub fn is_cpp_standard(&self) -> bool {
        self.flag_entry.role == Role::Standard && self.value_text().contains("++")
    }

    /// Whether a HIP build can take the flag as it is written.
    pub fn is_portable(&self) -> bool {
        let year = self.value_text().split_once("++").map_or("", |(_, year)| year);
        self.flag_entry.role == Role::Standard && find_newer_standard(year).is_none()
    }

    /// `-x cu`
    pub fn is_cuda_language(&self) -> bool {
        self.value_text() == "cu"
    }

    /// Whether the flag has no replacement.
    pub fn is_dropped(&self) -> bool {
        let new = self.flag_entry.values.get(self.value_text()).or(self.flag_entry.hip.as_ref());
        self.flag_entry.role == Role::Gpu || new.is_some_and(String::is_empty)
    }

    pub fn argument_count(&self) -> usize {
        1 + usize::from(self.value_argument.is_some())
    }

    fn value_text(&self) -> &'a str {
        self.value.map_or("", |value| value.text)
    }

    /// Replaces the flag and its value.
    pub fn rewrite_spelling(&self, arguments: Vec<Segments>, changes: &mut Changes<'_>) {
        changes.record_translation(self.argument.span);
        self.write(arguments, changes);
    }

    fn write(&self, arguments: Vec<Segments>, changes: &mut Changes<'_>) {
        if self.value_argument.is_some() {
            changes.rewrite_spelling(self.argument, Vec::new());
        }
        changes.rewrite_spelling(self.value_argument.unwrap_or(self.argument), arguments);
    }

    /// Flags that name GPUs are dropped here; the caller knows where the new ones belong.
    pub fn translate(&self, driver: Driver, changes: &mut Changes<'_>) {
        let flag_entry = self.flag_entry;
        match flag_entry.role {
            Role::Gpu => return self.rewrite_spelling(Vec::new(), changes),
            Role::Host => return self.translate_host(driver, changes),
            Role::Linker => return self.translate_linker(changes),
            Role::Standard => return self.translate_standard(changes),
            Role::Assembler if self.value.is_some() => return self.translate_assembler(changes),
            _ => {}
        }
        let for_driver = flag_entry.clang.as_ref().filter(|_| driver != Driver::Hipcc).or(flag_entry.hip.as_ref());
        if let Some(new) = flag_entry.values.get(self.value_text()).or(for_driver) {
            let is_listed_value = flag_entry.values.contains_key(self.value_text());
            let has_other_level = ["-O1", "-O2", "-O3"].into_iter().any(|level| changes.mentions(level));
            let is_repeatable = |flag: &str| matches!(flag, "-g" | "-fgpu-rdc") || (flag == "-O0" && !has_other_level);
            let flags: Vec<(&str, bool)> = new.split_whitespace().map(|flag| (flag, is_repeatable(flag))).collect();
            let is_new = |&(flag, is_repeatable): &(&'static str, bool)| {
                !is_repeatable || !changes.is_repeated_in_line(self.argument.span, flag)
            };
            let arguments = flags.into_iter().filter(is_new).map(|(flag, _)| self.fill_template(flag)).collect();
            self.rewrite_spelling(arguments, changes);
            if new.is_empty() && (is_listed_value || flag_entry.lost.is_none()) {
                changes.record_needless_flag(self.argument.span);
            }
            if let Some(reason) = flag_entry.lost.as_ref().filter(|_| !is_listed_value) {
                changes.report(Code::BuildSettingDropped, self.argument.span, &format!("is dropped: {reason}"));
            }
        } else {
            let reason = flag_entry.unsupported.as_deref().unwrap_or("its value is not known until the build runs");
            changes.report(Code::BuildStepNotFollowed, self.argument.span, &format!("is kept: {reason}"));
        }
    }

    fn fill_template(&self, template: &str) -> Segments {
        match (template.strip_suffix("{}"), self.value_argument.or(self.value)) {
            (Some(start), Some(value)) => vec![start.to_owned().into(), value.span.into()],
            _ => fixed(template.replace("{}", "")),
        }
    }

    fn translate_assembler(&self, changes: &mut Changes<'_>) {
        let options: Vec<&str> = self.value.map_or_default(passed_on).iter().map(|option| option.text).collect();
        match translate_assembler_options(&options) {
            Ok(AssemblerFlags { flags, has_dropped_option }) => {
                self.rewrite_spelling(split(&flags.join(" ")), changes);
                if let (true, Some(reason)) = (has_dropped_option, &self.flag_entry.lost) {
                    changes.report(Code::BuildSettingDropped, self.argument.span, &format!("is dropped: {reason}"));
                }
            }
            Err((_, reason)) => {
                changes.report(Code::BuildStepNotFollowed, self.argument.span, &format!("is kept: {reason}"));
            }
        }
    }

    /// The value keeps its quotes, which may guard a `$ORIGIN`.
    fn translate_linker(&self, changes: &mut Changes<'_>) {
        let name = self.argument.unquoted();
        match self.value_argument {
            Some(value) => self.rewrite_spelling(vec![vec!["-Wl,".into(), value.span.into()]], changes),
            None => {
                changes.translate(name.part(name.text.split_inclusive('=').next().unwrap_or(name.text)).span, "-Wl,")
            }
        }
    }

    /// hipcc compiles host and device code with the same flags, so flags that would change device code are limited to
    /// the host.
    fn translate_host(&self, driver: Driver, changes: &mut Changes<'_>) {
        let is_guarded = mentions_fast_math(changes);
        let Some(value) = self.value else {
            // `$(addprefix -Xcompiler ,...)`
            return self.rewrite_spelling(split(if is_guarded { "-Xarch_host" } else { "" }), changes);
        };
        let separator_style = self.value_argument.unwrap_or(self.argument).separator_style;
        let group = |side: &str, flag: Segment<'static>| match (driver, separator_style) {
            (Driver::CmakeOptions, SeparatorStyle::Arguments | SeparatorStyle::Expression) => {
                vec![vec![format!("SHELL:{side}").replace(' ', "\\ ").into(), flag]]
            }
            (Driver::CmakeOptions, SeparatorStyle::Semicolon) => vec![vec![format!("SHELL:{side}").into(), flag]],
            _ => [split(side), vec![vec![flag]]].concat(),
        };
        let mut arguments = Vec::new();
        for flag in passed_on(value) {
            // clang would take MSVC's flags for files.
            if flag.text.starts_with("/D") || flag.text.starts_with("/I") || flag.text.starts_with("/U") {
                arguments.push(vec!["-".into(), flag.part(&flag.text[1..]).span.into()]);
            } else if flag.text.starts_with('/') && !flag.text[1..].contains('/') {
                match FLAGS.msvc.get(flag.text).and_then(|new| new.rsplit_once(' ').or(Some(("", new)))) {
                    Some(("", new)) => arguments.push(fixed(new)),
                    Some((side, new)) => arguments.extend(group(&format!("{side} "), new.into())),
                    None => {
                        _ = changes.report(
                            Code::BuildSettingDropped,
                            flag.span,
                            "is dropped: it is a flag of MSVC, and clang compiles the host code",
                        )
                    }
                }
            } else if flag.text == "-Werror" {
                changes.report(
                    Code::BuildSettingDropped,
                    flag.span,
                    "is dropped: clang compiles the host code, and has other warnings",
                );
            } else if FLAGS.host_only.iter().chain(&FLAGS.fast_math).any(|start| flag.text.starts_with(start)) {
                arguments.extend(group("-Xarch_host ", flag.span.into()));
            } else if flag.text.starts_with('$') {
                arguments.extend(group("", flag.span.into()));
            } else {
                arguments.push(vec![flag.span.into()]);
            }
        }
        if value.text.contains('$') && is_guarded {
            arguments.extend(group("-Xarch_device ", "-fno-fast-math".into()));
        }
        self.rewrite_spelling(arguments, changes);
    }

    /// Not counted as CUDA: it changes only in a file that has some.
    fn translate_standard(&self, changes: &mut Changes<'_>) {
        let Some((dialect, year)) = self.value_text().split_once("++") else { return };
        let languages: &[Language] =
            if self.reaches_nvcc { &[Language::Cuda, Language::Cpp] } else { &[Language::Cpp] };
        let newer = find_required_standard(year, changes.sources.merge(languages));
        if newer.is_some() || (self.value_argument.is_some() && self.argument.text == "-std") {
            self.write(vec![fixed(format!("-std={dialect}++{}", newer.unwrap_or(year)))], changes);
        }
    }
}

#[derive(Default)]
pub struct AssemblerFlags {
    pub flags: Vec<&'static str>,
    pub has_dropped_option: bool,
}

/// Translates ptxas's options. The error is an option that has no translation and can change results, with the reason.
pub fn translate_assembler_options<'a>(options: &[&'a str]) -> Result<AssemblerFlags, (&'a str, &'static str)> {
    let (mut result, mut options) = (AssemblerFlags::default(), options.iter());
    while let Some(&option) = options.next() {
        let (name, attached_value) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
        let Some(entry) = FLAGS.assembler.iter().find(|entry| lists(&entry.names, name)) else {
            result.has_dropped_option = true;
            continue;
        };
        let value = if entry.has_value() { attached_value.or_else(|| options.next().copied()) } else { None };
        let reason = entry.unsupported.as_deref().unwrap_or("its value is not `true` or `false`");
        let flags = value.and_then(|value| entry.values.get(value)).or(entry.hip.as_ref()).ok_or((option, reason))?;
        result.flags.extend(flags.split_whitespace());
    }
    Ok(result)
}

pub fn mentions_fast_math(changes: &mut Changes<'_>) -> bool {
    FLAGS.fast_math.iter().any(|flag| changes.mentions(flag))
}

/// The flags in a value, which nvcc splits at commas and blanks. References and `-Wl,` keep their commas.
fn passed_on(value: Argument<'_>) -> Vec<Argument<'_>> {
    let (mut depth, mut flag, mut previous) = (0_usize, String::new(), ' ');
    let parts = value.text.split(|character: char| {
        depth += usize::from(matches!(character, '(' | '{' | '<'));
        depth = depth.saturating_sub(usize::from(matches!(character, ')' | '}' | '>')));
        let is_escaped = std::mem::replace(&mut previous, character) == '\\';
        let is_gap = character.is_whitespace() || (character == ',' && !flag.starts_with("-Wl"));
        let ends = depth == 0 && !is_escaped && is_gap;
        if ends {
            flag.clear()
        } else {
            flag.push(character)
        }
        ends
    });
    // The quotes of a definition's value are part of it.
    let flags = parts.map(|part| if part.starts_with("-D") { value.part(part) } else { value.part(part).unquoted() });
    flags.filter(|flag| !flag.text.is_empty()).collect()
}
