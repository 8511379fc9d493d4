//! Reports what a Python file takes from CUDA when it runs: libraries, the compiler, and kernels in strings.

use rustc_hash::FxHashSet;

use super::tree::{Item, Tree, find_string_contents, get_span};
use crate::build_files::changes::Changes;
use crate::engine::{Injection, translate_injection};
use crate::findings::{Code, Severity};
use crate::rules::find_library_counterpart;
use crate::text::Span;

/// `kernel_strings` are translated already.
pub fn report<'a>(tree: &Tree<'a>, kernel_strings: &FxHashSet<Span>, changes: &mut Changes<'_>) {
    let mut reported_codes = FxHashSet::default();
    for item in tree.items.iter().copied().filter(|item| !kernel_strings.contains(&get_span(item.node))) {
        let text = tree.get_text(item.node);
        let parent_kind = tree.get_parent(item).map_or("", |parent| parent.node.kind());
        if let Some(contents) = find_string_contents(item.node).filter(|_| parent_kind != "expression_statement") {
            report_string(item, contents, changes);
        } else if item.node.kind() != "identifier" {
            continue;
        } else if text == "CUDA_HOME" && parent_kind != "dotted_name" && reported_codes.insert(Code::BuildProbe) {
            changes.report(
                Code::BuildProbe,
                get_span(item.node),
                "is `None` in PyTorch for ROCm, which has `ROCM_HOME`",
            );
        } else if is_api_function(text, changes) && reported_codes.insert(Code::UnreadCuda) {
            changes.report(Code::UnreadCuda, get_span(item.node), "is CUDA, and calls from Python are not translated");
        }
    }
}

fn is_api_function(name: &str, changes: &Changes<'_>) -> bool {
    let mapping = name.starts_with("cu").then(|| changes.options.mappings.find_name(name.as_bytes())).flatten();
    mapping.is_some_and(|it| it.is_renamed_function())
}

fn report_string(string: Item<'_>, contents: Span, changes: &mut Changes<'_>) {
    let text = &changes.text[contents.range()];
    let name = text.rsplit(['/', '\\']).next().unwrap_or_default();
    let name_span = Span::new(contents.end - name.len(), contents.end);
    if let Some(offset) = text.find("__global__") {
        let differs = |it: Injection| it.text.is_some() || it.findings.iter().any(|it| it.severity == Severity::Error);
        if translate_injection(&changes.original[contents.range()], contents, changes.options).is_some_and(differs) {
            let span = Span::new(contents.start + offset, contents.start + offset + "__global__".len());
            changes.report(Code::CudaSourceInString, span, "is in kernel source that uses CUDA's names, untranslated");
        }
    } else if let Some(counterpart) = find_library_counterpart(name.as_bytes()).filter(|_| !text.contains(' ')) {
        let predicate = format!("is one of NVIDIA's libraries; ROCm's nearest is `{counterpart}`");
        changes.report(Code::NvidiaAtRunTime, name_span, &predicate);
    } else if (name == "nvcc" || name.starts_with("nvcc -")) && !matches!(string.field, "key" | "subscript") {
        changes.report(Code::BuildProbe, name_span, "is an NVIDIA program, which a ROCm machine lacks");
    }
}
