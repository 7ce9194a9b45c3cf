//! Spawns a command, pumps its output and stops it. Nothing outside this module knows the platform.

mod control;
mod lifetime;
mod program;
mod pump;
mod sink;
mod supervise;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
use windows as platform;

pub use control::{Control, Interrupt};
pub use platform::{SavedTerminal, error_name, other_writers_in, room_for_commands};
pub use program::resolve;
pub use pump::Observer;
pub use sink::{Sink, own_stream_at};
pub use supervise::{Ending, READER_PATIENCE, execute};

/// The same number on every platform.
const SIGTERM: i32 = 15;

#[derive(Clone, Copy, Debug)]
pub enum Exit {
    Code(i64),
    Signal(i32),
}

/// A process, with the bytes that it has written to files so far.
pub struct Writer {
    pub pid: i32,
    pub name: String,
    pub bytes: u64,
}

/// What the caller has decided about a run, beyond its spec.
#[derive(Clone, Copy)]
pub struct Wiring<'a> {
    /// Nothing needs to tell stdout from stderr.
    pub may_merge_streams: bool,
    pub tracer: Option<&'a crate::trace::Tracer>,
}

/// What each platform's `spawn` gives back.
struct Spawned {
    tree: platform::Tree,
    stdin: Option<platform::InputPipe>,
    outputs: [platform::Pipe; 2],
}
