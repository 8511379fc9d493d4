//! Links the library adapters against ROCm 7.2, and runs them: over fakes that print their arguments, or over hipRTC.

use std::fs;

use crate::emulator::create_rocm7_command;
use crate::harness::{TestDirectory, get_repository_path, run};

/// Without a GPU, only the program's own fakes run, so the libraries' dependencies need not be installed.
const LINK_FLAGS: [&str; 2] = ["-Wl,--allow-shlib-undefined", "-Wl,--as-needed"];

fn translate_program(name: &str) -> TestDirectory {
    let test_directory = TestDirectory::with(&[]);
    test_directory
        .write("cuda/main.cpp", fs::read(get_repository_path(&format!("tests/adapters/{name}.cpp"))).unwrap());
    test_directory.hipify("cuda -o hip").assert_exit_code(0);
    test_directory
}

fn build_program(test_directory: &TestDirectory, flags: &[&str]) {
    let mut command = create_rocm7_command(test_directory);
    run(command.args(["g++", "-w", "-D__HIP_PLATFORM_AMD__", "hip/main.cpp"]).args(flags), b"").assert_exit_code(0);
}

fn assert_output(test_directory: &TestDirectory, name: &str) {
    let output = run(create_rocm7_command(test_directory).args(["./a.out", "--offload-arch=gfx942"]), b"");
    let expected = fs::read_to_string(get_repository_path(&format!("tests/adapters/{name}.txt"))).unwrap();
    assert_eq!(output.stdout, expected, "{}", output.stderr);
}

#[test]
#[ignore = "needs a HIP compiler"]
fn adapters_link_and_pass_the_expected_arguments() {
    for (name, libraries) in [("nvml", &["-lamd_smi"][..]), ("libraries", &["-lhipsolver", "-lhipblas", "-lhipblaslt"])]
    {
        let test_directory = translate_program(name);
        build_program(&test_directory, &[&LINK_FLAGS[..], libraries].concat());
        build_program(
            &test_directory,
            &["-DWITH_FAKE", "-no-pie", "-Wl,--unresolved-symbols=ignore-all", "-Wl,-z,lazy"],
        );
        assert_output(&test_directory, name);
    }
}

#[test]
#[ignore = "needs a HIP compiler"]
fn translated_strings_compile_with_hiprtc() {
    let test_directory = translate_program("rtc");
    assert_eq!(test_directory.hipify("hip --diff").assert_exit_code(0).stdout, "");
    build_program(&test_directory, &["-lhiprtc"]);
    assert_output(&test_directory, "rtc");
}
