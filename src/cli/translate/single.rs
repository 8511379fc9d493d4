//! One file or standard input, to standard output or one file.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::{Args, Ended, is_directory_name};
use crate::cli::{Status, console};
use crate::engine::Outcome;
use crate::options::Options;
use crate::output::Access;
use crate::project::{At, Error, Project};
use crate::report::summary::Totals;
use crate::report::{concise, patch};

pub fn from_standard_input(args: &Args, options: &Options) -> Result<Ended, Error> {
    let name = Path::new(console::STANDARD_INPUT);
    if args.in_place {
        return Err(Error::new(name, "--in-place needs a file"));
    }
    if let Some(directory) = args.output.as_ref().filter(|output| is_directory_name(output)) {
        return Err(Error::new(directory, "is a directory; standard input requires an output file path"));
    }
    let (input, outcome) = console::translate_standard_input(options)?;
    match &outcome.text {
        Some(text) if args.port.diff => console::print(patch::render(name, Some(&input), text))?,
        None if args.port.diff => {}
        text => emit(args.output.as_deref(), text.as_deref().unwrap_or(&input), None)?,
    }
    let status = if args.port.diff && outcome.text.is_some() { Status::Found } else { Status::Clean };
    Ok(end(name, &outcome, status))
}

pub fn from_file(args: &Args, project: &Project<'_>) -> Result<Ended, Error> {
    project.errors.first().cloned().map_or(Ok(()), Err)?;
    let file = &project.files[0];
    let translation = project.translate_or_read(0)?;
    let access = file.piped.is_none().then(|| Access::read(&file.path, &translation.metadata));
    let access = access.as_ref();
    match args.output.as_deref() {
        Some(directory) if is_directory_name(directory) => {
            console::write_output(&directory.join(file.new_name(&file.relative)), translation.output(), access)?;
        }
        output => emit(output, translation.output(), access)?,
    }
    Ok(end(&file.path, &translation.outcome, Status::Clean))
}

fn end(name: &Path, outcome: &Outcome, status: Status) -> Ended {
    console::print_stderr(concise::render(name, &outcome.findings));
    Ended { status, totals: Totals::from_outcome(outcome) }
}

/// A link that the user names as the output is followed.
fn emit(output: Option<&Path>, bytes: &[u8], access: Option<&Access>) -> Result<(), Error> {
    match output.filter(|output| *output != Path::new("-") && *output != Path::new("/dev/stdout")) {
        None => console::print(bytes),
        Some(link) if link.is_symlink() => match link.canonicalize() {
            Ok(real) => console::write_output(&real, bytes, access),
            // It leads to a pipe, or to no file yet.
            Err(_) => File::create(link).and_then(|mut file| file.write_all(bytes)).at(link),
        },
        Some(output) => console::write_output(output, bytes, access),
    }
}
