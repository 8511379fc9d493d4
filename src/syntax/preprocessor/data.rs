//! What a source stores about its directives and `#if` branches.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    /// `#if`, `#ifdef` and `#ifndef`.
    If,
    /// `#else` and the `#elif` family.
    Else,
    Endif,
    Include,
    Define,
    /// `#error` and `#warning`, whose text is prose.
    Message,
    Other,
}

impl DirectiveKind {
    pub(in crate::syntax) fn named(name: &[u8]) -> Self {
        match name {
            b"if" | b"ifdef" | b"ifndef" => Self::If,
            b"else" | b"elif" | b"elifdef" | b"elifndef" => Self::Else,
            b"endif" => Self::Endif,
            b"include" | b"include_next" => Self::Include,
            b"define" => Self::Define,
            b"error" | b"warning" => Self::Message,
            _ => Self::Other,
        }
    }
}

pub(in crate::syntax) struct DirectiveData {
    pub kind: DirectiveKind,
    pub hash: u32,
    /// The branch that the lines after this directive are in.
    pub branch_after: u32,
    /// The tokens of code before and after the run of directives that this one is in.
    pub code_around: (u32, u32),
}

/// Which platform a branch was written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Both,
    /// The CUDA branch of a HIP conditional, which AMD builds never compile.
    Cuda,
    Hip,
}

/// Index 0 is the whole file. Links of 0 mean "none".
#[derive(Clone, Copy)]
pub(in crate::syntax) struct BranchData {
    pub directive: u32,
    /// The `#` of the directive that ends the branch.
    pub end: u32,
    pub parent: u32,
    pub first_sibling: u32,
    pub next_sibling: u32,
    pub platform: Platform,
    pub tests_for_hip: bool,
    pub unconditional: bool,
}
