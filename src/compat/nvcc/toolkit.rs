//! Writes the toolkit directory.

use std::fs;
use std::path::{Path, PathBuf};

use super::libraries::list_library_files;
use super::rocm::query_program;
use super::runner::quote_command;
use super::settings::{
    COMPUTE_CAPABILITY, CUDA_VERSION, GCC_HEADER_DIRECTORY, SETTINGS_FILE, Settings, TRANSLATED_LIST_FILE,
};
use crate::mappings::NameKind;
use crate::options::Options;
use crate::output::{write_if_changed, write_link, write_script};
use crate::project::{At, Error};

const FIXED_FILES: [(&str, &str); 13] = [
    ("python/sitecustomize.py", include_str!("sitecustomize.py")),
    ("python/hipify_rs/__init__.py", include_str!("../../../python/hipify_rs/__init__.py")),
    ("python/hipify_rs/_cleaner.py", include_str!("../../../python/hipify_rs/_cleaner.py")),
    ("python/hipify_rs/_hipify.py", include_str!("../../../python/hipify_rs/_hipify.py")),
    ("python/hipify_rs/_program.py", include_str!("../../../python/hipify_rs/_program.py")),
    ("python/hipify_rs/_torch.py", include_str!("../../../python/hipify_rs/_torch.py")),
    ("include/hipify_driver/std_printf.h", include_str!("include/hipify_driver/std_printf.h")),
    ("include/stdc-predef.h", include_str!("include/stdc-predef.h")),
    ("include/hip/hip_common.h", include_str!("include/hip/hip_common.h")),
    ("include/hip/hip_runtime_api.h", include_str!("include/hip/hip_runtime_api.h")),
    ("probe/cuda_runtime.h", include_str!("probe/cuda_runtime.h")),
    // CMake requires these directories.
    ("nvvm/libdevice/.keep", ""),
    ("extras/CUPTI/include/.keep", ""),
];

/// Returns a header for each of CUDA's whose counterpart is installed, since build systems look for them.
fn list_forwarding_headers(settings: &Settings, options: &Options) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    if settings.rocm.root.join("include/hiprand/hiprand.h").is_file() {
        headers.push(("include/hiprand/hiprand.h".to_owned(), include_str!("include/hiprand/hiprand.h").to_owned()));
    }
    for mapping in options.mappings.all().iter().filter(|mapping| mapping.kind == NameKind::Header) {
        let (name, include_directory) = (mapping.cuda_name(), settings.rocm.root.join("include"));
        if let Some(hip_name) = mapping.entry.hip.filter(|hip_name| *hip_name != name)
            && include_directory.join(hip_name).is_file()
        {
            let mut text = format!("#include <hip/hip_common.h>\n#include <{hip_name}>\n");
            if name == "cuda.h" {
                text += &format!("#define CUDA_VERSION {}\n", CUDA_VERSION[0] * 1000 + CUDA_VERSION[1] * 10);
            }
            headers.push((format!("include/{name}"), text));
        }
    }
    headers
}

/// Returns a header for each of GCC's own that a CUDA source can include under nvcc.
fn list_gcc_headers() -> Vec<(String, String)> {
    let directory = PathBuf::from(query_program(Path::new("g++"), "-print-file-name=include").unwrap_or_default());
    let names =
        ["omp.h", "quadmath.h"].into_iter().filter(|name| directory.is_absolute() && directory.join(name).is_file());
    names
        .map(|name| {
            (format!("{GCC_HEADER_DIRECTORY}/{name}"), format!("#include \"{}\"\n", directory.join(name).display()))
        })
        .collect()
}

/// Fails unless `directory` is absent, empty, or a toolkit that hipify-rs wrote.
fn check_ownership(directory: &Path) -> Result<(), Error> {
    if fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some())
        && !directory.join(SETTINGS_FILE).is_file()
    {
        return Err(Error::new(
            directory,
            "is not empty and is not a toolkit that hipify-rs wrote; name a new directory",
        ));
    }
    Ok(())
}

/// Unchanged files keep their modification times, so that builds stay up to date.
pub fn write_toolkit(settings: &Settings, options: &Options) -> Result<(), Error> {
    let directory = &settings.directory;
    if settings.rocm.find_library("amdhip64").is_none() {
        return Err(Error::new(&settings.rocm.root, "has no libamdhip64.so; install HIP's development package"));
    }
    check_ownership(directory)?;
    let write_file = |name: &str, bytes: &[u8]| write_if_changed(&directory.join(name), bytes, None).map(drop);
    write_file(SETTINGS_FILE, &serde_json::to_vec_pretty(settings).at(directory)?)?;

    let program = std::env::current_exe().at(Path::new("hipify-rs"))?;
    // The Python module looks for the program here.
    write_link(&directory.join("python/bin/hipify-rs"), &program)?;
    let command = quote_command(&[program.display().to_string(), "nvcc".to_owned(), directory.display().to_string()]);
    write_script(&directory.join("bin/nvcc"), format!("#!/bin/sh\nexec {command} \"$@\"\n").as_bytes())?;
    write_script(
        &directory.join("bin/__nvcc_device_query"),
        format!("#!/bin/sh\nprintf {COMPUTE_CAPABILITY}\n").as_bytes(),
    )?;

    let version = CUDA_VERSION.map(|number| number.to_string()).join(".");
    write_file("version.txt", format!("CUDA Version {version}\n").as_bytes())?;
    write_file("version.json", format!("{:#}\n", serde_json::json!({ "cuda": { "version": version } })).as_bytes())?;
    FIXED_FILES.iter().try_for_each(|(name, text)| write_file(name, text.as_bytes()))?;
    [list_forwarding_headers(settings, options), list_gcc_headers()]
        .concat()
        .iter()
        .try_for_each(|(name, text)| write_file(name, text.as_bytes()))?;
    for (name, bytes) in list_library_files(settings, options)? {
        write_file(&format!("lib64/{name}"), &bytes)?;
    }
    let target_link = format!("targets/{}-linux", std::env::consts::ARCH);
    [("lib", "lib64"), ("lib64/stubs", "."), (&target_link, "..")]
        .iter()
        .try_for_each(|(name, target)| write_link(&directory.join(name), Path::new(target)))
}

/// Tells the driver which files need no translation. The paths are canonical.
pub fn write_translated_list(directory: &Path, paths: impl Iterator<Item = PathBuf>) -> Result<(), Error> {
    let mut list = vec![0];
    for path in paths {
        list.extend(path.as_os_str().as_encoded_bytes());
        list.push(0);
    }
    write_if_changed(&directory.join(TRANSLATED_LIST_FILE), &list, None).map(drop)
}
