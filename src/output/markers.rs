//! The files and texts that identify generated directories.

use std::path::Path;

/// The only hidden entry that hipify-rs adds to an output directory.
pub const STATE_DIRECTORY: &str = ".hipify";

/// The header that builds include by force. Like nvcc, it gives the runtime to GPU code and leaves host files alone.
pub const SHIM_FORCED_INCLUDE: &str = "hipify_shim.h";
/// The start of every file in a shim.
pub const SHIM_BANNER: &str =
    "// hipify: off\n// Written by `hipify-rs shim`, which replaces this file when it runs again.\n";

/// Distinguishes an outdated copy of a file from an edited one.
pub const TORCH_RECORD_NAME: &str = "copies";
/// The record of release 0.1.0.
pub const TORCH_JSON_RECORD_NAME: &str = ".hipify-copy.json";

/// Whether `directory` is a copy of a tree for a PyTorch build.
pub fn is_torch_copy(directory: &Path) -> bool {
    directory.join(TORCH_JSON_RECORD_NAME).is_file()
        || directory.join(STATE_DIRECTORY).join(TORCH_RECORD_NAME).is_file()
}
