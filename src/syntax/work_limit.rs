//! One limit on the work for a file, so that no search needs a cap of its own.
//!
//! Every walk over tokens is charged to a thread-local budget. When that is used up, walks end early and
//! [`with_work_limit`] discards the result, so a truncated search never yields an answer.

use std::cell::Cell;

thread_local! {
    static REMAINING_STEPS: Cell<i64> = const { Cell::new(i64::MAX) };
}

/// Runs `work` with a budget of `step_count` steps, each about one token visit. Returns `None` if it needed more.
pub fn with_work_limit<T>(step_count: i64, work: impl FnOnce() -> T) -> Option<T> {
    let outer_steps = REMAINING_STEPS.replace(step_count);
    let result = work();
    (REMAINING_STEPS.replace(outer_steps) >= 0).then_some(result)
}

/// Charges `step_count` steps, and returns whether the budget covered them.
#[inline]
pub fn charge_steps(step_count: usize) -> bool {
    let remaining = REMAINING_STEPS.get() - step_count as i64;
    REMAINING_STEPS.set(remaining);
    remaining >= 0
}
