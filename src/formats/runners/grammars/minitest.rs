//! Minitest, also under Rails and minitest-reporters.

use super::prelude::*;

const CUES: &[&str] =
    &["Run options", "Started with", "0 runs", "0 tests", "Finished", "Fabulous", MARKS_CUE];
const MARKS: Marks = Marks { failed: "FE", skipped: "S", other: "" };

pub const RUNNER: Runner = Runner { aliases: &["rails"], ..Runner::new::<Minitest>("minitest", CUES) };

#[derive(Default)]
struct Minitest {
    /// The timing line comes before the summary, and after all that tests print.
    timed: bool,
}

impl Grammar for Minitest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if fits(text, "Run options: *--seed*") || fits(text, "Started with run options *--seed*") {
            self.timed = false;
            ledger.begin(None);
        } else if text.starts_with("Finished in ") || text.starts_with("Fabulous run in ") {
            self.timed = true;
        } else if let Some([all, _, failures, errors, skipped]) =
            numbers(text, "# *, # assertions, # failures, # errors, # skips")
        {
            let failed = failures + errors;
            if self.timed || ledger.open().is_none() {
                ledger.conclude(Tally::out_of(all, failed, skipped), all);
            }
        } else if let Some((seen, run)) = MARKS.in_all_of(text).and_then(|seen| Some((seen, ledger.open()?)))
        {
            run.seen += seen;
        }
    }
}
