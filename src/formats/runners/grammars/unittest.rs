//! Python's unittest, also under Django. Its totals mix tests with subtests, classes and modules that did not load.

use super::prelude::*;

const CUES: &[&str] = &[
    MARKS_CUE, "test", "setUp", "skipped ", "ok\n", "----", "====", "ERROR: ", "FAIL", "Ran ", "OK\n",
    "OK (", "NO TESTS", "*. ok",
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
    /// The latest line named a test that has a docstring.
    awaits_result: bool,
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
            ledger.retract(Retraction::Summary);
        }
        if let Some(status) = verbose_result(text, self.awaits_result) {
            self.read_name(text, ledger);
            self.awaits_result = false;
            self.shown.record(status);
            ledger.tests_ended(Clue::Faint, status);
        } else if let Some(marks) = MARKS.in_all_of(text) {
            self.shown = marks;
            ledger.tests_ended(Clue::Faint, marks);
        } else if text.len() == 70 && text.bytes().all(|byte| byte == b'-' || byte == b'=') {
            self.rule_line = line.number;
        } else if line.follows(self.ran_line) {
            let unmarked = self.shown.total() == 0 && text.starts_with("OK");
            std::mem::take(self).finish(text, ledger);
            self.unmarked_line = if unmarked { line.number } else { 0 };
        } else if text.starts_with("test") && (text.ends_with(") ... ") || text.ends_with(')')) {
            // The result follows the test's own output, or its docstring.
            self.read_name(text, ledger);
            self.awaits_result = text.ends_with(')');
        } else if line.follows(self.rule_line) {
            self.read_under_rule(line, ledger);
        }
    }
}

impl Unittest {
    /// From `test_adds (shop.test_cart.Cart.test_adds)`. Before Python 3.11, the class came last.
    fn read_name(&self, text: &str, ledger: &mut Ledger) {
        let Some((method, rest)) = split_first(text, " (").filter(|(method, _)| !method.contains(' ')) else {
            return;
        };
        let path = split_first(rest, ")").map_or(rest, |(path, _)| path);
        let class = path.strip_suffix(method).and_then(|class| class.strip_suffix('.')).unwrap_or(path);
        ledger.progress(Clue::Faint);
        ledger.part_began(split_last(class, ".").map_or(class, |(module, _)| module));
    }

    fn read_under_rule(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some([ran]) = numbers(text, "Ran # test~ in #.#s") {
            (self.ran_line, self.ran) = (line.number, ran);
        } else if let Some(name) = text.strip_prefix("ERROR: ").or_else(|| text.strip_prefix("FAIL: ")) {
            self.read_failure(name.split_inclusive(')').next().unwrap_or(name));
            ledger.progress(Clue::Faint);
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
        let mut run = Conclusion { errors, ..tally.into() };
        if word == "FAILED" {
            run.fail();
        }
        ledger.summary(Backing::Sure, run);
    }
}

fn verbose_result(text: &str, after_docstring: bool) -> Option<CaseStatus> {
    match text {
        _ if text.ends_with(") ... ok") || text == "ok" || after_docstring && text.ends_with(" ... ok") => {
            Some(Passed)
        }
        _ if text.ends_with(") ... FAIL") || text.ends_with(") ... ERROR") => Some(Failed),
        _ => (text.ends_with(['\'', '"']) && text.contains(") ... skipped ")).then_some(Skipped),
    }
}
