//! Keeps the backslashes of a multi-line macro in their column when edits change the length of its lines.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::edit::{Edit, Segment};
use crate::syntax::Source;
use crate::text::{Span, find_line, find_next_line_start};

/// Adds the edits that pad or trim each continued line that `edits` change.
pub fn align_backslashes(source: &Source, edits: &mut Vec<Edit<'_>>) {
    let text = &source.text;
    // By the offset of its backslash, each line with its growth. That is `None` if an edit is not confined to the code.
    let mut lines: FxHashMap<usize, (Span, Option<isize>)> = FxHashMap::default();
    let (mut line, mut backslash) = (Span::default(), None);
    if text.find_byte(b'\\').is_none() {
        return;
    }
    for edit in edits.iter() {
        if !line.range().contains(&edit.span.start) {
            line = find_line(text, edit.span.start);
            backslash = find_aligned_backslash(text, line);
        }
        let Some(offset) = backslash else { continue };
        let get_length = |segment: &Segment<'_>| match segment {
            Segment::Text(text) => (!text.contains('\n')).then_some(text.len()),
            Segment::Source(span) => Some(span.range().len()),
        };
        let length = edit.segments.iter().map(get_length).sum::<Option<usize>>().filter(|_| edit.span.end < offset);
        let (_, growth) = lines.entry(offset).or_insert((line, Some(0)));
        *growth =
            growth.zip(length).map(|(growth, length)| growth + length as isize - edit.span.range().len() as isize);
    }
    for (offset, (line, growth)) in lines {
        let padding = text[line.start..offset].iter().rev().take_while(|byte| **byte == b' ').count();
        match growth {
            Some(growth @ ..=-1) => {
                edits.push(Edit { span: Span::at(offset), segments: vec![" ".repeat(growth.unsigned_abs()).into()] });
            }
            Some(growth @ 1..) if padding > 1 => {
                let span = Span::new(offset - growth.unsigned_abs().min(padding - 1), offset);
                edits.push(Edit { span, segments: Vec::new() });
            }
            _ => {}
        }
    }
}

/// Returns the offset of the backslash that ends `line`, if a neighboring line has one in the same column.
fn find_aligned_backslash(text: &[u8], line: Span) -> Option<usize> {
    let get_column = |line: Span| text[line.range()].trim_ascii_end().strip_suffix(b" \\").map(|code| code.len() + 1);
    let column = get_column(line)?;
    let next_start = find_next_line_start(text, line.start + column);
    let neighbors = [line.start.checked_sub(1), Some(next_start).filter(|start| *start < text.len())];
    neighbors
        .into_iter()
        .flatten()
        .any(|offset| get_column(find_line(text, offset)) == Some(column))
        .then_some(line.start + column)
}
