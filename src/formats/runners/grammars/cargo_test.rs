//! `cargo test`: libtest prints a banner and a summary for each binary.

use super::prelude::*;

pub const RUNNER: Runner = Runner {
    aliases: &["cargo", "libtest", "rust"],
    ..Runner::new::<CargoTest>(
        "cargo-test",
        &["running ", "test ", "error: ", "ok\n", "FAILED", "ignored", MARKS_CUE],
    )
};

const QUIET: Marks = Marks { failed: "F", skipped: "i", other: "" };

#[derive(Default)]
struct CargoTest {
    saw_banner: bool,
    /// With one thread, a test's own output comes between its name and its result.
    awaits_result: bool,
}

impl Grammar for CargoTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some(summary) = text.strip_prefix("test result: ") {
            self.read_summary(summary, ledger);
        } else if let Some(test) = text.strip_prefix("test ") {
            let result =
                if test.ends_with(" ... ok") { Some("ok") } else { split_first(test, " ... ").map(|t| t.1) };
            if let Some(result) = result {
                self.read_result(result, ledger);
            }
        } else if let Some([count]) = numbers(text, "running # test~").filter(|_| line.is_after_blank()) {
            (self.saw_banner, self.awaits_result) = (true, false);
            ledger.begin(Some(count));
        } else if text.starts_with("error: test failed, to rerun")
            || text.starts_with("error: doctest failed")
        {
            // The only sign of a failed binary that has its own harness.
            ledger.remark().errors = 1;
        } else if self.awaits_result {
            self.read_result(text, ledger);
        } else if let Some((seen, run)) = QUIET.in_first_word(text).zip(ledger.open()) {
            run.seen += seen;
        }
    }
}

impl CargoTest {
    fn read_result(&mut self, result: &str, ledger: &mut Ledger) {
        let status = match result {
            "ok" => Some(CaseStatus::Passed),
            "FAILED" => Some(CaseStatus::Failed),
            _ => result.starts_with("ignored").then_some(CaseStatus::Skipped),
        };
        if self.awaits_result && status.is_some() && ledger.open().is_none() {
            // The summary came in the middle of this test.
            ledger.reopen();
        }
        self.awaits_result = status.is_none();
        if let Some((status, run)) = status.zip(ledger.current()) {
            run.seen.record(status);
        }
    }

    fn read_summary(&mut self, summary: &str, ledger: &mut Ledger) {
        let shape = "*. # passed; # failed; # ignored; # measured; # filtered out*";
        let Some([passed, failed, ignored, measured, filtered]) = numbers(summary, shape) else { return };
        let passed = passed + measured;
        let tally = Tally { passed, failed, skipped: ignored + filtered, todo: 0 };
        if self.saw_banner {
            ledger.conclude(tally, passed + failed + ignored);
        } else {
            // Filtered down to its summaries, as by `| grep 'test result'`.
            ledger.claim_more(tally);
        }
    }
}
