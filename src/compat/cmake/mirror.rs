//! A target's sources and the headers that they reach, translated into a directory of the build tree.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteVec;

use crate::compat::linked;
use crate::findings::Finding;
use crate::options::Options;
use crate::output::{Access, Backups, OutputDirectory, touch_file, write_if_changed};
use crate::project::{At, Error, Project, ProjectFile, Selection};

pub struct Mirror<'a> {
    /// A file under the n-th root goes to the same path under `directory/n`, counting from 0.
    pub directory: &'a Path,
    /// The first one that contains a file counts. Headers outside them all are used as they are.
    pub roots: &'a [PathBuf],
    /// Gets a Make rule for `stamp` that lists every file that was read.
    pub depfile: &'a Path,
    pub stamp: &'a Path,
}

pub struct MirrorReport {
    pub findings: Vec<(PathBuf, Vec<Finding>)>,
    pub backups: Backups,
}

impl Mirror<'_> {
    /// Writes only the files that change.
    pub fn update(&self, mut selection: Selection, options: &Options) -> Result<MirrorReport, Error> {
        selection.include_folders = linked::filter_project_directories(&selection.include_folders);
        selection.translates_headers_separately = true;
        fs::create_dir_all(self.directory).at(self.directory)?;
        let real = |path: &Path| path.canonicalize().at(path);
        let real_roots = self.roots.iter().map(|root| real(root)).collect::<Result<Vec<PathBuf>, Error>>()?;
        let directory = real(self.directory)?;
        let under = |roots: &[PathBuf], path: &Path| {
            let mut roots = roots.iter().enumerate();
            roots
                .find_map(|(number, root)| Some(directory.join(number.to_string()).join(path.strip_prefix(root).ok()?)))
        };
        let is_named = |file: &ProjectFile| file.path == selection.paths[file.root];
        let get_output_path = |file: &ProjectFile| {
            is_named(file)
                .then(|| under(self.roots, &file.path))
                .flatten()
                .or_else(|| under(&real_roots, &file.location))
        };

        let mut project = Project::open(&selection, options)?;
        let root = real_roots.last().unwrap_or(&directory);
        let indices = linked::select(&mut project, root, |file| get_output_path(file).is_some())?;
        let files = linked::translate(&project, &indices)?;
        let mut locations: Vec<PathBuf> = project.files.iter().map(|file| file.location.clone()).collect();
        let mut is_translated = vec![false; locations.len()];
        for index in files.iter().map(|file| file.index) {
            (locations[index], is_translated[index]) =
                (get_output_path(&project.files[index]).unwrap_or_default(), true);
        }

        let (directory, mut backups) = (OutputDirectory::open(&directory), Backups::new());
        let mut write_file = |path: &Path, bytes: &[u8], access: Option<&Access>| {
            let result = directory.write_file(path, bytes, access)?;
            backups.extend(result.backup_path.map(|backup_path| (path.into(), backup_path)));
            Ok::<bool, Error>(result.is_changed)
        };
        let mut is_stale = vec![false; locations.len()];
        for file in &files {
            let (text, access) = (file.render_for_layout(&project, &locations), file.read_access(&project));
            is_stale[file.index] = write_file(&locations[file.index], &text, Some(&access))?;
        }
        // Ninja does not know that this step writes the headers, so it has to see their includers change.
        linked::mark_includers(&files, &mut is_stale);
        for (index, file) in project.files.iter().enumerate().filter(|(_, file)| is_named(file)) {
            let location = get_output_path(file).ok_or_else(|| Error::new(&file.path, "is not under any --root"))?;
            if !is_translated[index] {
                write_file(
                    &location,
                    &[b"#include \"", &*Vec::from_path_lossy(&file.location), b"\"\n"].concat(),
                    None,
                )?;
            } else if is_stale[index] {
                touch_file(&location)?;
            }
        }
        write_if_changed(self.depfile, &rule(self.stamp, project.files.iter().map(|file| &*file.location)), None)?;
        write_if_changed(self.stamp, b"", None).and_then(|_| touch_file(self.stamp))?;
        let findings_of =
            |file: linked::Linked| (project.files[file.index].path.clone(), file.translation.outcome.findings);
        Ok(MirrorReport { findings: files.into_iter().map(findings_of).collect(), backups })
    }
}

fn rule<'a>(target: &'a Path, prerequisites: impl Iterator<Item = &'a Path>) -> Vec<u8> {
    let escaped = |path: &Path| {
        let mut name = Vec::new();
        for &byte in Vec::from_path_lossy(path).iter() {
            match byte {
                b' ' | b'#' => name.extend([b'\\', byte]),
                b'$' => name.extend(b"$$"),
                _ => name.push(byte),
            }
        }
        name
    };
    [&*escaped(target), b": ", &bstr::join(" \\\n  ", prerequisites.map(escaped)), b"\n"].concat()
}
