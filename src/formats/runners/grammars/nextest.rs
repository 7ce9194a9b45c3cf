//! cargo-nextest.

use super::prelude::*;

const LIBTEST: &str = "cargo-test";

pub const RUNNER: Runner = Runner {
    aliases: &["cargo-nextest"],
    home: Stream::Stderr,
    ..Runner::new::<Nextest>(
        "nextest",
        &["Starting ", "START ", "PASS [", "FAIL [", "Summary ", "TRY ", "LEAK [", "──", "error: test run"],
    )
};

#[derive(Default)]
struct Nextest {
    /// With --no-capture, each test's libtest lines go to stdout.
    shows_libtest: bool,
}

impl Grammar for Nextest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        // Its first words end at column 12, which the output that it quotes does not.
        let Some((word, rest)) = line.whole.split_at_checked(13) else { return };
        match (word, ledger.open()) {
            ("        PASS " | "        LEAK ", Some(_)) => read_test(rest, Passed, ledger),
            ("        FAIL ", Some(_)) => read_test(rest, Failed, ledger),
            (_, Some(_)) if fits(word, "_TRY # PASS ") => read_test(rest, Passed, ledger),
            ("       START ", Some(_)) => {
                self.shows_libtest = true;
                ledger.revise(|run| run.starts = Some(LIBTEST));
            }
            ("    Starting ", _) => {
                if let Some([count]) = numbers(rest, "# test~ across # binar*") {
                    self.shows_libtest = false;
                    ledger.run_began(Clue::Sure);
                    ledger.planned(count);
                }
            }
            ("     Summary ", _) => _ = self.read_summary(rest, ledger),
            _ if line.whole == "error: test run failed" => ledger.revise(Conclusion::fail),
            // In a terminal, rows are padded to its width and not ended.
            _ => {
                if let Some((before, rest)) = split_first(line.whole, "     Summary ")
                    && before.trim_ascii_end().ends_with('─')
                {
                    self.read_summary(rest, ledger);
                }
            }
        }
    }
}

/// From `[   0.004s] (1/2) shop::cart adds`, which names the binary and then the test.
fn read_test(text: &str, status: CaseStatus, ledger: &mut Ledger) {
    let mut words = split_first(text, "] ").unwrap_or_default().1.split_ascii_whitespace();
    let is_counter = |word: &&str| word.starts_with(['(', '[']) || word.ends_with([')', ']']);
    ledger.part_began(words.find(|word| !is_counter(word)).unwrap_or_default());
    ledger.tests_ended(Clue::None, status);
}

impl Nextest {
    fn read_summary(&self, text: &str, ledger: &mut Ledger) -> Option<()> {
        let (heading, list) = text.split_once("] ")?.1.split_once(": ")?;
        let starts = self.shows_libtest.then_some(LIBTEST);
        if heading.contains("stress run") {
            let seen = ledger.open()?.seen;
            ledger.summary(Backing::Sure, Conclusion { starts, ..seen.into() });
        } else if heading.ends_with(" run") {
            let counts = Counts::parse(list.split("  ").next()?, ", ")?;
            let failed = counts.of(&["failed", "exec failed", "timed out"]);
            let tally =
                Tally { passed: counts.of(&["passed"]), failed, skipped: counts.of(&["skipped"]), todo: 0 };
            let retried = figure(list, "# flaky").unwrap_or(0);
            ledger
                .summary(Backing::Banner(number(heading)?.0), Conclusion { starts, retried, ..tally.into() });
        }
        Some(())
    }
}
