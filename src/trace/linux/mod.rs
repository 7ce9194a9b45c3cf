//! A seccomp filter stops the command at each call that takes a path, and a tracer looks at it by ptrace.
//!
//! seccomp's user notification would be quicker, but a signal makes the notified call fail with EINTR, which
//! no caller of `stat` expects. The tracer is a process of its own: a host never sees its waits, and it
//! outlives the run for as long as a daemon does, whose filtered calls would fail without it.

mod access_log;
mod calls;
mod filter;
mod peers;
mod server;
#[cfg(test)]
mod tests;
mod tracee;

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use nix::errno::Errno;
use nix::libc;
use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, Pid, fork};

use self::calls::InnerRequest;
use self::filter::Filter;
use super::{Trace, Untraceable};
use crate::blocking::start_thread;

/// Only a tracer that is stuck in a file system takes this long.
const REPORT_PATIENCE: Duration = Duration::from_secs(60);
/// Over the socket, any other number is the pid of a process to trace.
const SEND_REPORT: i32 = 0;

pub struct Tracer {
    link: Link,
    is_required: bool,
    /// Why the new process could not be traced. It sets this itself, in our memory.
    refusal: AtomicI32,
}

enum Link {
    Own {
        pid: Pid,
        socket: UnixStream,
        filter: Filter,
    },
    /// A process has one tracer at most, so inside a traced run we ask that run's. It answers in this file.
    Outer(File),
}

impl Tracer {
    /// Unless it `is_required`, a command that cannot be traced runs all the same.
    pub fn start(is_required: bool) -> Result<Tracer, Untraceable> {
        let link = Link::open().map_err(|error| Untraceable(error.to_string()))?;
        Ok(Tracer { link, is_required, refusal: AtomicI32::new(0) })
    }

    /// For the new process, before its exec. It makes system calls and nothing else.
    pub fn attach(&self) -> Result<(), Errno> {
        let attached = match &self.link {
            Link::Own { pid, socket, filter } => {
                ask_to_be_traced(*pid, socket).and_then(|()| filter.install())
            }
            Link::Outer(answers) => InnerRequest::Begin.ask(answers),
        };
        self.refusal.store(attached.err().map_or(0, |errno| errno as i32), Ordering::Relaxed);
        attached.or_else(|errno| if self.is_required { Err(errno) } else { Ok(()) })
    }

    /// Once the command has been spawned, or has failed to be.
    pub fn refusal(&self) -> Option<Untraceable> {
        let errno =
            Some(self.refusal.load(Ordering::Relaxed)).filter(|errno| *errno != 0).map(Errno::from_raw)?;
        Some(Untraceable(match self.link {
            Link::Own { .. } => {
                format!("this system or sandbox does not allow ptrace and seccomp ({})", errno.desc())
            }
            Link::Outer(_) => "a debugger or another tracer is watching it already".into(),
        }))
    }

    /// All that the tree has done so far. It blocks.
    pub fn finish(self) -> io::Result<Trace> {
        let mut report = Vec::new();
        match &self.link {
            Link::Own { socket, .. } => {
                let mut socket = socket;
                socket.set_read_timeout(Some(REPORT_PATIENCE))?;
                socket.write_all(&SEND_REPORT.to_ne_bytes())?;
                socket.read_to_end(&mut report)?;
            }
            Link::Outer(answers) => {
                let mut answers = answers;
                answers.set_len(0)?;
                InnerRequest::Report.ask(answers)?;
                answers.rewind()?;
                answers.read_to_end(&mut report)?;
            }
        }
        Ok(serde_json::from_slice(&report)?)
    }
}

impl Link {
    fn open() -> io::Result<Link> {
        let no_proc = || io::Error::other("/proc is not mounted for this process");
        if fs::read_link("/proc/self")
            .ok()
            .is_none_or(|pid| pid.as_os_str() != &*std::process::id().to_string())
        {
            return Err(no_proc());
        }
        let release = fs::read_to_string("/proc/sys/kernel/osrelease")?;
        let version: Vec<u32> =
            release.split(['.', '-']).map_while(|part| part.trim().parse().ok()).collect();
        if version < vec![5, 3] {
            return Err(io::Error::other("that takes Linux 5.3 or later"));
        }
        if tracee::status_field(std::process::id() as i32, "TracerPid").is_some_and(|tracer| tracer != 0) {
            return Ok(Link::Outer(file_in_memory()?));
        }
        let ((socket, theirs), filter) = (UnixStream::pair()?, Filter::new());
        // SAFETY: the child takes no lock but the allocator's, which the C library makes safe across a fork,
        // and never returns.
        match unsafe { fork() }? {
            ForkResult::Child => server::serve(theirs),
            ForkResult::Parent { child: pid } => Ok(Link::Own { pid, socket, filter }),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Link::Own { pid, .. } = *self {
            // It ends with the last process of the tree, which may be a daemon.
            let _ = start_thread(move || waitpid(pid, None));
        }
    }
}

/// glibc 2.17, which releases are built for, has no wrapper for this call.
fn file_in_memory() -> io::Result<File> {
    // SAFETY: the name is a C string, and the call returns a new descriptor that nothing else owns.
    unsafe {
        let opened = libc::syscall(libc::SYS_memfd_create, c"didrun-trace".as_ptr(), libc::MFD_CLOEXEC);
        Ok(File::from_raw_fd(Errno::result(opened)? as i32))
    }
}

fn ask_to_be_traced(tracer: Pid, socket: &UnixStream) -> Result<(), Errno> {
    let (mut answer, length) = (Errno::EPIPE as i32, size_of::<i32>());
    // SAFETY: each buffer is one integer.
    unsafe {
        // Under Yama, only an ancestor may trace a process that has not named its tracer.
        libc::prctl(libc::PR_SET_PTRACER, tracer.as_raw() as libc::c_ulong);
        let pid = libc::syscall(libc::SYS_getpid) as i32;
        Errno::result(libc::send(socket.as_raw_fd(), (&raw const pid).cast(), length, libc::MSG_NOSIGNAL))?;
        Errno::result(libc::recv(socket.as_raw_fd(), (&raw mut answer).cast(), length, libc::MSG_WAITALL))?;
    }
    if answer == 0 { Ok(()) } else { Err(Errno::from_raw(answer)) }
}
