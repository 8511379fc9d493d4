//! Which support headers a tree lacks, or has from an older release.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::directory::{is_inside, read_regular_file};
use crate::mappings::{SUPPORT_DIRECTORY, SupportHeader};

pub struct SupportUpdate {
    pub header: &'static SupportHeader,
    /// The outdated file. `None` if the header is missing.
    pub old_text: Option<Vec<u8>>,
}

/// The headers to write so that `tree` has the `required` ones, and no header of an older release.
pub fn list_support_updates(
    tree: &Path,
    required: impl IntoIterator<Item = &'static SupportHeader>,
) -> Vec<SupportUpdate> {
    let mut missing_candidates: BTreeSet<&SupportHeader> = required.into_iter().collect();
    let mut updates = Vec::new();
    if is_inside(tree, Path::new(SUPPORT_DIRECTORY)) {
        for entry in fs::read_dir(tree.join(SUPPORT_DIRECTORY)).into_iter().flatten().flatten() {
            if let Some(header) = SupportHeader::from_path(&Path::new(SUPPORT_DIRECTORY).join(entry.file_name()))
                && let Some(text) = read_regular_file(&entry.path())
                && SupportHeader::is_outdated(&text)
            {
                missing_candidates.extend(header.list_with_dependencies());
                updates.push(SupportUpdate { header, old_text: Some(text) });
            }
        }
    }
    let missing = missing_candidates.into_iter().filter(|header| tree.join(header.path()).symlink_metadata().is_err());
    updates.extend(missing.map(|header| SupportUpdate { header, old_text: None }));
    updates.sort_by_key(|update| update.header);
    updates
}
