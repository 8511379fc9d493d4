//! Finds the nested `hipify.toml` files that apply to each directory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::locations::shorten_path;
use super::scope::{RunConfig, Scope};
use super::{Config, FILE_NAME};
use crate::options::Options;
use crate::project::resolve::canonicalize_include_directories;
use crate::project::walk::{PortIndex, Walker};
use crate::project::{Error, Selection};

#[derive(Clone)]
struct DirectoryScope {
    scope: Option<Arc<Scope>>,
    /// False in an excluded directory.
    reads_nested_files: bool,
}

/// Finds and caches the scope of each directory.
pub struct ScopeIndex<'a> {
    selection: &'a Selection,
    options: &'a Options,
    root: DirectoryScope,
    by_directory: FxHashMap<PathBuf, DirectoryScope>,
    configs: Vec<Arc<Config>>,
}

impl<'a> ScopeIndex<'a> {
    pub fn new(selection: &'a Selection, options: &'a Options) -> Self {
        let root = DirectoryScope { scope: None, reads_nested_files: false };
        let mut index = Self { selection, options, root, by_directory: FxHashMap::default(), configs: Vec::new() };
        if let Some(RunConfig { root: config, reads_nested_files, .. }) = &selection.config {
            let scope = Scope { config: config.clone(), parent: None, options: None, include_directories: Vec::new() };
            index.root = DirectoryScope { scope: Some(Arc::new(scope)), reads_nested_files: *reads_nested_files };
            index.configs.push(config.clone());
            for directory in config.directory.ancestors() {
                index.by_directory.insert(directory.into(), index.root.clone());
            }
        }
        index
    }

    /// Returns the scope of the files in the canonical `directory`.
    pub fn get_scope(&mut self, directory: &Path) -> Result<Option<Arc<Scope>>, Error> {
        if !self.root.reads_nested_files {
            return Ok(self.root.scope.clone());
        }
        let (mut current, mut uncached_directories) = (self.root.clone(), Vec::new());
        for ancestor in directory.ancestors() {
            if let Some(cached) = self.by_directory.get(ancestor) {
                current = cached.clone();
                break;
            }
            uncached_directories.push(ancestor);
        }
        for directory in uncached_directories.into_iter().rev() {
            let path = directory.join(FILE_NAME);
            if current.reads_nested_files && path.is_file() {
                current = self.read_nested_scope(current, directory, &path)?;
            }
            self.by_directory.insert(directory.into(), current.clone());
        }
        Ok(current.scope)
    }

    /// Gives the excluded `directory` the enclosing `scope`, so that no configuration file under it is read.
    pub fn skip_configs_under(&mut self, directory: &Path, scope: Option<Arc<Scope>>) {
        self.by_directory.insert(directory.into(), DirectoryScope { scope, reads_nested_files: false });
    }

    fn read_nested_scope(
        &mut self,
        outer: DirectoryScope,
        directory: &Path,
        path: &Path,
    ) -> Result<DirectoryScope, Error> {
        let (Some(parent), Some(run_config)) = (&outer.scope, &self.selection.config) else { return Ok(outer) };
        let excludes_directory = |config: &Config| {
            directory
                .strip_prefix(&config.directory)
                .is_ok_and(|relative_path| config.exclude.matches(relative_path, true))
        };
        if parent.list_configs().any(excludes_directory) {
            return Ok(DirectoryScope { reads_nested_files: false, ..outer });
        }
        let config = Arc::new(Config::read(&shorten_path(path))?);
        let mut options = parent.options.as_ref().unwrap_or(self.options).clone();
        // A shim is one set of headers for all files, so it has one target.
        if !options.gathers_usage {
            config.apply_to_options(&mut options)?;
            run_config.flags.apply_to_options(&mut options)?;
        }
        options.report_translated |=
            run_config.is_check && (config.portable.is_some() || config.select.is_some() || config.ignore.is_some());
        let mut include_directories = canonicalize_include_directories(&config.include_folders);
        include_directories.extend_from_slice(&parent.include_directories);
        self.configs.push(config.clone());
        let scope = Scope { config, parent: Some(parent.clone()), options: Some(options), include_directories };
        Ok(DirectoryScope { scope: Some(Arc::new(scope)), reads_nested_files: true })
    }

    /// Fails for a glob that matched nothing, in each file whose whole directory is under `root_directories`.
    pub fn check_all_globs_matched(&self, root_directories: &[&Path], walker: &mut Walker) -> Result<(), Error> {
        let is_fully_listed =
            |config: &&Arc<Config>| root_directories.iter().any(|root| config.directory.starts_with(root));
        for config in self.configs.iter().filter(is_fully_listed) {
            let mut unused_exclude =
                config.exclude.list_unmatched().find(|glob| !glob.names_unlisted_path(&config.directory, walker));
            // A port's file is a copy of upstream's, and may exclude files that were not copied.
            unused_exclude.take_if(|_| PortIndex::default().contains(&config.directory));
            let (key, glob) = match (unused_exclude, config.include.list_unmatched().next()) {
                (Some(glob), _) => ("exclude", glob),
                (_, Some(glob)) if self.selection.include.is_empty() => ("include", glob),
                _ => continue,
            };
            let cause = format!("the `{key}` glob `{}` matches no file; correct or remove it", glob.text);
            return Err(Error::new(shorten_path(&config.directory.join(FILE_NAME)), cause));
        }
        Ok(())
    }
}
