//! Decides which paths git ignores.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use ignore::gitignore::gitconfig_excludes_path;
use ignore::{IncrementalIgnore, WalkBuilder};

use crate::project::Error;
use crate::project::git::{IgnoreSettings, TrackedFiles};

/// The ignore rules for the paths under `root`, up to any nested repository.
pub struct IgnoreRules {
    root: PathBuf,
    matcher: RefCell<IncrementalIgnore>,
    repository_root: Option<PathBuf>,
    /// Read when the first path matches a rule.
    tracked_files: OnceCell<Result<TrackedFiles, Error>>,
}

impl IgnoreRules {
    /// Uses `.gitignore` files, `info/exclude` and `core.excludesFile`.
    pub fn for_repository(root: &Path) -> Self {
        let settings = IgnoreSettings::read(root);
        let mut builder = create_builder(root);
        builder.git_exclude(true).ignore_case_insensitive(settings.ignores_case);
        let excludes_file = settings.excludes_file.or_else(gitconfig_excludes_path);
        for path in excludes_file.iter().chain(&settings.info_exclude_file) {
            // Git also skips a missing file and an invalid pattern.
            builder.add_ignore(path);
        }
        Self::new(root, &builder, Some(root))
    }

    /// Uses only the `.gitignore` files in and below `root`.
    pub fn for_directory(root: &Path, repository_root: Option<&Path>) -> Self {
        Self::new(root, &create_builder(root), repository_root)
    }

    fn new(root: &Path, builder: &WalkBuilder, repository_root: Option<&Path>) -> Self {
        Self {
            root: root.into(),
            matcher: RefCell::new(builder.build_matchers().remove(0)),
            repository_root: repository_root.map(PathBuf::from),
            tracked_files: OnceCell::new(),
        }
    }

    /// Whether a rule matches `location` or one of its ancestors, tracked or not.
    pub fn matches(&self, location: &Path, is_directory: bool) -> bool {
        let Ok(relative_path) = location.strip_prefix(&self.root) else { return false };
        self.matcher.borrow_mut().matched(relative_path, is_directory).is_ignore()
    }

    /// Whether git tracks `location`, a file under it, or the `.cu` file that `--rename` moved there.
    pub fn is_tracked(&self, location: &Path) -> Result<bool, Error> {
        let Some(repository_root) = &self.repository_root else { return Ok(false) };
        let tracked_files = self.tracked_files.get_or_init(|| TrackedFiles::read(repository_root));
        let tracked_files = tracked_files.as_ref().map_err(Error::clone)?;
        let relative_path = location.strip_prefix(repository_root).unwrap_or(location);
        Ok(tracked_files.contains(relative_path)
            || (location.extension().is_some_and(|extension| extension == "hip")
                && tracked_files.contains(&relative_path.with_extension("cu"))
                && !location.with_extension("cu").exists()))
    }
}

fn create_builder(root: &Path) -> WalkBuilder {
    let mut builder = WalkBuilder::new(root);
    builder.standard_filters(false).git_ignore(true).require_git(false).current_dir(root);
    builder
}
