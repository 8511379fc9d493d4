//! `--rename` in build files and scripts, and the paths of a port's compilation database.

use crate::harness::TestDirectory;

/// Creates empty `sources` and the build files below `cuda/`.
fn create_project(sources: &[&str], build_files: &[(&str, &str)]) -> TestDirectory {
    let directory = TestDirectory::with(&[]);
    sources.iter().for_each(|path| directory.write(format!("cuda/{path}"), ""));
    build_files.iter().for_each(|(path, text)| directory.write(format!("cuda/{path}"), text));
    directory
}

#[test]
fn only_paths_of_renamed_files_change() {
    let sources = [
        "src/util.cu",
        "src/my kernel.cu",
        "src/é.cu",
        "vendor/util.cu",
        "vendor/ядро.cu",
        "../common/helper.cu",
        "helper.cu",
    ];
    let format_makefile = |extension: &str| {
        format!(
            "A = src/util.{extension} $(TOP)/src/util.{extension} SRC\\Util.{extension} \"src/my kernel.{extension}\" src/é.{extension}\n\
             B = vendor/util.cu vendor/ядро.cu ../common/helper.cu $(wildcard vendor/*.cu ../common/*.cu src/*.{extension})\n\
             fetch:\n\twget https://example.invalid/helper.cu\n"
        )
    };
    let directory = create_project(&sources, &[("Makefile", &format_makefile("cu"))]);
    directory.hipify("cuda -o hip --rename --exclude vendor --strict").assert_exit_code(0);
    assert_eq!(directory.read("hip/Makefile"), format_makefile("hip"));
}

#[test]
fn ambiguous_and_generated_names_are_kept_and_reported() {
    let makefile = "A = $(DIRECTORY)/util.cu\nB = generated.cu\n";
    let directory = create_project(&["src/util.cu", "vendor/util.cu"], &[("Makefile", makefile)]);
    let stderr = directory.hipify("cuda -o hip --rename --exclude vendor --strict").assert_exit_code(1).stderr;
    assert!(stderr.contains("Makefile:1:22") && stderr.contains("Makefile:2:14"), "{stderr}");
    assert_eq!(directory.read("hip/Makefile"), makefile);
}

#[test]
fn scripts_and_excluded_build_files_are_reported_unchanged() {
    for (name, text, flags) in [
        ("setup.py", "build(['a.cu'])\n", ""),
        ("clean.sh", "rm *.hip\n", ""),
        ("old.mk", "S = a.cu\nCC = nvcc\n", "--exclude old.mk"),
    ] {
        let directory = create_project(&["a.cu"], &[(name, text)]);
        let stderr = directory.hipify(&format!("cuda -o hip --rename --strict {flags}")).assert_exit_code(1).stderr;
        assert!(stderr.contains("H251") && stderr.contains(name), "{stderr}");
        assert_eq!(directory.read(format!("hip/{name}")), text);
    }
}

#[test]
fn build_that_would_overwrite_or_delete_a_source_is_rejected() {
    let cases: [&[(&str, &str)]; 9] = [
        &[("Makefile", "a.hip: a.cu\n\thipify-perl $< > $@\n")],
        &[("Makefile", "%.hip: %.cu\n\thipify-perl $< > $@\n")],
        &[("Makefile", "clean:\n\trm -f *.hip\n")],
        &[("Makefile", "S = a.cu\nH = $(S:.cu=.hip)\nclean:\n\t$(RM) $(H)\n")],
        &[("Makefile", "S = a.cu\nclean:\n\trm $(S:cu=o)\n")],
        &[("Makefile", "S = a.cu vendor/b.cu\nclean:\n\trm $(S:.cu=.o)\n")],
        &[("Makefile", "S = a.cu vendor/b.cu\ninclude rules.mk\n"), ("rules.mk", "O = $(patsubst %.cu,%.o,$(S))\n")],
        &[("CMakeLists.txt", "add_custom_command(OUTPUT a.hip COMMAND hipify-perl a.cu -o a.hip)\n")],
        &[("CMakeLists.txt", "file(GLOB old *.hip)\nfile(REMOVE ${old})\nadd_library(a a.cu)\n")],
    ];
    for build_files in cases {
        let directory = create_project(&["a.cu", "vendor/b.cu"], build_files);
        for mode in ["-o hip", "--in-place"] {
            let stderr = directory.hipify(&format!("cuda --rename --exclude vendor {mode}")).assert_exit_code(2).stderr;
            assert!(stderr.contains("omit --rename"), "{stderr}");
        }
        assert!(directory.path("cuda/a.cu").exists() && !directory.path("hip").exists());
    }
}

#[test]
fn build_that_only_compiles_hip_files_is_accepted() {
    let directory =
        create_project(&["a.cu", "b.hip"], &[("Makefile", "app: a.cu $(wildcard *.hip)\n\thipcc a.cu b.hip -o $@\n")]);
    directory.hipify("cuda -o hip --rename --strict").assert_exit_code(0);
}

#[test]
fn stale_dependency_rule_is_reported_and_does_not_reject_the_rename() {
    let makefile = "S = a.cu\napp: $(S:.cu=.o)\nold.o: old.cu\n";
    let directory = create_project(&["a.cu"], &[("Makefile", makefile)]);
    let stderr = directory.hipify("cuda -o hip --rename").assert_exit_code(0).stderr;
    assert!(stderr.contains("Makefile:3:11: H251"), "{stderr}");
    assert_eq!(directory.read("hip/Makefile"), "S = a.hip\napp: $(S:.hip=.o)\nold.o: old.cu\n");
}

#[test]
fn new_name_that_differs_only_in_case_is_rejected() {
    let directory = create_project(&["Kernel.cu", "kernel.hip"], &[]);
    for mode in ["-o hip", "--in-place"] {
        let stderr = directory.hipify(&format!("cuda --rename {mode}")).assert_exit_code(2).stderr;
        assert!(stderr.contains("cuda/kernel.hip exists already"), "{stderr}");
    }
}

#[test]
fn includes_in_windows_spelling_are_updated() {
    let includes = "#include \"SUB/Kern.cu\"\n#include \"sub\\kern.cu\"\n#include \"Sub\\KERN.CU\"\n";
    let directory = create_project(&["sub/kern.cu"], &[("main.cpp", includes)]);
    directory.hipify("cuda -o hip --rename").assert_exit_code(0);
    assert_eq!(directory.read("hip/main.cpp"), includes.replace(".cu", ".hip").replace(".CU", ".hip"));
}

#[test]
#[cfg(unix)]
fn database_of_a_port_names_the_files_of_the_port() {
    let directory = create_project(&["a.cu", "b.cpp"], &[]);
    let root = directory.path("").canonicalize().unwrap().display().to_string();
    let database = serde_json::json!([
        {"directory": format!("{root}/cuda"), "file": format!("{root}/cuda/a.cu"),
         "command": format!("nvcc -I{root}/cuda -I{root}/cuda2 -I../external -c {root}/cuda/a.cu")},
        {"directory": format!("{root}/build"), "file": "../cuda/b.cpp", "arguments": ["g++", "-c", "../cuda/b.cpp"]},
    ]);
    directory.write("cuda/compile_commands.json", database.to_string());
    directory.hipify("cuda -o 'my port' --rename").assert_exit_code(0);
    let port = format!("{root}/my port");
    let expected = serde_json::json!([
        {"directory": port, "file": format!("{port}/a.hip"),
         "command": format!("hipcc -I'{port}' -I{root}/cuda2 -I{root}/external -c '{port}'/a.hip")},
        {"directory": format!("{root}/build"), "file": format!("{port}/b.cpp"), "arguments": ["g++", "-c", format!("{port}/b.cpp")]},
    ]);
    let output: serde_json::Value = serde_json::from_str(&directory.read("my port/compile_commands.json")).unwrap();
    assert_eq!(output, expected);
}

#[test]
fn names_and_urls_that_contain_several_extensions_are_parsed_whole() {
    let recipe = "fetch:\n\twget https://example.invalid/{a.cu,b.cu,c.cu,d.cu,e.cu}\n";
    let makefile = format!("A = a.cu b.cu c.cu d.cuda/e.cuda.cu\n{recipe}");
    let sources = ["a.cu", "b.cu", "c.cu", "e.cu", "d.cuda/e.cuda.cu"];
    let directory = create_project(&sources, &[("Makefile", &makefile)]);
    directory.hipify("cuda -o hip --rename --strict").assert_exit_code(0);
    assert_eq!(directory.read("hip/Makefile"), format!("A = a.hip b.hip c.hip d.cuda/e.cuda.hip\n{recipe}"));
}
