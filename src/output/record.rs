//! The content hashes of the files that hipify-rs wrote in a directory, stored in its `.hipify` subdirectory.
//!
//! ```text
//! 5f0c3a9be1d27a40 kernel.hip
//! ```
//!
//! A line is appended before its file is replaced, so an interrupted run leaves no unrecorded output, and parallel
//! processes can share a record. A lost line only causes a needless backup.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::digest::hash_content;
use super::directory::{create_inside, is_inside, is_walkable, lock_file, open_regular_file, read_regular_file};
use super::markers::STATE_DIRECTORY;
use crate::project::paths::to_forward_slashes;
use crate::project::{At, Error};

const GITIGNORE: &str = ".gitignore";
/// The length of a line before its path.
const PREFIX_LENGTH: usize = "0123456789abcdef ".len();
/// Compaction keeps this many lines per path: the file on disk, and the file that is about to replace it.
const RETAINED_LINES_PER_PATH: usize = 2;
const MAX_LINES_PER_PATH: usize = 4;

pub struct HashRecord {
    root: PathBuf,
    path: PathBuf,
    /// The record when it was read.
    text: Vec<u8>,
    /// The hashes of the last two lines of each path, newest first, by the hash of the path.
    recent_lines: FxHashMap<u64, [u64; RETAINED_LINES_PER_PATH]>,
}

fn split_lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').filter(|line| line.len() > PREFIX_LENGTH)
}

fn hash_path(line: &[u8]) -> u64 {
    xxh3_64(&line[PREFIX_LENGTH..])
}

fn format_line(relative: &Path, bytes: &[u8]) -> Vec<u8> {
    format!("{:016x} {}", hash_content(bytes), to_forward_slashes(relative).escape_bytes()).into()
}

impl HashRecord {
    /// Reads `root/.hipify/name`. A missing record is empty.
    pub fn read(root: &Path, name: &str) -> Self {
        let path = root.join(STATE_DIRECTORY).join(name);
        let mut record = Self { root: root.into(), path, text: Vec::new(), recent_lines: FxHashMap::default() };
        if is_inside(root, Path::new(STATE_DIRECTORY)) {
            record.text = read_regular_file(&record.path).unwrap_or_default();
        }
        let mut line_count = 0;
        for line in split_lines(&record.text) {
            let recent = record.recent_lines.entry(hash_path(line)).or_default();
            *recent = [xxh3_64(line), recent[0]];
            line_count += 1;
        }
        if line_count > MAX_LINES_PER_PATH * record.recent_lines.len() {
            // A record that cannot be compacted is still valid.
            let _ = record.compact_file();
        }
        record
    }

    pub fn exists(&self) -> bool {
        self.path.is_file()
    }

    /// The directory and files that the first [`HashRecord::add_file`] creates, parents first.
    pub fn list_own_paths(&self) -> [PathBuf; 3] {
        [self.root.join(STATE_DIRECTORY), self.path.with_file_name(GITIGNORE), self.path.clone()]
    }

    /// The recorded paths that lie below the root.
    pub fn list_paths(&self) -> FxHashSet<PathBuf> {
        let parse = |line: &[u8]| Vec::unescape_bytes(line[PREFIX_LENGTH..].to_str().ok()?).into_path_buf().ok();
        split_lines(&self.text).filter_map(parse).filter(|path| is_walkable(path)).collect()
    }

    /// 0 if `line` is the latest line of its path, and 1 if it is the one before.
    fn find_age(&self, line: &[u8]) -> Option<usize> {
        self.recent_lines.get(&hash_path(line))?.iter().position(|hash| *hash == xxh3_64(line))
    }

    /// Whether hipify-rs wrote `bytes` to `relative`.
    pub fn contains_file(&self, relative: &Path, bytes: &[u8]) -> bool {
        self.find_age(&format_line(relative, bytes)).is_some()
    }

    /// Whether `bytes` are the last content that hipify-rs wrote to `relative`.
    pub fn is_latest(&self, relative: &Path, bytes: &[u8]) -> bool {
        self.find_age(&format_line(relative, bytes)) == Some(0)
    }

    pub fn add_file(&self, relative: &Path, bytes: &[u8]) -> Result<(), Error> {
        let line = format_line(relative, bytes);
        if self.find_age(&line) == Some(0) {
            return Ok(());
        }
        // A full disk may have truncated the last line.
        let separator: &[u8] = if self.text.last().is_none_or(|byte| *byte == b'\n') { b"" } else { b"\n" };
        self.open_file()?.write_all(&[separator, &line, b"\n"].concat()).at(&self.path)
    }

    /// Opens and locks the record, and creates it if it is missing.
    pub fn open_file(&self) -> Result<File, Error> {
        if !is_inside(&self.root, Path::new(STATE_DIRECTORY)) {
            create_state_directory(&self.root)?;
        }
        open_regular_file(&self.path, File::options().read(true).append(true)).inspect(lock_file).at(&self.path)
    }

    fn compact_file(&self) -> Result<(), Error> {
        let (mut file, mut text) = (self.open_file()?, Vec::new());
        file.rewind().and_then(|()| file.read_to_end(&mut text)).at(&self.path)?;
        let mut line_counts: FxHashMap<u64, usize> = FxHashMap::default();
        let mut retained = Vec::new();
        for line in split_lines(&text).rev() {
            let line_count = line_counts.entry(hash_path(line)).or_default();
            *line_count += 1;
            if *line_count <= RETAINED_LINES_PER_PATH {
                retained.extend([b"\n", line]);
            }
        }
        retained.reverse();
        // In place, since other processes wait for the lock of this inode.
        fs::write(&self.path, retained.concat()).at(&self.path)
    }
}

/// Creates `root/.hipify`, hidden from git.
fn create_state_directory(root: &Path) -> Result<(), Error> {
    create_inside(root, Path::new(STATE_DIRECTORY))?;
    // This fails if another process has just created the file.
    let _ = File::create_new(root.join(STATE_DIRECTORY).join(GITIGNORE)).and_then(|mut file| file.write_all(b"*\n"));
    Ok(())
}
