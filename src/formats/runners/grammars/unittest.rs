//! Python's unittest, also under Django. Its totals mix tests with subtests, classes and modules that did not load.

use super::prelude::*;

const CUES: &[&str] = &[
    MARKS_CUE, "test", "setUp", "skipped ", "ok\n", "----", "====", "ERROR: ", "FAIL", "Ran ", "OK\n",
    "OK (", "NO TESTS",
];
const MARKS: Marks = Marks { failed: "FEu", skipped: "sx", other: "" };
const FIXTURES: [&str; 4] = ["setUpClass (", "setUpModule (", "tearDownClass (", "tearDownModule ("];

pub const RUNNER: Runner = Runner {
    aliases: &["python-unittest", "pyunit", "django"],
    home: Stream::Stderr,
    ..Runner::new::<Unittest>("unittest", CUES)
};

#[derive(Default)]
struct Unittest {
    /// From the latest line of marks, or from all the lines of `-v`.
    shown: Tally,
    rule_line: u64,
    ran_line: u64,
    ran: u64,
    /// Headings of failures that are a further subtest, a module that did not load, or a fixture.
    repeats: u64,
    unloaded: u64,
    fixtures: u64,
    latest_failure: String,
    /// The last line of a summary that had no marks before it, as with `-q`.
    unmarked_line: u64,
}

impl Grammar for Unittest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        // A method's name has no space after `test`, so this is libtest's line.
        if line.indent > 0 || text.starts_with("test ") {
            return;
        }
        if line.follows(self.unmarked_line)
            && (MARKS.in_all_of(text).is_some() || text.starts_with("skipped "))
        {
            // The run went on, so a test printed that summary.
            ledger.latest().into_iter().for_each(|run| run.standing = Standing::Claimed);
        }
        if let Some(status) = verbose_result(text) {
            self.shown.record(status);
            ledger.hint().seen.record(status);
        } else if let Some(marks) = MARKS.in_all_of(text) {
            self.shown = marks;
            ledger.hint().seen += marks;
        } else if text.len() == 70 && text.bytes().all(|byte| byte == b'-' || byte == b'=') {
            self.rule_line = line.number;
        } else if line.follows(self.ran_line) {
            let unmarked = self.shown.total() == 0;
            std::mem::take(self).finish(text, ledger);
            self.unmarked_line = if unmarked { line.number } else { 0 };
        } else if text.starts_with("test") && text.ends_with(") ... ") {
            ledger.hint();
        } else if line.follows(self.rule_line) {
            self.read_under_rule(line, ledger);
        }
    }
}

impl Unittest {
    fn read_under_rule(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some([ran]) = numbers(text, "Ran # test~ in #.#s") {
            (self.ran_line, self.ran) = (line.number, ran);
        } else if let Some(name) = text.strip_prefix("ERROR: ").or_else(|| text.strip_prefix("FAIL: ")) {
            self.read_failure(name.split_inclusive(')').next().unwrap_or(name));
            ledger.hint();
        }
    }

    fn read_failure(&mut self, name: &str) {
        if name.contains("unittest.loader._FailedTest") {
            self.unloaded += 1;
        } else if FIXTURES.iter().any(|fixture| name.starts_with(fixture)) {
            self.fixtures += 1;
        } else if name == self.latest_failure {
            self.repeats += 1;
        }
        name.clone_into(&mut self.latest_failure);
    }

    fn finish(self, verdict: &str, ledger: &mut Ledger) {
        let (word, list) = verdict.split_once(" (").unwrap_or((verdict, ""));
        if !matches!(word, "OK" | "FAILED" | "NO TESTS RAN") {
            return;
        }
        let count =
            |label| list.split(", ").find_map(|item| number(item.strip_prefix(label)?)).map_or(0, |n| n.0);
        let (skipped, todo) = (count("skipped="), count("expected failures="));
        let errors = self.unloaded + self.fixtures;
        let failures = count("failures=") + count("errors=") + count("unexpected successes=");
        let failed = failures.saturating_sub(errors + self.repeats);
        let not_failed = self.ran.saturating_sub(failed + self.unloaded);
        // A skipped class or subtest is not part of `Ran`, so the marks know better, if they are all there.
        let shown = if self.shown.skipped == skipped + todo { self.shown.passed.min(not_failed) } else { 0 };
        let tally =
            Tally { passed: not_failed.saturating_sub(skipped + todo).max(shown), failed, skipped, todo };
        let run = ledger.finish(tally);
        run.errors = errors;
        if word == "FAILED" {
            run.fail();
        }
    }
}

fn verbose_result(text: &str) -> Option<CaseStatus> {
    match text {
        _ if text.ends_with(") ... ok") || text == "ok" => Some(CaseStatus::Passed),
        _ if text.ends_with(") ... FAIL") || text.ends_with(") ... ERROR") => Some(CaseStatus::Failed),
        _ => (text.ends_with(['\'', '"']) && text.contains(") ... skipped ")).then_some(CaseStatus::Skipped),
    }
}
