//! `--in-place`

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::{Mutex, PoisonError};

use super::Ended;
use super::listing::{Lines, Listing, Stream};
use super::pass::Pass;
use crate::cli::console;
use crate::output::{InPlace, StagedFile};
use crate::project::{Error, Project, ProjectFile, Translation};
use crate::report::summary::format_count;

pub fn run(project: &Project<'_>, is_verbose: bool) -> Ended {
    let in_place = project.run_during_analysis(|| InPlace::new(project));
    let (failed_locations, mut staged_files) = (Mutex::new(HashSet::new()), Vec::new());
    let stage_file = |file: &ProjectFile, translation: Translation| {
        in_place.stage_file(file, &translation).inspect_err(|_| {
            failed_locations.lock().unwrap_or_else(PoisonError::into_inner).insert(file.location.clone());
        })
    };
    let mut pass = Pass::new(project, Listing::new(is_verbose, Stream::Error));
    pass.translate_files(stage_file, |staged_file| {
        staged_files.extend(staged_file);
        Ok(Lines::default())
    });
    let failed_locations = failed_locations.into_inner().unwrap_or_else(PoisonError::into_inner);

    // Support headers come first, since a translated file no longer requests them.
    if let Err(error) = update_support(&pass) {
        staged_files.iter().for_each(StagedFile::discard);
        (pass.status, pass.totals.changed, pass.totals.translated) = (console::report_error(&error), 0, 0);
        return pass.end("Changed", "", None);
    }
    let mut report = in_place.commit_files(project, staged_files, &failed_locations);
    // A file that was not replaced may still include the old names.
    if failed_locations.is_empty() && report.errors.is_empty() {
        report.errors.extend(project.files.iter().filter_map(|file| InPlace::rename_file(file).err()));
    }
    pass.status = pass.status.max(console::report_errors(&report.errors));
    pass.totals.changed -= report.skipped_count;

    let mut details = String::new();
    if report.backup_count > 0 {
        let _ = writeln!(details, "Kept {} as NAME.prehip.", format_count(report.backup_count, "original"));
    }
    if report.skipped_count > 0 {
        let skipped = format_count(report.skipped_count, "file");
        let _ = writeln!(details, "Skipped {skipped} that must be translated together with a file that failed.");
    }
    let paths = project.selection.paths.iter().map(|path| match project.selection.rename && !path.exists() {
        true => path.with_extension("hip"),
        false => path.clone(),
    });
    pass.end(
        "Changed",
        &details,
        Some(format!("`hipify-rs verify {}` compiles the result", console::quote_paths(paths))),
    )
}

fn update_support(pass: &Pass<'_>) -> Result<(), Error> {
    for (tree, required) in super::list_required_support(pass) {
        super::report_backups(InPlace::update_support(tree, required)?);
    }
    Ok(())
}
