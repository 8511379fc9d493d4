//! Every reader of source and build files gets the same bytes: none may panic.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use hipify_rs::{Options, Project, Selection};
use tempfile::TempDir;

const FILE_NAMES: [&str; 5] = ["main.cu", "Makefile", "CMakeLists.txt", "setup.py", "compile_commands.json"];

static DIRECTORY: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
static OPTIONS: LazyLock<Options> = LazyLock::new(Options::default);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut selection = Selection::default();
    for name in FILE_NAMES {
        let path = DIRECTORY.path().join(name);
        fs::write(&path, bytes).unwrap();
        selection.paths.push(path);
    }
    let project = Project::open(&selection, &OPTIONS).unwrap();
    project.translate(|_, translation| Ok(translation.outcome), |_, _| {});
});
