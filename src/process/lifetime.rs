//! Waits for a command to end, and ends it in stages when it must.

use std::io;
use std::pin::pin;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::control::outlast;
use super::platform::Tree;
use super::{Control, Exit, Interrupt};
use crate::spec::Spec;

/// Only a process that we may not signal, or one stuck in the kernel, outlasts this.
const KILL_PATIENCE: Duration = Duration::from_secs(2);
const SURVIVOR_POLL: Duration = Duration::from_millis(10);
const SIGKILL: i32 = 9;

pub struct Lifetime<'a> {
    pub spec: &'a Spec,
    pub control: &'a Control,
    pub tree: &'a Tree,
    pub elapsed: &'a (dyn Fn() -> Duration + Sync),
}

pub struct End {
    pub exit: Exit,
    pub duration: Duration,
    pub timed_out: bool,
    /// We ended it, and nothing of its tree is left.
    pub stopped: bool,
}

impl Lifetime<'_> {
    /// `output_broken` fires when the command's output has nowhere to go.
    pub async fn watch(&self, output_broken: &Notify) -> io::Result<End> {
        let mut exit = pin!(self.tree.exit());
        // It has its SIGPIPE first, and is stopped only if it carries on regardless.
        let unread = async {
            output_broken.notified().await;
            sleep(self.spec.kill_after).await;
        };
        let (interrupt, mut timed_out) = tokio::select! {
            biased;
            interrupt = self.control.interrupted() => (interrupt, false),
            exit = &mut exit => {
                return Ok(End { exit: exit?, duration: (self.elapsed)(), timed_out: false, stopped: false });
            }
            () = outlast(self.spec.timeout, self.elapsed) => (Interrupt::CANCEL, true),
            () = unread => (Interrupt::CANCEL, false),
        };
        if !interrupt.impatient {
            sleep(Interrupt::ECHO_WINDOW).await;
        }
        self.tree.signal(interrupt);
        let mut exited = None;
        if !interrupt.impatient {
            tokio::select! {
                exit = &mut exit => exited = Some((exit?, (self.elapsed)())),
                () = outlast(self.spec.timeout, self.elapsed) => timed_out = true,
            }
        }
        let exiting = async {
            if exited.is_none() {
                exited = Some((exit.await?, (self.elapsed)()));
            }
            io::Result::Ok(())
        };
        let (waited, ()) = tokio::join!(
            timeout(self.spec.kill_after.saturating_add(KILL_PATIENCE), exiting),
            self.finish_off()
        );
        waited.unwrap_or(Ok(()))?;
        let (exit, duration) = exited.unwrap_or((Exit::Signal(SIGKILL), (self.elapsed)()));
        Ok(End { exit, duration, timed_out, stopped: true })
    }

    pub async fn stop_survivors(&self, interrupt: Interrupt) {
        self.tree.signal(interrupt);
        self.finish_off().await;
    }

    /// Gives the whole tree its grace period, then kills until nothing is left, as it may still fork.
    async fn finish_off(&self) {
        let until_gone = async |meanwhile: fn(&Tree)| {
            while self.tree.is_alive() {
                meanwhile(self.tree);
                sleep(SURVIVOR_POLL).await;
            }
        };
        if timeout(self.spec.kill_after, until_gone(|_| ())).await.is_err() {
            let _ = timeout(KILL_PATIENCE, until_gone(Tree::kill)).await;
        }
    }
}
