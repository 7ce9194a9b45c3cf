//! Starts the command with posix_spawn.
//!
//! std's `Command` cannot reset SIGXFSZ, which Node and Python ignore, or start a session, without
//! a full fork, and that takes 50 times as long in a host with a large heap.

use std::ffi::{CString, OsStr, OsString};
use std::io::{self, IsTerminal};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::libc;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawn};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::stat::Mode;
use nix::unistd::Pid;

use super::pipe::{InputPipe, Pipe};
use super::terminal;
use super::tree::{Grouping, Tree};
use crate::process::{Spawned, program};
use crate::spec::{Evidence, Input, Spec};

#[cfg(target_os = "linux")]
const POSIX_SPAWN_SETSID: libc::c_int = libc::POSIX_SPAWN_SETSID as libc::c_int;
#[cfg(target_os = "macos")]
const POSIX_SPAWN_SETSID: libc::c_int = 0x400;

pub fn spawn(spec: &Spec, program: &Path) -> io::Result<Spawned> {
    // Without pipe2, another thread's spawn could inherit our pipes before they are marked close-on-exec.
    #[cfg(not(target_os = "linux"))]
    let _alone = {
        static SPAWNING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        crate::process::control::lock(&SPAWNING)
    };
    let open = if spec.tty { terminal::open_pty } else { open_pipe };
    let ((stdout, their_stdout), (stderr, their_stderr)) = (open()?, open()?);
    let mut actions = PosixSpawnFileActions::init()?;
    let input = matches!(spec.input, Input::Bytes(_)).then(open_pipe).transpose()?;
    match (&input, &spec.input) {
        (Some((theirs, _)), _) => actions.add_dup2(theirs.as_raw_fd(), 0)?,
        (None, Input::Empty) => actions.add_open(0, "/dev/null", OFlag::O_RDONLY, Mode::empty())?,
        (None, _) => {}
    }
    actions.add_dup2(their_stdout.as_raw_fd(), 1)?;
    actions.add_dup2(if shares_one_pty(spec) { &their_stdout } else { &their_stderr }.as_raw_fd(), 2)?;

    // All that can fail comes before the spawn, so that a failure leaves nothing running.
    let grouping = Grouping::for_input(&spec.input);
    let unborn = Tree::prepare(grouping, spec, [&stdout, &stderr])?;
    let (_their_stdin, stdin) = input.unzip();
    let stdin = stdin.map(InputPipe::new).transpose()?;
    let outputs = [Pipe::new(stdout)?, Pipe::new(stderr)?];
    let leader = launch(spec, program, actions, grouping)?;
    Ok(Spawned { tree: unborn(leader), stdin, outputs })
}

/// A tool that redraws on both streams needs them to reach the screen in exactly the order it wrote them.
fn shares_one_pty(spec: &Spec) -> bool {
    spec.tty
        && spec.capture.is_none()
        && !spec.evidence.iter().any(Evidence::reads_one_stream)
        && io::stdout().is_terminal()
        && io::stderr().is_terminal()
}

fn open_pipe() -> io::Result<(OwnedFd, OwnedFd)> {
    io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))
}

fn launch(
    spec: &Spec,
    found: &Path,
    mut actions: PosixSpawnFileActions,
    grouping: Grouping,
) -> io::Result<Pid> {
    // A script is told the path that it was started by, so keep it as typed where that still leads there.
    let typed = Path::new(&spec.command[0]);
    let program =
        if spec.cwd.is_none() && typed.as_os_str().as_bytes().contains(&b'/') { typed } else { found };
    let mut variables = spec.env.clone().unwrap_or_else(|| std::env::vars_os().collect());
    // A pager would wait for keys on the pseudo-terminal, where none are typed.
    for pager in ["PAGER", "GIT_PAGER"].into_iter().filter(|_| spec.tty) {
        variables.retain(|(name, _)| name != pager);
        variables.push((pager.into(), "cat".into()));
    }
    let environment =
        c_strings(variables.into_iter().map(|(name, value)| [name, value].join(OsStr::new("="))))?;
    let attributes = attributes(grouping)?;
    let start = |program: &Path, prefix: &[&OsStr], skipped: usize, actions: &PosixSpawnFileActions| {
        let arguments = prefix.iter().map(OsString::from).chain(spec.command[skipped..].iter().cloned());
        io::Result::Ok(posix_spawn(program, actions, &attributes, &c_strings(arguments)?, &environment)?)
    };
    let shell = Path::new("/bin/sh");
    if let Some(cwd) = &spec.cwd
        && !add_chdir(&mut actions, cwd)?
    {
        let prefix = ["sh".as_ref(), "-c".as_ref(), r#"cd "$0" && exec "$@""#.as_ref()];
        let cwd = std::path::absolute(cwd)?;
        return start(shell, &[&prefix[..], &[cwd.as_os_str(), found.as_os_str()]].concat(), 1, &actions);
    }
    match start(program, &[], 0, &actions) {
        // As in a shell, an executable text file with no #! line is a shell script.
        Err(error)
            if error.raw_os_error() == Some(libc::ENOEXEC)
                && program::first_line(found).is_ok_and(|line| !line.contains(&0)) =>
        {
            start(shell, &["sh".as_ref(), program.as_os_str()], 1, &actions)
        }
        started => started,
    }
}

fn c_strings(texts: impl Iterator<Item = OsString>) -> io::Result<Vec<CString>> {
    texts.map(|text| Ok(CString::new(text.into_encoded_bytes())?)).collect()
}

fn attributes(grouping: Grouping) -> io::Result<PosixSpawnAttr> {
    let mut attributes = PosixSpawnAttr::init()?;
    attributes.set_sigmask(&SigSet::empty())?;
    attributes.set_sigdefault(&signals_to_reset())?;
    let signals = PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF | PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK;
    let mut set = |placement| attributes.set_flags(signals | placement);
    let own_group = PosixSpawnFlags::POSIX_SPAWN_SETPGROUP;
    match grouping {
        Grouping::Shared => set(PosixSpawnFlags::empty()),
        Grouping::OwnGroup => set(own_group),
        // glibc knows the flag from 2.26.
        Grouping::OwnSession => {
            set(PosixSpawnFlags::from_bits_retain(POSIX_SPAWN_SETSID)).or_else(|_| set(own_group))
        }
    }?;
    Ok(attributes)
}

/// All but those that `nohup` and shells ignore on purpose. A handler of ours is reset by exec anyway.
fn signals_to_reset() -> SigSet {
    use Signal::*;
    // SAFETY: a sigset_t is a plain bit set. sigfillset would leave out glibc's two private signals,
    // which its posix_spawn then sets to be ignored in the child.
    let mut signals = unsafe {
        let mut all = std::mem::MaybeUninit::<libc::sigset_t>::uninit();
        all.as_mut_ptr().write_bytes(0xff, 1);
        SigSet::from_sigset_t_unchecked(all.assume_init())
    };
    for kept in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU, SIGKILL, SIGSTOP] {
        signals.remove(kept);
    }
    signals
}

/// False where the C library has no such action: glibc before 2.29.
fn add_chdir(actions: &mut PosixSpawnFileActions, directory: &Path) -> io::Result<bool> {
    type AddChdir = unsafe extern "C" fn(*mut PosixSpawnFileActions, *const libc::c_char) -> libc::c_int;
    // SAFETY: the symbol, where it exists, has this signature, and null becomes None.
    #[cfg(not(target_env = "musl"))]
    let add: Option<AddChdir> = unsafe {
        std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"posix_spawn_file_actions_addchdir_np".as_ptr()))
    };
    // A static musl has no dlsym, and always has the action.
    #[cfg(target_env = "musl")]
    let add: Option<AddChdir> = {
        unsafe extern "C" {
            fn posix_spawn_file_actions_addchdir_np(
                _: *mut PosixSpawnFileActions,
                _: *const libc::c_char,
            ) -> i32;
        }
        Some(posix_spawn_file_actions_addchdir_np)
    };
    let Some(add) = add else { return Ok(false) };
    let directory = CString::new(directory.as_os_str().as_bytes())?;
    // SAFETY: nix's type is a transparent wrapper of the C one, and the call copies the path.
    match unsafe { add(actions, directory.as_ptr()) } {
        0 => Ok(true),
        number => Err(Errno::from_raw(number).into()),
    }
}
