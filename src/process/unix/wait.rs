//! Waits for a child with no SIGCHLD handler, which libuv would replace.

use std::io;

use nix::errno::Errno;
use nix::libc;
use nix::unistd::Pid;

use crate::blocking::start_thread;
use crate::process::Exit;

/// Leaves `leader` a zombie. With `adopts_orphans`, every other child is reaped as it ends.
pub async fn exit_of(leader: Pid, adopts_orphans: bool) -> io::Result<Exit> {
    let on_thread = || start_thread(move || wait_without_reaping(leader, adopts_orphans));
    #[cfg(target_os = "linux")]
    if let Ok(process) = pidfd(leader) {
        /// Orphans need a thread, which a command that is over by then is spared.
        const BRIEF: std::time::Duration = std::time::Duration::from_millis(20);
        // With no thread to be had, the orphans wait until we exit.
        if adopts_orphans
            && tokio::time::timeout(BRIEF, process.readable()).await.is_err()
            && let Ok(exit) = on_thread()
        {
            return exit.await;
        }
        let _ended = process.readable().await?;
        return wait_without_reaping(leader, false);
    }
    on_thread()?.await
}

/// It spares a thread for each run, from Linux 5.3.
#[cfg(target_os = "linux")]
fn pidfd(pid: Pid) -> io::Result<tokio::io::unix::AsyncFd<std::os::fd::OwnedFd>> {
    // SAFETY: the call takes two integers, and returns a new descriptor that nothing else owns.
    unsafe {
        let opened = Errno::result(libc::syscall(libc::SYS_pidfd_open, pid.as_raw(), 0))?;
        let process = std::os::fd::FromRawFd::from_raw_fd(opened as i32);
        Ok(tokio::io::unix::AsyncFd::register_with_interest(process, tokio::io::Interest::READABLE)?)
    }
}

/// False if it is still running.
pub fn reap(pid: Pid, options: libc::c_int) -> bool {
    // SAFETY: a null status is allowed.
    unsafe { libc::waitpid(pid.as_raw(), std::ptr::null_mut(), options) != 0 }
}

/// nix has no waitid on macOS, and fails on a death by a real-time signal.
fn wait_without_reaping(leader: Pid, adopts_orphans: bool) -> io::Result<Exit> {
    let whom = if adopts_orphans { libc::P_ALL } else { libc::P_PID };
    loop {
        // SAFETY: siginfo_t is plain data, and waitid fills in the fields that are read here.
        let (pid, cause, status) = unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            let flags = libc::WEXITED | libc::WNOWAIT;
            match Errno::result(libc::waitid(whom, leader.as_raw() as libc::id_t, &mut info, flags)) {
                Err(Errno::EINTR) => continue,
                waited => waited?,
            };
            (Pid::from_raw(info.si_pid()), info.si_code, info.si_status())
        };
        match cause {
            _ if pid != leader => drop(reap(pid, libc::WNOHANG)),
            libc::CLD_EXITED => return Ok(Exit::Code((status & 0xff).into())),
            libc::CLD_KILLED | libc::CLD_DUMPED => return Ok(Exit::Signal(status)),
            // macOS also reports a stopped child, again and again until it is continued.
            _ => std::thread::sleep(std::time::Duration::from_millis(20)),
        }
    }
}
