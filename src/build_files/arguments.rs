//! The arguments of a command line, in any of the build file formats.

use crate::text::Span;

/// How arguments are separated when one is replaced by several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeparatorStyle {
    /// A shell command, or a string of flags.
    Blank,
    /// Unquoted arguments of a CMake list.
    Arguments,
    /// An unquoted generator expression, which a blank would cut in two.
    Expression,
    /// A quoted CMake list.
    Semicolon,
    /// An unquoted CMake argument that must stay one argument.
    Quotes,
    /// The strings of a JSON array or a Python list.
    Json,
    SingleQuotedStrings,
}

impl SeparatorStyle {
    pub fn separator(self) -> &'static str {
        match self {
            Self::Blank | Self::Arguments | Self::Quotes => " ",
            Self::Expression => "$<SEMICOLON>",
            Self::Semicolon => ";",
            Self::SingleQuotedStrings => "', '",
            Self::Json => "\", \"",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub text: &'a str,
    pub span: Span,
    /// The span to delete when the argument is removed, including its quotes.
    pub whole: Span,
    pub separator_style: SeparatorStyle,
}

impl<'a> Argument<'a> {
    pub fn new(text: &'a str, span: Span, separator_style: SeparatorStyle) -> Self {
        Self { text: &text[span.range()], span, whole: span, separator_style }
    }

    /// The argument that `part`, a slice of this one's text, makes.
    pub fn part(self, part: &'a str) -> Self {
        let start = self.span.start + (part.as_ptr().addr() - self.text.as_ptr().addr());
        let span = Span::new(start, start + part.len());
        Self { text: part, span, whole: span, separator_style: self.separator_style }
    }

    pub fn unquoted(self) -> Self {
        let mut text = self.text;
        loop {
            text = match text.as_bytes() {
                [b'\\', b'"', ..] => &text[2..],
                [.., b'\\', b'"'] => &text[..text.len() - 2],
                [b'"' | b'\'' | b'`', ..] => &text[1..],
                [.., b'"' | b'\'' | b'`'] => &text[..text.len() - 1],
                _ => return self.part(text),
            };
        }
    }
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The offset after the bracket that closes the one at `open`, or `end`.
pub fn skip_bracket(text: &str, open: usize, end: usize) -> usize {
    let opening = text.as_bytes()[open];
    let closing = match opening {
        b'(' => b')',
        b'{' => b'}',
        _ => b'>',
    };
    let mut depth = 0;
    let closes = |&byte: &u8| {
        depth += usize::from(byte == opening);
        depth -= usize::from(byte == closing);
        depth == 0
    };
    text.as_bytes()[open..end].iter().position(closes).map_or(end, |at| open + at + 1)
}

/// The offset after the quoted text that starts at `at` inside a string of CMake or JSON, where `"` is `\"`.
#[inline]
pub fn skip_inner_quote(text: &str, at: usize, end: usize) -> Option<usize> {
    let quote = match text.as_bytes()[at..end] {
        [b'\\', b'"', ..] => "\\\"",
        [b'\\', b'\\', b'\\', b'"', ..] => return Some(at + 4),
        [b'\'', ..] => "'",
        _ => return None,
    };
    let inside = at + quote.len();
    // A quote that is escaped once more is nested.
    let is_closing = |&(offset, _): &(usize, &str)| quote == "'" || !text[inside..inside + offset].ends_with("\\\\");
    text[inside..end].match_indices(quote).find(is_closing).map(|(length, _)| inside + length + quote.len())
}
