//! The headers and CMake modules of `support/` as a list.

use std::fmt::Write;

use crate::{BuildResult, read_directory};

pub fn generate() -> BuildResult<String> {
    let mut code = String::from("&[");
    let mut headers = Vec::new();
    println!("cargo::rerun-if-changed=support");
    for topic in std::fs::read_dir("support")? {
        let directory = topic?.path();
        for extension in ["h", "cmake"] {
            headers
                .extend(read_directory(&directory, extension)?.into_iter().map(|(name, text)| (name, extension, text)));
        }
    }
    headers.sort();
    for (name, extension, text) in headers {
        // A checkout on Windows may have CRLF; the output's line ends follow the user's file.
        let text = text.replace("\r\n", "\n");
        let siblings: Vec<&str> = text
            .lines()
            .filter_map(|line| {
                line.strip_prefix("#include \"")
                    .or(line.strip_prefix("include(\"${CMAKE_CURRENT_LIST_DIR}/"))?
                    .split_once('.')
            })
            .map(|(name, _)| name)
            .collect();
        writeln!(
            code,
            "SupportHeader {{ name: {name:?}, extension: {extension:?}, siblings: &{siblings:?}, text: {text:?} }},"
        )?;
    }
    Ok(code + "]")
}
