//! Perl's prove. With `-v` its TAP is read instead of its totals, which count skips as tests.

use super::TAP;
use super::prelude::*;

const NAME: &str = "prove";
const HIDDEN_SKIPS: &str = "prove counts skipped tests as passed: add -v to tell them apart";

pub const RUNNER: Runner = Runner {
    aliases: &["perl"],
    speaks_tap: true,
    ..Runner::new::<Prove>(NAME, &["Test Summary", "Files=", "Result: ", "ok\n"])
};

#[derive(Default)]
struct Prove {
    /// `-v` ends each good file's TAP with a bare `ok`.
    saw_bare_ok: bool,
    failed: u64,
    totals_line: u64,
    tests: u64,
}

impl Grammar for Prove {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if text == "ok" {
            self.saw_bare_ok = true;
        } else if text == "Test Summary Report" {
            ledger.listen(true);
        } else if let Some([_, tests]) = numbers(text, "Files=#, Tests=#, *") {
            (self.totals_line, self.tests) = (line.number, tests);
            ledger.listen(false);
        } else if let Some(result) = text.strip_prefix("Result: ").filter(|_| line.follows(self.totals_line))
        {
            std::mem::take(self).finish(result == "FAIL", ledger);
        } else if let Some([_, failed]) = numbers(text, "* (Wstat: * Tests: # Failed: #)") {
            self.failed = self.failed.saturating_add(failed);
        }
    }
}

impl Prove {
    fn finish(self, is_failure: bool, ledger: &mut Ledger) {
        let points: Option<u64> = ledger.trailing(TAP).map(|run| run.expected).sum();
        let verbose = points != Some(0) && (self.saw_bare_ok || points.is_none_or(|all| all == self.tests));
        if verbose {
            ledger.trailing(TAP).for_each(|run| run.name = NAME);
            ledger.record(Tally::default()).errors = u64::from(is_failure && self.failed == 0);
            return;
        }
        let passed = self.tests.saturating_sub(self.failed);
        let run = ledger.record(Tally { passed, failed: self.failed, ..Tally::default() });
        run.weakness = Some(HIDDEN_SKIPS).filter(|_| passed > 0);
        if is_failure {
            run.fail();
        }
    }
}
