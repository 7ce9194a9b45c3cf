//! The handle by which whoever owns the signals steers runs from outside.

use std::future::pending;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::time::sleep;

use super::SIGTERM;
use super::platform::Tree;
use crate::error::Error;

#[cfg(unix)]
const ORPHAN_POLL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interrupt {
    pub signal: i32,
    /// The terminal sent it, so whoever shares our process group has had it already.
    pub from_terminal: bool,
    /// Kill the command if it has not ended within its grace period, instead of waiting for it.
    pub impatient: bool,
}

impl Interrupt {
    /// A signal is passed on only after this long. So a second one that comes sooner is no answer to
    /// anything the command did, but an echo: `timeout` signals us, and then our group.
    pub const ECHO_WINDOW: Duration = Duration::from_millis(5);
    pub const CANCEL: Interrupt = Interrupt { signal: SIGTERM, from_terminal: false, impatient: true };
}

/// Clones steer the same runs. Once a stop is requested, no new command starts under it.
#[derive(Clone, Default)]
pub struct Control(Arc<Steering>);

#[derive(Default)]
struct Steering {
    interrupt: watch::Sender<Option<Interrupt>>,
    trees: Mutex<Vec<Weak<Tree>>>,
    suspended: Mutex<Duration>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) async fn outlast(limit: Option<Duration>, elapsed: &(dyn Fn() -> Duration + Sync)) {
    let Some(limit) = limit else { return pending().await };
    // Being suspended moves the deadline, so look again after every sleep.
    while let Some(left) = limit.checked_sub(elapsed()) {
        sleep(left).await;
    }
}

impl Control {
    /// Passes a signal to every running command. Only the first request counts.
    pub fn interrupt(&self, interrupt: Interrupt) {
        self.0.interrupt.send_if_modified(|known| {
            let first = known.is_none();
            known.get_or_insert(interrupt);
            first
        });
    }

    /// Kills every running command, one that is being spawned included, before it returns.
    pub fn kill(&self) {
        self.interrupt(Interrupt::CANCEL);
        self.trees().iter().for_each(|tree| tree.kill());
    }

    pub fn interruption(&self) -> Option<Interrupt> {
        *self.0.interrupt.borrow()
    }

    pub async fn interrupted(&self) -> Interrupt {
        // The wait cannot fail, as `self` holds the sender.
        let seen = self.0.interrupt.subscribe().wait_for(Option::is_some).await.map(|seen| *seen);
        seen.ok().flatten().unwrap_or(Interrupt::CANCEL)
    }

    /// Gives `work` up as soon as a stop is requested.
    pub async fn unless_interrupted<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        tokio::select! {
            biased;
            _ = self.interrupted() => Err(Error::Interrupted),
            done = work => done,
        }
    }

    /// Keeps every command, and its clock, stopped while `stop_ourselves` runs.
    #[cfg(unix)]
    pub fn suspend(&self, interrupt: Interrupt, stop_ourselves: impl FnOnce()) {
        let (trees, began) = (self.trees(), Instant::now());
        trees.iter().for_each(|tree| tree.suspend(interrupt));
        stop_ourselves();
        *lock(&self.0.suspended) += began.elapsed();
        trees.iter().for_each(|tree| tree.resume());
    }

    /// Passes on the new size of our terminal.
    #[cfg(unix)]
    pub fn resize(&self) {
        self.trees().iter().for_each(|tree| tree.resize());
    }

    /// As process 1 in a container, we inherit every orphan. It never returns.
    pub async fn reap_orphans<Never>(&self) -> Never {
        #[cfg(unix)]
        while std::process::id() == 1 {
            sleep(ORPHAN_POLL).await;
            // Under the lock, so that no command is spawned and ends in between.
            let trees = lock(&self.0.trees);
            super::platform::reap_orphans(&trees.iter().filter_map(Weak::upgrade).collect::<Vec<_>>());
        }
        pending().await
    }

    /// Waits until `limit` has passed, not counting time spent suspended.
    pub async fn after(&self, limit: Option<Duration>) {
        outlast(limit, &self.stopwatch()).await;
    }

    pub(super) fn has_commands(&self) -> bool {
        !self.trees().is_empty()
    }

    /// Spawns under the lock that `kill` takes, so that no command can slip past it.
    pub(super) fn admit<T>(
        &self,
        spawn: impl FnOnce() -> Result<(Tree, T), Error>,
    ) -> Result<(Arc<Tree>, T), Error> {
        let mut trees = lock(&self.0.trees);
        if self.interruption().is_some() {
            return Err(Error::Interrupted);
        }
        let (tree, rest) = spawn()?;
        let tree = Arc::new(tree);
        trees.retain(|tree| tree.strong_count() > 0);
        trees.push(Arc::downgrade(&tree));
        Ok((tree, rest))
    }

    pub(super) fn stopwatch(&self) -> impl Fn() -> Duration + Sync + '_ {
        let (began, suspended_before) = (Instant::now(), *lock(&self.0.suspended));
        move || began.elapsed().saturating_sub(*lock(&self.0.suspended) - suspended_before)
    }

    fn trees(&self) -> Vec<Arc<Tree>> {
        lock(&self.0.trees).iter().filter_map(Weak::upgrade).collect()
    }
}
