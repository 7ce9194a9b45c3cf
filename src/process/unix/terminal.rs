//! Our controlling terminal, and the pseudo-terminals of `--tty`.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::libc;
use nix::pty::{Winsize, openpty};
use nix::sys::termios::{OutputFlags, SetArg, Termios, tcgetattr, tcsetattr};
use nix::unistd::{getpgrp, tcgetpgrp};

const SIZE_WITHOUT_TERMINAL: Winsize = Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };

pub fn controlling() -> Option<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open("/dev/tty").ok()
}

/// Our end, and the command's.
pub fn open_pty() -> io::Result<(OwnedFd, OwnedFd)> {
    let pty = openpty(&size(), None)?;
    for end in [&pty.master, &pty.slave] {
        fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
    }
    // Otherwise every \n would gain a \r, and a second one on the real terminal.
    let mut settings = tcgetattr(&pty.slave)?;
    settings.output_flags.remove(OutputFlags::OPOST);
    tcsetattr(&pty.slave, SetArg::TCSANOW, &settings)?;
    Ok((pty.master, pty.slave))
}

pub fn copy_size_to(pty: &OwnedFd) {
    // SAFETY: TIOCSWINSZ reads one winsize.
    unsafe { libc::ioctl(pty.as_raw_fd(), libc::TIOCSWINSZ, &size()) };
}

fn size() -> Winsize {
    let size_of = |descriptor| {
        let mut size = SIZE_WITHOUT_TERMINAL;
        // SAFETY: TIOCGWINSZ writes one winsize.
        (unsafe { libc::ioctl(descriptor, libc::TIOCGWINSZ, &mut size) } == 0 && size.ws_col > 0)
            .then_some(size)
    };
    [1, 2, 0].into_iter().find_map(size_of).unwrap_or(SIZE_WITHOUT_TERMINAL)
}

/// The settings of our terminal, to put back after a command that did not.
pub struct SavedTerminal(Option<(File, Termios)>);

impl SavedTerminal {
    pub fn save() -> SavedTerminal {
        let terminal = controlling().filter(is_foreground);
        SavedTerminal(terminal.and_then(|terminal| tcgetattr(&terminal).ok().map(|saved| (terminal, saved))))
    }

    /// In a pipeline, a change may be a pager's and still in use. There it is undone only after a
    /// command that had no chance to clean up.
    pub fn restore(&self, ended_abruptly: bool) {
        if let Some((terminal, saved)) = &self.0
            && (ended_abruptly || io::stdout().is_terminal())
            && is_foreground(terminal)
            && tcgetattr(terminal).is_ok_and(|now| now != *saved)
        {
            let _ = tcsetattr(terminal, SetArg::TCSANOW, saved);
        }
    }
}

fn is_foreground(terminal: &impl AsFd) -> bool {
    tcgetpgrp(terminal) == Ok(getpgrp())
}
