//! Why nothing could be measured. A verdict, however bad, is never an error.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller's mistake, found before anything was spawned.
    #[error("{0}")]
    Invalid(String),
    /// The globs of some evidence name nothing.
    #[error("{0}")]
    NoFiles(String),
    #[error(
        "give at least one evidence predicate: with none, all that could be reported is the exit code, \
         and that cannot show whether anything ran"
    )]
    NoEvidence,
    #[error("cannot run '{program}': {cause}")]
    Spawn { program: String, cause: String, source: io::Error },
    /// The output or a file was beyond a stated limit, so any verdict would be a guess.
    #[error("{0}")]
    Limit(String),
    #[error("cannot {doing}: {source}")]
    Io { doing: String, source: io::Error },
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error(transparent)]
    Untraceable(#[from] Untraceable),
    /// A stop was requested while no command was running.
    #[error("interrupted")]
    Interrupted,
    /// A callback of the embedding program failed. That program holds the exception.
    #[error("a callback failed")]
    Callback,
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Error {
        Error::Invalid(message.into())
    }

    /// For `map_err`. `doing` completes "cannot ...".
    pub fn io(doing: impl Into<String>) -> impl FnOnce(io::Error) -> Error {
        |source| Error::Io { doing: doing.into(), source }
    }
}

/// What could not be seen must not be taken for absent.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl Unreadable {
    /// `None` for what is not there.
    pub fn unless_missing<T>(path: &Path, read: io::Result<T>) -> Result<Option<T>, Unreadable> {
        use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
        match read {
            Ok(value) => Ok(Some(value)),
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename) => Ok(None),
            Err(cause) if crate::file_status::is_link_cycle(&cause) => Ok(None),
            Err(cause) => Err(Unreadable { path: path.to_owned(), cause }),
        }
    }
}

/// Why a run could not be traced.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("cannot trace the command: {0}")]
pub struct Untraceable(pub String);
