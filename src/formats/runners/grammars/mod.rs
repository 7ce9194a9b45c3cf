//! A file for each runner's output, and the list of them.

mod ava;
mod bats;
mod bun_test;
mod cargo_test;
mod ctest;
mod deno_test;
mod dotnet_test;
mod go_json;
mod go_test;
mod googletest;
mod jasmine;
mod jest;
mod maven_surefire;
mod minitest;
mod mocha;
mod nextest;
mod node_test;
mod phpunit;
mod playwright;
mod prove;
mod pytest;
mod rspec;
mod tap;
mod unittest;
mod vitest;

use super::grammar::Runner;

pub const RUNNERS: [Runner; 26] = [
    ava::RUNNER,
    bats::RUNNER,
    bun_test::RUNNER,
    cargo_test::RUNNER,
    ctest::RUNNER,
    deno_test::RUNNER,
    dotnet_test::RUNNER,
    go_json::RUNNER,
    go_test::RUNNER,
    googletest::RUNNER,
    jasmine::RUNNER,
    jest::RUNNER,
    maven_surefire::RUNNER,
    minitest::RUNNER,
    mocha::RUNNER,
    nextest::RUNNER,
    node_test::RUNNER,
    phpunit::RUNNER,
    playwright::RUNNER,
    prove::RUNNER,
    pytest::RUNNER,
    rspec::RUNNER,
    tap::RUNNER,
    tap::TAPE,
    unittest::RUNNER,
    vitest::RUNNER,
];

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
    pub use crate::formats::runners::cues::MARKS_CUE;
    pub use crate::formats::runners::grammar::{Grammar, Line, Runner};
    pub use crate::formats::runners::ledger::{Ledger, Run, Standing};
    pub use crate::formats::runners::marks::Marks;
    pub use crate::formats::scan::{Counts, fits, labelled, number, numbers, split_first, split_last};
    pub use crate::formats::{CaseStatus, Tally};
    pub use crate::stream::Stream;
}
