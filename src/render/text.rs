//! The report of one run. Scripts read its first line and its check lines, so their form is fixed.

use super::palette::{ALARM, BAD, CAUTION, GOOD, Palette, QUIET};
use crate::outcome::{Cause, Check, Outcome, State};
use crate::verdict;
use crate::words::printable;

pub fn verdict_words(outcome: &Outcome) -> &'static str {
    match outcome.state {
        State::DidNotRun if has_shown_nothing(outcome) => {
            "DID NOT RUN — there is no evidence this command did anything"
        }
        State::DidNotRun => "DID NOT RUN — some evidence is missing",
        State::RanAndPassed => "ran, and passed",
        State::RanAndFailed => "ran, and failed",
        State::RanAndFailedWrongly => "FAILED THE WRONG WAY — it failed, but not for the reason you named",
    }
}

/// No check held, and no test was seen to run either.
fn has_shown_nothing(outcome: &Outcome) -> bool {
    outcome.checks.iter().all(|check| !check.satisfied) && outcome.parts.sum().executed() == 0
}

/// With no line end after the last line.
pub fn report(outcome: &Outcome, palette: Palette) -> String {
    let style = match outcome.state {
        State::RanAndPassed => GOOD,
        State::RanAndFailed => BAD,
        State::DidNotRun | State::RanAndFailedWrongly => ALARM,
    };
    let killed = if outcome.killed { ", killed" } else { "" };
    let status = format!("(exit {}{killed}, {}ms)", outcome.code, outcome.duration_ms);
    let headline =
        format!("{}  {}", palette.paint(style, verdict_words(outcome)), palette.paint(QUIET, status));
    let mut lines = vec![headline];
    lines.extend(checks(outcome).map(|check| check_line(&check, palette)));
    let remarks = remarks(outcome);
    lines.extend((!remarks.is_empty()).then(String::new));
    lines.extend(remarks.iter().map(|remark| format!("  {}", printable(remark))));
    lines.join("\n")
}

/// The evidence, then the expected failure.
pub fn checks(outcome: &Outcome) -> impl Iterator<Item = Check> {
    let failure = outcome.expected_failure.iter().cloned();
    let failure = failure.map(|check| Check { name: format!("on failure, {}", check.name), ..check });
    outcome.checks.iter().cloned().chain(failure)
}

pub fn check_line(check: &Check, palette: Palette) -> String {
    let mark = if check.satisfied { palette.paint(GOOD, "ok") } else { palette.paint(BAD, "--") };
    let weak = if check.weak && check.satisfied { palette.paint(CAUTION, "  [weak]") } else { String::new() };
    // A path may hold a line end, and what followed it could pass for a line of ours or a CI command.
    format!("  {mark}  {}{weak}", printable(&format!("{}: {}", check.name, check.detail)))
}

/// The cause as a sentence, where the checks do not already say it.
pub fn cause_words(outcome: &Outcome) -> Option<String> {
    Some(match outcome.cause {
        Cause::Timeout => "It timed out, and was stopped with all that it had started.".into(),
        Cause::Interrupted => {
            format!("The run was interrupted by {}, so it is no pass.", outcome.interrupted?)
        }
        Cause::Signal | Cause::OutputLost => format!("It was ended by {}.", outcome.signal?),
        Cause::ExitAfterPass => format!("No test failed, but it exited {}.", outcome.code),
        _ => return None,
    })
}

fn remarks(outcome: &Outcome) -> Vec<String> {
    let mut remarks = Vec::from_iter(cause_words(outcome));
    remarks.extend(outcome.notes.iter().cloned());
    match outcome.state {
        _ if matches!(outcome.cause, Cause::Interrupted | Cause::UnknownRunner) => {}
        State::DidNotRun if outcome.code == 0 && has_shown_nothing(outcome) => remarks.push(
            "It exited 0. That is the failure: a check that stopped checking reports exactly this.".into(),
        ),
        State::RanAndFailed if verdict::is_reserved(outcome.code) => remarks.push(format!(
            "It exited {}, a code that didrun keeps for its own verdicts, so didrun exits 1.",
            outcome.code
        )),
        _ => {}
    }
    remarks
}
