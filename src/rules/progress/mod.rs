//! Restores CUDA's forward progress, and reports the code for which that is not possible.
//!
//! The lanes of an AMD wavefront share a program counter, and a 64-lane wavefront holds two warps. Code in which one
//! of them waits for another hangs, or reads data that is not yet written.

mod calls;
mod critical_section;
mod divergent_sync;
mod spin_loop;
mod wait;
mod warp_layout;
mod work_queue;

use self::warp_layout::WarpDependency;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::Token;

const SUPPORT_HEADER: &str = "forward_progress";

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.context.gpu_compiled {
        return;
    }
    let mut dependencies: Vec<WarpDependency<'a>> = Vec::new();
    let sync_calls = calls::list_sync_calls(file);
    wait::run(file, changes, &mut dependencies);
    divergent_sync::run(file, changes, &sync_calls, &mut dependencies);
    work_queue::run(file, changes, &sync_calls);
    warp_layout::run(file, changes, dependencies);
}

/// Code written for HIP, which includes earlier output, is only checked.
fn can_rewrite<'a>(file: &SourceFile<'a>, token: Token<'a>) -> bool {
    file.means_cuda(token) && !file.options.no_support && !token.in_directive()
}
