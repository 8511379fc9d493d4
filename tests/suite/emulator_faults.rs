//! Checks that the emulator reports faulty programs, and that its schedule depends only on the seed.

use std::collections::BTreeSet;

use crate::emulator::{EmulatedProgram, Toolchain};
use crate::harness::TestDirectory;

const SOURCE: &str = r#"
#include <hip/hip_runtime.h>
#include <cassert>
#include <string>

__global__ void run_case(int kind, volatile int *values, int count) {
  __shared__ volatile int shared_values[64];
  volatile int private_values[4] = {};
  switch (kind) {
    case 0: values[count] = 1; break;
    case 1: values[0] = values[-1]; break;
    case 2: shared_values[count] = 1; break;
    case 3: private_values[count] = 1; break;
    case 4: if (threadIdx.x == 0) while (values[0] != 1) {} break;
    case 5: asm volatile("s_rfe_b64 s[0:1]"); break;
    case 6: asm volatile("ds_add_u32 v0, v0 gds"); break;
    case 7: assert(count == 0); break;
    case 8: if (threadIdx.x % 64 == 0) printf("%u", threadIdx.x / 64); break;
  }
}

int main(int, char **arguments) {
  int *values;
  if (hipMalloc(&values, 64 * sizeof(int)) != hipSuccess) return 1;
  run_case<<<1, 256>>>(std::stoi(arguments[1]), values, 64);
}
"#;

/// The error message for each `kind` of `SOURCE`.
const EXPECTED_MESSAGES: [&str; 8] = [
    "out of bounds: 4 bytes at offset 256 of 256 bytes of global memory",
    "out of bounds",
    "out of bounds: 4 bytes at offset 256 of 256 bytes of local memory",
    "bytes of private memory",
    "hang: no progress",
    "cannot execute `s_rfe_b64 s[0:1]`: unknown opcode",
    "unknown operand or modifier `gds`",
    "Device-side assertion `count == 0' failed",
];

#[test]
#[ignore = "needs a HIP compiler"]
fn faults_are_reported_and_schedules_are_seeded() {
    let test_directory = TestDirectory::with(&[("faults.hip", SOURCE)]);
    let program = EmulatedProgram::build(&test_directory, Toolchain::Rocm6, &["gfx1100"], &["faults.hip"]);
    for (kind, expected) in EXPECTED_MESSAGES.iter().enumerate() {
        let stderr = program.run("gfx1100", 0, &[&kind.to_string()]).assert_exit_code(99).stderr;
        assert!(stderr.contains(expected), "kind {kind}: {stderr}");
    }
    assert!(program.run("gfx90a", 0, &["8"]).assert_exit_code(99).stderr.contains("no code object"));

    let get_order = |seed| program.run("gfx1100", seed, &["8"]).assert_exit_code(0).stdout;
    assert_eq!(get_order(1), get_order(1));
    assert!((0..4).map(get_order).collect::<BTreeSet<_>>().len() > 1);
}
