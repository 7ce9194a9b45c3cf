//! RSpec. It has no banner; its summary comes under a timing line, and a blank line follows.

use super::prelude::*;

const CUES: &[&str] = &[MARKS_CUE, "Finished", "0 example", "{\"version"];
const MARKS: Marks = Marks { failed: "F", skipped: "*", other: "" };

pub const RUNNER: Runner = Runner { dry_run: Some("--dry-run"), ..Runner::new::<Rspec>("rspec", CUES) };

#[derive(Default)]
struct Rspec {
    timing_line: u64,
    /// The line after a summary is awaited, in output that has its blank lines.
    checks_next: bool,
}

impl Grammar for Rspec {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if line.follows(self.timing_line)
            && let Some((tally, errors)) = summary(text)
        {
            ledger.summary(Backing::Sure, Conclusion { errors, ..tally.into() });
            return ledger.listen(self.checks_next);
        }
        if std::mem::take(&mut self.checks_next)
            && line.number == self.timing_line + 2
            && !line.is_after_blank()
        {
            ledger.retract(Retraction::Summary);
        }
        ledger.listen(false);
        if fits(text, "Finished in * (files took * to load)") {
            (self.timing_line, self.checks_next) = (line.number, line.blanks_before > Some(0));
        } else if let Some(seen) = MARKS.in_all_of(text) {
            ledger.tests_ended(Clue::Faint, seen);
        } else if let Some(report) =
            text.strip_prefix("{\"version\":").and_then(|text| text.strip_suffix("\"}"))
            && let Some((tally, errors)) =
                report.rsplit_once("\"summary_line\":\"").and_then(|(_, s)| summary(s))
        {
            // Another formatter may have shown the same run.
            ledger.summary(Backing::BareSeries, Conclusion { errors, ..tally.into() });
        }
    }
}

fn summary(text: &str) -> Option<(Tally, u64)> {
    let [all, failed] = numbers(text, "# example~, # failure*")?;
    let counts = Counts::parse(text, ", ")?;
    let skipped = counts.of(&["pending"]);
    let tally = Tally::out_of(all, failed, skipped);
    Some((tally, counts.of(&["error~ occurred outside of examples"])))
}
