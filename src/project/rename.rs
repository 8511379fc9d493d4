//! `.cu` files get `.hip` names, and the includes and links that lead to them follow.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::paths::parent;
use super::resolve::{IncludeRequest, Target};
use super::{Error, Project, ProjectFile, Role, Selection, build_context};
use crate::build_files::{Resolution, SourceIndex, SourceStatus};
use crate::text::escape_path;

const OLD_EXTENSION: &[u8] = b".cu";

fn has_old_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "cu")
}

/// Selects the files and symlinks to rename, and fails if a new name exists.
pub fn plan(files: &mut [ProjectFile], selection: &Selection) -> Result<(), Error> {
    let is_copied = selection.output.is_some();
    let mut renamed: HashSet<PathBuf> = HashSet::new();
    for file in files.iter_mut() {
        // A link that is given by itself has another name than the file that would be renamed in place.
        let is_cuda = has_old_name(&file.path) && (is_copied || has_old_name(&file.location));
        file.renamed = matches!(file.role, Role::Source(_)) && is_cuda;
        renamed.extend(file.renamed.then(|| file.location.clone()));
    }
    for link in files.iter_mut() {
        if let Role::Link { target, follows_rename } = &mut link.role
            && link.location.canonicalize().is_ok_and(|real| renamed.contains(&real))
        {
            (link.renamed, *follows_rename) = (has_old_name(&link.path), has_old_name(target));
            if *follows_rename {
                target.set_extension("hip");
            }
        }
    }

    check_collisions(files, is_copied)?;
    build_context::select_scripts(files);
    build_context::check_rename_hazards(files, selection)
}

/// Names that differ only in letter case collide too, since they are one file on macOS and Windows.
fn check_collisions(files: &[ProjectFile], is_copied: bool) -> Result<(), Error> {
    let get_key = |file: &ProjectFile| {
        file.new_name(if is_copied { &file.relative } else { &file.location }).to_string_lossy().to_lowercase()
    };
    let is_existing = |file: &&ProjectFile| {
        !file.renamed
            && (file.in_tree || !is_copied)
            && file.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("hip"))
    };
    let existing: HashMap<String, &Path> =
        files.iter().filter(is_existing).map(|file| (get_key(file), &*file.path)).collect();
    let mut collisions =
        files.iter().filter(|file| file.renamed).filter_map(|file| match existing.get(&get_key(file)) {
            Some(&path) => Some((file, path.into())),
            None if !is_copied && file.new_name(&file.location).symlink_metadata().is_ok() => {
                Some((file, file.new_name(&file.path)))
            }
            None => None,
        });
    let Some((first, existing_path)) = collisions.next() else { return Ok(()) };
    let others: String = collisions.map(|(_, path)| format!(", as does {}", escape_path(&path))).collect();
    Err(Error::new(
        &first.path,
        format!(
            "cannot be renamed: {} exists already{others}. Nothing was written; move one of the two, or --exclude the .cu file",
            escape_path(&existing_path)
        ),
    ))
}

/// Where the include graph has no target, every file that matches the path in any letter case must be renamed.
pub fn leads_to_renamed(project: &Project<'_>, includer: usize, path: &[u8], quoted: bool) -> bool {
    if !path.to_ascii_lowercase().ends_with(OLD_EXTENSION) {
        return false;
    }
    match project.project_index.resolver.resolve(
        &project.files,
        includer,
        IncludeRequest { path, quoted, is_well_known: false },
    ) {
        Some(Target::Known(target)) => project.files[target].renamed,
        Some(Target::New(_)) => false,
        None => {
            let written = PathBuf::from(path.to_str_lossy().replace('\\', "/"));
            let includer_location = &project.files[includer].location;
            let is_includer = includer_location.ends_with(&written);
            let resolve = |sources: &SourceIndex| sources.resolve_suffix(parent(includer_location), &written);
            let resolution = project.build_index.renamed_sources.as_ref().map(resolve);
            !is_includer && resolution == Some(Resolution::Source(SourceStatus::Renamed))
        }
    }
}
