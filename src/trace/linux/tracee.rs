//! One stopped thread of the traced tree.

use std::fs;
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStringExt;

use bstr::ByteSlice;
use nix::errno::Errno;
use nix::libc::{self, c_long};

use super::calls::{self, Arguments, At, Call};
use super::filter::ARCHITECTURE;

const PTRACE_CONT: c_long = 7;
const PTRACE_SYSCALL: c_long = 24;
const PTRACE_GETEVENTMSG: c_long = 0x4201;
const PTRACE_SEIZE: c_long = 0x4206;
const PTRACE_LISTEN: c_long = 0x4208;
const PTRACE_GET_SYSCALL_INFO: c_long = 0x420e;
/// Most paths fit, and each further page that is read has to be found and pinned.
const SHORT_PATH_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tracee(pub i32);

/// `struct ptrace_syscall_info`, which the libc crate has for glibc alone.
#[repr(C)]
struct SyscallInfo {
    _stop: u32,
    architecture: u32,
    _pointers: [u64; 2],
    /// At an exit, the result.
    number: u64,
    arguments: Arguments,
    _filter_data: u64,
}

/// A number from `/proc/PID/status`.
pub fn status_field(pid: i32, name: &str) -> Option<i32> {
    let status = fs::read(format!("/proc/{pid}/status")).ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(name.as_bytes())?.strip_prefix(b":"))?;
    value.to_str().ok()?.trim().parse().ok()
}

impl Tracee {
    /// # Safety
    /// `data` must be what the request takes.
    unsafe fn ptrace(self, request: c_long, address: usize, data: usize) -> Result<(), Errno> {
        Errno::result(unsafe {
            libc::syscall(libc::SYS_ptrace, request, c_long::from(self.0), address, data)
        })
        .map(drop)
    }

    /// With all that it starts. If the tracer dies, they are killed: their filtered calls would only fail.
    pub fn seize(self) -> Result<(), Errno> {
        use libc::*;
        let children = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
        let options =
            children | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
        // SAFETY: the data is a set of flags.
        unsafe { self.ptrace(self::PTRACE_SEIZE, 0, options as usize) }
    }

    /// Each of these fails only if the thread has been killed meanwhile.
    pub fn resume(self, signal: i32) {
        // SAFETY: the data is a signal's number.
        let _ = unsafe { self.ptrace(PTRACE_CONT, 0, signal as usize) };
    }

    pub fn resume_until_result(self) {
        // SAFETY: there is no data.
        let _ = unsafe { self.ptrace(PTRACE_SYSCALL, 0, 0) };
    }

    /// Leaves it stopped for job control, as it would be bare, until a SIGCONT.
    pub fn leave_stopped(self) {
        // SAFETY: there is no data.
        let _ = unsafe { self.ptrace(PTRACE_LISTEN, 0, 0) };
    }

    /// After a fork or a clone.
    pub fn child(self) -> Option<Tracee> {
        let mut child: libc::c_ulong = 0;
        // SAFETY: the request writes one long.
        unsafe { self.ptrace(PTRACE_GETEVENTMSG, 0, &raw mut child as usize) }
            .ok()
            .map(|()| Tracee(child as i32))
    }

    fn syscall_info(self) -> Result<SyscallInfo, Errno> {
        let mut info = MaybeUninit::<SyscallInfo>::zeroed();
        // SAFETY: the request writes at most the size that it is given, and any bits make valid integers.
        unsafe {
            self.ptrace(PTRACE_GET_SYSCALL_INFO, size_of::<SyscallInfo>(), info.as_mut_ptr() as usize)?;
            Ok(info.assume_init())
        }
    }

    pub fn call(self) -> Result<Call, Errno> {
        let info = self.syscall_info()?;
        Ok(match info.architecture {
            ARCHITECTURE => calls::decode(info.number, &info.arguments),
            _ => Call::Unseen("made system calls for another architecture"),
        })
    }

    pub fn result(self) -> Result<(), Errno> {
        match self.syscall_info()?.number.cast_signed() {
            failure @ -4095..0 => Err(Errno::from_raw(-failure as i32)),
            _ => Ok(()),
        }
    }

    /// Up to `length` bytes: fewer if its memory ends there.
    pub fn read(self, address: u64, length: usize) -> Result<Vec<u8>, Errno> {
        let mut bytes = Vec::<u8>::with_capacity(length);
        let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let theirs = libc::iovec { iov_base: address as *mut _, iov_len: length };
        // SAFETY: the call fills in as many bytes as it returns, and no more than there is room for.
        unsafe {
            bytes.set_len(Errno::result(libc::process_vm_readv(self.0, &ours, 1, &theirs, 1, 0))? as usize)
        };
        Ok(bytes)
    }

    /// Absolute, and not yet resolved. EFAULT or EBADF mean that the call itself will fail.
    pub fn path(self, At { directory, address }: At) -> Result<Vec<u8>, Errno> {
        let text = |length| {
            let mut bytes = self.read(address, length)?;
            bytes.truncate(bytes.find_byte(0).ok_or(Errno::EFAULT)?);
            Ok(bytes)
        };
        let path = text(SHORT_PATH_BYTES).or_else(|_: Errno| text(libc::PATH_MAX as usize))?;
        self.absolute(directory, path)
    }

    pub fn absolute(self, directory: i32, path: Vec<u8>) -> Result<Vec<u8>, Errno> {
        if path.starts_with(b"/") {
            return Ok(path);
        }
        let link = if directory == libc::AT_FDCWD {
            format!("/proc/{}/cwd", self.0)
        } else {
            self.descriptor(directory)
        };
        let start = fs::read_link(link).map_err(errno_of)?.into_os_string().into_vec();
        if !start.starts_with(b"/") {
            return Err(Errno::EBADF);
        }
        Ok(if path.is_empty() { start } else { [&start[..], &path].join(&b'/') })
    }

    pub fn descriptor(self, number: i32) -> String {
        format!("/proc/{}/fd/{number}", self.0)
    }

    /// The files that the kernel has mapped for a new program: itself, and its loader.
    pub fn mapped_files(self) -> Result<Vec<Vec<u8>>, Errno> {
        let maps = fs::read(format!("/proc/{}/maps", self.0)).map_err(errno_of)?;
        let paths = maps.lines().filter_map(|line| Some(line[line.find_byte(b'/')?..].to_vec()));
        let mut paths: Vec<_> = paths.filter(|path| !path.ends_with(b" (deleted)")).collect();
        paths.dedup();
        Ok(paths)
    }

    pub fn is_didrun(self) -> bool {
        self.name() == "didrun"
    }

    pub fn name(self) -> String {
        let name = fs::read(format!("/proc/{}/comm", self.0)).unwrap_or_else(|_| b"a program".into());
        name.trim_ascii_end().to_str_lossy().into_owned()
    }
}

fn errno_of(error: io::Error) -> Errno {
    match error.kind() {
        io::ErrorKind::NotFound => Errno::EBADF,
        _ => Errno::from_raw(error.raw_os_error().unwrap_or(0)),
    }
}
