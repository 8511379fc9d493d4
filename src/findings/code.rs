use std::fmt;

include!(concat!(env!("OUT_DIR"), "/codes.rs"));

/// The severity of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Informational; does not affect the exit status.
    Note,
    /// Compiles, but may compute something else.
    Warning,
    /// Will not compile for AMD GPUs.
    Error,
}

impl Severity {
    /// `note`, `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The description of a code, from one file of `src/findings/codes/`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Description {
    /// Such as `H101`.
    pub code: &'static str,
    /// Such as `untranslated-api`.
    pub name: &'static str,
    /// The severity of such findings.
    pub severity: Severity,
    /// One sentence.
    pub summary: &'static str,
    /// Why it matters.
    pub explanation: &'static str,
    /// What to do.
    pub next_step: &'static str,
    /// Input that raises the finding.
    pub example: &'static str,
    /// The flags that `check` needs for the example, if any.
    pub example_flags: &'static str,
    /// The example's file name, if it is not a `.cu` file.
    pub example_file: &'static str,
}

impl Code {
    /// Returns every code, in order.
    pub fn all() -> &'static [Code] {
        CODES
    }

    /// Looks up a code by number or name, ignoring case.
    pub fn named(text: &str) -> Option<Self> {
        CODES.iter().copied().find(|code| {
            let Description { code, name, .. } = code.description();
            text.eq_ignore_ascii_case(code) || text.eq_ignore_ascii_case(name)
        })
    }

    /// Whether translation fixes such findings, so that only `check` without `--portable` reports them.
    pub(crate) fn is_fixed_by_translation(self) -> bool {
        matches!(self, Self::UntranslatedApi | Self::MissingRuntimeHeader)
    }

    /// The code's name and texts.
    pub fn description(self) -> &'static Description {
        &DESCRIPTIONS[self as usize]
    }
}
