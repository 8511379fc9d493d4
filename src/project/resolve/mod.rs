//! Finds the project's file that an `#include` names, with no build flags to go by.

mod include_directories;

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::compile_commands::{Database, SearchPath};
use super::file::Role;
use super::paths::{ends_with, joined};
use super::{ProjectFile, Selection};
use crate::semantic::IncludeLine;
pub use include_directories::{canonicalize_include_directories, canonicalize_include_directory, is_toolkit_directory};

/// More files of one name than this are not searched for the nearest.
const MAX_CANDIDATES: usize = 4096;

pub enum Target {
    Known(usize),
    /// On disk, but not among the project's files yet.
    New(PathBuf),
}

/// A header's name in an `#include`.
#[derive(Clone, Copy)]
pub struct IncludeRequest<'a> {
    pub path: &'a [u8],
    pub quoted: bool,
    /// CUDA, HIP or the C library has a header of this name.
    pub is_well_known: bool,
}

impl<'a> From<&'a IncludeLine> for IncludeRequest<'a> {
    fn from(line: &'a IncludeLine) -> Self {
        Self {
            path: &line.path,
            quoted: line.quoted,
            is_well_known: line.is_toolkit_header || line.is_known_system_header(),
        }
    }
}

/// The directory that a file's last include started with. Most start alike, and lead nowhere from the file's own
/// directory.
#[derive(Default)]
struct Subdirectory {
    name: OsString,
    exists: bool,
}

impl Subdirectory {
    fn may_hold(&mut self, directory: &Path, written: &Path) -> bool {
        let mut parts = written.components();
        let (Some(Component::Normal(name)), Some(Component::Normal(_))) = (parts.next(), parts.next()) else {
            return true;
        };
        if name != self.name {
            *self = Self { name: name.into(), exists: directory.join(name).is_dir() };
        }
        self.exists
    }
}

#[derive(Default)]
pub struct Resolver {
    by_location: FxHashMap<OsString, usize>,
    /// By file name in lowercase.
    by_name: FxHashMap<OsString, Vec<usize>>,
    /// The canonical `-I` directories, which are searched first.
    flag_directories: Vec<PathBuf>,
    /// The other canonical include directories that apply to every file, which are searched last.
    config_directories: Vec<PathBuf>,
    database: Option<Arc<Database>>,
    /// By file index: the search path of the file's database entry, or that of its first includer.
    search_paths: FxHashMap<usize, Arc<SearchPath>>,
}

impl Resolver {
    pub fn for_selection(files: &[ProjectFile], selection: &Selection) -> Self {
        let mut resolver = Self::new(files, &selection.include_folders);
        if let Some(config) = &selection.config {
            let flag_directories = canonicalize_include_directories(&config.flags.include_folders);
            let is_flag = |directory: &mut PathBuf| flag_directories.contains(directory);
            resolver.flag_directories = resolver.config_directories.extract_if(.., is_flag).collect();
        }
        if let Some(database) = &selection.database {
            let get_entry =
                |(index, file): (usize, &ProjectFile)| Some((index, database.get_search_path(&file.location)?.clone()));
            resolver.search_paths = files.iter().enumerate().filter_map(get_entry).collect();
            resolver.database = Some(database.clone());
        }
        resolver
    }

    pub fn new(files: &[ProjectFile], include_directories: &[PathBuf]) -> Self {
        let mut resolver =
            Self { config_directories: canonicalize_include_directories(include_directories), ..Self::default() };
        for (index, file) in
            files.iter().enumerate().filter(|(_, file)| !matches!(file.role, Role::Directory | Role::Link { .. }))
        {
            resolver.by_location.insert(file.location.clone().into(), index);
            let name = file.location.file_name().unwrap_or_default().to_ascii_lowercase();
            resolver.by_name.entry(name).or_default().push(index);
        }
        resolver
    }

    /// The index of the file at `location`, which gets `next` if it has none yet.
    pub fn index_of(&mut self, location: &Path, next: usize) -> usize {
        *self.by_location.entry(location.into()).or_insert(next)
    }

    /// Whether there is a database, and it has no entry for the file at `index`.
    pub fn lacks_database_entry(&self, index: usize) -> bool {
        self.database.is_some() && !self.search_paths.contains_key(&index)
    }

    /// Gives `header` the search path of `includer`, unless it has one.
    pub fn inherit_search_path(&mut self, includer: usize, header: usize) {
        if let Some(search_path) = self.search_paths.get(&includer).cloned() {
            self.search_paths.entry(header).or_insert(search_path);
        }
    }

    /// Returns the include directories of the file at `index`, in search order.
    pub fn list_include_directories<'r>(
        &'r self,
        files: &'r [ProjectFile],
        index: usize,
        is_quoted: bool,
    ) -> impl Iterator<Item = &'r Path> {
        let entry_directories =
            self.search_paths.get(&index).into_iter().flat_map(move |path| path.list_directories(is_quoted));
        let nested_directories = files[index].scope.iter().flat_map(|scope| &scope.include_directories);
        let config_directories = nested_directories.chain(&self.config_directories).map(PathBuf::as_path);
        self.flag_directories.iter().map(PathBuf::as_path).chain(entry_directories).chain(config_directories)
    }

    /// For a file without a search path of its own, returns that of the nearest database entry.
    pub fn infer_search_path(&self, files: &[ProjectFile], index: usize) -> Option<&SearchPath> {
        if !self.lacks_database_entry(index) {
            return None;
        }
        Some(self.database.as_ref()?.infer_search_path(&files[index].location)?)
    }

    /// The target of each of a file's includes.
    pub fn resolve_all(&self, files: &[ProjectFile], includer: usize, lines: &[IncludeLine]) -> Vec<Option<Target>> {
        let mut subdirectory = Subdirectory::default();
        lines.iter().map(|line| self.search(files, includer, line.into(), &mut subdirectory)).collect()
    }

    pub fn resolve(&self, files: &[ProjectFile], includer: usize, line: IncludeRequest<'_>) -> Option<Target> {
        self.search(files, includer, line, &mut Subdirectory::default())
    }

    fn search(
        &self,
        files: &[ProjectFile],
        includer: usize,
        line: IncludeRequest<'_>,
        subdirectory: &mut Subdirectory,
    ) -> Option<Target> {
        let written: Cow<'_, [u8]> =
            if line.path.contains(&b'\\') { line.path.replace(b"\\", b"/").into() } else { line.path.into() };
        let written = written.to_path().ok()?;
        let directory = files[includer].location.parent()?;
        let sibling = (line.quoted && subdirectory.may_hold(directory, written)).then_some(directory);
        let searched = sibling.into_iter().chain(self.list_include_directories(files, includer, line.quoted));
        let found = searched.filter_map(|directory| self.at(joined(directory, written))).next();
        let is_match = |location: &Path| ends_with(location, written);
        let found = found.or_else(|| self.nearest(files, includer, written, line, is_match).map(Target::Known));
        let found = found.or_else(|| {
            let mut directories = self.infer_search_path(files, includer)?.list_directories(line.quoted);
            directories.find_map(|directory| self.at(joined(directory, written)))
        });
        let found = found.or_else(|| self.search_ignoring_case(files, includer, written, line).map(Target::Known));
        // A project's `cuda.h` that includes "cuda.h" means the toolkit's.
        found.filter(|target| !matches!(target, Target::Known(index) if *index == includer))
    }

    /// Resolves `written` as a case-insensitive file system does.
    fn search_ignoring_case(
        &self,
        files: &[ProjectFile],
        includer: usize,
        written: &Path,
        line: IncludeRequest<'_>,
    ) -> Option<usize> {
        let candidates = self.find_candidates(written)?;
        // `<cuda.h>` is the toolkit's header even if an include directory has a `Cuda.h`.
        if line.is_well_known && !line.quoted {
            return None;
        }
        let includer_directory = if line.quoted { files[includer].location.parent() } else { None };
        for directory in
            includer_directory.into_iter().chain(self.list_include_directories(files, includer, line.quoted))
        {
            let expected = joined(directory, written);
            let is_expected = |index: &&usize| files[**index].location.as_os_str().eq_ignore_ascii_case(&expected);
            if let Some(&index) = candidates.iter().find(is_expected) {
                return Some(index);
            }
        }
        let lowercase = |path: &Path| PathBuf::from(path.as_os_str().to_ascii_lowercase());
        let suffix = lowercase(written);
        self.nearest(files, includer, written, line, |location| ends_with(&lowercase(location), &suffix))
    }

    /// Returns the indices of the files that have the file name of `written`, in any letter case.
    fn find_candidates(&self, written: &Path) -> Option<&Vec<usize>> {
        self.by_name.get(&written.file_name()?.to_ascii_lowercase()).filter(|indices| indices.len() <= MAX_CANDIDATES)
    }

    fn at(&self, location: PathBuf) -> Option<Target> {
        let known = |location: &Path| self.by_location.get(location.as_os_str()).copied().map(Target::Known);
        known(&location).or_else(|| {
            let real = location.is_file().then(|| location.canonicalize())?.ok()?;
            known(&real).or(Some(Target::New(real)))
        })
    }

    /// The one file whose path satisfies `is_match` and starts most like the includer's.
    fn nearest(
        &self,
        files: &[ProjectFile],
        includer: usize,
        written: &Path,
        line: IncludeRequest<'_>,
        is_match: impl Fn(&Path) -> bool,
    ) -> Option<usize> {
        let from = &files[includer].location;
        let is_on_usual_path = |location: &Path| {
            let base = location.ancestors().nth(written.components().count()).unwrap_or(location);
            let is_include_directory = base.file_name().is_some_and(|name| name == "include" || name == "inc");
            from.starts_with(base)
                || (is_include_directory && base.parent().is_some_and(|project| from.starts_with(project)))
        };
        // A name such as <string.h> or "cuda.h" resolves to a project file only in a likely include directory.
        let is_plausible = |location: &Path| match (line.is_well_known, line.quoted) {
            (true, false) => false,
            (true, true) => is_on_usual_path(location),
            (false, _) => true,
        };
        let shared_length = |location: &Path| {
            let (one, other) = (location.as_os_str().as_encoded_bytes(), from.as_os_str().as_encoded_bytes());
            one.iter().zip(other).take_while(|(one, other)| one == other).count()
        };
        let candidates = self.find_candidates(written)?;
        let (mut best, mut best_length) = (None, 0);
        for &index in candidates {
            let location = &files[index].location;
            let length = shared_length(location);
            if length >= best_length && index != includer && is_match(location) && is_plausible(location) {
                (best, best_length) = ((length > best_length).then_some(index), length);
            }
        }
        best
    }
}
