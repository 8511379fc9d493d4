//! Turns a selection into the list of a project's files.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::file::{Role, detect_declared_language, is_python};
use super::paths::{joined, make_relative_path, parent};
use super::skipped::SkippedPaths;
use super::walk::{Entry, Walker};
use super::{At, Error, ProjectFile, Selection};
use crate::config::{CommandLineGlobs, ScopeIndex, get_working_directory};
use crate::options::Options;
use crate::semantic::Language;

#[derive(Default)]
pub struct Listing {
    pub files: Vec<ProjectFile>,
    pub skipped: SkippedPaths,
    pub errors: Vec<Error>,
}

struct ListingBuilder<'a> {
    selection: &'a Selection,
    on_source: &'a mut dyn FnMut(usize, &ProjectFile),
    globs: CommandLineGlobs,
    scopes: ScopeIndex<'a>,
    output_location: Option<PathBuf>,
    /// Canonical paths, so that an entry under two roots is listed once.
    visited: HashSet<PathBuf>,
    /// The index and canonical path of each root that is a directory.
    root_directories: Vec<(usize, PathBuf)>,
    /// The parent of the last file root, as typed and canonical. Consecutive file roots usually share it.
    last_parent: Option<(PathBuf, PathBuf)>,
    /// Ignored sources, which an `#include` may resolve to.
    ignored_sources: Vec<ProjectFile>,
    listing: Listing,
}

impl Listing {
    /// Calls `on_source` with the index of each source as soon as it is listed.
    pub fn build(
        selection: &Selection,
        options: &Options,
        on_source: &mut dyn FnMut(usize, &ProjectFile),
    ) -> Result<Self, Error> {
        let mut builder = ListingBuilder {
            selection,
            on_source,
            globs: CommandLineGlobs::new(selection)?,
            scopes: ScopeIndex::new(selection, options),
            output_location: selection.output.as_ref().and_then(|output| output.canonicalize().ok()),
            visited: HashSet::new(),
            root_directories: Vec::new(),
            last_parent: None,
            ignored_sources: Vec::new(),
            listing: Self::default(),
        };
        let mut walker = if selection.includes_ignored { Walker::without_ignore_rules() } else { Walker::default() };
        for (root_index, path) in selection.paths.iter().enumerate() {
            match builder.resolve_root(path).at(path) {
                Ok((location, metadata)) if metadata.is_dir() => {
                    walker.walk(path, |entry| builder.add_entry(root_index, &location, entry))?;
                    builder.root_directories.push((root_index, location));
                }
                Ok((location, metadata)) => builder.add_file_root(root_index, location, &metadata)?,
                Err(error) => builder.listing.errors.push(error),
            }
        }
        builder.finish(walker)
    }
}

impl ListingBuilder<'_> {
    fn finish(mut self, mut walker: Walker) -> Result<Listing, Error> {
        self.listing.errors.append(&mut walker.errors);
        // After a listing error, or with only file roots, a glob may refer to files that were not listed.
        if self.listing.errors.is_empty() && !self.root_directories.is_empty() {
            self.check_all_globs_matched(&mut walker)?;
        }
        // A skipped path may have been listed under another root.
        let is_skipped = |location: &PathBuf| !self.visited.contains(location);
        let Listing { files, skipped, .. } = &mut self.listing;
        files.extend(self.ignored_sources.into_iter().filter(|file| is_skipped(&file.location)));
        skipped.ignored_locations.retain(is_skipped);
        for (path, location) in walker.generated_directories {
            if is_skipped(&location) && self.output_location.as_ref() != Some(&location) {
                skipped.generated_directories.push(path);
            }
        }
        Ok(self.listing)
    }

    fn check_all_globs_matched(&mut self, walker: &mut Walker) -> Result<(), Error> {
        // A glob may refer to the output directory or a port, which are not listed.
        let output = self.selection.output.as_ref().map(|output| joined(&get_working_directory(), output));
        for location in walker.generated_directories.iter().map(|(_, location)| location).chain(&output) {
            let find_root = |(index, root): &(usize, PathBuf)| Some((*index, location.strip_prefix(root).ok()?));
            if let Some((root_index, relative_path)) = self.root_directories.iter().find_map(find_root) {
                let path = self.selection.paths[root_index].join(relative_path);
                let mut directory = ProjectFile::new(path, location.clone(), root_index, Role::Directory);
                directory.relative = relative_path.into();
                self.apply_configuration(&mut directory, true)?;
            }
        }
        let roots: Vec<&Path> = self.root_directories.iter().map(|(_, root)| root.as_path()).collect();
        self.globs.check_all_matched(&roots, walker)?;
        self.scopes.check_all_globs_matched(&roots, walker)
    }

    /// Returns the canonical path and the metadata of the root `path`.
    fn resolve_root(&mut self, path: &Path) -> io::Result<(PathBuf, Metadata)> {
        let metadata = path.symlink_metadata()?;
        let (Some(directory), Some(name), true) = (path.parent(), path.file_name(), metadata.is_file()) else {
            // A pipe such as /dev/fd/63 has no canonical path.
            return Ok((path.canonicalize().or_else(|_| std::path::absolute(path))?, fs::metadata(path)?));
        };
        if self.last_parent.as_ref().is_none_or(|(typed_path, _)| typed_path != directory) {
            self.last_parent = Some((directory.into(), Path::new(".").join(directory).canonicalize()?));
        }
        Ok((self.last_parent.as_ref().map_or_default(|(_, location)| location.join(name)), metadata))
    }

    fn add_file_root(&mut self, root_index: usize, location: PathBuf, metadata: &Metadata) -> Result<(), Error> {
        if !self.visited.insert(location.clone()) {
            return Ok(());
        }
        let path = &self.selection.paths[root_index];
        let role = match Role::of(path) {
            Role::Other if is_python(path) => Role::Build,
            Role::Other => Role::Source(Language::Cuda),
            role => role,
        };
        let mut file = ProjectFile::new(path.clone(), location, root_index, role);
        if !metadata.is_file() {
            match file.read() {
                Ok(contents) => file.piped = Some(contents.into()),
                Err(error) => {
                    self.listing.errors.push(error);
                    return Ok(());
                }
            }
        }
        self.apply_configuration(&mut file, false)?;
        self.push_file(file);
        Ok(())
    }

    /// Returns whether to descend into `entry`.
    fn add_entry(&mut self, root_index: usize, root_location: &Path, entry: &Entry) -> Result<bool, Error> {
        let (location, is_directory) = (&entry.location, entry.file_type.is_dir());
        if self.output_location.as_ref() == Some(location) && !entry.relative_path.is_empty() {
            return Ok(false);
        }
        let path = entry.join_to_root(&self.selection.paths[root_index]);
        let has_added_extension = || {
            self.selection
                .extensions
                .iter()
                .any(|it| path.extension().is_some_and(|own| own == it.trim_start_matches('.')))
        };
        let role = match if is_directory { Role::Directory } else { Role::of(&path) } {
            Role::Other if has_added_extension() => Role::Source(detect_declared_language(&path)),
            role => role,
        };
        let mut file = ProjectFile::new(path, location.clone(), root_index, role);
        (file.relative, file.in_tree) = (entry.relative_path.clone(), !entry.is_ignored);
        self.apply_configuration(&mut file, is_directory)?;
        if entry.is_ignored {
            self.listing.skipped.ignored_locations.insert(location.clone());
            if entry.file_type.is_file() && matches!(file.role, Role::Source(_)) {
                self.ignored_sources.push(ProjectFile { role: Role::Context, ..file });
            }
            return Ok(false);
        }
        // Under a single root, no file is visited twice.
        if (is_directory || self.selection.paths.len() > 1) && !self.visited.insert(location.clone()) {
            return Ok(false);
        }
        if entry.file_type.is_symlink() {
            self.add_symlink(file, root_location);
        } else if entry.file_type.is_file() || (is_directory && !self.contains_only_output(&file)) {
            self.push_file(file);
        }
        Ok(is_directory)
    }

    /// Sets the `scope` and `excluded` fields of `file`.
    fn apply_configuration(&mut self, file: &mut ProjectFile, is_directory: bool) -> Result<(), Error> {
        let is_excluded_by_flag = self.globs.is_excluded(file, is_directory);
        file.scope = self.scopes.get_scope(parent(&file.location))?;
        let is_excluded_by_config =
            file.scope.as_ref().is_some_and(|scope| scope.is_excluded(&file.location, &file.relative, is_directory));
        let is_included = match &file.scope {
            Some(scope) if self.selection.include.is_empty() => {
                scope.is_included(&file.location, &file.relative, is_directory)
            }
            _ => self.globs.is_included(file, is_directory),
        };
        file.excluded = is_excluded_by_flag || is_excluded_by_config || !is_included;
        if is_directory && is_excluded_by_flag {
            self.scopes.skip_configs_under(&file.location, file.scope.clone());
        }
        Ok(())
    }

    /// Whether an earlier run created `directory` as an ancestor of the output directory.
    fn contains_only_output(&self, directory: &ProjectFile) -> bool {
        let Some(output) = self.output_location.as_ref().filter(|output| output.starts_with(&directory.location))
        else {
            return false;
        };
        let mut ancestors = output.ancestors().skip(1).take_while(|ancestor| ancestor.starts_with(&directory.location));
        !directory.relative.is_empty()
            && ancestors.all(|ancestor| fs::read_dir(ancestor).is_ok_and(|entries| entries.count() == 1))
    }

    /// A symlink is never followed. A target inside the tree becomes relative, so that it resolves inside a copy.
    fn add_symlink(&mut self, link: ProjectFile, root_location: &Path) {
        let mut target = match fs::read_link(&link.location) {
            Ok(target) => target,
            Err(error) => return self.listing.errors.push(Error::new(link.path, error)),
        };
        if let Ok(target_location) = link.location.canonicalize() {
            match target_location.strip_prefix(root_location) {
                Ok(_) if is_confined_to_tree(&link.relative, &target) => {}
                Ok(relative_target) => target = make_link_target(&link.relative, relative_target),
                Err(_) => self.listing.skipped.external_links.push((self.listing.files.len(), target_location)),
            }
        }
        self.push_file(ProjectFile { role: Role::Link { target, follows_rename: false }, ..link });
    }

    fn push_file(&mut self, mut file: ProjectFile) {
        if file.excluded && file.is_translated() {
            file.role = Role::Other;
            self.listing.skipped.excluded_count += 1;
        }
        if let Role::Source(_) = file.role {
            (self.on_source)(self.listing.files.len(), &file);
        }
        self.listing.files.push(file);
    }
}

/// Whether `target` is relative and has too few `..` components to leave the tree from `link_path`.
fn is_confined_to_tree(link_path: &Path, target: &Path) -> bool {
    target.is_relative()
        && target.components().filter(|component| component.as_os_str() == "..").count()
            < link_path.components().count()
}

/// Returns the target of a symlink from `link_path` to `target_path`. Both are relative to the tree's root.
fn make_link_target(link_path: &Path, target_path: &Path) -> PathBuf {
    let relative_path = make_relative_path(parent(link_path), target_path);
    if relative_path.is_empty() { ".".into() } else { relative_path }
}
