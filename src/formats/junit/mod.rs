//! Reads a JUnit XML report. It counts `testcase` elements, and believes totals only when they claim a failure.

mod testcase;
#[cfg(test)]
mod tests;

use std::io::Read;

use self::testcase::{Testcase, milliseconds};
use super::report_file::decoded;
use super::scan::numbers;
use super::xml::{Element, Tag, Tags, unescaped};
use super::{CaseStatus, TestRun};

/// The error gives the cause in plain words.
pub fn read(input: impl Read, keep_cases: bool) -> Result<TestRun, String> {
    let mut tags = Tags::new(decoded(input));
    let mut report = Report { keep_cases, ..Report::default() };
    while let Some(tag) = tags.next(report.open_cases.last_mut().and_then(Testcase::wanted_text))? {
        match tag {
            Tag::Open(element) => report.open(&element)?,
            Tag::Close(name) => report.close(name),
            Tag::Comment(comment) => report.read_comment(comment),
        }
    }
    Ok(TestRun { runner: "junit".into(), ..report.run })
}

#[derive(Default)]
struct Report {
    keep_cases: bool,
    run: TestRun,
    suites: Vec<Suite>,
    open_cases: Vec<Testcase>,
    /// Running totals, which each suite compares with those at its start.
    seen: Seen,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    cases: u64,
    passes: u64,
    /// Failures of any kind, those of a todo or a flaky test included.
    failures: u64,
    /// Passes with `time="0"`.
    instant_passes: u64,
}

struct Suite {
    /// Absent for a `testsuites` wrapper, and when cases are not kept.
    name: Option<String>,
    claimed_failures: u64,
    claimed_tests: Option<u64>,
    timed: bool,
    before: Seen,
}

impl Report {
    fn open(&mut self, element: &Element) -> Result<(), String> {
        match (element.name, self.open_cases.last_mut()) {
            (b"testsuite" | b"testsuites", _) => self.open_suite(element),
            (name, _) if element.depth == 0 => {
                return Err(format!("it is not a JUnit report: its root is <{}>", unescaped(name)));
            }
            (b"testcase", _) => self.open_cases.push(Testcase::new(element, self.keep_cases)),
            (_, Some(case)) => case.open_child(element),
            (b"failure" | b"error", None) => {
                self.run.errors += 1;
                self.seen.failures += 1;
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &[u8]) {
        match (name, self.open_cases.last_mut()) {
            (b"testsuite" | b"testsuites", _) => self.close_suite(),
            (b"testcase", _) => self.close_case(),
            (_, Some(case)) => case.close_child(),
            _ => {}
        }
    }

    /// Node writes an empty suite as a passed test, and shows it only in the totals that close its report.
    fn read_comment(&mut self, comment: &[u8]) {
        if let Some([passes]) = numbers(&String::from_utf8_lossy(comment), "-- pass # ")
            && let [root] = &self.suites[..]
        {
            let hollow = (self.seen.passes - root.before.passes).saturating_sub(passes);
            self.run.tally.passed = self.run.tally.passed.saturating_sub(hollow);
        }
    }

    fn open_suite(&mut self, element: &Element) {
        let count = |name: &[u8]| str::from_utf8(element.get(name)?).ok()?.trim().parse::<u64>().ok();
        let named = self.keep_cases && element.name == b"testsuite";
        // A suite's time includes that of the suites in it.
        let time = element.get(b"time").and_then(milliseconds);
        if let Some(time) = time.filter(|_| !self.suites.iter().any(|suite| suite.timed)) {
            *self.run.duration_ms.get_or_insert(0.0) += time;
        }
        self.suites.push(Suite {
            name: element.get(b"name").filter(|name| named && !name.is_empty()).map(unescaped),
            claimed_failures: count(b"failures").unwrap_or(0).saturating_add(count(b"errors").unwrap_or(0)),
            claimed_tests: count(b"tests"),
            timed: time.is_some(),
            before: self.seen,
        });
    }

    fn close_suite(&mut self) {
        let Some(suite) = self.suites.pop() else { return };
        if suite.claimed_failures > self.seen.failures - suite.before.failures && self.run.tally.failed == 0 {
            self.run.errors = self.run.errors.max(1);
        }
        // jest-junit writes a todo as an instant pass, and shows it only by leaving it out of `tests`.
        let cases = self.seen.cases - suite.before.cases;
        let unclaimed = cases.saturating_sub(suite.claimed_tests.unwrap_or(cases));
        let todo = unclaimed.min(self.seen.instant_passes - suite.before.instant_passes);
        self.seen.instant_passes = suite.before.instant_passes;
        self.run.tally.passed = self.run.tally.passed.saturating_sub(todo);
        self.run.tally.todo += todo;
        let latest = self.run.cases.iter_mut().rev();
        let instant =
            latest.filter(|case| case.status == CaseStatus::Passed && case.duration_ms == Some(0.0));
        instant.take(todo as usize).for_each(|case| case.status = CaseStatus::Todo);
    }

    fn close_case(&mut self) {
        let Some(case) = self.open_cases.pop() else { return };
        self.seen.cases += 1;
        self.seen.failures += u64::from(case.has_failure) + case.flaky_tries;
        if case.is_test() {
            self.run.tally.record(case.status());
            self.seen.passes += u64::from(case.status() == CaseStatus::Passed);
            self.seen.instant_passes += u64::from(case.instant && case.status() == CaseStatus::Passed);
        } else if case.has_failure {
            self.run.errors += 1;
        } else {
            if case.interrupted {
                self.run.cut_short = Some("the run stopped in the middle of a test".into());
            }
            return;
        }
        let suites = self.suites.iter().filter_map(|suite| suite.name.clone());
        self.run.cases.extend(case.into_case(suites));
    }
}
