//! Other tools' interfaces, one directory each, and the code that they share.

pub mod cmake;
mod linked;
pub mod nvcc;
pub mod perl;
pub mod ported;
pub mod shim;
pub mod torch;
mod vendored;
