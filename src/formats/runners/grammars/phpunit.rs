//! PHPUnit.

use super::prelude::*;

const CUES: &[&str] = &[
    "PHPUnit ",
    "Time: ",
    "OK (",
    "Tests: ",
    "No tests",
    "0) ",
    "Runtime",
    "Configuration",
    "Random Seed",
    MARKS_CUE,
];
const MARKS: Marks = Marks { failed: "FE", skipped: "SI", other: "RWDN" };

pub const RUNNER: Runner = Runner { aliases: &["php"], ..Runner::new::<PhpUnit>("phpunit", CUES) };

#[derive(Default)]
struct PhpUnit {
    /// The timing line comes before the summary, and after all that tests print.
    timed: bool,
    /// The latest of the lines under the banner.
    heading_line: u64,
    /// Version 9 makes up a test named Warning for a class with none, and one named Error for a bad provider.
    made_up_warnings: u64,
    made_up_errors: u64,
}

impl Grammar for PhpUnit {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole.trim_ascii_end();
        if fits(text, "PHPUnit #.* by Sebastian Bergmann*") {
            *self = Self::default();
            ledger.run_began(Clue::Sure);
        } else if ["Runtime: ", "Configuration: ", "Random Seed: "]
            .iter()
            .any(|label| text.starts_with(label))
        {
            self.heading_line = line.number;
        } else if fits(text, "Time: *, Memory: *") {
            self.timed = true;
        } else if text == "No tests executed!" {
            ledger.summary(Backing::Banner(0), Tally::default());
        } else if let Some([all]) =
            numbers(text, "OK (# test~, # assertion~)").or_else(|| numbers(text, "Tests: #, Assertions: *"))
        {
            self.finish(line, all, ledger);
        } else if let Some((_, name)) = number(text) {
            self.made_up_warnings += u64::from(name == ") Warning");
            self.made_up_errors += u64::from(name == ") Error");
        } else if let Some(seen) =
            MARKS.in_first_word(text).filter(|_| !self.timed && ledger.open().is_some())
        {
            ledger.tests_ended(Clue::None, seen);
        }
    }
}

impl PhpUnit {
    fn finish(&self, line: &Line, all: u64, ledger: &mut Ledger) {
        // `--compact` prints neither marks nor a time.
        let is_compact = line.follows(self.heading_line);
        if !self.timed && !is_compact && ledger.open().is_some() {
            return;
        }
        let text = line.whole;
        let sum = |labels: [&str; 2]| labels.iter().filter_map(|label| labelled(text, label)).sum::<u64>();
        let (failed, skipped) = (sum([", Errors:", ", Failures:"]), sum([", Skipped:", ", Incomplete:"]));
        // Since version 10, a skipped class counts among the skips but not among the tests.
        let marked = ledger.open().map_or(0, |run| run.seen.passed).min(all.saturating_sub(failed));
        let passed = all.saturating_sub(failed + skipped + self.made_up_warnings);
        let seen_skips = ledger.open().map_or(0, |run| run.seen.skipped);
        let passed = if marked + failed + seen_skips == all { passed.max(marked) } else { passed };
        let errors = self.made_up_errors.min(failed);
        let tally = Tally { passed, failed: failed - errors, skipped, todo: 0 };
        ledger.summary(Backing::Banner(all), Conclusion { errors, ..tally.into() });
    }
}
