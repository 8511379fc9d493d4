//! Rules that edit the source.

pub mod alignas_order;
pub mod call;
pub mod collision;
pub mod coordinates;
pub mod device_pointer;
pub mod dynamic_parallelism;
pub mod field;
pub mod file_rename;
pub mod guard;
pub mod host_math;
pub mod include;
mod initializer_lists;
pub mod launch;
pub mod launch_bounds;
pub mod launch_macro;
pub mod leaked_macro;
pub mod preamble;
pub mod ptx;
pub mod register_keyword;
pub mod rename;
pub mod token_paste;
pub mod user_overload;
pub mod vector_initializer;
pub mod vector_operator;
