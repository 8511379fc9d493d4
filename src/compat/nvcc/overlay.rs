//! Translates the files that the port does not have, such as generated ones. clang reads the translations through a
//! virtual file system, so that diagnostics and dependency files keep the original paths.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde_json::json;

use super::settings::{Settings, TRANSLATED_LIST_FILE};
use crate::options::Options;
use crate::project::{At, Error, Project, Selection};
use crate::text::escape_path;

/// Installed headers are not the project's to translate.
const SYSTEM_DIRECTORIES: [&str; 5] = ["/usr/include", "/usr/lib", "/usr/lib64", "/usr/local/include", "/opt/rocm"];

pub type LoadOptions<'a> = &'a dyn Fn(&Settings) -> Result<Options, Error>;

#[derive(Default)]
pub struct Overlay {
    /// clang's flags, which are empty if no file changes.
    pub flags: Vec<String>,
    pub entry_count: usize,
    /// The findings of the translated files, one a line.
    pub findings: String,
}

pub struct Translator<'a> {
    settings: &'a Settings,
    load_options: LoadOptions<'a>,
    /// The contents of [`TRANSLATED_LIST_FILE`].
    translated_list: Vec<u8>,
}

impl<'a> Translator<'a> {
    pub fn new(settings: &'a Settings, load_options: LoadOptions<'a>) -> Self {
        let translated_list = fs::read(settings.directory.join(TRANSLATED_LIST_FILE)).unwrap_or_default();
        Self { settings, load_options, translated_list }
    }

    pub fn is_installed(&self, path: &Path) -> bool {
        let rocm = &self.settings.rocm;
        // The parent of the compiler's `bin` has its built-in headers.
        let compiler_root = rocm.compiler.ancestors().nth(2).filter(|root| root.components().count() > 2);
        let roots = [Some(self.settings.directory.as_path()), rocm.get_private_root(), compiler_root];
        roots.into_iter().flatten().chain(SYSTEM_DIRECTORIES.map(Path::new)).any(|root| path.starts_with(root))
    }

    pub fn is_untranslated(&self, path: &Path) -> bool {
        let is_listed = |location: &Path| {
            self.translated_list.contains_str([b"\0", location.as_os_str().as_encoded_bytes(), b"\0"].concat())
        };
        !self.is_installed(path)
            && path.canonicalize().is_ok_and(|location| !self.is_installed(&location) && !is_listed(&location))
    }

    /// Translates the untranslated files among `paths` and their includes into `directory`.
    pub fn write_overlay(&self, paths: &[PathBuf], flags: &[String], directory: &Path) -> Result<Overlay, Error> {
        let options = (self.load_options)(self.settings)?;
        let mut include_folders = list_include_directories(flags);
        include_folders.retain(|include_directory| !self.is_installed(include_directory));
        let mut selection = Selection { paths: paths.to_vec(), include_folders, ..Selection::default() };
        let reached_files = Project::open(&selection, &options)?.files.into_iter().map(|file| file.location);
        selection.paths.extend(reached_files.filter(|location| self.is_untranslated(location)).collect::<Vec<_>>());

        let (mut entries, mut errors, mut findings) = (Vec::new(), Vec::new(), String::new());
        Project::open(&selection, &options)?.translate(
            |_, translation| Ok(translation.outcome),
            |file, outcome| {
                let (Ok(outcome), true) = (outcome, self.is_untranslated(&file.path)) else { return };
                for finding in &outcome.findings {
                    let (path, code) = (escape_path(&file.path), finding.code.description().code);
                    findings += &format!("{path}:{}: hipify-rs {code}: {}\n", finding.position.line, finding.message);
                }
                let Some(text) = outcome.text else { return };
                let copy_path = directory.join(format!("translation-{}", entries.len()));
                errors.extend(fs::write(&copy_path, text).at(&copy_path).err());
                // clang looks a file up by the path that it was given, without resolving symlinks.
                for name in [std::path::absolute(&file.path).unwrap_or_default(), file.location.clone()] {
                    let (name, copy_path) = (name.to_string_lossy(), copy_path.to_string_lossy());
                    entries.push(json!({ "type": "file", "name": name, "external-contents": copy_path }));
                }
            },
        );
        errors.into_iter().next().map_or(Ok(()), Err)?;
        if entries.is_empty() {
            return Ok(Overlay { findings, ..Overlay::default() });
        }
        let overlay_path = directory.join("overlay.json");
        let overlay = json!({ "version": 0, "use-external-names": false, "roots": entries });
        fs::write(&overlay_path, overlay.to_string()).at(&overlay_path)?;
        let flags = vec!["-ivfsoverlay".to_owned(), overlay_path.display().to_string()];
        Ok(Overlay { flags, entry_count: entries.len(), findings })
    }
}

fn list_include_directories(flags: &[String]) -> Vec<PathBuf> {
    let attached = flags.iter().filter_map(|flag| flag.strip_prefix("-I")).filter(|path| !path.is_empty());
    let separate =
        flags.array_windows().filter(|[flag, _]| flag == "-isystem" || flag == "-I").map(|[_, path]| &**path);
    attached.chain(separate).map(PathBuf::from).filter(|directory| directory.is_dir()).collect()
}
