//! What a command that inherits our standard input would read from it. Nothing is taken from it here.

use std::fs::File;
use std::io::{self, IsTerminal, Seek, SeekFrom};
use std::path::Path;

use super::{Cancel, CannotSkip, files};

#[derive(Clone, Copy, PartialEq)]
pub enum Inflow {
    /// A terminal, a file, the null device, or a pipe that was closed with nothing in it.
    Settled,
    /// An open pipe with nothing in it so far, as CI gives.
    Idle,
    HasData,
}

/// The hash of what is left to read, if it is a file that has any.
pub fn hash_of_file(cancel: &Cancel) -> Result<Option<String>, CannotSkip> {
    let hash = || {
        let Some(mut file) = platform::duplicate()? else { return Ok(None) };
        if !platform::is_file(&file)? {
            return Ok(None);
        }
        // The position is shared with the command.
        let start = file.stream_position()?;
        let mut hasher = blake3::Hasher::new();
        let read = files::read_chunks(&file, &mut vec![0; files::READ_BYTES], cancel, |chunk| {
            _ = hasher.update(chunk)
        });
        file.seek(SeekFrom::Start(start))?;
        read.map(|()| (hasher.count() > 0).then(|| hasher.finalize().to_string()))
    };
    hash().map_err(CannotSkip::unreadable(Path::new("stdin")))
}

pub fn inflow() -> Result<Inflow, CannotSkip> {
    let look = || match platform::duplicate()? {
        Some(file) if !file.is_terminal() && !platform::is_file(&file)? => platform::peek(&file),
        _ => Ok(Inflow::Settled),
    };
    look().map_err(CannotSkip::unreadable(Path::new("stdin")))
}

#[cfg(unix)]
mod platform {
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    use nix::libc;
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    use super::*;

    nix::ioctl_read_bad!(bytes_waiting, libc::FIONREAD, libc::c_int);

    pub fn duplicate() -> io::Result<Option<File>> {
        match io::stdin().as_fd().try_clone_to_owned() {
            Err(error) if error.raw_os_error() == Some(libc::EBADF) => Ok(None),
            other => Ok(Some(other?.into())),
        }
    }

    pub fn is_file(file: &File) -> io::Result<bool> {
        Ok(file.metadata()?.is_file())
    }

    pub fn peek(file: &File) -> io::Result<Inflow> {
        let about = file.metadata()?;
        if !about.file_type().is_fifo() && !about.file_type().is_socket() {
            let is_null = about.rdev() == Path::new("/dev/null").metadata()?.rdev();
            return Ok(if is_null { Inflow::Settled } else { Inflow::HasData });
        }
        // In this order, data that comes between the two calls is not taken for the end.
        let is_ready = poll(&mut [PollFd::new(file.as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO)? > 0;
        let mut waiting = 0;
        // SAFETY: the descriptor is open, and FIONREAD writes one int.
        unsafe { bytes_waiting(file.as_raw_fd(), &mut waiting) }?;
        Ok(match (waiting, is_ready) {
            (0, true) => Inflow::Settled,
            (0, false) => Inflow::Idle,
            _ => Inflow::HasData,
        })
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::io::{AsHandle, AsRawHandle};
    use std::ptr::null_mut;

    use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_CHAR, FILE_TYPE_DISK, GetFileType};
    use windows_sys::Win32::System::Pipes::PeekNamedPipe;

    use super::*;

    pub fn duplicate() -> io::Result<Option<File>> {
        let handle = io::stdin().as_handle().try_clone_to_owned()?;
        Ok((!handle.as_raw_handle().is_null()).then(|| handle.into()))
    }

    fn kind(file: &File) -> u32 {
        // SAFETY: the handle is open.
        unsafe { GetFileType(file.as_raw_handle()) }
    }

    pub fn is_file(file: &File) -> io::Result<bool> {
        Ok(kind(file) == FILE_TYPE_DISK)
    }

    pub fn peek(file: &File) -> io::Result<Inflow> {
        if kind(file) == FILE_TYPE_CHAR {
            return Ok(Inflow::Settled);
        }
        let mut waiting = 0;
        // SAFETY: the handle is open, and only the count is asked for.
        if unsafe { PeekNamedPipe(file.as_raw_handle(), null_mut(), 0, null_mut(), &mut waiting, null_mut()) }
            == 0
        {
            let error = io::Error::last_os_error();
            return if error.kind() == io::ErrorKind::BrokenPipe { Ok(Inflow::Settled) } else { Err(error) };
        }
        Ok(if waiting == 0 { Inflow::Idle } else { Inflow::HasData })
    }
}
