//! The environment variables through which build systems and host compilers find the toolkit.

use super::settings::{COMPUTE_CAPABILITY, Settings};
use crate::mappings::builds::TOOLKIT;

pub struct Variable {
    pub name: &'static str,
    pub value: String,
    /// The value goes before the variable's current directories.
    pub is_search_path: bool,
}

pub fn list_variables(settings: &Settings) -> Vec<Variable> {
    let root_names =
        TOOLKIT.directory_variables.iter().map(String::as_str).chain(["CUDAToolkit_ROOT", "CUDA_BIN_PATH"]);
    let mut values: Vec<_> = root_names.map(|name| (name, settings.directory.display().to_string())).collect();
    values.extend(["CUDACXX", "NVCC", "CUDA_NVCC_EXECUTABLE"].map(|name| (name, settings.format_path("bin/nvcc"))));
    values.extend([("CUDAARCHS", COMPUTE_CAPABILITY.to_string()), ("HIP_PLATFORM", "amd".to_owned())]);

    // Unlike CPATH, the two include paths are system directories, so HIP's headers cause no warnings.
    let search_paths = [
        ("PATH", vec![settings.format_path("bin")]),
        ("PYTHONPATH", vec![settings.format_path("python")]),
        ("C_INCLUDE_PATH", settings.list_include_directories()),
        ("CPLUS_INCLUDE_PATH", settings.list_include_directories()),
        ("LIBRARY_PATH", settings.list_library_directories()),
        ("LD_RUN_PATH", settings.rocm.list_runtime_directories()),
        ("LD_LIBRARY_PATH", settings.rocm.list_runtime_directories()),
        ("CMAKE_INCLUDE_PATH", vec![settings.format_path("include")]),
        ("CMAKE_LIBRARY_PATH", vec![settings.format_path("lib64")]),
    ];
    let search_paths = search_paths.into_iter().filter(|(_, directories)| !directories.is_empty());
    (values.into_iter().map(|(name, value)| Variable { name, value, is_search_path: false }))
        .chain(search_paths.map(|(name, paths)| Variable { name, value: paths.join(":"), is_search_path: true }))
        .collect()
}
