//! Keeps only the thread count of `__launch_bounds__`.
//!
//! HIP reads the second argument as wavefronts a SIMD unit, not blocks a multiprocessor, and rejects a third.
//! Neither changes a result, but a number meant for NVIDIA forces spills.

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::Call;
use crate::text::Span;

const NAME: &str = "__launch_bounds__";

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for name in file.active_occurrences(NAME).filter(|name| file.means_cuda(*name) && !name.prev().is("define")) {
        let Some(call) = Call::at(name) else { continue };
        let Some(&threads) = call.arguments.first().filter(|threads| !threads.is_empty()) else { continue };
        // It is a macro in HIP, so a comma in template arguments would split it.
        let has_comma = threads.top_level_tokens().any(|token| token.is(","));
        if !has_comma && call.arguments.len() == 1 {
            continue;
        }
        let change = changes.add(name.span(), NAME).describe("has other parameters in HIP");
        if has_comma {
            change.wrap("(", threads.span(), ")");
        }
        if call.arguments.len() > 1 {
            change.remove(Span::new(threads.span().end, call.open.contents().span().end));
        }
    }
}
