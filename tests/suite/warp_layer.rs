//! Runs the self-checking programs of `tests/warp_layer` on the emulator, unchanged and with planted faults.

use crate::emulator::{EmulatedProgram, Toolchain, plant_fault};
use crate::harness::{TestDirectory, get_repository_path, read_support_headers, read_tree};

fn create_test_directory() -> TestDirectory {
    let test_directory = TestDirectory::with(&[]);
    read_support_headers().iter().for_each(|(name, text)| test_directory.write(name, text));
    read_tree(&get_repository_path("tests/warp_layer"))
        .iter()
        .for_each(|(name, bytes)| test_directory.write(name, bytes));
    test_directory
}

#[track_caller]
fn assert_checks_pass(source: &str) {
    let (test_directory, architectures) = (create_test_directory(), ["gfx90a", "gfx1100"]);
    let program = EmulatedProgram::build(&test_directory, Toolchain::Rocm6, &architectures, &[source]);
    for architecture in architectures {
        program.run(architecture, 0, &[]).assert_exit_code(0);
    }
}

#[track_caller]
fn assert_fault_is_detected(source: &str, header: &str, original: &str, replacement: &str) {
    let test_directory = create_test_directory();
    plant_fault(&test_directory, header, original, replacement);
    let program = EmulatedProgram::build(&test_directory, Toolchain::Rocm6, &["gfx90a"], &[source]);
    assert!(program.run("gfx90a", 0, &[]).assert_exit_code(1).stdout.contains("wrong: "));
}

#[test]
#[ignore = "needs a HIP compiler"]
fn warps_follow_ptx() {
    assert_checks_pass("warps.hip");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn groups_follow_cuda() {
    assert_checks_pass("groups.hip");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn a_shuffle_across_halves_is_caught() {
    assert_fault_is_detected("warps.hip", "warp.h", "step = operand & 31u", "step = operand");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn a_vote_that_counts_exited_lanes_is_caught() {
    assert_fault_is_detected(
        "warps.hip",
        "warp.h",
        "ballot_sync(lanes, !vote) == 0",
        "ballot_sync(lanes, vote) == lanes",
    );
}

#[test]
#[ignore = "needs a HIP compiler"]
fn a_butterfly_over_a_partial_warp_is_caught() {
    assert_fault_is_detected("warps.hip", "warp_reduce.h", "left == ~0u", "lanes == ~0u");
}

#[test]
#[ignore = "needs a HIP compiler"]
fn a_barrier_that_does_not_wait_is_caught() {
    assert_fault_is_detected("groups.hip", "scoped_atomic.h", "while (so_far() < goal)", "if (so_far() < goal)");
}
