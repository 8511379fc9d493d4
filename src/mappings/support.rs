//! The C++ headers and CMake modules of `support/`, which translated files may include.

use std::cmp::Ordering;
use std::path::Path;

use bstr::ByteSlice;

/// The directory at the root of a translated tree that contains the headers it uses.
pub const SUPPORT_DIRECTORY: &str = "hipify_support";

/// The first line of a header file, which makes a later run skip it. Release 0.1.0 wrote no version line after it.
const SUPPRESSION_LINE: &str = "hipify: off";
const VERSION_PREFIX: &str = "Support header of hipify-rs ";
const RELEASE: &str = env!("CARGO_PKG_VERSION");

static HEADERS: &[SupportHeader] = include!(concat!(env!("OUT_DIR"), "/support.rs"));

/// A header that supplies what HIP lacks.
#[derive(Debug, Eq)]
pub struct SupportHeader {
    /// The file name without its extension.
    pub name: &'static str,
    /// `h`, or `cmake` for a module that CMake files include.
    extension: &'static str,
    /// The support headers that it includes.
    siblings: &'static [&'static str],
    pub(crate) text: &'static str,
}

impl Ord for SupportHeader {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(other.name)
    }
}

impl PartialOrd for SupportHeader {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for SupportHeader {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl SupportHeader {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        HEADERS.iter().find(|header| header.name == name)
    }

    /// The header whose [`SupportHeader::path`] is `relative`.
    pub(crate) fn from_path(relative: &Path) -> Option<&'static Self> {
        let (name, extension) = relative.strip_prefix(SUPPORT_DIRECTORY).ok()?.to_str()?.split_once('.')?;
        Self::named(name).filter(|header| header.extension == extension)
    }

    /// Whether an older release wrote the header file that contains `file_text`.
    pub(crate) fn is_outdated(file_text: &[u8]) -> bool {
        compare_release(file_text) == Some(Ordering::Less)
    }

    /// Whether a newer release wrote the header file that contains `file_text`.
    pub(crate) fn is_from_newer_release(file_text: &[u8]) -> bool {
        compare_release(file_text) == Some(Ordering::Greater)
    }

    pub(crate) fn list_with_dependencies(&'static self) -> Vec<&'static Self> {
        let mut list = Vec::new();
        self.add_with_dependencies(&mut list);
        list
    }

    /// Adds this header to `list`, after the siblings that it includes, unless it is there.
    pub(crate) fn add_with_dependencies(&'static self, list: &mut Vec<&'static Self>) {
        if !list.contains(&self) {
            self.siblings
                .iter()
                .filter_map(|name| Self::named(name))
                .for_each(|header| header.add_with_dependencies(list));
            list.push(self);
        }
    }

    /// The lines to paste into a file that has the siblings already.
    pub(crate) fn own_lines(&self) -> impl Iterator<Item = &'static str> {
        self.text.lines().filter(|line| !line.starts_with("#include \"") && !line.starts_with("include("))
    }

    /// The header's path from the root of a translated tree.
    pub fn path(&self) -> String {
        format!("{SUPPORT_DIRECTORY}/{}.{}", self.name, self.extension)
    }

    /// The header as a file, with the version of this release, and marked so that it is not translated.
    pub fn file_text(&self) -> String {
        let comment = if self.extension == "h" { "//" } else { "#" };
        format!("{comment} {SUPPRESSION_LINE}\n{comment} {VERSION_PREFIX}{RELEASE}\n{}", self.text)
    }
}

/// Compares the release that wrote `file_text` with this one. `None` if hipify-rs did not write it.
fn compare_release(file_text: &[u8]) -> Option<Ordering> {
    let parse_version = |version: &[u8]| -> Vec<u32> {
        version.trim().split_str(".").map_while(|number| number.to_str().ok()?.parse().ok()).collect()
    };
    match file_text
        .lines()
        .find_map(|line| line.trim_start_with(|it| "/# ".contains(it)).strip_prefix(VERSION_PREFIX.as_bytes()))
    {
        Some(version) => Some(parse_version(version).cmp(&parse_version(RELEASE.as_bytes()))),
        None if file_text.lines().any(|line| line.trim().ends_with_str(SUPPRESSION_LINE)) => Some(Ordering::Less),
        None => None,
    }
}
