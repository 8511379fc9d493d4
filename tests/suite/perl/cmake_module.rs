//! `hipify_target` under real CMake generators. A stub runtime header lets the host compiler build the result.

use std::time::Duration;

use crate::harness::{BINARY, TestDirectory, run};

const LISTS: &str = "\
cmake_minimum_required(VERSION 3.21)
project(demo CXX)
include(${CMAKE_CURRENT_SOURCE_DIR}/HipifyRs.cmake)
configure_file(made.cu.in made.cu)
add_executable(demo src/main.cpp src/uses.cu src/other.cu made.cu src/inner.h)
target_include_directories(demo PRIVATE include ../rocm)
set_source_files_properties(src/other.cu PROPERTIES COMPILE_DEFINITIONS OTHER=20)
hipify_target(demo LANGUAGE CXX OPTIONS --rocm 7.0)
";

fn project() -> TestDirectory {
    let test_directory = TestDirectory::with(&[
        ("rocm/hip/hip_runtime.h", "#pragma once\nenum hipError_t { hipSuccess };\n"),
        ("my src/CMakeLists.txt", LISTS),
        ("my src/made.cu.in", "int made() { return cudaSuccess; }\n"),
        ("my src/include/lib/value.h", "#include <cuda_runtime.h>\nconst int value = cudaSuccess + 1;\n"),
        ("my src/src/inner.h", "#include <lib/value.h>\n"),
        ("my src/src/uses.cu", "#include \"inner.h\"\nint uses() { return value; }\n"),
        ("my src/src/other.cu", "int other() { return cudaSuccess + OTHER; }\n"),
        ("my src/src/main.cpp", "int uses(), other(), made();\nint main() { return uses() + other() + made(); }\n"),
    ]);
    test_directory
        .write("my src/HipifyRs.cmake", test_directory.hipify("completions cmake").assert_exit_code(0).stdout);
    test_directory
}

fn rebuilds_only_what_a_header_reaches(generator: &str) {
    let test_directory = project();
    let cmake =
        |arguments: &[&str]| run(test_directory.command("cmake").args(arguments), b"").assert_exit_code(0).stdout;
    let build = || {
        let log = cmake(&["--build", "build"]);
        let compiled = log.lines().filter(|line| line.contains("Building")).filter_map(|line| line.rsplit('/').next());
        (compiled.map(str::to_owned).collect::<Vec<_>>(), log.contains("Translating"))
    };
    let result = || run(&mut test_directory.command(test_directory.path("build/demo")), b"").status;
    cmake(&["-S", "my src", "-B", "build", "-G", generator, &format!("-DHIPIFY_RS_EXECUTABLE={BINARY}")]);
    assert_eq!((build().0.len(), result()), (4, 21));
    assert_eq!(build(), (vec![], false));

    // File times are coarser than a build of nothing.
    std::thread::sleep(Duration::from_millis(50));
    test_directory
        .write("my src/include/lib/value.h", "#include <cuda_runtime.h>\nconst int value = cudaSuccess + 2;\n");
    assert_eq!((build(), result()), ((vec!["uses.cu.o".to_owned()], true), 22));
    assert_eq!(build(), (vec![], false));
}

#[test]
#[ignore = "needs CMake and Ninja"]
fn ninja_rebuilds_only_what_a_header_reaches() {
    rebuilds_only_what_a_header_reaches("Ninja");
}

#[test]
#[ignore = "needs CMake"]
fn make_rebuilds_only_what_a_header_reaches() {
    rebuilds_only_what_a_header_reaches("Unix Makefiles");
}
