//! The copy of a project in which hipify_torch works when it is given an output directory.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::sources::list_files_to_copy;
use crate::output::markers::{TORCH_JSON_RECORD_NAME, TORCH_RECORD_NAME};
use crate::output::{
    Access, HashRecord, STATE_DIRECTORY, copy_directories, create_root, is_inside, read_regular_file, write_if_changed,
};
use crate::project::paths::parent;
use crate::project::{At, Error, map_in_parallel};

#[derive(serde::Deserialize)]
struct JsonRecord {
    files: BTreeMap<PathBuf, u64>,
}

fn migrate_json_record(output: &Path) -> Result<(), Error> {
    let path = output.join(TORCH_JSON_RECORD_NAME);
    let Some(json) = read_regular_file(&path) else { return Ok(()) };
    let record = HashRecord::read(output, TORCH_RECORD_NAME);
    record.open_file()?;
    for (relative, hash) in serde_json::from_slice::<JsonRecord>(&json).at(&path)?.files {
        if let Some(bytes) = read_regular_file(&output.join(&relative)).filter(|bytes| xxh3_64(bytes) == hash) {
            record.add_file(&relative, &bytes)?;
        }
    }
    fs::remove_file(&path).at(&path)
}

/// Copies the project, or its changes since the last copy. A directory that another program filled is not changed.
/// Returns the copies that were edited by hand, and therefore lack a change in the project.
pub fn update_copy(project: &Path, output: &Path) -> Result<Vec<PathBuf>, Error> {
    migrate_json_record(output)?;
    let record = HashRecord::read(output, TORCH_RECORD_NAME);
    let mut entries = fs::read_dir(output).into_iter().flatten().flatten();
    if !record.exists() && entries.any(|entry| entry.file_name() != STATE_DIRECTORY) {
        return Ok(Vec::new());
    }
    create_root(output, project)?;
    // Created first, so that an interrupted copy is still recognized.
    record.open_file()?;

    let sources = list_files_to_copy(project, output)?;
    let mut removed_paths = record.list_paths();
    removed_paths.retain(|relative| project.join(relative).symlink_metadata().is_err());
    for relative in removed_paths.iter().filter(|relative| is_inside(output, parent(relative))) {
        let path = output.join(relative);
        if read_regular_file(&path).is_some_and(|bytes| record.contains_file(relative, &bytes)) {
            fs::remove_file(&path).at(&path)?;
        }
    }

    let copy_file = |source: &PathBuf| {
        let relative = source.strip_prefix(project).unwrap_or(source);
        let (path, bytes) = (output.join(relative), fs::read(source).at(source)?);
        match fs::read(&path) {
            Ok(old_bytes) if old_bytes == bytes => return record.add_file(relative, &bytes).map(|()| None),
            Ok(old_bytes) if !record.contains_file(relative, &old_bytes) => {
                return Ok((!record.is_latest(relative, &bytes)).then_some(path));
            }
            _ => copy_directories(project, output, parent(relative))?,
        }
        record.add_file(relative, &bytes)?;
        write_if_changed(&path, &bytes, Some(&Access::read(source, &fs::metadata(source).at(source)?))).map(|_| None)
    };
    map_in_parallel(&sources, copy_file).into_iter().filter_map(Result::transpose).collect()
}
