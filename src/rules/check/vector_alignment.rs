//! Reports stored structs whose layout changes, since HIP aligns its 32-byte vectors to 32 and CUDA to 16.

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Block, Token};

const WIDE_VECTORS: [&str; 5] = ["double4", "long4", "ulong4", "longlong4", "ulonglong4"];
/// A struct's size matters to these.
const FIX_LAYOUT: [&str; 5] = ["fread", "fwrite", "read", "write", "static_assert"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let mut reported = Vec::new();
    for vector in
        WIDE_VECTORS.iter().flat_map(|name| file.active_occurrences(name)).filter(|vector| file.means_cuda(*vector))
    {
        let (name, body) = (vector.display(), vector.parent());
        if body.prev().is_any(&["alignof", "__alignof__", "__alignof"]) && vector.next().is(")") {
            let message = format!("`{name}` is aligned to 16 bytes in CUDA but 32 in HIP");
            changes.report(Code::VectorAlignment, vector.span(), name, message);
        } else if vector.next().is_identifier()
            && reported.last() != Some(&body)
            && let Some(owner) = find_stored_struct(body)
        {
            reported.push(body);
            let message =
                format!("`{name}` is aligned to 32 bytes in HIP, not 16, so `{}` has other padding", owner.display());
            changes.report(Code::VectorAlignment, vector.span(), name, message);
        }
    }
}

/// The name of the struct with this body, if it has narrower members too and its size reaches a file or an assertion.
fn find_stored_struct(body: Token<'_>) -> Option<Token<'_>> {
    let Block::Class { keyword, name: tag } = Block::at(body).filter(|_| !body.statement_start().is("union"))? else {
        return None;
    };
    let name = if keyword.prev().is("typedef") { body.next_sibling() } else { tag };
    let mut members = body.next().following_siblings().filter(|token| token.prev().is_any(&["{", ";"]));
    let is_stored = |mention: Token<'_>| {
        mention.parent().prev().is("sizeof") && mention.ancestors().any(|open| open.prev().is_any(&FIX_LAYOUT))
    };
    let is_mixed = members.any(|first| !first.is_any(&WIDE_VECTORS));
    (name.is_identifier() && is_mixed && name.following_occurrences().any(is_stored)).then_some(name)
}
