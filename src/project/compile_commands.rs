//! `-p`: the include directories of each entry of a compilation database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Error;
use super::resolve::canonicalize_include_directory;
use crate::build_files::database::Entry;
use crate::config::read_text;

/// The groups of include directories, in the order in which compilers search them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Quote,
    Normal,
    System,
    After,
}

/// A flag precedes the flags that are its prefix.
const DIRECTORY_FLAGS: [(&str, Group); 8] = [
    ("--include-directory-after", Group::After),
    ("--include-directory", Group::Normal),
    ("--include-path", Group::Normal),
    ("--system-include", Group::System),
    ("-idirafter", Group::After),
    ("-isystem", Group::System),
    ("-iquote", Group::Quote),
    ("-I", Group::Normal),
];
const RESPONSE_FILE_FLAGS: [&str; 2] = ["--options-file", "-optf"];

/// The canonical include directories of one entry, in search order.
#[derive(Debug, Default)]
pub struct SearchPath {
    directories: Vec<Arc<Path>>,
    /// The number of leading `-iquote` directories.
    quote_count: usize,
}

impl SearchPath {
    /// Returns the directories for a `"…"` include if `is_quoted`, and for a `<…>` include otherwise.
    pub fn list_directories(&self, is_quoted: bool) -> impl Iterator<Item = &Path> {
        self.directories[if is_quoted { 0 } else { self.quote_count }..].iter().map(AsRef::as_ref)
    }
}

#[derive(Debug, Default)]
pub struct Database {
    /// Maps the canonical path of each entry's file, and of each ancestor directory, to the first such entry.
    search_paths: FxHashMap<PathBuf, Arc<SearchPath>>,
}

impl Database {
    /// `path` is a `compile_commands.json` or its directory.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (mut database, mut directory_cache) = (Self::default(), FxHashMap::default());
        for (working_directory, file, arguments) in read_entries(path)? {
            let mut values = Vec::new();
            collect_directories(&arguments, &working_directory, &mut Vec::new(), &mut values)?;
            values.sort_by_key(|(group, _)| *group);

            let mut search_path = SearchPath::default();
            for (group, directory) in values {
                let cached = directory_cache.entry(directory);
                let location = cached
                    .or_insert_with_key(|directory| canonicalize_include_directory(directory).map(Arc::<Path>::from));
                if let Some(location) = location {
                    search_path.directories.push(location.clone());
                    search_path.quote_count += usize::from(group == Group::Quote);
                }
            }
            let file = working_directory.join(file);
            if let Ok(location) = file.canonicalize().or_else(|_| working_directory.canonicalize()) {
                database.insert(&location, &Arc::new(search_path));
            }
        }
        Ok(database)
    }

    fn insert(&mut self, location: &Path, search_path: &Arc<SearchPath>) {
        for ancestor in location.ancestors() {
            if self.search_paths.contains_key(ancestor) {
                break;
            }
            self.search_paths.insert(ancestor.into(), search_path.clone());
        }
    }

    /// Returns the search path of the entry for the file at `location`.
    pub fn get_search_path(&self, location: &Path) -> Option<&Arc<SearchPath>> {
        self.search_paths.get(location)
    }

    /// Returns the search path of the first entry under the deepest ancestor of `location` that has one.
    pub fn infer_search_path(&self, location: &Path) -> Option<&Arc<SearchPath>> {
        location.ancestors().find_map(|ancestor| self.search_paths.get(ancestor))
    }
}

/// Returns the working directory, file and arguments of each entry. `path` is a database or its directory.
pub fn read_entries(path: &Path) -> Result<Vec<(PathBuf, String, Vec<String>)>, Error> {
    let path = if path.is_dir() { path.join("compile_commands.json") } else { path.into() };
    let entries: Vec<Entry> = serde_json::from_str(&read_text(&path)?)
        .map_err(|error| Error::new(&path, format!("not a compilation database: {error}")))?;
    let resolve_entry = |entry: Entry| {
        let arguments = match entry.command {
            Some(command) if entry.arguments.is_empty() => split_command(&command, &path)?,
            _ => entry.arguments,
        };
        Ok((path.with_file_name(".").join(entry.directory), entry.file, arguments))
    };
    entries.into_iter().map(resolve_entry).collect()
}

fn split_command(command: &str, source_path: &Path) -> Result<Vec<String>, Error> {
    shlex::split(&command.replace("\r\n", "\n"))
        .ok_or_else(|| Error::new(source_path, "a command has an unclosed quote"))
}

/// Appends the include directories in `arguments` and their response files to `directories`.
/// A missing response file, as after a clean build, is skipped, and so is one that is in `visited_files`.
fn collect_directories(
    arguments: &[String],
    working_directory: &Path,
    visited_files: &mut Vec<PathBuf>,
    directories: &mut Vec<(Group, PathBuf)>,
) -> Result<(), Error> {
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        // The value is attached to the flag, follows `=`, or is the next argument.
        let mut take_paths = |flag: &str| match argument.strip_prefix(flag)? {
            "" => Some(split_path_list(arguments.next()?, working_directory)),
            value => Some(split_path_list(value.trim_prefix("="), working_directory)),
        };
        if let Some((group, paths)) = DIRECTORY_FLAGS.iter().find_map(|&(flag, group)| Some((group, take_paths(flag)?)))
        {
            directories.extend(paths.into_iter().map(|path| (group, path)));
        } else if let Some(paths) = RESPONSE_FILE_FLAGS.into_iter().chain(["@"]).find_map(take_paths) {
            for path in paths {
                if path.is_file() && !visited_files.contains(&path) {
                    let nested_arguments = split_command(&read_text(&path)?, &path)?;
                    visited_files.push(path);
                    collect_directories(&nested_arguments, working_directory, visited_files, directories)?;
                }
            }
        }
    }
    Ok(())
}

/// nvcc accepts comma-separated lists. A `value` that names an existing path is not split.
fn split_path_list(value: &str, working_directory: &Path) -> Vec<PathBuf> {
    let path = working_directory.join(value);
    if !value.contains(',') || path.exists() {
        return vec![path];
    }
    value.split(',').filter(|name| !name.is_empty()).map(|name| working_directory.join(name)).collect()
}
