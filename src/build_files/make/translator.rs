//! The state of one Makefile's translation. Other modules of this directory add the methods for their parts.

use rustc_hash::FxHashMap;

use super::definitions::Definitions;
use super::flow::Flow;
use super::parse::{Form, Statement};
use super::variables::{Names, Variables};
use crate::build_files::changes::Changes;
use crate::text::Span;

pub struct Translator<'a, 'c, 't> {
    pub statements: &'a [Statement<'a>],
    /// Those of the related Makefiles too.
    pub variables: &'a Variables<'a>,
    pub flow: Flow<'a>,
    pub changes: &'c mut Changes<'t>,
    pub definitions: Definitions,
    pub has_relocatable_code: bool,
    /// hipcc takes over the final link, and with it the work of the `-dlink` rules.
    pub moves_device_link: bool,
    pub has_nvcc_commands: bool,
    /// Whether a Makefile that includes this one, or that it includes, runs nvcc.
    pub has_related_commands: bool,
    /// Whether a command links NVTX, which becomes ROCTx.
    pub links_roctx: bool,
    /// The variables of flags such as `-arch=$(ARCH)`, with whether their values are replaced.
    pub gpu_variables: FxHashMap<&'a str, bool>,
    /// The variables that have a GPU flag outside every conditional so far.
    pub variables_with_gpu_flag: Names<'a>,
    pub first_gpu_flag: Option<Span>,
}

impl Translator<'_, '_, '_> {
    /// Whether no other file can use this one's variables.
    pub fn is_self_contained(&self) -> bool {
        self.has_nvcc_commands && self.statements.iter().all(|statement| statement.form != Form::Include)
    }
}
