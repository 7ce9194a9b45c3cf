//! Finds the program to run, and says why when it cannot be run.

use std::ffi::OsStr;
use std::io::{self, BufRead, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::platform;
use crate::error::Error;
use crate::spec::Spec;

/// The absolute path of the command's program, by the command's own PATH and directory.
pub fn resolve(spec: &Spec) -> Result<PathBuf, Error> {
    let program = spec.command.first().filter(|program| !program.is_empty());
    let program = program.ok_or_else(|| Error::invalid("there is no command to run"))?;
    let directory = working_directory(spec).map_err(|source| {
        let cause = format!("its working directory '{}' {}", spec.directory().display(), problem(&source));
        failure(spec, cause, source)
    })?;
    let search_path = spec.variable("PATH").unwrap_or_else(|| platform::DEFAULT_PATH.into());
    let search_path = platform::program_directories(&search_path, &directory);
    which::which_in(program, std::env::join_paths(&search_path).ok(), &directory)
        .map_err(|_| not_runnable(spec, program, &directory, &search_path))
}

fn working_directory(spec: &Spec) -> io::Result<PathBuf> {
    match &spec.cwd {
        // Our own directory may have been deleted; programs on the PATH still run there.
        None => Ok(std::env::current_dir().unwrap_or_else(|_| ".".into())),
        Some(cwd) if cwd.metadata()?.is_dir() => std::path::absolute(cwd),
        Some(_) => Err(ErrorKind::NotADirectory.into()),
    }
}

fn problem(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "does not exist".into(),
        ErrorKind::NotADirectory => "is not a directory".into(),
        _ => format!("cannot be entered: {error}"),
    }
}

fn not_runnable(spec: &Spec, program: &OsStr, directory: &Path, search_path: &[PathBuf]) -> Error {
    let is_path = Path::new(program).components().count() > 1;
    let places = if is_path { &[directory.to_owned()][..] } else { search_path };
    let shown = program.to_string_lossy();
    let (cause, kind) = match places.iter().map(|place| place.join(program)).find(|path| path.exists()) {
        Some(path) if path.is_dir() => {
            ("it is a directory, not executable".into(), ErrorKind::PermissionDenied)
        }
        Some(path) => (format!("{} is not executable", path.display()), ErrorKind::PermissionDenied),
        None if shown.contains('=') && spec.command.len() > 1 => {
            (format!("not found. To set a variable, put env before it: env {shown} ..."), ErrorKind::NotFound)
        }
        None if shown.contains([' ', '|', ';', '&', '<', '>']) => (
            format!(
                "not found. It looks like a shell line, and didrun runs no shell: \
                 give each word as an argument, or write {} '{}'",
                platform::SHELL,
                shown.replace('\'', r"'\''"),
            ),
            ErrorKind::NotFound,
        ),
        None => (if is_path { "not found" } else { "not found on the PATH" }.into(), ErrorKind::NotFound),
    };
    failure(spec, cause, kind.into())
}

/// For a program that was found at `path` and still did not start.
pub(super) fn did_not_start(spec: &Spec, path: &Path, source: io::Error) -> Error {
    let cause = match (source.kind(), interpreter(path)) {
        (ErrorKind::NotFound, Some(name)) if name.ends_with('\r') => {
            "its interpreter was not found, because its #! line ends in CRLF".into()
        }
        (ErrorKind::NotFound, Some(name)) => format!("its interpreter {name} was not found"),
        (ErrorKind::NotFound, None) => "its interpreter (the dynamic loader) was not found".into(),
        _ => source.to_string(),
    };
    failure(spec, cause, source)
}

pub(super) fn first_line(path: &Path) -> io::Result<Vec<u8>> {
    let mut lines = io::BufReader::new(std::fs::File::open(path)?.take(256)).split(b'\n');
    lines.next().unwrap_or(Ok(Vec::new()))
}

fn interpreter(path: &Path) -> Option<String> {
    let line = first_line(path).ok()?;
    let line = String::from_utf8_lossy(line.strip_prefix(b"#!")?);
    line.split([' ', '\t']).find(|word| !word.is_empty()).map(str::to_owned)
}

fn failure(spec: &Spec, cause: String, source: io::Error) -> Error {
    Error::Spawn { program: spec.command[0].to_string_lossy().into_owned(), cause, source }
}
