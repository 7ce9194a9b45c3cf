//! Asks a program something, such as git for its files or a runtime for its version, with a deadline.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::Cancel;
use crate::blocking::no_thread;

const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(20);
const FIRST_EXIT_CHECK: Duration = Duration::from_micros(20);

#[derive(Clone, Copy)]
pub struct AnswerLimits {
    pub time: Duration,
    /// Of each stream.
    pub bytes: u64,
}

/// A running program, which does not outlive this value.
pub struct Question {
    child: Asked,
    streams: [Receiver<io::Result<Vec<u8>>>; 2],
    limits: AnswerLimits,
    began: Instant,
    cancel: Cancel,
}

pub struct Printed {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

struct Asked {
    process: Child,
    has_ended: bool,
}

impl Question {
    pub fn ask(
        command: &mut Command,
        input: Option<Vec<u8>>,
        limits: AnswerLimits,
        cancel: &Cancel,
    ) -> io::Result<Question> {
        // In a group of its own, a shim can be stopped together with what it started.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
        let process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut child = Asked { process, has_ended: false };
        if let Some((mut pipe, input)) = child.process.stdin.take().zip(input) {
            // A program that stops reading says why through its status.
            thread::Builder::new().spawn(move || pipe.write_all(&input)).map_err(no_thread)?;
        }
        let streams = [
            read_in_background(child.process.stdout.take().expect("stdout is piped"), limits.bytes)?,
            read_in_background(child.process.stderr.take().expect("stderr is piped"), limits.bytes)?,
        ];
        Ok(Question { child, streams, limits, began: Instant::now(), cancel: cancel.clone() })
    }

    pub fn answer(mut self) -> io::Result<Printed> {
        let (stdout, stderr) = (self.receive(&self.streams[0])?, self.receive(&self.streams[1])?);
        let mut pause = FIRST_EXIT_CHECK;
        loop {
            if let Some(status) = self.child.process.try_wait()? {
                self.child.has_ended = true;
                return Ok(Printed { status, stdout, stderr });
            }
            self.require_time()?;
            thread::sleep(pause);
            pause = CANCEL_CHECK_INTERVAL.min(pause * 2);
        }
    }

    fn receive(&self, stream: &Receiver<io::Result<Vec<u8>>>) -> io::Result<Vec<u8>> {
        loop {
            match stream.recv_timeout(CANCEL_CHECK_INTERVAL) {
                Ok(bytes) => return bytes,
                Err(RecvTimeoutError::Timeout) => self.require_time()?,
                Err(gone) => return Err(io::Error::other(gone)),
            }
        }
    }

    fn require_time(&self) -> io::Result<()> {
        self.cancel.check().map_err(io::Error::other)?;
        if self.began.elapsed() > self.limits.time {
            return Err(io::Error::other(format!("no answer in {}s", self.limits.time.as_secs())));
        }
        Ok(())
    }
}

impl Drop for Asked {
    fn drop(&mut self) {
        // Once it has been waited for, its id may be another's.
        if self.has_ended {
            return;
        }
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.process.id().cast_signed()),
            nix::sys::signal::SIGKILL,
        );
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn read_in_background(
    pipe: impl Read + Send + 'static,
    limit: u64,
) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    let (sender, receiver) = mpsc::channel();
    let read = move || {
        let mut bytes = Vec::new();
        sender.send(pipe.take(limit + 1).read_to_end(&mut bytes).and_then(|read| match read as u64 > limit {
            true => Err(io::Error::other(format!("it printed over {limit} bytes"))),
            false => Ok(bytes),
        }))
    };
    thread::Builder::new().spawn(read).map_err(no_thread)?;
    Ok(receiver)
}
