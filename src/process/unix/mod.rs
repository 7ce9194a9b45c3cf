//! The Unix back end.

mod launch;
mod lifeline;
mod mark;
mod own_stream;
mod pipe;
mod spawn;
mod table;
mod terminal;
mod tree;
mod wait;
mod writers;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit};

pub(super) use own_stream::OwnStream;
pub(super) use pipe::{InputPipe, Pipe};
pub(super) use spawn::spawn;
pub use terminal::SavedTerminal;
pub(super) use tree::{Tree, reap_orphans};
pub use writers::other_writers_in;

pub(super) const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
pub(super) const SHELL: &str = "sh -c";

/// Relative entries of a PATH, the empty one included, start from the command's directory.
pub(super) fn program_directories(search_path: &OsStr, directory: &Path) -> Vec<PathBuf> {
    std::env::split_paths(search_path).map(|entry| directory.join(entry)).collect()
}

/// The system has no room for another process or descriptor just now.
pub(super) fn is_shortage(error: &io::Error) -> bool {
    matches!(error.raw_os_error().map(Errno::from_raw), Some(Errno::EMFILE | Errno::ENFILE | Errno::EAGAIN))
}

/// How many commands can run at once, and still leave descriptors for their reports and for stopping them.
pub fn room_for_commands() -> usize {
    const FOR_EACH: usize = 8;
    const SPARE: usize = 12;
    let limit = getrlimit(Resource::RLIMIT_NOFILE)
        .map_or(usize::MAX, |(soft, _)| soft.try_into().unwrap_or(usize::MAX));
    let open = std::fs::read_dir("/dev/fd").map_or(0, Iterator::count);
    (limit.saturating_sub(open + SPARE) / FOR_EACH).max(1)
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
