//! The calls at which threads synchronize.

use crate::rules::SourceFile;
use crate::syntax::{Declaration, Function, Token, TokenKind};
use crate::text::contains_any;

/// Without the leading `__`, these are also the names in namespace `hipify`.
const WARP_COLLECTIVES: [&str; 8] = [
    "__syncwarp",
    "__shfl_sync",
    "__shfl_up_sync",
    "__shfl_down_sync",
    "__shfl_xor_sync",
    "__ballot_sync",
    "__any_sync",
    "__all_sync",
];

/// Returns the warp collectives and block barriers of the file, in order.
pub fn list_sync_calls<'a>(file: &SourceFile<'a>) -> Vec<Token<'a>> {
    let names = WARP_COLLECTIVES.iter().flat_map(|name| [*name, &name[2..]]).chain(["__syncthreads"]);
    let mut calls: Vec<Token<'a>> = names
        .flat_map(|name| file.active_occurrences(name))
        .filter(|name| name.next().is("(") && (name.text().starts_with(b"__") || name.qualifier().is("hipify")))
        .collect();
    if file.source.mentions("asm") || file.source.mentions("__asm__") {
        calls.extend(file.source.literals().filter(|literal| is_block_barrier(*literal) && literal.is_active()));
    }
    calls.sort_unstable_by_key(|call| call.span());
    calls
}

/// Named barriers and `mbarrier` count too, since their waits also need the warps to be independent.
pub fn is_block_barrier(token: Token<'_>) -> bool {
    const INSTRUCTIONS: [&str; 8] = [
        "bar.sync",
        "bar.arrive",
        "bar.cta.",
        "barrier.sync",
        "barrier.arrive",
        "barrier.cta.",
        "mbarrier.try_wait",
        "mbarrier.test_wait",
    ];
    token.is("__syncthreads") || (token.kind() == TokenKind::Literal && contains_any(token.text(), &INSTRUCTIONS))
}

/// Whether the result or the completion of the call at `token` may depend on the other lanes being active.
pub fn is_collective(token: Token<'_>) -> bool {
    const PREFIXES: [&str; 12] =
        ["sync", "shfl", "ballot", "any", "all", "uni_", "match_", "reduce", "activemask", "coalesced", "Warp", "wait"];
    let name = token.text().trim_prefix(b"__");
    let is_user_name = || name.starts_with(b"all") && name.get(3).is_some_and(u8::is_ascii_lowercase);
    match token.kind() {
        TokenKind::Literal => contains_any(name, &[".sync", "shfl.", "vote."]),
        _ => {
            token.is_any(&["cub", "hipcub", "wmma", "arrive_and_wait"])
                || (PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
                    && token.find_argument_list().exists()
                    && !is_user_name())
        }
    }
}

/// Returns the uses in this file of the name of `function`, other than its declarations.
pub fn list_uses<'a>(file: &SourceFile<'a>, function: Function<'a>) -> impl Iterator<Item = Token<'a>> + use<'a> {
    let name = function.name();
    file.active_occurrences(name.text()).filter(move |it| *it != name && Declaration::at(*it).is_none())
}
