//! What the build files say about the languages of sources, beyond their extensions.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::texts::BuildTexts;
use crate::build_files;
use crate::project::file::{detect_build_kind, detect_declared_language};
use crate::project::paths::{joined, parent};
use crate::project::unread::{UnreadFile, UnreadKind};
use crate::project::{ProjectFile, Role};
use crate::semantic::Language;

/// Makes a source of each unread file that a build file names, and returns their indices.
pub fn add_named_sources(files: &mut [ProjectFile], unread_files: &[UnreadFile], texts: &BuildTexts) -> Vec<usize> {
    let mut indices: Vec<usize> =
        unread_files.iter().filter(|it| it.kind == UnreadKind::Source).map(|it| it.index).collect();
    // A build that names one such file may compute the names of the others.
    let extensions: BTreeSet<_> = indices.iter().filter_map(|&index| files[index].path.extension()).collect();
    let is_named = |extension: &&OsStr| {
        let suffix = [b".", extension.as_encoded_bytes()].concat();
        let ends_word =
            |text: &[u8], start: usize| !text.get(start + suffix.len()).is_some_and(u8::is_ascii_alphanumeric);
        texts.iter().any(|(_, text)| text.find_iter(&suffix).any(|start| ends_word(text, start)))
    };
    let named: Vec<_> = extensions.into_iter().filter(is_named).map(ToOwned::to_owned).collect();
    indices.retain(|&index| named.iter().any(|extension| files[index].path.extension() == Some(extension)));
    for &index in &indices {
        files[index].role = Role::Source(detect_declared_language(&files[index].path));
    }
    indices
}

/// Gives the CUDA language to the C and C++ files that a build file compiles as CUDA.
pub fn mark_cuda_sources(files: &mut [ProjectFile], texts: &BuildTexts) {
    let mut locations = FxHashSet::default();
    for (index, text) in texts {
        let file = &files[*index];
        let names = detect_build_kind(&file.path).map_or_default(|kind| build_files::list_cuda_sources(kind, text));
        locations.extend(names.iter().map(|name| joined(parent(&file.location), Path::new(name))));
    }
    if !locations.is_empty() {
        let host_sources =
            files.iter_mut().filter(|file| matches!(file.role, Role::Source(Language::C | Language::Cpp)));
        host_sources
            .filter(|file| locations.contains(&file.location))
            .for_each(|file| file.role = Role::Source(Language::Cuda));
    }
}
