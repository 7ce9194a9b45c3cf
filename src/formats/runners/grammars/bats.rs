//! Bats in its pretty form. Into a pipe it prints TAP.

use super::prelude::*;
use crate::formats::stand_in::is_broken_setup;

pub const RUNNER: Runner = Runner { speaks_tap: true, ..Runner::new::<Bats>("bats", &["0 test", "✗ "]) };

#[derive(Default)]
struct Bats {
    broken_setups: u64,
}

impl Grammar for Bats {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        if let Some(name) = line.text.strip_prefix("✗ ") {
            self.broken_setups += u64::from(is_broken_setup(name));
        } else if let Some([tests]) = numbers(line.whole, "# test~, # failure*")
            && let Some(counts) = Counts::parse(line.text.split(" in ").next().unwrap_or_default(), ", ")
        {
            let failed = counts.of(&["failure~", "timed out"]);
            let (skipped, not_run) = (counts.of(&["skipped"]), counts.of(&["not run"]));
            let passed = tests.saturating_sub(failed + skipped + not_run);
            let errors = std::mem::take(&mut self.broken_setups).min(failed);
            let tally = Tally { passed, failed: failed - errors, skipped, todo: 0 };
            let cut_short = (not_run > 0).then(|| format!("bats did not run {not_run} of its {tests} tests"));
            ledger.summary(Backing::BareSeries, Conclusion { errors, cut_short, ..tally.into() });
        }
    }
}
