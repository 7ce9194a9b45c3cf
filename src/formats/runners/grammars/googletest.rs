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
        if let Some([disabled]) = numbers(line.text, "YOU HAVE # DISABLED TEST*") {
            return ledger.revise(|run| run.tally.skipped += disabled);
        }
        let Some((tag, text)) = line.whole.split_at_checked(13) else { return };
        match (tag, ledger.open()) {
            ("[ RUN      ] ", _) => {
                self.awaits_first_test = false;
                ledger.part_began(split_first(text, ".").map_or("", |(suite, _)| suite));
            }
            ("[       OK ] ", Some(_)) => ledger.tests_ended(Clue::None, Passed),
            ("[  FAILED  ] ", Some(_)) => ledger.tests_ended(Clue::None, Failed),
            ("[  SKIPPED ] ", Some(_)) => ledger.tests_ended(Clue::None, Skipped),
            ("[==========] ", _) => {
                if let Some([count]) = numbers(text, "Running # test~ from # test *") {
                    self.awaits_first_test = true;
                    ledger.run_began(Clue::Sure);
                    ledger.planned(count);
                } else if let Some([count]) = numbers(text, "# test~ from # test * ran.*") {
                    self.ran = (line.number, count);
                }
            }
            ("[  PASSED  ] ", _) if line.follows(self.ran.0) => self.finish(text, ledger),
            ("[  SKIPPED ] ", None) => {
                if let Some([skipped]) = numbers(text, "# test*") {
                    ledger.revise(|run| {
                        run.tally.failed = run.tally.failed.saturating_sub(skipped);
                        run.tally.skipped += skipped;
                    });
                }
            }
            ("[  FAILED  ] ", None) if fits(text, "# test~, listed below:") => {
                ledger.revise(Conclusion::fail);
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
        // `--gtest_brief` prints no banner.
        let is_awaited = ledger.open().is_some_and(|run| run.planned == Some(self.ran.1));
        ledger.summary(if is_awaited { Backing::Sure } else { Backing::Alone }, tally);
    }
}
