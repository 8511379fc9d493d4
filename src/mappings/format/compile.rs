//! Parses, validates and compiles TOML mapping tables.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use super::table::{encode, make_header_key};
use super::{MappingEntry, NameKind, StoredEntry, validate};

const FORMAT_VERSION: u32 = 1;

/// A table's parse or validation error. Displays as `line: cause`.
#[derive(Debug)]
pub struct TableError {
    pub(crate) line: usize,
    pub(crate) cause: String,
}

impl TableError {
    fn new(text: &str, span: Range<usize>, cause: impl Into<String>) -> Self {
        Self { line: 1 + text[..span.start].matches('\n').count(), cause: cause.into() }
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.line, self.cause)
    }
}

impl std::error::Error for TableError {}

type Section = BTreeMap<Spanned<String>, WrittenEntry>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TableFile {
    version: Option<Spanned<u32>>,
    library: Library,
    functions: Section,
    types: Section,
    constants: Section,
    namespaces: Section,
    fields: Section,
    macros: Section,
    headers: Section,
    unsupported: Vec<Unsupported>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Library {
    name: String,
    proved: bool,
    without_roc: Option<String>,
}

impl Default for Library {
    fn default() -> Self {
        Self { name: "project".into(), proved: true, without_roc: None }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unsupported {
    /// Overrides the name of the table's library.
    library: Option<String>,
    reason: String,
    instead: Option<String>,
    finding: Option<String>,
    #[serde(default)]
    names: Vec<Spanned<String>>,
    #[serde(default)]
    headers: Vec<Spanned<String>>,
}

/// `None` is an entry that is set to `false`.
struct WrittenEntry(Option<MappingEntry<String>>);

// An untagged enum would lose the line and cause of an error inside an entry.
impl<'de> Deserialize<'de> for WrittenEntry {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EntryVisitor;
        impl<'de> Visitor<'de> for EntryVisitor {
            type Value = WrittenEntry;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a HIP name, `false`, or a table such as { hip = \"…\" }")
            }

            fn visit_str<E: de::Error>(self, hip: &str) -> Result<WrittenEntry, E> {
                Ok(WrittenEntry(Some(MappingEntry { hip: Some(hip.into()), ..MappingEntry::default() })))
            }

            fn visit_bool<E: de::Error>(self, on: bool) -> Result<WrittenEntry, E> {
                if on { Err(E::invalid_value(de::Unexpected::Bool(on), &self)) } else { Ok(WrittenEntry(None)) }
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<WrittenEntry, M::Error> {
                MappingEntry::deserialize(MapAccessDeserializer::new(map)).map(|entry| WrittenEntry(Some(entry)))
            }
        }
        deserializer.deserialize_any(EntryVisitor)
    }
}

/// Merges tables into one, and rejects duplicate keys.
#[derive(Default)]
pub struct Compiler {
    /// Tests whether a support header exists. `None` in the build script, which has no header list.
    pub has_support: Option<fn(&str) -> bool>,
    stored_entries: BTreeMap<String, StoredEntry<String>>,
}

impl Compiler {
    /// Adds the table in `text`, without its top-level `ignored_keys`.
    pub fn add(&mut self, text: &str, ignored_keys: &[&str]) -> Result<(), TableError> {
        let convert_error =
            |error: toml::de::Error| TableError::new(text, error.span().unwrap_or(0..0), error.message());
        let mut document = DeTable::parse(text).map_err(convert_error)?;
        for &key in ignored_keys {
            document.get_mut().remove(key);
        }
        let file = TableFile::deserialize(Deserializer::from(document)).map_err(convert_error)?;
        if let Some(version) = file.version.filter(|version| *version.get_ref() != FORMAT_VERSION) {
            let cause = format!("this release reads format version {FORMAT_VERSION}, not {}", version.get_ref());
            return Err(TableError::new(text, version.span(), cause));
        }

        let Library { name: table_library, proved, without_roc } = &file.library;
        let mut entries = Vec::new();
        for (kind, section) in [
            (NameKind::Function, file.functions),
            (NameKind::Type, file.types),
            (NameKind::Constant, file.constants),
            (NameKind::Namespace, file.namespaces),
            (NameKind::Field, file.fields),
            (NameKind::Macro, file.macros),
            (NameKind::Header, file.headers),
        ] {
            entries.extend(section.into_iter().map(|(key, entry)| (kind, key, entry.0, table_library.clone())));
        }
        for group in file.unsupported {
            let entry = MappingEntry {
                unsupported: Some(group.reason),
                instead: group.instead,
                finding: group.finding,
                ..MappingEntry::default()
            };
            let library = group.library.as_ref().unwrap_or(table_library);
            for (kind, keys) in [(NameKind::Unknown, group.names), (NameKind::Header, group.headers)] {
                entries.extend(keys.into_iter().map(|key| (kind, key, Some(entry.clone()), library.clone())));
            }
        }

        for (kind, written, entry, library) in entries {
            let key =
                if kind == NameKind::Header { make_header_key(written.get_ref()) } else { written.get_ref().clone() };
            let (off, mut entry) = (entry.is_none(), entry.unwrap_or_default());
            let refuse = |cause| TableError::new(text, written.span(), format!("`{}`: {cause}", written.get_ref()));
            validate::check(kind, written.get_ref(), &entry).map_err(refuse)?;
            if let Some(name) = entry.support_headers().find(|name| self.has_support.is_some_and(|has| !has(name))) {
                return Err(refuse(format!("there is no support header `{name}`; name your own in `include`")));
            }

            if entry.roc.is_none() && entry.hip.is_some() {
                entry.without_roc = entry.without_roc.or_else(|| without_roc.clone());
            }
            let stored = StoredEntry { kind, library, proved: entry.proved.unwrap_or(*proved), off, entry };
            if let Some(earlier) = self.stored_entries.insert(key, stored) {
                let cause = format!("`{}` already has an entry, under {}", written.get_ref(), earlier.library);
                return Err(TableError::new(text, written.span(), cause));
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Vec<u8> {
        // Lookup starts at the first segment of a qualified name, so each enclosing namespace needs an entry.
        let mut implied_entries = Vec::new();
        for (key, stored) in &self.stored_entries {
            for (end, _) in key.match_indices("::") {
                let namespace = StoredEntry {
                    kind: NameKind::Namespace,
                    off: false,
                    entry: MappingEntry::default(),
                    ..stored.clone()
                };
                implied_entries.push((key[..end].to_owned(), namespace));
            }
        }
        for stored in self.stored_entries.values().filter(|stored| stored.kind != NameKind::Header) {
            let target = stored.entry.hip.as_deref().and_then(|hip| hip.split("::").next());
            if let Some(name) = target.filter(|name| name.to_ascii_lowercase().starts_with("hip")) {
                let key = String::from_utf8_lossy_owned(super::table::make_hip_name_key(name.as_bytes()));
                implied_entries
                    .push((key, StoredEntry { off: true, entry: MappingEntry::default(), ..stored.clone() }));
            }
        }
        for (key, namespace) in implied_entries {
            self.stored_entries.entry(key).or_insert(namespace);
        }
        encode(&self.stored_entries)
    }
}
