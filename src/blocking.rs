//! Keeps work that blocks off the async thread, where the deadlines of other runs live.
//!
//! tokio's pool is not used: short of threads it panics, or queues the work behind a wait that may never end.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::thread;

use tokio::sync::oneshot;

/// For work that ends by itself. With no thread to be had, it is done here.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match start(work) {
        Ok(done) => done.await,
        Err((work, _)) => work(),
    }
}

/// For work that may wait for ever. Dropping the future leaves the thread behind.
pub async fn on_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<T> {
    Ok(start_thread(work)?.await)
}

/// The work begins now, whether or not its result is awaited.
pub fn start_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<impl Future<Output = T>> {
    start(work).map_err(|(_, error)| no_thread(error))
}

pub fn no_thread(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("no thread could be started: {error}"))
}

fn start<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
    work: F,
) -> Result<impl Future<Output = T>, (F, io::Error)> {
    let ((hand_over, handed), (reply, answer)) = (mpsc::sync_channel::<F>(1), oneshot::channel());
    let serve = move || handed.recv().map(|work| drop(reply.send(catch_unwind(AssertUnwindSafe(work)))));
    if let Err(error) = thread::Builder::new().spawn(serve) {
        return Err((work, error));
    }
    let _ = hand_over.send(work);
    Ok(async {
        answer.await.expect("the thread always answers").unwrap_or_else(|panic| resume_unwind(panic))
    })
}
