//! The toolkit's compiler, directories, libraries and programs, as a command line names them.

use super::arguments::{Argument, is_name_character};
use super::changes::Changes;
use crate::findings::Code;
use crate::mappings::builds;
use crate::mappings::builds::{Counterpart, Library, TOOLKIT, lists};
use crate::text::{Span, contains_any};

pub const ROCM_DIRECTORY: &str = "/opt/rocm";

/// HIP's headers need it from every compiler but hipcc.
pub const PLATFORM_MACRO: &str = "__HIP_PLATFORM_AMD__";

pub fn may_hold_cuda(bytes: &[u8]) -> bool {
    contains_any(bytes, &TOOLKIT.marks) && !has_other_model(bytes)
}

/// Whether the build is for SYCL, OpenMP offload or OpenACC instead of CUDA.
pub fn has_other_model(bytes: &[u8]) -> bool {
    !contains_any(bytes, &["nvcc"]) && contains_any(bytes, &TOOLKIT.other_models)
}

/// The path of nvcc, if that is what the argument is, or assigns.
pub fn compiler(argument: Argument<'_>) -> Option<Argument<'_>> {
    let path = argument.text.trim_end_matches(['"', '\'', '\\', '`', ')']);
    let directory = path.strip_suffix(".exe").unwrap_or(path).strip_suffix("nvcc")?;
    let assigned = directory.split_once('=').filter(|(name, _)| name.chars().all(is_name_character));
    let directory = assigned.map_or(directory, |(_, value)| value).trim_start_matches(['"', '\'', '\\', '`', '@', '+']);
    let is_program_directory = ["bin/", "bin\\", "bin\\\\"].iter().any(|extension| directory.ends_with(extension))
        || (directory.ends_with(['/', ')', '}']) && (directory.contains("CUDA") || directory.contains("BIN")));
    let is_inside_call = directory.matches('(').count() > directory.matches(')').count();
    ((directory.is_empty() || is_program_directory) && !is_inside_call)
        .then(|| argument.part(&path[argument.part(directory).span.start - argument.span.start..]))
}

/// The argument without make's recipe prefixes, quotes and subshell parentheses.
pub fn trim_command_prefix(argument: &str) -> &str {
    argument.trim_start_matches(['@', '-', '+', '(', '"', '\'']).trim_end_matches(['"', '\''])
}

pub fn get_program_name(argument: &str) -> &str {
    let path = trim_command_prefix(argument);
    let start = path.bytes().rposition(|byte| matches!(byte, b'/' | b')' | b'}')).map_or(0, |index| index + 1);
    path[start..].trim_suffix(".exe")
}

/// Accepts a target prefix and a version suffix, as in `aarch64-linux-gnu-g++-13`.
pub fn is_compiler_program(argument: &str) -> bool {
    let name = get_program_name(argument).trim_end_matches(|next: char| next.is_ascii_digit() || next == '.');
    let name = name.trim_suffix('-');
    let suffixes = name.match_indices('-').map(|(index, _)| &name[index + 1..]);
    suffixes.chain([name]).any(|suffix| TOOLKIT.compilers.contains(suffix)) && !argument.contains('=')
}

/// For a test of whether nvcc is there, which keeps its directory.
pub fn probe_for_hipcc(path: Argument<'_>, changes: &mut Changes<'_>) {
    let name = path.part(&path.text[path.text.rfind("nvcc").unwrap_or_default()..][.."nvcc".len()]);
    changes.translate(name.span, "hipcc");
    changes.report(Code::BuildProbe, name.span, "is probed for, and the probe now looks for hipcc");
}

/// Returns whether the argument names such a program.
pub fn report_program(argument: Argument<'_>, changes: &mut Changes<'_>) -> bool {
    let bare = argument.unquoted();
    let name = bare.text.rsplit(['/']).next().unwrap_or_default();
    let is_nvidia_program = lists(&TOOLKIT.programs, name);
    if is_nvidia_program {
        changes.report(Code::BuildProbe, bare.part(name).span, "is an NVIDIA program, which a ROCm machine lacks");
    }
    is_nvidia_program
}

/// Returns the libraries that replace `library`, or reports that ROCm has none.
pub fn list_counterparts(
    library: &'static Library,
    at: Span,
    changes: &mut Changes<'_>,
) -> Option<Vec<&'static Counterpart>> {
    if library.hip.is_none() && !library.needless {
        changes.report(Code::BuildLibraryMissing, at, "has no counterpart in ROCm");
        return None;
    }
    changes.record_translation(at);
    Some(library.roc.iter().filter(|_| changes.options.target.roc).chain(&library.hip).collect())
}

/// `prefix` is `-l`, or empty for a name that gets it later.
pub fn translate_library(argument: Argument<'_>, prefix: &str, changes: &mut Changes<'_>) {
    let matched = argument.text.strip_prefix(prefix).and_then(builds::find_library);
    if let Some(new) = matched.and_then(|library| list_counterparts(library, argument.span, changes)) {
        changes.relink(argument, new.iter().map(|counterpart| format!("{prefix}{}", counterpart.library)).collect());
    }
}

/// The path in an argument such as `-I/usr/include` or `-Wl,-rpath=/usr/lib`.
pub fn find_path(argument: Argument<'_>) -> Argument<'_> {
    let bare = argument.unquoted();
    let flags = ["-I", "-L", "-isystem=", "-isystem", "-Wl,-rpath=", "-Wl,-rpath,", "-Wl,-R"];
    let path = flags.iter().find_map(|flag| bare.text.strip_prefix(flag)).unwrap_or(bare.text);
    bare.part(path).unquoted()
}

/// Whether `rest` is what a build takes from the toolkit's directory.
pub fn is_toolkit_part(rest: &str) -> bool {
    let first = rest.trim_start_matches('/').split('/').next().unwrap_or_default();
    (rest.is_empty() || rest.starts_with('/')) && matches!(first, "" | "include" | "lib" | "lib64" | "bin" | "targets")
}

/// The start of an absolute path that is an installed toolkit's directory, such as `/usr/local/cuda-12.6`.
pub fn get_directory(path: Argument<'_>) -> Option<Argument<'_>> {
    let start = path.text.starts_with('/').then(|| path.text.rfind("/cuda"))??;
    let is_version = |text: &str| text.starts_with(|first: char| first.is_ascii_digit() || first == '$');
    let after = &path.text[start + "/cuda".len()..];
    let version = after.strip_prefix(['-', '/']).or(Some(after)).filter(|version| is_version(version));
    let rest = version.map_or(after, |version| &version[version.find('/').unwrap_or(version.len())..]);
    // A project's own directory can have the same name, as in `/usr/src/app/cuda` or `/home/user/cuda2`.
    let parent = match path.text[..start].split_once("/cuda/") {
        // An installation prefix per release, as in `/usr/local/cuda/12.1/cuda`.
        Some((prefix, release)) if is_version(release) && !release.contains('/') => prefix,
        _ => &path.text[..start],
    };
    let is_release = |version: &str| {
        let major = version.split(|next: char| !next.is_ascii_digit()).next().unwrap_or_default();
        version.starts_with('$') || major.parse().is_ok_and(|major: u32| (4..20).contains(&major))
    };
    let is_installed = matches!(parent, "/usr" | "/usr/local" | "/usr/lib" | "/opt")
        || (parent.starts_with("/opt/") && contains_any(parent.as_bytes(), &["nvidia", "hpc_sdk"]))
        || version.is_some_and(is_release);
    (is_installed && is_toolkit_part(rest)).then(|| path.part(&path.text[..path.text.len() - rest.len()]))
}

/// Points a path that starts with the toolkit's `directory` at ROCm's layout, which has no `lib64`, stubs or targets.
pub fn translate_layout(path: Argument<'_>, directory: Argument<'_>, changes: &mut Changes<'_>) {
    let rest = &path.text[directory.text.len()..];
    let inner = rest
        .strip_prefix("/targets/")
        .map(|target| &target[target.find('/').unwrap_or(target.len())..])
        .unwrap_or(rest);
    let new = match inner.trim_end_matches('/') {
        "/lib64" | "/lib64/stubs" | "/lib/stubs" | "/lib/x64" => "/lib",
        _ if inner.len() < rest.len() => inner,
        _ => return,
    };
    if !new.contains(super::MASK) {
        changes.translate(path.part(rest).span, new);
    }
}

/// Returns whether the argument contains a path in an installed toolkit.
pub fn translate_directory(argument: Argument<'_>, changes: &mut Changes<'_>) -> bool {
    let path = find_path(argument);
    let Some(directory) = get_directory(path) else { return false };
    replace_root(path, directory, changes);
    true
}

/// Translates `path`, which starts with the toolkit's directory `root`, to the corresponding path in ROCm.
pub fn replace_root(path: Argument<'_>, root: Argument<'_>, changes: &mut Changes<'_>) {
    changes.translate(root.span, ROCM_DIRECTORY);
    translate_layout(path, root, changes);
}

/// Whether the argument at `index` is the operand of an include flag, attached or not.
pub fn is_include_operand(arguments: &[Argument<'_>], index: usize) -> bool {
    let follows_flag = index > 0 && matches!(arguments[index - 1].text, "-I" | "-isystem");
    follows_flag || ["-I", "-isystem"].iter().any(|flag| arguments[index].unquoted().text.starts_with(flag))
}

/// Where the toolkit's headers are on a command line, a host compiler may be the one that reads HIP's.
pub fn define_platform_after_include(arguments: &[Argument<'_>], index: usize, changes: &mut Changes<'_>) {
    let argument = arguments[index];
    if is_include_operand(arguments, index) && !changes.is_repeated_in_line(argument.span, PLATFORM_MACRO) {
        changes.insert(argument.span.end, format!("{}-D{PLATFORM_MACRO}", argument.separator_style.separator()));
    }
}
