//! The summary of a run on a tree, and the commands that keep a port current in CI.

use crate::harness::TestDirectory;

const KERNEL: &str = "__global__ void k() {}\nvoid f() { k<<<1, 128>>>(); }\n\n\n\n\n\nvoid g() { cudaFree(0); }\n";

fn create_large_tree() -> TestDirectory {
    let test_directory = TestDirectory::with(&[]);
    let headers = ["npp.h", "nvjpeg.h", "cupti.h", "cufile.h", "cudla.h", "optix.h", "cudss.h", "nvgraph.h"];
    let headers = [&headers[..], &["nvshmem.h", "NvInfer.h", "nvcuvid.h", "nvvm.h"]].concat();
    for (index, header) in headers.iter().enumerate() {
        test_directory.write(format!("src/{index}.cu"), format!("#include <{header}>\n{KERNEL}"));
    }
    for index in 0..30 {
        test_directory.write(format!("src/image_{index}.cu"), format!("Npp8u a; Npp32f b;\n{KERNEL}"));
    }
    test_directory.write("src/jpeg.cu", "nvjpegHandle_t handle;\n".repeat(100));
    test_directory
}

#[test]
fn the_summary_of_each_mode_fits_40_lines_and_ranks_causes_by_files() {
    for arguments in ["src", "src -o port", "src --in-place", "report src"] {
        let result = create_large_tree().hipify(arguments).assert_exit_code(0);
        let text = result.stdout + &result.stderr;
        assert!(text.lines().count() <= 40, "{text}");
        let causes: Vec<&str> = text.lines().filter(|line| line.starts_with("  error")).collect();
        assert_eq!(causes[0], "  error H102 in 31 files: ROCm has no NPP");
        assert!(causes[1].contains("in 2 files: rocJPEG") && text.contains("more causes"), "{text}");
        assert!(text.contains("next: port to RPP") && text.contains("0.cu:1 and 60 more)"), "{text}");
        assert!(arguments == "report src" || text.contains("Not ready: errors stop 43 files."), "{text}");
    }
}

#[test]
fn verbose_lists_every_file_and_location() {
    let stdout = create_large_tree().hipify("src --verbose").stdout;
    assert_eq!(stdout.lines().filter(|line| line.contains(" H102 ")).count(), 172);
    assert_eq!(stdout.lines().filter(|line| line.starts_with("would change")).count(), 42);
}

#[test]
fn a_tree_without_errors_or_warnings_is_ready() {
    let stderr = TestDirectory::with(&[("src/a.cu", KERNEL)]).hipify("src -o port").stderr;
    assert!(stderr.contains("Ready to build"), "{stderr}");
}

#[test]
fn a_missing_parent_project_is_one_warning() {
    let test_directory = TestDirectory::with(&[]);
    for name in ["a", "b", "c"] {
        test_directory.write(format!("src/{name}/CMakeLists.txt"), "add_executable(program main.cu)\n");
        test_directory.write(format!("src/{name}/main.cu"), KERNEL);
    }
    let stderr = test_directory.hipify("src -o port").stderr;
    assert!(stderr.contains("warning H251 in 1 file") && stderr.contains("1 warning, 2 notes"), "{stderr}");
}

fn create_port() -> TestDirectory {
    let files = [("src/a.cu", KERNEL), ("src/b.cu", KERNEL), ("src/notes.txt", "notes\n"), ("src/logo.png", "\0one")];
    let test_directory = TestDirectory::with(&files);
    test_directory.hipify("src -o port --arch gfx90a").assert_exit_code(0);
    test_directory.write("port/a.cu", test_directory.read("port/a.cu").replace("hipFree(0)", "hipFree(nullptr)"));
    test_directory
}

#[test]
fn diff_shows_the_pending_merge_and_writes_nothing() {
    let test_directory = create_port();
    assert_eq!(test_directory.hipify("src -o port --diff").assert_exit_code(0).stdout, "");

    test_directory.write("src/a.cu", KERNEL.replace("128", "64"));
    test_directory.write("src/new.txt", "new\n");
    test_directory.write("src/logo.png", "\0two");
    std::fs::remove_file(test_directory.path("src/notes.txt")).unwrap();
    let paths = ["port/a.cu", "port/notes.txt", "port/logo.png", "port/.hipify/state"];
    let contents = paths.map(|path| test_directory.read(path));
    let result = test_directory.hipify("src -o port --diff").assert_exit_code(1);
    let changed_lines: Vec<&str> = result.stdout.lines().filter(|line| line.starts_with(['+', '-', 'F'])).collect();
    let expected = [
        &["--- a/a.cu", "+++ b/a.cu", "-void f() { k<<<1, 128>>>(); }", "+void f() { k<<<1, 64>>>(); }"][..],
        &["Files a/logo.png and b/logo.png differ"],
        &["--- /dev/null", "+++ b/new.txt", "+new", "--- a/notes.txt", "+++ /dev/null", "-notes"],
    ];
    assert_eq!(changed_lines, expected.concat());
    assert!(result.stderr.contains("port is stale: 1 added, 1 updated, 1 merged, 1 removed."), "{}", result.stderr);
    assert_eq!(paths.map(|path| test_directory.read(path)), contents);
    assert!(!test_directory.path("port/new.txt").exists());

    test_directory.hipify("src -o port").assert_exit_code(0);
    test_directory.hipify("src -o port --diff").assert_exit_code(0);
}

#[test]
fn diff_does_not_create_a_missing_port() {
    let test_directory = TestDirectory::with(&[("src/a.cu", KERNEL)]);
    for arguments in ["src -o port --diff", "build src -o port --diff"] {
        assert!(test_directory.hipify(arguments).assert_exit_code(1).stdout.contains("+++ b/a.cu"));
        assert!(!test_directory.path("port").exists());
    }
    test_directory.hipify("src/a.cu -o b.cu --diff").assert_exit_code(2);
}

#[test]
fn edits_lists_modified_deleted_added_and_conflicted_files() {
    let test_directory = create_port();
    test_directory.write("port/b.cu", test_directory.read("port/b.cu").replace("128", "256"));
    test_directory.write("src/b.cu", KERNEL.replace("128", "64"));
    assert!(test_directory.hipify("src -o port --diff").assert_exit_code(1).stdout.contains("+<<<<<<<"));
    test_directory.hipify("src -o port").assert_exit_code(1);
    std::fs::remove_file(test_directory.path("port/notes.txt")).unwrap();
    test_directory.write("port/extra.h", "int extra;\n");
    test_directory.write("port/a.o", "\0object");

    let listing = test_directory.hipify("edits port").assert_exit_code(0).stdout;
    assert_eq!(listing, "modified   a.cu\nconflicted b.cu\nadded      extra.h\ndeleted    notes.txt\n");
    let patch = test_directory.hipify("edits port --diff").assert_exit_code(0).stdout;
    assert!(patch.contains("-void g() { hipFree(0); }\n+void g() { hipFree(nullptr); }\n"), "{patch}");
    assert!(test_directory.hipify("edits src").assert_exit_code(2).stderr.contains("is not a port"));
}
