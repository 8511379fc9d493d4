//! Escapes control characters in user text, so that it cannot start a line or send commands to a terminal.

use std::borrow::Cow;
use std::path::Path;

/// The first code point of Unicode's Control Pictures block.
const CONTROL_PICTURES: u32 = 0x2400;

fn get_replacement(character: char) -> Option<char> {
    match character {
        '\t' => None,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)),
        // DEL, the C1 controls, the line separators and the bidirectional controls.
        '\x7F'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => Some(char::REPLACEMENT_CHARACTER),
        _ => None,
    }
}

/// Replaces each control character with one visible character, so that column numbers stay valid.
pub fn escape_text(text: &str) -> Cow<'_, str> {
    // The fold has no branch per byte, so the compiler vectorizes it.
    let is_printable = text.bytes().fold(true, |all, byte| all & (matches!(byte, b' '..=b'~') | (byte == b'\t')));
    if is_printable {
        return text.into();
    }
    text.chars().map(|character| get_replacement(character).unwrap_or(character)).collect()
}

/// Returns `path` for use in a message.
pub fn escape_path(path: &Path) -> String {
    escape_text(&path.to_string_lossy()).into_owned()
}
