//! Runs the tensor-core and asynchronous PTX programs of `tests/values` as AMD machine code, and compares what they
//! print with what the untranslated programs printed on an NVIDIA GPU.

use std::fs;
use std::path::Path;

use crate::emulator::{EmulatedProgram, Toolchain};
use crate::harness::{TestDirectory, create_hip_compiler, get_repository_path, read_tree, run};

fn translate_program(name: &str) -> TestDirectory {
    let test_directory = TestDirectory::with(&[]);
    for file_name in [&format!("{name}.cu"), "harness.h", "inputs.h", "matrix_inputs.h"] {
        let directory = if file_name.ends_with(".cu") { "cuda" } else { "include" };
        let text = fs::read(get_repository_path(&format!("tests/values/{file_name}"))).unwrap();
        test_directory.write(format!("{directory}/{file_name}"), text);
    }
    test_directory.hipify("cuda -o hip").assert_exit_code(0);
    test_directory
}

/// `input_count` is the first argument that `tests/values/record` gives the program.
fn compare_with_recording(name: &str, input_count: &str, toolchain: Toolchain, architecture: &str) {
    let test_directory = translate_program(name);
    let arguments = [&format!("hip/{name}.cu"), "-Iinclude", "-DON_GPU", "-ffp-contract=off"];
    let program = EmulatedProgram::build(&test_directory, toolchain, &[architecture], &arguments);
    let expected = fs::read_to_string(get_repository_path(&format!("tests/values/recorded/{name}.txt"))).unwrap();
    let output = program.run(architecture, 0, &[input_count, "4"]).assert_exit_code(0).stdout;
    let difference = similar::TextDiff::from_lines(&expected, &output).unified_diff().context_radius(0).to_string();
    assert!(difference.is_empty(), "{difference}");
}

macro_rules! replays {
    ($($test:ident: $name:literal, $input_count:literal, $toolchain:ident, $architecture:literal;)*) => {$(
        #[test]
        #[ignore = "needs a HIP compiler"]
        fn $test() {
            compare_with_recording($name, $input_count, Toolchain::$toolchain, $architecture);
        }
    )*};
}

replays! {
    mma_matches_on_gfx90a: "ptx_matrix", "1024", Rocm6, "gfx90a";
    mma_matches_on_gfx942: "ptx_matrix", "1024", Rocm7, "gfx942";
    mma_matches_on_gfx1100: "ptx_matrix", "1024", Rocm6, "gfx1100";
    wmma_matches_on_gfx942: "wmma", "1024", Rocm6, "gfx942";
    copies_and_barriers_match_on_gfx90a: "ptx_async", "1024", Rocm6, "gfx90a";
    copies_and_barriers_match_on_gfx1100: "ptx_async", "1024", Rocm7, "gfx1100";
    approximations_are_within_bounds_on_gfx90a: "ptx_approximate", "16384", Rocm6, "gfx90a";
}

#[test]
#[ignore = "needs a HIP compiler"]
fn an_inlined_carry_chain_uses_no_shared_memory() {
    let source = "__device__ unsigned add(unsigned a, unsigned b) {\n  \
        asm volatile(\"addc.cc.u32 %0, %0, %1;\" : \"+r\"(a) : \"r\"(b));\n  return a;\n}\n\
        __global__ void sum(unsigned *a, const unsigned *b) {\n  \
        asm volatile(\"add.cc.u32 %0, %0, %1;\" : \"+r\"(a[0]) : \"r\"(b[0]));\n  \
        for (int i = 1; i < 8; ++i) a[i] = add(a[i], b[i]);\n}\n";
    let test_directory = TestDirectory::with(&[("cuda/sum.cu", source)]);
    test_directory.hipify("cuda -o hip").assert_exit_code(0);
    let mut command = create_hip_compiler("gfx90a");
    command.args(["-O3", "--offload-device-only", "-S", "-o", "-"]).arg(test_directory.path("hip/sum.cu"));
    assert!(run(&mut command, b"").assert_exit_code(0).stdout.contains(".group_segment_fixed_size: 0\n"));
}

#[test]
#[ignore = "needs a HIP compiler"]
fn wmma_costs_at_most_1_3_times_a_hand_port_on_gfx1100() {
    let test_directory = TestDirectory::with(&[]);
    for (name, bytes) in read_tree(&get_repository_path("tests/benches/matrix_cost")) {
        test_directory.write(Path::new("cuda").join(name), bytes);
    }
    test_directory.hipify("cuda -o hip").assert_exit_code(0);
    let [translated_count, hand_count] = ["wmma", "builtins"].map(|form| {
        let arguments = ["hip/gemm.cu", &format!("-DFORM=\"{form}.cuh\"")];
        EmulatedProgram::build(&test_directory, Toolchain::Rocm6, &["gfx1100"], &arguments);
        let mut command = test_directory.command(test_directory.path("program"));
        let output = run(command.env("HIPEMU_ARCH", "gfx1100").env("HIPEMU_STATS", "1"), b"").assert_exit_code(0);
        output.stderr.split_whitespace().find_map(|word| word.parse::<u64>().ok()).unwrap()
    });
    assert!(10 * translated_count <= 13 * hand_count, "{translated_count} instructions against {hand_count}");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn dependent_launches_run_in_stream_order() {
    let test_directory = translate_program("dependent_launch");
    let program = EmulatedProgram::build(&test_directory, Toolchain::Rocm7, &["gfx942"], &["hip/dependent_launch.cu"]);
    // The three launches leave t - 1, 122 - t and 174 + 4 * t in element t.
    assert_eq!(program.run("gfx942", 0, &[]).assert_exit_code(0).stdout, "status 0\n".repeat(3) + "174 242 426\n");
}
