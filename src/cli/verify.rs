//! `hipify-rs verify`

mod build_flags;
pub(super) mod causes;
mod compiler;
pub(super) mod diagnostics;
mod torch_headers;
mod tree;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::common::CommonArgs;
use super::{Status, console};
use crate::output::get_database_path;
use crate::project::{At, Error, Project, Unit};
use crate::report::concise;
use crate::report::summary::format_count;
use crate::semantic::Language;
use crate::text::escape_path;
use build_flags::BuildFlags;
use causes::{Failure, NextSteps};
use compiler::{Compiler, Job};
use tree::Tree;

/// The default GPU has 64 lanes, which exposes the most differences from CUDA.
const DEFAULT_ARCH: &str = "gfx90a";

const NEXT_STEPS: NextSteps = NextSteps {
    missing_header: "next: install the library, or name the header's directory with -I or -p",
    other_error: "no finding explains this; flags that the build passes, such as -D, go after `--`",
};

#[derive(clap::Args)]
pub struct Args {
    /// Translated files and directories; a CUDA tree is translated to a temporary one first
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The HIP compiler [default: hipcc or amdclang++, under $HIP_PATH or $ROCM_PATH, on $PATH or in /opt/rocm]
    #[arg(long, value_name = "PROGRAM")]
    compiler: Option<PathBuf>,
    /// Compile the files as they are, even if they look like CUDA
    #[arg(long, group = "source")]
    as_is: bool,
    /// Translate to a temporary tree first, even if the files look like HIP
    #[arg(long, group = "source")]
    translate: bool,
    /// How many compilers run at once [default: one a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each failing command with the compiler's own output
    #[arg(short, long)]
    verbose: bool,
    /// Flags for the compiler
    #[arg(value_name = "FLAG", last = true)]
    flags: Vec<String>,
    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let mut common = args.common.clone();
    let recorded_path = args.paths.iter().map(|path| get_database_path(path)).find(|path| path.is_file());
    let mut build_flags =
        common.resolve_database_path(recorded_path).as_deref().map(BuildFlags::read).transpose()?.unwrap_or_default();
    let (mut selection, mut options) = common.settings(&args.paths)?;
    selection.rename = false;
    options.report_translated = true;
    let archs =
        if options.target.archs.is_empty() { vec![DEFAULT_ARCH.to_owned()] } else { options.target.archs.clone() };
    let compiler = Compiler::find(args.compiler.as_deref(), &args.flags)?;
    let project = Project::open(&selection, &options)?;
    let (tree, status) = Tree::of(&project, (args.as_is || args.translate).then_some(args.translate))?;
    for (file, outcome) in project.list_skipped_file_findings() {
        console::print_stderr(concise::render(&file.path, &outcome.findings));
    }
    console::print_stderr(project.describe_skipped_paths());
    let mut units = project.units();
    for unit in units.iter_mut().filter(|unit| build_flags.is_device_source(&unit.file.location)) {
        unit.language = Language::Cuda;
    }
    if units.is_empty() {
        return Err(Error::new(&args.paths[0], "contains no .cu, .hip, .cpp or .c file to compile"));
    }

    build_flags.common_flags = torch_headers::list_flags(&project);
    let failures = compile_all(&units, &archs, &compiler, &tree, &build_flags, args)?;
    console::print(causes::render(&failures, |path| tree.origin(path), &NEXT_STEPS).concat())?;
    let failed = failures.chunk_by(|one, other| one.path == other.path).count();
    let (all, archs, program) = (format_count(units.len(), "file"), archs.join(", "), escape_path(&compiler.program));
    let how = if tree.is_translated() { " from a temporary translation" } else { "" };
    console::print_stderr(format!("Compiled {} of {all}{how} for {archs} with {program}.\n", units.len() - failed));
    console::print_stderr(match failed {
        0 => "Nothing was linked or run.\n",
        _ => "Next: fix the causes above, first to last; `--verbose` shows the compiler's own output.\n",
    });
    Ok(status.max(if failed > 0 { Status::Found } else { Status::Clean }))
}

fn compile_all<'p>(
    units: &[Unit<'p>],
    archs: &'p [String],
    compiler: &Compiler,
    tree: &Tree<'_>,
    build_flags: &BuildFlags,
    args: &Args,
) -> Result<Vec<Failure<'p>>, Error> {
    let mut jobs: Vec<(&Unit<'p>, Job<'p>)> = Vec::new();
    for unit in units {
        // Host code is the same for every GPU, so it is compiled with the first only.
        let count = if unit.language == Language::Cuda { archs.len() } else { 1 };
        let mut arguments = build_flags.list_flags(&unit.file.location, &args.flags);
        arguments.extend(tree.arguments(unit));
        jobs.extend(archs[..count].iter().enumerate().map(|(index, arch)| {
            (unit, Job { language: unit.language, arch, device_only: index > 0, arguments: arguments.clone() })
        }));
    }
    archs.iter().try_for_each(|arch| compiler.try_compile(arch))?;

    let bar = console::create_progress_bar(jobs.len(), true);
    let compile = |(unit, job): &(&Unit<'p>, Job<'p>)| {
        let failed = compiler.compile(job)?;
        bar.inc(1);
        let arch = (unit.language == Language::Cuda).then_some(job.arch);
        Ok(failed.map(|failed| {
            if args.verbose {
                bar.suspend(|| console::print_stderr(format!("{}\n{}", failed.command, failed.output)));
            }
            Failure { path: &unit.file.path, arch, errors: failed.errors }
        }))
    };
    let threads = args.jobs.map_or(0, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().at(Path::new("--jobs"))?;
    pool.install(|| jobs.par_iter().with_max_len(1).map(compile).filter_map(Result::transpose).collect())
}
