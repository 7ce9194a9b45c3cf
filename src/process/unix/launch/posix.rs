//! By posix_spawn, on macOS.

use std::io;
use std::os::fd::AsRawFd;

use nix::errno::Errno;
use nix::libc;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawn};
use nix::sys::signal::{SigSet, Signal};
use nix::unistd::Pid;

use super::super::tree::Grouping;
use super::{Launch, MAY_STAY_IGNORED};

const POSIX_SPAWN_SETSID: libc::c_int = 0x400;

unsafe extern "C" {
    fn posix_spawn_file_actions_addchdir_np(_: *mut PosixSpawnFileActions, _: *const libc::c_char) -> i32;
}

pub fn launch(launch: &Launch) -> io::Result<Pid> {
    let mut actions = PosixSpawnFileActions::init()?;
    for (target, source) in (0..).zip(launch.descriptors) {
        source.map_or(Ok(()), |source| actions.add_dup2(source.as_raw_fd(), target))?;
    }
    if let Some(directory) = launch.directory {
        // SAFETY: nix's type is a transparent wrapper of the C one, and the call copies the path.
        if let number @ 1.. =
            unsafe { posix_spawn_file_actions_addchdir_np(&mut actions, directory.as_ptr()) }
        {
            return Err(Errno::from_raw(number).into());
        }
    }
    let mut to_reset = SigSet::all();
    MAY_STAY_IGNORED
        .into_iter()
        .chain([Signal::SIGKILL, Signal::SIGSTOP])
        .for_each(|kept| to_reset.remove(kept));
    let placement = match launch.grouping {
        Grouping::Shared => PosixSpawnFlags::empty(),
        Grouping::OwnGroup => PosixSpawnFlags::POSIX_SPAWN_SETPGROUP,
        Grouping::OwnSession => PosixSpawnFlags::from_bits_retain(POSIX_SPAWN_SETSID),
    };
    let mut attributes = PosixSpawnAttr::init()?;
    attributes.set_sigmask(&SigSet::empty())?;
    attributes.set_sigdefault(&to_reset)?;
    attributes.set_flags(
        PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF | PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK | placement,
    )?;
    let pid = posix_spawn(&*launch.program, &actions, &attributes, &launch.arguments, launch.environment)?;
    launch.lifeline.attach(launch.grouping.target(pid.as_raw()));
    Ok(pid)
}
