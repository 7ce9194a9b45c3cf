//! The report of one run. Scripts read its first line and its check lines, so their form is fixed.

use super::palette::{ALARM, BAD, CAUTION, GOOD, Palette, QUIET};
use crate::outcome::{Check, Outcome, State};
use crate::verdict;

pub fn verdict_words(state: State) -> &'static str {
    match state {
        State::DidNotRun => "DID NOT RUN — there is no evidence this command did anything",
        State::RanAndPassed => "ran, and passed",
        State::RanAndFailed => "ran, and failed",
        State::RanAndFailedWrongly => "FAILED THE WRONG WAY — it failed, but not for the reason you named",
    }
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
        format!("{}  {}", palette.paint(style, verdict_words(outcome.state)), palette.paint(QUIET, status));
    let mut lines = vec![headline];
    lines.extend(checks(outcome).map(|check| check_line(&check, palette)));
    let remarks = remarks(outcome);
    lines.extend((!remarks.is_empty()).then(String::new));
    lines.extend(remarks.iter().map(|remark| format!("  {remark}")));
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
    format!("  {mark}  {}{weak}", format!("{}: {}", check.name, check.detail).replace(['\n', '\r'], " "))
}

fn remarks(outcome: &Outcome) -> Vec<String> {
    let mut remarks = Vec::new();
    match (&outcome.interrupted, &outcome.signal) {
        _ if outcome.killed => {
            remarks.push("It timed out, and was stopped with all that it had started.".into())
        }
        (Some(signal), _) => remarks.push(format!("The run was interrupted by {signal}, so it is no pass.")),
        (None, Some(signal)) => remarks.push(format!("It was ended by {signal}.")),
        (None, None) => {}
    }
    remarks.extend(outcome.notes.iter().cloned());
    match outcome.state {
        _ if outcome.interrupted.is_some() => {}
        State::DidNotRun if outcome.code == 0 => remarks.push(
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
