//! `go test`. With `-v`, each top-level test is a run in the ledger, so that what it logs is dropped as an echo.

use super::prelude::*;

const NAME: &str = "go-test";
const CUES: &[&str] = &["=== ", "--- ", "ok  \t", "FAIL\t", "?   \t", "testing: ", "panic: ", "\t"];
const ONLY_PACKAGES: &str =
    "plain `go test` shows packages, not tests, and hides skips: add -v to count tests";

pub const RUNNER: Runner =
    Runner { aliases: &["go", "golang", "gotest"], ..Runner::new::<GoTest>(NAME, CUES) };

#[derive(Default)]
struct GoTest {
    package: Package,
    tree: Tree,
    /// Some package was run with `-v`, so one that says only `ok` has a TestMain that ran no test.
    verbose: bool,
}

#[derive(Default)]
struct Package {
    verbose: bool,
    passed: u64,
    failed: bool,
    matched_nothing: bool,
    /// Parallel tests that await their result, and the sum of their names' keys.
    paused: u64,
    paused_keys: u64,
}

/// The latest result, with its subtests indented under it.
#[derive(Default)]
struct Tree {
    line: u64,
    leaves: Tally,
    /// The indentation and status of its latest line, which is a leaf unless the next is deeper.
    last: Option<(usize, CaseStatus)>,
    failed: bool,
}

/// Stands for a test's name where the ledger takes a number.
pub fn key(name: &str) -> u64 {
    let words =
        name.as_bytes().chunks(8).map(|word| word.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)));
    words.fold(0, |key: u64, word| (key.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

impl Grammar for GoTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some(name) = text.strip_prefix("=== RUN   ") {
            if !name.contains('/') {
                if !self.verbose {
                    ledger.trailing(NAME).for_each(|run| (run.reported.passed, run.weakness) = (0, None));
                }
                (self.verbose, self.package.verbose) = (true, true);
                ledger.begin(Some(key(name)));
                ledger.listen(true);
            }
        } else if let Some((status, name)) = result(line.text) {
            self.read_result(line, status, name, ledger);
        } else if let Some(name) = text.strip_prefix("=== PAUSE ") {
            if ledger.open().is_some_and(|test| test.expected == Some(key(name))) {
                ledger.withdraw();
                self.package.paused += 1;
                self.package.paused_keys = self.package.paused_keys.wrapping_add(key(name));
            }
        } else if let Some(test) = ledger.open() {
            // If this is not the test's own output, the test took the binary down.
            test.seen.failed |= u64::from(text.starts_with("FAIL\t"));
        } else if text == "testing: warning: no tests to run" {
            self.package.matched_nothing = true;
        } else if text.starts_with("panic: test timed out") {
            self.package.failed = true;
        } else if text.starts_with("ok  \t") || text.starts_with("FAIL\t") {
            self.end_package(text, ledger);
        } else if fits(text, "?   \t*\t[no test files]") || fits(text, "\t*\t\tcoverage: *") {
            ledger.record(Tally::default());
        }
    }

    fn end(&mut self, ledger: &mut Ledger) {
        if self.package.paused > 0 || self.package.paused_keys != 0 {
            ledger.record(Tally::default()).cut_short =
                Some("a parallel Go test started but did not end".into());
        }
    }
}

impl GoTest {
    fn read_result(&mut self, line: &Line, status: CaseStatus, name: &str, ledger: &mut Ledger) {
        let failed = status == CaseStatus::Failed;
        let indent = if line.text.starts_with("--- ") { line.indent } else { 0 };
        if indent == 0 {
            if !self.package.verbose {
                return self.package.failed |= failed;
            }
            if ledger.finish_expected(key(name), Tally::default()).is_none() {
                if self.package.paused == 0 || ledger.open().is_some() {
                    return;
                }
                self.package.paused -= 1;
                self.package.paused_keys = self.package.paused_keys.wrapping_sub(key(name));
                ledger.record(Tally::default());
            }
            self.package.failed |= failed;
            self.tree = Tree { failed, ..Tree::default() };
        } else if !line.follows(self.tree.line) {
            return;
        }
        if let Some((_, leaf)) = self.tree.last.filter(|(above, _)| indent <= *above) {
            self.tree.leaves.record(leaf);
        }
        (self.tree.line, self.tree.last) = (line.number, Some((indent, status)));
        let mut tally = self.tree.leaves;
        tally.record(status);
        tally.failed = tally.failed.max(self.tree.failed.into());
        if let Some(run) = ledger.latest() {
            self.package.passed = (self.package.passed + tally.passed).saturating_sub(run.reported.passed);
            run.reported = tally;
        }
    }

    fn end_package(&mut self, text: &str, ledger: &mut Ledger) {
        let is_ok = text.starts_with("ok");
        if self.package.matched_nothing || text.ends_with("[no tests to run]") {
            // With a typo in a subtest's name, its parent passes having run nothing.
            let mut hollow = std::mem::take(&mut self.package.passed);
            for run in ledger.trailing(NAME) {
                let taken = hollow.min(run.reported.passed);
                (hollow, run.reported.passed) = (hollow - taken, run.reported.passed - taken);
            }
            self.package.matched_nothing = true;
        }
        self.end(ledger);
        let package = std::mem::take(&mut self.package);
        ledger.listen(false);
        let run = ledger.record(Tally::default());
        run.errors = u64::from(!is_ok && !package.failed);
        let ran_unseen_tests = if is_ok { !self.verbose } else { package.failed && !package.verbose };
        if ran_unseen_tests && !package.matched_nothing {
            run.reported.record(if is_ok { CaseStatus::Passed } else { CaseStatus::Failed });
            run.weakness = Some(ONLY_PACKAGES);
        }
    }
}

/// A result may follow output that a test left unended.
fn result(text: &str) -> Option<(CaseStatus, &str)> {
    let timed = text.strip_suffix("s)")?;
    let rest = timed.strip_prefix("--- ").or_else(|| Some(split_last(timed, "--- ")?.1))?;
    let status = match rest.get(..6)? {
        "PASS: " => CaseStatus::Passed,
        "FAIL: " => CaseStatus::Failed,
        "SKIP: " => CaseStatus::Skipped,
        _ => return None,
    };
    Some((status, &rest[6..rest.bytes().rposition(|byte| byte == b' ')?.max(6)]))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::key;

    #[test]
    fn names_that_differ_a_little_have_different_keys() {
        let keys: BTreeSet<_> = (0..1000).map(|row| key(&format!("TestShop/row_{row}"))).collect();
        assert_eq!(keys.len(), 1000);
    }
}
