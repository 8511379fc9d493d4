//! Options that clang spells as nvcc does, but reads differently.

use super::arguments::{Argument, SeparatorStyle};
use super::changes::Changes;
use crate::text::Span;

const PER_THREAD_MACRO: &str = "CUDA_API_PER_THREAD_DEFAULT_STREAM";

/// Translates `argument`, which only nvcc receives.
pub fn translate_argument(argument: Argument<'_>, changes: &mut Changes<'_>) {
    let (text, separator) = (argument.text, argument.separator_style.separator());
    if argument.separator_style == SeparatorStyle::Quotes {
        return;
    }
    if text.starts_with("-isystem=") {
        // For clang, `=` stands for the system root.
        let offset = argument.span.start + "-isystem".len();
        changes.translate(Span::new(offset, offset + 1), separator);
    } else if let Some(flag @ ("-D" | "-U" | "-I" | "-L")) = text.get(..2)
        && !text.contains(['"', '\'', '\\', '<'])
    {
        // A comma in a reference of make is not a list separator.
        let mut depth = 0;
        for (offset, character) in text.char_indices() {
            depth += i32::from(matches!(character, '(' | '{')) - i32::from(matches!(character, ')' | '}'));
            if character == ',' && depth == 0 && offset + 1 < text.len() {
                let start = argument.span.start + offset;
                changes.translate(Span::new(start, start + 1), format!("{separator}{flag}"));
            }
        }
    }
}

/// nvcc's `-O0` and `-O1` apply to host code only, and hipcc's to device code too. `-G` asks for the latter.
pub fn restore_device_optimization(argument: Argument<'_>, changes: &mut Changes<'_>) {
    if matches!(argument.text, "-O0" | "-O1") && !changes.mentions("-G") && !changes.mentions("--device-debug") {
        let flags = ["", "-Xarch_device", "-O3"].join(argument.separator_style.separator());
        changes.insert(argument.span.end, flags);
    }
}

/// Translates the macro that selects per-thread streams, in an argument of CMake's `*_compile_definitions`.
pub fn translate_definition(argument: Argument<'_>, changes: &mut Changes<'_>) {
    let is_separator = |character| !super::arguments::is_name_character(character);
    for name in argument.text.split(is_separator).filter(|name| *name == PER_THREAD_MACRO) {
        changes.translate(argument.part(name).span, PER_THREAD_MACRO.replace("CUDA", "HIP"));
    }
}
