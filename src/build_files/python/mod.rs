//! Python files that build PyTorch extensions, or reach CUDA at run time.

mod flag_lists;
mod flow;
mod kernels;
mod run_time;
mod tree;

use super::changes::Changes;
use crate::text::contains_any;
use tree::Tree;

/// A Python file with none of these is not parsed.
const MARKS: [&str; 8] =
    ["nvcc", "CUDAExtension", "cuda_cflags", "CUDA_HOME", "__global__", "libcu", "libnv", "nvcuda"];
/// A file with one of these selects its own flags for ROCm.
const HIP_MARKS: [&str; 7] =
    ["version.hip", "IS_HIP", "IS_ROCM", "is_rocm", "ROCM_HOME", "--offload-arch", "use_in_torch"];

pub fn may_contain_cuda(bytes: &[u8]) -> bool {
    contains_any(bytes, &MARKS)
}

pub(super) fn translate(changes: &mut Changes<'_>) {
    let Some(syntax_tree) = tree::parse(changes.text) else {
        return changes.report_unread(0, "its Python could not be parsed");
    };
    let tree = Tree::new(&syntax_tree, changes.text);
    let supports_hip = contains_any(changes.original, &HIP_MARKS);
    flag_lists::translate(&tree, &flow::find_consumers(&tree), changes);
    let kernel_strings = kernels::translate(&tree, changes);
    changes.finalize(supports_hip);
    if !supports_hip {
        run_time::report(&tree, &kernel_strings, changes);
    }
}
