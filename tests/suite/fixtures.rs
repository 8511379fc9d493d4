//! Checks every directory of `fixtures/` against its expected output, its expected findings and general invariants.
//!
//! A fixture has `cuda/` (the input, with [`expectations`] in comments), `hip/` (the files that change) and
//! optionally `flags`. `FIXTURE=text` selects the fixtures whose name contains `text`.

mod expectations;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::expectations::Expectations;
use crate::harness::{
    CommandOutput, ReportedFinding, TestDirectory, create_hip_compiler, create_host_compiler, get_repository_path,
    is_blessing, read_tree, run,
};

struct Fixture {
    directory: PathBuf,
    flags: String,
    /// The files of `cuda/`, without expectation comments.
    input: BTreeMap<PathBuf, Vec<u8>>,
    expectations: Expectations,
    test_directory: TestDirectory,
}

impl Fixture {
    /// Copies the input to `cuda` and translates it to `hip`.
    fn translate_directory(directory: PathBuf) -> Self {
        let flags = fs::read_to_string(directory.join("flags")).unwrap_or_default().trim().to_owned();
        let test_directory = TestDirectory::with(&[]);
        let mut expectations = Expectations::default();
        let mut input = read_tree(&directory.join("cuda"));
        for (path, bytes) in &mut input {
            let path = Path::new("cuda").join(path);
            *bytes = expectations.extract(&path, bytes);
            test_directory.write(path, bytes);
        }
        let fixture = Self { directory, flags, input, expectations, test_directory };
        fixture.hipify("cuda -o hip").assert_exit_code(0);
        fixture
    }

    fn hipify(&self, arguments: &str) -> CommandOutput {
        self.test_directory.hipify(&format!("{arguments} {}", self.flags))
    }

    fn read_output(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        read_tree(&self.test_directory.path("hip"))
    }

    fn check_findings(&self, arguments: &str) -> Vec<ReportedFinding> {
        self.test_directory.check_findings(&format!("{arguments} {}", self.flags))
    }
}

/// Runs `check` on each fixture, and names all that fail it.
fn for_each_fixture(check: impl Fn(&Fixture) + Sync) {
    let name_filter = std::env::var("FIXTURE").unwrap_or_default();
    let directories = fs::read_dir(get_repository_path("fixtures")).unwrap().map(|entry| entry.unwrap().path());
    let directories: Vec<PathBuf> = directories
        .filter(|directory| directory.file_name().unwrap().to_string_lossy().contains(&name_filter))
        .collect();
    assert!(!directories.is_empty());
    let fails = |directory: &PathBuf| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            check(&Fixture::translate_directory(directory.clone()))
        }))
        .is_err()
    };
    let failed: Vec<PathBuf> = directories.into_par_iter().filter(fails).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

/// Asserts that two trees are equal, and shows only the first file that differs.
#[track_caller]
fn assert_trees_equal(actual: &BTreeMap<PathBuf, Vec<u8>>, expected: &BTreeMap<PathBuf, Vec<u8>>) {
    assert_eq!(Vec::from_iter(actual.keys()), Vec::from_iter(expected.keys()));
    for (path, bytes) in actual {
        assert_eq!(bstr::BStr::new(bytes), bstr::BStr::new(&expected[path]), "{}", path.display());
    }
}

#[test]
fn output_is_as_expected() {
    for_each_fixture(|fixture| {
        let mut changed = fixture.read_output();
        changed.retain(|path, bytes| fixture.input.get(path) != Some(bytes) && !path.starts_with("hipify_support"));
        let expected_directory = fixture.directory.join("hip");
        if is_blessing() {
            let _ = fs::remove_dir_all(&expected_directory);
            for (path, bytes) in &changed {
                fs::create_dir_all(expected_directory.join(path).parent().unwrap()).unwrap();
                fs::write(expected_directory.join(path), bytes).unwrap();
            }
        }
        assert_trees_equal(&changed, &read_tree(&expected_directory));
    });
}

#[test]
fn findings_are_those_that_the_input_expects() {
    for_each_fixture(|fixture| {
        let mismatches = fixture.expectations.list_mismatches(fixture.check_findings("--portable cuda"));
        assert!(mismatches.is_empty(), "{}:\n{}", fixture.directory.display(), mismatches.join("\n"));
    });
}

#[test]
fn a_second_run_changes_nothing_and_finds_no_cuda_left() {
    for_each_fixture(|fixture| {
        fixture.hipify("hip -o again").assert_exit_code(0);
        assert_trees_equal(&read_tree(&fixture.test_directory.path("again")), &fixture.read_output());
        let findings = fixture.check_findings("hip");
        assert!(findings.iter().all(|finding| finding.code != "H101"), "{findings:#?}");
    });
}

#[test]
fn the_diff_applied_is_the_output() {
    for_each_fixture(|fixture| {
        let diff = fixture.hipify("cuda --diff").assert_exit_code(i32::from(fixture.read_output() != fixture.input));
        fixture.test_directory.git("apply --allow-empty", &diff.bytes);
        assert_trees_equal(&read_tree(&fixture.test_directory.path("cuda")), &fixture.read_output());
    });
}

#[test]
fn crlf_and_a_byte_order_mark_give_the_same_output_and_stay() {
    let to_windows_format =
        |bytes: &[u8]| [b"\xEF\xBB\xBF", &bstr::ByteSlice::replace(bytes, "\n", "\r\n")[..]].concat();
    let is_ascii_lf_source = |path: &Path, bytes: &[u8]| {
        bytes.is_ascii() && !bytes.contains(&b'\r') && path.extension().is_some_and(|extension| extension == "cu")
    };
    for_each_fixture(|fixture| {
        let (mut expected, findings) = (fixture.read_output(), fixture.check_findings("--portable cuda"));
        for (path, bytes) in fixture.input.iter().filter(|(path, bytes)| is_ascii_lf_source(path, bytes)) {
            fixture.test_directory.write(Path::new("cuda").join(path), to_windows_format(bytes));
            expected.entry(path.clone()).and_modify(|output| *output = to_windows_format(output));
        }
        fixture.hipify("cuda -o windows").assert_exit_code(0);
        assert_trees_equal(&read_tree(&fixture.test_directory.path("windows")), &expected);
        assert_eq!(fixture.check_findings("--portable cuda"), findings);
    });
}

#[test]
#[ignore = "needs a HIP compiler"]
fn output_compiles_for_an_amd_gpu_or_fails_with_the_expected_error() {
    for_each_fixture(|fixture| {
        for path in fixture.read_output().keys() {
            let mut compiler = match path.extension().and_then(|extension| extension.to_str()) {
                Some("cu" | "hip") => create_hip_compiler("gfx90a"),
                Some("cpp") => create_host_compiler("c++"),
                Some("c") => create_host_compiler("c"),
                _ => continue,
            };
            compiler.args(["-w", "-O1", "-c", "-o", "/dev/null"]).arg(fixture.test_directory.path("hip").join(path));
            let output = run(&mut compiler, b"");
            let input_path = Path::new("cuda").join(path);
            match fixture.expectations.compile_errors.get(&input_path) {
                Some(fragment) => {
                    assert!(fixture.expectations.has_error_finding(&input_path), "no finding reports: {fragment}");
                    assert!(output.status != 0 && output.stderr.contains(fragment), "{fragment}: {}", output.stderr);
                }
                None => drop(output.assert_exit_code(0)),
            }
        }
    });
}
