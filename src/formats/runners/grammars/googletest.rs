//! GoogleTest.

use super::prelude::*;

pub const RUNNER: Runner = Runner {
    aliases: &["gtest", "google-test"],
    ..Runner::new::<GoogleTest>("googletest", &["[===", "[ RUN", "[  ", "YOU HAVE"])
};

#[derive(Default)]
struct GoogleTest {
    /// The line that says how many tests ran, and that number.
    ran: (u64, u64),
    /// A skip in the global set-up starts no test, yet older versions call them all passed.
    awaits_first_test: bool,
}

impl Grammar for GoogleTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        if let Some(([disabled], run)) = numbers(line.text, "YOU HAVE # DISABLED TEST*").zip(ledger.latest())
        {
            return run.reported.skipped += disabled;
        }
        let Some((tag, text)) = line.whole.split_at_checked(13) else { return };
        match (tag, ledger.open()) {
            ("[ RUN      ] ", _) => self.awaits_first_test = false,
            ("[       OK ] ", Some(run)) => run.seen.passed += 1,
            ("[  FAILED  ] ", Some(run)) => run.seen.failed += 1,
            ("[==========] ", _) => {
                if let Some([count]) = numbers(text, "Running # test~ from # test *") {
                    self.awaits_first_test = true;
                    ledger.begin(Some(count));
                } else if let Some([count]) = numbers(text, "# test~ from # test * ran.*") {
                    self.ran = (line.number, count);
                }
            }
            ("[  PASSED  ] ", _) if line.follows(self.ran.0) => self.finish(text, ledger),
            ("[  SKIPPED ] ", None) => {
                if let Some(([skipped], run)) = numbers(text, "# test*").zip(ledger.latest()) {
                    run.reported.failed = run.reported.failed.saturating_sub(skipped);
                    run.reported.skipped += skipped;
                }
            }
            ("[  FAILED  ] ", None) if fits(text, "# test~, listed below:") => {
                ledger.latest().into_iter().for_each(|run| run.fail());
            }
            _ => {}
        }
    }
}

impl GoogleTest {
    fn finish(&mut self, text: &str, ledger: &mut Ledger) {
        let Some([passed]) = numbers(text, "# test~.") else { return };
        // The skipped ones are taken off the failures by the next line.
        let mut tally = Tally { passed, failed: self.ran.1.saturating_sub(passed), ..Tally::default() };
        if std::mem::take(&mut self.awaits_first_test) {
            (tally.passed, tally.skipped) = (0, passed);
        }
        if ledger.finish_expected(self.ran.1, tally).is_none() {
            ledger.record(tally);
        }
    }
}
