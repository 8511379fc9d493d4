//! The step that `src/compat/cmake/HipifyRs.cmake` runs at build time.

use std::path::PathBuf;

use super::common::CommonArgs;
use super::{Status, console};
use crate::compat::cmake::mirror::Mirror;
use crate::project::{Error, Selection};
use crate::report::concise;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long = "folder")]
    directory: PathBuf,
    #[arg(long, required = true)]
    root: Vec<PathBuf>,
    #[arg(long)]
    depfile: PathBuf,
    #[arg(long)]
    stamp: PathBuf,
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let (configured, options) = args.common.settings(&args.sources)?;
    let selection = Selection {
        paths: args.sources,
        include_folders: configured.include_folders,
        database: configured.database,
        ..Selection::default()
    };
    let mirror = Mirror { directory: &args.directory, roots: &args.root, depfile: &args.depfile, stamp: &args.stamp };
    let report = mirror.update(selection, &options)?;
    super::translate::report_backups(report.backups);
    for (path, findings) in report.findings {
        console::print_stderr(concise::render(&path, &findings));
    }
    Ok(Status::Clean)
}
