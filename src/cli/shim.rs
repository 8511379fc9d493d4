//! `hipify-rs shim`

use std::path::{Path, PathBuf};
use std::{fs, mem};

use super::common::CommonArgs;
use super::{Status, console};
use crate::compat::shim;
use crate::engine::{Outcome, Usage};
use crate::output::OutputDirectory;
use crate::project::{Error, Project, ProjectFile, Role, Translation};
use crate::report::concise;
use crate::report::summary::{Totals, format_count};
use crate::text::escape_path;

#[derive(clap::Args)]
pub struct Args {
    /// The files and directories that will be built, their headers too
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The directory to write the headers to
    #[arg(short, long, value_name = "DIR", default_value = "hipify_shim")]
    output: PathBuf,
    /// Exit with 1 if errors or warnings are left
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let (mut selection, mut options) = args.common.settings(&args.paths)?;
    Usage::ask(&mut options);
    // An earlier shim must not be resolved as project headers.
    selection.output = Some(args.output.clone());
    let earlier = args.output.canonicalize().ok();
    selection.include_folders.retain(|directory| earlier.is_none() || directory.canonicalize().ok() != earlier);

    let (mut usage, mut totals) = (Usage::default(), Totals::default());
    let (mut conflict_text, mut conflict_totals) = (String::new(), Totals::default());
    let project_index = |file: &ProjectFile, Translation { outcome, .. }| {
        let findings = concise::render(&file.path, &outcome.findings);
        Ok((file.role != Role::Build).then(|| (findings, Totals::from_outcome(&outcome), outcome.usage)))
    };
    let status = console::for_each_file(&Project::open(&selection, &options)?, project_index, |file, surveyed| {
        let Some((findings, counts, used)) = surveyed else { return Ok(()) };
        totals.add(counts);
        let mut file_usage = *used.unwrap_or_default();
        let conflicts = Outcome { findings: mem::take(&mut file_usage.arch_conflicts), ..Outcome::default() };
        conflict_text += &concise::render(&file.path, &conflicts.findings);
        conflict_totals.add(Totals { files: 0, ..Totals::from_outcome(&conflicts) });
        usage.merge(file_usage);
        console::print(findings)
    });
    if status == Status::Failed && totals.files == 0 {
        return Ok(status);
    }

    if usage.find_arch_level().is_none() {
        totals.add(conflict_totals);
        console::print(conflict_text)?;
    }

    let headers = shim::headers(&usage, &options);
    if let Some(path) = headers.keys().map(|path| args.output.join(path)).find(|path| is_foreign(path)) {
        return Err(Error::new(
            path,
            "this file is not from a shim, so nothing was written; name another directory with -o",
        ));
    }
    let directory = OutputDirectory::open(&args.output);
    for (relative, text) in &headers {
        let path = args.output.join(relative);
        let result = directory.write_file(&path, text.as_bytes(), None)?;
        console::print_stderr(console::format_backup_notice(&path, result.backup_path));
    }
    console::print_stderr(summary(&args.output, headers.len(), &usage, totals));
    Ok(status.max(if args.strict && totals.has_problems() { Status::Found } else { Status::Clean }))
}

/// Whether `path` is a file without a shim's first lines, such as one of CUDA's headers. Line endings are ignored.
fn is_foreign(path: &Path) -> bool {
    let is_ours = |text: String| text.lines().take(shim::SHIM_BANNER.lines().count()).eq(shim::SHIM_BANNER.lines());
    path.exists() && !fs::read_to_string(path).is_ok_and(is_ours)
}

fn summary(directory: &Path, headers: usize, usage: &Usage, totals: Totals) -> String {
    let (quoted_directory, directory) = (console::quote_paths([directory]), escape_path(directory));
    let left = match totals.findings().as_str() {
        "" => "Nothing is left to do by hand.".to_owned(),
        findings => {
            format!("Left to look at: {findings}; `hipify-rs FILE --diff` shows the edits that a shim cannot make.")
        }
    };
    format!(
        "Wrote {} to {directory}, for {} in {}.\n{left}\nNext: compile with `hipcc -I {quoted_directory} -include {}`.\n",
        format_count(headers, "header"),
        format_count(usage.names.len(), "CUDA name"),
        format_count(totals.files, "file"),
        shim::SHIM_FORCED_INCLUDE
    )
}
