//! hipify-perl's in-place mode: `NAME.prehip` is the original, and each run translates it to `NAME`, unless `NAME`
//! has been replaced with a newer source.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::engine;
use crate::options::Options;
use crate::output::{Access, BackupName, OutputDirectory, get_original_path, write_backup, write_if_changed};
use crate::project::file::detect_language;
use crate::project::index::ProjectIndex;
use crate::project::paths::parent;
use crate::project::resolve::Resolver;
use crate::project::scanner::Scanner;
use crate::project::{At, Error, Project, ProjectFile, Role, Translation};
use crate::semantic::Language;

/// Some builds supply only `NAME.prehip`, and expect the translator to create `NAME`.
pub fn supply_missing(path: &Path) -> Result<(), Error> {
    let original = get_original_path(path);
    if !path.exists() && original.is_file() {
        let access = Access::read_for_generated_file(&original, &fs::metadata(&original).at(&original)?);
        write_if_changed(path, &fs::read(&original).at(&original)?, Some(&access))?;
    }
    Ok(())
}

/// Whether `text` is a version of the CUDA source `original`, rather than an edited translation of it.
fn is_source_version(text: &[u8], original: &[u8], language: Language, options: &Options) -> bool {
    let translate = |bytes| engine::translate_alone(bytes, language, options).ok().and_then(|outcome| outcome.text);
    let Some(translated) = translate(original) else { return true };
    let [lines, original_lines, translated_lines] = [text, original, &translated]
        .map(|text| text.lines().map(ByteSlice::trim).filter(|line| !line.is_empty()).collect::<HashSet<_>>());
    let cuda_count = original_lines.difference(&translated_lines).filter(|line| lines.contains(*line)).count();
    let hip_lines = translated_lines.difference(&original_lines).filter(|line| line.contains_str("hip"));
    let hip_count = hip_lines.filter(|line| lines.contains(*line)).count();
    hip_count <= cuda_count && (!lines.is_disjoint(&original_lines) || translate(text).is_some())
}

/// Reads and writes the `.prehip` files of a run.
pub struct Originals<'a> {
    options: &'a Options,
    directories: Mutex<FxHashMap<PathBuf, Arc<OutputDirectory>>>,
}

impl<'a> Originals<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, directories: Mutex::default() }
    }

    /// The directory that contains `location`.
    fn get_directory(&self, location: &Path) -> Arc<OutputDirectory> {
        let mut directories = self.directories.lock().unwrap_or_else(PoisonError::into_inner);
        let open = || Arc::new(OutputDirectory::open(parent(location)));
        directories.entry(parent(location).into()).or_insert_with(open).clone()
    }

    /// Whether `text`, the content of the file at `location`, supersedes its `original`, as it does after a checkout.
    fn is_newer_source(&self, location: &Path, text: &[u8], original: &[u8]) -> bool {
        let language = detect_language(location).unwrap_or(Language::Cuda);
        text != original
            && !self.get_directory(location).is_latest_output(location, text)
            && is_source_version(text, original, language, self.options)
    }

    /// Makes `project` read included files from their originals, and with `includes_inputs` the named files as well.
    /// A header that an earlier run translated would make its includers count as code written for HIP.
    pub fn substitute_originals(&self, project: &mut Project<'_>, includes_inputs: bool) {
        let mut visited_count = 0;
        loop {
            let mut has_substituted = false;
            let files = project.files[visited_count..].iter_mut();
            for file in files.filter(|file| includes_inputs || file.role == Role::Context) {
                let original_path = get_original_path(&file.path);
                if let Ok(original) = fs::read(&original_path)
                    && !fs::read(&file.path).is_ok_and(|text| self.is_newer_source(&file.location, &text, &original))
                {
                    (file.path, has_substituted) = (original_path, true);
                }
            }
            if !has_substituted {
                return;
            }
            visited_count = project.files.len();
            let resolver = Resolver::new(&project.files, &project.selection.include_folders);
            project.project_index =
                ProjectIndex::new(&mut project.files, resolver, Scanner::new(project.options), Vec::new());
            project.get_contexts();
        }
    }

    /// Replaces the file that the user named `name` with its translation. Returns the path of each file that needed
    /// a backup, with the path of the backup.
    pub fn replace_file(
        &self,
        name: &Path,
        file: &ProjectFile,
        translation: &Translation,
    ) -> Result<Vec<(PathBuf, PathBuf)>, Error> {
        let (original_path, mut backups) = (get_original_path(name), Vec::new());
        let is_original_current = match fs::read(&original_path) {
            _ if file.path == original_path => true,
            Ok(original) if self.is_newer_source(&file.location, &translation.input, &original) => {
                let access = Access::read(&original_path, &fs::metadata(&original_path).at(&original_path)?);
                let backup_path = write_backup(name, &original, &access, BackupName::Numbered).at(&original_path)?;
                backups.push((original_path.clone(), backup_path));
                false
            }
            Ok(_) => true,
            Err(_) => original_path.exists(),
        };
        if !is_original_current {
            write_if_changed(&original_path, &translation.input, Some(&Access::read(name, &translation.metadata)))?;
        }
        let original = fs::read(&original_path).ok();
        let directory = self.get_directory(&file.location);
        let result = directory.replace_content(&file.location, translation.output(), None, original.as_deref())?;
        if let Some(backup_path) = result.backup_path {
            backups.push((name.into(), name.with_file_name(backup_path.file_name().unwrap_or_default())));
        }
        Ok(backups)
    }
}
