//! Finds the source paths and patterns in a build file's text.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::index::{Resolution, SourceIndex, SourceStatus};
use crate::build_files::BuildContext;
use crate::build_files::arguments::is_name_character;
use crate::build_files::changes::Changes;
use crate::text::Span;

/// A name such as `main.cu.o` is derived from its source's, and `.cu.o` is a suffix rule.
const DERIVED_EXTENSIONS: [&str; 7] = ["o", "obj", "lo", "d", "dep", "ptx", "cubin"];
/// Only this many bytes of a path, counted from its end, are examined.
const MAX_PATH_BYTES: usize = 512;
/// The search for the start of a path passes at most this many earlier occurrences of its extension. This bounds the
/// number of searches that examine each byte.
const MAX_INNER_EXTENSIONS: usize = 2;
/// Variables for the directory of the build file itself.
const CURRENT_DIRECTORY: [&str; 3] = ["${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/", "$(CURDIR)/"];

/// Each occurrence of `extension`, such as `.cu`, in `span` that ends a source's name.
pub fn find_extensions(text: &str, span: Span, extension: &'static str) -> impl Iterator<Item = Span> {
    let starts = text[span.range()].match_indices(extension).map(move |(offset, _)| span.start + offset);
    starts.map(|start| Span::new(start, start + extension.len())).filter(|extension| {
        let after = &text[extension.end..];
        match after.strip_prefix('.').and_then(|rest| rest.split(|next| !is_name_character(next)).next()) {
            Some(next_extension) => DERIVED_EXTENSIONS.contains(&next_extension),
            None => !after.starts_with(|next| is_name_character(next) || next == '-' || next == '/'),
        }
    })
}

pub struct SourceReference {
    pub extension: Span,
    /// With `/` as the separator and `.cu` as the extension. It starts after the last variable or wildcard directory.
    pub path: PathBuf,
    /// Whether `path` is complete, so that it is relative to the build's directory.
    is_anchored: bool,
    /// Whether the file name contains a wildcard or variable, or is only an extension.
    pub is_pattern: bool,
}

fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || "\"'`(;:=,<>[|&".contains(character)
}

fn is_computed(character: char) -> bool {
    "*?%$)}]@^".contains(character)
}

/// Whether the last argument in `text` contains a URL scheme.
fn ends_with_url(text: &[u8]) -> bool {
    let scheme_end = text.find_iter("://").last();
    let is_separator = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'"' | b'\'' | b';');
    scheme_end.is_some_and(|offset| !text[offset..].iter().any(is_separator))
}

impl SourceReference {
    /// `None` for a URL.
    pub fn parse(extension: Span, sources: &SourceIndex, changes: &Changes<'_>) -> Option<Self> {
        let before = &changes.original[extension.start.saturating_sub(MAX_PATH_BYTES)..extension.start];
        if ends_with_url(before) {
            return None;
        }
        let earlier_extension = before.rfind_iter(&changes.text[extension.range()]).nth(MAX_INNER_EXTENSIONS);
        let before = &before[earlier_extension.unwrap_or_default()..];
        let before = String::from_utf8_lossy(before).replace("\\ ", " ").replace('\\', "/");
        let argument =
            before.rsplit(|next: char| next.is_whitespace() || "\"';".contains(next)).next().unwrap_or_default();
        // A file name can itself contain delimiters, such as a space.
        let name_start = before.rfind(['/', '\n', '"']).map_or(0, |offset| offset + 1);
        let after_delimiters = before[name_start..].match_indices(is_delimiter);
        let mut starts =
            [name_start].into_iter().chain(after_delimiters.map(|(offset, part)| name_start + offset + part.len()));
        let known_start = starts.find(|&start| sources.contains_name(&format!("{}.cu", &before[start..])));
        let directory_end = known_start.unwrap_or(before.len());
        let start = before[..directory_end].trim_end_matches(|next| !is_delimiter(next)).len();
        let after_current = CURRENT_DIRECTORY.iter().find_map(|variable| Some(argument.rsplit_once(variable)?.1));
        let stem = after_current.unwrap_or(&before[start..]);
        let (directory, name) = stem.split_at(stem.rfind('/').map_or(0, |offset| offset + 1));
        let literal_directory = match directory.rfind(is_computed) {
            _ if changes.text[extension.end..].starts_with('.') => "",
            Some(offset) => directory[offset..].split_once('/').map_or("", |(_, rest)| rest),
            None => directory,
        };
        Some(Self {
            extension,
            path: format!("{literal_directory}{name}.cu").into(),
            is_anchored: literal_directory == directory,
            is_pattern: name.is_empty() || (name.contains(is_computed) && known_start.is_none()),
        })
    }

    /// The directory that a pattern names, or `None` if it names none.
    pub fn get_pattern_directory(&self, base_directory: &Path, context: &BuildContext<'_>) -> Option<PathBuf> {
        let directory = self.path.parent().filter(|directory| self.is_anchored && !directory.is_empty())?;
        Some((context.join_paths)(base_directory, directory))
    }

    pub fn resolve(&self, base_directory: &Path, sources: &SourceIndex, context: &BuildContext<'_>) -> Resolution {
        let location = (context.join_paths)(base_directory, &self.path);
        match sources.get_status(&location) {
            Some(status) if self.is_anchored => Resolution::Source(status),
            _ if self.is_anchored && (context.path_exists)(&location) => {
                // On a case-insensitive file system, a source also exists under other spellings.
                match sources.resolve_suffix(base_directory, &location) {
                    Resolution::Missing => Resolution::Source(SourceStatus::Preserved),
                    resolution => resolution,
                }
            }
            _ => sources.resolve_suffix(base_directory, &self.path),
        }
    }
}
