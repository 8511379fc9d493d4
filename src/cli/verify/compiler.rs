//! Finds the user's HIP compiler and runs it.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::diagnostics::{self, Diagnostic};
use crate::cli::console;
use crate::compat::nvcc::rocm;
use crate::project::{At, Error};
use crate::semantic::{Language, RUNTIME_HEADER};

const NAMES: [&str; 2] = ["hipcc", "amdclang++"];
const ALTERNATIVE: &str =
    "Or name one, such as a clang with ROCm's headers: hipify-rs verify --compiler clang++ -- --rocm-path=DIR";

pub struct Compiler {
    pub program: PathBuf,
    flags: Vec<String>,
    /// The directory of HIP's headers for host code, unless it is a system include directory.
    headers: Option<PathBuf>,
}

pub struct Job<'a> {
    /// Only `Cuda` is compiled for a GPU.
    pub language: Language,
    pub arch: &'a str,
    pub device_only: bool,
    /// Header directories, then the source.
    pub arguments: Vec<OsString>,
}

pub struct Failed {
    pub command: String,
    pub output: String,
    /// Never empty.
    pub errors: Vec<Diagnostic>,
}

impl Compiler {
    pub fn find(named: Option<&Path>, flags: &[String]) -> Result<Self, Error> {
        let roots: Vec<PathBuf> = rocm::list_configured_roots().collect();
        let program = match named {
            Some(named) => which::which(named).unwrap_or_else(|_| named.into()),
            None => rocm::find_program(&NAMES).ok_or_else(|| {
                Error::new("no HIP compiler found", rocm::format_install_help(&NAMES.join(" and "), ALTERNATIVE))
            })?,
        };
        let from_flags =
            flags.iter().filter_map(|flag| flag.strip_prefix("--rocm-path=").or(flag.strip_prefix("--hip-path=")));
        let canonical_program = program.canonicalize().unwrap_or_default();
        let candidates =
            from_flags.map(Path::new).chain(roots.iter().map(PathBuf::as_path)).chain(canonical_program.ancestors());
        let headers =
            candidates.map(|root| root.join("include")).find(|directory| directory.join(RUNTIME_HEADER).is_file());
        Ok(Self {
            headers: headers.filter(|directory| directory != Path::new("/usr/include")),
            program,
            flags: flags.to_vec(),
        })
    }

    /// Compiles an empty source, so that a broken installation, flag or GPU name is reported once instead of for every
    /// file.
    pub fn try_compile(&self, arch: &str) -> Result<(), Error> {
        let directory = create_temporary_directory()?;
        let source = directory.path().join("probe.hip");
        fs::write(&source, "#include <hip/hip_version.h>\n").at(&source)?;
        let job = Job { language: Language::Cuda, arch, device_only: true, arguments: vec![source.into()] };
        let Some(Failed { command, output, .. }) = self.run(&job, &["-fsyntax-only"])? else { return Ok(()) };
        Err(Error::new(&self.program, format!("cannot compile HIP for {arch}:\n{command}\n{}", output.trim_end())))
    }

    /// `None` if the job compiles.
    pub fn compile(&self, job: &Job<'_>) -> Result<Option<Failed>, Error> {
        match self.run(job, &[])? {
            // A device function that another file defines is resolved at link time.
            Some(failed) if failed.errors.iter().all(Diagnostic::is_from_device_link) => self.run(job, &["-fgpu-rdc"]),
            failed => Ok(failed),
        }
    }

    fn run(&self, job: &Job<'_>, extra: &[&str]) -> Result<Option<Failed>, Error> {
        let (mut command, directory) = (Command::new(&self.program), create_temporary_directory()?);
        let is_c = job.language == Language::C;
        if job.language == Language::Cuda {
            command.args(["-x", "hip"]).args(job.device_only.then_some("--cuda-device-only"));
        } else {
            command.args(["-x", if is_c { "c" } else { "c++" }, "-D__HIP_PLATFORM_AMD__"]);
            command.args(self.headers.iter().flat_map(|directory| ["-isystem".as_ref(), directory.as_os_str()]));
        }
        // Inline assembly is checked only during code generation, and some built-ins need the optimizer.
        command.args(["-c", "-O1", "-fno-color-diagnostics", "-ferror-limit=100"]);
        command.arg(format!("--offload-arch={}", job.arch)).args((!is_c).then_some("-std=c++17"));
        command.args(self.flags.iter().filter(|flag| !(is_c && flag.starts_with("-std=") && flag.contains("++"))));
        command.args(extra).args(&job.arguments).arg("-o").arg(directory.path().join("unit.o"));
        // Without `HIP_PLATFORM`, hipcc may delegate to an installed nvcc.
        let result = command.env("HIP_PLATFORM", "amd").stdin(Stdio::null()).output().at(&self.program)?;
        if result.status.success() {
            return Ok(None);
        }
        let output = String::from_utf8_lossy_owned(result.stderr);
        let errors = diagnostics::parse(&output, result.status);
        let command = console::quote_paths(std::iter::once(command.get_program()).chain(command.get_args()));
        Ok(Some(Failed { command, output, errors }))
    }
}

fn create_temporary_directory() -> Result<TempDir, Error> {
    TempDir::with_prefix("hipify-").at(&env::temp_dir())
}
