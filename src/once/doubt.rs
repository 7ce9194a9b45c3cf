//! Everything that keeps `once` from knowing whether this code passed. Each costs a run and nothing more.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Doubt {
    #[error("not in a git repository")]
    NoRepository,
    #[error("git failed: {0}")]
    Git(String),
    #[error("git ignores this directory, so the key would miss its files")]
    IgnoredDirectory,
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error(
        "symlinks such as {link} lead to over {limit} files; list it under digest.exclude in didrun.yaml"
    )]
    TooManyLinkedFiles { link: String, limit: usize },
    #[error("the key would cover no file")]
    NoFiles,
    #[error("didrun.yaml: {0}")]
    Config(String),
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
    #[error("interrupted")]
    Interrupted,
}

impl Doubt {
    pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Doubt {
        move |cause| Doubt::Unreadable { path: path.to_owned(), cause }
    }

    pub(super) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Doubt {
        move |cause| Doubt::Unwritable { path: path.to_owned(), cause }
    }
}
