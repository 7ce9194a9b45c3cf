//! tap-spec, which formats TAP. Each assertion is a test. Its summary counts skips as passes.

use super::prelude::*;

const CUES: &[&str] = &["✔ ", "√ ", "✖ ", "× ", "- ", "total: ", "passing: ", "failing: ", "duration: "];

pub const RUNNER: Runner = Runner::new::<TapSpec>("tap-spec", CUES);

#[derive(Default)]
struct TapSpec {
    /// The first result of the open run, if it is one.
    first_line: u64,
    has_failed: bool,
    /// The latest line of the summary.
    summary_line: u64,
    total: u64,
    passing: Option<u64>,
}

impl Grammar for TapSpec {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        match (line.indent, line.text) {
            (4, text) if text.starts_with("✔ ") || text.starts_with("√ ") => {
                self.count(line, Passed, ledger)
            }
            (4, text) if text.starts_with("✖ ") || text.starts_with("× ") => self.has_failed = true,
            (4, text) if text.starts_with("- ") => self.count(line, Skipped, ledger),
            (2, "✖ No tests found" | "× No tests found") => {
                ledger.summary(Backing::Alone, Tally::default())
            }
            (2, text) if line.follows(self.summary_line) => {
                self.summary_line = line.number;
                self.passing = self.passing.or(numbers(text, "passing:   #").map(|[passing]| passing));
                if let Some(passing) = self.passing.take_if(|_| text.starts_with("duration:  ")) {
                    self.finish(passing, ledger);
                }
            }
            (2, text) => {
                if let Some([total]) = numbers(text, "total:     #") {
                    (self.summary_line, self.total, self.passing) = (line.number, total, None);
                }
            }
            _ => {}
        }
    }
}

impl TapSpec {
    fn count(&mut self, line: &Line, status: CaseStatus, ledger: &mut Ledger) {
        // A run opens with two blank lines, and has them again only around a failure.
        if line.latest_gap > self.first_line && line.blanks_before.is_some() && !self.has_failed {
            ledger.retract(Retraction::Start);
        }
        if ledger.open().is_none() {
            self.first_line = line.number;
        }
        ledger.tests_ended(Clue::Faint, status);
    }

    fn finish(&mut self, passing: u64, ledger: &mut Ledger) {
        let seen = ledger.open().map(|run| run.seen).unwrap_or_default();
        if passing > 0 && seen.total() == passing {
            // Every tick was this run's, whichever runner also took it for its own.
            ledger.progress(Clue::Sure);
            ledger.began_earlier(self.first_line);
        }
        let skipped = seen.skipped.min(passing.saturating_sub(seen.passed));
        let failed = self.total.saturating_sub(passing);
        ledger.summary(Backing::Sure, Tally { passed: passing - skipped, failed, skipped, todo: 0 });
        *self = Self::default();
    }
}
