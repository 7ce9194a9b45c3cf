//! What a run came to. This is the result object of `--json` and of both APIs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    DidNotRun,
    RanAndPassed,
    RanAndFailed,
    RanAndFailedWrongly,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Outcome {
    pub command: Vec<String>,
    pub state: State,
    pub ok: bool,
    /// The command's own status: 128+n after a signal, 124 after a timeout.
    pub code: i64,
    /// The signal that ended the command.
    pub signal: Option<String>,
    /// It outlived the timeout.
    pub killed: bool,
    pub duration_ms: u64,
    pub stdout: String,
    pub stderr: String,
    pub truncated: bool,
    pub checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Tests>,
    /// Whether a failure was the expected one. Present only when one was named and the command failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_failure: Option<Check>,
    /// The signal by which the run was told to stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interrupted: Option<String>,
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
