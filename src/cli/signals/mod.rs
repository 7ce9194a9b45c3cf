//! Turns the signals that didrun receives into requests on a [`Control`](crate::process::Control).

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::{Signals, end_by};
#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::{Signals, end_by};
