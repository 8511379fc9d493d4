//! The flags with which `torch.utils.cpp_extension` compiles against the installed PyTorch.

use std::process::Command;

use crate::project::Project;

/// Prints the include directories without importing PyTorch, which takes seconds.
const QUERY: &str = "import importlib.util, sysconfig
root = importlib.util.find_spec('torch').submodule_search_locations[0]
print(root + '/include', root + '/include/torch/csrc/api/include', sysconfig.get_path('include'), sep='\\n')";
const DEFINITIONS: [&str; 6] = [
    "-DUSE_ROCM=1",
    "-DHIPBLAS_V2",
    "-DTORCH_EXTENSION_NAME=extension",
    "-DTORCH_API_INCLUDE_EXTENSION_H",
    "-D__HIP_NO_HALF_OPERATORS__=1",
    "-D__HIP_NO_HALF_CONVERSIONS__=1",
];

/// Returns no flags unless `project` includes PyTorch's headers and `python3` finds PyTorch.
pub fn list_flags(project: &Project<'_>) -> Vec<String> {
    let summaries = (0..project.files.len()).filter_map(|index| project.project_index.get_summary(index));
    let is_torch_header = |path: &[u8]| ["torch/", "ATen/", "c10/"].iter().any(|it| path.starts_with(it.as_bytes()));
    if !summaries.flat_map(|summary| &summary.includes).any(|include| is_torch_header(&include.path)) {
        return Vec::new();
    }
    match Command::new("python3").args(["-c", QUERY]).current_dir("/").output() {
        Ok(output) if output.status.success() => {
            let directories = String::from_utf8_lossy_owned(output.stdout);
            directories.lines().map(|path| format!("-isystem{path}")).chain(DEFINITIONS.map(str::to_owned)).collect()
        }
        _ => Vec::new(),
    }
}
