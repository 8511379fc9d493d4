//! Nested `hipify.toml` files, each of which applies to the files below it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Config;
use crate::options::Options;

/// The configuration that a run starts from.
#[derive(Clone, Debug)]
pub struct RunConfig {
    /// The nearest `hipify.toml`, the file of `--config`, or the defaults.
    pub root: Arc<Config>,
    /// The flags, which override every file.
    pub flags: Arc<Config>,
    /// False with `--config` and `--no-config`.
    pub reads_nested_files: bool,
    /// The command is `check`, so a nested file may select findings that the root file does not.
    pub is_check: bool,
}

/// A configuration file with those that enclose it.
#[derive(Debug)]
pub struct Scope {
    pub(super) config: Arc<Config>,
    pub(super) parent: Option<Arc<Scope>>,
    /// `None` if the run's options apply.
    pub options: Option<Options>,
    /// The canonical `include-folders` of the nested files, innermost first.
    pub include_directories: Vec<PathBuf>,
}

impl Scope {
    /// Innermost first.
    pub fn list_configs(&self) -> impl Iterator<Item = &Config> {
        std::iter::successors(Some(self), |scope| scope.parent.as_deref()).map(|scope| &*scope.config)
    }

    /// Whether the `exclude` list of any enclosing file matches the canonical `location`, whose path from the walk's root
    /// is `relative`. All lists are tested, to record their matches.
    pub fn is_excluded(&self, location: &Path, relative: &Path, is_directory: bool) -> bool {
        let is_match =
            |config: &&Config| config.exclude.matches(config.get_relative_path(location, relative), is_directory);
        self.list_configs().filter(is_match).count() > 0
    }

    /// Whether every `include` list of the enclosing files matches.
    pub fn is_included(&self, location: &Path, relative: &Path, is_directory: bool) -> bool {
        let is_mismatch = |config: &&Config| {
            !config.include.is_empty()
                && !config.include.matches(config.get_relative_path(location, relative), is_directory)
        };
        self.list_configs().filter(is_mismatch).count() == 0
    }
}

impl Config {
    /// If `--config` names a file outside the tree, its globs are relative to the given path.
    fn get_relative_path<'f>(&self, location: &'f Path, relative: &'f Path) -> &'f Path {
        location.strip_prefix(&self.directory).unwrap_or(relative)
    }
}
