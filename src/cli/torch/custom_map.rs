//! hipify_torch's `{"custom_map": {"text": "replacement"}}`: plain text that a project replaces itself.

use std::collections::BTreeMap;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::compat::ported::disable_entries;
use crate::mappings::Mappings;
use crate::project::{At, Error};

#[derive(serde::Deserialize)]
struct Written {
    custom_map: BTreeMap<String, String>,
}

pub struct CustomMap {
    finder: AhoCorasick,
    replacements: Vec<String>,
}

impl CustomMap {
    /// Also switches off the entries for its keys, so that the project's choice wins.
    pub fn read(path: &Path, mappings: &mut Mappings) -> Result<Self, Error> {
        let Written { mut custom_map } = super::read_json(path)?;
        custom_map.remove("");
        disable_entries(mappings, &custom_map.keys().collect::<Vec<_>>()).at(path)?;
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(custom_map.keys()).at(path)?;
        Ok(Self { finder, replacements: custom_map.into_values().collect() })
    }

    /// `None` when nothing changes.
    pub fn apply(&self, text: &[u8]) -> Option<Vec<u8>> {
        Some(self.finder.replace_all_bytes(text, &self.replacements)).filter(|replaced| replaced != text)
    }
}
