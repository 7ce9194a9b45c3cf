//! What a command would read from the standard input and the other descriptors that it inherits from us.
//! Nothing is taken from them here.

use std::fs::File;
use std::io::{self, IsTerminal, Seek, SeekFrom};
use std::path::Path;

use super::{Cancel, CannotSkip, Environment, files};

const STDIN: i32 = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum Inflow {
    /// A terminal, a file, the null device, or a pipe that was closed with nothing in it.
    Settled,
    /// Open pipes with nothing in them so far, as CI gives. There is a bit for each one's descriptor.
    Idle(u16),
    /// With its descriptor.
    HasData(i32),
}

/// The hash of what is left to read in those that are files, if any has anything.
pub fn hash_of_files(cancel: &Cancel) -> Result<Option<String>, CannotSkip> {
    let hash = || {
        let mut hashes = Vec::new();
        for (descriptor, mut file) in platform::inherited()? {
            if !platform::is_file(&file)? {
                continue;
            }
            // The position is shared with the command.
            let start = file.stream_position()?;
            let mut hasher = blake3::Hasher::new();
            let read = files::read_chunks(&file, &mut vec![0; files::READ_BYTES], cancel, |chunk| {
                _ = hasher.update(chunk)
            });
            file.seek(SeekFrom::Start(start))?;
            read?;
            hashes.extend((hasher.count() > 0).then(|| format!("{descriptor}:{}", hasher.finalize())));
        }
        Ok((!hashes.is_empty()).then(|| hashes.join(" ")))
    };
    hash().map_err(CannotSkip::unreadable(Path::new("stdin")))
}

pub fn inflow(environment: &Environment) -> Result<Inflow, CannotSkip> {
    // make hands out its job slots through a pipe that every command inherits.
    let has_job_server = ["MAKEFLAGS", "CARGO_MAKEFLAGS"]
        .iter()
        .any(|name| environment.text(name).is_some_and(|flags| flags.contains("--jobserver")));
    let look = || {
        let mut idle = 0;
        for (descriptor, file) in platform::inherited()? {
            if (descriptor == STDIN || !has_job_server) && !file.is_terminal() && !platform::is_file(&file)? {
                match platform::peek(&file, descriptor)? {
                    Inflow::Settled => {}
                    Inflow::Idle(bit) => idle |= bit,
                    has_data => return Ok(has_data),
                }
            }
        }
        Ok(if idle == 0 { Inflow::Settled } else { Inflow::Idle(idle) })
    };
    look().map_err(CannotSkip::unreadable(Path::new("stdin")))
}

/// Fails if one of the pipes that were `idle` has been written to or closed.
pub fn require_still_idle(idle: u16, environment: &Environment) -> Result<(), CannotSkip> {
    let stirred = match inflow(environment)? {
        Inflow::Settled => idle,
        Inflow::Idle(still) => idle & !still,
        Inflow::HasData(descriptor) => 1 << descriptor,
    };
    if stirred == 0 { Ok(()) } else { Err(streamed(stirred.trailing_zeros().cast_signed())) }
}

pub fn streamed(descriptor: i32) -> CannotSkip {
    let (name, number) = match descriptor {
        STDIN => ("stdin".to_owned(), String::new()),
        other => (format!("descriptor {other}"), other.to_string()),
    };
    CannotSkip::Unkeyable(format!(
        "{name} is a stream, whose data cannot be compared; add {number}</dev/null if the command does not read it"
    ))
}

#[cfg(unix)]
mod platform {
    use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    use nix::libc;
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    use super::*;

    nix::ioctl_read_bad!(bytes_waiting, libc::FIONREAD, libc::c_int);

    /// Those that a shell can redirect. Higher ones are what terminals and CI agents leak.
    const REDIRECTABLE: std::ops::RangeInclusive<i32> = 3..=9;

    /// Copies of stdin, and of the other files and pipes that the command could read.
    pub fn inherited() -> io::Result<Vec<(i32, File)>> {
        let mut all = Vec::new();
        for descriptor in [STDIN].into_iter().chain(REDIRECTABLE) {
            // SAFETY: these only read flags, and fail for a descriptor that is not open.
            let [flags, mode] =
                [libc::F_GETFD, libc::F_GETFL].map(|ask| unsafe { libc::fcntl(descriptor, ask) });
            if flags < 0 || flags != 0 && descriptor != STDIN || mode & libc::O_ACCMODE == libc::O_WRONLY {
                continue;
            }
            // SAFETY: it is open, and is none of ours, which all close on exec.
            let file = File::from(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?);
            let kind = file.metadata()?.file_type();
            all.extend(
                (descriptor == STDIN || kind.is_file() || kind.is_fifo()).then_some((descriptor, file)),
            );
        }
        Ok(all)
    }

    pub fn is_file(file: &File) -> io::Result<bool> {
        Ok(file.metadata()?.is_file())
    }

    pub fn peek(file: &File, descriptor: i32) -> io::Result<Inflow> {
        let about = file.metadata()?;
        if !about.file_type().is_fifo() && !about.file_type().is_socket() {
            let is_null = about.rdev() == Path::new("/dev/null").metadata()?.rdev();
            return Ok(if is_null { Inflow::Settled } else { Inflow::HasData(descriptor) });
        }
        // In this order, data that comes between the two calls is not taken for the end.
        let is_ready = poll(&mut [PollFd::new(file.as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO)? > 0;
        let mut waiting = 0;
        // SAFETY: the descriptor is open, and FIONREAD writes one int.
        unsafe { bytes_waiting(file.as_raw_fd(), &mut waiting) }?;
        Ok(match (waiting, is_ready) {
            (0, true) => Inflow::Settled,
            (0, false) => Inflow::Idle(1 << descriptor),
            _ => Inflow::HasData(descriptor),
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

    pub fn inherited() -> io::Result<Vec<(i32, File)>> {
        let handle = io::stdin().as_handle().try_clone_to_owned()?;
        Ok(Vec::from_iter((!handle.as_raw_handle().is_null()).then(|| (STDIN, handle.into()))))
    }

    fn kind(file: &File) -> u32 {
        // SAFETY: the handle is open.
        unsafe { GetFileType(file.as_raw_handle()) }
    }

    pub fn is_file(file: &File) -> io::Result<bool> {
        Ok(kind(file) == FILE_TYPE_DISK)
    }

    pub fn peek(file: &File, descriptor: i32) -> io::Result<Inflow> {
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
        Ok(if waiting == 0 { Inflow::Idle(1 << descriptor) } else { Inflow::HasData(descriptor) })
    }
}
