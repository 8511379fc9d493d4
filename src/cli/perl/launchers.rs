//! Scripts under the names of AMD's. They are `sh` scripts because Perl hands such a file to `sh`,
//! so `perl hipify-perl` works too, and it cannot run a link to the binary.

use std::fs;
use std::path::Path;

use bstr::{ByteSlice, ByteVec};

use crate::cli::console;
use crate::output::write_script;
use crate::project::{At, Error};

const HEAD: &str = "#!/bin/sh\n# A launcher for hipify-rs. Delete it to go back to AMD's script.\n";

const LAUNCHERS: [(&str, &str); 3] =
    [("hipify-perl", ""), ("hipconvertinplace-perl.sh", " -inplace -print-stats"), ("hipexamine-perl.sh", " -examine")];

pub fn install(directory: &Path) -> Result<(), Error> {
    let program = std::env::current_exe().at(Path::new("hipify-rs"))?;
    let program_bytes = Vec::from_path_lossy(&program);
    let quote_paths = shlex::bytes::try_quote(&program_bytes).at(&program)?;
    for path in LAUNCHERS.map(|(name, _)| directory.join(name)) {
        if path.symlink_metadata().is_ok() && !fs::read(&path).is_ok_and(|text| text.starts_with_str(HEAD)) {
            return Err(Error::new(path, "is another program; choose a directory that comes before it on PATH"));
        }
    }
    for (name, options) in LAUNCHERS {
        let path = directory.join(name);
        write_script(
            &path,
            &[HEAD.as_bytes(), b"exec ", &quote_paths, b" perl", options.as_bytes(), b" \"$@\"\n"].concat(),
        )?;
        console::print(format!("{}\n", path.display()))?;
    }
    Ok(())
}
