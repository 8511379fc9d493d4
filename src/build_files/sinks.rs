//! The consumers that a build file's text can reach, and the edits that they permit.

use std::ops::{BitOr, BitOrAssign};

use super::changes::Changes;
use super::flags::Use;
use crate::findings::Code;
use crate::text::{Span, contains_any};

/// Parts of the names of variables and functions for compiler flags.
const FLAG_NAME_PARTS: [&str; 7] = ["FLAG", "NVCC", "CUDA", "GENCODE", "ARCH", "COMPILE", "GPU"];

/// A set of consumers. It is empty for text with no visible use.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Sinks(u16);

impl Sinks {
    pub const NONE: Self = Self(0);
    pub const NVCC: Self = Self(1);
    /// Another compiler or a linker, or a compiler that the file does not define.
    pub const COMPILER: Self = Self(1 << 1);
    /// Printed to the terminal, where it should describe the translated build.
    pub const MESSAGE: Self = Self(1 << 2);
    /// A path that is tested or resolved.
    pub const LOOKUP: Self = Self(1 << 3);
    /// An operand of a condition.
    pub const COMPARED: Self = Self(1 << 4);
    /// Decides a condition whose branches affect more than compiler commands.
    pub const BRANCH: Self = Self(1 << 5);
    /// Passed to the environment or to a nested build.
    pub const EXPORTED: Self = Self(1 << 6);
    /// Executed as a command that is not a compiler's.
    pub const EXECUTED: Self = Self(1 << 7);
    /// A file name, a macro's value, or an argument of any other program.
    pub const DATA: Self = Self(1 << 8);
    pub const PREREQUISITE: Self = Self(1 << 9);

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn reaches_compiler(self) -> bool {
        self.intersects(Self::NVCC | Self::COMPILER)
    }

    /// For the toolkit's compiler, directories and libraries.
    pub fn permits_toolkit_edits(self) -> bool {
        !self.intersects(Self::EXECUTED | Self::DATA | Self::PREREQUISITE)
    }

    pub fn permits_flag_edits(self) -> bool {
        self.permits_toolkit_edits() && !self.intersects(Self::LOOKUP | Self::BRANCH)
    }

    pub fn reaches_only_nvcc(self) -> bool {
        self.without(Self::MESSAGE) == Self::NVCC
    }

    /// Returns whether `flag` can be translated, and otherwise reports it where the build needs attention.
    /// `owner_name` is that of the variable or function that receives the flag, or empty.
    pub fn check_flag(self, flag: &Use<'_>, owner_name: &str, changes: &mut Changes<'_>) -> bool {
        // With no visible compiler among the consumers, only the name can identify one.
        let has_unknown_consumer = self.intersects(Self::EXPORTED | Self::MESSAGE)
            && !self.reaches_compiler()
            && !contains_any(owner_name.to_ascii_uppercase().as_bytes(), &FLAG_NAME_PARTS);
        if self.permits_flag_edits() && !has_unknown_consumer {
            return true;
        }
        if flag.is_portable() {
            return false;
        }
        if self.permits_flag_edits() && self.intersects(Self::EXPORTED) {
            changes.report(
                Code::BuildToolkitKept,
                flag.argument.span,
                "is kept: the program that receives it is unknown",
            );
        }
        self.report_shared_value(flag.argument.span, changes);
        false
    }

    /// Reports a flag or library that is not translated, if a compiler receives it.
    pub fn report_shared_value(self, span: Span, changes: &mut Changes<'_>) {
        if self.reaches_compiler() {
            changes
                .report(Code::BuildStepNotFollowed, span, "is kept: its value has a use other than the compiler's")
                .set_next_step("give the compiler a variable of its own, and translate again");
        }
    }

    /// Reports a path of the toolkit, or of nvcc, that is not translated.
    pub fn report_toolkit_path(self, span: Span, changes: &mut Changes<'_>) {
        if self.reaches_compiler() {
            self.report_shared_value(span, changes);
        } else {
            changes.report(Code::BuildToolkitKept, span, "is kept: it is used outside compiler and linker commands");
        }
    }
}

impl BitOr for Sinks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Sinks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
