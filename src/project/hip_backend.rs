//! Recognizes a project that has a HIP backend of its own.

use std::path::Path;

use super::build_context::BuildTexts;
use super::file::detect_build_kind;
use super::paths::parent;
use super::{Project, ProjectFile, Role};
use crate::build_files::{self, Backends};
use crate::semantic::{Language, Property};
use crate::text::escape_path;

/// What the build files say about backends.
#[derive(Default)]
pub struct BuildBackends {
    /// A top-level build file for HIP beside one for CUDA, which may be the same, with the variable that selects HIP.
    hip_build: Option<(usize, Option<String>)>,
    /// Whether a build file knows only CUDA, so that its translation builds for HIP without any switch.
    pub has_cuda_only_build: bool,
}

impl BuildBackends {
    pub fn detect(files: &[ProjectFile], texts: &BuildTexts) -> Self {
        let detect = |(index, text): &(usize, Vec<u8>)| {
            Some((*index, build_files::detect_backends(detect_build_kind(&files[*index].path)?, text)))
        };
        // A deeper file may belong to one of many unrelated programs.
        let is_top_level = |(index, _): &&(usize, Vec<u8>)| {
            [Path::new(""), Path::new("src")].contains(&parent(&files[*index].relative))
        };
        let top_level: Vec<(usize, Backends)> = texts.iter().filter(is_top_level).filter_map(detect).collect();
        let has_cuda = top_level.iter().any(|(_, backends)| backends.has_cuda);
        let hip_build = top_level.into_iter().find(|(_, backends)| has_cuda && backends.has_hip);
        let mut translated = texts.iter().filter(|(index, _)| files[*index].is_translated()).filter_map(detect);
        Self {
            hip_build: hip_build.map(|(index, backends)| (index, backends.switch)),
            has_cuda_only_build: translated.any(|(_, backends)| backends.has_cuda && !backends.has_hip),
        }
    }
}

impl Project<'_> {
    /// Returns the lines that say how to build the project's own HIP backend, if it has one.
    pub(crate) fn describe_hip_backend(&self) -> String {
        let build = self.build_backends.hip_build.as_ref().map(|(index, switch)| {
            let path = escape_path(&self.files[*index].path);
            match switch {
                Some(switch) => format!("`{switch}` selects it in {path}"),
                None => format!("{path} builds it"),
            }
        });
        let evidence = build.or_else(|| Some(format!("`-D{}` selects it in the sources", self.find_common_switch()?)));
        evidence.map_or_default(|evidence| {
            format!(
                "This project has a HIP backend of its own: {evidence}.\n\
                 Its CUDA branches stay as they are. Only the CUDA that both backends compile is translated.\n"
            )
        })
    }

    /// Returns the macro that most CUDA translation units need in order to take their HIP branches.
    fn find_common_switch(&self) -> Option<&str> {
        let units =
            self.files.iter().zip(self.get_contexts()).filter(|(file, _)| file.role == Role::Source(Language::Cuda));
        fn get_switch(property: &Property) -> Option<&str> {
            if let Property::RequiresSwitch(name) = property { Some(name) } else { None }
        }
        let switches: Vec<Option<&str>> = units.map(|(_, context)| context.iter().find_map(get_switch)).collect();
        let first = switches.iter().copied().find(Option::is_some)?;
        first.filter(|_| 2 * switches.iter().filter(|switch| **switch == first).count() > switches.len())
    }
}
