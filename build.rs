//! Compiles the project's data (tables, dialect, finding texts, support headers) into the binary.

#[path = "src/syntax/codegen.rs"]
mod dialect;
#[path = "src/findings/codegen.rs"]
mod findings;
#[path = "src/mappings/support_codegen.rs"]
mod support;
#[path = "src/mappings/codegen.rs"]
mod tables;

#[allow(dead_code, unused_imports)]
#[path = "src/mappings/format/mod.rs"]
mod format;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type BuildResult<T> = Result<T, Box<dyn Error>>;

fn main() -> Result<(), String> {
    generate().map_err(|error| error.to_string())
}

fn generate() -> BuildResult<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("dialect.rs"), dialect::generate()?)?;
    fs::write(out.join("codes.rs"), findings::generate()?)?;
    fs::write(out.join("support.rs"), support::generate()?)?;
    for (name, table) in tables::generate()? {
        fs::write(out.join(name), table)?;
    }
    Ok(())
}

/// Returns the stem and text of each file with `extension` in `directory`, sorted by stem.
fn read_directory(directory: impl AsRef<Path>, extension: &str) -> BuildResult<Vec<(String, String)>> {
    println!("cargo::rerun-if-changed={}", directory.as_ref().display());
    let mut files = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if path.extension() == Some(extension.as_ref()) {
            files.push((
                path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                fs::read_to_string(&path)?,
            ));
        }
    }
    files.sort();
    Ok(files)
}
