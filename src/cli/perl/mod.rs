//! `hipify-rs perl`, and the program under the name `hipify-perl`: hipify-perl's command line.

mod flags;
mod inputs;
mod launchers;

mod statistics;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use self::flags::{Flag, Flags};
use self::statistics::Statistics;
use super::common::CommonArgs;
use super::{Status, console};
use crate::compat::perl::prehip;
use crate::compat::ported;
use crate::mappings::Version;
use crate::options::{LaunchSyntax, Options};
use crate::output::{Access, write_target};
use crate::project::{At, Error, Project, ProjectFile, Selection, Translation};
use crate::report::concise;
use crate::text::escape_path;

/// The HIP release of the hipify-perl that this stands in for. Like it, we translate the names that 7.0 brought.
const HIP_RELEASE: Version = Version { major: 7, minor: 0 };
const EXPERIMENTAL_RELEASE: Version = Version { major: 7, minor: 1 };

/// A project that uses hipify-perl handles these itself, as RCCL does with its `nccl.h`.
const UNKNOWN_TO_HIPIFY_PERL: [&str; 2] = ["NCCL", "NVTX"];

#[derive(clap::Args)]
pub struct Args {
    /// Write hipify-perl, hipconvertinplace-perl.sh and hipexamine-perl.sh into a directory
    #[arg(long, value_name = "DIR", exclusive = true)]
    install_launchers: Option<PathBuf>,

    /// hipify-perl's options and the files to translate; `-help` lists the options
    #[arg(value_name = "ARGUMENT", trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

enum Destination<'a> {
    Nowhere,
    StandardOutput,
    File(&'a Path),
    InPlace(&'a prehip::Originals<'a>),
}

/// What one file adds to the run.
struct Done {
    text: Vec<u8>,
    remarks: String,
    statistics: Statistics,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    if let Some(directory) = &args.install_launchers {
        return launchers::install(directory).map(|()| Status::Clean);
    }

    let flags = Flags::parse(&args.arguments);
    flags.complaints.iter().for_each(|complaint| console::print_stderr(format!("{complaint}\n")));
    if flags.has(Flag::Help) {
        console::print_stderr(flags::help());
    }
    if flags.has(Flag::Version) {
        console::print_stderr(format!("HIP version {HIP_RELEASE}.0\n"));
    }
    if flags.inputs.is_empty() { Ok(Status::Clean) } else { translate(&flags) }
}

/// The last item is the value of `renames-only`.
fn read_settings(flags: &Flags) -> Result<(Selection, Options, Option<bool>), Error> {
    let (configured, mut options) = CommonArgs::default().settings(&flags.inputs)?;
    let release = if flags.has(Flag::Experimental) { EXPERIMENTAL_RELEASE } else { HIP_RELEASE };
    options.target.rocm.get_or_insert(release);
    options.target.roc |= flags.has(Flag::Roc);
    options.report_translated = flags.wants_statistics();
    if flags.has(Flag::HipLaunches) {
        options.launch_syntax = LaunchSyntax::Ggl;
    }
    // A build expects output for every file that it names, whatever the configuration excludes.
    let include_folders = configured.include_folders;
    Ok((
        Selection {
            paths: inputs::list(flags)?,
            include_folders,
            translates_headers_separately: true,
            ..Selection::default()
        },
        options,
        configured.config.and_then(|config| config.root.renames_only),
    ))
}

fn translate(flags: &Flags) -> Result<Status, Error> {
    let (selection, mut options, configured_renames_only) = read_settings(flags)?;
    let is_silent = flags.has(Flag::NoOutput) || flags.has(Flag::Examine);
    let in_place = flags.has(Flag::InPlace);
    if in_place && !is_silent {
        selection.paths.iter().try_for_each(|path| prehip::supply_missing(path))?;
    }
    let setting = if flags.has(Flag::Support) { Some(false) } else { configured_renames_only };
    let build_file = setting.is_none().then(|| ported::build_file_with_hipify_perl(&flags.inputs[0])).flatten();
    if let Some(path) = build_file.as_deref().filter(|_| !flags.has(Flag::Quiet)).map(escape_path) {
        console::print_stderr(format!("note: {path} runs hipify-perl, so only names change; -support does the rest\n"));
    }
    let is_renames_only = setting.unwrap_or(build_file.is_some());
    if !is_renames_only && !options.no_support {
        options.mappings.add(include_str!("single_file.toml")).at(Path::new("single_file.toml"))?;
    }
    let ported_options;
    let mut project = Project::open(&selection, &options)?;
    let originals = prehip::Originals::new(&options);
    originals.substitute_originals(&mut project, in_place);
    if is_renames_only {
        ported_options = ported::options(&project, &UNKNOWN_TO_HIPIFY_PERL)?;
        ported::rename_only(&mut project, &ported_options);
    }

    let is_input =
        |path: &Path| path.canonicalize().is_ok_and(|real| project.files().any(|file| file.location == real));
    let destination = match flags.value(Flag::Output).map(Path::new) {
        _ if is_silent => Destination::Nowhere,
        _ if in_place => Destination::InPlace(&originals),
        Some(path) if path == "-" => Destination::StandardOutput,
        Some(path) if selection.paths.len() > 1 => return Err(Error::new(path, "-o takes one input file")),
        Some(path) if is_input(path) => Destination::InPlace(&originals),
        Some(path) => Destination::File(path),
        None => Destination::StandardOutput,
    };

    let mut total = Statistics::default();
    let status = console::for_each_file(
        &project,
        |file, translation| handle(flags, &project, &destination, file, translation),
        |_, done| {
            console::print_stderr(done.remarks);
            total.add(done.statistics);
            console::print(done.text)
        },
    );
    if flags.wants_statistics() && selection.paths.len() > 1 {
        console::print_stderr(total.render("GLOBAL"));
    }
    Ok(status)
}

fn handle(
    flags: &Flags,
    project: &Project<'_>,
    destination: &Destination<'_>,
    file: &ProjectFile,
    mut translation: Translation,
) -> Result<Done, Error> {
    let name = &project.selection.paths[file.root];
    let (converted, mut warnings): (Vec<_>, Vec<_>) =
        translation.outcome.findings.drain(..).partition(|finding| finding.code.is_fixed_by_translation());
    warnings.retain(|finding| !flags.list(Flag::Whitelist).any(|allowed| allowed == finding.subject));
    let remarks = if flags.has(Flag::Quiet) { String::new() } else { concise::render(name, &warnings) };
    let mut done = Done { text: Vec::new(), remarks, statistics: Statistics::default() };
    match destination {
        Destination::Nowhere => {}
        Destination::StandardOutput => done.text = translation.output().to_vec(),
        Destination::File(path) => {
            let access =
                file.piped.is_none().then(|| Access::read_for_generated_file(&file.path, &translation.metadata));
            done.remarks +=
                &console::format_backup_notice(path, write_target(path, translation.output(), access.as_ref())?)
        }
        Destination::InPlace(originals) => {
            for (path, backup_path) in originals.replace_file(name, file, &translation)? {
                let (path, backup_path) = (escape_path(&path), escape_path(&backup_path));
                done.remarks += &format!("{path}: the text that was replaced is kept as {backup_path}\n");
            }
        }
    }
    if flags.wants_statistics() {
        done.statistics = Statistics::of(&translation.input, &converted, warnings.len(), project.options);
        if !done.statistics.is_empty() {
            done.remarks += &done.statistics.render(&name.to_string_lossy());
        }
    }
    Ok(done)
}
