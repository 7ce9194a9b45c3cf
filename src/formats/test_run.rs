//! What a runner reported, whatever the format.

use std::time::SystemTime;

use super::{CaseStatus, Cases};
use crate::parts::{Parts, Tally};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestRun {
    /// A runner's name, `tap` or `junit`. Several runners in one output are joined with `+`.
    pub runner: String,
    pub tally: Tally,
    /// Their tallies add up to no more than `tally`. What is left over belongs to no named part.
    pub parts: Parts,
    /// Workspace tasks and tox environments that showed no runner, or were skipped.
    pub tasks_without_tests: Vec<String>,
    /// The tasks, packages or reports whose result came out of a cache, and so from an earlier run.
    pub replayed: Vec<String>,
    /// The latest moment that a report's own timestamps can mean.
    pub dated_no_later_than: Option<SystemTime>,
    /// Tests that passed only on a retry. They count among those that passed.
    pub retried: u64,
    /// Failures that are not tests: a file that did not load, a broken hook, a total that claims one.
    pub errors: u64,
    /// Why the result is incomplete, as in "the plan says 5 tests but 3 were reported".
    pub cut_short: Option<String>,
    /// Why the numbers say less than they seem to, and what to do about it.
    pub weakness: Option<String>,
    /// The runner's own figure.
    pub duration_ms: Option<f64>,
    /// Empty unless the reader was asked to keep them.
    pub cases: Cases,
}

impl TestRun {
    pub fn shows_failure(&self) -> bool {
        self.tally.failed > 0 || self.errors > 0
    }

    /// Adds another run to this one. A runner's name and a date are not summed, and stay as they are.
    pub fn absorb(&mut self, mut other: TestRun) {
        self.tally += other.tally;
        self.parts.extend(other.parts);
        self.tasks_without_tests.append(&mut other.tasks_without_tests);
        self.replayed.append(&mut other.replayed);
        self.retried = self.retried.saturating_add(other.retried);
        self.errors = self.errors.saturating_add(other.errors);
        self.cut_short = self.cut_short.take().or(other.cut_short);
        self.weakness = self.weakness.take().or(other.weakness);
        self.duration_ms = self.duration_ms.into_iter().chain(other.duration_ms).reduce(|a, b| a + b);
        self.cases.extend(other.cases.iter());
    }
}

impl From<CaseStatus> for Tally {
    #[inline]
    fn from(status: CaseStatus) -> Self {
        let mut tally = Self::default();
        tally.record(status);
        tally
    }
}

impl Tally {
    /// For a summary that gives a total and no count of passes.
    pub(super) fn out_of(all: u64, failed: u64, skipped: u64) -> Self {
        Self { passed: all.saturating_sub(failed).saturating_sub(skipped), failed, skipped, todo: 0 }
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
