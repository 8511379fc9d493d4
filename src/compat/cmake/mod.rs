//! The CMake module, and the translated tree that it maintains at build time.

pub mod mirror;
