//! Moves `alignas` to the front of `__shared__ alignas(16) float tile[4]`. Only nvcc takes it in the middle.

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::dialect::keywords::QUALIFIERS;
use crate::text::Span;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for keyword in file.active_occurrences("alignas").filter(|keyword| QUALIFIERS.contains(keyword.prev().text())) {
        let (start, close) = (keyword.statement_start(), keyword.next().matching_bracket());
        let is_plain = start
            .to(keyword)
            .iter()
            .all(|token| token.is_identifier() && token.in_directive() == keyword.in_directive());
        if keyword.next().is("(") && close.exists() && is_plain {
            let (before, attribute) = (start.to(keyword.prev()).span(), keyword.to(close).span());
            let gap = Span::new(before.end, attribute.start);
            changes
                .add(keyword.span(), "alignas")
                .rewrite(before.to(attribute), vec![attribute.into(), gap.into(), before.into()])
                .describe("has to come first for HIP compilers");
        }
    }
}
