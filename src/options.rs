//! The choices that change what a translation gives.

use crate::findings::Code;
use crate::mappings::{Mappings, Target};

/// How kernel launches are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LaunchSyntax {
    /// kernel<<<grid, block>>>(arguments)
    #[default]
    Chevrons,
    /// hipLaunchKernelGGL(kernel, grid, block, 0, 0, arguments)
    Ggl,
}

/// How to translate. Start from `Options::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The tables in force.
    pub mappings: Mappings,
    /// The ROCm that the output is for.
    pub target: Target,
    /// How launches are written.
    pub launch_syntax: LaunchSyntax,
    /// Write plain HIP, and report the locations that need a support header.
    pub no_support: bool,
    /// Report each CUDA API that is translated, as `check` does.
    pub report_translated: bool,
    /// Findings to fix in the output.
    pub fixes: Vec<Code>,
    /// Make the edits of `fixes` and no others.
    pub only_fixes: bool,
    /// Record what a shim has to supply.
    pub(crate) gathers_usage: bool,
}
