//! One entry of a tree, and what is to be done with it.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{At, Error};
use crate::build_files::Kind;
use crate::config::Scope;
use crate::engine::{MAX_FILE_BYTES, Refusal};
use crate::mappings::SUPPORT_DIRECTORY;
use crate::options::Options;
use crate::semantic::Language;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Source(Language),
    Build,
    /// Copied as it is: data, documents and excluded files.
    Other,
    Directory,
    /// A symbolic link that stays one.
    Link {
        /// The target that a copy gets.
        target: PathBuf,
        /// The target has a new name.
        follows_rename: bool,
    },
    /// Outside the given paths, but included by a file inside them.
    Context,
}

impl Role {
    pub fn of(path: &Path) -> Self {
        match detect_language(path) {
            _ if detect_build_kind(path).is_some() => Self::Build,
            Some(language) => Self::Source(language),
            None => Self::Other,
        }
    }
}

pub fn detect_build_kind(path: &Path) -> Option<Kind> {
    // CMake regenerates the contents of `CMakeFiles`, and hipify-rs those of its support directory.
    let kind = Kind::of(&path.file_name()?.to_string_lossy())?;
    (!path.iter().any(|part| part == "CMakeFiles" || part == SUPPORT_DIRECTORY)).then_some(kind)
}

pub fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

pub fn detect_language(path: &Path) -> Option<Language> {
    // macOS stores a file's attributes in a binary `._` file.
    if path.file_name()?.as_encoded_bytes().starts_with(b"._") {
        return None;
    }
    let extension = path.extension().and_then(OsStr::to_str)?;
    Some(match extension.to_ascii_lowercase().as_str() {
        "cu" | "hip" => Language::Cuda,
        "c" if extension == "c" => Language::C,
        "c" | "cc" | "cpp" | "cxx" | "c++" => Language::Cpp,
        "cuh" | "h" | "hh" | "hpp" | "hxx" | "h++" | "inc" | "inl" | "ipp" | "tpp" | "tcc" | "txx" | "cuinc" => {
            Language::Header
        }
        // A template that the build fills in.
        "in" => return detect_language(Path::new(path.file_stem()?)),
        _ => return None,
    })
}

/// Returns the language of a file that is known to be a source, such as `main.cpp.gpu`, whatever its extension.
pub fn detect_declared_language(path: &Path) -> Language {
    let is_cuda = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("cuda"));
    let inner_language = path.file_stem().and_then(|stem| detect_language(Path::new(stem)));
    inner_language.unwrap_or(if is_cuda { Language::Cuda } else { Language::Header })
}

/// A file as it was read.
#[derive(Clone, Debug)]
pub struct Contents {
    pub bytes: Vec<u8>,
    pub metadata: Metadata,
}

/// A file of known length takes one system call. Of a pipe, one byte more than the limit on sources is read.
pub fn read_whole(mut file: File, metadata: &Metadata) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; metadata.len() as usize];
    match metadata.is_file() && !bytes.is_empty() {
        true => file.read_exact(&mut bytes)?,
        false => {
            bytes.clear();
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        }
    }
    Ok(bytes)
}

/// A file of a [`Project`](super::Project).
#[derive(Clone, Debug)]
pub struct ProjectFile {
    /// The path as the user would type it.
    pub path: PathBuf,
    /// The path inside the directory that was given; for a file given by itself, its name.
    pub relative: PathBuf,
    /// Absolute, with no `.` or `..`: what includes are resolved against.
    pub(crate) location: PathBuf,
    /// Which of the selection's paths it is under.
    pub(crate) root: usize,
    pub(crate) role: Role,
    /// Found in a directory, so it shares that tree's support headers.
    pub(crate) in_tree: bool,
    /// Left out by `--exclude` or `--include`.
    pub(crate) excluded: bool,
    /// Gets a `.hip` name.
    pub(crate) renamed: bool,
    /// A source's length, once it is scanned.
    pub(crate) size: usize,
    /// What a pipe gave, since it can be read only once.
    pub(crate) piped: Option<Arc<Contents>>,
    /// The configuration files that apply to it.
    pub(crate) scope: Option<Arc<Scope>>,
}

impl ProjectFile {
    /// Creates an entry for a file that is not part of a tree.
    pub(crate) fn new(path: PathBuf, location: PathBuf, root: usize, role: Role) -> Self {
        Self {
            relative: path.file_name().map_or_default(PathBuf::from),
            path,
            location,
            root,
            role,
            in_tree: false,
            excluded: false,
            renamed: false,
            size: 0,
            piped: None,
            scope: None,
        }
    }

    /// Returns the options of the enclosing nested `hipify.toml`, or else `run_options`.
    pub(crate) fn get_options<'o>(&'o self, run_options: &'o Options) -> &'o Options {
        self.scope.as_ref().and_then(|scope| scope.options.as_ref()).unwrap_or(run_options)
    }

    pub(crate) fn is_translated(&self) -> bool {
        matches!(self.role, Role::Source(_) | Role::Build)
    }

    /// One of this file's paths, with the name that it has after translation.
    pub(crate) fn new_name<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        if self.renamed { path.with_extension("hip").into() } else { path.into() }
    }

    pub(crate) fn read(&self) -> Result<Contents, Error> {
        if let Some(piped) = &self.piped {
            return Ok(piped.as_ref().clone());
        }
        let file = File::open(&self.path).at(&self.path)?;
        let metadata = file.metadata().at(&self.path)?;
        if metadata.len() > MAX_FILE_BYTES {
            return Err(Error::new(&self.path, Refusal::TooLarge));
        }
        let bytes = read_whole(file, &metadata).at(&self.path)?;
        Ok(Contents { bytes, metadata })
    }
}
