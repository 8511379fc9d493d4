//! Under `--rename`, updates the includes of renamed files, and reports the strings that name one.

use bstr::ByteSlice;

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::text::Span;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let Some(is_renamed) = file.is_renamed else { return };
    for include in file.source.includes().filter(|include| is_renamed(include.path(), include.is_quoted())) {
        let end = include.path_span().end;
        changes.add(include.path_span(), "").replace(Span::new(end - "cu".len(), end), "hip");
    }
    // Such a string may be a macro for an `#include`, or a file that is compiled at run time.
    for literal in file.source.literals().filter(|literal| literal.is_string() && literal.is_active()) {
        let path = literal.text().trim_with(|character| character == '"');
        if is_renamed(path, true) {
            let message = format!("`{}` gets a `.hip` name, but this string keeps the old one", path.as_bstr());
            let finding = changes.report(Code::BehaviourDiffers, literal.span(), path.to_str_lossy(), message);
            finding.set_next_step("if the string opens or includes that file, change it too");
        }
    }
}
