//! Playwright Test: a banner, and a line for each kind of outcome.

use super::prelude::*;

const CUES: &[&str] = &[
    "Running ",
    "0 failed",
    "0 int",
    "0 flaky",
    "0 skip",
    "0 did",
    "0 passed",
    "0 error",
    "\"stats\"",
    "+✓ ",
    "+ok ",
    "+[1",
    "+[2",
    "+[3",
    "+[4",
    "+[5",
    "+[6",
    "+[7",
    "+[8",
    "+[9",
];

/// In the order in which they are printed, each with its key in the JSON report.
const OUTCOMES: [(&str, &str, CaseStatus); 6] = [
    (" failed", "\"unexpected\"", Failed),
    (" interrupted", "", Skipped),
    (" flaky", "\"flaky\"", Passed),
    (" skipped", "\"skipped\"", Skipped),
    (" did not run", "", Skipped),
    (" passed (#*)", "\"expected\"", Passed),
];

pub const RUNNER: Runner = Runner::new::<Playwright>("playwright", CUES);

#[derive(Default)]
struct Playwright {
    summary: Tally,
    /// The index of the next outcome that may belong to the same summary.
    next: usize,
    interrupted: bool,
    flaky: u64,
    in_stats: bool,
}

impl Grammar for Playwright {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        if self.in_stats {
            self.read_stat(line.text, ledger);
        } else if line.whole == "  \"stats\": {" {
            *self = Self { in_stats: true, ..Self::default() };
            ledger.listen(true);
        } else if let Some([count]) = numbers(line.whole, "Running # test~ using # worker*") {
            *self = Self::default();
            ledger.run_began(Clue::Sure);
            ledger.planned(count);
        } else if ledger.open().is_some()
            && let Some(file) = file_of_test(line)
        {
            ledger.part_named(file);
        } else if let Some((count, label)) = number(line.text).filter(|_| line.indent == 2) {
            self.read_count(count, label, ledger);
        }
    }
}

/// From `✓  3 [chromium] › cart.spec.js:2:1 › adds`, or the line reporter's `[3/4] cart.spec.js:2:1 › adds`.
/// A retry has a line of its own, so the lines are not counted.
fn file_of_test<'a>(line: &Line<'a>) -> Option<&'a str> {
    let rest = match line.text.strip_prefix("✓ ").or_else(|| line.text.strip_prefix("ok ")) {
        Some(rest) => number(rest.trim_ascii_start())?.1,
        None => starred(line.whole, "[#/#] *")?,
    };
    let rest = rest.trim_ascii_start().trim_start_matches("(retries) ");
    let mut places = rest.match_indices(':').map(|(at, _)| at);
    places.find(|&at| fits(&rest[at..], ":#:# › *")).map(|at| &rest[..at])
}

impl Playwright {
    fn read_count(&mut self, count: u64, label: &str, ledger: &mut Ledger) {
        let Some(run) = ledger.current() else { return };
        if fits(label, " error~ w* not a part of any test*") {
            return ledger.revise(|run| run.errors = count);
        }
        let Some(index) = OUTCOMES.iter().position(|(shape, ..)| fits(label, shape)) else { return };
        if index < self.next || run.planned.is_some_and(|all| self.summary.total() + count > all) {
            *self = Self::default();
        }
        self.next = index + 1;
        self.interrupted |= label == " interrupted";
        self.summary.add(OUTCOMES[index].2, count);
        self.flaky += if label == " flaky" { count } else { 0 };
        let has_stopped = self.interrupted && self.summary.failed == 0;
        let cut_short = has_stopped.then(|| "playwright stopped before its last test".into());
        let conclusion = Conclusion { cut_short, retried: self.flaky, ..self.summary.into() };
        ledger.summary(Backing::Banner(self.summary.total()), conclusion);
    }

    fn read_stat(&mut self, text: &str, ledger: &mut Ledger) {
        let (key, value) = text.split_once(": ").unwrap_or_default();
        if let Some(((.., status), (count, _))) =
            OUTCOMES.iter().find(|(_, name, _)| *name == key).zip(number(value))
        {
            self.summary.add(*status, count);
        }
        if key == "\"flaky\"" {
            // Another reporter may have shown the same run.
            let retried = number(value).map_or(0, |(count, _)| count);
            ledger.summary(Backing::BareSeries, Conclusion { retried, ..self.summary.into() });
        }
        self.in_stats = !key.is_empty();
        ledger.listen(self.in_stats);
    }
}
