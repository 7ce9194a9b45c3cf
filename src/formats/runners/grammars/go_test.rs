//! `go test`. With `-v`, each package is a run. Without, a series of packages is one.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::prelude::*;

const CUES: &[&str] = &[
    "=== ",
    "--- ",
    "ok  \t",
    "FAIL\t",
    "?   \t",
    "testing: ",
    "panic: ",
    "\t",
    "Test",
    "Benchmark",
    "Example",
    "Fuzz",
];
const ONLY_PACKAGES: &str =
    "plain `go test` shows packages, not tests, and hides skips: add -v to count tests";
/// Tests that print the start of another, deeper than this, can no longer end.
const MAX_RUNNING: usize = 64;
/// Further packages start another series.
const MAX_SERIES: usize = 256;

pub const RUNNER: Runner =
    Runner { aliases: &["go", "golang", "gotest"], ..Runner::new::<GoTest>("go-test", CUES) };

#[derive(Default)]
struct GoTest {
    package: Package,
    /// Top-level tests with no result yet. Each is printed by the one before, unless that took its binary down.
    running: Vec<RunningTest>,
    tree: ResultTree,
    /// Some package was run with `-v`, so one that says only `ok` has a TestMain that ran no test.
    verbose: bool,
    /// The latest of a series of lines for packages that showed no tests, and how many it has.
    series: (u64, usize),
}

#[derive(Default)]
struct Package {
    verbose: bool,
    tally: Tally,
    failed: bool,
    matched_nothing: bool,
    /// The latest line that is nothing but a test's name.
    name_line: u64,
    /// The `PASS` or `FAIL` with which its binary ended.
    verdict_line: u64,
    /// Parallel tests that await their result, and the sum of their names' keys.
    paused: u64,
    paused_keys: u64,
}

struct RunningTest {
    key: u64,
    /// The tests that ended since it started.
    since: Tally,
}

/// The latest result, with its subtests indented under it.
#[derive(Default)]
struct ResultTree {
    line: u64,
    leaves: Tally,
    /// The indentation and status of its latest line, which is a leaf unless the next is deeper.
    last: Option<(usize, CaseStatus)>,
    failed: bool,
}

/// Stands for a test's name.
pub fn key(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

impl Grammar for GoTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some((status, name)) = result(line.text) {
            if line.text.starts_with("--- ") {
                ledger.claim_line();
            }
            return self.read_result(line, status, name, ledger);
        }
        self.count_tree(ledger);
        if let Some(name) = text.strip_prefix("=== RUN   ") {
            ledger.claim_line();
            if !name.bytes().fold(false, |is_subtest, byte| is_subtest | (byte == b'/')) {
                self.start_test(name, ledger);
            }
        } else if let Some(name) = text.strip_prefix("=== PAUSE ") {
            if let Some(test) = self.running.pop_if(|test| test.key == key(name)) {
                self.package.paused += 1;
                self.package.paused_keys = self.package.paused_keys.wrapping_add(test.key);
            }
        } else if let Some(test) = self.running.last_mut() {
            // If this is not the test's own output, the test took the binary down.
            test.since.failed |= u64::from(text.starts_with("FAIL\t"));
        } else if text == "testing: warning: no tests to run" {
            self.package.matched_nothing = true;
        } else if !self.package.verbose && is_name(text) {
            // Only with `-v` does a benchmark's name have a line to itself, and then a test would have shown too.
            self.package.matched_nothing |= text.starts_with("Benchmark");
            self.package.name_line = line.number;
        } else if text.starts_with("panic: test timed out") {
            self.package.failed = true;
        } else if matches!(text, "PASS" | "FAIL") && self.package.verbose && self.package.verdict_line == 0 {
            self.package.verdict_line = line.number;
            ledger.summary(Backing::Sure, self.package.conclusion(text == "PASS"));
        } else if text.starts_with("ok  \t") || text.starts_with("FAIL\t") {
            self.end_package(line, ledger);
        } else if fits(text, "?   \t*\t[no test files]") || fits(text, "\t*\t\tcoverage: *") {
            self.extend_series(line, "", Conclusion::default(), ledger);
        }
    }

    fn end(&mut self, ledger: &mut Ledger) {
        self.count_tree(ledger);
        for test in self.running.drain(..) {
            ledger.tests_ended(Clue::Sure, test.since);
        }
    }
}

impl Package {
    fn conclusion(&self, is_ok: bool) -> Conclusion {
        let mut conclusion = Conclusion::from(self.tally);
        if self.matched_nothing {
            // With a typo in a subtest's name, its parent passes having run nothing.
            conclusion.tally.passed = 0;
        }
        conclusion.errors = u64::from(!is_ok && !self.failed);
        if self.paused > 0 || self.paused_keys != 0 {
            conclusion.cut_short = Some("a parallel Go test started but did not end".into());
        }
        conclusion
    }
}

impl GoTest {
    #[inline]
    fn start_test(&mut self, name: &str, ledger: &mut Ledger) {
        if !self.package.verbose || self.package.verdict_line > 0 {
            if !self.verbose && self.series.0 > 0 {
                ledger.revise(|series| {
                    (series.tally.passed, series.weakness) = (0, None);
                    series.parts.clear();
                });
            }
            let failed = self.package.failed && !self.package.verbose;
            (self.verbose, self.package) = (true, Package { verbose: true, failed, ..Package::default() });
            ledger.run_began(Clue::Sure);
            ledger.listen(true);
        }
        if self.running.len() < MAX_RUNNING {
            self.running.push(RunningTest { key: key(name), since: Tally::default() });
        }
    }

    #[inline]
    fn read_result(&mut self, line: &Line, status: CaseStatus, name: &str, ledger: &mut Ledger) {
        let failed = status == Failed;
        let indent = if line.text.starts_with("--- ") { line.indent } else { 0 };
        if indent == 0 {
            self.count_tree(ledger);
            if !self.package.verbose {
                return self.package.failed |= failed;
            }
            let key = key(name);
            match self.running.iter().rposition(|test| test.key == key) {
                Some(at) => self.running.truncate(at),
                None if self.package.paused == 0 || !self.running.is_empty() => return,
                None => {
                    self.package.paused -= 1;
                    self.package.paused_keys = self.package.paused_keys.wrapping_sub(key);
                }
            }
            self.package.failed |= failed && self.running.is_empty();
            self.tree.failed = failed;
        } else if !line.follows(self.tree.line) {
            return;
        }
        if let Some((_, leaf)) = self.tree.last.filter(|(above, _)| indent <= *above) {
            self.tree.leaves.record(leaf);
        }
        (self.tree.line, self.tree.last) = (line.number, Some((indent, status)));
    }

    #[inline(always)]
    fn count_tree(&mut self, ledger: &mut Ledger) {
        let Some((_, last)) = self.tree.last else { return };
        let ResultTree { leaves: mut tally, failed, .. } = std::mem::take(&mut self.tree);
        tally.record(last);
        tally.failed = tally.failed.max(failed.into());
        match self.running.last_mut() {
            Some(outer) => outer.since += tally,
            None => {
                self.package.tally += tally;
                ledger.tests_ended(Clue::None, tally);
            }
        }
    }

    fn end_package(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        let is_ok = text.starts_with("ok");
        let mut fields = text.split('\t').skip(1);
        let name = fields.next().and_then(|name| name.split(' ').next()).unwrap_or_default();
        let mut package = std::mem::take(&mut self.package);
        // `-list` prints names, and no `PASS` after them.
        package.matched_nothing |= text.ends_with("[no tests to run]") || line.follows(package.name_line);
        ledger.listen(false);
        let mut conclusion = package.conclusion(is_ok);
        if fields.next().is_some_and(|time| time.starts_with("(cached)")) && !package.matched_nothing {
            conclusion.replayed.push(name.into());
        }
        if !package.verbose {
            let ran_unseen_tests = if is_ok { !self.verbose } else { package.failed };
            if ran_unseen_tests && !package.matched_nothing {
                conclusion.tally.record(if is_ok { Passed } else { Failed });
                conclusion.weakness = Some(ONLY_PACKAGES);
            }
            return self.extend_series(line, name, conclusion, ledger);
        }
        conclusion.parts.push((name.into(), Some(conclusion.tally)));
        match package.verdict_line {
            0 => ledger.summary(Backing::Sure, conclusion),
            _ => ledger.revise(|run| *run = conclusion),
        }
    }

    fn extend_series(&mut self, line: &Line, name: &str, mut more: Conclusion, ledger: &mut Ledger) {
        more.parts.extend((more.tally.total() > 0).then(|| (name.into(), Some(more.tally))));
        let (latest, length) = std::mem::replace(&mut self.series, (line.number, 1));
        if line.follows(latest) && length < MAX_SERIES {
            self.series.1 += length;
            ledger.revise(|series| series.absorb(more));
        } else {
            ledger.summary(Backing::Alone, more);
        }
    }
}

fn is_name(text: &str) -> bool {
    ["Test", "Benchmark", "Example", "Fuzz"].iter().any(|kind| text.starts_with(kind))
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// A result may follow output that a test left unended.
#[inline]
fn result(text: &str) -> Option<(CaseStatus, &str)> {
    let timed = text.strip_suffix("s)")?;
    let rest = timed.strip_prefix("--- ").or_else(|| Some(split_last(timed, "--- ")?.1))?;
    let status = match rest.get(..6)? {
        "PASS: " => Passed,
        "FAIL: " => Failed,
        "SKIP: " => Skipped,
        _ => return None,
    };
    // Most tests take less than ten seconds.
    let usual = rest.len().checked_sub(" (0.00".len()).filter(|&at| rest.as_bytes()[at..].starts_with(b" ("));
    let end = usual.or_else(|| rest.bytes().rposition(|byte| byte == b' '))?;
    Some((status, &rest[6..end.max(6)]))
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
