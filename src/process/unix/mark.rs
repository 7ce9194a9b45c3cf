//! Tells a run's daemons from all other processes, where we cannot adopt them.
//!
//! The mark is a huge random number, set as the soft limit on file locks. Linux has not enforced that
//! limit since 2.4, and every descendant inherits it, through `setsid` and `env -i` too.

#[derive(Clone, Copy)]
pub struct Mark(#[cfg(target_os = "linux")] u64);

#[cfg(target_os = "linux")]
impl Mark {
    pub fn new() -> Mark {
        use std::hash::{BuildHasher, RandomState};
        // A forked host has its parent's keys.
        Mark(1 << 62 | RandomState::new().hash_one(std::process::id()) >> 2)
    }

    /// For the new process. It makes system calls and nothing else.
    pub fn take(self) {
        use nix::sys::resource::{RLIM_INFINITY, Resource, setrlimit};
        // Under a lower hard limit it fails, and the other ways of finding the tree have to do.
        let _ = setrlimit(Resource::RLIMIT_LOCKS, self.0, RLIM_INFINITY);
    }

    pub fn is_on(self, pid: i32) -> bool {
        use nix::libc;
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: it only fills in `limit`.
        unsafe {
            libc::prlimit(pid, libc::RLIMIT_LOCKS, std::ptr::null(), &mut limit) == 0
                && limit.rlim_cur == self.0
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Mark {
    pub fn new() -> Mark {
        Mark()
    }

    pub fn is_on(self, _: i32) -> bool {
        false
    }
}
