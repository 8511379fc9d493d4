//! The changes that rules record, and their application to the text.

mod compose;
mod source_change;
mod source_map;

pub use compose::{Composed, Conflict, Edit, Segment, apply};
pub use source_change::{Description, Detail, Rule, SourceChange};
pub use source_map::SourceMap;
