//! Keeps the lanes of a wavefront in the same iteration of a loop that starts and ends with work for one thread.
//!
//! LLVM threads the false edge of the last `if` into the first one, which gives the other lanes an inner loop of their
//! own. It cannot duplicate a convergent call, so one at the start of the body prevents that.

use rustc_hash::FxHashSet;

use super::{SUPPORT_HEADER, can_rewrite};
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::threads::{ThreadSet, find_threads};
use crate::syntax::control_flow::{IfStatement, Loop, list_statements};
use crate::syntax::{Token, Tokens};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, sync_calls: &[Token<'a>]) {
    let mut seen_blocks = FxHashSet::default();
    let blocks = sync_calls.iter().flat_map(|call| call.ancestors()).filter(|open| open.is("{"));
    for open in blocks.filter(|open| seen_blocks.insert(open.span().start)) {
        let keyword = if open.prev().is("do") { open.prev() } else { open.prev().prev_sibling() };
        let Some(statement) = Loop::at(keyword).filter(|_| can_rewrite(file, keyword)) else { continue };
        if repeats_leader_condition(file, statement.body, sync_calls)
            && let Some(change) = changes.add_with_support(file, SUPPORT_HEADER, keyword.span(), keyword.display())
        {
            change.replace(open.span(), "{ hipify::reconverge();");
            change.describe("starts and ends with work for one thread, so clang may split the loop");
        }
    }
}

/// Whether an `if` before the first of `sync_calls` in `body` and one after the last select the same lanes.
fn repeats_leader_condition<'a>(file: &SourceFile<'a>, body: Tokens<'a>, sync_calls: &[Token<'a>]) -> bool {
    let first_call = sync_calls[sync_calls.partition_point(|call| *call < body.first)];
    let last_call = sync_calls[sync_calls.partition_point(|call| *call < body.last) - 1];
    let list_conditions = |range: Tokens<'a>| {
        range.iter().filter_map(IfStatement::at).map(|it| it.condition).filter(|it| may_select_one_lane(*it))
    };
    let get_threads = |condition| find_threads(&file.model, condition, true).filter(|it| *it != ThreadSet::ALL);
    if list_statements(body).next().is_some_and(|it| it.iter().any(|token| token.is("reconverge"))) {
        return false;
    }
    let first_conditions: Vec<Tokens<'a>> = list_conditions(body.first.to(first_call)).collect();
    !first_conditions.is_empty()
        && list_conditions(last_call.to(body.last)).any(|last| match get_threads(last) {
            Some(threads) => {
                threads.has_one_thread_per_warp()
                    && first_conditions.iter().any(|first| get_threads(*first) == Some(threads))
            }
            // The lane index may be a parameter.
            None => {
                last.last.is("0")
                    && last.last.prev().is("==")
                    && first_conditions.iter().any(|first| first.text() == last.text())
            }
        })
}

/// A comparison with a bound, such as `index < count`, selects a range of lanes and is not worth an evaluation.
fn may_select_one_lane(condition: Tokens<'_>) -> bool {
    !condition.top_level_tokens().any(|it| it.is_any(&["<", "<=", ">", ">="]) && !it.next().is_any(&["0", "1"]))
        || condition.iter().any(|it| it.is_any(&["==", "!"]))
}
