//! The outcome of each file, and of the session.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use crate::error::Error;
use crate::formats::{Case, Tally};
use crate::outcome::{Check, Outcome, State};
use crate::verdict::Verdict;
use crate::verdict::{self, EXIT_DID_NOT_RUN, EXIT_FAILED, EXIT_NO_VERDICT, EXIT_WRONG_FAILURE};

/// From best to worst. A session's outcome is the worst of its files'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileOutcome {
    Passed,
    /// `--fail-fast` or an interrupt came first, and either of those is worse.
    NotStarted,
    Failed,
    FailedWrongly,
    DidNotRun,
    Timeout,
    ProtocolFailure,
    #[default]
    InfrastructureFailure,
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Discover,
    Spawn,
    Crash,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileResult {
    pub file: String,
    pub outcome: FileOutcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    /// What broke, where the checks do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// `None` if the command never ran to an end.
    #[serde(flatten, deserialize_with = "if_present")]
    pub result: Option<Outcome>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner_duration_ms: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Summary {
    pub outcome: FileOutcome,
    pub ok: bool,
    pub program: String,
    pub jobs: usize,
    pub duration_ms: u64,
    pub totals: Totals,
    /// The baseline, which holds the sum over all files.
    pub checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interrupted: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub files: BTreeMap<FileOutcome, u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestTotals>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TestTotals {
    pub passed: u64,
    pub failed: u64,
    pub todo: u64,
    pub skipped: u64,
}

/// A whole session in memory, as the APIs return it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    #[serde(flatten)]
    pub summary: Summary,
    pub files: Vec<FileResult>,
}

/// Every field of an outcome has a default, so a flattened one is "there" even when none of them is.
fn if_present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Outcome>, D::Error> {
    Outcome::deserialize(from).map(|outcome| Some(outcome).filter(|outcome| !outcome.command.is_empty()))
}

impl fmt::Display for FileOutcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

impl FileResult {
    pub fn broken(file: String, stage: Stage, message: String) -> FileResult {
        let outcome = FileOutcome::InfrastructureFailure;
        FileResult { file, outcome, stage: Some(stage), message: Some(message), ..FileResult::default() }
    }

    pub fn of_error(file: String, error: &Error) -> FileResult {
        let (outcome, message) = match error {
            Error::Interrupted => (FileOutcome::NotStarted, None),
            Error::Limit(limit) => (FileOutcome::ProtocolFailure, Some(limit.clone())),
            _ => return FileResult::broken(file, Stage::Spawn, error.to_string()),
        };
        FileResult { file, outcome, message, ..FileResult::default() }
    }

    pub fn of_run(file: String, Verdict { outcome: result, reported, .. }: Verdict) -> FileResult {
        let result_missing = result.cause == crate::outcome::Cause::NoResult;
        let all_green = reported.as_ref().is_some_and(|reported| !reported.shows_failure());
        let plain = |outcome| FileResult { outcome, ..FileResult::default() };
        let crash = |message| FileResult::broken(String::new(), Stage::Crash, message);
        let judged = match (&result.signal, result.state) {
            _ if result.interrupted.is_some() => plain(FileOutcome::Interrupted),
            _ if result.killed => plain(FileOutcome::Timeout),
            (Some(signal), _) => crash(format!("it was killed by {signal}")),
            _ if result_missing => plain(FileOutcome::ProtocolFailure),
            (_, State::DidNotRun) => plain(FileOutcome::DidNotRun),
            (_, State::RanAndPassed) => plain(FileOutcome::Passed),
            _ if all_green => crash(format!("it exited {} after a result with no failure", result.code)),
            (_, State::RanAndFailed) => plain(FileOutcome::Failed),
            (_, State::RanAndFailedWrongly) => plain(FileOutcome::FailedWrongly),
        };
        let (cases, runner_duration_ms) =
            reported.map(|run| (run.cases, run.duration_ms)).unwrap_or_default();
        FileResult { file, result: Some(result), cases, runner_duration_ms, ..judged }
    }
}

impl Totals {
    pub(super) fn add_tests(&mut self, tally: Tally) {
        let TestTotals { passed, failed, todo, skipped } = self.tests.unwrap_or_default();
        let mut sum = Tally { passed, failed, todo, skipped };
        sum += tally;
        let Tally { passed, failed, todo, skipped } = sum;
        self.tests = Some(TestTotals { passed, failed, todo, skipped });
    }
}

impl Summary {
    pub(super) fn conclude(&mut self) {
        let eroded = self.checks.iter().any(|check| !check.satisfied).then_some(FileOutcome::DidNotRun);
        let interrupted = self.interrupted.as_ref().map(|_| FileOutcome::Interrupted);
        self.outcome =
            self.totals.files.keys().copied().chain(eroded).chain(interrupted).max().unwrap_or_default();
        self.ok = self.outcome == FileOutcome::Passed;
    }

    pub fn exit_code(&self) -> i64 {
        match (&self.interrupted, self.outcome) {
            (Some(signal), _) => verdict::exit_code_for_interrupt(signal),
            (_, FileOutcome::Passed) => 0,
            (_, FileOutcome::Failed) => EXIT_FAILED,
            (_, FileOutcome::FailedWrongly) => EXIT_WRONG_FAILURE,
            (_, FileOutcome::DidNotRun) => EXIT_DID_NOT_RUN,
            _ => EXIT_NO_VERDICT,
        }
    }
}
