//! The porting report: one self-contained page, or its main figures as text.

mod inventory;
mod page;
mod text;

pub use inventory::{Entry, Inventory};
pub use page::render as page;
pub use text::render as text;
