//! Moves hand edits along when upstream renames a file, or when `--rename` is switched on or off.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::UpstreamFile;
use super::journal::Entry;
use super::similarity::{Fingerprint, RemovedFiles, select_renames};
use super::state::get_upstream_path;
use super::{Event, Port};
use crate::output::directory::{copy_directories, is_inside};
use crate::project::paths::{parent, to_forward_slashes};
use crate::project::{At, Error, map_in_parallel};

/// The index of each upstream file in the project, by its path in the port.
pub type UpstreamIndices = FxHashMap<PathBuf, usize>;

fn swap_extension(path: &Path) -> Option<PathBuf> {
    match path.extension()?.to_str()? {
        "cu" => Some(path.with_extension("hip")),
        "hip" => Some(path.with_extension("cu")),
        _ => None,
    }
}

impl Port<'_> {
    /// The old and new path of each file in `removed_paths` whose extension `--rename` changed.
    pub(super) fn find_extension_changes(
        &self,
        removed_paths: &[PathBuf],
        upstream: &UpstreamIndices,
    ) -> Vec<(PathBuf, PathBuf)> {
        let pairs = removed_paths.iter().filter_map(|path| Some((path.clone(), swap_extension(path)?)));
        pairs.filter(|(_, path)| upstream.contains_key(path) && !self.old.records.contains_key(path)).collect()
    }

    /// The old and new path of each file in `removed_paths` whose content upstream has under a new path. The paths in
    /// `known_renames` are not considered.
    pub(super) fn find_similar_files(
        &self,
        removed_paths: &[PathBuf],
        upstream: &UpstreamIndices,
        known_renames: &[(PathBuf, PathBuf)],
    ) -> Vec<(PathBuf, PathBuf)> {
        let known_paths: FxHashSet<&PathBuf> = known_renames.iter().flat_map(|(old, new)| [old, new]).collect();
        // All empty files are identical.
        let removed = removed_paths.iter().filter(|path| !known_paths.contains(path));
        let removed: Vec<_> = removed.filter(|path| self.old.records[*path].digest.length > 0).collect();
        let index = RemovedFiles::new(&map_in_parallel(&removed, |path| {
            let record = &self.old.records[*path];
            Fingerprint::new(path, record.digest.digest, self.old.base(record).as_deref())
        }));
        let added = upstream.iter().filter(|(path, _)| !self.old.records.contains_key(*path));
        let added: Vec<_> = added.filter(|(path, _)| !known_paths.contains(path)).collect();
        // Derived here, so that no thread of the pool waits for another.
        self.project.run_during_analysis(|| ());
        let candidates = map_in_parallel(&added, |&(path, &file_index)| {
            let file = self.read_upstream_file(file_index).ok()?;
            Some(index.find_candidates(&Fingerprint::new(path, file.digest().ok()?.digest, file.text())))
        });
        let renames = select_renames(candidates.into_iter().flatten().flatten().collect());
        renames.into_iter().map(|(old_path, new_path)| (old_path.into(), new_path.into())).collect()
    }

    fn read_upstream_file(&self, index: usize) -> Result<UpstreamFile, Error> {
        let file = &self.project.files[index];
        if !file.is_translated() {
            return UpstreamFile::copy_of(file);
        }
        Ok(UpstreamFile::from_translation(file, self.project.translate_or_read(index)?))
    }

    /// Moves a file of the port with its record. `None` if another file is at `new_relative`.
    pub(super) fn rename_file(&mut self, old_relative: &Path, new_relative: &Path) -> Result<Option<Event>, Error> {
        let (old_path, new_path) = (self.directory.join(old_relative), self.directory.join(new_relative));
        let exists = |path: &Path| path.symlink_metadata().is_ok();
        if !is_inside(self.directory, parent(old_relative)) && exists(&old_path)
            || exists(&old_path) && exists(&new_path)
        {
            return Ok(None);
        }
        let (old_bytes, new_bytes) = (to_forward_slashes(old_relative), to_forward_slashes(new_relative));
        self.journal.append_entry(&Entry::Rename { old_path: &old_bytes, new_path: &new_bytes })?;
        let mut moves = Vec::new();
        if self.old.records[old_relative].is_conflicted && is_inside(self.directory, parent(old_relative)) {
            moves.push((get_upstream_path(&old_path), get_upstream_path(&new_path)));
        }
        moves.push((old_path.clone(), new_path));
        for (source, target) in moves.iter().filter(|(source, target)| exists(source) && !exists(target)) {
            copy_directories(&self.project.files[0].location, self.directory, parent(new_relative))?;
            fs::rename(source, target).at(source)?;
        }
        self.old.rename_record(old_relative, new_relative.into());
        Ok(Some(Event::Renamed(old_path)))
    }
}
