//! The `hipify: …` comments, and the regions that they exclude from translation.

use crate::text::Span;

const MARKER: &[u8] = b"hipify:";

#[derive(Clone, PartialEq, Eq)]
pub enum Suppression {
    /// `hipify: off`, with the region up to the next `hipify: on` or the end of the file.
    Off(Span),
    /// `hipify: ignore[…]`, with the text inside the brackets.
    Ignore(String),
    /// A comment that has no effect, with the cause.
    Malformed(String),
}

/// Parses the `comments` of `source_text`. Returns each with its span, in order.
pub(super) fn parse_suppressions(source_text: &[u8], comments: &[Span]) -> Vec<(Span, Suppression)> {
    let (mut suppressions, mut open_index) = (Vec::new(), None::<usize>);
    for &comment in comments {
        let Some(text) = source_text[comment.start + "//".len()..comment.end].trim_ascii_start().strip_prefix(MARKER)
        else {
            continue;
        };
        let text = String::from_utf8_lossy(text.strip_suffix(b"*/").unwrap_or(text).trim_ascii());
        let (verb, rest) = text.split_at(text.find(|letter: char| !letter.is_alphabetic()).unwrap_or(text.len()));
        let is_whole_word = rest.is_empty() || rest.starts_with(|letter: char| letter.is_ascii_whitespace());
        let list = rest.trim_start().strip_prefix('[').and_then(|list| list.split_once(']')).map(|(list, _)| list);
        let is_known_verb = ["off", "on", "ignore"].iter().any(|known| verb.eq_ignore_ascii_case(known));
        let malformed = |cause: &str| Suppression::Malformed(cause.into());
        let suppression = match (verb, list) {
            ("off", _) if is_whole_word && open_index.is_some() => {
                malformed("`hipify: off` is inside a region that is already off")
            }
            ("off", _) if is_whole_word => {
                open_index = Some(suppressions.len());
                Suppression::Off(Span::new(comment.start, source_text.len()))
            }
            ("on", _) if is_whole_word => match open_index.take().map(|index| &mut suppressions[index]) {
                Some((_, Suppression::Off(region))) => {
                    region.end = comment.end;
                    continue;
                }
                _ => malformed("`hipify: on` has no `hipify: off` before it"),
            },
            ("ignore", Some(list)) => Suppression::Ignore(list.into()),
            ("ignore", None) => malformed("`hipify: ignore` needs its codes, as in `ignore[H102]`"),
            _ if list.is_some() || is_known_verb || !text.contains(char::is_whitespace) => {
                let word: String = text.chars().take_while(|letter| !letter.is_whitespace()).take(40).collect();
                malformed(&format!("`hipify: {word}` is none of `off`, `on` and `ignore[…]`"))
            }
            // Prose that happens to start with `hipify:`.
            _ => continue,
        };
        suppressions.push((comment, suppression));
    }
    suppressions
}
