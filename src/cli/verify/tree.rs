//! What the compiler reads: the files as they are, or a temporary translation of them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::cli::{Status, console};
use crate::engine;
use crate::findings::Finding;
use crate::output::{Mirror, is_port};
use crate::project::{Error, Project, ProjectFile, Role, Translation, Unit};
use crate::text::PositionCursor;

pub struct Tree<'p> {
    project: &'p Project<'p>,
    mirror: Option<Mirror>,
    /// The index of each source, by the real path that the compiler reads it from.
    sources: FxHashMap<PathBuf, usize>,
}

/// A source file that a diagnostic refers to.
pub struct Origin<'p> {
    pub file: &'p ProjectFile,
    pub findings: Vec<Finding>,
    /// Set if the compiler read the translation.
    translation: Option<Translation>,
}

impl<'p> Tree<'p> {
    /// Unless told, it translates all but a port and a tree with at least as many HIP sources as CUDA ones.
    pub fn of(project: &'p Project<'p>, translate: Option<bool>) -> Result<(Self, Status), Error> {
        let mut cuda_sources = 0;
        let is_cuda = |file: &ProjectFile, translation: Translation| {
            Ok(file.role != Role::Build && translation.outcome.text.is_some())
        };
        let mut status = console::for_each_file(project, is_cuda, |_, is_cuda| {
            cuda_sources += usize::from(is_cuda);
            Ok(())
        });
        let is_in_port = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real.ancestors().any(is_port));
        let looks_like_cuda =
            || cuda_sources > project.hip_sources() && !project.selection.paths.iter().any(is_in_port);
        let mut tree = Self { project, mirror: None, sources: FxHashMap::default() };
        if translate.unwrap_or_else(looks_like_cuda) {
            let (mirror, errors) = Mirror::of(project)?;
            (tree.mirror, status) = (Some(mirror), status.max(console::report_errors(&errors)));
        }
        let sources =
            project.files.iter().enumerate().filter(|(_, file)| matches!(file.role, Role::Source(_) | Role::Context));
        tree.sources = sources
            .filter_map(|(index, file)| Some((tree.get_output_path(&file.location).canonicalize().ok()?, index)))
            .collect();
        Ok((tree, status))
    }

    pub fn is_translated(&self) -> bool {
        self.mirror.is_some()
    }

    fn get_output_path(&self, location: &Path) -> PathBuf {
        self.mirror.as_ref().map_or_else(|| location.into(), |mirror| mirror.get_output_path(location))
    }

    /// The header directories of a unit, and then its source.
    pub fn arguments(&self, unit: &Unit<'_>) -> Vec<OsString> {
        let given = || unit.configured_directories.iter().copied();
        let angled = given()
            .chain(unit.angle_directories.iter().copied())
            .map(|directory| ("-I", self.get_output_path(directory)));
        let quote_paths = unit.quote_directories.iter().filter(|directory| !given().any(|given| given == **directory));
        // A translation contains only what the include graph knows; a macro may name more.
        let originals = given().chain(unit.file.location.parent()).filter(|_| self.is_translated());
        let directories = angled
            .chain(quote_paths.map(|directory| ("-iquote", self.get_output_path(directory))))
            .chain(originals.map(|directory| ("-idirafter", directory.into())));
        let flags = directories.flat_map(|(flag, directory)| [flag.into(), directory.into()]);
        flags.chain([self.get_output_path(&unit.file.location).into()]).collect()
    }

    /// `None` for a file that is not the project's, such as one of ROCm's headers.
    pub fn origin(&self, compiled: &Path) -> Option<Origin<'p>> {
        let index = *self.sources.get(&compiled.canonicalize().ok()?)?;
        let mut translation = self.project.translate_or_read(index).ok()?;
        let mut findings = std::mem::take(&mut translation.outcome.findings);
        findings.retain(|finding| !self.is_translated() || !finding.code.is_fixed_by_translation());
        Some(Origin {
            file: &self.project.files[index],
            findings,
            translation: self.is_translated().then_some(translation),
        })
    }
}

impl Origin<'_> {
    /// Returns the line of the user's file that `compiled_line` came from.
    pub fn find_source_line(&self, compiled_line: usize) -> usize {
        let Some(translation) = &self.translation else { return compiled_line };
        let line_start: usize =
            translation.output().lines_with_terminator().take(compiled_line.saturating_sub(1)).map(<[u8]>::len).sum();
        let offset = translation.outcome.source_map.find_source_offset(line_start);
        engine::decode(&translation.input)
            .map_or(compiled_line, |text| PositionCursor::new(&text).advance_to(offset.min(text.len())).line)
    }
}
