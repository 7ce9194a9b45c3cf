//! What posix_spawn does, with more steps before the exec: the child attaches the lifeline and the tracer to
//! itself, and takes the run's mark. Done by the parent, each would come after the command had begun to run.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::ptr::{null, null_mut};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{SigSet, SigmaskHow};
use nix::unistd::Pid;

use super::super::tree::Grouping;
use super::super::wait::reap;
use super::{Launch, MAY_STAY_IGNORED};

/// Enough for the dynamic linker to resolve a symbol, with the largest registers saved.
const STACK_BYTES: usize = 64 * 1024;
const SIGNALS: c_int = 64;

struct Child<'a> {
    launch: &'a Launch<'a>,
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    failure: Option<Errno>,
}

pub fn launch(launch: &Launch) -> io::Result<Pid> {
    let pointers = |texts: &[CString]| texts.iter().map(|text| text.as_ptr()).chain([null()]).collect();
    let (arguments, environment) = (pointers(&launch.arguments), pointers(launch.environment));
    let mut child = Child { launch, arguments, environment, failure: None };
    let mut stack = Box::<[u128]>::new_uninit_slice(STACK_BYTES / size_of::<u128>());
    // No handler of ours may run in the child, which shares our memory.
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    // SAFETY: this thread is suspended until the child has called exec or exited, so the stack and `child`
    // outlive their use there, and nothing else touches them.
    let pid = Errno::result(unsafe {
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        libc::clone(in_child, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut child).cast())
    });
    let _ = mask.thread_set_mask();
    let pid = Pid::from_raw(pid?);
    child.failure.map_or(Ok(pid), |failure| {
        reap(pid, 0);
        Err(failure.into())
    })
}

extern "C" fn in_child(child: *mut c_void) -> c_int {
    // SAFETY: `launch` passes its `Child`, and is suspended meanwhile.
    let child = unsafe { &mut *child.cast::<Child>() };
    // SAFETY: this is the child.
    let Err(failure) = unsafe { become_program(child) };
    child.failure = Some(failure);
    127
}

/// # Safety
/// Only for the child. It shares the host's memory, so it makes system calls and nothing else: no
/// allocation, no lock, no panic.
unsafe fn become_program(child: &Child) -> Result<std::convert::Infallible, Errno> {
    let launch = child.launch;
    unsafe {
        match launch.grouping {
            Grouping::Shared => {}
            Grouping::OwnGroup => _ = Errno::result(libc::setpgid(0, 0))?,
            Grouping::OwnSession => _ = Errno::result(libc::setsid())?,
        }
        // An old glibc's getpid would answer from the parent's cache.
        launch.lifeline.attach(launch.grouping.target(libc::syscall(libc::SYS_getpid) as i32));
        launch.mark.inspect(|mark| mark.take());
        for signal in 1..=SIGNALS {
            let mut action = MaybeUninit::<libc::sigaction>::zeroed();
            let stays_ignored = MAY_STAY_IGNORED.iter().any(|kept| *kept as c_int == signal)
                && libc::sigaction(signal, null(), action.as_mut_ptr()) == 0
                && action.assume_init().sa_sigaction == libc::SIG_IGN;
            if !stays_ignored {
                // Zeros are the default action. The C library's wrapper would refuse its two private signals.
                let default = [0u64; 4];
                libc::syscall(
                    libc::SYS_rt_sigaction,
                    signal,
                    default.as_ptr(),
                    null_mut::<c_void>(),
                    size_of::<u64>(),
                );
            }
        }
        launch.tracer.map_or(Ok(()), |tracer| tracer.attach())?;
        if let Some(directory) = launch.directory {
            Errno::result(libc::chdir(directory.as_ptr()))?;
        }
        for (target, source) in (0..).zip(launch.descriptors) {
            match source.map(|source| source.as_raw_fd()) {
                Some(source) if source == target => _ = Errno::result(libc::fcntl(source, libc::F_SETFD, 0))?,
                Some(source) => _ = Errno::result(libc::dup2(source, target))?,
                None => {}
            }
        }
        SigSet::empty().thread_set_mask()?;
        libc::execve(launch.program.as_ptr(), child.arguments.as_ptr(), child.environment.as_ptr());
    }
    Err(Errno::last())
}
