//! The host compiler, and its flags as clang takes them for a CUDA source.

use std::env;
use std::path::Path;
use std::process::Command;

use super::invocation::{Invocation, SourceLanguage};
use crate::mappings::builds::{FLAGS, Role, has_listed_prefix};

/// Returns the program that compiles host sources and links.
pub fn get_host_compiler(invocation: &Invocation) -> String {
    let named = invocation.get_value(Role::HostCompiler).map(str::to_owned).or_else(|| env::var("NVCC_CCBIN").ok());
    match named.filter(|name| !name.is_empty()) {
        Some(directory) if Path::new(&directory).is_dir() => format!("{directory}/g++"),
        Some(program) => program,
        None => "g++".to_owned(),
    }
}

/// Returns the preprocessor flags that an MPI wrapper would add as the host compiler.
pub fn query_wrapper_flags(host_compiler: &str) -> Vec<String> {
    if !Path::new(host_compiler).file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"mpi")) {
        return Vec::new();
    }
    let output = Command::new(host_compiler).arg("-show").output().map_or_default(|output| output.stdout);
    let flags = shlex::split(&String::from_utf8_lossy(&output)).unwrap_or_default();
    flags.into_iter().filter(|flag| flag.starts_with("-I") || flag.starts_with("-D")).collect()
}

pub fn list_compile_flags(invocation: &Invocation) -> impl Iterator<Item = &String> {
    invocation.host_flags.iter().filter(|flag| !has_listed_prefix(&FLAGS.link_only, flag))
}

/// A source that built with nvcc has none of nvcc's warnings, so no warning of clang becomes an error.
fn demote_errors(flag: &str) -> Option<String> {
    match flag {
        "-Werror" | "-pedantic-errors" | "--pedantic-errors" => None,
        _ => Some(flag.strip_prefix("-Werror=").map_or_else(|| flag.to_owned(), |name| format!("-W{name}"))),
    }
}

/// clang compiles host and device code with one command line, so a flag that would change device code gets
/// `-Xarch_host` if `has_device_code`.
fn translate_host_flags(invocation: &Invocation, has_device_code: bool) -> Vec<String> {
    let (mut clang_flags, mut flags) = (Vec::new(), list_compile_flags(invocation));
    while let Some(flag) = flags.next() {
        let host_only_lists = [&FLAGS.host_only, &FLAGS.fast_math, &FLAGS.host_code_generation];
        if flag == "--param" {
            flags.next();
        } else if has_device_code && host_only_lists.iter().any(|prefixes| has_listed_prefix(prefixes, flag)) {
            clang_flags.extend(["-Xarch_host".to_owned(), flag.clone()]);
        } else if !has_listed_prefix(&FLAGS.gcc_only, flag) && !flag.starts_with("-std=") {
            clang_flags.extend(demote_errors(flag));
        }
    }
    clang_flags
}

/// Returns clang's flags for a source in `language`, other than those that the host compiler gets in the same form.
pub fn list_clang_flags(invocation: &Invocation, language: SourceLanguage) -> Vec<String> {
    let mut flags = Vec::new();
    if language == SourceLanguage::Cuda {
        flags.extend(invocation.device_flags.iter().filter_map(|flag| demote_errors(flag)));
    }
    flags.extend(translate_host_flags(invocation, language == SourceLanguage::Cuda));
    flags.extend(FLAGS.dialect.iter().cloned());
    flags
}
