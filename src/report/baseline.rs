//! The baseline file: accepted findings.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use crate::findings::Finding;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    /// Keyed by path relative to the baseline's directory.
    pub files: BTreeMap<String, Vec<Entry>>,
}

/// Stored as `code subject fingerprint`, so that a change to the file can be reviewed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Entry {
    label: String,
    pub fingerprint: Fingerprint,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, files: BTreeMap::new() }
    }
}

impl Baseline {
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let unreadable = |error: serde_json::Error| format!("is not a baseline: {error}");
        match serde_json::from_str(text).map_err(unreadable)? {
            Versioned { version: FORMAT_VERSION } => serde_json::from_str(text).map_err(unreadable),
            Versioned { version } => Err(format!("this release reads format version {FORMAT_VERSION}, not {version}")),
        }
    }

    /// Renders sorted entries, one per line, so that moving code changes nothing and branches merge.
    pub fn render(mut self) -> String {
        self.files.retain(|_, entries| !entries.is_empty());
        self.files.values_mut().for_each(|entries| entries.sort_unstable());
        serde_json::to_string_pretty(&self).expect("all keys are strings") + "\n"
    }
}

impl Entry {
    pub fn new(finding: &Finding, fingerprint: Fingerprint) -> Self {
        Self { label: [finding.code.description().code, &finding.subject].join(" "), fingerprint }
    }

    /// Such as `H101`.
    pub fn code(&self) -> &str {
        self.label.split(' ').next().unwrap_or_default()
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.label, self.fingerprint)
    }
}

impl Serialize for Entry {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl TryFrom<String> for Entry {
    type Error = &'static str;

    fn try_from(mut text: String) -> Result<Self, Self::Error> {
        let split = text.rsplit_once(' ').and_then(|(label, digits)| Some((label.len(), digits.parse().ok()?)));
        let (label_length, fingerprint) = split.ok_or("an entry does not end in a fingerprint")?;
        text.truncate(label_length);
        Ok(Self { label: text, fingerprint })
    }
}
