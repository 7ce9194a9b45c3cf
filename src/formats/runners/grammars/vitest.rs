//! Vitest. The summary that it redraws in a terminal has one space after each label, and the final one two.

use super::prelude::*;

const CUES: &[&str] =
    &["RUN ", "DEV ", "✓ ", "❯ ", "Test", "Errors ", "Type Errors", "No test ", "ERROR: ", "{\"num"];

pub const RUNNER: Runner = Runner { speaks_tap: true, ..Runner::new::<Vitest>("vitest", CUES) };

#[derive(Default)]
struct Vitest {
    /// The latest line of the summary.
    summary_line: u64,
    failed_files: u64,
}

impl Grammar for Vitest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text;
        let in_summary = line.follows(self.summary_line);
        if line.whole.starts_with(" ✓ ") || line.whole.starts_with(" ❯ ") {
            read_file(text, ledger);
        } else if fits(line.whole, " RUN  v#.#*") || fits(line.whole, " DEV  v#.#*") {
            ledger.begin(None);
        } else if let Some(list) = text.strip_prefix("Test Files  ").filter(|_| line.indent <= 2) {
            self.summary_line = line.number;
            self.failed_files = counts(list).map_or(0, |counts| counts.of(&["failed"]));
        } else if let Some(list) = text.strip_prefix("Tests  ").filter(|_| in_summary) {
            self.summary_line = line.number;
            self.finish(list, ledger);
        } else if let Some(list) =
            text.strip_prefix("Type ").unwrap_or(text).strip_prefix("Errors  ").filter(|_| in_summary)
        {
            self.summary_line = line.number;
            if let Some(((errors, _), run)) = number(list).zip(ledger.latest()) {
                run.errors = run.errors.max(errors);
            }
        } else if let Some([code]) = numbers(line.whole, "No test files found, exiting with code #") {
            ledger.finish(Tally::default()).errors = code.min(1);
        } else if line.whole.starts_with("ERROR: Coverage for ") {
            ledger.remark().errors = 1;
        } else if line.whole.starts_with("{\"numTotalTestSuites\":") {
            read_json(text, ledger);
        }
    }
}

impl Vitest {
    fn finish(&self, list: &str, ledger: &mut Ledger) {
        let tally = counts(list).map(|counts| tally(&counts)).unwrap_or_default();
        if let Some(run) = ledger.conclude(tally, tally.total()).filter(|_| self.failed_files > 0) {
            run.fail();
        }
    }
}

fn counts(list: &str) -> Option<Counts<'_>> {
    Counts::parse(list, " | ")
}

fn tally(counts: &Counts) -> Tally {
    let [passed, failed, skipped] = ["passed", "failed", "skipped"].map(|label| counts.of(&[label]));
    Tally { passed, failed, skipped, todo: counts.of(&["todo", "expected fail"]) }
}

/// `shop.test.js (5 tests | 1 skipped) 7ms`
fn read_file(text: &str, ledger: &mut Ledger) {
    if let Some(run) = ledger.current()
        && let Some((_, list)) = split_last(text, "(")
        && let Some((list, _)) = split_first(list, ")")
        && let Some((all, _)) = number(list).filter(|(_, label)| label.starts_with(" test"))
    {
        let others = split_first(list, " | ")
            .and_then(|(_, others)| counts(others))
            .map(|others| tally(&others))
            .unwrap_or_default();
        run.seen += Tally { passed: all.saturating_sub(others.total()), ..others };
    }
}

fn read_json(report: &str, ledger: &mut Ledger) {
    let keys = ["numPassedTests\":", "numFailedTests\":", "numPendingTests\":", "numTodoTests\":"];
    let [passed, failed, skipped, todo] = keys.map(|key| labelled(report, key).unwrap_or(0));
    // Another reporter may have shown the same run.
    let run = ledger.claim_more(Tally { passed, failed, skipped, todo });
    if report.contains("\"success\":false") {
        run.fail();
    }
}
