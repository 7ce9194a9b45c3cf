//! The system calls that the tracer looks at, and what each means.

use std::fs::File;
use std::os::fd::AsRawFd;

use nix::errno::Errno;
use nix::libc::{self, AT_FDCWD, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW, c_long};

/// The last call of Linux 6.17. A later one may take a path, for all we know.
pub const NEWEST_KNOWN: u32 = 469;
/// In place of a directory's descriptor, it marks an `openat` as a [`InnerRequest`].
const ASKING: i32 = -0x6469_6472;

pub type Arguments = [u64; 6];

/// A path in the caller's memory, and the directory that it starts from.
#[derive(Clone, Copy)]
pub struct At {
    pub directory: i32,
    pub address: u64,
}

#[derive(Clone, Copy)]
pub enum Call {
    Open(At, i32),
    /// Its flags are in memory.
    OpenHow(At, u64),
    On(At, Action),
    Rename {
        from: At,
        to: At,
        flags: u32,
    },
    Link {
        from: At,
        to: At,
        follows: bool,
    },
    Socket(SocketCall),
    Debug,
    Unseen(&'static str),
    Ask(InnerRequest, i32),
    Harmless,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Look { follows: bool },
    Change { follows: bool },
    Execute,
    Create,
    Remove,
}

/// These matter only once their result is known.
#[derive(Clone, Copy)]
pub enum SocketCall {
    Connect {
        socket: i32,
        address: u64,
        length: u64,
    },
    Bind {
        address: u64,
        length: u64,
    },
    /// How a server learns the port that it was given.
    Name {
        address: u64,
    },
}

/// What a didrun inside the traced tree asks of our tracer.
#[derive(Clone, Copy)]
pub enum InnerRequest {
    /// Keep a trace of its own for the calling process and its descendants.
    Begin,
    Report,
}

impl InnerRequest {
    /// The call itself fails. What counts is that the tracer has written to `answers` meanwhile.
    pub fn ask(self, answers: &File) -> Result<(), Errno> {
        let [asking, question, file] = [ASKING, self as i32, answers.as_raw_fd()].map(c_long::from);
        // SAFETY: the kernel refuses a null path.
        unsafe { libc::syscall(libc::SYS_openat, asking, std::ptr::null::<u8>(), question, file) };
        if nix::sys::stat::fstat(answers)?.st_size > 0 { Ok(()) } else { Err(Errno::EPERM) }
    }
}

fn here(address: u64) -> At {
    At { directory: AT_FDCWD, address }
}

/// From the descriptor at `first`, and the path after it.
fn at(arguments: &Arguments, first: usize) -> At {
    At { directory: arguments[first] as i32, address: arguments[first + 1] }
}

fn follows(flags: u64) -> bool {
    flags as i32 & AT_SYMLINK_NOFOLLOW == 0
}

fn look(at: At, follows: bool) -> Call {
    Call::On(at, Action::Look { follows })
}

fn change(at: At, follows: bool) -> Call {
    Call::On(at, Action::Change { follows })
}

fn open_at(a: &Arguments) -> Call {
    match (a[0] as i32, a[2]) {
        (ASKING, 0) => Call::Ask(InnerRequest::Begin, a[3] as i32),
        (ASKING, _) => Call::Ask(InnerRequest::Report, a[3] as i32),
        (_, flags) => Call::Open(at(a, 0), flags as i32),
    }
}

fn ptrace(a: &Arguments) -> Call {
    const TRACEME_ATTACH_SEIZE: [u64; 3] = [0, 16, 0x4206];
    if TRACEME_ATTACH_SEIZE.contains(&a[0]) { Call::Debug } else { Call::Harmless }
}

fn remount(_: &Arguments) -> Call {
    Call::Unseen("changed what its paths lead to, by a mount, a chroot or a namespace")
}

type Table = &'static [(c_long, fn(&Arguments) -> Call)];

/// Calls from 424 on have the same number everywhere, and the libc crate lacks some of their names.
const COMMON: Table = &[
    (libc::SYS_openat, open_at),
    (libc::SYS_statx, |a| look(at(a, 0), follows(a[2]))),
    (libc::SYS_newfstatat, |a| look(at(a, 0), follows(a[3]))),
    (libc::SYS_readlinkat, |a| look(at(a, 0), false)),
    (libc::SYS_faccessat, |a| look(at(a, 0), true)),
    (libc::SYS_faccessat2, |a| look(at(a, 0), follows(a[3]))),
    (libc::SYS_openat2, |a| Call::OpenHow(at(a, 0), a[2])),
    (libc::SYS_execve, |a| Call::On(here(a[0]), Action::Execute)),
    (libc::SYS_execveat, |a| Call::On(at(a, 0), Action::Execute)),
    (libc::SYS_chdir, |a| look(here(a[0]), true)),
    (libc::SYS_statfs, |a| look(here(a[0]), true)),
    (libc::SYS_getxattr, |a| look(here(a[0]), true)),
    (libc::SYS_lgetxattr, |a| look(here(a[0]), false)),
    (libc::SYS_listxattr, |a| look(here(a[0]), true)),
    (libc::SYS_llistxattr, |a| look(here(a[0]), false)),
    (464, |a| look(at(a, 0), follows(a[2]))), // getxattrat
    (465, |a| look(at(a, 0), follows(a[2]))), // listxattrat
    (468, |a| look(at(a, 0), follows(a[4]))), // file_getattr
    (libc::SYS_inotify_add_watch, |a| look(here(a[1]), true)),
    (libc::SYS_name_to_handle_at, |a| look(at(a, 0), true)),
    (libc::SYS_open_tree, |a| look(at(a, 0), true)),
    (467, |a| look(at(a, 0), true)), // open_tree_attr
    (libc::SYS_truncate, |a| change(here(a[0]), true)),
    (libc::SYS_fchmodat, |a| change(at(a, 0), true)),
    (452, |a| change(at(a, 0), follows(a[3]))), // fchmodat2
    (libc::SYS_fchownat, |a| change(at(a, 0), follows(a[4]))),
    (libc::SYS_utimensat, |a| change(at(a, 0), follows(a[3]))),
    (libc::SYS_setxattr, |a| change(here(a[0]), true)),
    (libc::SYS_lsetxattr, |a| change(here(a[0]), false)),
    (libc::SYS_removexattr, |a| change(here(a[0]), true)),
    (libc::SYS_lremovexattr, |a| change(here(a[0]), false)),
    (463, |a| change(at(a, 0), follows(a[2]))), // setxattrat
    (466, |a| change(at(a, 0), follows(a[2]))), // removexattrat
    (469, |a| change(at(a, 0), follows(a[4]))), // file_setattr
    (libc::SYS_mkdirat, |a| Call::On(at(a, 0), Action::Create)),
    (libc::SYS_mknodat, |a| Call::On(at(a, 0), Action::Create)),
    (libc::SYS_symlinkat, |a| Call::On(at(a, 1), Action::Create)),
    (libc::SYS_unlinkat, |a| Call::On(at(a, 0), Action::Remove)),
    (RENAMEAT, |a| Call::Rename { from: at(a, 0), to: at(a, 2), flags: 0 }),
    (libc::SYS_renameat2, |a| Call::Rename { from: at(a, 0), to: at(a, 2), flags: a[4] as u32 }),
    (libc::SYS_linkat, |a| Call::Link {
        from: at(a, 0),
        to: at(a, 2),
        follows: a[4] as i32 & AT_SYMLINK_FOLLOW != 0,
    }),
    (libc::SYS_connect, |a| {
        Call::Socket(SocketCall::Connect { socket: a[0] as i32, address: a[1], length: a[2] })
    }),
    (libc::SYS_bind, |a| Call::Socket(SocketCall::Bind { address: a[1], length: a[2] })),
    (libc::SYS_getsockname, |a| Call::Socket(SocketCall::Name { address: a[1] })),
    (libc::SYS_ptrace, ptrace),
    // The filter stops only one that escapes the tracer, as LeakSanitizer's helper does.
    (libc::SYS_clone, |a| if a[0] as i32 & libc::CLONE_UNTRACED != 0 { Call::Debug } else { Call::Harmless }),
    (libc::SYS_mount, remount),
    (libc::SYS_umount2, remount),
    (libc::SYS_move_mount, remount),
    (libc::SYS_chroot, remount),
    (libc::SYS_pivot_root, remount),
    (libc::SYS_setns, remount),
    (libc::SYS_open_by_handle_at, |_| Call::Unseen("opened a file by its handle")),
];

const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

#[cfg(target_arch = "x86_64")]
const OLDER: Table = &[
    (libc::SYS_open, |a| Call::Open(here(a[0]), a[1] as i32)),
    (libc::SYS_creat, |a| Call::Open(here(a[0]), libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC)),
    (libc::SYS_stat, |a| look(here(a[0]), true)),
    (libc::SYS_lstat, |a| look(here(a[0]), false)),
    (libc::SYS_access, |a| look(here(a[0]), true)),
    (libc::SYS_readlink, |a| look(here(a[0]), false)),
    (libc::SYS_chmod, |a| change(here(a[0]), true)),
    (libc::SYS_chown, |a| change(here(a[0]), true)),
    (libc::SYS_lchown, |a| change(here(a[0]), false)),
    (libc::SYS_utime, |a| change(here(a[0]), true)),
    (libc::SYS_utimes, |a| change(here(a[0]), true)),
    (libc::SYS_futimesat, |a| change(at(a, 0), true)),
    (libc::SYS_mkdir, |a| Call::On(here(a[0]), Action::Create)),
    (libc::SYS_mknod, |a| Call::On(here(a[0]), Action::Create)),
    (libc::SYS_symlink, |a| Call::On(here(a[1]), Action::Create)),
    (libc::SYS_unlink, |a| Call::On(here(a[0]), Action::Remove)),
    (libc::SYS_rmdir, |a| Call::On(here(a[0]), Action::Remove)),
    (libc::SYS_rename, |a| Call::Rename { from: here(a[0]), to: here(a[1]), flags: 0 }),
    (libc::SYS_link, |a| Call::Link { from: here(a[0]), to: here(a[1]), follows: false }),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: Table = &[];

pub fn numbers() -> impl Iterator<Item = c_long> {
    COMMON.iter().chain(OLDER).map(|(number, _)| *number)
}

pub fn decode(number: u64, arguments: &Arguments) -> Call {
    match COMMON.iter().chain(OLDER).find(|(known, _)| *known as u64 == number) {
        Some((_, decode)) => decode(arguments),
        None if number > NEWEST_KNOWN.into() => Call::Unseen("made a system call that is newer than didrun"),
        // The command has a filter of its own.
        None => Call::Harmless,
    }
}
