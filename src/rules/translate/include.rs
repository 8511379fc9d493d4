//! Points includes of CUDA's headers at HIP's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rename::{report_caveat, resolve_or_report};
use crate::edit::{Description, Detail};
use crate::findings::{Code, Severity};
use crate::mappings::Mapping;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{RUNTIME_HEADER, RequiredInclude};
use crate::syntax::{Include, Token};
use crate::text::Span;

/// Each macro that is defined for a header, with the last include that it precedes.
type DefinedMacros<'a> = FxHashMap<&'a str, Token<'a>>;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    // Several CUDA headers share one HIP header, which is included once in each branch. `None` is outside any `#if`.
    let mut included: FxHashSet<(Vec<u8>, Option<usize>)> = FxHashSet::default();
    included.extend(file.context.adds_runtime.then(|| (RUNTIME_HEADER.into(), None)));
    let mut defined_macros = DefinedMacros::default();
    for include in file.source.includes().filter(|include| include.token.is_active()) {
        let branch = include.token.branch().filter(|branch| !branch.is_unconditional());
        let branch = branch.map(|branch| branch.directive().hash.span().start);
        let is_project_header = file.context.is_project_include(include.token);
        let mapping = (!is_project_header).then(|| file.options.mappings.find_header(include.path())).flatten();
        let path = match mapping {
            Some(mapping) => {
                let is_included =
                    |path: &str| [None, branch].into_iter().any(|at| included.contains(&(path.into(), at)));
                translate_include(file, changes, include, &mapping, is_included, &mut defined_macros)
                    .map(String::into_bytes)
            }
            None if !is_project_header && is_nvidia_header(include) => {
                let name = String::from_utf8_lossy(include.path());
                let message =
                    format!("`{name}` is named like one of NVIDIA's headers, and has no known HIP counterpart");
                changes.report(Code::UnsupportedApi, include.path_span(), name, message).severity = Severity::Warning;
                None
            }
            None => include.path().starts_with(b"hip").then(|| include.path().to_vec()),
        };
        included.extend(path.filter(|_| include.is_directive()).map(|path| (path, branch)));
    }
}

fn is_nvidia_header(include: Include<'_>) -> bool {
    const PREFIXES: [&str; 12] = [
        "cuda/", "cuda_", "cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn", "cupti", "nvtx3/", "nvshmem",
        "optix",
    ];
    let is_camel_case = matches!(
        include.path(),
        [b'n', b'v', b'A'..=b'Z', ..] | [b'N', b'v', b'A'..=b'Z', ..] | [b'c', b'u', b'd', b'a', b'A'..=b'Z', ..]
    );
    let has_prefix = PREFIXES.iter().any(|prefix| include.path().starts_with(prefix.as_bytes()));
    include.is_directive() && !include.is_quoted() && (has_prefix || is_camel_case)
}

/// Returns the HIP header that the line now includes.
fn translate_include<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    include: Include<'a>,
    mapping: &Mapping<'a>,
    is_included: impl Fn(&str) -> bool,
    defined_macros: &mut DefinedMacros<'a>,
) -> Option<String> {
    let (entry, span, token) = (&mapping.entry, include.path_span(), include.token);
    let cuda = String::from_utf8_lossy(include.path());
    // `__has_include` of a header that HIP lacks is simply false.
    if !include.is_directive() && entry.hip.is_none() {
        return None;
    }
    let mut change = changes.create(span, cuda.clone());
    change.library = Some(mapping.library);
    let Some(hip) = resolve_or_report(file, changes, mapping, span, &cuda) else {
        changes.push(change);
        return None;
    };
    let c_support = entry
        .c_support
        .filter(|_| file.context.is_c && !file.options.no_support && hip == entry.hip && include.is_directive());
    let hip = hip.filter(|_| c_support.is_none()).map(|hip| mapping.map_header_path(&cuda, hip));
    let lines = include.directive.lines();
    if hip.is_some() || !file.context.written_for_hip {
        report_caveat(changes, mapping, span, &cuda);
        // The CUDA header includes these, and the HIP header does not.
        for header in entry.include.iter().filter(|header| include.is_directive() && !is_included_anyway(file, header))
        {
            change.replace_with_lines(file.source, Span::at(lines.end), &[format!("#include <{header}>")]);
        }
    }
    match c_support.or(entry.support).and_then(|support| changes.find_support(file, support, token.span(), &cuda).ok())
    {
        Some(header) if hip.is_some() => change.required_includes.push(RequiredInclude::Support(header)),
        Some(header) => {
            change.describe(format!("is CUDA; the support header `{}.h` replaces it", header.name));
            change.detail = Detail::ReplacedInclude(header);
        }
        None => {}
    }
    let change = changes.push(change);
    let hip = hip.filter(|hip| *hip != cuda)?;
    let has_comment = !file.source.text[token.span().end..lines.end].trim_ascii().is_empty();
    if include.is_directive() && is_included(&hip) && !has_comment {
        change.remove(lines).description = Some(Description::Renamed(hip.into()));
        return None;
    }
    let is_for_hip = !file.options.target.roc || entry.roc.is_none();
    for name in entry.define.iter().filter(|name| is_for_hip && include.is_directive() && !file.source.mentions(name)) {
        if !defined_macros.get(name).is_some_and(|earlier| earlier.is_implied_by(token)) {
            defined_macros.insert(name, token);
            change.insert(lines.start, format!("#define {name} 1{}", file.source.line_ending));
        }
    }
    change.rename(span, hip.clone());
    Some(hip)
}

/// Whether the translation has an unconditional include of `header`.
fn is_included_anyway(file: &SourceFile<'_>, header: &str) -> bool {
    file.source.includes().filter(|include| include.token.is_unconditional()).any(|include| {
        let mapping = file.options.mappings.find_header(include.path());
        include.path() == header.as_bytes() || mapping.is_some_and(|mapping| mapping.entry.hip == Some(header))
    })
}
