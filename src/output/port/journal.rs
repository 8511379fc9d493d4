//! The write-ahead log of a port. Each change to a file is logged before it is made, and the log is deleted once the
//! state is saved, so the output of an interrupted run is never mistaken for a hand edit.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::content::FileDigest;
use super::state::{JOURNAL_FILE, Record, State, get_upstream_path};
use crate::output::directory::{is_walkable, open_regular_file, read_regular_file};
use crate::output::{STATE_DIRECTORY, platform};
use crate::project::{At, Error};

/// Paths are relative to the port, with `/` as the separator.
#[derive(Serialize, Deserialize)]
pub enum Entry<'a> {
    Write {
        path: &'a [u8],
        /// The write goes to `PATH.upstream`.
        is_upstream_copy: bool,
        /// The digest of the file before the write. If the file still has it, the write did not happen.
        old_digest: Option<u64>,
        record: Record,
        base: Option<&'a [u8]>,
    },
    Remove {
        path: &'a [u8],
    },
    Rename {
        old_path: &'a [u8],
        new_path: &'a [u8],
    },
}

pub struct Journal {
    path: PathBuf,
    /// The file, once it is open, and the length of its complete entries.
    writer: Mutex<(Option<File>, u64)>,
}

impl Journal {
    /// Applies to `state` the changes that interrupted runs made to the port in `root`.
    pub fn replay(root: &Path, state: &mut State) -> Self {
        let path = root.join(STATE_DIRECTORY).join(JOURNAL_FILE);
        let bytes = read_regular_file(&path).unwrap_or_default();
        let mut remaining = &bytes[..];
        while let Ok((entry, rest)) = postcard::take_from_bytes(remaining) {
            apply_entry(root, entry, state);
            remaining = rest;
        }
        Self { path, writer: Mutex::new((None, (bytes.len() - remaining.len()) as u64)) }
    }

    pub fn append_entry(&self, entry: &Entry<'_>) -> Result<(), Error> {
        let bytes = postcard::to_allocvec(entry).at(&self.path)?;
        self.append_bytes(&bytes).at(&self.path)
    }

    fn append_bytes(&self, bytes: &[u8]) -> io::Result<()> {
        let (open_file, length) = &mut *self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file = match open_file.take() {
            Some(file) => file,
            None => {
                // Entries contain merge bases, which may be private.
                let mut options = platform::create_private_options();
                // Truncation removes an incomplete entry.
                open_regular_file(&self.path, options.write(true))?.set_len(*length)?;
                open_regular_file(&self.path, options.append(true))?
            }
        };
        file.write_all(bytes)?;
        *length += bytes.len() as u64;
        *open_file = Some(file);
        Ok(())
    }
}

/// `None` if the change did not happen.
fn apply_entry(root: &Path, entry: Entry<'_>, state: &mut State) -> Option<()> {
    let parse_path = |path: &[u8]| path.to_path().ok().filter(|path| is_walkable(path)).map(PathBuf::from);
    let parse_missing_path = |path| parse_path(path).filter(|path| root.join(path).symlink_metadata().is_err());
    match entry {
        Entry::Write { path, is_upstream_copy, old_digest, record, base } => {
            let relative = parse_path(path)?;
            let path = if is_upstream_copy { get_upstream_path(&root.join(&relative)) } else { root.join(&relative) };
            let digest = path
                .symlink_metadata()
                .and_then(|metadata| FileDigest::read_from_disk(&path, &metadata))
                .ok()
                .flatten();
            if digest.map(|digest| digest.digest) == old_digest {
                return None;
            }
            state.insert_record(relative, record, base);
        }
        Entry::Remove { path } => drop(state.records.remove(&parse_missing_path(path)?)),
        Entry::Rename { old_path, new_path } => {
            state.rename_record(&parse_missing_path(old_path)?, parse_path(new_path)?)
        }
    }
    Some(())
}
