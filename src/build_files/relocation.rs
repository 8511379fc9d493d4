//! Points the paths of a copied compilation database at the port.

use std::path::Path;

use bstr::ByteSlice;

use super::BuildContext;
use super::arguments::{Argument, SeparatorStyle, is_name_character};
use super::changes::Changes;
use super::toolkit;
use crate::text::Span;

/// Absolute paths.
#[derive(Clone, Copy)]
pub struct Relocation<'a> {
    pub input_directory: &'a Path,
    pub output_directory: &'a Path,
}

fn escape_json(text: &str) -> String {
    let string = serde_json::Value::from(text).to_string();
    string[1..string.len() - 1].to_owned()
}

/// `path` as a part of `word`, with shell quotes if `word` is an unquoted part of a command.
fn format_path(path: &Path, argument: Argument<'_>) -> String {
    let path = path.to_string_lossy();
    let needs_quotes = argument.separator_style == SeparatorStyle::Blank && !argument.text.contains(['"', '\'']);
    match shlex::try_quote(&path) {
        Ok(quoted) if needs_quotes => escape_json(&quoted),
        _ => escape_json(&path),
    }
}

impl Relocation<'_> {
    /// `directory` is the entry's working directory in the input.
    pub fn relocate_argument(
        &self,
        argument: Argument<'_>,
        directory: &Path,
        context: &BuildContext<'_>,
        changes: &mut Changes<'_>,
    ) {
        let input_prefix = escape_json(&self.input_directory.to_string_lossy());
        if let Some(offset) = changes.original[argument.span.range()].find(&input_prefix) {
            let (before, after) = (&argument.text[..offset], &argument.text[offset + input_prefix.len()..]);
            let is_whole_directory = !after.starts_with(|next| is_name_character(next) || "-.+\u{7f}".contains(next));
            if is_whole_directory && !before.contains('/') {
                let span = Span::new(argument.span.start + offset, argument.span.end - after.len());
                changes.replace(span, format_path(self.output_directory, argument));
            }
            return;
        }
        // A relative path that enters or leaves the tree gets an absolute directory.
        let path = toolkit::find_path(argument);
        let Some((parent, _)) = path.text.rsplit_once('/').filter(|_| !path.text.starts_with(['-', '/'])) else {
            return;
        };
        let span = if path.text.ends_with("..") { path.span } else { path.part(parent).span };
        let location = (context.join_paths)(directory, Path::new(&*changes.original[span.range()].to_str_lossy()));
        match (directory.starts_with(self.input_directory), location.strip_prefix(self.input_directory)) {
            (true, Err(_)) => changes.replace(span, format_path(&location, argument)),
            (false, Ok(relative)) => {
                changes.replace(span, format_path(&(context.join_paths)(self.output_directory, relative), argument));
            }
            _ => {}
        }
    }
}
