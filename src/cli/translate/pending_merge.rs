//! `DIRECTORY -o OUT --diff`: prints what an update did to a snapshot of the port.

use std::path::{Path, PathBuf};

use crate::cli::console;
use crate::output::{Event, Report, read_port_text};
use crate::project::Error;
use crate::report::patch;

/// Prints the changes of the update that `report` describes, and gives `report` the paths of the port itself.
pub fn print_patch(report: &mut Report, snapshot_directory: &Path, port_directory: &Path) -> Result<(), Error> {
    let get_relative = |path: &Path| path.strip_prefix(snapshot_directory).map(PathBuf::from).ok();
    let mut changed_paths = Vec::new();
    let mut move_to_port = |path: &mut PathBuf, is_changed: bool| {
        if let Some(relative) = get_relative(path) {
            *path = port_directory.join(&relative);
            changed_paths.extend(is_changed.then_some(relative));
        }
    };
    for (path, event) in &mut report.events {
        match event {
            Event::Renamed(other_path) | Event::UpstreamCopy(other_path) => move_to_port(other_path, true),
            Event::Displaced(kept_path) => move_to_port(kept_path, false),
            _ => {}
        }
        move_to_port(path, event.is_change());
    }
    report.errors.iter_mut().for_each(|error| move_to_port(&mut error.path, false));

    changed_paths.sort_unstable();
    changed_paths.dedup();
    for relative in changed_paths {
        // The outer `None` is a file that is no text, and the inner one a missing file.
        let read_side = |directory: &Path| match directory.join(&relative) {
            path if path.symlink_metadata().is_err() => Some(None),
            path => read_port_text(&path).map(Some),
        };
        console::print(match (read_side(port_directory), read_side(snapshot_directory)) {
            (Some(old), Some(new)) => patch::render_change(&relative, old.as_deref(), new.as_deref()),
            _ => patch::render_notice(&relative),
        })?;
    }
    Ok(())
}
