//! hipify-perl's in-place protocol.

pub mod prehip;
