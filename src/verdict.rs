//! From checks and a status to a state, and from a state to an exit code. Nothing here has effects.

use crate::formats::TestRun;
use crate::outcome::{Outcome, State};
use crate::process::signal_number;

/// An outcome, with what reports and records need beyond it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub outcome: Outcome,
    /// The result behind `outcome.tests`.
    pub reported: Option<TestRun>,
    /// The number that a baseline holds: the tests executed, or else the count.
    pub count: Option<f64>,
    /// A background process still holds the command's output open.
    pub left_behind: bool,
}

impl Verdict {
    /// Some of the result came out of another tool's cache, so it says nothing sure of this code.
    pub fn is_replayed(&self) -> bool {
        self.reported.as_ref().is_some_and(|reported| !reported.replayed.is_empty())
    }
}

pub const EXIT_FAILED: i64 = 1;
pub const EXIT_NO_VERDICT: i64 = 2;
pub const EXIT_DID_NOT_RUN: i64 = 3;
pub const EXIT_WRONG_FAILURE: i64 = 4;
pub const CODE_TIMED_OUT: i64 = 124;

pub fn code_for_signal(signal: i32) -> i64 {
    128 + i64::from(signal)
}

/// `failed_otherwise` is a failure that the status does not show: one that the runner reported, or
/// output that was lost.
pub fn has_failed(outcome: &Outcome, failed_otherwise: bool) -> bool {
    outcome.code != 0 || outcome.killed || outcome.interrupted.is_some() || failed_otherwise
}

pub fn state(outcome: &Outcome, failed: bool) -> State {
    if outcome.checks.is_empty() || !outcome.checks.iter().all(|check| check.satisfied) {
        State::DidNotRun
    } else if !failed {
        State::RanAndPassed
    } else if outcome.expected_failure.as_ref().is_none_or(|expected| expected.satisfied) {
        State::RanAndFailed
    } else {
        State::RanAndFailedWrongly
    }
}

/// Whether didrun means something of its own by this exit code.
pub fn is_reserved(code: i64) -> bool {
    matches!(code, EXIT_NO_VERDICT | EXIT_DID_NOT_RUN | EXIT_WRONG_FAILURE)
}

pub fn exit_code_for_interrupt(signal_name: &str) -> i64 {
    signal_number(signal_name).map_or(EXIT_FAILED, code_for_signal)
}

pub fn exit_code(outcome: &Outcome) -> i64 {
    if let Some(signal) = &outcome.interrupted {
        return exit_code_for_interrupt(signal);
    }
    match outcome.state {
        State::DidNotRun => EXIT_DID_NOT_RUN,
        State::RanAndPassed => 0,
        State::RanAndFailedWrongly => EXIT_WRONG_FAILURE,
        State::RanAndFailed if outcome.code == 0 || is_reserved(outcome.code) => EXIT_FAILED,
        State::RanAndFailed => outcome.code,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_one_sign_of_failure_is_enough() {
        let clean = Outcome::default;
        assert!(!has_failed(&clean(), false) && has_failed(&clean(), true));
        for outcome in [
            Outcome { code: 1, ..clean() },
            Outcome { killed: true, ..clean() },
            Outcome { interrupted: Some("SIGINT".into()), ..clean() },
        ] {
            assert!(has_failed(&outcome, false), "{outcome:?}");
        }
    }

    #[test]
    fn no_checks_are_no_evidence() {
        assert_eq!(state(&Outcome::default(), false), State::DidNotRun);
    }

    #[test]
    fn an_interrupt_decides_the_exit_code_whatever_the_state() {
        let passed_but = |signal: &str| {
            exit_code(&Outcome {
                state: State::RanAndPassed,
                interrupted: Some(signal.into()),
                ..Outcome::default()
            })
        };
        assert_eq!(["SIGINT", "SIGTERM", "unheard of"].map(passed_but), [130, 143, EXIT_FAILED]);
    }
}
