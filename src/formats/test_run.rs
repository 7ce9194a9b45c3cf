//! What a runner reported, whatever the format.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub passed: u64,
    pub failed: u64,
    /// Skipped, ignored, disabled or filtered out.
    pub skipped: u64,
    pub todo: u64,
}

impl Tally {
    pub fn executed(self) -> u64 {
        self.passed.saturating_add(self.failed)
    }

    pub fn not_executed(self) -> u64 {
        self.skipped.saturating_add(self.todo)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.passed = self.passed.saturating_add(other.passed);
        self.failed = self.failed.saturating_add(other.failed);
        self.skipped = self.skipped.saturating_add(other.skipped);
        self.todo = self.todo.saturating_add(other.todo);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestRun {
    /// A runner's name, `tap` or `junit`. Several runners in one output are joined with `+`.
    pub runner: String,
    pub tally: Tally,
    /// Failures that are not tests: a file that did not load, a broken hook, a total that claims one.
    pub errors: u64,
    /// Why the result is incomplete, as in "the plan says 5 tests but 3 were reported".
    pub cut_short: Option<String>,
    /// Why the numbers say less than they seem to, and what to do about it.
    pub weakness: Option<String>,
    /// The runner's own figure.
    pub duration_ms: Option<f64>,
    /// Empty unless the reader was asked to keep them.
    pub cases: Vec<Case>,
}

impl TestRun {
    pub fn shows_failure(&self) -> bool {
        self.tally.failed > 0 || self.errors > 0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    /// The enclosing suites, outermost first.
    pub suites: Vec<String>,
    pub name: String,
    pub status: CaseStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// `file:line`, with a column where the format gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CaseStatus {
    Passed,
    Failed,
    Skipped,
    Todo,
}

impl Tally {
    /// For a summary that gives a total and no count of passes.
    pub(super) fn out_of(all: u64, failed: u64, skipped: u64) -> Self {
        Self { passed: all.saturating_sub(failed).saturating_sub(skipped), failed, skipped, todo: 0 }
    }

    pub(super) fn total(self) -> u64 {
        self.executed().saturating_add(self.not_executed())
    }

    pub(super) fn record(&mut self, status: CaseStatus) {
        self.add(status, 1);
    }

    pub(super) fn add(&mut self, status: CaseStatus, tests: u64) {
        let count = match status {
            CaseStatus::Passed => &mut self.passed,
            CaseStatus::Failed => &mut self.failed,
            CaseStatus::Skipped => &mut self.skipped,
            CaseStatus::Todo => &mut self.todo,
        };
        *count = count.saturating_add(tests);
    }
}
