//! Which files a call in hipify_torch's terms is about.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::project::file::detect_language;
use crate::project::paths::{joined, parent};
use crate::project::walk::{Entry, Walker};
use crate::project::{At, Error};

/// At the root of a project, these are searched only for the headers that its sources include.
const NOT_WALKED: [&str; 2] = ["build", "third_party"];

/// The arguments of hipify_torch's `hipify`, under their names there.
#[derive(Debug, serde::Deserialize)]
#[serde(default)]
pub struct Request {
    pub project_directory: PathBuf,
    /// Empty for the project's own directory.
    pub output_directory: PathBuf,
    pub header_include_dirs: Vec<PathBuf>,
    pub includes: Vec<String>,
    pub ignores: Vec<String>,
    pub extra_files: Vec<PathBuf>,
    pub extensions: Vec<String>,
    pub extra_extensions: Vec<String>,
    pub hipify_extra_files_only: bool,
    pub is_pytorch_extension: bool,
    pub custom_map_list: PathBuf,
    /// Not an argument of hipify_torch. `None` decides for each file.
    pub renames_only: Option<bool>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            project_directory: PathBuf::new(),
            output_directory: PathBuf::new(),
            header_include_dirs: Vec::new(),
            includes: vec!["*".into()],
            ignores: Vec::new(),
            extra_files: Vec::new(),
            extensions: [".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".in", ".hpp"].map(String::from).into(),
            extra_extensions: Vec::new(),
            hipify_extra_files_only: false,
            is_pytorch_extension: true,
            custom_map_list: PathBuf::new(),
            renames_only: None,
        }
    }
}

/// Patterns as Python's `fnmatch` reads them: `*` crosses directories, and braces are plain text.
fn pattern_set(patterns: &[String]) -> Result<GlobSet, Error> {
    let mut set = GlobSetBuilder::new();
    for written in patterns {
        let pattern = written.trim_start_matches("./").replace('{', "[{]").replace('}', "[}]");
        let glob = GlobBuilder::new(&pattern).backslash_escape(false).allow_unclosed_class(true).build();
        set.add(glob.map_err(|error| Error::new(written, error.kind()))?);
    }
    set.build().map_err(|error| Error::new(patterns.join(" "), error))
}

/// Absolute and without `..`, as Python's `abspath` gives it: callers look results up under that name.
pub fn absolute(path: &Path) -> Result<PathBuf, Error> {
    std::path::absolute(path).at(path).map(|path| joined(Path::new(""), &path))
}

pub struct Sources<'a> {
    request: &'a Request,
    pub project: PathBuf,
    pub output: PathBuf,
    includes: GlobSet,
    ignores: GlobSet,
}

impl<'a> Sources<'a> {
    pub fn new(request: &'a Request) -> Result<Self, Error> {
        let project = absolute(&request.project_directory)?;
        fs::read_dir(&project).at(&project)?;
        let is_own = request.output_directory.as_os_str().is_empty();
        let output = if is_own { project.clone() } else { absolute(&request.output_directory)? };
        Ok(Self {
            request,
            project,
            output,
            includes: pattern_set(&request.includes)?,
            ignores: pattern_set(&request.ignores)?,
        })
    }

    /// A pattern may name a file in the output directory, in the project's, or from the root of either.
    pub fn covers(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.output).or_else(|_| path.strip_prefix(&self.project)).unwrap_or(path);
        let names = [path, inside, &self.project.join(inside)];
        let matches = |set: &GlobSet| names.iter().any(|name| set.is_match(name));
        matches(&self.includes) && !matches(&self.ignores)
    }

    /// The files to start from, under `top`: the output directory, or the project's before it is copied.
    pub fn list(&self, root: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut files = Vec::new();
        if !self.request.hipify_extra_files_only {
            let is_source = |path: &PathBuf| {
                let mut extensions = self.request.extensions.iter().chain(&self.request.extra_extensions);
                extensions.any(|extension| path.as_os_str().as_encoded_bytes().ends_with(extension.as_bytes()))
            };
            let is_walked = |entry: &Entry| !NOT_WALKED.iter().any(|name| entry.relative_path == Path::new(name));
            // The build compiles generated sources too, so ignore rules do not apply.
            let paths = list_files(Walker::without_ignore_rules(), root, is_walked, |_| true)?;
            files.extend(paths.into_iter().filter(|path| is_source(path) && self.covers(path)));
        }
        for file in &self.request.extra_files {
            files.push(absolute(&root.join(file))?);
        }
        Ok(files)
    }
}

/// Lists the files to copy from `project` to `output`. The build needs every C or C++ source, but no other file that
/// git ignores or that is behind a symlink to the outside.
pub(super) fn list_files_to_copy(project: &Path, output: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_walked = |entry: &Entry| project.join(&entry.relative_path) != output;
    list_files(Walker::default(), project, is_walked, |path| detect_language(path).is_some())
}

/// Lists the files under `root`, following each symlink once. `accepts_private_file` decides on those that are ignored
/// or outside `root`. Like Python's `os.walk`, it skips dangling symlinks and unreadable directories.
fn list_files(
    mut walker: Walker,
    root: &Path,
    is_walked: impl Fn(&Entry) -> bool,
    accepts_private_file: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, Error> {
    let root_location = root.canonicalize().at(root)?;
    let (mut files, mut followed_links, mut external_links) = (Vec::new(), HashSet::new(), Vec::new());
    walker.walk(root, |entry| {
        if !is_walked(entry) {
            return Ok(false);
        }
        let (path, mut file_type) = (root.join(&entry.relative_path), entry.file_type);
        if file_type.is_symlink() {
            let (Ok(metadata), Ok(target), Ok(directory)) =
                (path.metadata(), path.canonicalize(), parent(&path).canonicalize())
            else {
                return Ok(false);
            };
            file_type = metadata.file_type();
            if !target.starts_with(&root_location) {
                external_links.push(path.clone());
            }
            if file_type.is_dir() && (directory.starts_with(&target) || !followed_links.insert((directory, target))) {
                return Ok(false);
            }
        }
        let is_private = entry.is_ignored || external_links.iter().any(|link| path.starts_with(link));
        if file_type.is_file() && (!is_private || accepts_private_file(&path)) {
            files.push(path);
        }
        Ok(file_type.is_dir())
    })?;
    Ok(files)
}
