//! Which files a run reads, and how it reports those that it skips.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use crate::cli::{CUDA, HIP, WARP, assert_says, names};
use crate::harness::{BINARY, TestDirectory, run};

fn create_repository(files: &[(&str, &str)]) -> TestDirectory {
    let directory = TestDirectory::with(files);
    for arguments in ["init -q", "add -f .", "commit -qm original"] {
        directory.git(arguments, b"");
    }
    directory
}

#[test]
fn every_ignore_source_applies_in_a_linked_worktree_too() {
    let directory = create_repository(&[("src/a.cu", CUDA), ("src/tracked.key", ""), (".gitignore", "*.key\n")]);
    directory.write(".git/info/exclude", "/src/info.txt\n");
    directory.write(".git/my excludes", "configured.txt\n");
    directory.git(&format!("config core.excludesFile '{}'", directory.path(".git/my excludes").display()), b"");
    directory.git("worktree add -q linked", b"");
    for root in ["src", "linked/src"] {
        ["untracked.key", "info.txt", "configured.txt"]
            .iter()
            .for_each(|name| directory.write(format!("{root}/{name}"), ""));
        directory.hipify(&format!("{root} -o out/{root}")).assert_exit_code(0);
        assert_eq!(names(&directory, &format!("out/{root}")), ["a.cu", "tracked.key"]);
    }
}

#[test]
fn nested_repository_has_its_own_rules_and_index() {
    let directory = create_repository(&[(".gitignore", "*.txt\n")]);
    for (name, text) in
        [(".gitignore", "*.cu\n"), ("tracked.cu", CUDA), ("untracked.cu", CUDA), ("notes.txt", ""), ("key", "")]
    {
        directory.write(format!("src/lib/{name}"), text);
    }
    directory.git("init -q --separate-git-dir module src/lib", b"");
    directory.git("-C src/lib add -f tracked.cu", b"");
    directory.write("module/info/exclude", "key\n");
    directory.hipify("src -o hip").assert_exit_code(0);
    assert_eq!(names(&directory, "hip"), ["lib/notes.txt", "lib/tracked.cu"]);
}

#[test]
fn git_failure_is_an_error_and_hook_variables_have_no_effect() {
    let directory = create_repository(&[("src/build/a.cu", CUDA), (".gitignore", "build/\n")]);
    let mut command = directory.command(BINARY);
    run(command.args(["src", "-o", "hip"]).env("GIT_DIR", "missing").env("GIT_INDEX_FILE", "missing"), b"")
        .assert_exit_code(0);
    directory.write(".git/index", "corrupt");
    assert_says(&directory.hipify("src -o hip").assert_exit_code(2).stderr, "`git ls-files` failed");
    assert_eq!(directory.read("hip/build/a.cu"), HIP);
}

#[test]
fn staged_original_is_backed_up() {
    let directory = create_repository(&[("src/committed.cu", CUDA), ("src/staged.cu", "\n")]);
    ["src/staged.cu", "src/added.cu"].iter().for_each(|path| directory.write(path, CUDA));
    directory.git("add .", b"");
    directory.hipify("src --in-place").assert_exit_code(0);
    assert_eq!(
        names(&directory, "src"),
        ["added.cu", "added.cu.prehip", "committed.cu", "staged.cu", "staged.cu.prehip"]
    );
}

#[test]
fn renamed_files_are_read_although_an_ignore_rule_matches() {
    let directory = create_repository(&[("src/a.cu", "#include <npp.h>\n"), ("src/.gitignore", "*.hip\n")]);
    directory.hipify("src -o hip --rename").assert_exit_code(0);
    directory.hipify("src --in-place --rename").assert_exit_code(0);
    for root in ["hip", "src"] {
        assert_says(&directory.hipify(&format!("check {root}")).assert_exit_code(1).stdout, "a.hip");
    }
}

#[test]
fn ports_and_shims_are_input_only_when_named() {
    let directory = TestDirectory::with(&[("a.cu", CUDA)]);
    for arguments in ["shim", ". -o one --exclude one", ". -o two --exclude 'on*'", ". -o one"] {
        directory.hipify(arguments).assert_exit_code(0);
    }
    assert_eq!([names(&directory, "one"), names(&directory, "two")], [["a.cu"], ["a.cu"]]);
    assert_says(&directory.hipify("check").assert_exit_code(1).stderr, "output of hipify-rs in hipify_shim, one, two");
    assert_says(&directory.hipify("check . one").assert_exit_code(1).stderr, "Checked 2 files");
    directory.write("hipify_shim/mine.cu", CUDA);
    assert_says(&directory.hipify("check").assert_exit_code(1).stdout, "mine.cu");
}

#[test]
fn external_symlink_is_reported_and_not_followed() {
    let directory = TestDirectory::with(&[("src/a.cu", HIP), ("private/key.txt", "secret"), ("common/b.cu", CUDA)]);
    symlink("../private", directory.path("src/data")).unwrap();
    assert_says(&directory.hipify("src -o hip --strict").assert_exit_code(0).stderr, "src/data:1:1: H163");
    assert!(directory.path("hip/data").is_symlink());
    directory.hipify("check src").assert_exit_code(0);
    symlink("../common", directory.path("src/common")).unwrap();
    assert_says(&directory.hipify("check src").assert_exit_code(1).stdout, "H163");
    assert!(!directory.hipify("check src common").stdout.contains("H163"));
}

#[test]
fn torch_copy_omits_ignored_and_external_data() {
    let directory =
        TestDirectory::with(&[("p/a.cu", CUDA), ("p/gen.h", ""), ("p/token.txt", ""), ("private/key.txt", "")]);
    directory.write("p/.gitignore", "gen.h\ntoken.txt\n");
    symlink("../private", directory.path("p/data")).unwrap();
    directory.hipify("torch --project-directory p --output-directory out").assert_exit_code(0);
    assert_eq!(names(&directory, "out"), ["a.cu", "a.hip", "gen.h"]);
}

#[test]
fn source_with_a_symlink_at_another_depth_inlines_its_support() {
    let directory = TestDirectory::with(&[("src/w.cu", WARP), ("src/deep/other.cu", WARP)]);
    symlink("../w.cu", directory.path("src/deep/w.cu")).unwrap();
    directory.hipify("src -o hip").assert_exit_code(0);
    let output = directory.read("hip/deep/w.cu");
    assert!(output.contains("// hipify: off") && !output.contains("#include \"hipify_support/"));
    assert_says(&directory.read("hip/deep/other.cu"), "#include \"../hipify_support/");
}

#[test]
fn untranslated_header_is_reported_only_if_it_needs_translation() {
    let rocm_aware =
        "int x;\n#if defined(__HIP_PLATFORM_AMD__)\nint y;\n#endif\n#ifdef USE_GPU\nint z = cudaFree(0);\n#endif\n";
    let directory = TestDirectory::with(&[
        (
            "src/a.cu",
            "#include <outer.h>\n#include <plain.h>\n#include <aware.h>\n#include <stdio.h>\n#include \"vendor/v.h\"\n#include \"gen.h\"\n#include \"config.h\"\n",
        ),
        ("inc/outer.h", "#include \"inner.h\"\n"),
        ("inc/inner.h", CUDA),
        ("inc/plain.h", "int plain;\n"),
        ("inc/aware.h", rocm_aware),
        ("src/vendor/v.h", CUDA),
        ("src/include/gen.h", CUDA),
        ("src/config.h", "int config;\n"),
        ("src/.gitignore", "gen.h\nconfig.h\n"),
    ]);
    let stderr = directory.hipify("src -o hip -I inc --exclude vendor --strict").assert_exit_code(1).stderr;
    let findings: Vec<&str> =
        stderr.lines().filter_map(|line| line.strip_prefix("src/a.cu:")?.split(" `").next()).collect();
    assert_eq!(findings, ["1:10: H160", "5:10: H161", "6:10: H161", "7:10: H161"], "{stderr}");
    assert_says(&stderr, "`outer.h` includes `inner.h`, which contains CUDA");
    assert_says(&stderr, "3 warnings, 1 note");
}

#[test]
fn header_finding_can_be_suppressed_and_does_not_fail_a_portable_hook() {
    let directory = TestDirectory::with(&[("src/a.cu", "#include \"../b.h\"\n"), ("b.h", CUDA)]);
    directory.hipify("check src --portable").assert_exit_code(1);
    directory.hipify("check src/a.cu --portable").assert_exit_code(0);
    for source in ["// hipify: ignore[H160]\n#include \"../b.h\"\n", "#include \"../b.h\" // hipify: ignore[H160]\n"] {
        directory.write("src/a.cu", source);
        directory.hipify("check src --portable").assert_exit_code(0);
        directory.hipify("check . --portable").assert_exit_code(0);
    }
}

#[test]
fn named_excluded_file_is_reported() {
    let directory = TestDirectory::with(&[("a.cu", CUDA), ("hipify.toml", "exclude = ['a.cu']")]);
    assert_says(&directory.hipify("a.cu -o a.hip --strict").assert_exit_code(1).stderr, "H162");
    assert_says(&directory.hipify("check a.cu").assert_exit_code(0).stdout, "H162");
    assert_says(&directory.hipify("a.cu --in-place").assert_exit_code(0).stderr, "H162");
    assert_eq!(directory.read("a.cu"), CUDA);
}

#[test]
fn command_line_globs_have_gitignore_syntax_and_must_match() {
    let paths = ["vendor/a.cu", "vendor/ours.cu", "lib/vendor/a.cu"];
    let directory = TestDirectory::with(&[]);
    paths.iter().for_each(|path| directory.write(format!("src/{path}"), CUDA));
    let absolute_glob = directory.path("src").canonicalize().unwrap().join("vendor").display().to_string();
    for (flags, expected) in [
        ("--exclude /vendor", [CUDA, CUDA, HIP]),
        ("--exclude ./src/vendor/", [CUDA, CUDA, HIP]),
        ("--exclude vendor --exclude '!ours.cu'", [CUDA, HIP, CUDA]),
        ("--include '{lib,other}/**/*.cu'", [CUDA, CUDA, HIP]),
    ] {
        directory.hipify(&format!("src -o hip {flags}")).assert_exit_code(0);
        assert_eq!(paths.map(|path| directory.read(format!("hip/{path}"))), expected, "{flags}");
        fs::remove_dir_all(directory.path("hip")).unwrap();
    }
    let root = absolute_glob.trim_suffix("/vendor");
    assert_says(&directory.hipify(&format!("check {root} --exclude {absolute_glob}")).stderr, "Checked 1 file");
    for flag in ["--exclude", "--include"] {
        assert_says(
            &directory.hipify(&format!("src --in-place {flag} vendr")).assert_exit_code(2).stderr,
            "matches no file",
        );
    }
    assert_eq!(directory.read("src/vendor/a.cu"), CUDA);
}

#[test]
fn an_ignored_directory_with_a_placeholder_is_copied_without_its_other_files() {
    let test_directory = TestDirectory::with(&[
        ("cuda/.gitignore", "bin/\n"),
        ("cuda/bin/.gitkeep", ""),
        ("cuda/bin/program", "built"),
        ("cuda/a.cu", "cudaError_t error;\n"),
    ]);
    test_directory.hipify("cuda -o hip").assert_exit_code(0);
    assert!(test_directory.path("hip/bin/.gitkeep").exists());
    assert!(!test_directory.path("hip/bin/program").exists());
}
