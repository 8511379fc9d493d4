//! hipify_torch's interface, for PyTorch extensions.

mod copy;
pub mod extension;
mod line_markers;
mod names;
mod sources;
