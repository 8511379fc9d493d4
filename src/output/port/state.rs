//! The port's memory of its last translation: a list of files, and packs that hold their texts for merging.
//!
//! ```text
//! hipify-rs port state 1
//! file 5f0c3a9be1d27a40 70313 - logo.png
//! exec 0b7e61c2aa90f3d8 412 text run.sh
//! file c41d0e8873b5a216 1930 text,conflict src/main.cu
//! pack 9a3f5d7c01e2b864
//! file 77d1c05e3a9b4f12 96 text,private src/key.h
//! pack 41be07c9d2f3a655
//! ```
//!
//! A pack is the texts of the `text` lines since the pack before it, concatenated. Private texts have packs of
//! their own, which only the owner can read. Nothing here depends on the time, the machine or the number of threads.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, ErrorKind, IoSlice, Read, Seek, SeekFrom, Write as _};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::content::{FileDigest, Kind};
use crate::output::directory::is_walkable;
use crate::output::{STATE_DIRECTORY, TEMPORARY_PREFIX, atomic, platform};
use crate::project::paths::{to_forward_slashes, with_suffix};
use crate::project::{At, Error};

pub const OPTIONS_FILE: &str = "options.toml";
pub const LIST: &str = "state";
pub const JOURNAL_FILE: &str = "journal";
/// The suffix of upstream's version of a file whose conflict cannot be marked inline.
const UPSTREAM_SUFFIX: &str = ".upstream";
const HEADER: &str = "hipify-rs port state ";
const VERSION: &str = "1";
const PACK_EXTENSION: &str = ".base";
/// Packs end where a path's hash says, about this far apart, so a change upstream rewrites only its own pack.
const USUAL_PACK_BYTES: u64 = 1 << 20;
const KINDS: [(Kind, &str); 3] = [(Kind::File, "file"), (Kind::Executable, "exec"), (Kind::Link, "link")];

/// Git must store the state as it is, whatever the directories above say.
const GIT_FILES: [(&str, &str); 2] = [
    (".gitattributes", "* -text -ident linguist-generated\n*.base -diff\n"),
    (".gitignore", "/*\n!/.gitattributes\n!/.gitignore\n!/options.toml\n!/state\n!/*.base\n"),
];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Record {
    pub digest: FileDigest,
    pub is_conflicted: bool,
    /// Some user may be unable to read upstream's file.
    pub is_private: bool,
    /// The digest of the pack that contains the text, and the offset in it.
    #[serde(skip)]
    base: Option<(u64, u64)>,
}

impl Record {
    pub fn new(digest: FileDigest, is_private: bool) -> Self {
        Self { digest, is_conflicted: false, is_private, base: None }
    }

    pub fn with_conflict(self, is_conflicted: bool) -> Self {
        Self { is_conflicted, ..self }
    }
}

#[derive(Default)]
pub struct State {
    directory: PathBuf,
    pub records: FxHashMap<PathBuf, Record>,
    /// The texts that the journal supplied, by digest and length.
    journal_bases: FxHashMap<(u64, u64), Vec<u8>>,
}

impl State {
    pub fn read(directory: &Path) -> Result<Self, Error> {
        let (mut state, path) = (Self { directory: directory.into(), ..Self::default() }, directory.join(LIST));
        let list = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(state),
            Ok(found) if !found.is_file() => Vec::new(),
            _ => fs::read(&path).at(&path)?,
        };
        let list = list.to_str_lossy();
        let damaged = |line: usize| {
            let advice = "restore it from version control, or delete it and keep the port's files as your own";
            Error::new(&path, format!("line {line} is damaged; {advice}"))
        };
        let mut lines = list.trim_start_matches('\u{FEFF}').lines();
        match lines.next().and_then(|line| line.strip_prefix(HEADER)) {
            Some(VERSION) => {}
            Some(version) => {
                return Err(Error::new(path, format!("has version {version}, which needs a newer hipify-rs")));
            }
            None => return Err(damaged(1)),
        }
        let mut waiting = Vec::new();
        for (line, number) in lines.zip(2..) {
            state.add_line(line, &mut waiting).ok_or_else(|| damaged(number))?;
        }
        Ok(state)
    }

    /// `waiting` contains the paths whose pack has not been named yet.
    fn add_line(&mut self, line: &str, waiting: &mut Vec<PathBuf>) -> Option<()> {
        let mut words = line.split(' ');
        let (kind, digest) = (words.next()?, u64::from_str_radix(words.next()?, 16).ok()?);
        if kind == "pack" {
            let mut offset = 0_u64;
            for path in waiting.drain(..) {
                let record = self.records.get_mut(&path)?;
                record.base = Some((digest, offset));
                offset = offset.checked_add(record.digest.length)?;
            }
            return Some(());
        }
        let kind = KINDS.iter().find(|(_, name)| *name == kind)?.0;
        let (length, flags, path) = (words.next()?.parse().ok()?, words.next()?, parse_path(words.next()?)?);
        waiting.extend(flags.contains("text").then(|| path.clone()));
        let record = Record::new(FileDigest { kind, digest, length }, flags.contains("private"));
        let record = record.with_conflict(flags.contains("conflict"));
        self.records.insert(path, record);
        Some(())
    }

    pub fn insert_record(&mut self, relative: PathBuf, record: Record, base: Option<&[u8]>) {
        if let Some(base) = base {
            self.journal_bases.insert((record.digest.digest, record.digest.length), base.into());
        }
        self.records.insert(relative, record);
    }

    pub fn rename_record(&mut self, old_path: &Path, new_path: PathBuf) {
        if let Some(record) = self.records.remove(old_path) {
            self.records.insert(new_path, record);
        }
    }

    /// The last translation of a file, if it was kept and is whole.
    pub fn base(&self, record: &Record) -> Option<Vec<u8>> {
        let Some((pack, offset)) = record.base else {
            return self.journal_bases.get(&(record.digest.digest, record.digest.length)).cloned();
        };
        let path = Some(self.directory.join(get_pack_name(pack))).filter(|path| path.is_file())?;
        let (mut file, mut text) = (File::open(path).ok()?, Vec::new());
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.take(record.digest.length).read_to_end(&mut text)).ok()?;
        (FileDigest::from_bytes(record.digest.kind, &text) == record.digest).then_some(text)
    }
}

/// Whether `-o` wrote this directory.
pub fn is_port(directory: &Path) -> bool {
    directory.join(STATE_DIRECTORY).join(LIST).is_file()
}

/// Returns the relative paths in the state of the port at `directory`, or none if it has no readable state.
pub fn list_port_files(directory: &Path) -> Vec<PathBuf> {
    State::read(&directory.join(STATE_DIRECTORY)).map_or_default(|state| state.records.into_keys().collect())
}

/// Returns the path of upstream's version of the file at `path`.
pub fn get_upstream_path(path: &Path) -> PathBuf {
    with_suffix(path, UPSTREAM_SUFFIX)
}

fn get_pack_name(digest: u64) -> String {
    format!("{digest:016x}{PACK_EXTENSION}")
}

fn parse_path(word: &str) -> Option<PathBuf> {
    Vec::unescape_bytes(word).into_path_buf().ok().filter(|path| is_walkable(path))
}

fn show_path(path: &Path) -> String {
    to_forward_slashes(path).escape_bytes().to_string()
}

/// Writes the parts without concatenating them in memory.
fn write_joined(file: &mut File, texts: &[Vec<u8>]) -> io::Result<()> {
    let mut slices: Vec<_> = texts.iter().filter(|text| !text.is_empty()).map(|text| IoSlice::new(text)).collect();
    let mut left = &mut slices[..];
    while !left.is_empty() {
        match file.write_vectored(left)? {
            0 => return Err(ErrorKind::WriteZero.into()),
            written => IoSlice::advance_slices(&mut left, written),
        }
    }
    Ok(())
}

fn write_pack(path: &Path, texts: &[Vec<u8>], is_private: bool) -> io::Result<()> {
    let mut options = if is_private { platform::create_private_options() } else { File::options() };
    let mut temporary = atomic::create_sibling(path, |path| options.write(true).create_new(true).open(path))?;
    write_joined(temporary.as_file_mut(), texts)?;
    temporary.persist(path)?;
    Ok(())
}

/// The state that a run leaves. The old one stays whole until [`NextState::save`].
pub struct NextState {
    directory: PathBuf,
    list: String,
    /// The texts of the pack that is being filled.
    pack: Vec<Vec<u8>>,
    pack_digest: Xxh3Default,
    is_pack_private: bool,
    packs: Vec<OsString>,
    failure: Option<Error>,
}

impl NextState {
    pub fn new(directory: &Path) -> Self {
        let (list, (pack, pack_digest, packs, failure)) = (format!("{HEADER}{VERSION}\n"), Default::default());
        Self { directory: directory.into(), list, pack, pack_digest, is_pack_private: false, packs, failure }
    }

    pub fn add(&mut self, path: &Path, record: Record, text: Option<Vec<u8>>) {
        if text.is_some() && record.is_private != self.is_pack_private {
            self.close_pack();
            self.is_pack_private = record.is_private;
        }
        let FileDigest { kind, digest, length } = record.digest;
        let kind = KINDS.iter().find(|(known, _)| *known == kind).map_or("", |(_, name)| name);
        let flags = [(text.is_some(), "text"), (record.is_conflicted, "conflict"), (record.is_private, "private")];
        let flags: Vec<&str> = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name).collect();
        let flags = if flags.is_empty() { "-".into() } else { flags.join(",") };
        let path = show_path(path);
        let _ = writeln!(self.list, "{kind} {digest:016x} {length} {flags} {path}");
        if let Some(text) = text {
            self.pack.push(text);
            self.pack_digest.update([digest, length].map(u64::to_le_bytes).as_flattened());
            if xxh3_64(path.as_bytes()) % USUAL_PACK_BYTES < length {
                self.close_pack();
            }
        }
    }

    fn close_pack(&mut self) {
        let pack = std::mem::take(&mut self.pack);
        if pack.is_empty() {
            return;
        }
        let digest = std::mem::take(&mut self.pack_digest).digest() ^ u64::from(self.is_pack_private);
        let _ = writeln!(self.list, "pack {digest:016x}");
        let (path, length) =
            (self.directory.join(get_pack_name(digest)), pack.iter().map(Vec::len).sum::<usize>() as u64);
        // A checkout makes a private pack readable again.
        let is_current = path.symlink_metadata().is_ok_and(|metadata| {
            let is_exposed = self.is_pack_private && platform::is_shared(&metadata.permissions());
            metadata.is_file() && metadata.len() == length && !is_exposed
        });
        if !is_current && self.failure.is_none() {
            self.failure = write_pack(&path, &pack, self.is_pack_private).at(&path).err();
        }
        self.packs.push(get_pack_name(digest).into());
    }

    /// `options` is the text of the options file, which is removed if that is empty.
    pub fn save(mut self, options: &str) -> Result<(), Error> {
        self.close_pack();
        self.failure.map_or(Ok(()), Err)?;
        for (name, text) in GIT_FILES.into_iter().chain([(LIST, self.list.as_str()), (OPTIONS_FILE, options)]) {
            let path = self.directory.join(name);
            if text.is_empty() {
                atomic::ignore_not_found(fs::remove_file(&path)).at(&path)?;
            } else if !path.symlink_metadata().is_ok_and(|found| atomic::has_content(&path, &found, text.as_bytes())) {
                atomic::replace_file(&path, text.as_bytes(), None).at(&path)?;
            }
        }
        self.packs.sort_unstable();
        for entry in fs::read_dir(&self.directory).at(&self.directory)?.flatten() {
            let name = entry.file_name();
            let is_old_pack =
                name.as_encoded_bytes().ends_with_str(PACK_EXTENSION) && self.packs.binary_search(&name).is_err();
            if is_old_pack || name == JOURNAL_FILE || name.as_encoded_bytes().starts_with_str(TEMPORARY_PREFIX) {
                fs::remove_file(entry.path()).at(&entry.path())?;
            }
        }
        Ok(())
    }
}
