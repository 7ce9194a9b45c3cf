//! Everything that keeps `once` from knowing whether this code passed. Each costs a run and nothing more.

use std::io;
use std::path::{Path, PathBuf};

use crate::paths::Unreadable;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CannotSkip {
    #[error("not in a git repository")]
    NoRepository,
    #[error("git failed: {0}")]
    Git(String),
    #[error("git ignores this directory, so the key would miss its files")]
    IgnoredDirectory,
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: String },
    #[error("{path} {excess}; list it under digest.exclude in didrun.yaml if no check reads it")]
    TooLarge { path: String, excess: String },
    #[error("the key would cover no file")]
    NoFiles,
    #[error("didrun.yaml: {0}")]
    Config(String),
    #[error("`{command}` failed: {cause}")]
    CommandFailed { command: String, cause: String },
    #[error("${0} shows that a coverage tool is measuring this run")]
    Coverage(String),
    #[error("{0}")]
    Unkeyable(String),
    #[error("{0} is corrupt")]
    Corrupt(&'static str),
    #[error("{what} is from a newer didrun (format {version})")]
    NewerFormat { what: &'static str, version: u64 },
    #[error("the shared store cannot be used: {0}")]
    BadBackend(String),
    #[error("the shared store refused {0}")]
    Refused(String),
    #[error("the shared store {0}")]
    Store(String),
    #[error("the shared store is too slow: no answer in {0:.0}s")]
    SlowStore(f64),
    #[error("interrupted")]
    Interrupted,
}

impl CannotSkip {
    pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> CannotSkip {
        move |cause| CannotSkip::Unreadable { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(super) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> CannotSkip {
        move |cause| CannotSkip::Unwritable { path: path.to_owned(), cause: cause.to_string() }
    }
}

impl From<Unreadable> for CannotSkip {
    fn from(Unreadable { path, cause }: Unreadable) -> CannotSkip {
        CannotSkip::unreadable(&path)(cause)
    }
}
