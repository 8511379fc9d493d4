//! One mapping entry; `docs/mappings.md` describes each key. `S` is `String` while a table is parsed and `&str` once it
//! is compiled.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NameKind {
    Function,
    Type,
    Constant,
    Namespace,
    Field,
    Macro,
    Header,
    /// From an `[[unsupported]]` list, which does not give the kind.
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "S: Deserialize<'de> + Default"))]
pub struct MappingEntry<S> {
    pub hip: Option<S>,
    pub roc: Option<S>,
    pub roc_call: Option<CallForm<S>>,
    pub without_roc: Option<S>,
    pub since: Option<Version>,
    pub until: Option<Version>,
    pub proved: Option<bool>,
    pub support: Option<S>,
    pub c_support: Option<S>,
    pub include: Vec<S>,
    pub define: Vec<S>,
    pub in_hip: bool,
    pub tagless: bool,
    pub tag: Option<S>,
    pub values: Option<[i64; 2]>,
    pub values_differ: bool,
    pub order: Vec<usize>,
    pub integer_handle: bool,
    pub alias_of: Option<S>,
    pub needs_initializer: bool,
    pub caveat: Option<S>,
    pub finding: Option<S>,
    pub note: Option<S>,
    pub unsupported: Option<S>,
    pub instead: Option<S>,
    pub cast: BTreeMap<usize, S>,
    pub calls: Vec<CallForm<S>>,
    pub when: Option<When<S>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "S: Deserialize<'de> + Default"))]
pub struct CallForm<S> {
    pub arity: usize,
    pub hip: Option<S>,
    pub support: Option<S>,
    pub cast: BTreeMap<usize, S>,
    pub args: Option<S>,
    pub null: Vec<usize>,
    pub unless: BTreeMap<usize, Vec<S>>,
    pub c_only: bool,
    pub unsupported: Option<S>,
}

impl<S> MappingEntry<S> {
    /// Returns every support header that some form of the entry requires.
    pub fn support_headers(&self) -> impl Iterator<Item = &S> {
        let forms = self.calls.iter().chain(&self.roc_call).map(|form| &form.support);
        forms.chain(self.when.iter().map(|when| &when.support)).chain([&self.support, &self.c_support]).flatten()
    }
}

/// A part of the `args` template of a [`CallForm`].
#[derive(Clone, Copy)]
pub enum TemplatePart<'a> {
    Text(&'a str),
    /// Counted from 1; 0 when no number follows the `$`.
    Argument(usize),
}

/// Splits a template such as `$1, $3, NULL`.
pub fn parse_template(template: &str) -> impl Iterator<Item = TemplatePart<'_>> {
    let mut parts = template.split('$');
    let opening = parts.next().map(TemplatePart::Text);
    opening.into_iter().chain(parts.flat_map(|part| {
        let text = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
        [TemplatePart::Argument(part[..part.len() - text.len()].parse().unwrap_or(0)), TemplatePart::Text(text)]
    }))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct When<S> {
    pub mentions: S,
    pub hip: Option<S>,
    pub support: Option<S>,
}

/// A mapping entry with the attributes of its table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "S: Deserialize<'de> + Default"))]
pub struct StoredEntry<S> {
    pub kind: NameKind,
    pub library: S,
    pub proved: bool,
    /// The entry is `false`: the name is not translated.
    pub off: bool,
    pub entry: MappingEntry<S>,
}
