//! What a build file says about the project, before anything is translated.

use bstr::ByteSlice;

use super::arguments::is_name_character;
use super::{Kind, MAX_PARSED_BYTES, cmake, make, mask_non_ascii};
use crate::mappings::builds::{CMAKE, TOOLKIT};
use crate::syntax::is_hip_switch;
use crate::text::contains_any;

#[derive(Default)]
pub struct Backends {
    pub has_cuda: bool,
    pub has_hip: bool,
    /// The variable that turns the HIP backend on, such as `USE_HIP`.
    pub switch: Option<String>,
}

pub fn detect_backends(kind: Kind, bytes: &[u8]) -> Backends {
    let code: Vec<&[u8]> = bytes.lines().filter(|line| !line.trim_start().starts_with(b"#")).collect();
    let code = code.join(&b'\n');
    let (has_cuda, has_hip) = match kind {
        Kind::CmakeLists | Kind::CmakeModule => (contains_any(&code, &["CUDA"]), contains_any(&code, &CMAKE.hip_marks)),
        Kind::Make | Kind::Other => (contains_any(&code, &["nvcc"]), contains_any(&code, &TOOLKIT.hip_marks)),
        Kind::Database | Kind::Python | Kind::Script => (false, false),
    };
    let mut names = code.split(|byte| !is_name_character(char::from(*byte)));
    let switch = has_hip.then(|| names.find(|name| is_hip_switch(name))).flatten();
    Backends { has_cuda, has_hip, switch: switch.map(|name| name.to_str_lossy().into_owned()) }
}

/// Returns the paths, as written, of the files that are compiled as CUDA in spite of their extensions.
pub fn list_cuda_sources(kind: Kind, bytes: &[u8]) -> Vec<String> {
    if bytes.len() > MAX_PARSED_BYTES {
        return Vec::new();
    }
    let spans = match kind {
        Kind::Make if contains_any(bytes, &["-x cu", "-x=cu"]) => make::list_cuda_sources(&mask_non_ascii(bytes)),
        Kind::CmakeLists if contains_any(bytes, &["LANGUAGE CUDA"]) => cmake::list_cuda_sources(&mask_non_ascii(bytes)),
        _ => Vec::new(),
    };
    spans.into_iter().map(|span| bytes[span.range()].to_str_lossy().into_owned()).collect()
}
