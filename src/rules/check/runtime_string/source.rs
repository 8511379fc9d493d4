//! Reports kernels in strings that use names which translation would have changed.

use std::iter::successors;
use std::sync::LazyLock;

use bstr::{ByteSlice, Finder};

use super::find_literals_containing;
use crate::findings::Code;
use crate::mappings::Mapping;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{FileContext, SemanticModel};
use crate::syntax::{Source, Token};

/// A message names no more than this.
const MOST_NAMES: usize = 4;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    static KERNEL: LazyLock<[Finder<'_>; 1]> = LazyLock::new(|| [Finder::new("__global__")]);
    let (mut checked_until, compiled_strings) = (0, super::compiled::find_compiled_strings(file));
    for literal in find_literals_containing(file, &*KERNEL) {
        let index = compiled_strings.partition_point(|literals| literals.last < literal);
        if literal.span().start < checked_until || compiled_strings.get(index).is_some_and(|it| it.contains(literal)) {
            continue;
        }
        let first = successors(Some(literal), |part| Some(part.prev()).filter(|token| token.is_string()))
            .last()
            .unwrap_or(literal);
        let parts: Vec<Token<'a>> =
            successors(Some(first), |part| Some(part.next()).filter(|token| token.is_string())).collect();
        checked_until = parts.last().map_or(0, |last| last.span().end);
        let text: Vec<u8> =
            parts.into_iter().flat_map(|part| part.string_value().unwrap_or_default().into_owned()).collect();
        let names = Source::parse(&text).map(|source| cuda_names(file, &source, literal)).unwrap_or_default();
        if let Some(subject) = names.first() {
            let message = format!("the kernel source in this string uses `{}`, untranslated", names.join("`, `"));
            changes.report(Code::CudaSourceInString, first.span(), subject, message);
        }
    }
}

/// The first few headers and names that HIP lacks, or that mean a warp of 32 lanes.
fn cuda_names(file: &SourceFile<'_>, source: &Source, literal: Token<'_>) -> Vec<String> {
    if !source.occurrences("__global__").any(|qualifier| qualifier.next().is("void") || qualifier.prev().is("void")) {
        return Vec::new();
    }
    if source.mentions("hipify") {
        return Vec::new();
    }
    let (mappings, mut context) = (&file.options.mappings, FileContext::default());
    context.gpu_compiled = true;
    let differs = |Mapping { key, entry, .. }: &Mapping<'_>| match entry.in_hip {
        true => file.means_cuda(literal) && (*key == "warpSize" || key.ends_with("_sync")),
        false => {
            entry.hip.is_some_and(|hip| hip != key.trim_matches(['<', '>']))
                || entry.support.is_some()
                || entry.unsupported.is_some()
        }
    };
    let includes = source.includes().filter(|include| include.token.is_active());
    let headers = includes.filter(|include| mappings.find_header(include.path()).is_some_and(|entry| differs(&entry)));
    let api_uses = SemanticModel::new(source, mappings, None).find_api_uses(&context);
    let keys =
        api_uses.iter().filter(|api_use| differs(&api_use.mapping)).map(|api_use| api_use.mapping.key.as_bytes());
    let assembly = source.occurrences("asm").filter(|_| file.means_cuda(literal)).map(Token::text);

    let mut names: Vec<String> = Vec::new();
    for name in headers.map(|include| include.path()).chain(keys).chain(assembly) {
        if names.len() < MOST_NAMES && !names.iter().any(|known| known.as_bytes() == name) {
            names.push(name.to_str_lossy().into_owned());
        }
    }
    names
}
