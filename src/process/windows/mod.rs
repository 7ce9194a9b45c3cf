//! The Windows back end.

mod job;
mod pipe;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use windows_sys::Win32::System::Threading::CREATE_SUSPENDED;

pub(super) use job::Tree;
pub(super) use pipe::{InputPipe, Pipe};

use super::{Spawned, Wiring};
use crate::spec::{Input, Spec};
use crate::stream::Stream;

pub(super) const DEFAULT_PATH: &str = "";
pub(super) const SHELL: &str = "cmd /c";

/// The command's own directory is searched first, as cmd.exe does.
pub(super) fn program_directories(search_path: &OsStr, directory: &Path) -> Vec<PathBuf> {
    let listed = std::env::split_paths(search_path).map(|entry| directory.join(entry));
    std::iter::once(directory.to_owned()).chain(listed).collect()
}

/// Windows does not say in which directory another process works.
pub fn other_writers_in(_: &Path) -> Vec<super::Writer> {
    Vec::new()
}

pub(super) fn spawn(spec: &Spec, program: &Path, _: Wiring) -> io::Result<Spawned> {
    if spec.tty {
        return Err(io::Error::new(io::ErrorKind::Unsupported, "--tty is not available on Windows"));
    }
    // Given the path of a .cmd file, std runs it through cmd.exe and quotes the arguments for that.
    let mut command = Command::new(program);
    command.args(&spec.command[1..]).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.stdin(match spec.input {
        Input::Empty => Stdio::null(),
        Input::Inherit => Stdio::inherit(),
        Input::Bytes(_) => Stdio::piped(),
    });
    if let Some(cwd) = &spec.cwd {
        command.current_dir(cwd);
    }
    if let Some(env) = &spec.env {
        command.env_clear().envs(env.iter().cloned());
    }
    // Suspended, so that it is in the job before it can start anything.
    let mut child = command.creation_flags(CREATE_SUSPENDED).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let tree = Tree::adopt(child)?;
    let (stdout, stderr) = stdout.zip(stderr).ok_or(io::ErrorKind::BrokenPipe)?;
    Ok(Spawned { tree, stdin: stdin.map(InputPipe), outputs: [Pipe::new(stdout)?, Pipe::new(stderr)?] })
}

pub(super) fn is_shortage(_: &io::Error) -> bool {
    false
}

/// Windows has no small limit on handles.
pub fn room_for_commands() -> usize {
    usize::MAX
}

/// Windows error numbers have no errno names.
pub fn error_name(_: &io::Error) -> Option<String> {
    None
}

#[derive(Clone, Copy)]
pub(super) struct OwnStream(Stream);

impl OwnStream {
    pub fn new(stream: Stream) -> OwnStream {
        OwnStream(stream)
    }

    pub fn is_same_as(&self, _: &OwnStream) -> bool {
        use io::IsTerminal;
        io::stdout().is_terminal() && io::stderr().is_terminal()
    }

    /// Windows has no `/dev/stdout`.
    pub fn is_at(&self, _: &Path) -> bool {
        false
    }

    pub fn write_without_waiting(&self, _: &[u8]) -> io::Result<usize> {
        Ok(0)
    }

    pub fn write_all(&self, bytes: &[u8]) -> io::Result<()> {
        match self.0 {
            Stream::Stdout => write_to(io::stdout().lock(), bytes),
            Stream::Stderr => write_to(io::stderr().lock(), bytes),
        }
    }
}

fn write_to(mut stream: impl Write + std::os::windows::io::AsHandle, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match stream.write(bytes) {
            Ok(written) => bytes = &bytes[written..],
            // std shows a console UTF-8 alone. Anything else goes to it raw, in its code page, as it would bare.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return std::fs::File::from(stream.as_handle().try_clone_to_owned()?).write_all(bytes);
            }
            Err(error) => return Err(error),
        }
    }
    stream.flush()
}

/// The console modes of stdin and stdout, to put back after a command that did not.
pub struct SavedTerminal(Vec<(u32, u32)>);

impl SavedTerminal {
    pub fn save() -> SavedTerminal {
        use windows_sys::Win32::System::Console::*;
        let mode_of = |device| {
            let mut mode = 0;
            // SAFETY: the call fails cleanly on a handle that is no console.
            (unsafe { GetConsoleMode(GetStdHandle(device), &mut mode) } != 0).then_some((device, mode))
        };
        SavedTerminal([STD_INPUT_HANDLE, STD_OUTPUT_HANDLE].into_iter().filter_map(mode_of).collect())
    }

    pub fn restore(&self, ended_abruptly: bool) {
        use windows_sys::Win32::System::Console::{GetStdHandle, SetConsoleMode};
        for &(device, mode) in self.0.iter().filter(|_| ended_abruptly) {
            // SAFETY: as in `save`.
            unsafe { SetConsoleMode(GetStdHandle(device), mode) };
        }
    }
}
