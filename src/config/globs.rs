//! The `exclude` and `include` globs of the command line and of `hipify.toml`, in `.gitignore` syntax.

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::project::walk::Walker;
use crate::project::{At, Error, ProjectFile, Selection};

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Glob {
    pub text: String,
    matcher: Gitignore,
    has_matched: AtomicBool,
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.trim().trim_matches(['/', '!']).is_empty() {
            return Err("a glob cannot be empty".to_owned());
        }
        Ok(Self { matcher: compile_globs([&*text])?, text, has_matched: AtomicBool::new(false) })
    }
}

impl Glob {
    /// Whether the glob names a path under `directory` that no traversal lists: one that exists although the glob did
    /// not match, such as `.git`, or one that git would ignore, such as the build directory of a new checkout.
    pub fn names_unlisted_path(&self, directory: &Path, walker: &mut Walker) -> bool {
        let path = Path::new(self.text.trim_prefix("./").trim_matches('/'));
        directory.join(path).is_dir() || walker.matches_ignore_rule(directory, path)
    }
}

fn compile_globs<'t>(texts: impl IntoIterator<Item = &'t str>) -> Result<Gitignore, String> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for text in texts {
        // In a `.gitignore` file, `.` components match nothing and `#` starts a comment.
        let line = match text.strip_prefix("./") {
            Some("") => "*".to_owned(),
            Some(rest) => format!("/{rest}"),
            None if text == "." => "*".to_owned(),
            None if text.starts_with('#') => format!("\\{text}"),
            None => text.to_owned(),
        };
        builder.add_line(None, &line).map_err(|error| match error {
            ignore::Error::Glob { err, .. } => format!("the glob `{text}` is not valid: {err}"),
            error => error.to_string(),
        })?;
    }
    builder.build().map_err(|error| error.to_string())
}

/// A list of globs that records which of them have matched a path.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Vec<Glob>")]
pub struct GlobList {
    globs: Vec<Glob>,
    /// `None` for an empty list.
    matcher: Option<Gitignore>,
}

impl TryFrom<Vec<Glob>> for GlobList {
    type Error = String;

    fn try_from(globs: Vec<Glob>) -> Result<Self, String> {
        let matcher = if globs.is_empty() { None } else { Some(compile_globs(globs.iter().map(|glob| &*glob.text))?) };
        Ok(Self { globs, matcher })
    }
}

impl GlobList {
    fn parse(flag: &str, texts: &[String]) -> Result<Self, Error> {
        let globs: Result<Vec<Glob>, String> = texts.iter().cloned().map(Glob::try_from).collect();
        globs.and_then(Self::try_from).at(Path::new(flag))
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// Whether the list matches `relative_path` or one of its ancestors.
    pub fn matches(&self, relative_path: &Path, is_directory: bool) -> bool {
        self.find_match(relative_path, is_directory).is_some_and(|glob| !glob.is_whitelist())
    }

    /// Returns the glob that decides on `relative_path`, which may be a negated one.
    fn find_match(&self, relative_path: &Path, is_directory: bool) -> Option<&ignore::gitignore::Glob> {
        if relative_path.is_empty() {
            return None;
        }
        let deciding_glob = *self.matcher.as_ref()?.matched_path_or_any_parents(relative_path, is_directory).inner()?;
        for glob in self.list_unmatched() {
            let has_matched = !glob.matcher.matched_path_or_any_parents(relative_path, is_directory).is_none();
            glob.has_matched.store(has_matched, Ordering::Relaxed);
        }
        Some(deciding_glob)
    }

    pub fn list_unmatched(&self) -> impl Iterator<Item = &Glob> {
        self.globs.iter().filter(|glob| !glob.has_matched.load(Ordering::Relaxed))
    }
}

/// `--exclude` and `--include`.
pub struct CommandLineGlobs {
    exclude: GlobList,
    include: GlobList,
    working_directory: PathBuf,
}

impl CommandLineGlobs {
    pub fn new(selection: &Selection) -> Result<Self, Error> {
        Ok(Self {
            exclude: GlobList::parse("--exclude", &selection.exclude)?,
            include: GlobList::parse("--include", &selection.include)?,
            working_directory: super::locations::get_working_directory(),
        })
    }

    pub fn is_excluded(&self, file: &ProjectFile, is_directory: bool) -> bool {
        self.matches(&self.exclude, file, is_directory)
    }

    pub fn is_included(&self, file: &ProjectFile, is_directory: bool) -> bool {
        self.include.is_empty() || self.matches(&self.include, file, is_directory)
    }

    /// Tries the path relative to the root, the path relative to the working directory, and the path as typed.
    fn matches(&self, globs: &GlobList, file: &ProjectFile, is_directory: bool) -> bool {
        if globs.is_empty() {
            return false;
        }
        let typed_path: PathBuf =
            file.path.components().filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir)).collect();
        let local_path = file.location.strip_prefix(&self.working_directory).unwrap_or(Path::new(""));
        // Without this condition, `test` would match every file of `/home/test/project`.
        let is_anchored = |glob: &&ignore::gitignore::Glob| glob.original().trim_end_matches('/').contains('/');
        let matched_globs = [
            globs.find_match(&file.relative, is_directory),
            globs.find_match(local_path, is_directory),
            globs.find_match(&typed_path, is_directory).filter(is_anchored),
        ];
        matched_globs.iter().any(Option::is_some) && !matched_globs.iter().flatten().any(|glob| glob.is_whitelist())
    }

    /// Fails for a glob that matched nothing under the canonical directories `roots`.
    pub fn check_all_matched(&self, roots: &[&Path], walker: &mut Walker) -> Result<(), Error> {
        let is_unused = |glob: &&Glob| !roots.iter().any(|root| glob.names_unlisted_path(root, walker));
        let (flag, glob) = match (self.exclude.list_unmatched().find(is_unused), self.include.list_unmatched().next()) {
            (Some(glob), _) => ("--exclude", glob),
            (_, Some(glob)) => ("--include", glob),
            _ => return Ok(()),
        };
        Err(Error::new(flag, format!("the glob `{}` matches no file under the given paths", glob.text)))
    }
}
