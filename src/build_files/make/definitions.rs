//! The variables that a translated Makefile defines once, at its top.

use std::collections::BTreeSet;

use crate::build_files::changes::{Changes, fixed};
use crate::build_files::toolkit::{PLATFORM_MACRO, ROCM_DIRECTORY};
use crate::mappings::builds::FLAGS;

/// In the order of their lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Definition {
    RocmPath,
    Gpus,
    HipccFlags,
    HostFlags,
}

impl Definition {
    pub fn get_name(self) -> &'static str {
        match self {
            Self::RocmPath => "ROCM_PATH",
            Self::Gpus => "HIP_ARCH",
            Self::HipccFlags => "HIPCC_FLAGS",
            Self::HostFlags => "HIP_HOST_FLAGS",
        }
    }
}

#[derive(Default)]
pub struct Definitions {
    used: BTreeSet<Definition>,
    /// A host compiler links hipcc's objects. It may write a position-independent program by default.
    pub has_host_link: bool,
    /// This Makefile or a related one has an `export` without names.
    pub exports_all_variables: bool,
}

impl Definitions {
    /// Returns `$(NAME)`, and records that the file needs the definition.
    pub fn reference(&mut self, definition: Definition) -> String {
        self.used.insert(definition);
        if definition == Definition::HostFlags {
            self.used.insert(Definition::RocmPath);
        }
        format!("$({})", definition.get_name())
    }

    /// Adds the lines of the used definitions for whose names `is_defined` is false, after the file's opening comment.
    pub fn write(&self, is_defined: impl Fn(&str) -> bool, changes: &mut Changes<'_>) {
        let format_line = |definition: &Definition| {
            let value = match definition {
                Definition::RocmPath => ROCM_DIRECTORY.to_owned(),
                Definition::Gpus => changes.options.target.archs.join(","),
                Definition::HipccFlags => self.list_hipcc_flags(changes).join(" "),
                Definition::HostFlags => format!("-D{PLATFORM_MACRO} -I$(ROCM_PATH)/include"),
            };
            fixed(format!("{} ?= {value}", definition.get_name()).trim_end())
        };
        let missing: Vec<&Definition> = self.used.iter().filter(|it| !is_defined(it.get_name())).collect();
        let mut lines: Vec<_> = missing.iter().copied().map(format_line).collect();
        // hipcc reads the exported variable, and fails if ROCm is installed elsewhere.
        if self.exports_all_variables && missing.contains(&&Definition::RocmPath) {
            lines.insert(1, fixed("unexport ROCM_PATH"));
        }
        if !lines.is_empty() {
            let text = changes.text;
            let is_heading = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#');
            let heading_length: usize = text.split_inclusive('\n').take_while(is_heading).map(str::len).sum();
            changes.add_lines_before(text.len() - text[heading_length..].trim_start_matches(' ').len(), lines);
        }
    }

    fn list_hipcc_flags(&self, changes: &Changes<'_>) -> Vec<&'static str> {
        let mut flags: Vec<&str> = FLAGS.standalone_dialect.iter().map(String::as_str).collect();
        if changes.requirements.discards_status {
            flags.extend(["-Wno-unused-value", "-Wno-unused-result"]);
        }
        if changes.requirements.includes_gcc_header {
            flags.push("-idirafter $(shell gcc -print-file-name=include)");
        }
        if self.has_host_link {
            flags.push("-fPIE");
        }
        flags
    }
}
