//! The reports that CI reads. They take one result at a time, so a session's size does not matter.

use std::fs::File;
use std::io::{self, BufWriter, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use super::console::Console;
use super::destination;
use crate::each::{FileOutcome, FileResult};
use crate::error::Error;
use crate::paths::{located, repository_root};
use crate::render::{github, junit};

/// GitHub drops a step summary of more than 1 MiB.
const SUMMARY_ROWS: usize = 200;
pub const SPOOLED_IN_MEMORY_BYTES: usize = 4 << 20;

pub struct Reporters {
    junit: Option<JunitReport>,
    in_actions: bool,
    rows: Vec<String>,
}

/// The totals come first in the document, so the suites wait.
struct JunitReport {
    path: PathBuf,
    suites: BufWriter<SpooledTempFile>,
    totals: junit::CaseCounts,
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
    Error::io(format!("write the report {}", path.display()))
}

/// Makes an earlier report of ours say that there is no verdict, so that it cannot outlive an error or a kill.
pub fn void_earlier_report(path: &Path) -> Result<(), Error> {
    let mut start = [0; junit::START.len()];
    let is_ours = destination::is_replaceable(path)
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == junit::START.as_bytes();
    if !is_ours {
        return Ok(());
    }
    let message = Some("didrun did not reach a verdict".into());
    let (mut totals, mut suites) = (junit::CaseCounts::default(), Vec::new());
    junit::suites(
        &FileResult { file: "didrun".into(), message, ..FileResult::default() },
        &mut totals,
        &mut suites,
    )
    // In place: that needs no room and no right to the directory, and half a report is not green either.
    .and_then(|()| {
        std::fs::write(path, [junit::opening(totals).as_bytes(), &suites, junit::CLOSING.as_bytes()].concat())
    })
    .map_err(cannot_write(path))
}

impl Reporters {
    pub fn new(junit_path: Option<&Path>) -> Result<Reporters, Error> {
        let junit = junit_path.map(|path| {
            if path.is_dir() {
                return Err(cannot_write(path)(io::ErrorKind::IsADirectory.into()));
            }
            let suites = BufWriter::new(SpooledTempFile::new(SPOOLED_IN_MEMORY_BYTES));
            Ok(JunitReport { path: path.to_owned(), suites, totals: junit::CaseCounts::default() })
        });
        let in_actions = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        Ok(Reporters { junit: junit.transpose()?, in_actions, rows: Vec::new() })
    }

    pub fn are_wanted(&self) -> bool {
        self.junit.is_some() || self.in_actions
    }

    /// With no `command`, the result is that of one file.
    pub async fn add(
        &mut self,
        result: &FileResult,
        verdict: &str,
        command: Option<&[String]>,
        console: &Console,
    ) -> Result<(), Error> {
        if let Some(JunitReport { path, suites, totals }) = &mut self.junit {
            junit::suites(result, totals, suites).map_err(cannot_spool(path))?;
        }
        if self.in_actions && !matches!(result.outcome, FileOutcome::Passed | FileOutcome::NotStarted) {
            let path = command.is_none().then(|| from_repository_root(result.file.as_ref())).flatten();
            console.stderr(&github::annotation(result, verdict, path.as_deref())).await;
            self.rows.extend((self.rows.len() < SUMMARY_ROWS).then(|| github::row(command, result, verdict)));
        }
        Ok(())
    }

    /// The error that ended the work is reported to CI too. It comes back as it went in.
    pub async fn or_report<T>(
        &mut self,
        attempt: Result<T, Error>,
        words: &[String],
        console: &Console,
    ) -> Result<T, Error> {
        if let Err(error) = &attempt {
            let result = FileResult {
                file: words.join(" "),
                message: Some(error.to_string()),
                ..FileResult::default()
            };
            if self.add(&result, "no verdict", Some(words), console).await.is_ok() {
                let _ = self.finish(&[], console).await;
            }
        }
        attempt
    }

    pub async fn finish(&mut self, closing_lines: &[String], console: &Console) -> Result<(), Error> {
        let rows = std::mem::take(&mut self.rows);
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|_| !rows.is_empty()) {
            let closing: String = closing_lines.iter().map(|line| format!("\n{line}\n")).collect();
            let table = [github::TABLE_HEAD, &rows.concat(), &closing].concat();
            let written = File::options()
                .append(true)
                .create(true)
                .open(path)
                .and_then(|mut f| f.write_all(table.as_bytes()));
            // Nobody asked for the summary, so it cannot be what fails the step.
            if let Err(error) = written {
                console.stderr(&format!("didrun: cannot write the step summary: {error}\n")).await;
            }
        }
        let Some(JunitReport { path, suites, totals }) = self.junit.take() else { return Ok(()) };
        let rewound = || {
            let mut suites = suites.into_inner()?;
            suites.rewind().map(|()| suites)
        };
        let report = Cursor::new(junit::opening(totals))
            .chain(rewound().map_err(cannot_spool(&path))?)
            .chain(junit::CLOSING.as_bytes());
        destination::write(&path, report, console).await.map_err(|error| match error {
            Error::Io { source, .. } => cannot_write(&path)(source),
            other => other,
        })
    }
}

fn cannot_spool(path: &Path) -> impl FnOnce(io::Error) -> Error + use<'_> {
    move |source| {
        let doing = format!(
            "keep the report {} in the temporary directory {}",
            path.display(),
            std::env::temp_dir().display()
        );
        Error::Io { doing, source }
    }
}

/// GitHub finds an annotation's file only by its path from there.
fn from_repository_root(file: &Path) -> Option<PathBuf> {
    let here = Path::new(".");
    let root = repository_root(here).or_else(|| std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from));
    let root = located(here, &root.unwrap_or_default());
    located(here, file).strip_prefix(root).ok().map(Path::to_owned)
}
