//! `hipify-rs PATH...`: print, dry run, diff, copy or in place.

mod driver_port;
mod in_place;
mod listing;
mod pass;
mod pending_merge;
mod port;
mod preview;
mod recorded_options;
mod single;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

pub use self::driver_port::PortUpdate;
use self::pass::Pass;
use self::recorded_options::OutputFlags;
use super::common::{CommonArgs, resolve_flag_pair};
use super::{Status, console};
use crate::config::NamedCode;
use crate::mappings::SupportHeader;
use crate::output::{Backups, InPlace};
use crate::project::{Error, Project};
use crate::report::summary::Totals;

#[derive(clap::Args)]
pub struct Args {
    /// Files and directories; `-` reads standard input. One file is printed; more make a dry run
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write a translated copy; for a directory, a complete tree. A later run keeps the edits made in it
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace the files, keeping as NAME.prehip each original that no commit contains
    #[arg(long, conflicts_with_all = ["diff", "output"])]
    in_place: bool,
    /// Give .cu files .hip names; includes and build files follow
    #[arg(long, overrides_with = "no_rename")]
    rename: bool,
    /// Undo `rename = true`, or the --rename that an output directory recorded
    #[arg(long, hide_short_help = true)]
    no_rename: bool,
    /// Exit with 1 if errors or warnings are left
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    port: PortArgs,
}

/// The flags that `hipify-rs build` has too.
#[derive(clap::Args)]
pub struct PortArgs {
    /// Write nothing, and print a patch: for `git apply`, or with -o, of what an update would change there
    #[arg(long)]
    pub diff: bool,
    /// List every file and finding, even if they do not fit one screen
    #[arg(long)]
    verbose: bool,
    /// In an output directory, replace files that hipify-rs did not write and bring back deleted ones
    #[arg(long, requires = "output")]
    force: bool,
    /// Also fix findings of this kind
    #[arg(long, value_name = "CODE")]
    fix: Vec<NamedCode>,
    /// Undo the --fix that an output directory recorded
    #[arg(long, conflicts_with = "fix", hide_short_help = true)]
    no_fix: bool,
    /// Discard the flags that the output directory recorded, and record only those of this run
    #[arg(long, requires = "output")]
    reset_options: bool,
    #[command(flatten)]
    common: CommonArgs,
}

/// How a mode ended.
struct Ended {
    status: Status,
    totals: Totals,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let Ended { status, totals } = run_mode(args)?;
    Ok(status.max(if args.strict && totals.has_problems() { Status::Found } else { Status::Clean }))
}

fn run_mode(args: &Args) -> Result<Ended, Error> {
    let mut flags = OutputFlags::from_args(&args.port, resolve_flag_pair(args.rename, args.no_rename))?;
    if let ([input], Some(output)) = (&args.paths[..], &args.output)
        && input.is_dir()
        && !is_same(input, output)
    {
        flags.add_recorded(&args.port, input, output)?;
    }
    let (mut selection, options) = flags.build_settings(&args.paths)?;
    if let Some(output) = &args.output
        && args.port.diff
        && !matches!(&args.paths[..], [input] if input.is_dir() && !is_same(input, output))
    {
        return Err(Error::new(output, "--diff with -o takes one directory as its input, and its port as OUT"));
    }
    if console::is_standard_input(&args.paths) {
        return single::from_standard_input(args, &options);
    }
    // A mistyped command reads as a path, and must not start a translation of the paths after it.
    if let [first, _, ..] = &args.paths[..]
        && first.components().count() == 1
        && first.extension().is_none()
        && first.symlink_metadata().is_err()
    {
        return Err(Error::new(
            first,
            "no such file, directory or command; a command comes before any flag, and `--help` lists them",
        ));
    }
    let one_file = match &args.paths[..] {
        [path] => Some(path).filter(|path| !path.is_dir()),
        _ => {
            let reject = |output| Err(Error::new(output, "-o takes one file or one directory as its input"));
            args.output.as_ref().map_or(Ok(None), reject)?
        }
    };
    let output = args.output.as_deref().map(|output| match one_file {
        Some(input) if is_directory_name(output) => output.join(input.file_name().unwrap_or_default()),
        _ => output.into(),
    });
    let in_place = args.in_place || output.as_ref().is_some_and(|output| is_same(output, &args.paths[0]));
    if one_file.is_some() && !in_place && !args.port.diff {
        // The input file is not renamed, so no name collision is possible.
        selection.output = Some(output.unwrap_or_default());
        return single::from_file(args, &Project::open(&selection, &options)?);
    }
    selection.output = output.filter(|_| !in_place);

    let _locks = if in_place { InPlace::lock_and_recover(&args.paths)? } else { Vec::new() };
    // The process is about to end, which frees its memory at once.
    let project = ManuallyDrop::new(Project::list(&selection, &options)?);
    match &selection.output {
        Some(directory) => {
            port::run(&project, directory, &args.port, &flags.render_file(&args.paths[0], directory)?, None)
        }
        None if in_place => Ok(in_place::run(&project, args.port.verbose)),
        None if args.port.diff => preview::diff(&project, args.port.verbose),
        None => Ok(preview::dry_run(&project, args.port.verbose)),
    }
}

/// Each selected directory, with the support headers that its translated files require.
fn list_required_support<'p>(pass: &Pass<'p>) -> Vec<(&'p Path, Vec<&'static SupportHeader>)> {
    let mut trees: Vec<_> = pass.project.selection.paths.iter().map(|path| (path.as_path(), Vec::new())).collect();
    pass.support.iter().for_each(|&(root_index, header)| trees[root_index].1.push(header));
    trees.retain(|(path, _)| path.is_dir());
    trees
}

pub(super) fn report_backups(backups: Backups) {
    for (path, backup_path) in backups {
        console::print_stderr(console::format_backup_notice(&path, Some(backup_path)));
    }
}

fn is_directory_name(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
