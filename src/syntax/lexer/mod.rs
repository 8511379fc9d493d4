//! Splits bytes into C++ preprocessing tokens. It accepts any bytes and takes linear time.

pub mod name_index;
mod simple_tokens;

use fearless_simd::Simd;
use memchr::{memchr, memchr3, memmem};

use self::simple_tokens::{SimpleTokens, WIDTH};
use crate::text::{Span, get_content_start};

/// Keeps the tokens of one file under 500 MB.
pub const MAX_TOKENS: usize = 24_000_000;
/// A longer text can need hundreds of megabytes for its tokens.
pub const HUGE_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// The null token, so that navigation methods chain without unwrapping.
    None,
    Identifier,
    Number,
    /// A string or character literal, with its prefix and quotes.
    Literal,
    /// `<path>` or `"path"` after `#include`.
    HeaderName,
    /// Other punctuation. `<` and `>` never double, since they may be template brackets.
    Punctuation,
    Open,
    Close,
    /// The `#` that starts a directive.
    Hash,
    /// The empty end of a directive's line.
    LineEnd,
}

impl TokenKind {
    /// Whether such a token opens or closes a bracket or a directive.
    #[inline(always)]
    pub(in crate::syntax) fn is_delimiter(self) -> bool {
        matches!(self, Self::Open | Self::Close | Self::Hash | Self::LineEnd)
    }
}

/// Index 0 is the null token. The lexer leaves `link` and `outer` at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TokenData {
    pub start: u32,
    pub end: u32,
    /// For an identifier, its next occurrence; for a bracket, its match; for `#`, the end of its line, and vice versa.
    pub link: u32,
    /// For a [delimiter](TokenKind::is_delimiter), the enclosing open bracket or `#`. For other tokens, the preceding
    /// delimiter.
    pub outer: u32,
    pub kind: TokenKind,
    /// The first byte of the text, which decides most comparisons; 0 for empty text.
    pub initial: u8,
    /// [`IN_DIRECTIVE`] and [`SPLICED`].
    pub flags: u16,
}

pub const IN_DIRECTIVE: u16 = 1 << 15;
/// The identifier contains a line continuation.
pub const SPLICED: u16 = 1 << 14;

impl TokenData {
    #[inline(always)]
    fn new(kind: TokenKind, start: usize, end: usize, initial: u8, flags: u16) -> Self {
        Self { start: start as u32, end: end as u32, link: 0, outer: 0, kind, initial, flags }
    }
}

#[inline(always)]
const fn is_name_byte(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26)
        | (byte.wrapping_sub(b'0') < 10)
        | (byte == b'_')
        | (byte == b'$')
        | (byte >= 0x80)
}

/// Whether `byte` is horizontal white space. Compilers also skip a stray NUL.
#[inline(always)]
fn is_blank(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\t') | (byte.wrapping_sub(0x0B) < 3) | (byte == 0)
}

/// The kind of the simple token that starts with each byte.
static KIND_BY_FIRST_BYTE: [TokenKind; 256] = {
    let (mut kinds, mut index) = ([TokenKind::None; 256], 0);
    while index < kinds.len() {
        kinds[index] = match index as u8 {
            b'0'..=b'9' => TokenKind::Number,
            b'(' | b'[' | b'{' => TokenKind::Open,
            b')' | b']' | b'}' => TokenKind::Close,
            byte if is_name_byte(byte) => TokenKind::Identifier,
            _ => TokenKind::Punctuation,
        };
        index += 1;
    }
    kinds
};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct LexerOutput {
    pub tokens: Vec<TokenData>,
    pub comments: Vec<Span>,
    /// The indices of the [`TokenKind::Literal`] tokens.
    pub literals: Vec<u32>,
}

/// Returns `None` if `text` has more than [`MAX_TOKENS`] tokens.
#[inline(always)]
pub fn lex<S: Simd>(simd: S, text: &[u8]) -> Option<LexerOutput> {
    let mut lexer = Lexer::new(text);
    while lexer.output.tokens.len() <= MAX_TOKENS {
        if (lexer.in_directive || !lexer.take_simple_tokens(simd)) && !lexer.take_token() {
            return Some(lexer.output);
        }
    }
    None
}

/// The standard's limit on the delimiter of a raw string.
const RAW_DELIMITER_LIMIT: usize = 16;

struct Lexer<'a> {
    text: &'a [u8],
    offset: usize,
    at_line_start: bool,
    in_directive: bool,
    expects_header: bool,
    output: LexerOutput,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a [u8]) -> Self {
        let mut tokens = Vec::with_capacity(match text.len() {
            // With few size classes, the allocator reuses memory that is still in the cache.
            length @ ..HUGE_BYTES => (length / 3).next_power_of_two(),
            // Growing would need the old and the new buffer at once, while untouched capacity costs nothing.
            length => length.min(MAX_TOKENS) + 2 * WIDTH,
        });
        tokens.push(TokenData::new(TokenKind::None, 0, 0, 0, 0));
        let (offset, output) = (get_content_start(text), LexerOutput { tokens, ..LexerOutput::default() });
        Self { text, offset, at_line_start: true, in_directive: false, expects_header: false, output }
    }

    /// Returns whether more simple tokens may follow.
    #[inline(always)]
    fn take_simple_tokens<S: Simd>(&mut self, simd: S) -> bool {
        let (base, rest) = (self.offset, &self.text[self.offset..]);
        let (Some(bytes), Some(following)) = (rest.first_chunk(), rest.get(1..).and_then(<[u8]>::first_chunk)) else {
            return false;
        };
        let simple = SimpleTokens::at(simd, bytes, following);
        self.output.tokens.extend(simple.offsets().map(|(start, end)| {
            let first = bytes[start % WIDTH];
            TokenData::new(KIND_BY_FIRST_BYTE[usize::from(first)], base + start, base + end, first, 0)
        }));
        // Trailing white space is not consumed, since a newline in it allows a directive to start.
        self.offset += simple.end();
        self.at_line_start &= simple.count == 0;
        (simple.count > 0) & !simple.stop_early
    }

    #[inline]
    fn get_byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    /// Returns the offset after a line continuation at `offset`. Compilers allow white space after the backslash.
    fn skip_continuation(&self, offset: usize) -> Option<usize> {
        let rest = self.text[offset..].strip_prefix(b"\\")?;
        let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
        (rest.get(blanks) == Some(&b'\n')).then_some(offset + blanks + 2)
    }

    #[inline(always)]
    fn find_identifier_end(&self, from: usize) -> usize {
        // Processes 16 bytes per step, which vectorizes and avoids a branch on the identifier's length.
        let mut end = from;
        while let Some(chunk) = self.text[end..].first_chunk::<16>() {
            let mut others = *chunk;
            for byte in &mut others {
                *byte = if is_name_byte(*byte) { 0 } else { 0xFF };
            }
            let others = u128::from_le_bytes(others);
            end += others.trailing_zeros() as usize / 8;
            if others != 0 {
                return end;
            }
        }
        end + self.text[end..].iter().take_while(|&&byte| is_name_byte(byte)).count()
    }

    #[inline(always)]
    fn skip_spaces(&mut self) {
        while let Some(chunk) = self.text[self.offset..].first_chunk() {
            let spaces = (u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() / 8;
            self.offset += spaces as usize;
            if spaces < 8 {
                break;
            }
        }
    }

    #[inline(always)]
    fn lex_identifier(&mut self, start: usize, flags: &mut u16) -> TokenKind {
        self.offset = self.find_identifier_end(start);
        let mut spliced = 0;
        while self.get_byte(self.offset) == b'\\'
            && let Some(after) = self.skip_continuation(self.offset)
            && is_name_byte(self.get_byte(after))
        {
            self.offset = self.find_identifier_end(after);
            spliced = SPLICED;
        }
        let identifier = &self.text[start..self.offset];
        let quote = self.get_byte(self.offset);
        if quote == b'"' && matches!(identifier, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") {
            self.skip_raw_string();
            return TokenKind::Literal;
        }
        if matches!(quote, b'"' | b'\'') && matches!(identifier, b"L" | b"u" | b"U" | b"u8") {
            self.skip_quoted(quote);
            return TokenKind::Literal;
        }
        if self.in_directive {
            self.expects_header = matches!(identifier, b"include" | b"include_next" | b"__has_include");
        }
        *flags |= spliced;
        TokenKind::Identifier
    }

    fn lex_number(&mut self) -> TokenKind {
        loop {
            self.offset = self.find_identifier_end(self.offset);
            match self.get_byte(self.offset) {
                b'.' => {}
                b'+' | b'-' if matches!(self.text[self.offset - 1], b'e' | b'E' | b'p' | b'P') => {}
                b'\'' if self.get_byte(self.offset + 1).is_ascii_alphanumeric() => {}
                _ => return TokenKind::Number,
            }
            self.offset += 1;
        }
    }

    /// An unclosed quote ends with its line, as the apostrophe in `#error don't` does.
    fn skip_quoted(&mut self, quote: u8) {
        self.offset += 1;
        while let Some(distance) = memchr3(quote, b'\\', b'\n', &self.text[self.offset..]) {
            self.offset += distance;
            match self.text[self.offset] {
                b'\n' => return,
                b'\\' => {
                    self.offset = self.skip_continuation(self.offset).unwrap_or(self.text.len().min(self.offset + 2))
                }
                _ => return self.offset += 1,
            }
        }
        self.offset = self.text.len();
    }

    fn skip_raw_string(&mut self) {
        let rest = &self.text[self.offset + 1..];
        let Some(open) = memchr(b'(', &rest[..rest.len().min(RAW_DELIMITER_LIMIT + 1)]) else {
            return self.skip_quoted(b'"');
        };
        let closing = [b")", &rest[..open], b"\""].concat();
        self.offset = memmem::find(&rest[open..], &closing)
            .map_or(self.text.len(), |distance| self.offset + 1 + open + distance + closing.len());
    }

    fn skip_line_comment(&mut self) {
        while let Some(distance) = memchr(b'\n', &self.text[self.offset..]) {
            let continued = self.text[self.offset..self.offset + distance].trim_ascii_end().ends_with(b"\\");
            self.offset += distance;
            if !continued {
                self.offset -= usize::from(self.text[self.offset - 1] == b'\r');
                return;
            }
            self.offset += 1;
        }
        self.offset = self.text.len();
    }

    fn skip_block_comment(&mut self) {
        let body = self.offset + 2;
        self.offset = memchr::memchr_iter(b'/', &self.text[body..])
            .find(|&slash| slash > 0 && self.text[body + slash - 1] == b'*')
            .map_or(self.text.len(), |slash| body + slash + 1);
    }

    fn skip_header_name(&mut self, closing: u8) {
        let rest = &self.text[self.offset + 1..];
        let distance = memchr::memchr2(closing, b'\n', rest).unwrap_or(rest.len());
        self.offset += 1 + distance + usize::from(rest.get(distance) == Some(&closing));
    }

    #[inline]
    fn skip_punctuation(&mut self, first: u8) {
        self.offset += match (first, self.get_byte(self.offset + 1)) {
            (b':', b':') | (b'-', b'>' | b'-') | (b'+', b'+') | (b'#', b'#') | (b'&', b'&') | (b'|', b'|') => 2,
            (b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=') => 2,
            (b'.', b'.') if self.get_byte(self.offset + 2) == b'.' => 3,
            _ => 1,
        };
    }

    /// Lexes one token or comment. Returns `false` at the end of the text.
    fn take_token(&mut self) -> bool {
        let first = loop {
            self.skip_spaces();
            match self.text.get(self.offset) {
                Some(b'\n') | None if self.in_directive => {
                    (self.in_directive, self.expects_header) = (false, false);
                    self.output.tokens.push(TokenData::new(
                        TokenKind::LineEnd,
                        self.offset,
                        self.offset,
                        0,
                        IN_DIRECTIVE,
                    ));
                    return true;
                }
                Some(b'\n') => (self.offset, self.at_line_start) = (self.offset + 1, true),
                Some(b'\\') => match self.skip_continuation(self.offset) {
                    Some(after) => self.offset = after,
                    None => break b'\\',
                },
                Some(&byte) if is_blank(byte) => self.offset += 1,
                Some(&byte) => break byte,
                None => return false,
            }
        };
        let (start, mut flags) = (self.offset, 0);
        let kind = match (KIND_BY_FIRST_BYTE[usize::from(first)], first) {
            (TokenKind::Identifier, _) => self.lex_identifier(start, &mut flags),
            (TokenKind::Number, _) => self.lex_number(),
            (_, b'.') if self.get_byte(start + 1).is_ascii_digit() => self.lex_number(),
            (_, b'/') if matches!(self.get_byte(start + 1), b'/' | b'*') => {
                if self.get_byte(start + 1) == b'/' {
                    self.skip_line_comment()
                } else {
                    self.skip_block_comment()
                }
                self.output.comments.push(Span::new(start, self.offset));
                return true;
            }
            (_, b'<' | b'"') if self.expects_header => {
                self.expects_header = false;
                self.skip_header_name(if first == b'<' { b'>' } else { b'"' });
                TokenKind::HeaderName
            }
            (_, b'"' | b'\'') => {
                self.skip_quoted(first);
                TokenKind::Literal
            }
            (_, b'#') if self.at_line_start => {
                (self.offset, self.in_directive) = (start + 1, true);
                TokenKind::Hash
            }
            (kind, _) => {
                self.skip_punctuation(first);
                kind
            }
        };
        self.output.literals.extend((kind == TokenKind::Literal).then_some(self.output.tokens.len() as u32));
        self.at_line_start = false;
        flags |= if self.in_directive { IN_DIRECTIVE } else { 0 };
        self.output.tokens.push(TokenData::new(kind, start, self.offset, first, flags));
        true
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn simd_and_scalar_lexing_give_the_same_tokens() {
        let punctuation: Vec<String> =
            (0..=0x7F_u8).map(char::from).filter(|it| !it.is_alphanumeric()).map(String::from).collect();
        let words = [
            "a",
            "R",
            "u8",
            "L",
            "1",
            "1e",
            ".",
            "=",
            "-",
            "é",
            " ",
            "\n",
            "\\\n",
            "\n#include ",
            &"n".repeat(WIDTH - 1),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let mut part = || {
                if random.bool() {
                    words[random.usize(..words.len())]
                } else {
                    &punctuation[random.usize(..punctuation.len())]
                }
            };
            let text: String = (0..150).map(|_| part()).collect();
            let mut one_by_one = Lexer::new(text.as_bytes());
            while one_by_one.take_token() {}
            for level in [Level::new(), Level::baseline()] {
                let lexed = dispatch!(level, simd => lex(simd, text.as_bytes()));
                assert_eq!(lexed.as_ref(), Some(&one_by_one.output), "{text:?}");
            }
        }
    }
}
