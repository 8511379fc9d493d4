//! `DIRECTORY -o OUT`

use std::path::Path;

use super::listing::{Lines, Listing, Stream};
use super::pass::Pass;
use super::{Ended, PortArgs, pending_merge};
use crate::cli::{Status, console};
use crate::engine::Outcome;
use crate::output::{Event, Port, Report, Snapshot};
use crate::project::paths::joined;
use crate::project::{Error, Project, ProjectFile, Role, Translation};
use crate::report::summary::{format_count, format_counts};
use crate::text::escape_path;

/// Without `--verbose`, further notices are only counted.
const MAX_NOTICES: usize = 8;

/// What replaces the translation of build files in a port that builds with the nvcc driver.
pub struct DriverEdits<'a> {
    pub is_omitted: fn(&ProjectFile) -> bool,
    pub edit_build_file: &'a (dyn Fn(&[u8]) -> Outcome + Sync),
    /// Returns `None` for a file that is copied or translated as usual.
    pub edit_other_file: &'a (dyn Fn(&ProjectFile) -> Option<Outcome> + Sync),
}

/// `recorded_options` is the text of the port's options file.
pub fn run(
    project: &Project<'_>,
    directory: &Path,
    args: &PortArgs,
    recorded_options: &str,
    driver_edits: Option<&DriverEdits<'_>>,
) -> Result<Ended, Error> {
    let mut pass = Pass::new(project, Listing::new(args.verbose, Stream::Error));
    let snapshot = args.diff.then(|| Snapshot::create(project, directory)).transpose()?;
    let updated_directory = snapshot.as_ref().map_or(directory, |snapshot| &snapshot.directory);
    let mut report =
        update_port(&mut pass, updated_directory, args.force, recorded_options, driver_edits).map_err(|error| {
            let path = error.path.strip_prefix(updated_directory).map(|relative| joined(directory, relative));
            Error { path: path.unwrap_or_else(|_| error.path.clone()), ..error }
        })?;
    if args.diff {
        pending_merge::print_patch(&mut report, updated_directory, directory)?;
    }
    let conflicts = count(&report, Event::is_conflict);
    let is_stale = args.diff && count(&report, Event::is_change) > 0;
    let status = if conflicts > 0 || is_stale { Status::Found } else { Status::Clean };
    pass.status = pass.status.max(status).max(console::report_errors(&report.errors));

    if args.diff {
        let verdict = if is_stale { format!("stale: {}", format_event_counts(&report)) } else { "up to date".into() };
        let details = format!("{} is {verdict}. Nothing was written.\n", escape_path(directory));
        return Ok(pass.end("Translated", &details, is_stale.then(|| "run this without `--diff` to update it".into())));
    }
    let next = match conflicts {
        0 if driver_edits.is_some() => None,
        0 => Some(format!("`hipify-rs verify {}` compiles the result", console::quote_paths([directory]))),
        _ => Some(format!("resolve the {} named above, then run this again", format_count(conflicts, "conflict"))),
    };
    let details = format_notices(&report, args.verbose) + &format_changes(&report, directory);
    Ok(pass.end("Translated", &details, next))
}

fn update_port(
    pass: &mut Pass<'_>,
    directory: &Path,
    force: bool,
    recorded_options: &str,
    driver_edits: Option<&DriverEdits<'_>>,
) -> Result<Report, Error> {
    let project = pass.project;
    let (port, mut update_log) = Port::open(project, directory, force)?;
    if let Some(edits) = driver_edits {
        for (index, file) in project.files.iter().enumerate() {
            if (edits.is_omitted)(file) {
                pass.add_line(format!("{}: not copied, since it was built for CUDA", escape_path(&file.path)));
                update_log.omit(&file.relative);
                continue;
            }
            let Some(outcome) = (edits.edit_other_file)(file) else { continue };
            pass.add_findings(&file.path, &outcome);
            update_log.add(&port, port.write(file, Translation { outcome, ..project.translate_or_read(index)? }));
        }
    }
    project.run_during_analysis(|| port.copy_others(&mut update_log));
    let override_outcome = |file: &ProjectFile, translation: &mut Translation| {
        if let (Some(edits), Role::Build) = (driver_edits, &file.role) {
            translation.outcome = (edits.edit_build_file)(&translation.input);
        }
    };
    let write = |file: &ProjectFile, translation| Ok(port.write(file, translation));
    pass.translate_with_override(override_outcome, write, |file_update| {
        update_log.add(&port, file_update);
        Ok(Lines::default())
    });
    Ok(port.finish(update_log, pass.support.iter().map(|(_, header)| *header), recorded_options))
}

fn count(report: &Report, is_kind: impl Fn(&Event) -> bool) -> usize {
    report.events.iter().filter(|(_, event)| is_kind(event)).count()
}

/// Formats one line for each file that needs the user's attention, with the conflicts first.
fn format_notices(report: &Report, is_verbose: bool) -> String {
    let mut events = Vec::from_iter(&report.events);
    events.sort_by_key(|(_, event)| !event.is_conflict());
    let mut notices: Vec<String> = events.into_iter().filter_map(|(path, event)| format_notice(path, event)).collect();
    if !is_verbose && notices.len() > MAX_NOTICES {
        let omitted_count = notices.drain(MAX_NOTICES - 1..).count();
        notices.push(format!("and {omitted_count} more; `hipify-rs edits` lists each edited or conflicted file"));
    }
    notices.into_iter().map(|notice| notice + "\n").collect()
}

fn format_notice(path: &Path, event: &Event) -> Option<String> {
    let text = match event {
        Event::Merged => ": merged with your edits".into(),
        Event::Renamed(old_path) if old_path.with_extension("") != path.with_extension("") => {
            format!(": renamed upstream from {}; your edits moved with it", escape_path(old_path))
        }
        Event::Removed => ": removed, as it was upstream".into(),
        Event::Orphaned => ": removed upstream, but kept because you edited it".into(),
        Event::StaysDeleted => ": you deleted it, so it stays deleted; --force brings it back".into(),
        Event::Displaced(kept_path) => format!(": replaced; the old one is kept as {}", escape_path(kept_path)),
        Event::ConflictMarkers(line) => {
            format!(":{line}: conflict: you and upstream changed the same lines; both are marked")
        }
        Event::UpstreamCopy(upstream_copy_path) => format!(
            ": conflict: you {} it and upstream changed it; move {} in its place, or delete that to keep your choice",
            if path.symlink_metadata().is_ok() { "changed" } else { "deleted" },
            escape_path(upstream_copy_path)
        ),
        _ => return None,
    };
    Some(escape_path(path) + &text)
}

fn format_event_counts(report: &Report) -> String {
    let kinds = [
        (count(report, |event| *event == Event::Added), "added"),
        (count(report, |event| matches!(event, Event::Updated | Event::Displaced(_))), "updated"),
        (count(report, |event| matches!(event, Event::Renamed(_))), "renamed"),
        (count(report, |event| *event == Event::Merged), "merged"),
        (count(report, |event| *event == Event::Removed), "removed"),
        (count(report, |event| *event == Event::Orphaned), "kept for your edits"),
        (count(report, |event| *event == Event::StaysDeleted), "left deleted"),
        (count(report, Event::is_conflict), "in conflict"),
    ];
    format_counts(kinds, |count, kind| format!("{count} {kind}"))
}

fn format_changes(report: &Report, directory: &Path) -> String {
    let directory = escape_path(directory);
    if report.is_first_run {
        let written_count = count(report, |event| matches!(event, Event::Added | Event::Displaced(_)));
        return format!("Wrote {} to {directory}.\n", format_count(written_count, "file"));
    }
    match format_event_counts(report).as_str() {
        "" if report.errors.is_empty() => format!("Nothing changed in {directory}: it is up to date.\n"),
        "" => format!("Nothing changed in {directory}.\n"),
        kinds => format!("Files in {directory}: {kinds}.\n"),
    }
}
