//! `mappings/` as hash tables that the binary reads in place.

use crate::{BuildResult, format, read_directory};

/// The PTX table has a schema of its own.
const NOT_NAMES: &str = "ptx";

/// Each compiled table with its file name.
pub fn generate() -> BuildResult<Vec<(&'static str, Vec<u8>)>> {
    Ok(vec![("names.table", compile(&["mappings", "mappings/device"])?)])
}

fn compile(directories: &[&str]) -> BuildResult<Vec<u8>> {
    let mut compiler = format::Compiler::default();
    for directory in directories {
        for (name, text) in read_directory(directory, "toml")? {
            if name != NOT_NAMES {
                compiler.add(&text, &[]).map_err(|error| format!("{directory}/{name}.toml:{error}"))?;
            }
        }
    }
    Ok(compiler.finish())
}
