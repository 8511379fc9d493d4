//! The directory traversal that every command uses.

mod generated;
mod ignore_rules;

use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use generated::PortIndex;
use ignore_rules::IgnoreRules;

use super::{At, Error, git};
use crate::output::{STATE_DIRECTORY, TEMPORARY_PREFIX};

/// Whether `name` is a version control directory, the state directory or a temporary file of an interrupted run.
pub fn is_never_walked(name: &OsStr) -> bool {
    [".git", ".hg", ".svn", STATE_DIRECTORY].iter().any(|reserved_name| name.eq_ignore_ascii_case(reserved_name))
        || name.as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
}

/// A file, directory or symlink of a traversal.
pub struct Entry {
    /// The canonical path of the root, joined with `relative_path`.
    pub location: PathBuf,
    /// Empty for the root.
    pub relative_path: PathBuf,
    pub file_type: FileType,
    /// Git ignores it and does not track it.
    pub is_ignored: bool,
}

impl Entry {
    /// Returns the entry's path under `root`, the path that was passed to [`Walker::walk`].
    pub fn join_to_root(&self, root: &Path) -> PathBuf {
        if self.relative_path.is_empty() {
            root.into()
        } else if root == Path::new(".") {
            self.relative_path.clone()
        } else {
            root.join(&self.relative_path)
        }
    }
}

#[derive(Default)]
pub struct Walker {
    /// Reports no entry as ignored, and so never runs git.
    disables_ignore_rules: bool,
    rules_by_repository: FxHashMap<PathBuf, Rc<IgnoreRules>>,
    ports: PortIndex,
    /// The directories that could not be read.
    pub errors: Vec<Error>,
    /// The ports and shims below a root, which were not traversed: each path as typed and its location.
    pub generated_directories: Vec<(PathBuf, PathBuf)>,
}

impl Walker {
    pub fn without_ignore_rules() -> Self {
        Self { disables_ignore_rules: true, ..Self::default() }
    }

    /// Calls `visit` for `root` and each entry under it, depth first and sorted by name. `visit` returns whether to
    /// descend into the entry, which has to be a directory or a symlink to one.
    ///
    /// # Errors
    /// When `visit` or git fails.
    pub fn walk(&mut self, root: &Path, mut visit: impl FnMut(&Entry) -> Result<bool, Error>) -> Result<(), Error> {
        let location = root.canonicalize().at(root)?;
        let (file_type, rules) = (location.metadata().at(root)?.file_type(), self.get_root_rules(&location));
        let mut stack = vec![(Entry { location, relative_path: PathBuf::new(), file_type, is_ignored: false }, rules)];
        while let Some((entry, mut rules)) = stack.pop() {
            let is_root = entry.relative_path.is_empty();
            let mut children = None;
            if entry.file_type.is_dir() && !entry.is_ignored && !is_root {
                children = read_children(&entry.location).ok();
                if children
                    .as_ref()
                    .is_some_and(|children| generated::is_generated_directory(&entry.location, children))
                {
                    self.generated_directories.push((entry.join_to_root(root), entry.location));
                    continue;
                }
            }
            if !visit(&entry)? {
                continue;
            }
            let children = match children.map_or_else(|| read_children(&entry.location), Ok) {
                Ok(children) => children,
                Err(error) => {
                    self.errors.push(Error::new(entry.join_to_root(root), error));
                    continue;
                }
            };
            if rules.is_some() && !is_root && children.iter().any(|(name, _)| name == ".git") {
                rules = Some(self.get_repository_rules(&entry.location));
            }
            for (name, file_type) in children.into_iter().rev().filter(|(name, _)| !is_never_walked(name)) {
                let (location, relative_path) = (entry.location.join(&name), entry.relative_path.join(&name));
                let is_ignored = match &rules {
                    Some(rules) if !entry.is_ignored && rules.matches(&location, file_type.is_dir()) => {
                        !rules.is_tracked(&location)?
                            && !self.ports.contains(&location)
                            && !is_placeholder(&location, file_type)
                    }
                    _ => entry.is_ignored,
                };
                stack.push((Entry { location, relative_path, file_type, is_ignored }, rules.clone()));
            }
        }
        Ok(())
    }

    /// Whether an ignore rule matches `relative_path` under the canonical `directory`. The path need not exist.
    pub fn matches_ignore_rule(&mut self, directory: &Path, relative_path: &Path) -> bool {
        self.get_root_rules(directory).is_some_and(|rules| rules.matches(&directory.join(relative_path), true))
    }

    /// The rules of the directories above an ignored root do not apply, since the user named that root.
    fn get_root_rules(&mut self, root: &Path) -> Option<Rc<IgnoreRules>> {
        if self.disables_ignore_rules {
            return None;
        }
        let repository_root = git::find_repository_root(root);
        match repository_root.map(|repository_root| self.get_repository_rules(repository_root)) {
            Some(rules) if !rules.matches(root, true) => Some(rules),
            _ => Some(Rc::new(IgnoreRules::for_directory(root, repository_root))),
        }
    }

    fn get_repository_rules(&mut self, root: &Path) -> Rc<IgnoreRules> {
        let rules = self.rules_by_repository.entry(root.into());
        rules.or_insert_with(|| Rc::new(IgnoreRules::for_repository(root))).clone()
    }
}

/// Whether `location` is a file that makes git keep an ignored directory, or such a directory. An archive has no index
/// to show that they are tracked.
fn is_placeholder(location: &Path, file_type: FileType) -> bool {
    let is_named =
        |name: &&str| if file_type.is_dir() { location.join(name).exists() } else { location.ends_with(name) };
    [".gitkeep", ".keep"].iter().any(is_named)
}

/// Returns the entries of `directory`, sorted by name.
fn read_children(directory: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let entries =
        fs::read_dir(directory)?.map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))));
    let mut children = entries.collect::<io::Result<Vec<_>>>()?;
    children.sort_unstable_by(|left, right| left.0.cmp(&right.0));
    Ok(children)
}
