//! The outcome of each file, and of the session.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use crate::error::Error;
use crate::formats::Cases;
use crate::outcome::{Cause, Check, Outcome, State};
use crate::parts::{Parts, Tally};
use crate::signal::Signal;
use crate::verdict::{EXIT_DID_NOT_RUN, EXIT_FAILED, EXIT_NO_VERDICT, EXIT_WRONG_FAILURE, Verdict};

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
    /// The files that its evidence names could not be read, or there are none.
    Evidence,
    Crash,
}

impl From<Cause> for FileOutcome {
    fn from(cause: Cause) -> FileOutcome {
        match cause {
            Cause::Passed => FileOutcome::Passed,
            Cause::TestsFailed | Cause::ExitCode | Cause::OutputLost => FileOutcome::Failed,
            Cause::WrongFailure => FileOutcome::FailedWrongly,
            Cause::MissingEvidence => FileOutcome::DidNotRun,
            Cause::Timeout => FileOutcome::Timeout,
            Cause::NoResult | Cause::UnknownRunner => FileOutcome::ProtocolFailure,
            Cause::Signal | Cause::ExitAfterPass => FileOutcome::InfrastructureFailure,
            Cause::Interrupted => FileOutcome::Interrupted,
        }
    }
}

/// A single run has only the four states, in its reports too.
impl From<State> for FileOutcome {
    fn from(state: State) -> FileOutcome {
        match state {
            State::RanAndPassed => FileOutcome::Passed,
            State::RanAndFailed => FileOutcome::Failed,
            State::RanAndFailedWrongly => FileOutcome::FailedWrongly,
            State::DidNotRun => FileOutcome::DidNotRun,
        }
    }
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
    #[serde(default, skip_serializing_if = "Cases::is_empty")]
    pub cases: Cases,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner_duration_ms: Option<f64>,
    /// Its stdout is TAP, which `cases` already tells.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stdout_is_tap: bool,
    /// Under `--once`: the result is that of an earlier pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    /// Why it was skipped, or why it was not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What keeps it from being skipped as it should be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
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
    /// One for each file that gave a result.
    #[serde(skip_serializing_if = "Parts::is_empty")]
    pub parts: Parts,
    /// What holds for the session as a whole: the cap on skipped tests, and the baseline.
    pub checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interrupted: Option<Signal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub files: BTreeMap<FileOutcome, u64>,
    /// Of those that passed.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub skipped_files: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Tally>,
}

/// A whole session in memory, as the APIs return it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    #[serde(flatten)]
    pub summary: Summary,
    pub files: Vec<FileResult>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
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
            Error::Unreadable(_) | Error::NoFiles(_) => {
                return FileResult::broken(file, Stage::Evidence, error.to_string());
            }
            _ => return FileResult::broken(file, Stage::Spawn, error.to_string()),
        };
        FileResult { file, outcome, message, ..FileResult::default() }
    }

    pub fn of_job(file: String, verdict: Verdict) -> FileResult {
        let Outcome { cause, signal, code, .. } = verdict.outcome;
        let crash = match cause {
            Cause::Signal => signal.map(|signal| format!("it was killed by {signal}")),
            Cause::ExitAfterPass => Some(format!("it exited {code} after a result with no failure")),
            _ => None,
        };
        let stage = crash.as_ref().map(|_| Stage::Crash);
        FileResult {
            outcome: cause.into(),
            stage,
            message: crash,
            ..FileResult::of_single_run(file, verdict)
        }
    }

    pub fn of_single_run(file: String, Verdict { outcome: result, reported, .. }: Verdict) -> FileResult {
        let (cases, runner_duration_ms) =
            reported.map(|run| (run.cases, run.duration_ms)).unwrap_or_default();
        let outcome = result.state.into();
        FileResult { file, outcome, result: Some(result), cases, runner_duration_ms, ..FileResult::default() }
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
            (Some(signal), _) => signal.exit_code(),
            (_, FileOutcome::Passed) => 0,
            (_, FileOutcome::Failed) => EXIT_FAILED,
            (_, FileOutcome::FailedWrongly) => EXIT_WRONG_FAILURE,
            (_, FileOutcome::DidNotRun) => EXIT_DID_NOT_RUN,
            _ => EXIT_NO_VERDICT,
        }
    }
}
