//! The contents of a project's build files, read once for the analyses that precede their translation.

use crate::project::file::detect_build_kind;
use crate::project::{ProjectFile, Role, map_in_parallel};

/// Each build file by its index, excluded ones too. One that cannot be read is omitted; its translation reports that.
pub type BuildTexts = Vec<(usize, Vec<u8>)>;

pub fn read_build_files(files: &[ProjectFile]) -> BuildTexts {
    let is_build_file = |file: &ProjectFile| {
        (file.role == Role::Build || (file.excluded && file.role == Role::Other))
            && detect_build_kind(&file.path).is_some()
    };
    let indices: Vec<usize> = (0..files.len()).filter(|&index| is_build_file(&files[index])).collect();
    map_in_parallel(&indices, |&index| Some((index, files[index].read().ok()?.bytes))).into_iter().flatten().collect()
}
