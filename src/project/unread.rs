//! Finds CUDA in the files that are neither sources nor build files by their names.

use std::path::Path;

use bstr::ByteSlice;

use super::file::detect_language;
use super::{ProjectFile, Role, map_in_parallel};
use crate::findings::{self, Code, Finding};
use crate::mappings::Mappings;
use crate::text::{Span, is_binary};

/// A larger file is data.
const MAX_BYTES: u64 = 4 << 20;
const SCRIPT_EXTENSIONS: &str = "sh bash zsh bat cmd ps1 m4 bzl gn gyp pro pri";
const LANGUAGE_EXTENSIONS: &str = "f for f77 f90 f95 f03 f08 rs go py pyx pxd jl cs java scala lua zig nim hs ml m";
const SOURCE_EXTENSIONS: &str = "def impl imp icc ixx cppm mm kernel gpu tmpl jinja j2";
/// After the name of a source, these mark a copy or an output that no build compiles.
const DERIVED_EXTENSIONS: &str = "md rst txt html pdf tex log patch diff d o obj bak orig old rej prehip upstream swp";
const BUILD_WORDS: [&str; 8] = ["nvcc", "lcuda", "lcudart", "cudart", "lcublas", "lcufft", "lcurand", "lcusparse"];
const DEVICE_WORDS: [&str; 3] = ["__global__", "__device__", "cudafor"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnreadKind {
    /// C or C++ under another extension.
    Source,
    Script,
    OtherLanguage,
    /// CUDA Fortran or PTX, which is CUDA whatever it contains.
    DeviceLanguage,
}

pub struct UnreadFile {
    pub index: usize,
    pub kind: UnreadKind,
    pub finding: Finding,
}

/// Returns the files with `Role::Other` that use CUDA.
pub fn find_unread_files(files: &[ProjectFile], mappings: &Mappings) -> Vec<UnreadFile> {
    let others = files.iter().enumerate().filter(|(_, file)| file.role == Role::Other && !file.excluded);
    let candidates: Vec<(usize, UnreadKind)> =
        others.filter_map(|(index, file)| Some((index, classify(&file.path)?))).collect();
    let inspect = |&(index, kind): &(usize, UnreadKind)| {
        files[index].path.metadata().ok().filter(|metadata| metadata.len() <= MAX_BYTES)?;
        let bytes = files[index].read().ok()?.bytes;
        let text = crate::text::decode(&bytes).filter(|text| !is_binary(text))?;
        let span =
            if kind == UnreadKind::DeviceLanguage { Span::default() } else { find_cuda_word(&text, kind, mappings)? };
        let mut finding = make_finding(&files[index].path, kind, &text[span.range()], span);
        findings::locate(&mut finding, &text);
        Some(UnreadFile { index, kind, finding: finding.pop()? })
    };
    map_in_parallel(&candidates, inspect).into_iter().flatten().collect()
}

fn classify(path: &Path) -> Option<UnreadKind> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    let is_listed = |list: &str| list.split(' ').any(|known| known == extension);
    let has_inner_language = || detect_language(Path::new(path.file_stem().unwrap_or_default())).is_some();
    let is_derived = is_listed(DERIVED_EXTENSIONS)
        || extension.ends_with('~')
        || extension.starts_with(|first: char| first.is_ascii_digit());
    match &*extension {
        "cuf" | "ptx" => Some(UnreadKind::DeviceLanguage),
        _ if is_derived => None,
        _ if is_listed(SCRIPT_EXTENSIONS) => Some(UnreadKind::Script),
        _ if is_listed(LANGUAGE_EXTENSIONS) => Some(UnreadKind::OtherLanguage),
        _ if is_listed(SOURCE_EXTENSIONS) || extension.starts_with("cu") || has_inner_language() => {
            Some(UnreadKind::Source)
        }
        _ => None,
    }
}

/// Returns the first word outside comment lines that belongs to CUDA.
fn find_cuda_word(text: &[u8], kind: UnreadKind, mappings: &Mappings) -> Option<Span> {
    let is_comment = |line: &[u8]| {
        let starts_with = |markers: &[&str]| markers.iter().any(|marker| line.trim_start().starts_with_str(marker));
        let is_hash_comment = kind != UnreadKind::Source && starts_with(&["#"]);
        (is_hash_comment || starts_with(&["//", "/*", "* ", "!", "--", "%", "dnl ", "REM ", "echo "]))
            && !line.contains_str("#cgo")
    };
    let is_cuda = |word: &&[u8]| {
        let is_listed = |words: &[&str]| words.iter().any(|known| known.as_bytes() == *word);
        let is_api = || mappings.find_name(word).is_some_and(|it| it.is_renamed_function());
        let is_build_word = kind != UnreadKind::Source && is_listed(&BUILD_WORDS);
        is_build_word
            || (kind != UnreadKind::Script && (is_listed(&DEVICE_WORDS) || (word.starts_with(b"cu") && is_api())))
    };
    let lines = text.lines().filter(|line| !is_comment(line));
    let word =
        lines.flat_map(|line| line.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')).find(is_cuda)?;
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    Some(Span::new(start, start + word.len()))
}

fn make_finding(path: &Path, kind: UnreadKind, word: &[u8], span: Span) -> Vec<Finding> {
    let (word, extension) = (word.to_str_lossy(), path.extension().unwrap_or_default().to_string_lossy());
    let (subject, message) = match kind {
        UnreadKind::DeviceLanguage => {
            let language = if extension.eq_ignore_ascii_case("ptx") { "PTX" } else { "CUDA Fortran" };
            (language, format!("this file is {language}, which is not translated"))
        }
        _ => (&*word, format!("`{word}` is CUDA, and `.{extension}` files are not translated")),
    };
    let mut finding = Finding::new(Code::UnreadCuda, span, subject, message);
    match kind {
        UnreadKind::Source => {
            finding.set_next_step(format!("pass `--extension {extension}`, or set `extensions` in hipify.toml"))
        }
        UnreadKind::DeviceLanguage => finding.set_next_step("rewrite it in HIP C++"),
        UnreadKind::Script | UnreadKind::OtherLanguage => {}
    }
    vec![finding]
}
