//! What the sources near a build file require of the commands that compile and link them.

use std::path::{Path, PathBuf};

use crate::semantic::{BuildRequirements, Language};

/// A translation unit of the project.
pub struct SourceUnit {
    pub location: PathBuf,
    pub language: Language,
    pub requirements: BuildRequirements,
}

/// The units that one build file can be expected to compile.
#[derive(Clone, Copy, Default)]
pub struct SourceScope<'a> {
    units: &'a [SourceUnit],
    /// Whether they are below the build file's own directory, and not only below an ancestor.
    is_own: bool,
}

impl<'a> SourceScope<'a> {
    /// Selects those of `units`, which are sorted by location, below `directory` or its nearest ancestor that has any.
    pub fn new(units: &'a [SourceUnit], directory: &Path) -> Self {
        let select = |(distance, ancestor): (usize, &Path)| {
            let prefix = ancestor.join("").into_os_string().into_encoded_bytes();
            let get_bytes = |unit: &'a SourceUnit| unit.location.as_os_str().as_encoded_bytes();
            let later =
                &units[units.partition_point(|unit| unit.location.as_os_str().as_encoded_bytes() < &prefix[..])..];
            let count = later.iter().take_while(|unit| get_bytes(unit).starts_with(&prefix)).count();
            (count > 0).then(|| Self { units: &later[..count], is_own: distance == 0 })
        };
        directory.ancestors().enumerate().find_map(select).unwrap_or_default()
    }

    pub fn is_empty(self) -> bool {
        self.units.is_empty()
    }

    /// Merges the requirements of the units in `languages`.
    pub fn merge(self, languages: &[Language]) -> BuildRequirements {
        let units = self.units.iter().filter(|unit| languages.contains(&unit.language));
        units.fold(BuildRequirements::default(), |all, unit| all | unit.requirements)
    }

    /// Returns each unit's file name with its requirements.
    pub fn list_names(self) -> impl Iterator<Item = (&'a str, BuildRequirements)> {
        self.units.iter().filter_map(|unit| Some((unit.location.file_name()?.to_str()?, unit.requirements)))
    }

    /// Whether a C or C++ file below the build file includes CUDA's headers.
    pub fn has_host_cuda(self) -> bool {
        self.is_own && self.merge(&[Language::C, Language::Cpp]).includes_toolkit
    }
}
