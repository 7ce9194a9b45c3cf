//! Perl's prove. With `-v` its TAP is read instead of its totals, which count skips as tests.

use super::TAP;
use super::prelude::*;

const HIDDEN_SKIPS: &str = "prove counts skipped tests as passed: add -v to tell them apart";

/// Further files are not named.
const MAX_FILES: usize = 10_000;

pub const RUNNER: Runner = Runner {
    aliases: &["perl"],
    speaks_tap: true,
    ..Runner::new::<Prove>("prove", &["Test Summary", "Files=", "Result: ", "ok\n", "*. ok", "*.. ", "*CPU)"])
};

#[derive(Default)]
struct Prove {
    /// `-v` ends each good file's TAP with a bare `ok`.
    saw_bare_ok: bool,
    failed: u64,
    totals_line: u64,
    tests: u64,
    /// Those that passed, as shown without `-v`.
    files: Vec<(String, Option<Tally>)>,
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
        } else if let Some((file, result)) = file_result(text) {
            if result.is_empty() {
                ledger.part_announced(file);
            } else if self.files.len() < MAX_FILES {
                self.files.push((file.into(), None));
            }
        }
    }
}

impl Prove {
    fn finish(self, is_failure: bool, ledger: &mut Ledger) {
        if ledger.adopt(TAP, Some(self.tests).filter(|_| !self.saw_bare_ok)) {
            if is_failure {
                ledger.failure();
            }
            return;
        }
        let passed = self.tests.saturating_sub(self.failed);
        let mut run = Conclusion::from(Tally { passed, failed: self.failed, ..Tally::default() });
        (run.weakness, run.parts) = (Some(HIDDEN_SKIPS).filter(|_| passed > 0), self.files);
        if is_failure {
            run.fail();
        }
        ledger.summary(Backing::Alone, run);
    }
}

/// From `t/cart.t .... ok`. With `-v`, nothing follows the dots but the file's TAP.
fn file_result(text: &str) -> Option<(&str, &str)> {
    let (file, _) = split_first(text, " ..").filter(|(file, _)| file.contains('.') && !file.contains(' '))?;
    let result = split_last(text, ".. ")?.1;
    (result.is_empty() || result == "ok" || result.starts_with("ok  ")).then_some((file, result))
}
