//! Shared test utilities: temporary directories, the binary, and the HIP compiler.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hipify-rs");

pub fn get_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// With `BLESS=1`, tests rewrite the files that they compare with.
pub fn is_blessing() -> bool {
    std::env::var_os("BLESS").is_some()
}

pub struct CommandOutput {
    pub status: i32,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    #[track_caller]
    pub fn assert_exit_code(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }
}

/// A finding in the output of `check --format json`.
#[derive(Debug, Deserialize, PartialEq)]
pub struct ReportedFinding {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
    pub end_column: usize,
    pub severity: String,
    pub code: String,
    pub message: String,
    pub excerpt: String,
}

impl ReportedFinding {
    /// Returns the part of the source line that the finding's span covers.
    pub fn get_source_text(&self) -> String {
        self.excerpt.chars().take(self.end_column - 1).skip(self.column - 1).collect()
    }
}

impl fmt::Display for ReportedFinding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { path, line, severity, code, message, .. } = self;
        write!(formatter, "{}:{line}: {severity} {code} at `{}`: {message}", path.display(), self.get_source_text())
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> CommandOutput {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    assert!(!text(&output.stderr).contains("panicked at"), "{}", text(&output.stderr));
    let status = output.status.code().unwrap_or(-1);
    CommandOutput { status, stdout: text(&output.stdout), stderr: text(&output.stderr), bytes: output.stdout }
}

/// A temporary directory in which commands run.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let test_directory = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| test_directory.write(path, text));
        test_directory
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// Runs the binary with arguments split as a shell would.
    pub fn hipify(&self, arguments: &str) -> CommandOutput {
        run(self.command(BINARY).args(shlex::split(arguments).unwrap()), b"")
    }

    /// Runs `check` with `arguments`, and asserts that the run is complete and that its exit code fits its findings.
    #[track_caller]
    pub fn check_findings(&self, arguments: &str) -> Vec<ReportedFinding> {
        let output = self.hipify(&format!("check --format json {arguments}"));
        let mut document: serde_json::Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
        assert_eq!(document["summary"]["complete"], true, "{}", output.stderr);
        let findings: Vec<ReportedFinding> = serde_json::from_value(document["findings"].take()).unwrap();
        output.assert_exit_code(i32::from(findings.iter().any(|finding| finding.severity != "note")));
        findings
    }

    pub fn git(&self, arguments: &str, input: &[u8]) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        run(self.command("git").args(identity).args(shlex::split(arguments).unwrap()), input).assert_exit_code(0);
    }
}

/// Returns the contents of the files under `directory` by relative path, except hidden files.
pub fn read_tree(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = walkdir::WalkDir::new(directory).into_iter().filter_entry(is_visible).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| (entry.path().strip_prefix(directory).unwrap().into(), fs::read(entry.path()).unwrap())).collect()
}

/// Returns the directory in which `.ci/get-toolchain` installs the headers and device libraries.
pub fn get_toolchain_directory() -> PathBuf {
    let default = || std::env::home_dir().unwrap().join(".cache/hip-toolchain");
    std::env::var_os("HIP_TOOLCHAIN").map_or_else(default, PathBuf::from)
}

/// Returns a clang command for the AMD GPU `arch`, with ROCm 6.4's headers and no flag that the output should not need.
pub fn create_hip_compiler(arch: &str) -> Command {
    let mut command = Command::new("clang++-19");
    command.args(["-x", "hip", "-std=c++17", &format!("--offload-arch={arch}")]);
    command.arg(format!("--rocm-path={}", get_toolchain_directory().join("rocm").display()));
    command.arg(format!("--rocm-device-lib-path={}", get_toolchain_directory().join("bitcode").display()));
    command
}

/// Returns a clang command for host code in `language`, with ROCm's headers on the include path.
pub fn create_host_compiler(language: &str) -> Command {
    let mut command = Command::new("clang-19");
    command.args(["-x", language, "-D__HIP_PLATFORM_AMD__", "-I"]).arg(get_toolchain_directory().join("rocm/include"));
    command
}

/// Returns the text of each support header by its file name, without the topic directory.
pub fn read_support_headers() -> BTreeMap<String, String> {
    let files = read_tree(&get_repository_path("support")).into_iter();
    files
        .filter(|(path, _)| path.extension().is_some_and(|extension| extension == "h"))
        .map(|(path, bytes)| (path.file_name().unwrap().display().to_string(), String::from_utf8(bytes).unwrap()))
        .collect()
}
