//! The reports that CI reads. They take one result at a time, so a session's size does not matter.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::console::Console;
use crate::atomic_file;
use crate::each::{FileOutcome, FileResult};
use crate::error::Error;
use crate::render::{github, junit};

/// GitHub drops a step summary of more than 1 MiB.
const SUMMARY_ROWS: usize = 200;

pub struct Reporters {
    junit: Option<JunitReport>,
    in_actions: bool,
    rows: Vec<String>,
}

/// The totals come first in the document, so the suites wait in a scratch file.
struct JunitReport {
    path: PathBuf,
    suites: File,
    totals: junit::Counts,
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
    Error::io(format!("write the report {}", path.display()))
}

impl Reporters {
    pub fn new(junit_path: Option<&Path>) -> Result<Reporters, Error> {
        let junit = junit_path.map(|path| {
            let suites =
                if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { tempfile::tempfile() };
            let suites = suites.map_err(cannot_write(path))?;
            Ok(JunitReport { path: path.to_owned(), suites, totals: junit::Counts::default() })
        });
        let in_actions = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        Ok(Reporters { junit: junit.transpose()?, in_actions, rows: Vec::new() })
    }

    pub fn are_wanted(&self) -> bool {
        self.junit.is_some() || self.in_actions
    }

    /// `is_path` says that `result.file` names a file, and not a command.
    pub async fn add(
        &mut self,
        result: &FileResult,
        verdict: &str,
        is_path: bool,
        console: &Console,
    ) -> Result<(), Error> {
        if let Some(JunitReport { path, suites, totals }) = &mut self.junit {
            suites.write_all(junit::suite(result, totals).as_bytes()).map_err(cannot_write(path))?;
        }
        if self.in_actions && !matches!(result.outcome, FileOutcome::Passed | FileOutcome::NotStarted) {
            console.stderr(&github::annotation(result, verdict, is_path)).await;
            self.rows.extend((self.rows.len() < SUMMARY_ROWS).then(|| github::row(result, verdict)));
        }
        Ok(())
    }

    pub async fn finish(&mut self, closing_lines: &[String], console: &Console) -> Result<(), Error> {
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|_| !self.rows.is_empty()) {
            let closing: String =
                closing_lines.iter().map(|line| format!("\n{}\n", github::cell(line))).collect();
            let table = [github::TABLE_HEAD, &self.rows.concat(), &closing].concat();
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
        let Some(JunitReport { path, mut suites, totals }) = self.junit.take() else { return Ok(()) };
        atomic_file::write(&path, |report| {
            report.write_all(junit::opening(totals).as_bytes())?;
            suites.rewind()?;
            io::copy(&mut suites, report)?;
            report.write_all(junit::CLOSING.as_bytes())
        })
        .map_err(cannot_write(&path))
    }
}
