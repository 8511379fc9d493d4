//! Directives and `#if` branches. No branch is dropped.

pub mod branches;
pub mod condition;
pub mod data;
pub mod directive;
pub mod platform;
