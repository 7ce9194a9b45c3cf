//! What a command's process tree really touched in the file system. Only Linux can tell.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod unsupported;

use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
pub use linux::Tracer;
use serde::{Deserialize, Serialize};
#[cfg(not(target_os = "linux"))]
pub use unsupported::Tracer;

pub use crate::error::Untraceable;
use crate::file_status::Status;
use crate::os_text::{self, OsText};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Sorted by path, with each path once. Nothing under `/proc`, `/sys` or `/dev` but `/dev/shm`.
    pub accesses: Vec<Access>,
    /// What may have shaped the result without being seen, each as a clause: "it talked to ...".
    pub blind_spots: Vec<String>,
    /// What cannot work under a tracer and was tried, each as a clause. The result may differ from a bare run's.
    pub hindrances: Vec<String>,
    /// The old and new paths of directories that the tree renamed and had not made. What was in them is then read under other paths.
    pub moved_directories: Vec<OsText>,
}

impl Trace {
    pub fn access(&self, path: &Path) -> Option<&Access> {
        let found = self.accesses.binary_search_by(|access| access.path.as_os_str().cmp(path.as_os_str()));
        found.ok().map(|at| &self.accesses[at])
    }
}

/// All that the tree did to one path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// Absolute, with no link among its parents. Each link on the way is an access of its own, and so is the
    /// first missing component of a path that was not there.
    #[serde(with = "os_text")]
    pub path: PathBuf,
    /// As the tree first found it, without following a link. [`Status::ABSENT`] if it was not there.
    pub found: Status,
    /// The tree looked at it before it had put its own in its place, so the result may depend on `found`.
    pub is_input: bool,
    /// A file that was opened for reading, or executed.
    pub was_opened: bool,
    /// The tree tried to create, change, rename or remove it.
    pub was_written: bool,
    /// A directory's names, sorted, as they were when the tree first opened it for reading.
    pub listing: Option<Vec<OsText>>,
}
