//! Finds the ROCm installation and its clang.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::project::{At, Error};

const ROOT_VARIABLES: [&str; 2] = ["HIP_PATH", "ROCM_PATH"];
const DEFAULT_ROOT: &str = "/opt/rocm";
const SYSTEM_ROOT: &str = "/usr";

/// The error text for a search that found none of `programs`. `alternative` says how to name a compiler instead.
pub fn format_install_help(programs: &str, alternative: &str) -> String {
    format!(
        "looked for {programs} under $HIP_PATH and $ROCM_PATH, on $PATH and in {DEFAULT_ROOT}.
No GPU is needed. Any of these installs ROCm's compiler:
  apt install hipcc                   on Debian and Ubuntu
  dnf install hipcc rocm-hip-devel    on Fedora
  ROCm from AMD                       https://rocm.docs.amd.com
{alternative}"
    )
}

#[derive(Serialize, Deserialize)]
pub struct Rocm {
    /// Contains `include/hip`.
    pub root: PathBuf,
    /// A clang++. hipcc is not used, since it passes its arguments through a shell.
    pub compiler: PathBuf,
    /// LLVM's OpenMP runtime, which clang's objects need in place of GCC's.
    pub openmp_library: Option<PathBuf>,
}

/// Returns the standard output of `program`, trimmed.
pub(super) fn query_program(program: &Path, argument: &str) -> Result<String, Error> {
    let output = Command::new(program).arg(argument).env("HIP_PLATFORM", "amd").stdin(Stdio::null()).output();
    Ok(String::from_utf8_lossy(&output.at(program)?.stdout).trim().to_owned())
}

pub fn list_configured_roots() -> impl Iterator<Item = PathBuf> {
    ROOT_VARIABLES.iter().filter_map(env::var_os).filter(|root| !root.is_empty()).map(PathBuf::from)
}

/// Returns the first of `names` under a configured root, else on `PATH`, else under [`DEFAULT_ROOT`].
pub fn find_program(names: &[&str]) -> Option<PathBuf> {
    let make_search_path = |root: &Path| env::join_paths([root.join("bin"), root.join("llvm/bin")]).ok();
    let last_search_paths = [env::var_os("PATH"), make_search_path(Path::new(DEFAULT_ROOT))];
    let mut search_paths = list_configured_roots().map(|root| make_search_path(&root)).chain(last_search_paths);
    search_paths.find_map(|paths| names.iter().find_map(|name| which::which_in(name, paths.as_ref(), ".").ok()))
}

impl Rocm {
    pub fn find(named_compiler: Option<&Path>) -> Result<Self, Error> {
        let hipconfig = find_program(&["hipconfig"]);
        let alternative = "Or set ROCM_PATH, and name a clang++ that supports HIP with --compiler";
        let make_missing_error = || Error::new("ROCm not found", format_install_help("hipconfig", alternative));
        let compiler = match (named_compiler, &hipconfig) {
            (Some(name), _) if name.components().count() == 1 => name.into(),
            (Some(path), _) => std::path::absolute(path).at(path)?,
            (None, Some(hipconfig)) => Path::new(&query_program(hipconfig, "--hipclangpath")?).join("clang++"),
            (None, None) => return Err(make_missing_error()),
        };
        let program_root = hipconfig.and_then(|path| Some(path.canonicalize().ok()?.parent()?.parent()?.to_owned()));
        let mut roots = list_configured_roots().chain(program_root).chain([DEFAULT_ROOT.into(), SYSTEM_ROOT.into()]);
        let root =
            roots.find(|root| root.join("include/hip/hip_runtime.h").is_file()).ok_or_else(make_missing_error)?;
        let resource_directory = PathBuf::from(query_program(&compiler, "-print-resource-dir")?);
        // The resource directory is LLVM's `lib/clang/VERSION`.
        let mut rocm = Self { root: root.canonicalize().at(&root)?, compiler, openmp_library: None };
        let llvm_library = resource_directory.ancestors().nth(2).map(|directory| directory.join("libomp.so"));
        rocm.openmp_library = llvm_library.filter(|path| path.is_file()).or_else(|| rocm.find_library("omp"));
        Ok(rocm)
    }

    /// The root, unless compilers and the dynamic loader search it by default.
    pub fn get_private_root(&self) -> Option<&Path> {
        Some(self.root.as_path()).filter(|root| *root != Path::new(SYSTEM_ROOT))
    }

    pub fn find_library(&self, name: &str) -> Option<PathBuf> {
        let multiarch_directory = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let directories = ["lib", "lib64", &multiarch_directory].map(|directory| self.root.join(directory));
        directories.iter().map(|directory| directory.join(format!("lib{name}.so"))).find(|path| path.is_file())
    }

    /// The directories that a program needs on its run-time search path.
    pub fn list_runtime_directories(&self) -> Vec<String> {
        let Some(root) = self.get_private_root() else { return Vec::new() };
        let libraries = self.find_library("amdhip64").into_iter().chain(self.openmp_library.clone());
        let libraries = libraries.filter(|library| library.starts_with(root));
        libraries.filter_map(|library| Some(library.parent()?.display().to_string())).collect()
    }

    /// The flags that select this installation and the GPUs `archs`.
    pub fn list_target_flags(&self, archs: &[String]) -> Vec<String> {
        let root_flag = self.get_private_root().map(|root| format!("--rocm-path={}", root.display()));
        root_flag.into_iter().chain(archs.iter().map(|arch| format!("--offload-arch={arch}"))).collect()
    }

    /// Returns `archs`, or the GPUs of this machine if it is empty, once the compiler has accepted them.
    pub fn resolve_archs(&self, archs: &[String]) -> Result<Vec<String>, Error> {
        let requested_archs = if archs.is_empty() { vec!["native".to_owned()] } else { archs.to_vec() };
        let mut command = Command::new(&self.compiler);
        command.args(self.list_target_flags(&requested_archs));
        command.args(["-###", "--offload-device-only", "-c", "-x", "hip", "-"]).stdin(Stdio::null());
        let output = command.output().at(&self.compiler)?;
        let text = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<&str> = text.lines().filter(|line| line.contains("error: ")).collect();
        match (errors.is_empty() && output.status.success(), archs.is_empty()) {
            (true, false) => Ok(requested_archs),
            (true, true) => {
                let names = text.split("\"-target-cpu\" \"").skip(1).filter_map(|rest| rest.split('"').next());
                Ok(names.map(str::to_owned).collect())
            }
            (false, true) => Err(Error::new("--arch", "no AMD GPU was detected; name the GPUs, as in --arch gfx942")),
            (false, false) => {
                let message = format!("cannot compile HIP for {}: {}", archs.join(", "), errors.join("; "));
                Err(Error::new(&self.compiler, message))
            }
        }
    }
}
