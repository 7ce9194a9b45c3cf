//! `go test -json`: events from several packages, interleaved.

use std::collections::BTreeMap;

use super::go_test::key;
use super::prelude::*;

/// More packages or tests running at once leave the result incomplete.
pub const MAX_RUNNING: usize = 65_536;

const NO_TESTS: &str = "[no tests to run]\\n\"}";

pub const RUNNER: Runner = Runner::new::<GoJson>("go-test", &["{\"Time", "{\"Action"]);

#[derive(Default)]
struct GoJson {
    packages: BTreeMap<u64, JsonPackage>,
    tests: BTreeMap<(u64, u64), Test>,
    unended: u64,
    overflowed: bool,
}

#[derive(Default)]
struct JsonPackage {
    tally: Tally,
    running: u64,
    is_cached: bool,
}

#[derive(Default)]
struct Test {
    parent: Option<u64>,
    has_subtests: bool,
    subtest_failed: bool,
}

impl Grammar for GoJson {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let Some(event) = line.whole.strip_prefix('{') else { return };
        let (_, event) = field(event, "\"Time\":\"");
        let (action, event) = field(event, "\"Action\":\"");
        let status = match action {
            Some("pass") => Some(Passed),
            Some("fail") => Some(Failed),
            Some("skip") => Some(Skipped),
            Some("start" | "run") => None,
            Some("output") if event.ends_with(NO_TESTS) || event.contains("\\t(cached)") => None,
            _ => return,
        };
        let (package, event) = field(event, "\"Package\":\"");
        let name = package.unwrap_or_default();
        let package = key(name);
        if self.packages.len().max(self.tests.len()) >= MAX_RUNNING {
            return self.overflowed = true;
        }
        // Counted apart from `packages`, since one package can start twice.
        if action == Some("start") || !self.packages.contains_key(&package) && self.unended == 0 {
            self.unended += 1;
            ledger.run_promised();
        }
        let state = self.packages.entry(package).or_default();
        match (field(event, "\"Test\":\"").0, status) {
            // With a typo in a subtest's name, its parent passes having run nothing.
            (None, None) if event.ends_with(NO_TESTS) => state.tally.passed = 0,
            (None, None) if action == Some("output") => state.is_cached = true,
            (None, Some(status)) => self.end_package(name, status, ledger),
            (Some(test), Some(status)) => self.end_test(package, test, status),
            (Some(test), None) if action == Some("run") && !test.starts_with("Benchmark") => {
                state.running += 1;
                self.start_test(package, test);
            }
            _ => {}
        }
    }

    fn end(&mut self, ledger: &mut Ledger) {
        for package in self.packages.values() {
            ledger.tests_ended(Clue::Sure, package.tally);
        }
        if self.overflowed {
            let cut_short = Some(format!("more than {MAX_RUNNING} Go tests ran at once"));
            ledger.summary(Backing::Alone, Conclusion { cut_short, ..Conclusion::default() });
        }
    }
}

impl GoJson {
    fn start_test(&mut self, package: u64, name: &str) {
        let mut prefixes = name.rmatch_indices('/').map(|(at, _)| key(&name[..at]));
        let parent = prefixes.find(|&parent| self.tests.contains_key(&(package, parent)));
        if let Some(parent) = parent.and_then(|parent| self.tests.get_mut(&(package, parent))) {
            parent.has_subtests = true;
        }
        self.tests.insert((package, key(name)), Test { parent, ..Test::default() });
    }

    fn end_test(&mut self, package: u64, name: &str, status: CaseStatus) {
        let Some(test) = self.tests.remove(&(package, key(name))) else { return };
        let failed = status == Failed;
        if let Some(parent) = test.parent.and_then(|parent| self.tests.get_mut(&(package, parent))) {
            parent.subtest_failed |= failed;
        }
        let package = self.packages.entry(package).or_default();
        package.running = package.running.saturating_sub(1);
        if !test.has_subtests || failed && !test.subtest_failed {
            package.tally.record(status);
        }
    }

    fn end_package(&mut self, name: &str, status: CaseStatus, ledger: &mut Ledger) {
        let JsonPackage { tally, running, is_cached } = self.packages.remove(&key(name)).unwrap_or_default();
        self.unended = self.unended.saturating_sub(1);
        let mut run = Conclusion::from(tally);
        match (status, running) {
            (Failed, 0) => run.fail(),
            // A test took the binary down.
            (Failed, _) => run.tally.failed = tally.failed.max(1),
            (_, 0) => {}
            _ => run.cut_short = Some("a Go test started but did not end".into()),
        }
        if run.tally.total() > 0 {
            run.parts.push((name.into(), Some(run.tally)));
            run.replayed.extend(is_cached.then(|| name.into()));
        }
        ledger.summary(Backing::Alone, run);
    }
}

/// Takes a string field off the front of an object. Go writes its fields in a fixed order.
fn field<'a>(object: &'a str, opening: &str) -> (Option<&'a str>, &'a str) {
    let Some(rest) = object.strip_prefix(opening) else { return (None, object) };
    let mut quotes = memchr::memchr_iter(b'"', rest.as_bytes());
    let end = quotes.find(|&at| rest[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0);
    end.map_or((None, object), |end| (Some(&rest[..end]), rest.get(end + 2..).unwrap_or_default()))
}
