//! Translates CUDA source to HIP.
//!
//! [`translate`] takes one file's bytes; a [`Project`] takes files and trees on disk.
//!
//! ```
//! let cuda = b"#include <cuda_runtime.h>\nvoid release(void *p) { cudaFree(p); }\n";
//! let outcome = hipify_rs::translate(cuda, &hipify_rs::Options::default())?;
//! assert_eq!(outcome.text.unwrap(), b"#include <hip/hip_runtime.h>\nvoid release(void *p) { hipFree(p); }\n");
//! assert!(outcome.findings.is_empty());
//! # Ok::<(), hipify_rs::Refusal>(())
//! ```

mod build_files;
#[doc(hidden)]
pub mod cli;
mod compat;
mod config;
mod edit;
mod engine;
mod findings;
mod mappings;
mod options;
mod output;
mod project;
mod report;
mod rules;
mod semantic;
mod syntax;
mod text;

pub use engine::{Outcome, Refusal};
pub use findings::{Code, Description, Excerpt, Finding, Severity};
pub use mappings::{Mappings, SupportHeader, TableError, Target, Version};
pub use options::{LaunchSyntax, Options};
pub use project::{Error, Project, ProjectFile, Selection, Translation};
pub use text::{Position, Span};

/// Translates the bytes of one `.cu` file. The result is self-contained.
///
/// # Errors
/// When the bytes are not text, or are past a limit.
pub fn translate(source: &[u8], options: &Options) -> Result<Outcome, Refusal> {
    engine::translate_alone(source, semantic::Language::Cuda, options)
}
