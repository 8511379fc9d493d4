//! `hipify.toml`: finding it, and reading it.

mod globs;
mod locations;
mod scope;
mod scope_index;
mod values;

use std::fmt::Display;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::de::{DeTable, Deserializer};

pub use globs::CommandLineGlobs;
pub use locations::{find_working_repository_root, get_working_directory};
pub use scope::{RunConfig, Scope};
pub use scope_index::ScopeIndex;
pub use values::{Arch, FailOn, NamedCode};

use crate::mappings::Version;
use crate::options::{LaunchSyntax, Options};
use crate::project::{At, Error};
use crate::text;
use crate::text::escape_path;

const FILE_NAME: &str = "hipify.toml";
const FORMAT_VERSION: u32 = 1;
/// The tables start at ROCm 6. A larger major version is a typo, such as 64 for 6.4.
const ROCM_MAJOR_VERSIONS: RangeInclusive<u16> = 6..=20;

const SETTINGS: [&str; 17] = [
    "version",
    "exclude",
    "include",
    "extensions",
    "include-folders",
    "rocm",
    "roc",
    "arch",
    "launch-syntax",
    "support",
    "renames-only",
    "map",
    "portable",
    "select",
    "ignore",
    "fail-on",
    "baseline",
];
/// The sections of a mapping table, which the file may also contain.
const SECTIONS: [&str; 9] =
    ["library", "functions", "types", "constants", "namespaces", "fields", "macros", "headers", "unsupported"];

/// The settings of one file, or of the flags. An unset key is `None`. Paths are relative to the working directory.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Config {
    version: Option<toml::Spanned<u32>>,
    exclude: globs::GlobList,
    include: globs::GlobList,
    pub extensions: Vec<String>,
    pub include_folders: Vec<PathBuf>,
    pub rocm: Option<Version>,
    pub roc: Option<bool>,
    pub arch: Option<Vec<Arch>>,
    pub launch_syntax: Option<LaunchSyntax>,
    pub support: Option<bool>,
    pub renames_only: Option<bool>,
    map: Vec<PathBuf>,
    pub portable: Option<bool>,
    pub select: Option<Vec<NamedCode>>,
    pub ignore: Option<Vec<NamedCode>>,
    pub fail_on: Option<FailOn>,
    pub baseline: Option<PathBuf>,
    /// A later table overrides an earlier one.
    #[serde(skip)]
    tables: Vec<TableSource>,
    /// The canonical path of the directory that contains the file.
    #[serde(skip)]
    directory: PathBuf,
}

/// A file that contains mapping entries.
#[derive(Debug)]
struct TableSource {
    path: PathBuf,
    text: String,
    /// The top-level keys that are not part of the mapping table.
    ignored_keys: &'static [&'static str],
}

impl Config {
    /// Reads the nearest file in or above the common directory of `paths`, or else the working directory.
    pub fn read_nearest(paths: &[PathBuf]) -> Result<Self, Error> {
        let start = locations::find_common_directory(paths);
        let nearest_path = start.ancestors().map(|directory| directory.join(FILE_NAME)).find(|path| path.is_file());
        nearest_path.map_or_else(|| Ok(Self::default()), |path| Self::read(&locations::shorten_path(&path)))
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = read_text(path)?;
        let at_offset = |offset: usize, cause: &dyn Display| {
            create_line_error(path, 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count(), cause)
        };
        let toml_error = |error: toml::de::Error| at_offset(error.span().map_or(0, |at| at.start), &error.message());

        let document = DeTable::parse(&text).map_err(toml_error)?;
        if let Some((offset, cause)) = find_unknown_key(document.get_ref()) {
            return Err(at_offset(offset, &cause));
        }
        let has_mapping_sections = SECTIONS.iter().any(|&section| document.get_ref().contains_key(section));
        let mut config = Self::deserialize(Deserializer::from(document)).map_err(toml_error)?;
        if let Some(version) = config.version.as_ref().filter(|version| *version.get_ref() != FORMAT_VERSION) {
            let cause = format!("this release reads format version {FORMAT_VERSION}, not {}", version.get_ref());
            return Err(at_offset(version.span().start, &cause));
        }

        let directory = path.parent().unwrap_or(Path::new(""));
        for named in config.include_folders.iter_mut().chain(&mut config.map).chain(&mut config.baseline) {
            *named = directory.join(&*named);
        }
        config.directory = Path::new(".").join(directory).canonicalize().at(path)?;
        config.read_tables(&config.map.clone())?;
        if has_mapping_sections {
            config.tables.push(TableSource { path: path.into(), text, ignored_keys: &SETTINGS });
        }
        Ok(config)
    }

    /// Appends the mapping tables at `paths`.
    pub fn read_tables(&mut self, paths: &[PathBuf]) -> Result<(), Error> {
        for path in paths {
            self.tables.push(TableSource { path: path.clone(), text: read_text(path)?, ignored_keys: &[] });
        }
        Ok(())
    }

    /// Overrides the fields of `options` whose keys are set.
    pub fn apply_to_options(&self, options: &mut Options) -> Result<(), Error> {
        if let Some(rocm) = self.rocm.filter(|rocm| !ROCM_MAJOR_VERSIONS.contains(&rocm.major)) {
            let origin = if self.directory.is_empty() {
                "--rocm".into()
            } else {
                locations::shorten_path(&self.directory.join(FILE_NAME))
            };
            return Err(Error::new(origin, format!("ROCm {rocm} is not supported; the mapping tables start at 6.0")));
        }
        options.target.rocm = self.rocm.or(options.target.rocm);
        options.target.roc = self.roc.unwrap_or(options.target.roc);
        options.launch_syntax = self.launch_syntax.unwrap_or(options.launch_syntax);
        options.no_support = self.support.map_or(options.no_support, |support| !support);
        if let Some(archs) = &self.arch {
            options.target.archs = archs.iter().map(|arch| arch.0.clone()).collect();
        }
        for TableSource { path, text, ignored_keys } in &self.tables {
            let result = options.mappings.add_ignoring_keys(text, ignored_keys);
            result.map_err(|error| create_line_error(path, error.line, error.cause))?;
        }
        Ok(())
    }
}

/// Reads a UTF-8 or UTF-16 text file, without its byte order mark.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = fs::read(path).at(path)?;
    let decoded = text::decode(&bytes).ok_or("is not valid UTF-16").at(path)?;
    Ok(String::from_utf8_lossy(&decoded[text::get_content_start(&decoded)..]).into_owned())
}

fn create_line_error(path: &Path, line: impl Display, cause: impl Display) -> Error {
    Error::new(format!("{}:{line}", escape_path(path)), cause)
}

/// Returns the offset and cause of the first key that is unknown, or is a setting misplaced in a section.
fn find_unknown_key(document: &DeTable<'_>) -> Option<(usize, String)> {
    let mut errors = Vec::new();
    for (key, value) in document {
        let name: &str = key.get_ref();
        if SECTIONS.contains(&name) {
            let entry_keys = value.get_ref().as_table().into_iter().flat_map(DeTable::keys);
            errors.extend(entry_keys.filter(|entry_key| SETTINGS.contains(&entry_key.get_ref().as_ref())).map(
                |entry_key| {
                    (entry_key.span().start, format!("the setting `{}` must precede `[{name}]`", entry_key.get_ref()))
                },
            ));
        } else if !SETTINGS.contains(&name) {
            let hint = match find_closest_name(name, SETTINGS.into_iter().chain(SECTIONS)) {
                Some(suggestion) => format!("did you mean `{suggestion}`?"),
                None => format!("the settings are {}", SETTINGS.join(", ")),
            };
            errors.push((key.span().start, format!("unknown key `{}`; {hint}", name.escape_debug())));
        }
    }
    errors.into_iter().min()
}

/// Returns the known name that `input` most likely misspells.
fn find_closest_name<'k>(input: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    const MIN_SIMILARITY: f64 = 0.75;
    let input = input.to_ascii_lowercase().replace('_', "-");
    let similarity = |name: &str| {
        let is_part = name.len() > 3 && (input.ends_with(&format!("-{name}")) || name.ends_with(&input));
        strsim::jaro_winkler(&input, name).max(if is_part { 0.9 } else { 0.0 })
    };
    let scored = known.map(|name| (similarity(name), name)).filter(|(similarity, _)| *similarity >= MIN_SIMILARITY);
    scored.max_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, name)| name)
}
