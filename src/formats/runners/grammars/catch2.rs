//! Catch2's console and compact reporters. A test case is a test. Version 2 has no banner.

use super::prelude::*;

const CUES: &[&str] = &[
    "Randomness",
    "RNG seed",
    "All tests",
    "test cases:",
    "assertions:",
    "No tests ran",
    "Passed ",
    "Failed ",
    "====",
];

pub const RUNNER: Runner = Runner { aliases: &["catch"], ..Runner::new::<Catch2>("catch2", CUES) };

#[derive(Default)]
struct Catch2 {
    has_banner: bool,
    rule_line: u64,
    /// The first line of the table, and its counts.
    cases: (u64, Tally),
}

impl Grammar for Catch2 {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole.trim_ascii_end();
        if fits(text, "Randomness seeded to: #") || fits(text, "RNG seed: #") {
            self.has_banner = true;
            ledger.run_began(Clue::Sure);
        } else if text.bytes().all(|byte| byte == b'=') {
            self.rule_line = line.number;
        } else if let Some(tally) = cases(text) {
            self.cases = (line.number, tally);
        } else if let Some(tally) = summary(text).or_else(|| {
            // doctest's table is the same once its `[doctest]` is taken for a label, but for the last bar.
            let ends_table =
                line.follows(self.cases.0) && text.starts_with("assertions: ") && !text.ends_with('|');
            ends_table.then_some(self.cases.1)
        }) {
            let backing = match ledger.open() {
                // Other programs say that no tests ran, too.
                None if tally.total() == 0 && !line.follows(self.rule_line) => Backing::Bare,
                _ if self.has_banner => Backing::Banner(tally.total()),
                _ => Backing::Sure,
            };
            ledger.summary(backing, tally);
        }
    }
}

/// `test cases: 5 | 3 passed | 1 failed | 1 skipped`
fn cases(text: &str) -> Option<Tally> {
    let counts = Counts::parse(starred(text, "test cases:_# | *")?, " | ")?;
    let [passed, failed, skipped, todo] =
        ["passed", "failed", "skipped", "failed as expected"].map(|label| counts.of(&[label]));
    Some(Tally { passed, failed, skipped, todo })
}

/// The summaries of one line.
fn summary(text: &str) -> Option<Tally> {
    if let Some([_, passed]) = numbers(text, "All tests passed (# assertion~ in # test case~)") {
        return Some(Tally::out_of(passed, 0, 0));
    }
    if matches!(text, "No tests ran" | "No tests ran.") {
        return Some(Tally::default());
    }
    // The compact reporter of version 2, which counts no passes once a test has failed.
    let (verb, rest) = split_first(text, " ")?;
    let (count, rest) = number(rest.strip_prefix("all ").or(rest.strip_prefix("both ")).unwrap_or(rest))?;
    match verb {
        "Passed" if fits(rest, " test case~ *assertion*") => Some(Tally::out_of(count, 0, 0)),
        "Failed" if fits(rest, " test case~, failed *assertion*") => Some(Tally::out_of(count, count, 0)),
        _ => None,
    }
}
