//! ExUnit, as `mix test` runs it. Before Elixir 1.17 it has no banner.

use super::prelude::*;

const CUES: &[&str] = &["Running ExUnit", "Finished in", "There are no", "*exs]"];

pub const RUNNER: Runner = Runner { aliases: &["mix", "elixir"], ..Runner::new::<ExUnit>("exunit", CUES) };

#[derive(Default)]
struct ExUnit {
    has_banner: bool,
    /// The summary comes after the run's time, and after any list of the slowest tests.
    is_timed: bool,
}

impl Grammar for ExUnit {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if text.starts_with("Running ExUnit with seed: ") {
            (self.has_banner, self.is_timed) = (true, false);
            ledger.run_began(Clue::Sure);
        } else if fits(text, "Finished in #.# seconds (#.#s *") {
            self.is_timed = true;
        } else if text == "There are no tests to run" {
            ledger.summary(Backing::Sure, Tally::default());
        } else if let Some(summary) = self.is_timed.then(|| counted(text).or_else(|| result(text))).flatten()
        {
            self.is_timed = false;
            let all = summary.tally.total();
            ledger.summary(if self.has_banner { Backing::Banner(all) } else { Backing::Sure }, summary);
        } else if let Some(file) = traced_file(text) {
            ledger.progress(Clue::Likely);
            ledger.part_named(file);
        }
        ledger.listen(self.is_timed);
    }
}

/// `1 doctest, 5 tests, 1 failure, 1 skipped`. Excluded tests are part of the total unless in brackets.
fn counted(text: &str) -> Option<Conclusion> {
    let (kinds, _) = split_first(text, " failure")?;
    let (kinds, failed) = split_last(kinds, ", ").unwrap_or(("0 tests", kinds));
    let [failed] = numbers(failed, "#")?;
    let [excluded, invalid, skipped, apart] = [", # excluded", ", # invalid", ", # skipped", "(# excluded)"]
        .map(|piece| figure(text, piece).unwrap_or(0));
    let counts = Counts::parse(kinds, ", ")?;
    // RSpec prints the same of its examples, and Minitest counts assertions.
    if ["example", "spec", "assertion"].iter().any(|noun| kinds.contains(noun)) {
        return None;
    }
    let mut tally = Tally::out_of(counts.of(&["*"]).saturating_sub(invalid), failed, skipped + excluded);
    tally.skipped += apart;
    Some(Conclusion { errors: invalid, ..tally.into() })
}

/// From Elixir 1.20: `Result: 3/4 passed, 1 skipped`, `Result: 4 passed` or `Result: 0 tests`.
fn result(text: &str) -> Option<Conclusion> {
    let text = text.strip_prefix("Result: ")?;
    let [passed, all] = numbers(text, "#/# passed*")
        .or_else(|| numbers(text, "# passed*").map(|[all]| [all; 2]))
        .or_else(|| text.starts_with("0 tests").then_some([0; 2]))?;
    let [invalid, skipped, excluded] =
        [", # invalid", ", # skipped", ", # excluded"].map(|piece| figure(text, piece).unwrap_or(0));
    let tally = Tally { passed, failed: all.saturating_sub(passed), skipped: skipped + excluded, todo: 0 };
    Some(Conclusion { errors: invalid, ..tally.into() })
}

/// `ShopTest [test/shop_test.exs]`, under `--trace`.
fn traced_file(text: &str) -> Option<&str> {
    let (module, file) = split_first(text.strip_suffix(']')?, " [")?;
    (file.ends_with(".exs") && !module.contains(' ')).then_some(file)
}
