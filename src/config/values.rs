//! The values that a flag and a key of `hipify.toml` share, each checked in one place.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::findings::{Code, Severity};

/// The least severity that fails a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    /// What will not compile
    Error,
    /// That, and what may compute something else
    #[default]
    Warning,
    /// Any finding
    Note,
    /// No finding
    Never,
}

impl FailOn {
    pub fn covers(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Note => true,
            Self::Never => false,
        }
    }
}

/// A kind of finding, given by its code or its name.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct NamedCode(pub Code);

impl FromStr for NamedCode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Code::named(text.trim()).map(Self).ok_or_else(|| {
            let hint = match super::find_closest_name(text, Code::all().iter().map(|code| code.description().name)) {
                Some(suggestion) => format!("did you mean `{suggestion}`?"),
                None => "`hipify-rs explain` lists them".to_owned(),
            };
            format!("no finding has the code or name `{}`; {hint}", text.escape_debug())
        })
    }
}

impl TryFrom<String> for NamedCode {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// An AMD GPU as clang's `--offload-arch` names it. Only the form is checked, so that new GPUs work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Arch(pub String);

impl FromStr for Arch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.split(':');
        let is_known = parts.next().and_then(|processor| processor.strip_prefix("gfx")).is_some_and(is_gfx_version)
            && parts.all(|feature| matches!(feature.strip_suffix(['+', '-']), Some("xnack" | "sramecc")));
        is_known.then(|| Self(text.to_owned())).ok_or_else(|| {
            format!("`{}` is not an AMD GPU such as gfx90a (MI200), gfx942 (MI300) or gfx1100", text.escape_debug())
        })
    }
}

impl TryFrom<String> for Arch {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// `90a` is major 9, minor 0 and stepping a; `10-3-generic` is a family.
fn is_gfx_version(version: &str) -> bool {
    let (major, rest) = match version.strip_suffix("-generic") {
        Some(family) => family.split_once('-').unwrap_or((family, "")),
        None => version.split_at_checked(version.len().saturating_sub(2)).unwrap_or_default(),
    };
    major.parse::<u8>().is_ok_and(|major| (6..20).contains(&major))
        && rest.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}
