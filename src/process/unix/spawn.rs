//! Makes the command's pipes, and starts it.

use std::borrow::Cow;
use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::libc;
use nix::unistd::Pid;

use super::launch::{Launch, launch};
use super::pipe::{InputPipe, Pipe};
use super::terminal;
use super::tree::{Grouping, Seed};
use crate::process::{Spawned, Wiring, program};
use crate::spec::{Input, Spec};

pub fn spawn(spec: &Spec, program: &Path, wiring: Wiring) -> io::Result<Spawned> {
    // Without pipe2, another thread's spawn could inherit our pipes before they are marked close-on-exec.
    #[cfg(not(target_os = "linux"))]
    let _alone = {
        static SPAWNING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        crate::process::control::lock(&SPAWNING)
    };
    // Opened first, so that in a host with no stdin no later descriptor is 0, and overwritten.
    let (their_stdin, stdin) = match spec.input {
        Input::Bytes(_) => open_pipe().map(|(theirs, ours)| (Some(theirs), Some(ours)))?,
        Input::Empty => (Some(File::open("/dev/null")?.into()), None),
        Input::Inherit => (None, None),
    };
    let open = if spec.tty { terminal::open_pty } else { open_pipe };
    let ((stdout, their_stdout), (stderr, their_stderr)) = (open()?, open()?);
    // A tool that redraws on both streams needs them to reach the screen in exactly the order it wrote them.
    let shares_one_pty =
        spec.tty && wiring.may_merge_streams && io::stdout().is_terminal() && io::stderr().is_terminal();
    let their_stderr = if shares_one_pty { &their_stdout } else { &their_stderr };
    let descriptors =
        [their_stdin.as_ref(), Some(&their_stdout), Some(their_stderr)].map(|end| end.map(AsFd::as_fd));

    // All that can fail comes before the spawn, so that a failure leaves nothing running.
    let seed = Seed::new(Grouping::for_input(&spec.input), spec, [&stdout, &stderr])?;
    let stdin = stdin.map(InputPipe::new).transpose()?;
    let outputs = [Pipe::new(stdout)?, Pipe::new(stderr)?];
    let leader = start(spec, program, descriptors, &seed, wiring)?;
    Ok(Spawned { tree: seed.grow(leader), stdin, outputs })
}

fn open_pipe() -> io::Result<(OwnedFd, OwnedFd)> {
    io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))
}

fn start(
    spec: &Spec,
    found: &Path,
    descriptors: [Option<BorrowedFd>; 3],
    seed: &Seed,
    wiring: Wiring,
) -> io::Result<Pid> {
    // A script is told the path that it was started by, so keep it as typed where that still leads there.
    let typed = Path::new(&spec.command[0]);
    let program =
        if spec.cwd.is_none() && typed.as_os_str().as_bytes().contains(&b'/') { typed } else { found };
    let variables = spec.env.as_deref().map_or_else(|| std::env::vars_os().collect(), Cow::Borrowed);
    // A pager would wait for keys on the pseudo-terminal, where none are typed.
    let pagers: &[&str] = if spec.tty { &["PAGER", "GIT_PAGER"] } else { &[] };
    let kept = variables.iter().filter(|(name, _)| !pagers.iter().any(|pager| name == pager));
    let pairs = kept
        .map(|(name, value)| [name.as_os_str(), value])
        .chain(pagers.iter().map(|pager| [pager, "cat"].map(OsStr::new)));
    let environment = c_strings(pairs.map(|[name, value]| {
        let mut line = OsString::with_capacity(name.len() + value.len() + "=\0".len());
        line.extend([name, "=".as_ref(), value]);
        line
    }))?;
    let directory = c_strings(spec.cwd.iter().map(OsString::from))?;
    let start = |program: &Path, first: &[&OsStr]| {
        launch(&Launch {
            program: CString::new(program.as_os_str().as_bytes())?,
            arguments: c_strings(first.iter().map(OsString::from).chain(spec.command[1..].iter().cloned()))?,
            environment: &environment,
            directory: directory.first(),
            descriptors,
            grouping: seed.grouping,
            lifeline: &seed.lifeline,
            mark: seed.mark,
            tracer: wiring.tracer,
        })
    };
    match start(program, &[&spec.command[0]]) {
        // As in a shell, an executable text file with no #! line is a shell script.
        Err(error)
            if error.raw_os_error() == Some(libc::ENOEXEC)
                && program::first_line(found).is_ok_and(|line| !line.contains(&0)) =>
        {
            start(Path::new("/bin/sh"), &["sh".as_ref(), program.as_os_str()])
        }
        started => started,
    }
}

fn c_strings(texts: impl Iterator<Item = OsString>) -> io::Result<Vec<CString>> {
    texts.map(|text| Ok(CString::new(text.into_encoded_bytes())?)).collect()
}
