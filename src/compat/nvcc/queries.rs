//! The answers to the probes of build systems.

use std::env;
use std::path::Path;

use super::invocation::Invocation;
use super::runner::{quote_command, to_arguments};
use super::settings::{COMPUTE_CAPABILITY, CUDA_VERSION, Settings};
use crate::mappings::builds::{FLAGS, Role};

/// The compute capabilities of the CUDA release that the driver reports.
const COMPUTE_CAPABILITIES: [u32; 14] = [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90];

/// CMake's sources that identify the compiler and the GPU. They contain no kernel.
const PROBE_SOURCES: [&str; 2] = ["CMakeCUDACompilerId.cu", "CMakeCUDACompilerABI.cu"];

/// Returns the standard output for an option that only prints.
pub fn answer_query(invocation: &Invocation) -> Option<String> {
    let format_list = |prefix: &str| COMPUTE_CAPABILITIES.map(|number| format!("{prefix}_{number}\n")).concat();
    if invocation.has_option(Role::Version) {
        // Build systems match the first line, and take the version from the fourth or fifth.
        let [major, minor, build] = CUDA_VERSION;
        Some(format!(
            "nvcc: NVIDIA (R) Cuda compiler driver interface, implemented by hipify-rs for AMD GPUs\n\
             This program is not from NVIDIA.\n\
             It runs the clang of ROCm.\n\
             Cuda compilation tools, release {major}.{minor}, V{major}.{minor}.{build}\n\
             Build cuda_{major}.{minor}.r{major}.{minor}/compiler.0_0\n"
        ))
    } else if invocation.has_option(Role::Help) {
        let format_entry = |names: Vec<&str>| names.join(" ") + "\n";
        let names = FLAGS.flags.iter().map(|entry| entry.names.iter().chain(&entry.portable).map(String::as_str));
        let options: String = names.map(Iterator::collect).map(format_entry).collect();
        let gpus = COMPUTE_CAPABILITIES.map(|number| format!("'compute_{number}','sm_{number}'")).join(",");
        Some(format!("Usage  : nvcc [options] <inputfile>\n\n{options}\nAllowed values for -arch: {gpus}.\n"))
    } else if invocation.has_option(Role::ListCode) {
        Some(format_list("sm"))
    } else if invocation.has_option(Role::ListArchitectures) {
        Some(format_list("compute"))
    } else {
        None
    }
}

/// The library search flags. CMake identifies the link command of `nvcc -v` by their text.
pub fn list_library_flags(settings: &Settings) -> Vec<String> {
    settings.list_library_directories().iter().map(|directory| format!("-L{directory}")).collect()
}

/// The variables that `nvcc -v` prints, from which CMake reads the toolkit's layout and the default GPU.
pub fn format_profile(settings: &Settings) -> String {
    let includes: Vec<String> = settings.list_include_directories().iter().map(|path| format!("-I{path}")).collect();
    let variables = [
        ("_HERE_", settings.format_path("bin")),
        ("TOP", settings.directory.display().to_string()),
        ("NVVMIR_LIBRARY_DIR", settings.format_path("nvvm/libdevice")),
        ("PATH", env::var("PATH").unwrap_or_default()),
        ("INCLUDES", quote_command(&includes)),
        ("LIBRARIES", quote_command(&list_library_flags(settings))),
        ("DEFAULT_GPU", format!("-arch compute_{COMPUTE_CAPABILITY} -arch=sm_{COMPUTE_CAPABILITY}")),
    ];
    variables.map(|(name, value)| format!("#$ {name}={value}\n")).concat()
}

/// Returns the flags with which the host compiler builds `source`, if that is one of [`PROBE_SOURCES`].
pub fn get_probe_flags(source: &str, settings: &Settings) -> Option<Vec<String>> {
    Path::new(source).file_name().filter(|name| PROBE_SOURCES.iter().any(|probe| name == probe))?;
    let mut flags = to_arguments(["-D__NVCC__", "-D__CUDACC__", "-I", &settings.format_path("probe")]);
    let versions = ["MAJOR", "MINOR", "BUILD"].into_iter().zip(CUDA_VERSION);
    flags.extend(versions.map(|(part, number)| format!("-D__CUDACC_VER_{part}__={number}")));
    Some(flags)
}
