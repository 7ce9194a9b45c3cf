//! CTest. Its summary counts a skipped test as passed, and the lists under it put that right.

use super::prelude::*;

pub const RUNNER: Runner = Runner {
    aliases: &["cmake"],
    ..Runner::new::<Ctest>(
        "ctest",
        &["Test project", "Start ", "0/", "0% t", "Test #", "Test  ", "The following", "\t"],
    )
};

#[derive(Default)]
struct Ctest {
    /// Some test has started, and the last has not ended.
    busy: bool,
    list_line: u64,
    latest_failed: bool,
    retried: u64,
}

impl Grammar for Ctest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text;
        if let Some([done, all]) = numbers(text, "#/# Test_*") {
            self.busy = done < all;
            if let Some(status) = status(text) {
                self.latest_failed = status == Failed;
                ledger.part_began(name(text).unwrap_or_default());
                ledger.tests_ended(Clue::None, status);
            }
        } else if let Some(status) = status(text).filter(|_| text.starts_with("Test ")) {
            // A further try, from `--repeat`.
            self.retried +=
                u64::from(std::mem::replace(&mut self.latest_failed, status == Failed) && status == Passed);
        } else if text.starts_with("Start ") {
            self.busy |= fits(text, "Start_#: *");
        } else if line.whole.starts_with("Test project ") {
            self.end(ledger);
            ledger.run_began(Clue::Sure);
        } else if let Some((failed, all)) = summary(line.whole) {
            let retried = std::mem::take(&mut self.retried);
            ledger.summary(
                Backing::Banner(all),
                Conclusion { retried, ..Tally::out_of(all, failed, 0).into() },
            );
        } else if matches!(text, "The following tests did not run:" | "The following tests FAILED:") {
            self.list_line = line.number;
        } else if line.follows(self.list_line) {
            self.list_line = line.number;
            let skipped = text.contains(" (Skipped)");
            ledger.revise(|run| {
                run.tally.passed = run.tally.passed.saturating_sub(skipped.into());
                run.tally.skipped += u64::from(skipped || text.contains(" (Disabled)"));
                if text.contains(" (Not Run)") {
                    run.recount_as_error();
                }
            });
        }
    }

    /// With no enabled test, there is no summary.
    fn end(&mut self, ledger: &mut Ledger) {
        if !self.busy && ledger.open().is_some_and(|run| run.seen.executed() == 0) {
            ledger.run_ended();
        }
    }
}

fn summary(text: &str) -> Option<(u64, u64)> {
    let with_failures =
        numbers(text, "#% tests passed, # tests failed out of #").map(|[_, failed, all]| (failed, all));
    with_failures.or_else(|| numbers(text, "100% tests passed out of #").map(|[all]| (0, all)))
}

/// From `1/4 Test #1: cart ......   Passed`.
fn name(text: &str) -> Option<&str> {
    Some(split_last(split_first(text, ": ")?.1, " .")?.0)
}

fn status(text: &str) -> Option<CaseStatus> {
    let result = text
        .strip_suffix(" sec")?
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
        .trim_ascii_end();
    Some(match result {
        _ if result.ends_with(" Passed") => Passed,
        _ if result.ends_with("*Skipped") || result.contains("*Not Run") => Skipped,
        _ => Failed,
    })
}
