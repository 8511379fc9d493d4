//! `hipify-rs report`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::common::CommonArgs;
use super::{Status, console};
use crate::findings::Code;
use crate::project::{Error, Project, ProjectFile, Translation};
use crate::report::concise;
use crate::report::html::{self, Entry, Inventory};
use crate::text::escape_path;

#[derive(clap::Args)]
pub struct Args {
    /// Files and directories; `-` reads standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Also write one self-contained HTML page, with a map, every finding and each file's diff
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let (selection, options) = args.common.settings(&args.paths)?;
    let mut inventory = Inventory::new(title(&args.paths), &options.mappings);
    let wants_diffs = args.output.is_some();
    let mut status = Status::Clean;
    if console::is_standard_input(&args.paths) {
        let (input, outcome) = console::translate_standard_input(&options)?;
        inventory.add(Entry::new(Path::new(console::STANDARD_INPUT), wants_diffs.then_some(&input), outcome));
    } else {
        let project = Project::open(&selection, &options)?;
        if let Some(output) = args.output.as_ref().filter(|output| is_source_of(&project, output)) {
            return Err(Error::new(output, "this is one of the sources; name another file for the page"));
        }
        console::print_stderr(project.describe_hip_backend());
        let entry = |file: &ProjectFile, Translation { input, outcome, .. }| {
            let path = if args.paths.len() == 1 { &file.relative } else { &file.path };
            Ok(Entry::new(path, wants_diffs.then_some(&input), outcome))
        };
        let mut unread_paths: BTreeSet<&Path> = project.files().map(|file| &*file.path).collect();
        status = console::for_each_file(&project, entry, |file, entry| {
            unread_paths.remove(&*file.path);
            inventory.add(entry);
            Ok(())
        });
        unread_paths.extend(project.errors.iter().map(|error| &*error.path));
        inventory.unread_paths = unread_paths.into_iter().map(escape_path).collect();
        for (file, outcome) in project.list_skipped_file_findings() {
            if outcome.findings.iter().any(|finding| finding.code == Code::UnreadCuda) {
                let mut entry =
                    Entry::new(if args.paths.len() == 1 { &file.relative } else { &file.path }, None, outcome);
                entry.totals.files = 0;
                inventory.add(entry);
            } else {
                console::print_stderr(concise::render(&file.path, &outcome.findings));
            }
        }
        console::print_stderr(project.describe_skipped_paths());
    }
    if status == Status::Failed && inventory.totals.files == 0 {
        return Ok(status);
    }
    console::print(html::text(&inventory))?;
    match &args.output {
        Some(output) => {
            console::write_output(output, html::page(&inventory).as_bytes(), None)?;
            console::print_stderr(format!("\nWrote {}.\n", escape_path(output)));
        }
        None if inventory.entries.is_empty() => {}
        None => console::print_stderr("\nAdd `-o report.html` for a map, every finding and each file's diff.\n"),
    }
    if let [path] = &args.paths[..]
        && path.is_dir()
        && !inventory.entries.is_empty()
    {
        let path = console::quote_paths([path]);
        console::print_stderr(format!(
            "Next: `hipify-rs build {path} -o PORT -- BUILD_COMMAND` translates and builds it.\n"
        ));
    }
    Ok(status)
}

/// Returns the page title, with `.` replaced by the directory's name.
fn title(paths: &[PathBuf]) -> String {
    let name = |path: &PathBuf| {
        let resolved = path.file_name().is_none().then(|| path.canonicalize().ok()).flatten();
        resolved.as_deref().and_then(Path::file_name).unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    };
    paths.iter().map(name).collect::<Vec<_>>().join(", ")
}

fn is_source_of(project: &Project<'_>, output: &Path) -> bool {
    output.canonicalize().is_ok_and(|output| {
        let mut namesakes = project.files().filter(|file| file.path.file_name() == output.file_name());
        namesakes.any(|file| file.path.canonicalize().is_ok_and(|source| source == output))
    })
}
