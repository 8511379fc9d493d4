//! Generates the `Code` enum and its texts from `src/findings/codes/*.toml`.

use std::fmt::Write;

use serde::Deserialize;

use crate::{BuildResult, read_directory};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Note,
    Warning,
    Error,
}

/// Printed with `{:?}`, this is an expression of `finding::Description`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(dead_code)]
struct Description {
    code: String,
    #[serde(skip)]
    name: String,
    severity: Severity,
    summary: String,
    explanation: String,
    next_step: String,
    #[serde(default)]
    example: String,
    #[serde(default)]
    example_flags: String,
    #[serde(default)]
    example_file: String,
}

pub fn generate() -> BuildResult<String> {
    let mut descriptions = Vec::new();
    for (name, text) in read_directory("src/findings/codes", "toml")? {
        let read: Description =
            toml::from_str(&text).map_err(|error| format!("src/findings/codes/{name}.toml: {error}"))?;
        descriptions.push(Description { name, ..read });
    }
    descriptions.sort_by(|left, right| left.code.cmp(&right.code));
    if let Some(pair) = descriptions.windows(2).find(|pair| pair[0].code == pair[1].code) {
        return Err(format!("{} and {} share the code {}", pair[0].name, pair[1].name, pair[0].code).into());
    }

    let (mut variants, mut all) = (String::new(), String::new());
    for description in &descriptions {
        let variant: String = description.name.split('-').map(capitalised).collect();
        writeln!(variants, "#[doc = {:?}] {variant},", description.summary)?;
        write!(all, "Code::{variant},")?;
    }
    Ok(format!(
        "/// The kind of a finding.\n\
         #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\n\
         #[non_exhaustive]\n\
         pub enum Code {{ {variants} }}\n\
         const CODES: &[Code] = &[{all}];\n\
         static DESCRIPTIONS: &[Description] = {{ use Severity::*; &{descriptions:?} }};\n"
    ))
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
