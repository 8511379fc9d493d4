use memchr::{memchr, memchr_iter, memrchr};

use super::{Span, get_content_start};

/// A line and column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
}

/// Converts increasing offsets to positions in one pass over the text.
pub struct PositionCursor<'a> {
    text: &'a [u8],
    offset: usize,
    position: Position,
}

impl<'a> PositionCursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, offset: get_content_start(text), position: Position { line: 1, column: 1 } }
    }

    pub fn advance_to(&mut self, offset: usize) -> Position {
        let offset = offset.max(self.offset);
        let mut passed = &self.text[self.offset..offset];
        if let Some(last) = memrchr(b'\n', passed) {
            self.position = Position { line: self.position.line + memchr_iter(b'\n', passed).count(), column: 1 };
            passed = &passed[last + 1..];
        }
        self.position.column += bstr::ByteSlice::chars(passed).count();
        self.offset = offset;
        self.position
    }
}

/// Returns the span of the line that contains `offset`, without its line ending.
pub fn find_line(text: &[u8], offset: usize) -> Span {
    let start = memrchr(b'\n', &text[..offset]).map_or(get_content_start(text).min(offset), |at| at + 1);
    let end = memchr(b'\n', &text[offset..]).map_or(text.len(), |at| offset + at);
    Span::new(start, if end > offset && text[end - 1] == b'\r' { end - 1 } else { end })
}

pub fn find_next_line_start(text: &[u8], offset: usize) -> usize {
    memchr(b'\n', &text[offset..]).map_or(text.len(), |at| offset + at + 1)
}

/// Returns the line ending of the first line, which inserted lines use.
pub fn detect_line_ending(text: &[u8]) -> &'static str {
    match memchr(b'\n', text) {
        Some(at) if text[..at].ends_with(b"\r") => "\r\n",
        _ => "\n",
    }
}
