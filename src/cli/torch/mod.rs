//! `hipify-rs torch`: the command line of hipify_torch's `hipify_cli.py`, with its version 2 behaviour.

mod custom_map;

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use self::custom_map::CustomMap;
use super::common::CommonArgs;
use super::{Status, console};
use crate::build_files;
use crate::compat::torch::extension::{self, FileStatus, Hipified, Request, Sources};
use crate::config::Arch;
use crate::findings::{Finding, Severity};
use crate::mappings::Version;
use crate::options::Options;
use crate::project::{At, Error};
use crate::report::concise;
use crate::report::summary::format_count;
use crate::text::escape_path;
use crate::text::get_content_start;

/// Read from the project's directory when no other map is named.
const USUAL_CUSTOM_MAP: &str = "custom_hipify_mapping.json";

#[derive(clap::Args)]
#[command(infer_long_args = true)]
pub struct Args {
    /// The root of the project
    #[arg(long, value_name = "DIR", required_unless_present_any = ["config_json", "python", "python_flags"])]
    project_directory: Option<PathBuf>,
    /// Copy the project here and translate the copy [default: work beside the sources]
    #[arg(long, value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// Print the files that a run would start from, and write nothing
    #[arg(long)]
    list_files_only: bool,
    /// Directories to search for headers, as [a;b]
    #[arg(long, value_name = "LIST")]
    header_include_dirs: Option<String>,
    /// Patterns of the files to translate, as [a;b] [default: all]
    #[arg(long, value_name = "LIST")]
    includes: Option<String>,
    /// Patterns of the files to leave alone, as [a;b]
    #[arg(long, value_name = "LIST")]
    ignores: Option<String>,
    /// The project's own replacements: {"custom_map": {"text": "replacement"}}
    #[arg(long, value_name = "FILE")]
    custom_map_json: Option<PathBuf>,
    /// Write each file's hipified_path and status here, as JSON
    #[arg(long, value_name = "FILE")]
    dump_dict_file: Option<PathBuf>,
    /// Take the directories, patterns and extra files from a JSON file
    #[arg(long, value_name = "FILE")]
    config_json: Option<PathBuf>,
    /// Change only names, or translate in full [default: names only where AMD branches adapt warp code]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    renames_only: Option<bool>,
    /// The GPUs to target, such as gfx942
    #[arg(long, value_name = "GPU", value_delimiter = ',')]
    arch: Vec<Arch>,
    /// The ROCm release to target [default: output that builds on 6.4 and on 7]
    #[arg(long, value_name = "VERSION")]
    rocm: Option<Version>,
    /// No effect: version 2 is the only behaviour
    #[arg(long)]
    v2: bool,
    /// Read the Python module's arguments from standard input, and print its results
    #[arg(long, hide = true)]
    python: bool,
    /// Translate the Python expression on standard input, which has an extension's flags
    #[arg(long, hide = true)]
    python_flags: bool,
}

#[derive(Serialize)]
struct Entry<'a> {
    hipified_path: Option<&'a Path>,
    status: &'static str,
}

/// A JSON object, in the order of the list.
struct Files<'a>(Vec<(&'a Path, Entry<'a>)>);

impl Serialize for Files<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(path, entry)| (path, entry)))
    }
}

#[derive(Serialize)]
struct PythonReply<'a> {
    files: Files<'a>,
    created: &'a [PathBuf],
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).at(path)?;
    serde_json::from_slice(&bytes[get_content_start(&bytes)..]).at(path)
}

/// CMake passes a list as `[a;b]`.
fn items<T: for<'a> From<&'a str>>(list: Option<&str>) -> Option<Vec<T>> {
    let list = list?;
    let list = list.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(list);
    Some(list.split(';').map(str::trim).filter(|item| !item.is_empty()).map(T::from).collect())
}

impl Args {
    fn request(&self) -> Result<Request, Error> {
        let mut request = if self.python {
            serde_json::from_reader(io::stdin().lock()).at(Path::new(console::STANDARD_INPUT))?
        } else if let Some(path) = &self.config_json {
            let (mut request, directory) = (read_json::<Request>(path)?, path.with_file_name("."));
            request.project_directory = directory.join(&request.project_directory);
            if !request.output_directory.as_os_str().is_empty() {
                request.output_directory = directory.join(&request.output_directory);
            }
            request
        } else {
            Request {
                project_directory: self.project_directory.clone().unwrap_or_default(),
                output_directory: self.output_directory.clone().unwrap_or_default(),
                header_include_dirs: items(self.header_include_dirs.as_deref()).unwrap_or_default(),
                includes: items(self.includes.as_deref()).filter(|all| !all.is_empty()).unwrap_or(vec!["*".into()]),
                ignores: items(self.ignores.as_deref()).unwrap_or_default(),
                ..Request::default()
            }
        };
        if let Some(path) = &self.custom_map_json {
            request.custom_map_list.clone_from(path);
        }
        request.renames_only = self.renames_only.or(request.renames_only);
        Ok(request)
    }
}

pub fn run(args: &Args) -> Result<Status, Error> {
    if args.python_flags {
        return translate_flags();
    }
    let mut request = args.request()?;
    if args.list_files_only {
        let sources = Sources::new(&request)?;
        let listing: String =
            sources.list(&sources.project)?.iter().map(|path| format!("{}\n", path.display())).collect();
        return console::print(listing).map(|()| Status::Clean);
    }
    let mut result = hipify(args, &mut request)?;
    if let Some((path, file_count)) = &result.ported {
        console::print_stderr(format!(
            "note: {} adapts warp code to ROCm, so only names change in the {} compiled with it; \
             `renames-only = false` in hipify.toml translates in full\n",
            escape_path(path),
            format_count(*file_count, "file")
        ));
    }
    super::translate::report_backups(std::mem::take(&mut result.backups));
    for path in &result.outdated_copies {
        console::print_stderr(format!(
            "warning: {} was edited, so it lacks the project's changes; delete it to get them\n",
            escape_path(path)
        ));
    }
    console::print_stderr(
        result.findings.iter().map(|(path, findings)| concise::render(path, findings)).collect::<String>(),
    );
    for (usual, used) in &result.taken {
        console::print_stderr(format!(
            "warning: {} is another file's name, so {} is used\n",
            escape_path(usual),
            escape_path(used)
        ));
    }

    let has_errors = |findings: &[Finding]| findings.iter().any(|finding| finding.severity == Severity::Error);
    let failed_paths: FxHashSet<&Path> =
        result.findings.iter().filter(|(_, findings)| has_errors(findings)).map(|(path, _)| &**path).collect();
    let statuses = result.statuses.iter().map(|(path, status)| (Path::new(path), status));
    let files =
        Files(statuses.map(|(path, status)| (path, make_entry(path, status, failed_paths.contains(path)))).collect());
    if let Some(path) = &args.dump_dict_file {
        console::write_output(path, &serde_json::to_vec(&files).at(path)?, None)?;
    }
    if args.python {
        console::print(
            serde_json::to_vec(&PythonReply { files, created: &result.created }).at(&request.project_directory)?,
        )?;
    } else {
        let line = |(path, entry): &(&Path, Entry<'_>)| {
            format!(
                "{} -> {} {}\n",
                escape_path(path),
                escape_path(entry.hipified_path.unwrap_or(Path::new("None"))),
                entry.status
            )
        };
        console::print(files.0.iter().map(line).collect::<String>())?;
    }
    Ok(Status::Clean)
}

fn translate_flags() -> Result<Status, Error> {
    let name = Path::new("<flags>");
    let expression = io::read_to_string(io::stdin()).at(name)?;
    let mut outcome = build_files::translate_python(expression.as_bytes(), &Options::default()).at(name)?;
    outcome.findings.retain(|finding| finding.severity > Severity::Note);
    console::print_stderr(concise::render(name, &outcome.findings));
    console::print(outcome.text.unwrap_or(expression.into())).map(|()| Status::Clean)
}

fn hipify(args: &Args, request: &mut Request) -> Result<Hipified, Error> {
    let common = CommonArgs::for_target(&args.arch, args.rocm);
    let (selection, mut options) = common.settings(std::slice::from_ref(&request.project_directory))?;
    request.renames_only = request.renames_only.or(selection.config.and_then(|config| config.root.renames_only));
    options.mappings.add(include_str!("extension.toml")).at(Path::new("extension.toml"))?;
    let named = Some(request.custom_map_list.clone()).filter(|path| !path.as_os_str().is_empty());
    let usual = Some(request.project_directory.join(USUAL_CUSTOM_MAP)).filter(|path| path.exists());
    let custom_map = named.or(usual).map(|path| CustomMap::read(&path, &mut options.mappings)).transpose()?;
    extension::hipify(request, &options, |text| custom_map.as_ref()?.apply(text))
}

fn make_entry<'a>(path: &'a Path, status: &'a FileStatus, has_errors: bool) -> Entry<'a> {
    let (hipified_path, status) = match status {
        FileStatus::Unchanged => (Some(path), "[skipped, no changes]"),
        FileStatus::Generated => (None, "[ignored, input is hipified output]"),
        FileStatus::Written(generated_path) if has_errors => (Some(&**generated_path), "[written, with errors]"),
        FileStatus::Written(generated_path) => (Some(&**generated_path), "[ok]"),
        FileStatus::UpToDate(generated_path) => (Some(&**generated_path), "[skipped, already hipified]"),
    };
    Entry { hipified_path, status }
}
