//! Our own stdout and stderr. Other processes share their flags, so those are never changed.

use std::io;
use std::os::fd::BorrowedFd;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::stat::{FileStat, SFlag, fstat, stat};
use nix::unistd;

use crate::stream::Stream;

#[derive(Clone, Copy)]
pub struct OwnStream {
    descriptor: BorrowedFd<'static>,
    status: Option<FileStat>,
    /// A file or /dev/null, which has no reader to wait for.
    never_stalls: bool,
}

impl OwnStream {
    pub fn new(stream: Stream) -> OwnStream {
        // SAFETY: descriptors 1 and 2 stay open for the life of the process.
        let descriptor = unsafe { BorrowedFd::borrow_raw(stream as i32 + 1) };
        let status = fstat(descriptor).ok();
        let never_stalls =
            status.is_some_and(|status| match SFlag::from_bits_truncate(status.st_mode) & SFlag::S_IFMT {
                SFlag::S_IFCHR => stat("/dev/null").is_ok_and(|null| null.st_rdev == status.st_rdev),
                kind => kind == SFlag::S_IFREG,
            });
        OwnStream { descriptor, status, never_stalls }
    }

    pub fn is_same_as(&self, other: &OwnStream) -> bool {
        let identity = |stream: &OwnStream| stream.status.map(|status| (status.st_dev, status.st_ino));
        identity(self) == identity(other)
    }

    pub fn is_at(&self, path: &std::path::Path) -> bool {
        let identity = |status: FileStat| (status.st_dev, status.st_ino);
        stat(path).is_ok_and(|there| self.status.map(identity) == Some(identity(there)))
    }

    /// Writes what can be written with no risk of waiting for a reader, which may be nothing.
    pub fn write_without_waiting(&self, bytes: &[u8]) -> io::Result<usize> {
        if self.never_stalls {
            return self.write_all(bytes).map(|()| bytes.len());
        }
        Ok(self.write_if_room(bytes))
    }

    /// Any failure is left for the ordinary write to meet again and name.
    #[cfg(target_os = "linux")]
    fn write_if_room(&self, bytes: &[u8]) -> usize {
        use nix::libc::{RWF_NOWAIT, SYS_pwritev2, c_long, syscall};
        let pieces = [io::IoSlice::new(bytes)];
        let descriptor = c_long::from(std::os::fd::AsRawFd::as_raw_fd(&self.descriptor));
        let [count, no_offset, flags]: [c_long; 3] = [1, -1, RWF_NOWAIT.into()];
        // SAFETY: IoSlice is an iovec, and outlives the call. glibc 2.17 has no wrapper for it.
        let written =
            unsafe { syscall(SYS_pwritev2, descriptor, pieces.as_ptr(), count, no_offset, no_offset, flags) };
        usize::try_from(written).unwrap_or(0)
    }

    #[cfg(not(target_os = "linux"))]
    fn write_if_room(&self, _: &[u8]) -> usize {
        0
    }

    pub fn write_all(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            match unistd::write(self.descriptor, bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(Errno::EINTR) => {}
                // Node leaves the pipes that it shares non-blocking.
                Err(Errno::EAGAIN) => {
                    let _ = poll(&mut [PollFd::new(self.descriptor, PollFlags::POLLOUT)], PollTimeout::NONE);
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}
