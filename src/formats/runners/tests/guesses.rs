//! A guess may make a verdict worse, never better: shown on every recorded case.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::read;
use crate::evidence::test_state;
use crate::formats::TestRun;
use crate::formats::testing::{Recorded, check_all, recorded};
use crate::outcome::State;
use crate::stream::{Stream, VisibleText};
use crate::testing::seeded;

/// What builds and scripts print, and some runner prints too.
const STRAY_LINES: &[&str] = &[
    "",
    "\n",
    "ok",
    "OK",
    "PASS",
    "FAIL",
    "....",
    ".",
    "F",
    "s",
    "Started",
    "Done",
    "1..3",
    "ok 1",
    "ok - ready",
    "  ✔ built",
    "    ✔ built",
    "\n\n  ✔ built",
    "\n\n  build\n    ✔ packed",
    "✓ built in 12ms",
    "✓ built [1.00ms]",
    "✔ compiled (0.5ms)",
    "▶ tests",
    "  - done",
    "  1) next steps",
    "  ─",
    "PASS lint.js",
    "running 3 tests",
    "Finished in 1s",
    "3 passed in 0.1s",
    "  3 passing (1ms)",
    "> lint",
    "> shop@1.0.0 test\n> make",
    "::endgroup::",
    "error: retrying",
    "web: ready",
    "[0] ",
    "shop.test.js:",
    "test_a (shop.A) ... ok",
    "ok  \tshop\t0.1s",
    "----------------------------------------------------------------------",
];

const PREFIXES: &[&str] = &[
    "web:e2e: ",
    "@shop/2fa:test:unit: ",
    "packages/web check: ",
    "web: ",
    "[web]: ",
    "[0] ",
    "[unit tests ] ",
    "web-1  | ",
    "#12 0.532 ",
    "Jan 02 15:45:55 ",
    "2027-01-02T15:45:55.1234567Z ",
    "[2027-01-02 15:45:55+01:00] ",
    "00:00:01 ",
    "⠙⠹",
    "➤ YN0000: [web]: ",
    "web-1  | 2027-01-02T15:45:55Z cart:test: ",
];

/// Both streams, each ending its last line.
fn visible(case: &Recorded) -> [String; 2] {
    [&case.stdout, &case.stderr].map(|raw| {
        let text = VisibleText::of(raw.as_bytes());
        if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
    })
}

fn read_both([stdout, stderr]: &[String; 2]) -> Option<TestRun> {
    read(None, &[(Stream::Stdout, stdout.as_bytes()), (Stream::Stderr, stderr.as_bytes())])
}

/// With the exit status hidden.
fn state(streams: &[String; 2]) -> State {
    test_state(read_both(streams).as_ref(), 0)
}

fn cases_that(state: State) -> Vec<(&'static str, [String; 2])> {
    let cases = recorded("tests").into_iter().filter(|case| case.state == state.to_string());
    let cases = cases.map(|case| (case.id.as_str(), visible(case)));
    cases.filter(|(_, streams)| self::state(streams) == state).collect()
}

/// Where a command's streams go: as they are, swapped, or both to one.
fn redirect(to: &mut [String; 2], [stdout, stderr]: &[String; 2], way: usize) {
    to[way & 1] += stdout;
    to[way >> 1] += stderr;
}

#[test]
fn a_failing_run_beside_a_passing_one_and_stray_lines_never_passes() {
    let (failing, passing) = (cases_that(State::RanAndFailed), cases_that(State::RanAndPassed));
    let strays = prop::collection::vec((select(STRAY_LINES), 0..2usize, 0..3usize), 0..4);
    let run = || (any::<Index>(), 0..4usize);
    proptest!(seeded(4000), |(bad in run(), good in run(), strays in strays, bad_first: bool)| {
        let mut runs = [(bad.0.get(&failing), bad.1), (good.0.get(&passing), good.1)];
        runs.rotate_left(usize::from(!bad_first));
        let mut streams = [String::new(), String::new()];
        for place in 0..3 {
            for (line, stream, _) in strays.iter().filter(|stray| stray.2 == place) {
                streams[*stream] += &format!("{line}\n");
            }
            if let Some(((_, run), way)) = runs.get(place) {
                redirect(&mut streams, run, *way);
            }
        }
        prop_assert_ne!(state(&streams), State::RanAndPassed, "{:?}", runs.map(|((id, _), way)| (id, way)));
    });
}

#[test]
fn no_label_or_timestamp_changes_a_verdict_or_a_count() {
    let gist = |streams: &[String; 2]| {
        let run = read_both(streams).unwrap_or_default();
        (run.tally, run.shows_failure(), run.cut_short.is_some(), run.retried, run.replayed.is_empty())
    };
    check_all("tests", |case| {
        // Under some labels, only two blank lines show that the task runner keeps them.
        let plain = visible(case).map(|text| format!("\n\n{text}"));
        let expected = gist(&plain);
        let differs = |prefix: &&&str| {
            gist(&plain.each_ref().map(|text| text.lines().map(|line| format!("{prefix}{line}\n")).collect()))
                != expected
        };
        PREFIXES.iter().find(differs).map_or(Ok(()), |prefix| Err(format!("differs after {prefix:?}")))
    });
}

/// These pairs are the likeliest to be taken for one run.
#[test]
fn no_run_hides_a_failing_one_of_the_same_runner() {
    let (failing, passing) = (cases_that(State::RanAndFailed), cases_that(State::RanAndPassed));
    let runner = |id: &'static str| id.split('/').next();
    let mut hidden = Vec::new();
    for (bad, failure) in &failing {
        for (good, pass) in passing.iter().filter(|(good, _)| runner(good) == runner(bad)) {
            for [first, second] in [[failure, pass], [pass, failure]] {
                if state(&[0, 1].map(|stream| first[stream].clone() + &second[stream])) == State::RanAndPassed
                {
                    hidden.push((bad, good, first == failure));
                }
            }
        }
    }
    assert_eq!(hidden, []);
}
