//! Spreads file work over threads that end with the call, so that nothing is left to break in a fork.
//! When no thread can be started, the caller's does it all.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use super::{Cancel, CannotSkip};

const MAX_THREADS: usize = 16;

/// Finding it reads several files on Linux.
static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS));

/// Calls `work` on each batch of `items`, and stops at the first error.
pub fn for_each_batch<T: Send>(
    items: &mut [T],
    batch_size: usize,
    cancel: &Cancel,
    work: impl Fn(&mut [T]) -> Result<(), CannotSkip> + Sync,
) -> Result<(), CannotSkip> {
    let threads = match items.len().div_ceil(batch_size) {
        0 | 1 => 1,
        batches => batches.min(*THREADS),
    };
    let batches = Mutex::new(items.chunks_mut(batch_size));
    let remaining = || batches.lock().unwrap_or_else(PoisonError::into_inner);
    let worker = || {
        let done = std::iter::from_fn(|| remaining().next())
            .try_for_each(|batch| cancel.check().and_then(|()| work(batch)));
        remaining().by_ref().for_each(drop);
        done
    };
    thread::scope(|scope| {
        let helpers: Vec<_> =
            (1..threads).map_while(|_| thread::Builder::new().spawn_scoped(scope, worker).ok()).collect();
        let join =
            |helper: thread::ScopedJoinHandle<_>| helper.join().unwrap_or_else(|panic| resume_unwind(panic));
        helpers.into_iter().fold(worker(), |done, helper| done.and(join(helper)))
    })
}

/// Does both at once.
pub fn both<A: Send, B>(aside: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    let aside = Mutex::new(Some(aside));
    let do_aside = || aside.lock().unwrap_or_else(PoisonError::into_inner).take().map(|aside| aside());
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, do_aside);
        let second = here();
        let first = match helper {
            Ok(helper) => helper.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(_) => do_aside(),
        };
        (first.expect("one of the two threads did it"), second)
    })
}
