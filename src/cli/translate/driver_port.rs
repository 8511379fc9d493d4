//! The port of `hipify-rs build`: translated sources, and build files in which only literal toolkit paths change.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::recorded_options::OutputFlags;
use super::{PortArgs, port};
use crate::build_files::toolkit_paths::replace_toolkit_paths;
use crate::cli::Status;
use crate::cli::common::CommonArgs;
use crate::engine::{Outcome, translate_alone};
use crate::options::Options;
use crate::project::file::detect_language;
use crate::project::paths::resolve_path;
use crate::project::{Error, Project, ProjectFile, Role, Selection, repository_of};
use crate::semantic::Language;
use crate::text::contains_any;

/// A larger file is data.
const MAX_SCRIPT_BYTES: u64 = 4 << 20;
/// Files that no build reads, and copies that it does not compile.
const UNREAD_EXTENSIONS: &str = "md rst html pdf tex log patch diff ipynb d o bak orig old rej prehip";

/// A section, a library and the starts of symbol names.
const CUDA_BINARY_MARKERS: [&str; 5] = [".nv_fatbin", "libcuda", "\0cuda", "\0__cuda", "\0cublas"];

pub struct PortUpdate<'a> {
    args: &'a PortArgs,
    input: &'a Path,
    output: &'a Path,
    flags: OutputFlags,
}

/// Returns the language of a name such as `main.cpp.gpu`, which a build links or copies to `main.cpp`.
fn detect_inner_language(path: &Path) -> Option<Language> {
    detect_language(Path::new(path.file_stem()?))
}

/// Returns the edit of a file that is no source by its extension, or `None` if the file stays as it is.
fn edit_other_file(file: &ProjectFile, options: &Options, toolkit_directory: &str) -> Option<Outcome> {
    let is_unread = file.path.extension().is_some_and(|own| UNREAD_EXTENSIONS.split(' ').any(|known| own == known));
    if file.role != Role::Other || file.excluded || is_unread || file.path.metadata().ok()?.len() > MAX_SCRIPT_BYTES {
        return None;
    }
    let bytes = file.read().ok()?.bytes;
    let outcome = match detect_inner_language(&file.path) {
        Some(language) => translate_alone(&bytes, language, file.get_options(options)).ok()?,
        None => replace_toolkit_paths(&bytes, toolkit_directory),
    };
    Some(outcome).filter(|outcome| outcome.text.is_some())
}

/// Whether `file` is an object, library or program that a CUDA build left. The build would take it to be up to date.
fn is_cuda_output(file: &ProjectFile) -> bool {
    let mut magic = [0; 4];
    let is_compiled = file.role == Role::Other
        && File::open(&file.path).and_then(|mut opened| opened.read_exact(&mut magic)).is_ok()
        && matches!(&magic, b"\x7fELF" | b"!<ar");
    is_compiled && fs::read(&file.path).is_ok_and(|bytes| contains_any(&bytes, &CUDA_BINARY_MARKERS))
}

impl<'a> PortUpdate<'a> {
    pub fn from_args(args: &'a PortArgs, input: &'a Path, output: &'a Path) -> Result<Self, Error> {
        let mut flags = OutputFlags::from_args(args, None)?;
        flags.add_recorded(args, input, output)?;
        Ok(Self { args, input, output, flags })
    }

    pub fn get_common_args(&self) -> &CommonArgs {
        &self.flags.common
    }

    pub fn build_settings(&self) -> Result<(Selection, Options), Error> {
        let (mut selection, options) = self.flags.build_settings(&[self.input.into()])?;
        // The build files name the `.cu` files.
        (selection.rename, selection.output) = (false, Some(self.output.into()));
        selection.uses_driver = true;
        // Outside a repository, as in a release archive, nothing tells which ignored files belong to the project.
        selection.includes_ignored = repository_of(&resolve_path(self.input)).is_none();
        Ok((selection, options))
    }

    pub fn write_for_driver(&self, project: &Project<'_>, toolkit_directory: &str) -> Result<Status, Error> {
        let edits = port::DriverEdits {
            edit_build_file: &|bytes| replace_toolkit_paths(bytes, toolkit_directory),
            is_omitted: is_cuda_output,
            edit_other_file: &|file| edit_other_file(file, project.options, toolkit_directory),
        };
        let recorded_options = self.flags.render_file(self.input, self.output)?;
        Ok(port::run(project, self.output, self.args, &recorded_options, Some(&edits))?.status)
    }
}
