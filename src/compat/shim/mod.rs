//! Headers with CUDA's own names over HIP, for the names and includes that a tree uses.
//!
//! Most names become macros. ROCm's own headers must not see those (hipCUB has to keep its 64-lane `__shfl`),
//! so each header of the shim suspends them while it includes its counterpart.

mod declaration;
mod language_mode;
mod layout;
mod plan;

use std::collections::BTreeMap;

use crate::engine::Usage;
use crate::options::Options;
pub use crate::output::markers::{SHIM_BANNER, SHIM_FORCED_INCLUDE};

const RUNTIME: &str = "cuda_runtime.h";

/// The shim's files, by their paths in its directory.
pub fn headers(usage: &Usage, options: &Options) -> BTreeMap<String, String> {
    let mut files = layout::files(&plan::Plan::from_usage(usage, options));
    files.insert(SHIM_FORCED_INCLUDE.to_owned(), format!("#ifdef __HIP__\n#include <{RUNTIME}>\n#endif\n"));
    files.values_mut().for_each(|text| text.insert_str(0, SHIM_BANNER));
    files
}
