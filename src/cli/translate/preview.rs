//! The dry run and `--diff`, which write nothing.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Ended;
use super::listing::{Lines, Listing, Stream};
use super::pass::Pass;
use crate::cli::{Status, console};
use crate::output::{SupportUpdate, list_support_updates};
use crate::project::{At, Error, Project, ProjectFile, Role, Translation, repository_of};
use crate::report::patch::{self, Side};
use crate::text::escape_path;

pub fn dry_run(project: &Project<'_>, is_verbose: bool) -> Ended {
    let name_changed = |file: &ProjectFile, translation: Translation| {
        let line = translation.outcome.text.map(|_| format!("would change {}", escape_path(&file.path)));
        Ok(line.map_or_default(Lines::from_line))
    };
    let mut pass = Pass::new(project, Listing::new(is_verbose, Stream::Output));
    pass.translate_files(name_changed, Ok);
    for file in pass.renamed() {
        pass.add_line(format!(
            "would rename {} to {}",
            escape_path(&file.path),
            escape_path(&file.new_name(&file.path))
        ));
    }
    let support_updates = list_all_support_updates(&pass);
    for (tree, update) in &support_updates {
        let verb = if update.old_text.is_some() { "update" } else { "add" };
        pass.add_line(format!("would {verb} {}", escape_path(&tree.join(update.header.path()))));
    }
    let has_changes = pass.totals.changed > 0 || pass.renamed().next().is_some() || !support_updates.is_empty();
    let next = "add `--diff` to review the changes, then `--in-place` or `-o OUT` to write them";
    pass.end("Would change", "", has_changes.then(|| next.to_owned()))
}

pub fn diff(project: &Project<'_>, is_verbose: bool) -> Result<Ended, Error> {
    let patcher = Patcher::new(project)?;
    let (mut shown, mut is_empty) = (HashSet::new(), true);
    let mut print = |patch: Vec<u8>| {
        is_empty &= patch.is_empty();
        console::print(patch)
    };
    let each = |file: &ProjectFile, translation: Translation| {
        let patch = translation.outcome.text.map(|text| patcher.change(file, &translation.input, &text));
        Ok((patch.is_some().then(|| file.location.clone()), patch.unwrap_or_default()))
    };
    let mut pass = Pass::new(project, Listing::new(is_verbose, Stream::Error));
    pass.translate_files(each, |(location, patch)| {
        shown.extend(location);
        print(patch).map(|()| Lines::default())
    });
    for file in &project.files {
        if let Role::Link { target, follows_rename: true } = &file.role {
            let old = fs::read_link(&file.location).at(&file.path)?;
            print(patcher.change(file, old.as_os_str().as_encoded_bytes(), target.as_os_str().as_encoded_bytes()))?;
        } else if file.renamed && !shown.contains(&file.location) {
            print(patcher.change(file, b"", b""))?;
        }
    }
    for (tree, SupportUpdate { header, old_text }) in list_all_support_updates(&pass) {
        let location = tree.canonicalize().at(tree)?.join(header.path());
        print(patcher.render_write(&location, old_text.as_deref(), header.file_text().as_bytes()))?;
    }
    pass.status = pass.status.max(if is_empty { Status::Clean } else { Status::Found });
    let directory =
        patcher.elsewhere.map(|directory| format!(" -C {}", console::quote_paths([directory]))).unwrap_or_default();
    Ok(pass.end(
        "Would change",
        "",
        (!is_empty).then(|| format!("pipe this to `git{directory} apply`, or use `--in-place`")),
    ))
}

/// The support headers that are missing or outdated, each with its tree.
fn list_all_support_updates<'p>(pass: &Pass<'p>) -> Vec<(&'p Path, SupportUpdate)> {
    let mut updates = Vec::new();
    for (tree, required) in super::list_required_support(pass) {
        updates.extend(list_support_updates(tree, required).into_iter().map(|update| (tree, update)));
    }
    updates
}

/// Names files as `git apply` looks for them.
struct Patcher {
    /// Where paths start.
    root: PathBuf,
    /// The directory to apply the patch in, if that is not the working directory.
    elsewhere: Option<PathBuf>,
    shows_renames: bool,
}

impl Patcher {
    fn new(project: &Project<'_>) -> Result<Self, Error> {
        let here = Path::new(".").canonicalize().at(Path::new("."))?;
        let roots = project.selection.paths.iter().filter_map(|path| path.canonicalize().ok());
        let directories: Vec<PathBuf> =
            roots.map(|root| root.parent().filter(|_| !root.is_dir()).unwrap_or(&root).to_path_buf()).collect();
        let contains_all = |above: &&Path| directories.iter().all(|directory| directory.starts_with(above));
        let candidates = directories.first().into_iter().flat_map(|first| first.ancestors());
        let directory = std::iter::once(here.as_path()).chain(candidates).find(contains_all).unwrap_or(&here);
        let shows_renames = project.files.iter().any(|file| file.renamed);
        let root = repository_of(directory).filter(|_| shows_renames).unwrap_or(directory).into();
        Ok(Self { root, elsewhere: (directory != here).then(|| directory.into()), shows_renames })
    }

    fn name<'p>(&self, location: &'p Path) -> &'p Path {
        location.strip_prefix(&self.root).ok().or(location.file_name().map(Path::new)).unwrap_or(location)
    }

    fn change(&self, file: &ProjectFile, old: &[u8], new: &[u8]) -> Vec<u8> {
        let path = self.name(&file.location);
        if !self.shows_renames {
            return patch::render(path, Some(old), new);
        }
        let is_link = matches!(file.role, Role::Link { .. });
        patch::render_for_git(Some(Side { path, bytes: old }), Side { path: &file.new_name(path), bytes: new }, is_link)
    }

    fn render_write(&self, location: &Path, old_bytes: Option<&[u8]>, bytes: &[u8]) -> Vec<u8> {
        let path = self.name(location);
        match self.shows_renames {
            true => patch::render_for_git(old_bytes.map(|bytes| Side { path, bytes }), Side { path, bytes }, false),
            false => patch::render(path, old_bytes, bytes),
        }
    }
}
