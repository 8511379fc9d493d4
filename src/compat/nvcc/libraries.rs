//! The toolkit's libraries: linker scripts that name ROCm's.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::runner::{Runner, to_arguments};
use super::settings::Settings;
use crate::mappings::Mappings;
use crate::mappings::builds::{Library, TOOLKIT};
use crate::options::Options;
use crate::project::{At, Error};

const EMPTY_ARCHIVE: &[u8] = b"!<arch>\n";

/// Returns an archive in which each of `library.entry_points` calls its HIP counterpart.
fn build_entry_points(library: &Library, settings: &Settings) -> Result<Vec<u8>, Error> {
    let (mappings, mut source) = (Mappings::default(), "typedef long word;\n".to_owned());
    for name in &library.entry_points {
        let Some(hip_name) = mappings.find_name(name.as_bytes()).and_then(|mapping| mapping.entry.hip) else {
            continue;
        };
        // Six integer arguments are in registers, so a callee that takes fewer ignores the rest.
        let parameters = "(word a, word b, word c, word d, word e, word f)";
        source += &format!("word {hip_name}{parameters};\n");
        source +=
            &format!("__attribute__((weak)) word {name}{parameters} {{ return {hip_name}(a, b, c, d, e, f); }}\n");
    }
    let directory = TempDir::with_prefix("hipify-").at(&std::env::temp_dir())?;
    let [source_path, object_path, archive_path] = ["entry_points.c", "entry_points.o", "entry_points.a"]
        .map(|name| directory.path().join(name).display().to_string());
    fs::write(&source_path, source).at(directory.path())?;
    let compiler = settings.rocm.compiler.display().to_string();
    let compile = to_arguments([&compiler, "-x", "c", "-O1", "-fPIC", "-c", &source_path, "-o", &object_path]);
    for command in [compile, to_arguments(["ar", "rcsD", &archive_path, &object_path])] {
        let output = Runner { is_verbose: false, is_dry_run: false }.capture(&command)?;
        if output.exit_code != 0 {
            return Err(Error::new(&command[0], String::from_utf8_lossy(&output.stderr)));
        }
    }
    fs::read(&archive_path).at(Path::new(&archive_path))
}

fn quote_paths(paths: impl IntoIterator<Item = PathBuf>) -> String {
    paths.into_iter().map(|path| format!("\"{}\" ", path.display())).collect()
}

/// Returns each file of `lib64` with its contents. A library whose counterpart is not installed has no file.
pub fn list_library_files(settings: &Settings, options: &Options) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let (rocm, mut files) = (&settings.rocm, Vec::new());
    for library in &TOOLKIT.libraries {
        let names = library.names.iter().filter(|name| !name.ends_with('*'));
        // Many builds link NVML and call nothing in it, so they must not require AMD SMI.
        let is_omitted = |name: &str| name == "amd_smi" && rocm.find_library(name).is_none();
        let Some(counterpart) = library.hip.as_ref().filter(|counterpart| !is_omitted(&counterpart.library)) else {
            // A program that calls nothing in such a library still links. Probes for the file do not find it.
            let directory = if library.needless { "" } else { "unavailable/" };
            files.extend(names.map(|name| (format!("{directory}lib{name}.a"), EMPTY_ARCHIVE.to_vec())));
            continue;
        };
        let Some(path) = rocm.find_library(&counterpart.library) else { continue };
        let mut inputs = vec![path];
        if options.target.roc {
            inputs.extend(library.roc.as_ref().and_then(|counterpart| rocm.find_library(&counterpart.library)));
        }
        if !library.entry_points.is_empty() {
            let name = format!("entry_points/lib{}.a", counterpart.library);
            inputs.insert(0, settings.directory.join("lib64").join(&name));
            files.push((name, build_entry_points(library, settings)?));
        }
        let mut implied_paths: Vec<PathBuf> =
            library.implied.iter().filter_map(|name| rocm.find_library(name)).collect();
        if counterpart.library == "amdhip64" {
            implied_paths.extend(rocm.openmp_library.clone());
        }
        let implied =
            if implied_paths.is_empty() { String::new() } else { format!("AS_NEEDED({})", quote_paths(implied_paths)) };
        let script = format!("INPUT({}{implied})\n", quote_paths(inputs)).into_bytes();
        for name in names {
            files.extend([".so", "_static.a"].map(|suffix| (format!("lib{name}{suffix}"), script.clone())));
        }
    }
    // A process must have one OpenMP runtime, and LLVM's also implements GCC's interface.
    if let Some(path) = &rocm.openmp_library {
        files.push(("libgomp.so".to_owned(), format!("INPUT({})\n", quote_paths([path.clone()])).into_bytes()));
    }
    Ok(files)
}
