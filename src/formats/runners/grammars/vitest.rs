//! Vitest. The summary that it redraws in a terminal has one space after each label, and the final one two.

use std::borrow::Cow;

use super::prelude::*;

const CUES: &[&str] = &[
    "RUN ",
    "DEV ",
    "+✓ ",
    "+❯ ",
    "+↓ ",
    "+× ",
    "Test",
    "Errors ",
    "Type Errors",
    "No test ",
    "ERROR: ",
    "{\"num",
];

pub const RUNNER: Runner = Runner { speaks_tap: true, ..Runner::new::<Vitest>("vitest", CUES) };

#[derive(Default)]
struct Vitest {
    /// The latest line of the summary.
    summary_line: u64,
    failed_files: u64,
    retried: u64,
}

impl Grammar for Vitest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text;
        let in_summary = line.follows(self.summary_line);
        if let Some((mark, rest)) =
            ["✓ ", "❯ ", "↓ ", "× "].iter().find_map(|mark| Some((*mark, text.strip_prefix(mark)?)))
        {
            if ledger.current().is_some() {
                self.retried += u64::from(mark == "✓ " && rest.ends_with(')') && rest.contains(" (retry x"));
                if line.indent == 1 {
                    read_result(mark, rest, ledger);
                }
            }
        } else if fits(line.whole, " RUN  v#.#*") || fits(line.whole, " DEV  v#.#*") {
            self.retried = 0;
            ledger.run_began(Clue::Sure);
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
            if let Some((errors, _)) = number(list) {
                ledger.revise(|run| run.errors = run.errors.max(errors));
            }
        } else if let Some([code]) = numbers(line.whole, "No test files found, exiting with code #") {
            ledger.summary(Backing::Sure, Conclusion { errors: code.min(1), ..Conclusion::default() });
        } else if line.whole.starts_with("ERROR: Coverage for ") {
            ledger.failure();
        } else if line.whole.starts_with("{\"numTotalTestSuites\":") {
            read_json(text, ledger);
        }
    }
}

impl Vitest {
    fn finish(&self, list: &str, ledger: &mut Ledger) {
        let tally = counts(list).map(|counts| tally(&counts)).unwrap_or_default();
        let mut run = Conclusion { retried: self.retried, ..tally.into() };
        if self.failed_files > 0 {
            run.fail();
        }
        ledger.summary(Backing::Banner(tally.total()), run);
    }
}

fn counts(list: &str) -> Option<Counts<'_>> {
    Counts::parse(list, " | ")
}

fn tally(counts: &Counts) -> Tally {
    let [passed, failed, skipped] = ["passed", "failed", "skipped"].map(|label| counts.of(&[label]));
    Tally { passed, failed, skipped, todo: counts.of(&["todo", "expected fail"]) }
}

/// `shop.test.js (5 tests | 1 skipped) 7ms`, or from the verbose reporter `shop.test.js > adds 1ms`.
fn read_result(mark: &str, text: &str, ledger: &mut Ledger) {
    let (file, seen) = match (split_first(text, " > "), mark) {
        (Some((file, _)), "✓ ") => (file, Passed.into()),
        (Some((file, _)), "× ") => (file, Failed.into()),
        (Some((file, _)), "↓ ") => (file, Skipped.into()),
        _ => match file_counts(text) {
            Some(counted) => counted,
            None => return,
        },
    };
    // Without colour, a project's name is between bars.
    ledger.part_began(&if file.starts_with('|') {
        Cow::from(file.replacen('|', "", 2))
    } else {
        file.into()
    });
    ledger.tests_ended(Clue::None, seen);
}

fn file_counts(text: &str) -> Option<(&str, Tally)> {
    let (file, list) = split_last(text, " (")?;
    let (list, _) = split_first(list, ")")?;
    let (all, _) = number(list).filter(|(_, label)| label.starts_with(" test"))?;
    let others = split_first(list, " | ").and_then(|(_, others)| counts(others));
    let others = others.map(|others| tally(&others)).unwrap_or_default();
    Some((file, Tally { passed: all.saturating_sub(others.total()), ..others }))
}

/// jest's `--json` starts with another key.
fn read_json(report: &str, ledger: &mut Ledger) {
    let keys = ["numPassedTests\":", "numFailedTests\":", "numPendingTests\":", "numTodoTests\":"];
    let [mut passed, failed, mut skipped, todo] = keys.map(|key| labelled(report, key).unwrap_or(0));
    // Version 1 counts a skipped test among the passes.
    let listed_skips = report.matches("\"status\":\"skipped\"").count() as u64;
    if listed_skips > skipped {
        let has_a_pass = report.contains("\"status\":\"passed\",\"title\"");
        passed = if has_a_pass { passed.saturating_sub(listed_skips - skipped) } else { 0 };
        skipped = listed_skips;
    }
    let mut run = Conclusion::from(Tally { passed, failed, skipped, todo });
    if report.contains("\"success\":false") {
        run.fail();
    }
    // Another reporter may have shown the same run.
    ledger.summary(Backing::BareSeries, run);
}
