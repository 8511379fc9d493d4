//! Projects that build for AMD already, through a translator that only renames.
//!
//! Their authors have written for that result: warp functions span the wavefront, and `__CUDA_ARCH__` and
//! `CUDART_VERSION` are undefined. Restoring CUDA's behaviour would break them, so they get renames alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::vendored::find_vendored_library;
use crate::mappings::Mappings;
use crate::options::Options;
use crate::project::{At, Error, Project};
use crate::semantic::{FileSummary, RequiredInclude};
use crate::syntax::Source;

const BUILD_FILES: [&str; 4] = ["CMakeLists.txt", "Makefile", "common.mk", "configure.ac"];

/// Returns the options for [`rename_only`]. The names and headers of `preserved_libraries` are not translated.
pub fn options(project: &Project<'_>, preserved_libraries: &[&str]) -> Result<Options, Error> {
    let mut options = Options { no_support: true, ..project.options.clone() };
    let table = Path::new("ported.toml");
    options.mappings.add(include_str!("ported.toml")).at(table)?;
    let mut kept: BTreeSet<String> = BTreeSet::new();
    for text in
        project.files().filter(|_| !preserved_libraries.is_empty()).filter_map(|file| Some(file.read().ok()?.bytes))
    {
        let Some(source) = Source::parse(&text) else { continue };
        let names = source.names().map(|name| (name.text(), options.mappings.find_name(name.text())));
        let headers = source.includes().map(|include| (include.path(), options.mappings.find_header(include.path())));
        let names = names
            .chain(headers)
            .filter(|(_, found)| found.as_ref().is_some_and(|found| preserved_libraries.contains(&found.library)));
        kept.extend(names.map(|(name, _)| name.to_str_lossy().into_owned()));
    }
    disable_entries(&mut options.mappings, &kept.iter().collect::<Vec<_>>()).at(table)?;
    Ok(options)
}

/// Makes the names that both platforms define keep HIP's meaning in every file.
pub fn rename_only<'a>(project: &mut Project<'a>, options: &'a Options) {
    for context in project.project_index.get_contexts_mut(&project.files, project.options) {
        context.written_for_hip = true;
        context.propagated_includes.retain(|need| !matches!(need, RequiredInclude::Support(_)));
    }
    project.options = options;
    project.project_index.source_cache.invalidate_outcomes();
}

/// Disables the mapping entries of these names and headers.
pub fn disable_entries(mappings: &mut Mappings, names: &[&String]) -> Result<(), String> {
    if names.is_empty() {
        return Ok(());
    }
    let off = |has_entry: &dyn Fn(&[u8]) -> bool| -> BTreeMap<&String, bool> {
        names.iter().filter(|name| has_entry(name.as_bytes())).map(|&name| (name, false)).collect()
    };
    let sections = BTreeMap::from([
        ("constants", off(&|name| mappings.find_name(name).is_some())),
        ("headers", off(&|name| mappings.find_header(name).is_some())),
    ]);
    mappings.add(&toml::to_string(&sections).map_err(|error| error.to_string())?).map_err(|error| error.to_string())
}

/// A build file that runs hipify-perl, in the directory of `source` or above it in the same repository.
pub fn build_file_with_hipify_perl(source: &Path) -> Option<PathBuf> {
    let names_it = |path: &PathBuf| {
        fs::read(path).is_ok_and(|text| text.contains_str("hipify-perl") || text.contains_str("HIPIFY_PERL"))
    };
    for directory in std::path::absolute(source).ok()?.ancestors().skip(1) {
        let found = BUILD_FILES.iter().map(|name| directory.join(name)).find(names_it);
        if found.is_some() || directory.join(".git").exists() {
            return found;
        }
    }
    None
}

/// The files whose authors have adapted them to the wavefront.
pub struct PortedFiles {
    /// One entry for each of the project's files.
    pub is_ported: Vec<bool>,
    /// The first file with an AMD branch for warp code.
    pub evidence: Option<usize>,
}

/// Returns the files that are compiled with an AMD branch for warp code, or share device code with such a file. All
/// the code of one kernel has to agree on the size of a warp.
pub fn find_ported_files(project: &Project<'_>, root: &Path) -> PortedFiles {
    let (index, file_count) = (&project.project_index, project.files.len());
    let is_own = |file: usize| find_vendored_library(&project.files[file].location, root).is_none();
    let has = |file: usize, test: fn(&FileSummary) -> bool| index.get_summary(file).is_some_and(test) && is_own(file);
    let mut pending: Vec<usize> = (0..file_count).filter(|&file| has(file, |it| it.ports_warp_code)).collect();
    let mut ported = PortedFiles { is_ported: vec![false; file_count], evidence: pending.first().copied() };
    if pending.is_empty() {
        return ported;
    }
    let mut includers = vec![Vec::new(); file_count];
    for file in 0..file_count {
        index.get_includes(file).for_each(|edge| includers[edge.target].push(file));
    }
    let (mut is_included, mut headers) = (vec![false; file_count], Vec::new());
    while let Some(file) = pending.pop() {
        if std::mem::replace(&mut ported.is_ported[file], true) {
            continue;
        }
        pending.extend(&includers[file]);
        headers.push(file);
        while let Some(header) = headers.pop() {
            let targets = index.get_includes(header).map(|edge| edge.target);
            for target in targets.filter(|&target| !std::mem::replace(&mut is_included[target], true)) {
                headers.push(target);
                pending.extend(has(target, |it| it.has_device_code).then_some(target));
            }
        }
    }
    ported
}
