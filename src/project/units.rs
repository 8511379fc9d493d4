//! The translation units of a project, with the header directories that the include graph shows them to need.

use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::file::detect_language;
use super::index::Edge;
use super::{Project, ProjectFile, Role};
use crate::build_files::SourceUnit;
use crate::semantic::{FileContext, Language};

pub struct Unit<'p> {
    pub file: &'p ProjectFile,
    /// `Cuda` for all that contains device code, whatever its name.
    pub language: Language,
    /// The directories from `-I`, `-p` and `hipify.toml`, in search order.
    pub configured_directories: Vec<&'p Path>,
    /// Where its `"…"` includes are found, if not beside their includer.
    pub quote_directories: Vec<&'p Path>,
    /// Where its `<…>` includes are found.
    pub angle_directories: Vec<&'p Path>,
}

impl Project<'_> {
    /// The sources that are no headers and that nothing includes.
    pub(crate) fn units(&self) -> Vec<Unit<'_>> {
        let included: FxHashSet<usize> = self.project_index.list_included_files().collect();
        let unit = |(index, file): (usize, &ProjectFile)| match file.role {
            _ if included.contains(&index) || file.path.extension().is_some_and(|extension| extension == "in") => None,
            Role::Source(Language::Header) => None,
            Role::Source(_) if self.get_contexts()[index].gpu_compiled => Some(self.unit(index, Language::Cuda)),
            Role::Source(language) => Some(self.unit(index, language)),
            _ => None,
        };
        self.files.iter().enumerate().filter_map(unit).collect()
    }

    /// Returns what each C, C++ and CUDA unit requires of its build.
    pub(super) fn get_source_units(&self) -> &[SourceUnit] {
        self.source_units.get_or_init(|| {
            let make_unit = |(file, context): (&ProjectFile, &FileContext)| match file.role {
                Role::Source(language) if language != Language::Header && !context.written_for_hip => {
                    // The build names the file by its extension, whatever it compiles it as.
                    let language = detect_language(&file.location).unwrap_or(language);
                    Some(SourceUnit { location: file.location.clone(), language, requirements: context.requirements })
                }
                _ => None,
            };
            let mut units: Vec<SourceUnit> = self.files.iter().zip(self.get_contexts()).filter_map(make_unit).collect();
            units.sort_unstable_by(|left, right| left.location.as_os_str().cmp(right.location.as_os_str()));
            units
        })
    }

    /// How many of the sources are written for HIP.
    pub(crate) fn hip_sources(&self) -> usize {
        self.files
            .iter()
            .zip(self.get_contexts())
            .filter(|(file, contexts)| file.is_translated() && contexts.written_for_hip)
            .count()
    }

    fn unit(&self, index: usize, language: Language) -> Unit<'_> {
        let resolver = &self.project_index.resolver;
        let configured_directories = resolver.list_include_directories(&self.files, index, false).collect();
        let mut unit = Unit {
            file: &self.files[index],
            language,
            configured_directories,
            quote_directories: Vec::new(),
            angle_directories: Vec::new(),
        };
        let (mut seen, mut waiting) = (FxHashSet::from_iter([index]), vec![index]);
        while let Some(includer) = waiting.pop() {
            for edge in self.project_index.get_includes(includer) {
                let directories =
                    if edge.line.quoted { &mut unit.quote_directories } else { &mut unit.angle_directories };
                let is_sibling =
                    |directory: &Path| edge.line.quoted && self.files[includer].location.parent() == Some(directory);
                directories.extend(
                    self.get_directory(edge)
                        .filter(|directory| !is_sibling(directory) && !directories.contains(directory)),
                );
                waiting.extend(seen.insert(edge.target).then_some(edge.target));
            }
        }
        unit
    }

    fn get_directory(&self, edge: Edge<'_>) -> Option<&Path> {
        let (written, location) = (edge.line.path.to_path().ok()?, &self.files[edge.target].location);
        location.ancestors().nth(written.components().count()).filter(|_| location.ends_with(written))
    }
}
