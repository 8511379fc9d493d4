//! Finds the copies of other people's libraries that support HIP already.

use std::collections::HashMap;
use std::path::Path;

use crate::project::{Project, map_in_parallel};

const VENDOR_DIRECTORIES: [&str; 9] =
    ["third_party", "third-party", "thirdparty", "3rdparty", "external", "extern", "vendor", "deps", "_deps"];

/// Evidence about a file's library. The maximum counts, since one header often configures the whole library.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    #[default]
    None,
    TestsForHip,
    /// CUDA's API outside any `#if`: the library counts on being translated, whatever else it tests.
    NeedsCuda,
}

/// Returns the library that contains `location`: the child of a directory such as `third_party` below `root`.
pub fn find_vendored_library<'a>(location: &'a Path, root: &Path) -> Option<&'a Path> {
    let is_vendor_directory = |directory: &Path| {
        directory
            .file_name()
            .is_some_and(|name| VENDOR_DIRECTORIES.iter().any(|known| name.eq_ignore_ascii_case(known)))
            && !root.starts_with(directory)
    };
    location.ancestors().find(|entry| entry.parent().is_some_and(is_vendor_directory))
}

/// For each of the project's files, whether it belongs to such a library.
pub fn find_hip_aware_files(project: &Project<'_>, root: &Path) -> Vec<bool> {
    let file_libraries = map_in_parallel(&project.files, |file| find_vendored_library(&file.location, root));
    let mut libraries: HashMap<&Path, Evidence> = HashMap::new();
    for (index, library) in file_libraries.iter().enumerate() {
        let Some((library, summary)) = library.zip(project.project_index.get_summary(index)) else { continue };
        let evidence = match (summary.has_unconditional_cuda, summary.tests_for_amd) {
            (true, _) => Evidence::NeedsCuda,
            (false, true) => Evidence::TestsForHip,
            (false, false) => Evidence::None,
        };
        let known = libraries.entry(library).or_default();
        *known = evidence.max(*known);
    }
    let is_aware = |library: &Path| libraries.get(library) == Some(&Evidence::TestsForHip);
    file_libraries.iter().map(|library| library.is_some_and(is_aware)).collect()
}
