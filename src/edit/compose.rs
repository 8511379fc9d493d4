//! Applies edits that all refer to the original text and may nest, in one pass.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::source_map::{CopiedRun, SourceMap};
use crate::text::Span;

/// Edits inside edits deeper than this are rejected, which bounds the recursion.
const MAX_NESTING: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment<'a> {
    Text(Cow<'a, str>),
    /// Original text, with the edits that lie inside it.
    Source(Span),
}

impl<'a> From<&'a str> for Segment<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Segment<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Span> for Segment<'_> {
    fn from(span: Span) -> Self {
        Self::Source(span)
    }
}

/// Edits within `span` but outside its [`Segment::Source`]s go with the text that is dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit<'a> {
    pub span: Span,
    pub segments: Vec<Segment<'a>>,
}

impl Edit<'_> {
    fn wraps_its_span(&self) -> bool {
        self.segments.contains(&Segment::Source(self.span))
    }
}

/// Edits that cannot both be applied, at this offset.
#[derive(Debug, PartialEq, Eq)]
pub struct Conflict(pub usize);

#[derive(Debug, PartialEq, Eq)]
pub struct Composed {
    pub text: Vec<u8>,
    pub source_map: SourceMap,
}

/// Insertions at one place keep their order.
pub fn apply(text: &[u8], mut edits: Vec<Edit<'_>>) -> Result<Composed, Conflict> {
    edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty(), Reverse(edit.span.end), !edit.wraps_its_span()));
    edits.dedup();
    let output = Composed { text: Vec::with_capacity(text.len() + text.len() / 16), source_map: SourceMap::default() };
    let mut composer = Composer { text, edits: &edits, output };
    composer.copy(Span::new(0, text.len()), None, 0)?;
    Ok(composer.output)
}

struct Composer<'a> {
    text: &'a [u8],
    edits: &'a [Edit<'a>],
    output: Composed,
}

impl Composer<'_> {
    /// Writes `span` with the edits inside it. `outer` is the edit that `span` is a piece of.
    fn copy(&mut self, span: Span, outer: Option<usize>, depth: usize) -> Result<(), Conflict> {
        let first = outer.map_or(0, |outer| outer + 1);
        let mut next = first + self.edits[first..].partition_point(|edit| edit.span.start < span.start);
        // An insertion at the end of the outer edit comes after it.
        let takes_insertion_at_end = outer.is_none_or(|outer| span.end < self.edits[outer].span.end);
        let is_inside = |edit: &&Edit<'_>| {
            edit.span.start < span.end || (edit.span == Span::at(span.end) && takes_insertion_at_end)
        };
        let mut copied = span.start;
        while let Some(edit) = self.edits.get(next).filter(is_inside) {
            let nested = self.edits[next + 1..].iter().take_while(|inner| inner.span.start < edit.span.end);
            let clashes = |inner: &Edit<'_>| {
                inner.span.end > edit.span.end || (inner.span == edit.span && !edit.wraps_its_span())
            };
            if edit.span.end > span.end || depth > MAX_NESTING || nested.clone().any(clashes) {
                return Err(Conflict(edit.span.start));
            }
            self.keep(copied, edit.span.start);
            for segment in &edit.segments {
                match segment {
                    Segment::Text(text) => self.output.text.extend(text.as_bytes()),
                    Segment::Source(source) => self.copy(*source, Some(next), depth + 1)?,
                }
            }
            copied = edit.span.end;
            next += 1 + nested.count();
        }
        self.keep(copied, span.end);
        Ok(())
    }

    fn keep(&mut self, start: usize, end: usize) {
        let Composed { text, source_map } = &mut self.output;
        source_map.0.push(CopiedRun { source_start: start, output_start: text.len(), length: end - start });
        text.extend(&self.text[start..end]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(start: usize, end: usize, segments: Vec<Segment<'static>>) -> Edit<'static> {
        Edit { span: Span::new(start, end), segments }
    }

    #[test]
    fn a_rename_survives_inside_a_cast_inside_moved_arguments() {
        let edits = vec![
            edit(2, 3, vec!["x".into()]),
            edit(2, 3, vec!["(T)".into(), Span::new(2, 3).into()]),
            edit(2, 6, vec![Span::new(5, 6).into(), ", ".into(), Span::new(2, 3).into()]),
            edit(6, 6, vec![", 0".into()]),
        ];
        let composed = apply(b"f(a, b)", edits).unwrap();
        assert_eq!(composed.text, b"f(b, (T)x, 0)");
        assert_eq!(composed.source_map.find_output_offsets(&[0, 2, 5, 6]), [Some(0), None, Some(2), Some(12)]);
        assert_eq!([0, 2, 12].map(|offset| composed.source_map.find_source_offset(offset)), [0, 5, 6]);
    }

    #[test]
    fn overlapping_or_rival_edits_surface() {
        assert_eq!(apply(b"abcd", vec![edit(0, 2, vec![]), edit(1, 3, vec![])]), Err(Conflict(0)));
        assert_eq!(apply(b"abcd", vec![edit(1, 2, vec!["x".into()]), edit(1, 2, vec!["y".into()])]), Err(Conflict(1)));
    }
}
