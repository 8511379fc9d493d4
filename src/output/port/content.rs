//! The upstream content of one path of a port, and content comparison.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::mappings::SupportHeader;
use crate::output::digest::{hash_chunk, hash_content, is_text};
use crate::output::{Access, atomic, platform};
use crate::project::file::read_whole;
use crate::project::{At, Error, ProjectFile, Role, Translation};

/// A file that is only copied is held in memory, and can be merged, up to this size.
const SMALL_BYTES: u64 = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    File,
    Executable,
    Link,
}

impl Kind {
    fn of(permissions: Option<&Permissions>) -> Self {
        if permissions.is_some_and(platform::is_executable) { Self::Executable } else { Self::File }
    }
}

/// The recorded digest of a file or symlink.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDigest {
    pub kind: Kind,
    /// For text it leaves out carriage returns, which a checkout may add or drop.
    pub digest: u64,
    pub length: u64,
}

impl FileDigest {
    pub fn from_bytes(kind: Kind, bytes: &[u8]) -> Self {
        Self { kind, digest: hash_content(bytes), length: bytes.len() as u64 }
    }

    /// Reads `source` in chunks, and writes each to `copy`.
    fn from_stream(kind: Kind, source: &Path, copy: &mut impl Write) -> io::Result<Self> {
        let mut source = BufReader::with_capacity(SMALL_BYTES as usize, File::open(source)?);
        let (mut hasher, mut length, mut text) = (Xxh3Default::new(), 0, None);
        while let segment @ [_, ..] = source.fill_buf()? {
            hash_chunk(&mut hasher, segment, *text.get_or_insert_with(|| is_text(segment)));
            copy.write_all(segment)?;
            let taken = segment.len();
            source.consume(taken);
            length += taken as u64;
        }
        Ok(Self { kind, digest: hasher.digest(), length })
    }

    fn from_link(target: &Path) -> Self {
        Self::from_bytes(Kind::Link, target.as_os_str().as_encoded_bytes())
    }

    /// `None` for what is neither file nor link.
    pub fn read_from_disk(path: &Path, found: &Metadata) -> io::Result<Option<Self>> {
        if found.is_symlink() {
            return Ok(Some(Self::from_link(&fs::read_link(path)?)));
        }
        found
            .is_file()
            .then(|| Self::from_stream(Kind::of(Some(&found.permissions())), path, &mut io::sink()))
            .transpose()
    }

    /// The same but for line ends and permissions.
    pub fn has_same_content(self, other: Self) -> bool {
        self.digest == other.digest && (self.kind == Kind::Link) == (other.kind == Kind::Link)
    }

    pub fn has_the_same_bytes(self, other: Self) -> bool {
        self.has_same_content(other) && self.length == other.length
    }
}

enum Content {
    Bytes(Vec<u8>),
    /// Too large to hold, so it is read from this path each time.
    Large(PathBuf),
    Link(PathBuf),
}

/// The content of one path in a fresh translation.
pub struct UpstreamFile {
    pub relative: PathBuf,
    content: Content,
    pub access: Option<Access>,
    /// The support header whose current text replaces upstream's outdated copy.
    pub updated_header: Option<&'static SupportHeader>,
}

impl UpstreamFile {
    pub fn from_bytes(relative: PathBuf, bytes: Vec<u8>, access: Option<Access>) -> Self {
        let updated_header = match SupportHeader::from_path(&relative) {
            Some(header) if SupportHeader::is_outdated(&bytes) => Some(header),
            _ => None,
        };
        let bytes = updated_header.map_or(bytes, |header| header.file_text().into());
        Self { relative, content: Content::Bytes(bytes), access, updated_header }
    }

    pub fn from_translation(file: &ProjectFile, Translation { input, outcome, metadata }: Translation) -> Self {
        let (relative, access) = (file.new_name(&file.relative).into_owned(), Access::read(&file.path, &metadata));
        Self::from_bytes(relative, outcome.text.unwrap_or(input), Some(access))
    }

    pub fn copy_of(file: &ProjectFile) -> Result<Self, Error> {
        let relative = file.new_name(&file.relative).into_owned();
        if let Role::Link { target, .. } = &file.role {
            return Ok(Self { relative, content: Content::Link(target.clone()), access: None, updated_header: None });
        }
        let source = File::open(&file.path).at(&file.path)?;
        let found = source.metadata().at(&file.path)?;
        let content = if found.len() > SMALL_BYTES {
            Content::Large(file.path.clone())
        } else {
            Content::Bytes(read_whole(source, &found).at(&file.path)?)
        };
        Ok(Self { relative, content, access: Some(Access::read(&file.path, &found)), updated_header: None })
    }

    /// The bytes, if they can be merged.
    pub fn text(&self) -> Option<&[u8]> {
        match &self.content {
            Content::Bytes(bytes) if is_text(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn into_text(self) -> Option<Vec<u8>> {
        match self.content {
            Content::Bytes(bytes) if is_text(&bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn digest(&self) -> io::Result<FileDigest> {
        self.write_and_hash(&mut io::sink())
    }

    fn write_and_hash(&self, file: &mut impl Write) -> io::Result<FileDigest> {
        let kind = Kind::of(self.access.as_ref().map(|access| &access.permissions));
        match &self.content {
            Content::Bytes(bytes) => file.write_all(bytes).map(|()| FileDigest::from_bytes(kind, bytes)),
            Content::Large(source) => FileDigest::from_stream(kind, source, file),
            Content::Link(target) => Ok(FileDigest::from_link(target)),
        }
    }

    /// Writes a new file in the staging directory, which needs no temporary name.
    pub fn create(&self, path: &Path, maker: &platform::FileFactory) -> io::Result<FileDigest> {
        if let Content::Link(target) = &self.content {
            return platform::create_symlink(target, path).and_then(|()| self.digest());
        }
        let mut file = maker.create_file(path, self.access.as_ref(), None)?;
        self.write_and_hash(&mut file).inspect_err(|_| drop(fs::remove_file(path)))
    }

    /// Atomically replaces whatever is at `path`. `access` overrides upstream's. `before_rename` runs once only the
    /// rename is left to do.
    pub fn replace(
        &self,
        path: &Path,
        access: Option<&Access>,
        before_rename: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        match &self.content {
            Content::Link(target) => before_rename().and_then(|()| atomic::replace_link(path, target)),
            _ => atomic::replace_with(path, access.or(self.access.as_ref()), |file| {
                self.write_and_hash(file).and_then(|_| before_rename())
            }),
        }
    }
}
