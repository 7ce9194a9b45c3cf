//! Starts a program without a full fork, which takes 50 times as long in a host with a large heap.
//!
//! std's `Command` would need one to start a session, or to reset SIGXFSZ, which Node and Python ignore.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod posix;

use std::ffi::CString;
use std::os::fd::BorrowedFd;

#[cfg(target_os = "linux")]
pub use linux::launch;
use nix::sys::signal::Signal::{self, *};
#[cfg(not(target_os = "linux"))]
pub use posix::launch;

use super::lifeline::Lifeline;
use super::mark::Mark;
use super::tree::Grouping;
use crate::trace::Tracer;

/// `nohup` and shells ignore these on purpose. Every other signal gets its default action back.
const MAY_STAY_IGNORED: [Signal; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU];

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has marks and tracers"))]
pub struct Launch<'a> {
    pub program: CString,
    pub arguments: Vec<CString>,
    pub environment: &'a [CString],
    pub directory: Option<&'a CString>,
    /// Its stdin, stdout and stderr. `None` leaves ours in place.
    pub descriptors: [Option<BorrowedFd<'a>>; 3],
    pub grouping: Grouping,
    pub lifeline: &'a Lifeline,
    pub mark: Option<Mark>,
    pub tracer: Option<&'a Tracer>,
}
