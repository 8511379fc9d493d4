//! Reports Shift-JIS, GBK and Big5 characters whose second byte is 0x5C, which lexers read as a backslash.

use std::cell::LazyCell;

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Source, TokenKind};
use crate::text::Span;

/// The lead bytes of Shift-JIS, GBK and Big5 all lie in this range.
const LEAD_BYTES: std::ops::RangeInclusive<u8> = 0x81..=0xFE;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let text = &file.source.text;
    let is_utf8 = LazyCell::new(|| str::from_utf8(text).is_ok());
    let mut line_end = 0;
    for offset in memchr::memchr_iter(b'\\', text) {
        if offset <= line_end || !LEAD_BYTES.contains(&text[offset - 1]) || *is_utf8 {
            continue;
        }
        let line = crate::text::find_line(text, offset);
        line_end = line.end;
        if let Some(effect) = find_effect(file.source, line) {
            let message = format!("a double-byte character that ends in 0x5C {effect}");
            changes.report(Code::DoubleByteBackslash, Span::new(offset - 1, offset + 1), "0x5C", message);
        }
    }
}

/// Describes how such a character changes the tokens of `line`. Latin-1 text such as `"caf\xE9\n"` changes none.
fn find_effect(source: &Source, line: Span) -> Option<&'static str> {
    let text = &source.text[line.range()];
    let last_token = source.token_at(line.end - 1);
    let is_in_token = last_token.exists() && last_token.span().start < line.end;
    let contains_before = |is_escaped: fn(u8) -> bool| {
        text.array_windows()
            .any(|&[lead, trail, next]| LEAD_BYTES.contains(&lead) && trail == b'\\' && is_escaped(next))
    };
    let is_unterminated = is_in_token
        && last_token.kind() == TokenKind::Literal
        && (last_token.text().ends_with(b"\\\"") || !matches!(last_token.text(), [_, .., b'"' | b'\'']));
    let comment = source.comments[..source.comments.partition_point(|comment| comment.start < line.end)].last();
    let continues_comment =
        comment.is_some_and(|comment| comment.end > line.end && source.text[comment.start..].starts_with(b"//"));
    if continues_comment && matches!(text.trim_ascii_end(), [.., lead, b'\\'] if LEAD_BYTES.contains(lead)) {
        Some("continues this comment onto the next line")
    } else if is_unterminated && contains_before(|next| matches!(next, b'"' | b'\'')) {
        Some("escapes the closing quote of this literal")
    } else {
        None
    }
}
