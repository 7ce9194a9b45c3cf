//! PHPUnit.

use super::prelude::*;

const CUES: &[&str] = &["PHPUnit ", "Time: ", "OK (", "Tests: ", "No tests", "0) ", MARKS_CUE];
const MARKS: Marks = Marks { failed: "FE", skipped: "SI", other: "RWDN" };

pub const RUNNER: Runner = Runner { aliases: &["php"], ..Runner::new::<PhpUnit>("phpunit", CUES) };

#[derive(Default)]
struct PhpUnit {
    /// The timing line comes before the summary, and after all that tests print.
    timed: bool,
    /// Version 9 makes up a test named Warning for a class with none, and one named Error for a bad provider.
    made_up_warnings: u64,
    made_up_errors: u64,
}

impl Grammar for PhpUnit {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole.trim_ascii_end();
        if fits(text, "PHPUnit #.* by Sebastian Bergmann*") {
            *self = Self::default();
            ledger.begin(None);
        } else if fits(text, "Time: *, Memory: *") {
            self.timed = true;
        } else if text == "No tests executed!" {
            ledger.conclude(Tally::default(), 0);
        } else if let Some([all]) =
            numbers(text, "OK (# test~, # assertion~)").or_else(|| numbers(text, "Tests: #, Assertions: *"))
        {
            self.finish(text, all, ledger);
        } else if let Some((_, name)) = number(text) {
            self.made_up_warnings += u64::from(name == ") Warning");
            self.made_up_errors += u64::from(name == ") Error");
        } else if let Some(run) = ledger.open().filter(|_| !self.timed) {
            run.seen += MARKS.in_first_word(text).unwrap_or_default();
        }
    }
}

impl PhpUnit {
    fn finish(&self, text: &str, all: u64, ledger: &mut Ledger) {
        if !self.timed && ledger.open().is_some() {
            return;
        }
        let sum = |labels: [&str; 2]| labels.iter().filter_map(|label| labelled(text, label)).sum::<u64>();
        let (failed, skipped) = (sum([", Errors:", ", Failures:"]), sum([", Skipped:", ", Incomplete:"]));
        let passed = all.saturating_sub(failed + skipped + self.made_up_warnings);
        let errors = self.made_up_errors.min(failed);
        if let Some(run) = ledger.conclude(Tally { passed, failed: failed - errors, skipped, todo: 0 }, all) {
            run.errors = errors;
        }
    }
}
