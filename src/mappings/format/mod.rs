//! The TOML schema and the compiled form of a table. The build script shares this module.

mod compile;
mod entry;
mod prefix_filter;
mod table;
mod validate;
mod version;

pub use compile::{Compiler, TableError};
pub use entry::{CallForm, MappingEntry, NameKind, StoredEntry, TemplatePart, parse_template};
pub use prefix_filter::{PREFIX_LENGTH, Prefix, PrefixFilter, get_prefix};
pub use table::{KeyLists, Table, make_header_key, make_hip_name_key};
pub use version::Version;
