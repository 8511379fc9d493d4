//! Reports a launch of 2^32 threads or more in one dimension, which AMD's dispatch packet cannot hold.

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Token, Tokens};

const MAX_THREAD_COUNT: i64 = u32::MAX as i64;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for &launch in &file.launches {
        let [grid, block, ..] = launch.configuration()[..] else { continue };
        // Evaluation is the costly part, and a constant grid of millions of blocks has a shift or a long literal.
        if !may_be_large(grid) && !grid.single().is_some_and(is_defined_as_large) {
            continue;
        }
        let Some(grid) = file.model.get_extents(grid) else { continue };
        let thread_count = file.model.get_extents(block).map_or(0, |block| grid[0].saturating_mul(block[0]));
        if thread_count > MAX_THREAD_COUNT {
            let name = launch.kernel().last.template_name().display();
            let message =
                format!("this launch of `{name}` has {thread_count} threads in x, and HIP rejects 2^32 or more");
            let finding = changes.report(Code::BehaviourDiffers, launch.kernel().span(), name, message);
            finding.set_next_step("launch fewer blocks, and let each thread loop with the stride of the grid");
        }
    }
}

fn may_be_large(tokens: Tokens<'_>) -> bool {
    tokens.iter().any(|token| token.is("<") || (token.text().len() > 5 && token.text()[0].is_ascii_digit()))
}

/// Tests the statement or directive with the first occurrence of `name`.
fn is_defined_as_large(name: Token<'_>) -> bool {
    let first = name.source.occurrences(name.text()).next();
    first.is_some_and(|first| first != name && may_be_large(first.to(first.simple_statement_end())))
}
