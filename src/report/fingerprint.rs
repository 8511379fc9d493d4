//! A hash that identifies a finding independently of its line number. Baselines store it, so it must never change.

use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::findings::{Excerpt, Finding};

/// Displays and serializes as sixteen hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// Hashes each finding of one file: its code, its subject, its line without white space or a trailing comment,
    /// and the number of earlier findings for which those are equal.
    pub fn from_findings(findings: &[Finding]) -> Vec<Self> {
        let mut counts: FxHashMap<u64, u64> = FxHashMap::with_capacity_and_hasher(findings.len(), Default::default());
        let mut key: Vec<u8> = Vec::new();
        let hash_finding = |finding: &Finding| {
            let Excerpt { text, marked } = &finding.excerpt;
            let comment = text.as_bytes()[marked.end..].windows(2).position(|pair| pair == b"//");
            let line = &text[..comment.map_or(text.len(), |start| marked.end + start)];
            key.clear();
            for part in [finding.code.description().code, " ", &finding.subject, " "] {
                key.extend_from_slice(part.as_bytes());
            }
            key.extend(line.bytes().filter(|byte| !byte.is_ascii_whitespace()));
            let first = xxh3_64_with_seed(&key, 0);
            let count = *counts.entry(first).and_modify(|count| *count += 1).or_insert(0);
            Self(if count == 0 { first } else { xxh3_64_with_seed(&key, count) })
        };
        findings.iter().map(hash_finding).collect()
    }

    /// Returns a fingerprint that is unique across files.
    pub fn combine_with_path(self, path: &str) -> Self {
        Self(xxh3_64_with_seed(path.as_bytes(), self.0))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl FromStr for Fingerprint {
    type Err = std::num::ParseIntError;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(digits, 16).map(Self)
    }
}
