//! Runs programs as AMD machine code, and compares what `NAME.cu` or `NAME.hip` prints with `NAME.txt`.
//!
//! `PROGRAM=text` selects the programs whose name contains `text`, and `ALL_TARGETS=1` runs them on every target.
//! `tests/emulator/README.md` describes the `// targets:` line.

use std::path::{Path, PathBuf};
use std::{env, fs, panic};

use rayon::prelude::*;

use crate::emulator::{ARCHITECTURES, EmulatedProgram, Toolchain, plant_fault};
use crate::harness::{TestDirectory, get_repository_path, read_tree};

const DEFAULT_TARGETS: &str = "gfx90a gfx1100";
const ALL_TARGETS: &str = "gfx90a gfx942 gfx1100 rocm7:gfx90a rocm7:gfx942 rocm7:gfx1100";
const SEED_COUNT: u32 = 3;

/// Returns a directory whose `hip/` contains the program and the headers next to it, translated if it is CUDA.
fn prepare_program(path: &Path) -> TestDirectory {
    let (test_directory, is_cuda) = (TestDirectory::with(&[]), path.extension().unwrap() == "cu");
    for (name, bytes) in read_tree(path.parent().unwrap()) {
        if name == path.file_name().unwrap() || name.extension().is_some_and(|extension| extension == "h") {
            test_directory.write(Path::new(if is_cuda { "cuda" } else { "hip" }).join(name), bytes);
        }
    }
    if is_cuda {
        test_directory.hipify("cuda -o hip").assert_exit_code(0);
    }
    test_directory
}

/// Returns the architectures that `source` selects for `toolchain`.
fn list_architectures(source: &str, toolchain: Toolchain) -> Vec<&str> {
    let targets = source.lines().find_map(|line| line.strip_prefix("// targets:")).unwrap_or(DEFAULT_TARGETS);
    let targets = if env::var_os("ALL_TARGETS").is_some() { ALL_TARGETS } else { targets };
    let mut architectures = Vec::new();
    for target in targets.split_whitespace() {
        let architecture = target.trim_prefix("rocm7:");
        assert!(ARCHITECTURES.contains(&architecture), "unknown target `{target}`");
        if (architecture != target) == (toolchain == Toolchain::Rocm7) {
            architectures.push(architecture);
        }
    }
    architectures
}

fn check_program(path: &Path, toolchain: Toolchain) {
    let source = fs::read_to_string(path).unwrap();
    let architectures = list_architectures(&source, toolchain);
    if architectures.is_empty() {
        return;
    }
    let (test_directory, expected) = (prepare_program(path), fs::read_to_string(path.with_extension("txt")).unwrap());
    let source_path = format!("hip/{}", path.file_name().unwrap().display());
    let program = EmulatedProgram::build(&test_directory, toolchain, &architectures, &[&source_path]);
    for architecture in architectures {
        for seed in 0..SEED_COUNT {
            let output = program.run(architecture, seed, &[]);
            let difference = similar::TextDiff::from_lines(&expected, &output.stdout).unified_diff().to_string();
            assert!(
                output.status == 0 && difference.is_empty(),
                "{source_path}, {toolchain:?}, {architecture}, seed {seed}: exit code {}\n{}{difference}",
                output.status,
                output.stderr
            );
        }
    }
}

/// Checks each program in `directory`, and names all that fail.
fn check_programs(directory: &str, extension: &str) {
    let name_filter = env::var("PROGRAM").unwrap_or_default();
    let mut paths: Vec<PathBuf> =
        fs::read_dir(get_repository_path(directory)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|actual| actual == extension));
    assert!(!paths.is_empty(), "{directory} has no .{extension} file");
    paths.retain(|path| path.file_name().unwrap().to_string_lossy().contains(&name_filter));
    let jobs = paths.par_iter().flat_map(|path| [(path, Toolchain::Rocm6), (path, Toolchain::Rocm7)]);
    let failed: Vec<_> =
        jobs.filter(|&(path, toolchain)| panic::catch_unwind(|| check_program(path, toolchain)).is_err()).collect();
    assert!(failed.is_empty(), "failed: {failed:?}");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn translations_print_what_cuda_printed() {
    check_programs("tests/programs", "cu");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn the_emulator_agrees_with_host_references() {
    check_programs("tests/emulator/programs", "hip");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn a_fault_in_a_support_header_changes_the_output() {
    let path = get_repository_path("tests/programs/warp_collectives.cu");
    let test_directory = prepare_program(&path);
    // The upper half of a 64-lane wavefront receives the ballot of the lower half.
    plant_fault(&test_directory, "hip/hipify_support/warp.h", "__lane_id() & 32u", "0");
    let program = EmulatedProgram::build(&test_directory, Toolchain::Rocm6, &["gfx90a"], &["hip/warp_collectives.cu"]);
    let expected = fs::read_to_string(path.with_extension("txt")).unwrap();
    assert_ne!(program.run("gfx90a", 0, &[]).assert_exit_code(0).stdout, expected);
}
