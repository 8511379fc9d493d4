//! Builds HIP programs against the emulator in `tests/emulator`, and runs them on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::harness::{
    CommandOutput, TestDirectory, create_hip_compiler, get_repository_path, get_toolchain_directory, run,
};

pub const ARCHITECTURES: [&str; 3] = ["gfx90a", "gfx942", "gfx1100"];
const LIBRARY_NAME: &str = "libhip_emulator.so";
/// Stops a loop that changes memory forever, which the emulator does not detect as a hang.
const TIMEOUT_SECONDS: &str = "300";

static LIBRARY_PATH: LazyLock<PathBuf> = LazyLock::new(|| {
    let target_directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("emulator");
    let mut command = Command::new(env!("CARGO"));
    command.args(["build", "--locked", "--manifest-path"]).arg(get_repository_path("tests/emulator/Cargo.toml"));
    run(command.arg("--target-dir").arg(&target_directory), b"").assert_exit_code(0);
    target_directory.join("debug").join(LIBRARY_NAME)
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Toolchain {
    /// clang 19 with ROCm 6.4's headers.
    Rocm6,
    /// ROCm 7.2's hipcc.
    Rocm7,
}

pub struct EmulatedProgram<'a> {
    test_directory: &'a TestDirectory,
    toolchain: Toolchain,
}

pub fn create_rocm7_command(test_directory: &TestDirectory) -> Command {
    test_directory.command(get_toolchain_directory().join("bin/with-rocm7"))
}

impl<'a> EmulatedProgram<'a> {
    /// Compiles at `-O3` in `test_directory`. `arguments` has the source's relative path and any further flags.
    #[track_caller]
    pub fn build(
        test_directory: &'a TestDirectory,
        toolchain: Toolchain,
        architectures: &[&str],
        arguments: &[&str],
    ) -> Self {
        // The root of ROCm 7 sees the test directory, but not the repository.
        fs::copy(&*LIBRARY_PATH, test_directory.path(LIBRARY_NAME)).unwrap();
        let mut command = match toolchain {
            Toolchain::Rocm6 => create_hip_compiler(architectures[0]),
            Toolchain::Rocm7 => {
                let mut command = create_rocm7_command(test_directory);
                command.args(["hipcc", "-std=c++17"]);
                command
            }
        };
        command.current_dir(test_directory.path("")).args(["-O3", "-w", "-no-hip-rt", "-o", "program"]);
        command.args(architectures.iter().map(|architecture| format!("--offload-arch={architecture}")));
        run(command.args(arguments).arg(format!("-Wl,./{LIBRARY_NAME}")), b"").assert_exit_code(0);
        Self { test_directory, toolchain }
    }

    /// `seed` selects the order in which wavefronts run.
    pub fn run(&self, architecture: &str, seed: u32, arguments: &[&str]) -> CommandOutput {
        let mut command = match self.toolchain {
            Toolchain::Rocm6 => self.test_directory.command("env"),
            Toolchain::Rocm7 => create_rocm7_command(self.test_directory),
        };
        command.env("HIPEMU_ARCH", architecture).env("HIPEMU_SEED", seed.to_string());
        run(command.args(["timeout", TIMEOUT_SECONDS, "./program"]).args(arguments), b"")
    }
}

/// Replaces `original` with `replacement` in the support header at `path`.
#[track_caller]
pub fn plant_fault(test_directory: &TestDirectory, path: &str, original: &str, replacement: &str) {
    let text = test_directory.read(path);
    assert!(text.contains(original), "{path} does not contain `{original}`");
    test_directory.write(path, text.replace(original, replacement));
}
