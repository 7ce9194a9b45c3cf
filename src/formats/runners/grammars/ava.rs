//! AVA: a line for each test, a rule, and a line for each kind of outcome.

use super::prelude::*;

const CUES: &[&str] =
    &["✔ ", "✘ ", "- [", "─\n", "Uncaught", "0 test", "0 hook", "0 un", "0 known", "`--fail"];

pub const RUNNER: Runner = Runner { speaks_tap: true, ..Runner::new::<Ava>("ava", CUES) };

#[derive(Default)]
struct Ava {
    /// The rule, or the latest line of the summary under it.
    summary_line: u64,
}

impl Grammar for Ava {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text;
        if line.indent != 2 {
            return;
        }
        if let Some(name) = text.strip_prefix("✔ ") {
            let known_failure = name.starts_with("[expected fail]");
            ledger.hint().seen.record(if known_failure { CaseStatus::Todo } else { CaseStatus::Passed });
        } else if text.starts_with("- [skip]")
            || text.starts_with("- [todo]")
            || text.starts_with("Uncaught exc")
        {
            ledger.hint();
        } else if let Some(problem) = text.strip_prefix("✘ ") {
            read_problem(problem, ledger);
        } else if text == "─" || text.starts_with("`--fail-fast` is on") {
            self.summary_line = line.number;
            if let Some(seen) = ledger.open().map(|run| run.seen) {
                // The summary gives the passes only if nothing failed.
                let passed = if seen.failed > 0 { seen.passed } else { 0 };
                ledger.finish(Tally { passed, ..seen });
            }
        } else if line.follows(self.summary_line)
            && let Some(((count, label), run)) = number(text).zip(ledger.latest())
        {
            self.summary_line = line.number;
            match label {
                _ if fits(label, " test~ passed*") => run.reported.passed = count,
                _ if fits(label, " test~ failed*") => run.reported.failed = count,
                _ if fits(label, " test~ skipped") => run.reported.skipped = count,
                _ if fits(label, " test~ todo") => run.reported.todo += count,
                _ if fits(label, " known failure~") => {}
                _ if fits(label, " hook~ failed*") => (run.reported.failed, run.errors) = (0, count),
                _ => run.errors = run.errors.max(count),
            }
        }
    }
}

fn read_problem(problem: &str, ledger: &mut Ledger) {
    if problem.starts_with("[fail]:") || problem.starts_with("[unexpected pass]") {
        ledger.hint().seen.failed += 1;
    } else if problem.starts_with("Couldn’t find any") {
        ledger.finish(Tally::default()).errors = 1;
    } else {
        ledger.hint().errors = 1;
    }
}
