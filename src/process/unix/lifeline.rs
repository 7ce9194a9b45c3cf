//! Kills a command when we die without the chance to stop it, by SIGKILL or in a host that has no
//! handler for Ctrl-C. It needs no signal handler of ours.
//!
//! A target is what kill(2) takes: a process, or as a negative number a process group.

#[cfg(target_os = "linux")]
pub use by_kernel::Lifeline;
#[cfg(not(target_os = "linux"))]
pub use by_watchdog::Lifeline;

/// We hold both ends of a pipe, each set to send SIGKILL instead of SIGIO. Whichever end the kernel
/// closes first makes the other fire. See F_SETSIG in fcntl(2).
#[cfg(target_os = "linux")]
mod by_kernel {
    use std::io;
    use std::os::fd::{AsRawFd, OwnedFd};

    use nix::libc::{F_SETFL, F_SETOWN, O_ASYNC, SIGKILL, c_int, fcntl};

    const F_SETSIG: c_int = 10;

    pub struct Lifeline([OwnedFd; 2]);

    impl Lifeline {
        pub fn new() -> io::Result<Lifeline> {
            io::pipe().map(|(reader, writer)| Lifeline([reader.into(), writer.into()]))
        }

        /// It makes system calls and nothing else, so the new process can call it before its exec.
        pub fn attach(&self, target: i32) {
            self.set(F_SETSIG, SIGKILL);
            self.set(F_SETOWN, target);
            self.set(F_SETFL, O_ASYNC);
        }

        fn set(&self, command: c_int, value: c_int) {
            for end in &self.0 {
                // SAFETY: each of these commands takes one integer.
                unsafe { fcntl(end.as_raw_fd(), command, value) };
            }
        }
    }

    impl Drop for Lifeline {
        fn drop(&mut self) {
            self.set(F_SETFL, 0);
        }
    }
}

/// A shell waits on a pipe from us. A line means that all is well; the end of the pipe means we died.
#[cfg(any(test, not(target_os = "linux")))]
mod by_watchdog {
    use std::io::{self, PipeReader, PipeWriter, Write};

    pub struct Lifeline {
        theirs: PipeReader,
        pub(super) ours: Option<PipeWriter>,
    }

    impl Lifeline {
        pub fn new() -> io::Result<Lifeline> {
            io::pipe().map(|(theirs, ours)| Lifeline { theirs, ours: Some(ours) })
        }

        pub fn attach(&self, target: i32) {
            if let Ok(theirs) = self.theirs.try_clone() {
                let script = format!("read -r _ <&3 || kill -s KILL -- {target}");
                let _ = super::super::detach(&script, theirs.into());
            }
        }
    }

    impl Drop for Lifeline {
        fn drop(&mut self) {
            let _ = self.ours.take().map(|mut ours| ours.write(b"\n"));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::{CommandExt, ExitStatusExt};

    #[test]
    fn the_watchdog_kills_the_group_when_our_end_closes_unannounced() {
        let mut command = std::process::Command::new("sleep").arg("60").process_group(0).spawn().unwrap();
        let mut lifeline = super::by_watchdog::Lifeline::new().unwrap();
        lifeline.attach(-(command.id() as i32));
        lifeline.ours = None;
        assert_eq!(command.wait().unwrap().signal(), Some(9));
    }
}
