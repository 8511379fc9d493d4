//! `#line` directives, which make a compiler report the user's file and line for a generated file.

use std::path::Path;

use bstr::{ByteSlice, ByteVec};

use crate::project::Translation;
use crate::text::{detect_line_ending, get_content_start};

/// `text` has the lines of the output of `translation`, which translates the file at `path`.
pub fn add_line_markers(text: &[u8], translation: &Translation, path: &Path) -> Vec<u8> {
    let (input, source_map) = (&translation.input, &translation.outcome.source_map);
    let name = Vec::from_path_lossy(path).replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    let (mark, text) = text.split_at(get_content_start(text));
    let mut marked = Vec::with_capacity(text.len() + 256);
    marked.extend(mark);
    let (mut output_offset, mut source_offset, mut source_line) = (0, 0, 1);
    let (mut expected_line, mut previous, mut may_be_skipped) = (0, &b""[..], false);
    let mut next_offset = source_map.find_source_offset(0);
    for (line, output_line) in text.lines_with_terminator().zip(translation.output().lines_with_terminator()) {
        let offset = next_offset.clamp(source_offset, input.len());
        source_line += memchr::memchr_iter(b'\n', &input[source_offset..offset]).count();
        next_offset = source_map.find_source_offset(output_offset + output_line.len());
        let is_copied = next_offset > offset;
        let ends_branch = || {
            let directive = previous.trim_ascii_start().strip_prefix(b"#").unwrap_or_default().trim_ascii_start();
            directive.starts_with(b"el") || directive.starts_with(b"endif")
        };
        let is_continued = || previous.trim_ascii_end().ends_with(b"\\") || previous.contains_str("R\"");
        if is_copied && (source_line != expected_line || (may_be_skipped && ends_branch())) && !is_continued() {
            // The preprocessor ignores a marker in a branch that it skips.
            may_be_skipped = expected_line != 0;
            marked.extend(
                [format!("#line {source_line} \"").as_bytes(), &name, b"\"", detect_line_ending(input).as_bytes()]
                    .concat(),
            );
            expected_line = source_line;
        }
        marked.extend(line);
        expected_line += usize::from(expected_line != 0);
        (output_offset, source_offset, previous) = (output_offset + output_line.len(), offset, line);
    }
    marked
}
