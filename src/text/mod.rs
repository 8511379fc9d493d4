//! Bytes, spans and lines. Source text stays bytes throughout, so any encoding survives.

mod escape;
mod lines;
mod span;

use std::borrow::Cow;

pub use escape::{escape_path, escape_text};
pub use lines::{Position, PositionCursor, detect_line_ending, find_line, find_next_line_start};
pub use span::Span;

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Converts UTF-16, which HIP compilers reject, to UTF-8, and returns other bytes unchanged. Returns `None` for
/// malformed UTF-16.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .map(|text| Cow::Owned(text.into_owned().into_bytes())),
        _ => Some(Cow::Borrowed(bytes)),
    }
}

/// Decodes `bytes` for display. A byte that is not part of a UTF-8 sequence is shown as its Latin-1 character.
pub fn decode_for_display(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}

/// The offset of the first byte after any byte order mark.
pub fn get_content_start(text: &[u8]) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// Whether `text` has several NUL bytes near its start. Compilers skip a single one.
pub fn is_binary(text: &[u8]) -> bool {
    const SAMPLE: usize = 8000;
    const STRAY_NULS: usize = 4;
    memchr::memchr_iter(0, &text[..text.len().min(SAMPLE)]).nth(STRAY_NULS).is_some()
}

#[inline]
pub fn contains_any(text: &[u8], parts: &[impl AsRef<str>]) -> bool {
    /// Below this length a linear scan is faster than building a searcher.
    const WORD_BYTES: usize = 64;
    let contains = |part: &[u8]| match (part, text.len()) {
        ([first, ..], ..WORD_BYTES) => text.windows(part.len()).any(|window| window[0] == *first && window == part),
        _ => memchr::memmem::find(text, part).is_some(),
    };
    parts.iter().any(|part| contains(part.as_ref().as_bytes()))
}
