//! Our ends of the command's pipes or pseudo-terminals.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::unistd;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

pub struct Pipe(AsyncFd<OwnedFd>);

impl Pipe {
    /// Linux's ceiling for a pipe without privileges; other systems buffer less.
    pub const MAX_BUFFERED_BYTES: usize = (1 << 20) + 1;

    pub fn new(end: OwnedFd) -> io::Result<Pipe> {
        register(end, Interest::READABLE).map(Pipe)
    }

    pub async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.async_io(Interest::READABLE, |end| read(end, buffer)).await
    }

    /// `None` when the pipe is empty but still open.
    pub async fn read_buffered(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        match read(self.0.get_ref(), buffer) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            read => read.map(Some),
        }
    }

    /// Left until a command proves talkative, since wide pipes count against a per-user allowance.
    pub fn widen(&self) {
        #[cfg(target_os = "linux")]
        let _ = fcntl(self.0.get_ref(), FcntlArg::F_SETPIPE_SZ(1 << 20));
    }

    /// A daemon's next write would be its last if we just closed the pipe, so a `cat` takes our place
    /// for as long as the daemon lives.
    pub fn leave_to_holder(self) {
        let end = self.0.into_inner();
        if fcntl(&end, FcntlArg::F_SETFL(OFlag::empty())).is_ok() {
            let _ = super::detach("exec cat <&3", end);
        }
    }
}

pub struct InputPipe(AsyncFd<OwnedFd>);

impl InputPipe {
    pub fn new(end: OwnedFd) -> io::Result<InputPipe> {
        register(end, Interest::WRITABLE).map(InputPipe)
    }

    /// A command is free not to read its input, so a failed write is no error.
    pub async fn send(self, bytes: Arc<[u8]>) {
        let mut rest = &bytes[..];
        while !rest.is_empty()
            && let Ok(sent) = self.0.async_io(Interest::WRITABLE, |end| Ok(unistd::write(end, rest)?)).await
        {
            rest = &rest[sent..];
        }
    }
}

fn register(end: OwnedFd, interest: Interest) -> io::Result<AsyncFd<OwnedFd>> {
    fcntl(&end, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    // SAFETY: an OwnedFd stays the same open descriptor until it is dropped.
    Ok(unsafe { AsyncFd::register_with_interest(end, interest) }?)
}

fn read(end: &OwnedFd, buffer: &mut [u8]) -> io::Result<usize> {
    match unistd::read(end, buffer) {
        // This is how a pseudo-terminal says that its other side is closed.
        Err(Errno::EIO) => Ok(0),
        read => Ok(read?),
    }
}
