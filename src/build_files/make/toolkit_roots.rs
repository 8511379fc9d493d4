//! Toolkit installations at nonstandard paths, identified by their use as the prefix of `/bin/nvcc`.

use rustc_hash::FxHashSet;

use super::parse::{Form, Statement};
use super::references::parse_leading_reference;
use crate::build_files::arguments::Argument;
use crate::build_files::toolkit;

/// The maximum number of components in a root that is matched as the prefix of a longer path.
const MAX_ROOT_COMPONENTS: usize = 16;

#[derive(Default)]
pub struct ToolkitRoots<'a> {
    /// The variables that are used as in `$(NAME)/bin/nvcc`.
    pub variable_names: FxHashSet<&'a str>,
    /// Absolute, with no trailing slash.
    paths: FxHashSet<&'a str>,
}

/// Whether `path` is absolute and named after CUDA. A prefix such as `/usr` also contains other packages.
fn is_dedicated_prefix(path: &str) -> bool {
    path.starts_with('/') && path.rsplit('/').next().is_some_and(|name| name.to_ascii_lowercase().contains("cuda"))
}

impl<'a> ToolkitRoots<'a> {
    pub fn collect(statements: &[Statement<'a>]) -> Self {
        let mut roots = Self::default();
        for compiler in statements.iter().flat_map(Statement::split_arguments).filter_map(toolkit::compiler) {
            let Some(prefix) = compiler.text.strip_suffix("/bin/nvcc") else { continue };
            match parse_leading_reference(compiler) {
                Some((reference, name)) if reference.text == prefix => _ = roots.variable_names.insert(name),
                _ => roots.insert_path(prefix),
            }
        }
        for statement in statements {
            if let (Form::Assignment(name), [value]) = (&statement.form, statement.value())
                && roots.variable_names.contains(name)
            {
                roots.insert_path(value.unquoted().text);
            }
        }
        roots
    }

    fn insert_path(&mut self, path: &'a str) {
        let path = path.trim_end_matches('/');
        if is_dedicated_prefix(path) {
            self.paths.insert(path);
        }
    }

    /// Returns the prefix of `path` that is a toolkit's root directory, at a standard path or at a collected one.
    pub fn find_root<'p>(&self, path: Argument<'p>) -> Option<Argument<'p>> {
        toolkit::get_directory(path).or_else(|| {
            let separators = path.text.match_indices('/').map(|(offset, _)| offset).take(MAX_ROOT_COMPONENTS + 1);
            let mut splits = separators.chain([path.text.len()]).map(|offset| path.text.split_at(offset));
            let (root, _) = splits.find(|(root, rest)| self.paths.contains(root) && toolkit::is_toolkit_part(rest))?;
            Some(path.part(root))
        })
    }
}
