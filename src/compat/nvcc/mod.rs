//! A directory with the layout of a CUDA toolkit, whose `nvcc` is this program and runs ROCm's clang.

mod compile;
mod context;
mod dependencies;
mod driver;
pub mod environment;
mod fallbacks;
mod host_flags;
mod invocation;
mod libraries;
mod link;
mod options;
mod overlay;
mod queries;
pub mod records;
pub mod rocm;
mod runner;
pub mod settings;
pub mod toolkit;

pub use driver::run_driver;
pub use runner::get_exit_code;
