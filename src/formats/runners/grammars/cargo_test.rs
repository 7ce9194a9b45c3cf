//! `cargo test`: libtest prints a banner and a summary for each binary.

use super::prelude::*;

pub const RUNNER: Runner = Runner {
    aliases: &["cargo", "libtest", "rust"],
    ..Runner::new::<CargoTest>("cargo-test", &["running ", "test ", "error: ", "ok\n", "FAILED", "ignored"])
};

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
                if test.ends_with(" ... ok") { Some("ok") } else { test.split_once(" ... ").map(|t| t.1) };
            if let Some(result) = result {
                self.read_result(result, ledger);
            }
        } else if let Some([count]) = numbers(text, "running # test~") {
            self.saw_banner = true;
            ledger.begin(Some(count));
        } else if text.starts_with("error: test failed, to rerun")
            || text.starts_with("error: doctest failed")
        {
            // The only sign of a failed binary that has its own harness.
            ledger.remark().errors = 1;
        } else if self.awaits_result {
            self.read_result(text, ledger);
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
        } else if let Some(earlier) = ledger.latest() {
            // Filtered down to its summaries, as by `| grep 'test result'`.
            earlier.reported += tally;
        } else {
            ledger.claim(tally);
        }
    }
}
