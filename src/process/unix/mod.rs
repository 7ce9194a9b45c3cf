//! The Unix back end.

mod lifeline;
mod own_stream;
mod pipe;
mod spawn;
mod table;
mod terminal;
mod tree;
mod wait;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::signal::Signal;

pub(super) use own_stream::OwnStream;
pub(super) use pipe::{InputPipe, Pipe};
pub(super) use spawn::spawn;
pub use terminal::SavedTerminal;
pub(super) use tree::Tree;

pub(super) const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
pub(super) const SHELL: &str = "sh -c";

/// Relative entries of a PATH, the empty one included, start from the command's directory.
pub(super) fn program_directories(search_path: &OsStr, directory: &Path) -> Vec<PathBuf> {
    std::env::split_paths(search_path).map(|entry| directory.join(entry)).collect()
}

pub fn signal_name(signal: i32) -> String {
    Signal::try_from(signal).map_or_else(|_| format!("SIG{signal}"), |signal| signal.as_str().into())
}

pub fn signal_number(name: &str) -> Option<i32> {
    name.parse::<Signal>().ok().map(|signal| signal as i32)
}

/// As in `EMFILE`, for an error that came from the system.
pub fn error_name(error: &io::Error) -> Option<String> {
    error.raw_os_error().map(|number| format!("{:?}", Errno::from_raw(number)))
}

/// Runs a shell script that outlives this call, in its own process group and as no child of ours.
/// `input` is its descriptor 3.
fn detach(script: &str, input: std::os::fd::OwnedFd) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(format!("exec 3<&0; {{ {script}; }} &")).env_clear().env("PATH", DEFAULT_PATH);
    shell.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).current_dir("/").process_group(0);
    shell.status().map(drop)
}
