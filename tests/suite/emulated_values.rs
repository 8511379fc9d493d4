//! Replays the programs of `tests/values` as AMD machine code, and compares what they print with what the
//! untranslated programs printed on an NVIDIA GPU.

use std::env;

use crate::emulator::{EmulatedProgram, Toolchain};
use crate::harness::{TestDirectory, get_repository_path, read_tree};
use crate::recorded_values::RECORDING_ARGUMENTS;

/// The programs that `recorded_values` replays on the CPU. Each takes about 12 seconds to compile for one target.
const HOST_REPLAYED_PROGRAMS: [&str; 6] =
    ["integer", "real", "half_convert", "half_arithmetic", "ptx_integer", "ptx_real"];

fn compare_with_recording(name: &str, architectures: &[&str]) {
    let (files, test_directory) = (read_tree(&get_repository_path("tests/values")), TestDirectory::with(&[]));
    files.iter().for_each(|(path, bytes)| test_directory.write(path, bytes));
    test_directory.write("translated.hip", test_directory.hipify(&format!("{name}.cu")).assert_exit_code(0).bytes);
    let arguments = ["translated.hip", "-DON_GPU", "-ffp-contract=off"];
    let program = EmulatedProgram::build(&test_directory, Toolchain::Rocm6, architectures, &arguments);
    let recorded = test_directory.read(format!("recorded/{name}.txt"));
    for architecture in architectures {
        let replayed = program.run(architecture, 0, &RECORDING_ARGUMENTS).assert_exit_code(0).stdout;
        let pairs = recorded.lines().zip(replayed.lines());
        let differing: Vec<_> = pairs.filter(|(expected, actual)| expected != actual).collect();
        assert!(differing.is_empty(), "{name} differs on {architecture}: {differing:#?}");
        assert_eq!(recorded.lines().count(), replayed.lines().count());
    }
}

#[test]
#[ignore = "needs a HIP compiler"]
fn machine_code_gives_the_recorded_values() {
    if env::var_os("ALL_TARGETS").is_none() {
        return compare_with_recording("ptx_device", &["gfx90a"]);
    }
    for name in ["ptx_device"].iter().chain(&HOST_REPLAYED_PROGRAMS) {
        compare_with_recording(name, &["gfx90a", "gfx1100"]);
    }
}
