//! Tells blocking work when nobody is waiting for it any more.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::CannotSkip;
use crate::error::Error;
use crate::process::Control;

/// Long enough for cancelled work to notice, and to end the processes that it started.
const CANCEL_GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), CannotSkip> {
        if self.0.load(Ordering::Relaxed) { Err(CannotSkip::Interrupted) } else { Ok(()) }
    }
}

/// Stops the blocking work behind a future when the run is interrupted, or the future is dropped.
pub struct Interruptible {
    control: Control,
    pub cancel: Cancel,
}

impl Interruptible {
    pub fn new(control: &Control) -> Interruptible {
        Interruptible { control: control.clone(), cancel: Cancel::default() }
    }

    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        let mut work = pin!(work);
        tokio::select! {
            biased;
            _ = self.control.interrupted() => {}
            done = &mut work => return Ok(done),
        }
        self.cancel.request();
        let _ = tokio::time::timeout(CANCEL_GRACE, work).await;
        Err(Error::Interrupted)
    }
}

impl Drop for Interruptible {
    fn drop(&mut self) {
        self.cancel.request();
    }
}
