//! `hipify-rs edits`

use std::path::PathBuf;

use super::{Status, console};
use crate::output::{EditKind, list_hand_edits};
use crate::project::Error;
use crate::report::patch;
use crate::report::summary::format_count;
use crate::text::escape_path;

#[derive(clap::Args)]
pub struct Args {
    /// A directory that `-o` wrote
    #[arg(value_name = "PORT")]
    port: PathBuf,
    /// Print the edits as a patch against the last translation
    #[arg(long)]
    diff: bool,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let edits = list_hand_edits(&args.port)?;
    for edit in &edits {
        let kind = match edit.kind {
            EditKind::Modified => "modified",
            EditKind::Deleted => "deleted",
            EditKind::Added => "added",
            EditKind::Conflicted => "conflicted",
        };
        console::print(match &edit.texts {
            _ if !args.diff => format!("{kind:<10} {}\n", escape_path(&edit.relative)).into_bytes(),
            Some([old, new]) => patch::render_change(&edit.relative, old.as_deref(), new.as_deref()),
            None => patch::render_notice(&edit.relative),
        })?;
    }
    console::print_stderr(format!("{} edited by hand.\n", format_count(edits.len(), "file")));
    Ok(Status::Clean)
}
