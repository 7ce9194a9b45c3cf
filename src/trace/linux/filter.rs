//! The seccomp filter. Every call that it does not name runs at full speed.

use nix::errno::Errno;
use nix::libc::{
    self, BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter,
};

use super::calls::{self, NEWEST_KNOWN};

/// AUDIT_ARCH_X86_64 or AUDIT_ARCH_AARCH64. On another processor every call counts as one that we cannot decode.
pub const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };

/// Offsets in `struct seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;

const fn low_half_of_argument(index: u32) -> u32 {
    16 + 8 * index
}

pub struct Filter(Vec<sock_filter>);

fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

/// Skips `yes` instructions if the test holds, and `no` if not.
fn test(kind: u32, value: u32, yes: u8, no: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | kind | BPF_K) as u16, jt: yes, jf: no, k: value }
}

fn answer(action: u32) -> sock_filter {
    sock_filter { code: (BPF_RET | BPF_K) as u16, jt: 0, jf: 0, k: action }
}

impl Filter {
    pub fn new() -> Filter {
        let (stop, allow) = (answer(libc::SECCOMP_RET_TRACE), answer(libc::SECCOMP_RET_ALLOW));
        let mut program = vec![load(ARCH), test(BPF_JEQ, ARCHITECTURE, 1, 0), stop, load(NUMBER)];
        let mut on = |number: libc::c_long, then: &[sock_filter]| {
            program.push(test(BPF_JEQ, number as u32, 0, then.len() as u8));
            program.extend(then);
        };
        // File access through a ring is unseen. Without one, programs fall back on plain calls.
        on(libc::SYS_io_uring_setup, &[answer(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32)]);
        // This is how `fstat` is spelled now, and the descriptor's file was seen when it was opened.
        let unless_fstat = |flags| {
            let is_empty = test(BPF_JSET, libc::AT_EMPTY_PATH as u32, 0, 3);
            let is_cwd = test(BPF_JEQ, libc::AT_FDCWD as u32, 1, 0);
            [load(low_half_of_argument(flags)), is_empty, load(low_half_of_argument(0)), is_cwd, allow, stop]
        };
        for number in calls::numbers() {
            match number {
                libc::SYS_statx => on(number, &unless_fstat(2)),
                libc::SYS_newfstatat => on(number, &unless_fstat(3)),
                libc::SYS_clone => {
                    on(
                        number,
                        &[
                            load(low_half_of_argument(0)),
                            test(BPF_JSET, libc::CLONE_UNTRACED as u32, 0, 1),
                            stop,
                            allow,
                        ],
                    );
                }
                _ => on(number, &[stop]),
            }
        }
        program.extend([test(BPF_JGT, NEWEST_KNOWN, 0, 1), stop, allow]);
        Filter(program)
    }

    /// It makes system calls and nothing else.
    pub fn install(&self) -> Result<(), Errno> {
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // SAFETY: the kernel only reads the program. Without SPEC_ALLOW, older kernels slow the command down
        // with a guard against speculation that it would not have bare.
        let set = || unsafe {
            let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW);
            Errno::result(libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program)).map(drop)
        };
        match set() {
            // Only an administrator may filter a process that could still gain rights.
            Err(Errno::EACCES) => nix::sys::prctl::set_no_new_privs().and_then(|()| set()),
            done => done,
        }
    }
}
