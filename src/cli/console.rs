//! Standard input, output and error, and progress on a terminal.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Status;
use crate::engine::{self, MAX_FILE_BYTES, Outcome};
use crate::options::Options;
use crate::output::{Access, write_single};
use crate::project::{At, Error, Project, ProjectFile, Translation};
use crate::semantic::Language;
use crate::text::{escape_path, escape_text};

pub const STANDARD_INPUT: &str = "<stdin>";
/// Runs with fewer files show no progress bar.
const LONG_RUN: usize = 200;

/// Writes to standard output. A broken pipe is not an error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::new("standard output", error)),
        _ => Ok(()),
    }
}

/// Writes to standard error, ignoring write errors.
pub fn print_stderr(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}

/// Writes a named output file, and says so if other text stood there and was kept aside.
pub fn write_output(path: &Path, bytes: &[u8], access: Option<&Access>) -> Result<(), Error> {
    write_single(path, bytes, access).map(|backup| print_stderr(format_backup_notice(path, backup)))
}

pub fn format_backup_notice(path: &Path, backup: Option<PathBuf>) -> String {
    let notice = |backup: PathBuf| {
        format!(
            "{} was not as hipify-rs left it; its old contents are kept as {}\n",
            escape_path(path),
            escape_path(&backup)
        )
    };
    backup.map(notice).unwrap_or_default()
}

pub fn report_error(error: &Error) -> Status {
    print_stderr(format!("error: {}\n", escape_text(&error.to_string())));
    Status::Failed
}

/// Prints each error, and returns `Status::Failed` if there is one.
pub fn report_errors<'e>(errors: impl IntoIterator<Item = &'e Error>) -> Status {
    errors.into_iter().map(report_error).max().unwrap_or(Status::Clean)
}

/// Paths as a shell takes them, for a command that a message suggests.
pub fn quote_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let quote = |path: &Path| shlex::try_quote(&escape_path(path)).unwrap_or_default().into_owned();
    paths.into_iter().map(|path| quote(path.as_ref())).collect::<Vec<_>>().join(" ")
}

pub fn is_standard_input(paths: &[PathBuf]) -> bool {
    paths == [Path::new("-")]
}

/// Reads standard input and translates it as a `.cu` file.
pub fn translate_standard_input(options: &Options) -> Result<(Vec<u8>, Outcome), Error> {
    let (mut input, name) = (Vec::new(), Path::new(STANDARD_INPUT));
    io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut input).at(name)?;
    let outcome = engine::translate_alone(&input, Language::Cuda, options).at(name)?;
    Ok((input, outcome))
}

/// A bar on standard error if that is a terminal and the run is long.
pub fn create_progress_bar(length: usize, is_long: bool) -> ProgressBar {
    if !is_long || !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style =
        ProgressStyle::with_template("{bar:40} {pos}/{len} files").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// [`Project::translate`] with a progress bar. A failure is printed and the other files continue.
pub fn for_each_file<T: Send>(
    project: &Project<'_>,
    work: impl Fn(&ProjectFile, Translation) -> Result<T, Error> + Sync,
    mut collect: impl FnMut(&ProjectFile, T) -> Result<(), Error>,
) -> Status {
    let mut status = report_errors(&project.errors);
    let length = project.files().count();
    let bar = create_progress_bar(length, length >= LONG_RUN);

    let mut last_error = None;
    project.translate(work, |file, result| {
        bar.inc(1);
        bar.suspend(|| {
            // A repeated error, such as a full standard output, is printed once.
            let error = result.and_then(|value| collect(file, value)).err();
            if let Some(error) = error.filter(|error| last_error.as_ref() != Some(error)) {
                status = report_error(last_error.insert(error));
            }
        });
    });
    status
}
