//! Edits that only add brackets around source spans: the composer refuses them or keeps every byte.
#![no_main]
#![allow(dead_code)]

#[path = "../../../src/edit/compose.rs"]
mod compose;
#[path = "../../../src/edit/source_map.rs"]
mod source_map;
#[path = "../../../src/text/span.rs"]
mod text;

use compose::{Composed, Edit, apply};
use text::Span;

const TEXT: &[u8] = b"abcdefghijklmnopqrstuvwxyz";

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let edit = |choice: &[u8; 3]| {
        let mut cuts: Vec<usize> = choice.iter().map(|byte| usize::from(*byte) % (TEXT.len() + 1)).collect();
        cuts.sort_unstable();
        let (head, tail) = (Span::new(cuts[0], cuts[1]), Span::new(cuts[1], cuts[2]));
        Edit { span: head.to(tail), segments: vec!["(".into(), head.into(), "|".into(), tail.into(), ")".into()] }
    };
    let source_offsets: Vec<usize> = (0..TEXT.len()).collect();
    let edits = choices.as_chunks::<3>().0.iter().take(24).map(edit).collect();
    if let Ok(Composed { mut text, source_map }) = apply(TEXT, edits) {
        let output_offsets = source_map.find_output_offsets(&source_offsets);
        assert!(output_offsets.into_iter().flatten().map(|offset| text[offset]).eq(TEXT.iter().copied()));
        text.retain(u8::is_ascii_lowercase);
        assert_eq!(text, TEXT);
    }
});
