//! Reads a JUnit XML report. It counts `testcase` elements, and believes totals only when they make it worse.

mod part_counts;
mod testcase;
#[cfg(test)]
mod tests;
mod timestamp;

use std::io::Read;

use self::part_counts::{PartCounts, UNNAMED};
use self::testcase::{Home, Testcase, milliseconds};
use self::timestamp::{GRADLE_SUITE, latest_meaning};
use super::report_file::decoded;
use super::scan::numbers;
use super::stand_in::is_test_file;
use super::xml::{self, Element, Node, unescaped};
use super::{CaseStatus, TestRun};
use crate::words::counted;

/// The error gives the cause in plain words.
pub fn read(input: impl Read, keep_cases: bool) -> Result<TestRun, String> {
    let mut report = Report { keep_cases, ..Report::default() };
    xml::walk(decoded(input), keep_cases, |node| {
        match node {
            Node::Open(element) => return report.open(&element),
            Node::Close(name) => report.close(name),
            Node::Text(text) => report.open_cases.last_mut().into_iter().for_each(|case| case.add_text(text)),
            Node::Comment(comment) => report.read_comment(comment),
        }
        Ok(())
    })?;
    let (tally, parts) = report.parts.finish();
    Ok(TestRun { runner: "junit".into(), tally, parts, ..report.run })
}

#[derive(Default)]
struct Report {
    keep_cases: bool,
    /// All but the counts, which are in `parts`.
    run: TestRun,
    parts: PartCounts,
    suites: Vec<Suite>,
    open_cases: Vec<Testcase>,
    /// Running totals, which each suite compares with those at its start.
    seen: Seen,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    cases: u64,
    passes: u64,
    failed_tests: u64,
    /// Skips and todos, listed or only claimed.
    skips: u64,
    /// Failures of any kind, those of a todo or a flaky test included.
    failures: u64,
    /// Passes with `time="0"`.
    instant_passes: u64,
}

struct Suite {
    /// Still escaped, and empty for a `testsuites` wrapper.
    name: String,
    /// The part that it, or a suite around it, gives its tests.
    home: Home,
    /// The part of its first test.
    first_part: Option<usize>,
    claimed_failures: u64,
    claimed_tests: Option<u64>,
    claimed_skips: u64,
    /// How many tests the suites in it claim to have executed.
    claimed_within: u64,
    timed: bool,
    before: Seen,
}

impl Report {
    fn open(&mut self, element: &Element) -> Result<(), String> {
        match (element.name, self.open_cases.last_mut()) {
            ("testsuite" | "testsuites", _) => self.open_suite(element)?,
            (name, _) if element.depth == 0 => {
                return Err(format!("it is not a JUnit report: its root is <{name}>"));
            }
            ("testcase", _) => {
                let home = self.suites.last().map_or(Home::Suite(UNNAMED), |suite| suite.home);
                self.open_cases.push(Testcase::new(element, home, &mut self.parts, self.keep_cases)?);
            }
            (_, Some(case)) => case.open_child(element)?,
            ("failure" | "error", None) => {
                self.run.errors += 1;
                self.seen.failures += 1;
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str) {
        match (name, self.open_cases.last_mut()) {
            ("testsuite" | "testsuites", _) => self.close_suite(),
            ("testcase", _) => self.close_case(),
            (_, Some(case)) => case.close_child(),
            _ => {}
        }
    }

    /// Node writes an empty suite as a passed test, and shows it only in the totals that close its report.
    fn read_comment(&mut self, comment: &str) {
        if let Some([passes]) = numbers(comment, " pass # ")
            && let [root] = &self.suites[..]
        {
            let hollow = (self.seen.passes - root.before.passes).saturating_sub(passes);
            self.parts.take_passes(UNNAMED, hollow, false);
        }
    }

    fn open_suite(&mut self, element: &Element) -> Result<(), String> {
        let [name, file, time, timestamp, counts @ ..] = element.get([
            "name",
            "file",
            "time",
            "timestamp",
            "tests",
            "failures",
            "errors",
            "skipped",
            "disabled",
        ])?;
        let [tests, failures, errors, skipped, disabled] = counts.map(|count| count.and_then(claim));
        let both = |a: Option<u64>, b: Option<u64>| a.unwrap_or(0).saturating_add(b.unwrap_or(0));
        // A suite's time includes that of the suites in it.
        let time = time.and_then(milliseconds);
        if let Some(time) = time.filter(|_| !self.suites.iter().any(|suite| suite.timed)) {
            *self.run.duration_ms.get_or_insert(0.0) += time;
        }
        let date = timestamp.and_then(|text| latest_meaning(text, || element.has_exactly(&GRADLE_SUITE)));
        self.run.dated_no_later_than = self.run.dated_no_later_than.max(date);
        let name = name.filter(|_| element.name == "testsuite").unwrap_or_default();
        let home = match (file.filter(|file| !file.is_empty()), self.suites.last().map(|outer| outer.home)) {
            (Some(file), _) => Home::File(self.parts.number_of(file)),
            (None, Some(outer)) if outer != Home::Suite(UNNAMED) => outer,
            _ if is_test_file(name) => Home::File(self.parts.number_of(name)),
            _ => Home::Suite(self.parts.number_of(name)),
        };
        self.suites.push(Suite {
            name: name[..name.floor_char_boundary(xml::MAX_VALUE_BYTES)].into(),
            home,
            first_part: None,
            claimed_failures: both(failures, errors),
            claimed_tests: tests,
            claimed_skips: both(skipped, disabled),
            claimed_within: 0,
            timed: time.is_some(),
            before: self.seen,
        });
        Ok(())
    }

    fn close_suite(&mut self) {
        let Some(suite) = self.suites.pop() else { return };
        if suite.claimed_failures > self.seen.failures - suite.before.failures && self.seen.failed_tests == 0
        {
            self.run.errors = self.run.errors.max(1);
        }
        let unlisted = suite.claimed_skips.saturating_sub(self.seen.skips - suite.before.skips);
        self.seen.skips = self.seen.skips.saturating_add(unlisted);
        self.parts.tally(UNNAMED).add(CaseStatus::Skipped, unlisted);
        let cases = self.seen.cases - suite.before.cases;
        let claimed = suite.claimed_tests.unwrap_or(0).saturating_sub(suite.claimed_skips);
        let claimed = claimed.max(suite.claimed_within);
        match self.suites.last_mut() {
            Some(outer) => outer.claimed_within = outer.claimed_within.saturating_add(claimed),
            None if cases == 0 && claimed > 0 => {
                let claim = counted(claimed, "test");
                self.run.cut_short = Some(format!("the report claims {claim} and lists none"));
            }
            None => {}
        }
        // jest-junit writes a todo as an instant pass, and shows it only by leaving it out of `tests`.
        let unclaimed = cases.saturating_sub(suite.claimed_tests.unwrap_or(cases));
        let todo = unclaimed.min(self.seen.instant_passes - suite.before.instant_passes);
        self.seen.instant_passes = suite.before.instant_passes;
        self.parts.take_passes(suite.first_part.unwrap_or(UNNAMED), todo, true);
        let mut left = todo;
        self.run.cases.change_latest(|case| {
            if left > 0 && case.status == CaseStatus::Passed && case.duration_ms == Some(0.0) {
                (case.status, left) = (CaseStatus::Todo, left - 1);
            }
            left > 0
        });
    }

    fn close_case(&mut self) {
        let Some(case) = self.open_cases.pop() else { return };
        self.seen.cases += 1;
        let is_skip = matches!(case.status(), CaseStatus::Skipped | CaseStatus::Todo);
        self.seen.skips = self.seen.skips.saturating_add(is_skip.into());
        self.seen.failures += u64::from(case.has_failure) + case.flaky_tries;
        if case.is_test() {
            let passed = case.status() == CaseStatus::Passed;
            self.parts.tally(case.part).record(case.status());
            self.seen.passes += u64::from(passed);
            self.seen.failed_tests += u64::from(case.status() == CaseStatus::Failed);
            self.seen.instant_passes += u64::from(passed && case.instant);
            self.run.retried += u64::from(passed && case.flaky_tries > 0);
            if let Some(suite) = self.suites.last_mut() {
                suite.first_part.get_or_insert(case.part);
            }
        } else if case.has_failure {
            self.run.errors += 1;
        } else {
            if case.interrupted {
                self.run.cut_short = Some("the run stopped in the middle of a test".into());
            }
            return;
        }
        if self.keep_cases {
            let named = self.suites.iter().filter(|suite| !suite.name.is_empty());
            self.run.cases.extend(case.into_case(named.map(|suite| unescaped(&suite.name))));
        }
    }
}

/// A total, however its thousands are set apart. Too large a one is still a claim.
fn claim(count: &str) -> Option<u64> {
    let count = count.trim().strip_suffix(".0").unwrap_or(count.trim());
    let mut digits = count.chars().filter_map(|c| c.to_digit(10)).map(u64::from).peekable();
    digits.peek().filter(|_| !count.starts_with('-'))?;
    Some(digits.fold(0, |sum: u64, digit| sum.saturating_mul(10).saturating_add(digit)))
}
