//! The files of a hipify-perl run. A directory stands for its sources, as in `hipconvertinplace-perl.sh`.

use std::path::{Path, PathBuf};

use super::flags::{Flag, Flags};
use crate::cli::console;
use crate::project::Error;
use crate::project::walk::Walker;
use crate::text::escape_path;

const SOURCES: &[&str] = &["cu", "c", "cc", "cpp", "cxx"];
const HEADERS: &[&str] = &["cuh", "h", "hh", "hpp", "hxx", "inc", "inl", "hdl"];

pub fn list(flags: &Flags) -> Result<Vec<PathBuf>, Error> {
    let extensions = match flags.value(Flag::Filter).map(|filter| filter.to_string_lossy()).as_deref() {
        None | Some("all") => [SOURCES, HEADERS].concat(),
        Some("sources") => SOURCES.into(),
        Some("headers") => HEADERS.into(),
        Some(other) => {
            return Err(Error::new(format!("-filter={other}"), "use all, headers or sources, or name the files"));
        }
    };
    let is_source = |path: &Path| {
        path.extension().is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    };
    let (mut files, mut walker) = (Vec::new(), Walker::default());
    for input in &flags.inputs {
        if !input.is_dir() {
            files.push(input.clone());
            continue;
        }
        walker.walk(input, |entry| {
            let path = entry.join_to_root(input);
            // A build expects its generated sources to be translated, so only ignored directories are skipped.
            if entry.file_type.is_dir() && entry.is_ignored {
                console::print_stderr(format!("Skipping the directory that git ignores: {}\n", escape_path(&path)));
            } else if entry.file_type.is_file() && is_source(&path) {
                files.push(input.join(&entry.relative_path));
            }
            Ok(entry.file_type.is_dir() && !entry.is_ignored)
        })?;
    }
    for (path, _) in &walker.generated_directories {
        console::print_stderr(format!("Skipping the output of hipify-rs: {}\n", escape_path(path)));
    }
    if let Some(error) = walker.errors.pop() {
        return Err(error);
    }

    let excluded = flags.list(Flag::ExcludeDirs).chain(flags.list(Flag::ExcludeFiles));
    let excluded: Vec<PathBuf> = excluded.filter_map(|path| Path::new(path).canonicalize().ok()).collect();
    if !excluded.is_empty() {
        files.retain(|file| {
            let is_excluded = file.canonicalize().is_ok_and(|real| excluded.iter().any(|path| real.starts_with(path)));
            if is_excluded {
                console::print_stderr(format!("Skipping the excluded file: {}\n", escape_path(file)));
            }
            !is_excluded
        });
    }
    Ok(files)
}
