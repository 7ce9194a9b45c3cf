//! Playwright Test: a banner, and a line for each kind of outcome.

use super::prelude::*;

const CUES: &[&str] =
    &["Running ", "0 failed", "0 int", "0 flaky", "0 skip", "0 did", "0 passed", "0 error", "\"stats\""];

/// In the order in which they are printed, each with its key in the JSON report.
const OUTCOMES: [(&str, &str, CaseStatus); 6] = [
    (" failed", "\"unexpected\"", CaseStatus::Failed),
    (" interrupted", "", CaseStatus::Skipped),
    (" flaky", "\"flaky\"", CaseStatus::Passed),
    (" skipped", "\"skipped\"", CaseStatus::Skipped),
    (" did not run", "", CaseStatus::Skipped),
    (" passed (#*)", "\"expected\"", CaseStatus::Passed),
];

pub const RUNNER: Runner = Runner::new::<Playwright>("playwright", CUES);

#[derive(Default)]
struct Playwright {
    summary: Tally,
    /// The index of the next outcome that may belong to the same summary.
    next: usize,
    interrupted: bool,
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
            ledger.begin(Some(count));
        } else if let Some((count, label)) = number(line.text).filter(|_| line.indent == 2) {
            self.read_count(count, label, ledger);
        }
    }
}

impl Playwright {
    fn read_count(&mut self, count: u64, label: &str, ledger: &mut Ledger) {
        let Some(run) = ledger.current() else { return };
        if fits(label, " error~ w* not a part of any test*") {
            return run.errors = count;
        }
        let Some(index) = OUTCOMES.iter().position(|(shape, ..)| fits(label, shape)) else { return };
        if index < self.next || run.expected.is_some_and(|all| self.summary.total() + count > all) {
            *self = Self::default();
        }
        self.next = index + 1;
        self.interrupted |= label == " interrupted";
        self.summary.add(OUTCOMES[index].2, count);
        if let Some(run) = ledger.conclude(self.summary, self.summary.total())
            && self.interrupted
            && self.summary.failed == 0
        {
            run.cut_short = Some("playwright stopped before its last test".into());
        }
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
            ledger.claim_more(self.summary);
        }
        self.in_stats = !key.is_empty();
        ledger.listen(self.in_stats);
    }
}
