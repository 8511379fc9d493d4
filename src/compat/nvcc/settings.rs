//! What `hipify-rs toolkit` tells the driver, as a file in the toolkit directory.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::rocm::Rocm;
use crate::config::read_text;
use crate::project::Error;

pub const SETTINGS_FILE: &str = "hipify-driver.json";
/// Lists the canonical path of each translated file, with a NUL before and after each.
pub const TRANSLATED_LIST_FILE: &str = "translated-files";

/// Has the headers that GCC installs with itself, and clang does not.
pub const GCC_HEADER_DIRECTORY: &str = "gcc/include";

/// The CUDA release and compute capability that the support headers report too.
pub const CUDA_VERSION: [u32; 3] = [12, 6, 85];
pub const COMPUTE_CAPABILITY: u32 = 80;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// The toolkit directory, absolute.
    pub directory: PathBuf,
    pub rocm: Rocm,
    pub archs: Vec<String>,
    /// Options to ignore that the driver would otherwise reject.
    pub ignored_options: Vec<String>,
    /// The flags with which the driver translates a source. Their type belongs to the command line.
    pub translation_flags: serde_json::Value,
}

impl Settings {
    pub fn read(directory: &Path) -> Result<Self, Error> {
        let path = directory.join(SETTINGS_FILE);
        serde_json::from_str(&read_text(&path)?)
            .map_err(|error| Error::new(path, format!("{error}; run `hipify-rs build` or `hipify-rs toolkit` again")))
    }

    pub fn format_path(&self, relative_path: &str) -> String {
        self.directory.join(relative_path).display().to_string()
    }

    /// The directories of HIP's headers, for a compiler that does not know HIP.
    pub fn list_include_directories(&self) -> Vec<String> {
        let mut directories = vec![self.format_path("include")];
        directories.extend(self.rocm.get_private_root().map(|root| root.join("include").display().to_string()));
        directories
    }

    pub fn list_library_directories(&self) -> Vec<String> {
        let mut directories = vec![self.format_path("lib64"), self.format_path("lib64/unavailable")];
        directories.extend(self.rocm.list_runtime_directories());
        directories
    }
}
