//! The edits that were made in a port by hand.

use std::path::{Path, PathBuf};

use super::content::FileDigest;
use super::state::{State, is_port};
use super::update::{open_conflict, read_text};
use crate::output::STATE_DIRECTORY;
use crate::project::walk::Walker;
use crate::project::{At, Error, map_in_parallel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditKind {
    Modified,
    Deleted,
    Added,
    Conflicted,
}

pub struct HandEdit {
    pub relative: PathBuf,
    pub kind: EditKind,
    /// The last translation and the current text, with `None` inside for a missing file. `None` if either is no text.
    pub texts: Option<[Option<Vec<u8>>; 2]>,
}

fn find_edit(directory: &Path, state: &State, relative: &Path) -> Result<Option<HandEdit>, Error> {
    let (path, record) = (directory.join(relative), &state.records[relative]);
    let kind = match path.symlink_metadata() {
        _ if record.is_conflicted && open_conflict(&path).is_some() => EditKind::Conflicted,
        Err(_) => EditKind::Deleted,
        Ok(metadata) => match FileDigest::read_from_disk(&path, &metadata).at(&path)? {
            Some(digest) if digest.has_same_content(record.digest) => return Ok(None),
            _ => EditKind::Modified,
        },
    };
    let (base, current) = (state.base(record), read_text(&path));
    let texts = (base.is_some() && (current.is_some() || kind == EditKind::Deleted)).then_some([base, current]);
    Ok(Some(HandEdit { relative: relative.into(), kind, texts }))
}

/// Returns the edits in the port at `directory`, sorted by path. An added file counts if it is text that git does not
/// ignore.
pub fn list_hand_edits(directory: &Path) -> Result<Vec<HandEdit>, Error> {
    if !is_port(directory) {
        return Err(Error::new(directory, format!("is not a port: it has no {STATE_DIRECTORY}/state")));
    }
    let state = State::read(&directory.join(STATE_DIRECTORY))?;
    let recorded_paths: Vec<&PathBuf> = state.records.keys().collect();
    let edits = map_in_parallel(&recorded_paths, |relative| find_edit(directory, &state, relative));
    let mut edits = edits.into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()?;
    let mut walker = Walker::default();
    walker.walk(directory, |entry| {
        let is_candidate = !entry.is_ignored && !state.records.contains_key(&entry.relative_path);
        if let Some(text) = is_candidate.then(|| read_text(&entry.location)).flatten() {
            let texts = Some([None, Some(text)]);
            edits.push(HandEdit { relative: entry.relative_path.clone(), kind: EditKind::Added, texts });
        }
        // CMake marks its build directories with this file.
        Ok(entry.file_type.is_dir() && !entry.is_ignored && !entry.location.join("CMakeCache.txt").exists())
    })?;
    walker.errors.pop().map_or(Ok(()), Err)?;
    edits.sort_by(|one, other| one.relative.cmp(&other.relative));
    Ok(edits)
}
