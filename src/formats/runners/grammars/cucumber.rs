//! Cucumber for JavaScript and for Ruby. A scenario is a test.

use super::prelude::*;

const CUES: &[&str] =
    &["0/", "0 sce", "0 Sce", "0 ste", "0 Ste", "0 hook", "0) S", "Scenario", "Failures:", "Undefined"];

pub const RUNNER: Runner = Runner { aliases: &["cucumber-js"], ..Runner::new::<Cucumber>("cucumber", CUES) };

#[derive(Default)]
struct Cucumber {
    /// The line that counts the scenarios, which is believed once the steps follow it.
    scenarios: (u64, Conclusion),
    /// cucumber-js fails a run for an undefined scenario, and lists it among the failures. Ruby's may not.
    lists_failures: bool,
    /// The line that counts hooks, if any of them failed.
    failed_hooks: u64,
    retried: u64,
}

impl Grammar for Cucumber {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole.trim_ascii_end();
        // The progress bar leaves its line unended.
        let text =
            split_last(text, "] ").filter(|_| fits(text, "#/# steps [*")).map_or(text, |(_, rest)| rest);
        if let Some(file) = feature_file(line) {
            ledger.progress(Clue::Likely);
            ledger.part_named(file);
        } else if matches!(text, "Failures:" | "Undefined scenarios:") {
            self.lists_failures = true;
        } else if fits(text, "#) Scenario: * (attempt 1, retried) *") {
            self.retried += 1;
        } else if counts(text, ["hook", "Hook"]).is_some_and(|(_, rest)| rest.contains(" failed")) {
            self.failed_hooks = line.number;
        } else if let Some((all, rest)) = counts(text, ["scenario", "Scenario"]) {
            self.scenarios = (line.number, self.conclusion(line, all, rest));
        } else if line.follows(self.scenarios.0) && counts(text, ["step", "Step"]).is_some() {
            ledger.summary(Backing::Sure, std::mem::take(self).scenarios.1);
        }
    }
}

impl Cucumber {
    fn conclusion(&self, line: &Line, all: u64, counts: &str) -> Conclusion {
        let count = |piece| figure(counts, piece).unwrap_or(0);
        let [passed, flaky, skipped] = ["# passed", "# flaky", "# skipped"].map(count);
        let mut tally = Tally {
            passed: passed + flaky,
            failed: 0,
            skipped,
            todo: count("# undefined") + count("# pending"),
        };
        // Failed, ambiguous, or a word that is new.
        tally.failed = all.saturating_sub(tally.total());
        let retried = flaky.max(self.retried.saturating_sub(tally.failed)).min(tally.passed);
        let mut conclusion = Conclusion { retried, ..tally.into() };
        if line.follows(self.failed_hooks) || self.lists_failures && tally.todo > 0 {
            conclusion.fail();
        }
        conclusion
    }
}

/// `5 steps (1 failed, 4 passed)` or `0 steps`, as the total and the list.
fn counts<'a>(text: &'a str, nouns: [&str; 2]) -> Option<(u64, &'a str)> {
    let (all, rest) = number(text)?;
    let rest = nouns.iter().find_map(|noun| rest.strip_prefix(' ')?.strip_prefix(noun))?;
    (all == 0 && rest == "s" || fits(rest.trim_start_matches('s'), " (# *)")).then_some((all, rest))
}

/// `Scenario: adds # features/shop.feature:2`
fn feature_file<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (_, place) = split_last(line.text.strip_prefix("Scenario")?, " # ")?;
    Some(split_last(place, ":")?.0).filter(|file| file.ends_with(".feature"))
}
