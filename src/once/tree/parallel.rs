//! Spreads file work over threads that end with the call, so that nothing is left to break in a fork.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use crate::once::{Cancel, Doubt};

const MAX_THREADS: usize = 16;

/// Calls `work` on each batch of `items`, and stops at the first error.
pub fn for_each_batch<T: Send>(
    items: &mut [T],
    batch_size: usize,
    cancel: &Cancel,
    work: impl Fn(&mut [T]) -> Result<(), Doubt> + Sync,
) -> Result<(), Doubt> {
    let threads = match items.len().div_ceil(batch_size) {
        0 | 1 => 1,
        batches => thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).min(batches),
    };
    let batches = Mutex::new(items.chunks_mut(batch_size));
    let remaining = || batches.lock().expect("the lock is never held during work");
    let worker = || {
        let done = std::iter::from_fn(|| remaining().next())
            .try_for_each(|batch| cancel.check().and_then(|()| work(batch)));
        remaining().by_ref().for_each(drop);
        done
    };
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(worker)).collect();
        helpers.into_iter().fold(worker(), |done, helper| done.and(helper.join().expect("a worker panicked")))
    })
}
