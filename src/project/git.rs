//! Queries git for tracked files, committed files and ignore settings.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use super::Error;
use super::paths::to_forward_slashes;

/// Git exports these to hooks. They would override the repository that contains the queried directory.
const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];

/// Returns the root of the repository that contains the absolute `path`.
pub fn find_repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| directory.join(".git").exists())
}

/// Runs git in `directory`. Returns its standard output, or the cause of its failure.
fn run_git(directory: &Path, arguments: &[&str], names: &[&OsStr]) -> Result<Vec<u8>, String> {
    let mut command = Command::new("git");
    command.args(["-c", "core.fsmonitor=false", "--literal-pathspecs"]).args(arguments).args(names);
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    let output = command.current_dir(directory).stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(bstr::join(" ", output.stderr.fields()).to_str_lossy().into_owned())
    }
}

fn split_records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str(b"\0").filter(|record| !record.is_empty())
}

/// The paths in a repository's index, relative to its root.
pub struct TrackedFiles(BTreeSet<Vec<u8>>);

impl TrackedFiles {
    pub fn read(repository_root: &Path) -> Result<Self, Error> {
        match run_git(repository_root, &["ls-files", "-z", "--cached"], &[]) {
            Ok(output) => Ok(Self(split_records(&output).map(Vec::from).collect())),
            Err(cause) => Err(Error::new(
                repository_root,
                format!("cannot tell tracked files from ignored ones, because `git ls-files` failed: {cause}"),
            )),
        }
    }

    /// Whether `relative_path` is a tracked file or a directory that contains one.
    pub fn contains(&self, relative_path: &Path) -> bool {
        let path = to_forward_slashes(relative_path);
        let prefix = [&path[..], b"/"].concat();
        self.0.contains(&path) || self.0.range(prefix.clone()..).next().is_some_and(|next| next.starts_with(&prefix))
    }
}

/// The settings that the `ignore` crate does not read, such as those in a repository's own configuration.
#[derive(Default)]
pub struct IgnoreSettings {
    /// `core.excludesFile`
    pub excludes_file: Option<PathBuf>,
    /// `core.ignoreCase`
    pub ignores_case: bool,
    /// `info/exclude` of a submodule or linked worktree.
    pub info_exclude_file: Option<PathBuf>,
}

impl IgnoreSettings {
    /// `git config` fails if no key is set, so a failure yields the defaults.
    pub fn read(repository_root: &Path) -> Self {
        let query = |arguments: &[&str]| run_git(repository_root, arguments, &[]).unwrap_or_default();
        let resolve_path = |value: &[u8]| Some(repository_root.join(value.to_path().ok()?));
        let mut settings = Self::default();
        let output = query(&["config", "-z", "--type=path", "--get-regexp", r"^core\.(excludesfile|ignorecase)$"]);
        for record in split_records(&output) {
            match record.split_once_str(b"\n") {
                Some((b"core.excludesfile", value)) => settings.excludes_file = resolve_path(value),
                Some((_, value)) => settings.ignores_case = value.eq_ignore_ascii_case(b"true"),
                None => {}
            }
        }
        if repository_root.join(".git").is_file() {
            let output = query(&["rev-parse", "--git-path", "info/exclude"]);
            settings.info_exclude_file = output.lines().next().and_then(resolve_path);
        }
        settings
    }
}

/// Returns the files among or under `names` in `directory` whose current contents the `HEAD` commit contains.
/// The result is empty if git fails.
pub fn list_committed_files(directory: &Path, names: &[&OsStr]) -> HashSet<PathBuf> {
    if find_repository_root(directory).is_none() {
        return HashSet::new();
    }
    let (Ok(staged_output), Ok(index_output)) = (
        run_git(directory, &["diff-index", "-z", "--cached", "--name-only", "--relative", "HEAD", "--"], names),
        run_git(directory, &["ls-files", "-z", "-v", "--cached", "--modified", "--"], names),
    ) else {
        return HashSet::new();
    };
    let (mut cached, mut changed) = (HashSet::new(), split_records(&staged_output).collect::<HashSet<_>>());
    for (tag, path) in split_records(&index_output).filter_map(|record| record.split_once_str(b" ")) {
        // Every tag but H marks a file that is modified, unmerged, or exempt from git's comparison.
        if tag == b"H" { &mut cached } else { &mut changed }.insert(path);
    }
    cached.difference(&changed).filter_map(|path| Some(directory.join(path.to_path().ok()?))).collect()
}
