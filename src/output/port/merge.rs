//! The three-way merge of one text, and the marks of its conflicts.

use std::borrow::Cow;

use bstr::ByteSlice;
use similar::{MergeResolution, TextMergeConfig};

use crate::text::detect_line_ending;

const OURS_MARKER: &str = "<<<<<<< edited by hand";
const SEPARATOR_MARKER: &str = "=======";
const THEIRS_MARKER: &str = ">>>>>>> translated from upstream";

pub struct Merged {
    pub text: Vec<u8>,
    pub has_conflicts: bool,
}

/// `base` is the previous translation, `ours` its hand-edited version, and `theirs` the new translation.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Merged {
    // Other line ends, as a checkout gives them, are one change to the file and not a change to each line.
    let extension =
        detect_line_ending(if detect_line_ending(ours) == detect_line_ending(base) { theirs } else { ours });
    let [base, ours, theirs] = [base, ours, theirs].map(|text| with_line_ending(text, extension));
    let merge = TextMergeConfig::new().merge_lines(&*base, &*ours, &*theirs);
    let mut text = Vec::with_capacity(ours.len().max(theirs.len()));
    let marker = |text: &mut Vec<u8>, marker: &str| {
        let lead = if text.is_empty() || text.ends_with(b"\n") { "" } else { extension };
        text.extend([lead, marker, extension].concat().bytes());
    };
    for region in merge.regions() {
        let our_lines = region.ours_range().filter_map(|line| merge.ours_line(line)).flatten();
        let their_lines = region.theirs_range().filter_map(|line| merge.theirs_line(line)).flatten();
        match region.resolution() {
            MergeResolution::Theirs => text.extend(their_lines),
            MergeResolution::Conflict => {
                marker(&mut text, OURS_MARKER);
                text.extend(our_lines);
                marker(&mut text, SEPARATOR_MARKER);
                text.extend(their_lines);
                marker(&mut text, THEIRS_MARKER);
            }
            _ => text.extend(our_lines),
        }
    }
    Merged { text, has_conflicts: merge.is_conflicted() }
}

fn with_line_ending<'t>(text: &'t [u8], extension: &str) -> Cow<'t, [u8]> {
    if detect_line_ending(text) == extension {
        text.into()
    } else {
        text.replace("\r\n", "\n").replace("\n", extension).into()
    }
}

/// The line of the first mark that is still in a text, counted from 1.
pub fn find_conflict_marker(text: &[u8]) -> Option<usize> {
    text.lines()
        .position(|line| line == OURS_MARKER.as_bytes() || line == THEIRS_MARKER.as_bytes())
        .map(|index| index + 1)
}
