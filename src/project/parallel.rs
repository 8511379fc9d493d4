//! Work on many files at once, with results in order and in bounded memory.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::mpsc::{self, Receiver};

use rayon::Yield;
use rayon::prelude::*;

/// The input size of one chunk of work. Chunks get smaller towards the end, so that threads finish together.
const SHARE_BYTES: RangeInclusive<usize> = 64 << 10..=512 << 10;
/// The minimum weight of a file, which bounds the number of files in a chunk.
const LEAST_BYTES: usize = 16 << 10;
/// The maximum number of chunks per thread that are running or waiting to be collected.
const SHARES_AHEAD: usize = 8;

/// Fewer items are processed on the calling thread, since starting the pool would take longer.
pub const FEW: usize = 8;
/// Input smaller than this is also processed on the calling thread.
const LITTLE_BYTES: usize = 256 << 10;

/// Keeps the order.
pub fn map_in_parallel<'i, I: Sync, T: Send>(items: &'i [I], work: impl Fn(&'i I) -> T + Sync + Send) -> Vec<T> {
    if items.len() < FEW {
        items.iter().map(work).collect()
    } else {
        items.par_iter().with_max_len(4).map(work).collect()
    }
}

/// Does two jobs at once, unless they concern only a few items.
pub fn join<A: Send, B: Send>(
    items: usize,
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items < FEW { (one(), other()) } else { rayon::join(one, other) }
}

/// Gives each item that `find` hands over to `work` in parallel, while it looks for more. Keeps the order.
pub fn process_while_listing<I: Send, T: Send, F: Send>(
    find: impl FnOnce(&mut dyn FnMut(I)) -> F + Send,
    work: impl Fn(I) -> T + Sync + Send,
) -> (F, Vec<T>) {
    let (sender, done) = mpsc::channel();
    let found = rayon::scope_fifo(|scope| {
        let (mut numbers, sender, work) = (0_usize.., &sender, &work);
        find(&mut |item| {
            let number = numbers.next();
            scope.spawn_fifo(move |_| drop(sender.send((number, work(item)))));
        })
    });
    let mut results: Vec<_> = done.try_iter().collect();
    results.sort_by_cached_key(|(number, _)| *number);
    (found, results.into_iter().map(|(_, result)| result).collect())
}

/// Takes each item through `prepare` and `work` in parallel, and gives its result to `collect` in order while later
/// ones are worked on. A thread prepares its whole share first, so that each step's code stays in the cache.
pub fn map_in_order<I: Sync, P, T: Send>(
    items: &[I],
    bytes: impl Fn(&I) -> usize,
    prepare: impl Fn(&I) -> P + Sync,
    work: impl Fn(&I, P) -> T + Sync,
    mut collect: impl FnMut(&I, T),
) {
    let bytes = |item: &I| bytes(item).max(LEAST_BYTES);
    let (mut filled, mut left) = (0, items.iter().map(bytes).sum::<usize>());
    if items.len() < 2 || left < LITTLE_BYTES {
        return items.iter().for_each(|item| collect(item, work(item, prepare(item))));
    }
    let is_full = |item: &I| {
        (filled, left) = (filled + bytes(item), left - bytes(item));
        let request = (left / (2 * rayon::current_num_threads())).clamp(*SHARE_BYTES.start(), *SHARE_BYTES.end());
        filled >= request && std::mem::take(&mut filled) > 0
    };
    let shares: Vec<&[I]> = items.split_inclusive(is_full).collect();
    let work = &|share: &[I]| -> Vec<T> {
        let prepared: Vec<P> = share.iter().map(&prepare).collect();
        share.iter().zip(prepared).map(|(item, prepared)| work(item, prepared)).collect()
    };
    rayon::in_place_scope_fifo(|scope| {
        let mut started = shares.into_iter().map(|share| {
            let (sender, results) = mpsc::sync_channel(1);
            scope.spawn_fifo(move |_| drop(sender.send(work(share))));
            (share, results)
        });
        let mut ahead: VecDeque<_> = started.by_ref().take(SHARES_AHEAD * rayon::current_num_threads()).collect();
        while let Some((share, results)) = ahead.pop_front() {
            let results = wait_for(&results);
            ahead.extend(started.next());
            share.iter().zip(results).for_each(|(item, result)| collect(item, result));
        }
    });
}

/// Receives a result. A caller on a pool thread runs pending jobs meanwhile. After a panic no result arrives, and the
/// scope propagates the panic.
fn wait_for<T>(results: &Receiver<Vec<T>>) -> Vec<T> {
    loop {
        match results.try_recv() {
            Ok(done) => return done,
            Err(_) if rayon::yield_now() == Some(Yield::Executed) => {}
            Err(_) => return results.recv().unwrap_or_default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_even_inside_a_pool_of_one_thread() {
        let items: Vec<usize> = (0..1000).collect();
        let run = || {
            let mut seen = Vec::new();
            map_in_order(&items, |_| 0, |item| *item, |_, item| item, |_, result| seen.push(result));
            seen
        };
        assert_eq!(run(), items);
        assert_eq!(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(run), items);
    }
}
