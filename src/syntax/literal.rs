//! The value of a string literal.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::{Token, TokenKind};

impl<'s> Token<'s> {
    pub fn is_string(self) -> bool {
        self.kind() == TokenKind::Literal && self.text().ends_with(b"\"")
    }

    /// Returns the contents of a string literal with any prefix. Of the escape sequences, those for white space and
    /// single characters are decoded.
    pub fn string_value(self) -> Option<Cow<'s, [u8]>> {
        let (prefix, rest) = self.is_string().then(|| self.text().split_once_str("\""))??;
        let contents = rest.strip_suffix(b"\"")?;
        if prefix.ends_with(b"R") {
            let (delimiter, rest) = contents.split_once_str("(")?;
            return Some(rest.strip_suffix(delimiter)?.strip_suffix(b")")?.into());
        }
        if contents.iter().all(|byte| !matches!(byte, b'\\' | b'\r')) {
            return Some(contents.into());
        }
        let mut value = Vec::with_capacity(contents.len());
        let mut bytes = contents.iter().copied().filter(|&byte| byte != b'\r');
        while let Some(byte) = bytes.next() {
            match if byte == b'\\' { (true, bytes.next()?) } else { (false, byte) } {
                (true, b'\n') => {}
                (true, b'n') => value.push(b'\n'),
                (true, b't' | b'r') => value.push(b' '),
                (_, other) => value.push(other),
            }
        }
        Some(value.into())
    }
}
