//! Reports strings that reach CUDA at run time: its libraries, its tools, and source for NVRTC.
//!
//! A string may be data, so only the whole source of an NVRTC program is translated.

mod compiled;
mod source;

pub use compiled::find_compiled_strings;

use std::sync::LazyLock;

use bstr::{ByteSlice, Finder};

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Declaration, Token, Tokens};

/// Each library with its counterpart.
const LIBRARIES: [(&str, &str); 17] = [
    ("cuda", "libamdhip64"),
    ("nvcuda", "amdhip64"),
    ("cudart", "libamdhip64"),
    ("nvrtc", "libhiprtc"),
    ("cublas", "libhipblas"),
    ("cublasLt", "libhipblaslt"),
    ("cufft", "libhipfft"),
    ("curand", "libhiprand"),
    ("cusparse", "libhipsparse"),
    ("cusolver", "libhipsolver"),
    ("cudnn", "libMIOpen"),
    ("cutensor", "libhiptensor"),
    ("nccl", "librccl"),
    ("nvToolsExt", "libroctx64"),
    ("cupti", "librocprofiler-sdk"),
    ("nvidia-ml", "libamd_smi"),
    ("nvml", "libamd_smi"),
];
const TOOLS: [(&str, &str); 10] = [
    ("nvcc", "hipcc"),
    ("ptxas", "hipcc"),
    ("nvlink", "hipcc"),
    ("fatbinary", "clang-offload-bundler"),
    ("cuobjdump", "llvm-objdump"),
    ("nvdisasm", "llvm-objdump"),
    ("nvidia-smi", "amd-smi"),
    ("nvprof", "rocprofv3"),
    ("nsys", "rocprofv3"),
    ("ncu", "rocprof-compute"),
];
const RUNNERS: [&str; 7] = ["system", "popen", "_popen", "execl", "execlp", "execv", "execvp"];
const SYMBOL_FINDERS: [&str; 2] = ["dlsym", "GetProcAddress"];
/// These write to their first argument.
const STRING_WRITERS: [&str; 7] = ["sprintf", "snprintf", "sprintf_s", "strcpy", "strncpy", "strcat", "strncat"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    static EXTENSIONS: LazyLock<[Finder<'_>; 2]> = LazyLock::new(|| [".so", ".dll"].map(Finder::new));
    for literal in find_literals_containing(file, &*EXTENSIONS) {
        let path = literal.string_value().unwrap_or_default();
        let name = path.rsplit(|byte| matches!(byte, b'/' | b'\\')).next().unwrap_or_default();
        if let Some(instead) = find_library_counterpart(name).filter(|_| !path.contains(&b' ')) {
            report(changes, literal, &name.to_str_lossy(), "one of NVIDIA's libraries", instead);
        }
    }
    for command in
        RUNNERS.iter().flat_map(|name| file.find_calls(name)).filter_map(|call| call.arguments.first().copied())
    {
        for literal in find_reaching_literals(file, command).filter(|literal| literal.is_active()) {
            let command = literal.string_value().unwrap_or_default();
            let mut words = command.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte));
            let named = |word: &[u8]| {
                TOOLS.iter().find(|(tool, _)| word.strip_suffix(b".exe").unwrap_or(word) == tool.as_bytes())
            };
            if let Some((tool, instead)) = words.find_map(named) {
                report(changes, literal, tool, "one of NVIDIA's tools", instead);
            }
        }
    }
    for literal in SYMBOL_FINDERS
        .iter()
        .flat_map(|name| file.find_calls(name))
        .filter_map(|call| call.arguments.get(1)?.single())
        .filter(|token| token.is_string())
    {
        let mapping = file
            .options
            .mappings
            .find_name(&literal.string_value().unwrap_or_default())
            .filter(|mapping| !mapping.entry.in_hip);
        if let Some((key, hip)) = mapping.and_then(|mapping| Some((mapping.key, mapping.entry.hip?))) {
            report(changes, literal, key, "a CUDA function that is looked up by name", hip);
        }
    }
    source::run(file, changes);
}

fn report(changes: &mut ChangeSet<'_>, literal: Token<'_>, name: &str, what: &str, instead: &str) {
    let message = format!("`{name}` is {what}; ROCm's nearest is `{instead}`");
    changes.report(Code::NvidiaAtRunTime, literal.span(), name, message);
}

/// Takes `libcudart.so.12` and `cudart64_12.dll`.
pub fn find_library_counterpart(file_name: &[u8]) -> Option<&'static str> {
    let stem = match file_name.strip_suffix(b".dll") {
        Some(stem) => stem.split_once_str("64_").map_or(stem, |(stem, _)| stem),
        None => file_name.strip_prefix(b"lib")?.split_once_str(".so")?.0,
    };
    LIBRARIES.iter().find(|(library, _)| library.as_bytes() == stem).map(|(_, instead)| *instead)
}

/// Returns the active string literals that contain one of `parts`.
fn find_literals_containing<'a>(file: &SourceFile<'a>, parts: &[Finder<'_>]) -> impl Iterator<Item = Token<'a>> {
    let contains_part = |literal: &Token<'a>| {
        let mut short_enough = parts.iter().filter(|part| part.needle().len() < literal.text().len());
        short_enough.any(|part| part.find(literal.text()).is_some())
    };
    file.source.literals().filter(contains_part).filter(|literal| literal.is_string() && literal.is_active())
}

/// Returns the strings in `argument`, and in the values that its variables and macros were given before it.
fn find_reaching_literals<'a>(file: &SourceFile<'a>, argument: Tokens<'a>) -> impl Iterator<Item = Token<'a>> {
    let mut values = vec![argument];
    for name in
        argument.iter().filter(|name| name.is_identifier() && !name.is_member() && !name.next().is_any(&["(", "::"]))
    {
        for declaration in
            file.model.resolve(name).candidates().iter().filter(|it| std::ptr::eq(it.name.source, file.source))
        {
            let references = file.model.find_references(*declaration);
            let earlier = references.iter().copied().take_while(|reference| *reference < name);
            values.extend(std::iter::once(declaration.name).chain(earlier).filter_map(find_written_value));
        }
    }
    values.into_iter().flat_map(Tokens::iter).filter(|token| token.is_string())
}

fn find_written_value(name: Token<'_>) -> Option<Tokens<'_>> {
    if name.prev().is("define") {
        return name.directive().map(|directive| directive.macro_body());
    }
    if name.prev().is("(") && name.prev().prev().is_any(&STRING_WRITERS) {
        return Some(name.prev().contents());
    }
    let is_appended = name.next().is("<") || name.next().next().is("append");
    (is_appended || name.access().is_write() || Declaration::at(name).is_some())
        .then(|| name.to(name.simple_statement_end()))
}
