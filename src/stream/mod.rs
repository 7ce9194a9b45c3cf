//! From a command's raw bytes to the text that a person sees.

mod capture;
mod escapes;
mod visible;

pub use capture::Capture;
pub use visible::VisibleText;

/// One of the command's two output streams. The discriminant indexes per-stream arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    pub const BOTH: [Stream; 2] = [Stream::Stdout, Stream::Stderr];

    pub fn name(self) -> &'static str {
        match self {
            Stream::Stdout => "stdout",
            Stream::Stderr => "stderr",
        }
    }
}
