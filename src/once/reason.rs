//! Why a check has to run.

use std::fmt;

use super::difference::Difference;
use super::{CannotSkip, clock};
use crate::outcome::State;
use crate::words::{listed, one_line};

#[derive(Debug)]
pub enum Reason {
    Forced,
    TurnedOff,
    /// With what has changed since this check last passed here, if it ever did.
    NoPass(Option<Difference>),
    NewestResult {
        state: State,
        at_ms: u64,
    },
    Pending,
    /// Names the files, if the pass was here.
    OutputsChanged(Vec<String>),
    /// Names the system's packages, or the user's settings.
    MachineChanged(Vec<String>),
    CannotSkip(CannotSkip),
}

impl From<CannotSkip> for Reason {
    fn from(problem: CannotSkip) -> Reason {
        Reason::CannotSkip(problem)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Forced => write!(out, "forced"),
            Reason::TurnedOff => write!(out, "DIDRUN_BACKEND is empty, which turns skipping off"),
            Reason::NoPass(None) => write!(out, "no pass yet for this exact code"),
            Reason::NoPass(Some(difference)) => {
                write!(out, "no pass yet for this exact code (changed: {difference})")
            }
            Reason::NewestResult { state, at_ms } => {
                write!(out, "this exact code {} {}", verb(*state), clock::ago(*at_ms))
            }
            Reason::Pending => write!(out, "the last run on this code has left no result"),
            Reason::OutputsChanged(paths) if paths.is_empty() => {
                write!(out, "this exact code passed, but the files it wrote are not here as it left them")
            }
            Reason::OutputsChanged(paths) => {
                write!(
                    out,
                    "this exact code passed, but the files it wrote are not as it left them ({})",
                    listed(paths)
                )
            }
            Reason::MachineChanged(names) => {
                write!(out, "this exact code passed, but this machine has changed since ({})", listed(names))
            }
            Reason::CannotSkip(problem) => write!(out, "{}", one_line(&problem.to_string())),
        }
    }
}

pub fn verb(state: State) -> &'static str {
    match state {
        State::RanAndPassed => "passed",
        State::RanAndFailed => "failed",
        State::RanAndFailedWrongly => "failed wrongly",
        State::DidNotRun => "did not run",
    }
}
