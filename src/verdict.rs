//! From what was observed to a verdict, and from a verdict to an exit code. Nothing here has effects.

use crate::error::Error;
use crate::evidence::baseline::{Floor, Measured};
use crate::evidence::{Finding, Findings};
use crate::formats::TestRun;
use crate::outcome::{Cause, Outcome, State, Tests};
use crate::trace::{Trace, Untraceable};

pub const EXIT_FAILED: i64 = 1;
pub const EXIT_NO_VERDICT: i64 = 2;
pub const EXIT_DID_NOT_RUN: i64 = 3;
pub const EXIT_WRONG_FAILURE: i64 = 4;
pub const CODE_TIMED_OUT: i64 = 124;

/// All that was seen of one run.
pub struct Observation {
    /// What ran, how it ended and what it printed. The fields that judge it are still to be filled in.
    pub seen: Outcome,
    pub findings: Findings,
    /// Some of its output could not be passed on.
    pub lost_output: bool,
    pub left_behind: bool,
    pub trace: Option<Result<Trace, Untraceable>>,
}

/// An outcome, with what reports and records need beyond it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub outcome: Outcome,
    /// The result behind `outcome.tests`. Its parts have moved to `outcome.parts`.
    pub reported: Option<TestRun>,
    /// The number that a baseline holds: the tests executed, or else the count.
    pub count: Option<f64>,
    /// A background process still holds the command's output open.
    pub left_behind: bool,
    /// `None` unless the spec or its evidence asked for one.
    pub trace: Option<Result<Trace, Untraceable>>,
}

impl Verdict {
    /// Some of the result came out of another tool's cache, so it says nothing sure of this code.
    pub fn is_replayed(&self) -> bool {
        !self.outcome.replayed.is_empty()
    }

    pub fn measured(&self) -> Measured {
        Measured::of(self.count, &self.outcome.parts)
    }
}

/// Two sources tell of the same tests, so one of them speaks for all: one that saw a failure, if any.
pub fn speaker(findings: &[Finding]) -> Option<(usize, &TestRun)> {
    let results = findings.iter().enumerate().filter_map(|(at, finding)| Some((at, finding.tests.as_ref()?)));
    results.rev().max_by_key(|(_, run)| (run.shows_failure(), run.tally.executed(), run.cases.len()))
}

pub fn totals(TestRun { runner, tally, .. }: &TestRun) -> Tests {
    Tests {
        runner: runner.clone(),
        passed: tally.passed,
        failed: tally.failed,
        skipped: tally.not_executed(),
    }
}

/// It fails only if the command failed, and the pattern for its failure could not be judged.
pub fn judge(observation: Observation, floor: Option<&Floor>) -> Result<Verdict, Error> {
    let Observation { seen: mut outcome, findings, lost_output, left_behind, trace } = observation;
    let Findings { of_evidence: mut findings, of_failure } = findings;

    let gap = findings.iter().find_map(|finding| finding.gap);
    let results = || findings.iter().filter_map(|finding| finding.tests.as_ref());
    outcome.replayed = results().flat_map(|run| run.replayed.iter().cloned()).collect();
    outcome.retried = results().map(|run| run.retried).max().unwrap_or(0);
    let mut reported = speaker(&findings).map(|(at, _)| at).and_then(|at| findings[at].tests.take());
    outcome.tests = reported.as_ref().map(totals);
    outcome.parts = reported.as_mut().map(|run| std::mem::take(&mut run.parts)).unwrap_or_default();
    let count = match &reported {
        Some(run) => Some(run.tally.executed() as f64),
        None => findings.iter().find_map(|finding| finding.count).filter(|_| gap.is_none()),
    };
    findings.extend(floor.and_then(|floor| floor.check(&Measured::of(count, &outcome.parts))));
    for Finding { check, notes, .. } in findings {
        outcome.checks.push(check);
        outcome.notes.extend(notes);
    }

    let tests_failed = reported.as_ref().is_some_and(TestRun::shows_failure);
    if tests_failed && outcome.code == 0 {
        outcome.notes.push("It exited 0 but reported failures. Does a pipe hide its status?".into());
    }
    let has_failed =
        outcome.code != 0 || outcome.killed || outcome.interrupted.is_some() || tests_failed || lost_output;
    outcome.expected_failure = of_failure.filter(|_| has_failed).transpose()?.map(|finding| finding.check);
    let has_run = !outcome.checks.is_empty() && outcome.checks.iter().all(|check| check.satisfied);
    let is_wrong = outcome.expected_failure.as_ref().is_some_and(|check| !check.satisfied);

    let causes = [
        outcome.interrupted.map(|_| Cause::Interrupted),
        outcome.killed.then_some(Cause::Timeout),
        lost_output.then_some(Cause::OutputLost),
        outcome.signal.map(|_| Cause::Signal),
        gap,
        (!has_run).then_some(Cause::MissingEvidence),
        (has_failed && reported.is_some() && !tests_failed).then_some(Cause::ExitAfterPass),
        is_wrong.then_some(Cause::WrongFailure),
        tests_failed.then_some(Cause::TestsFailed),
        has_failed.then_some(Cause::ExitCode),
    ];
    outcome.cause = causes.into_iter().flatten().next().unwrap_or(Cause::Passed);
    outcome.state = match outcome.cause {
        Cause::Passed => State::RanAndPassed,
        _ if !has_run => State::DidNotRun,
        _ if is_wrong => State::RanAndFailedWrongly,
        _ => State::RanAndFailed,
    };
    outcome.ok = outcome.cause == Cause::Passed;
    Ok(Verdict { outcome, reported, count, left_behind, trace })
}

/// Whether didrun means something of its own by this exit code.
pub fn is_reserved(code: i64) -> bool {
    matches!(code, EXIT_NO_VERDICT | EXIT_DID_NOT_RUN | EXIT_WRONG_FAILURE)
}

pub fn exit_code(outcome: &Outcome) -> i64 {
    match (outcome.interrupted, outcome.state) {
        (Some(signal), _) => signal.exit_code(),
        (_, State::DidNotRun) => EXIT_DID_NOT_RUN,
        (_, State::RanAndPassed) => 0,
        (_, State::RanAndFailedWrongly) => EXIT_WRONG_FAILURE,
        (_, State::RanAndFailed) if outcome.code == 0 || is_reserved(outcome.code) => EXIT_FAILED,
        (_, State::RanAndFailed) => outcome.code,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::Check;
    use crate::signal::Signal;

    fn judged(seen: Outcome, held: &[bool], lost_output: bool) -> (State, Cause, i64) {
        let finding = |&satisfied: &bool| Finding {
            check: Check { satisfied, ..Check::default() },
            ..Finding::default()
        };
        let findings = Findings { of_evidence: held.iter().map(finding).collect(), of_failure: None };
        let outcome =
            judge(Observation { seen, findings, lost_output, left_behind: false, trace: None }, None)
                .unwrap()
                .outcome;
        (outcome.state, outcome.cause, exit_code(&outcome))
    }

    #[test]
    fn any_one_sign_of_failure_is_enough_and_is_the_cause() {
        let clean = Outcome::default;
        assert_eq!(judged(clean(), &[true], false), (State::RanAndPassed, Cause::Passed, 0));
        assert_eq!(judged(clean(), &[true], true), (State::RanAndFailed, Cause::OutputLost, 1));
        for (seen, cause, code) in [
            (Outcome { code: 7, ..clean() }, Cause::ExitCode, 7),
            (Outcome { killed: true, ..clean() }, Cause::Timeout, 1),
            (Outcome { signal: Some(Signal(9)), code: 137, ..clean() }, Cause::Signal, 137),
            (Outcome { interrupted: Some(Signal(2)), ..clean() }, Cause::Interrupted, 130),
        ] {
            assert_eq!(judged(seen, &[true], false), (State::RanAndFailed, cause, code));
        }
    }

    #[test]
    fn no_checks_or_one_unmet_are_no_evidence() {
        for held in [&[][..], &[true, false]] {
            assert_eq!(
                judged(Outcome::default(), held, false),
                (State::DidNotRun, Cause::MissingEvidence, 3)
            );
        }
    }
}
