//! Literal paths of an installed toolkit, which are the only edit to a build file that runs through the nvcc driver.

use super::arguments::{Argument, SeparatorStyle};
use super::{mask_non_ascii, toolkit};
use crate::engine::Outcome;
use crate::text::{Span, contains_any, is_binary};

fn is_path_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "/._-+".contains(character)
}

/// Returns the span of the toolkit directory in the path that has `/cuda` at `offset`.
fn find_toolkit_directory(text: &str, offset: usize) -> Option<Span> {
    let word_start = text[..offset].trim_end_matches(is_path_character).len();
    let start = word_start + text[word_start..].find('/')?;
    // Before an absolute path there is at most a flag, such as `-I`, or the `-` of `${NAME:-PATH}`.
    let is_absolute = match &text[word_start..start] {
        "" => !text[..start].ends_with([')', '}', '@', '~', '*']) && !text[start..].starts_with("//"),
        prefix => prefix.starts_with('-') && prefix[1..].chars().all(|letter| letter.is_ascii_alphabetic()),
    };
    let mut end = text.len() - text[offset..].trim_start_matches(is_path_character).len();
    if !is_absolute {
        return None;
    }
    // The version may be a variable, as in `/usr/local/cuda-$(VERSION)`.
    if text[..end].ends_with("/cuda-") && text[end..].starts_with(['$', '*']) {
        end += match text.as_bytes().get(end..end + 2)? {
            b"$(" | b"${" => text[end..].lines().next()?.find([')', '}'])? + 1,
            _ => 1 + text[end + 1..].find(|next: char| !next.is_ascii_alphanumeric() && next != '_')?,
        };
    } else if let Some(length) = text[offset + 1..end].find('/') {
        // Any file of the toolkit may follow, such as `version.txt`, but a version directory is part of the root.
        let rest = &text[offset + length + 2..end];
        if !rest.starts_with(|first: char| first.is_ascii_digit()) && !rest.starts_with("samples") {
            end = offset + 1 + length;
        }
    }
    let path = Argument::new(text, Span::new(start, end), SeparatorStyle::Blank);
    toolkit::get_directory(path).map(|directory| directory.span)
}

/// Replaces each toolkit directory in `bytes`, such as `/usr/local/cuda-12.1`, with `new_directory`.
pub fn replace_toolkit_paths(bytes: &[u8], new_directory: &str) -> Outcome {
    let mut outcome = Outcome::default();
    if !contains_any(bytes, &["/cuda"]) || is_binary(bytes) {
        return outcome;
    }
    let (text, mut output, mut copied_length) = (mask_non_ascii(bytes), Vec::new(), 0);
    for line in text.split_inclusive('\n').filter(|line| line.contains("/cuda") && line.len() <= MAX_LINE_BYTES) {
        let line_start = line.as_ptr().addr() - text.as_ptr().addr();
        for span in line.match_indices("/cuda").filter_map(|(offset, _)| find_toolkit_directory(line, offset)) {
            if line_start + span.start >= copied_length {
                output.extend([&bytes[copied_length..line_start + span.start], new_directory.as_bytes()].concat());
                copied_length = line_start + span.end;
                outcome.translated += 1;
            }
        }
    }
    if outcome.translated > 0 {
        outcome.text = Some([&output, &bytes[copied_length..]].concat());
    }
    outcome
}

/// A longer line is data. The limit bounds the search around each match.
const MAX_LINE_BYTES: usize = 16 << 10;
