//! `hipify-rs build` with each build system and a real ROCm. The projects in `tests/driver_projects` share `src`.
#![cfg(unix)]

use std::path::Path;

use bstr::ByteSlice;

use crate::cli::assert_says;
use crate::harness::{
    BINARY, CommandOutput, TestDirectory, get_repository_path, get_toolchain_directory, read_tree, run,
};

fn create_project(name: &str) -> TestDirectory {
    let test_directory = TestDirectory::with(&[]);
    for (directory, target) in [(name, "cuda"), ("src", "cuda/src")] {
        for (path, bytes) in read_tree(&get_repository_path("tests/driver_projects").join(directory)) {
            test_directory.write(Path::new(target).join(path), bytes);
        }
    }
    // The root sees only /tmp and the working directory.
    run(test_directory.command("cp").args([BINARY, "hipify-rs"]), b"").assert_exit_code(0);
    test_directory
}

/// `wrapper` is `with-rocm7`, or `with-hipcc` for ROCm 6.4.
fn run_build(test_directory: &TestDirectory, wrapper: &str, build_command: &str) -> CommandOutput {
    let mut command = test_directory.command(get_toolchain_directory().join("bin").join(wrapper));
    // The directory of Cargo's installation becomes visible in the root.
    command.current_dir(Path::new(env!("CARGO")).parent().unwrap());
    command.env("XDG_CACHE_HOME", test_directory.path("cache")).env_remove("CARGO_TARGET_DIR");
    command.arg(test_directory.path("hipify-rs")).arg("build").arg(test_directory.path("cuda"));
    command.arg("-o").arg(test_directory.path("hip")).args(["--arch", "gfx90a", "--", "sh", "-c", build_command]);
    run(&mut command, b"")
}

#[track_caller]
fn assert_has_kernel(test_directory: &TestDirectory, path: &str) {
    let bytes = std::fs::read(test_directory.path("hip").join(path)).unwrap();
    assert!(bytes.contains_str("amdgcn-amd-amdhsa--gfx90a") && bytes.contains_str("_Z6kernelPf.kd"), "{path}");
}

fn assert_builds(name: &str, build_command: &str, program_path: &str) -> TestDirectory {
    let test_directory = create_project(name);
    run_build(&test_directory, "with-rocm7", build_command).assert_exit_code(0);
    assert_has_kernel(&test_directory, program_path);
    test_directory
}

#[test]
#[ignore = "needs ROCm 7"]
fn make_links_relocatable_device_code_from_an_archive() {
    let test_directory = assert_builds("make", "make", "program");
    assert_says(&test_directory.read("hip/kernel.d"), "src/launch.h:");
    // `make -q` fails if a second run changed a file that the program depends on.
    run_build(&test_directory, "with-rocm7", "make -q").assert_exit_code(0);
    // nvcc's own link also links device code, unless an input has it already.
    let links = "nvcc main.o libkernels.a -o implicit && nvcc main.o device_link.o kernel.o sum_warp.o -o explicit";
    run_build(&test_directory, "with-rocm7", links).assert_exit_code(0);
    assert_has_kernel(&test_directory, "implicit");
    assert_has_kernel(&test_directory, "explicit");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn make_builds_with_rocm_6() {
    let test_directory = create_project("make");
    run_build(&test_directory, "with-hipcc", "make").assert_exit_code(0);
    assert_has_kernel(&test_directory, "program");
}

#[test]
#[ignore = "needs ROCm 7"]
fn cmake_builds_with_the_cuda_language() {
    assert_builds("cmake_language", "cmake -G Ninja -B build && cmake --build build", "build/program");
}

#[test]
#[ignore = "needs ROCm 7"]
fn cmake_builds_with_find_cuda_toolkit() {
    assert_builds("cmake_toolkit", "cmake -B build && cmake --build build", "build/program");
}

#[test]
#[ignore = "needs ROCm 7"]
fn cmake_builds_with_find_cuda() {
    assert_builds("cmake_find_cuda", "cmake -B build && cmake --build build", "build/program");
}

#[test]
#[ignore = "needs ROCm 7"]
fn meson_builds() {
    assert_builds("meson", "meson setup build && ninja -C build", "build/program");
}

#[test]
#[ignore = "needs ROCm 7"]
fn autoconf_finds_the_header_and_the_library() {
    assert_builds("autoconf", "autoconf && ./configure && make", "program");
}

#[test]
#[ignore = "needs ROCm 7"]
fn the_cc_crate_builds() {
    let tools = Path::new(env!("CARGO")).parent().unwrap().display();
    let command = format!("cp Cargo.toml.in Cargo.toml && PATH=$PATH:{tools} cargo build --offline");
    assert_builds("cargo", &command, "target/debug/program");
}

#[test]
#[ignore = "needs ROCm 7"]
fn a_script_builds_generated_sources_modules_and_shared_libraries() {
    let test_directory = assert_builds("shell", "sh build.sh", "program");
    assert_has_kernel(&test_directory, "libkernel.so");
    assert_has_kernel(&test_directory, "kernel.ptx");
    assert_says(&test_directory.read("hip/generated.cuh"), "cudaSuccess");
    assert_says(&test_directory.read("hip/kernel.ii"), "return hipDeviceSynchronize();");
    assert!(test_directory.read("hip/kernel.rule").starts_with("objects/kernel.o : src/kernel.cu \\\n    "));
}
