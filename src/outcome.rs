//! What a run came to. This is the result object of `--json` and of both APIs.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::parts::Parts;
use crate::signal::Signal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    DidNotRun,
    RanAndPassed,
    RanAndFailed,
    RanAndFailedWrongly,
}

/// Why a run has its state. Of those that apply, the first is the cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Interrupted,
    Timeout,
    /// didrun could not pass the output on.
    OutputLost,
    /// A signal that didrun did not send ended the command.
    Signal,
    /// `--tests` recognised no runner in the output.
    UnknownRunner,
    /// Test evidence was asked for, and no complete, valid result came back.
    NoResult,
    #[default]
    MissingEvidence,
    /// The runner's result shows no failure, and the command still exited with one.
    ExitAfterPass,
    WrongFailure,
    /// The runner reported a failure, whatever the command returned.
    TestsFailed,
    ExitCode,
    Passed,
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Outcome {
    pub command: Vec<String>,
    pub state: State,
    pub cause: Cause,
    pub ok: bool,
    /// The command's own status: 128+n after a signal, 124 after a timeout.
    pub code: i64,
    /// The signal that ended the command.
    pub signal: Option<Signal>,
    /// It outlived the timeout.
    pub killed: bool,
    pub duration_ms: u64,
    pub stdout: String,
    pub stderr: String,
    pub truncated: bool,
    pub checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Tests>,
    #[serde(skip_serializing_if = "Parts::is_empty")]
    pub parts: Parts,
    /// The tasks, packages or reports whose result came out of another tool's cache.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replayed: Vec<String>,
    /// The tests that passed only on a retry.
    #[serde(skip_serializing_if = "is_zero")]
    pub retried: u64,
    /// Whether a failure was the expected one. Present only when one was named and the command failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_failure: Option<Check>,
    /// The signal by which the run was told to stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interrupted: Option<Signal>,
    /// Whatever else the reader of the report should know, as sentences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    /// What was looked for.
    pub name: String,
    pub satisfied: bool,
    /// What was found.
    pub detail: String,
    /// It can hold although no work was done.
    pub weak: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tests {
    pub runner: String,
    pub passed: u64,
    pub failed: u64,
    /// Todo included.
    pub skipped: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
