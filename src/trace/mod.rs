//! What a command's process tree really touched in the file system. Only Linux can tell.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::file_status::Status;
use crate::os_text::{self, OsText};

/// Why a run could not be traced. It completes "cannot trace the command: ...".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("cannot trace the command: {0}")]
pub struct Untraceable(pub String);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Sorted by path, with each path once. Nothing under `/proc`, `/sys` or `/dev` but `/dev/shm`.
    pub accesses: Vec<Access>,
    /// What may have shaped the result without being seen, each as a clause: "it talked to ...".
    pub blind_spots: Vec<String>,
    /// What cannot work under a tracer and was tried, each as a clause. The result may differ from a bare run's.
    pub hindrances: Vec<String>,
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
