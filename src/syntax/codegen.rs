//! `grammars/cuda.toml` as constants.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;

use crate::{BuildResult, read_directory};

#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
    Text(String),
    NameSet(Vec<String>),
}

pub fn generate() -> BuildResult<String> {
    let mut code = String::new();
    for (_, text) in read_directory("grammars", "toml")? {
        let sections: BTreeMap<String, BTreeMap<String, Entry>> = toml::from_str(&text)?;
        for (section, entries) in sections {
            writeln!(code, "pub mod {section} {{")?;
            for (key, entry) in entries {
                let name = key.to_uppercase();
                match entry {
                    Entry::Text(text) => writeln!(code, "pub const {name}: &str = {text:?};")?,
                    Entry::NameSet(words) => {
                        let patterns: Vec<String> = words.iter().map(|word| format!("b{word:?}")).collect();
                        writeln!(
                            code,
                            "pub const {name}: super::NameSet = super::NameSet {{ all: &{words:?}, \
                             test: |word| matches!(word, {}) }};",
                            patterns.join(" | ")
                        )?;
                    }
                }
            }
            writeln!(code, "}}")?;
        }
    }
    Ok(code)
}
