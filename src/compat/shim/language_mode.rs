//! The compilers that a line of a shim is for.

/// The compilers that see a line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LanguageMode {
    All,
    Cpp,
    Gpu,
    C,
}
