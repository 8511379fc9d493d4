//! The target ROCm release, and the resolution of a mapping entry for it.

use super::{MappingEntry, Version};

/// Without a named version the output builds on both of these.
const DEFAULT_OLDEST: Version = Version { major: 6, minor: 4 };
const DEFAULT_NEWEST: Version = Version { major: 7, minor: u16::MAX };

/// The ROCm that the output is for.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// One release; `None` means 6.4 and 7 alike.
    pub rocm: Option<Version>,
    /// Call rocBLAS and its kin directly, not through hipBLAS.
    pub roc: bool,
    /// GPUs such as `gfx90a`; empty when not known.
    pub archs: Vec<String>,
}

pub enum Resolution<'a> {
    /// The new spelling, or `None` when the name stays.
    Available(Option<&'a str>),
    Unsupported(&'a str),
    Since(Version),
    Until(Version),
}

impl Target {
    pub(crate) fn resolve<'a>(&self, entry: &MappingEntry<'a>) -> Resolution<'a> {
        if let Some(name) = entry.roc.filter(|_| self.roc) {
            // The versions, and `unsupported`, are those of the `hip` name.
            Resolution::Available(Some(name))
        } else if let Some(reason) = entry.unsupported {
            Resolution::Unsupported(reason)
        } else if let Some(reason) = entry.without_roc.filter(|_| self.roc) {
            Resolution::Unsupported(reason)
        } else if let Some(since) = entry.since.filter(|since| self.rocm.unwrap_or(DEFAULT_OLDEST) < *since) {
            Resolution::Since(since)
        } else if let Some(until) = entry.until.filter(|until| self.rocm.unwrap_or(DEFAULT_NEWEST) >= *until) {
            Resolution::Until(until)
        } else {
            Resolution::Available(entry.hip)
        }
    }
}
