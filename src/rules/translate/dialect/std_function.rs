//! nvcc's device versions of the C library are visible in `std`. HIP's are only in the global namespace.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::ExecutionSpace;

const FUNCTIONS: [&str; 5] = ["printf", "malloc", "free", "memcpy", "memset"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for name in FUNCTIONS.iter().flat_map(|it| file.nvcc_occurrences(it)) {
        let namespace = name.qualifier();
        let may_run_on_device =
            || file.model.get_execution_space(name).candidates().iter().any(|it| *it != ExecutionSpace::Host);
        if namespace.is("std") && !namespace.qualifier().exists() && may_run_on_device() {
            let change = changes.add(name.span(), name.display()).remove(name.path_start().span().to(namespace.span()));
            change.describe("has no device version in `std` in HIP");
        }
    }
}
