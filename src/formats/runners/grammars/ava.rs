//! AVA: a line for each test, a rule, and a line for each kind of outcome.

use super::prelude::*;
use crate::formats::stand_in::is_broken_setup;

const CUES: &[&str] = &[
    "✔ ",
    "√ ",
    "✘ ",
    "× ",
    "✖ ",
    "- ",
    "─\n",
    "Uncaught",
    "0 test",
    "0 hook",
    "0 un",
    "0 known",
    "`--fail",
    "Ran ",
    "0 previous",
];

pub const RUNNER: Runner = Runner { speaks_tap: true, ..Runner::new::<Ava>("ava", CUES) };

#[derive(Default)]
struct Ava {
    /// The rule, or the latest line of the summary under it.
    summary_line: u64,
    errors: u64,
}

impl Grammar for Ava {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text;
        if line.indent != 2 {
            return;
        }
        if ledger.open().is_none() {
            self.errors = 0;
        }
        // Where a terminal may lack Unicode, it prints the second of each.
        let after = |symbols: &[&str]| symbols.iter().find_map(|symbol| text.strip_prefix(symbol));
        if let Some(title) = after(&["✔ ", "√ "]) {
            read_test(
                title.strip_prefix("[expected fail] ").map_or((title, Passed), |title| (title, Todo)),
                ledger,
            );
        } else if let Some(title) = text.strip_prefix("- [skip] ") {
            read_test((title, Skipped), ledger);
        } else if let Some(title) = text.strip_prefix("- [todo] ") {
            read_test((title, Todo), ledger);
        } else if text.starts_with("Uncaught exc") {
            ledger.progress(Clue::Faint);
        } else if let Some(title) = text.strip_prefix("✖ ").filter(|title| !is_about_a_file(title)) {
            // Before version 5.
            read_test((title, Failed), ledger);
        } else if let Some(problem) = after(&["✘ ", "× ", "✖ "]) {
            self.read_problem(problem, ledger);
        } else if text == "─" || text.starts_with("`--fail-fast` is on") {
            self.summary_line = line.number;
            self.finish(ledger);
        } else if line.follows(self.summary_line) && fits(text, "Ran # test file~ out of *") {
            self.summary_line = line.number;
        } else if let Some((count, label)) = number(text) {
            if !line.follows(self.summary_line) {
                // Before version 3, there is no rule.
                let seen = ledger.open().map(|run| run.seen).unwrap_or_default();
                let is_shown = |shape, seen| count > 0 && count == seen && fits(label, shape);
                if !line.is_after_blank()
                    || !is_shown(" test~ passed", seen.passed) && !is_shown(" test~ failed", seen.failed)
                {
                    return;
                }
                self.finish(ledger);
            }
            self.summary_line = line.number;
            ledger.revise(|run| match label {
                _ if fits(label, " test~ passed*") => run.tally.passed = count,
                _ if fits(label, " test~ failed*") => run.tally.failed = count,
                _ if fits(label, " test~ skipped") => run.tally.skipped = count,
                _ if fits(label, " test~ todo") || fits(label, " known failure~") => run.tally.todo += count,
                _ if fits(label, " hook~ failed*") => (run.tally.failed, run.errors) = (0, count),
                _ => run.errors = run.errors.max(count),
            });
        }
    }
}

/// With several files, a title starts with its file's name.
fn read_test((title, status): (&str, CaseStatus), ledger: &mut Ledger) {
    ledger.progress(Clue::Faint);
    ledger.part_began(split_last(title, " › ").map_or("", |(file, _)| file));
    ledger.tests_ended(Clue::Faint, status);
}

fn is_about_a_file(problem: &str) -> bool {
    is_broken_setup(problem)
        || ["Timed out", "Internal error", "Multiple "].iter().any(|start| problem.starts_with(start))
        || problem.contains(" exited due to ")
}

impl Ava {
    fn finish(&mut self, ledger: &mut Ledger) {
        let Some(seen) = ledger.open().map(|run| run.seen) else { return };
        // The summary gives the passes only if nothing failed.
        let passed = if seen.failed > 0 { seen.passed } else { 0 };
        let tally = Tally { passed, failed: seen.failed, ..Tally::default() };
        ledger
            .summary(Backing::Sure, Conclusion { errors: std::mem::take(&mut self.errors), ..tally.into() });
    }

    fn read_problem(&mut self, problem: &str, ledger: &mut Ledger) {
        if let Some(title) = problem.strip_prefix("[fail]: ").or(problem.strip_prefix("[unexpected pass]: "))
        {
            read_test((title, Failed), ledger);
        } else if problem.starts_with("Couldn’t find any")
            || problem.starts_with("Based on your configuration, ")
        {
            ledger.summary(Backing::Sure, Conclusion { errors: 1, ..Conclusion::default() });
        } else {
            self.errors = 1;
            ledger.progress(Clue::Faint);
        }
    }
}
