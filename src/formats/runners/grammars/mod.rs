//! A file for each runner's output, and the list of them.

mod cargo_test;
mod tap;

use super::grammar::Runner;

/// When unfinished runs fit equally well, the earlier runner is named.
pub const RUNNERS: [Runner; 2] = [cargo_test::RUNNER, tap::RUNNER];

/// The name of TAP from a producer that does not give itself away.
pub const TAP: &str = "tap";

/// One bit for each index into [`RUNNERS`].
pub type RunnerSet = u32;

pub fn members(mut set: RunnerSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

pub fn enabled_by(pinned: Option<&str>) -> RunnerSet {
    let Some(pinned) = pinned else { return RunnerSet::MAX };
    let speaks_tap = RUNNERS.iter().any(|runner| runner.name == pinned && runner.speaks_tap);
    let is_enabled = |runner: &Runner| runner.name == pinned || speaks_tap && runner.name == TAP;
    (0..RUNNERS.len()).filter(|&index| is_enabled(&RUNNERS[index])).map(|index| 1 << index).sum()
}

/// What nearly every grammar needs.
mod prelude {
    pub use crate::formats::runners::grammar::{Grammar, Line, Runner};
    pub use crate::formats::runners::ledger::Ledger;
    pub use crate::formats::scan::{Counts, fits, labelled, number, numbers};
    pub use crate::formats::{CaseStatus, Tally};
    pub use crate::stream::Stream;
}
