//! Rules that report. They edit only what `--fix` names.

pub mod compute_capability;
pub mod dead_code;
pub mod double_byte_backslash;
pub mod enum_value;
pub mod grid_size;
pub mod last_error;
pub mod managed_variable;
pub mod radix_sort;
pub mod remaining_caveat;
pub mod runtime_string;
pub mod shared_bytes;
pub mod shared_memory;
pub mod texture;
pub mod texture_filter;
pub mod vector_alignment;
