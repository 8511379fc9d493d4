//! The flags of each source in a compilation database, as far as they decide whether it compiles.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::compat::nvcc::records::translate_command;
use crate::mappings::builds::{FLAGS, has_listed_prefix};
use crate::project::Error;
use crate::project::compile_commands::read_entries;

/// Header directories are not listed, since the project reads those from the database itself.
const RELEVANT_PREFIXES: [&str; 8] = ["-D", "-U", "-std=", "-f", "-m", "-W", "-pthread", "-pedantic"];

#[derive(Default)]
struct SourceFlags {
    flags: Vec<String>,
    is_device_source: bool,
}

#[derive(Default)]
pub struct BuildFlags {
    /// By the canonical path of the source.
    by_source: FxHashMap<PathBuf, SourceFlags>,
    pub common_flags: Vec<String>,
}

/// `is_clang` is whether the build's compiler has the same warnings as the one that verifies.
fn select_flags(arguments: Vec<String>, directory: &Path, is_clang: bool) -> SourceFlags {
    let (mut selected, mut arguments) = (SourceFlags::default(), arguments.into_iter());
    while let Some(flag) = arguments.next() {
        match flag.as_str() {
            "-x" => selected.is_device_source = arguments.next().is_some_and(|language| language == "hip"),
            "-D" | "-U" => selected.flags.extend(arguments.next().map(|value| flag + &value)),
            "-include" => {
                let name = arguments.next().unwrap_or_default();
                let path = directory.join(&name);
                selected.flags.extend([flag, if path.is_file() { path.display().to_string() } else { name }]);
            }
            "-Xarch_host" | "-Xarch_device" | "-Xclang" | "-mllvm" => drop(arguments.next()),
            // HIP's [[nodiscard]] causes these two with any compiler.
            "-Werror" if !is_clang => {
                selected.flags.extend(["-Werror=unused-result", "-Werror=unused-value"].map(str::to_owned))
            }
            _ if has_listed_prefix(&FLAGS.gcc_only, &flag) || has_listed_prefix(&FLAGS.link_only, &flag) => {}
            _ if RELEVANT_PREFIXES.iter().any(|prefix| flag.starts_with(prefix)) => selected.flags.push(flag),
            _ => {}
        }
    }
    selected
}

impl BuildFlags {
    /// `path` is a `compile_commands.json` or its directory.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut build_flags = Self::default();
        for (directory, file, mut arguments) in read_entries(path)? {
            let Ok(location) = directory.join(&file).canonicalize() else { continue };
            // A launcher such as ccache may precede the compiler.
            let find_program = |names: &[&str]| {
                let has_name = |program: &String| {
                    names.iter().any(|name| program.rsplit('/').next().unwrap_or_default().contains(name))
                };
                arguments.iter().take(2).position(|program| !program.starts_with('-') && has_name(program))
            };
            let is_clang = find_program(&["clang", "hipcc"]).is_some();
            if let Some(index) = find_program(&["nvcc"]) {
                arguments = translate_command(arguments.split_off(index + 1), &directory, &file)?;
            }
            build_flags.by_source.entry(location).or_insert_with(|| select_flags(arguments, &directory, is_clang));
        }
        Ok(build_flags)
    }

    pub fn is_device_source(&self, location: &Path) -> bool {
        self.by_source.get(location).is_some_and(|source| source.is_device_source)
    }

    /// Returns the flags for the source at `location`. `-std` in `user_flags` overrides the build's.
    pub fn list_flags(&self, location: &Path, user_flags: &[String]) -> Vec<OsString> {
        let is_standard = |flag: &String| flag.starts_with("-std=");
        let mut flags = self.by_source.get(location).map_or_default(|source| source.flags.clone());
        if user_flags.iter().any(is_standard) {
            flags.retain(|flag| !is_standard(flag));
        }
        flags.extend_from_slice(&self.common_flags);
        let has_fatal_warnings = flags.iter().chain(user_flags).any(|flag| flag.starts_with("-Werror"));
        flags.push(if has_fatal_warnings { "-Wno-unknown-warning-option" } else { "-w" }.to_owned());
        flags.into_iter().map(OsString::from).collect()
    }
}
