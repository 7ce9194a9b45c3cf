//! Every recorded case, in every way that its bytes could arrive.

mod guesses;
mod parts;
mod written;

use proptest::prelude::*;

use super::untangle::MAX_LABELS;
use super::{Reader, names};
use crate::formats::TestRun;
use crate::formats::testing::{Recorded, check_all, recorded};
use crate::stream::{Stream, VisibleText};
use crate::testing::seeded;

pub(super) fn read(pinned: Option<&str>, pieces: &[(Stream, &[u8])]) -> Option<TestRun> {
    let mut reader = Reader::new(pinned).unwrap();
    let mut visible = Stream::BOTH.map(|_| VisibleText::default());
    for &(stream, bytes) in pieces {
        visible[stream as usize].feed(bytes, |text| reader.feed(stream, text));
    }
    for (stream, visible) in Stream::BOTH.into_iter().zip(visible) {
        visible.finish(|text| reader.feed(stream, text));
    }
    reader.finish()
}

fn whole(case: &Recorded) -> [(Stream, &[u8]); 2] {
    [(Stream::Stdout, case.stdout.as_bytes()), (Stream::Stderr, case.stderr.as_bytes())]
}

fn stdout(text: &str) -> Option<TestRun> {
    read(None, &[(Stream::Stdout, text.as_bytes())])
}

#[test]
fn recorded_output_gets_its_verdict_counts_and_name() {
    check_all("tests", |case| {
        let run = read(None, &whole(case));
        case.check(run.as_ref())?;
        match run {
            Some(run)
                if run.runner != case.runner
                    && run.tally.executed() > 0
                    && run.cut_short.is_none()
                    && !case.is_anonymous(&run) =>
            {
                Err(format!("was named {}", run.runner))
            }
            _ => Ok(()),
        }
    });
}

#[test]
fn pinning_the_runner_changes_no_verdict() {
    check_all("tests", |case| {
        let pinned = Some(case.runner.as_str()).filter(|name| !name.contains('+'));
        case.check(read(pinned, &whole(case)).as_ref())
    });
}

#[test]
fn merging_the_streams_changes_no_verdict() {
    check_all("tests", |case| {
        if case.needs_both_streams {
            return Ok(());
        }
        let merged = format!("{}\n{}", case.stdout, case.stderr);
        case.check(stdout(if case.stderr.is_empty() { &case.stdout } else { &merged }).as_ref())
    });
}

#[test]
fn neither_chunks_nor_the_order_of_streams_matter() {
    for case in recorded("tests") {
        let expected = read(None, &whole(case));
        for size in [1, 7, 64] {
            let [out, err] =
                whole(case).map(|(stream, bytes)| bytes.chunks(size).map(move |piece| (stream, piece)));
            let mut pieces: Vec<_> = err.enumerate().chain(out.enumerate()).collect();
            if size > 1 {
                pieces.sort_by_key(|(index, _)| *index);
            }
            let pieces: Vec<_> = pieces.into_iter().map(|(_, piece)| piece).collect();
            assert_eq!(read(None, &pieces), expected, "{} in chunks of {size}", case.id);
        }
    }
}

pub(super) const JEST: &str = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n";
pub(super) const CARGO: &str = "\nrunning 1 test\ntest a ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n";

#[test]
fn any_number_of_runs_are_summed() {
    let run = stdout(&[JEST, CARGO].concat().repeat(1000)).unwrap();
    assert_eq!((&*run.runner, run.tally.passed, run.cut_short), ("cargo-test+jest", 3000, None));
}

#[test]
fn any_number_of_echoes_from_one_runner_are_dropped() {
    let echoes = JEST.repeat(1000);
    let run =
        stdout(&format!("= test session starts =\ncollected 1 item\n{echoes}= 1 skipped in 0.1s =")).unwrap();
    assert_eq!((&*run.runner, run.tally.passed, run.cut_short), ("pytest", 0, None));
}

#[test]
fn too_many_tasks_leave_the_result_incomplete() {
    let tasks = |count| -> String {
        (0..count).flat_map(|task| JEST.lines().map(move |line| format!("p{task}:test: {line}\n"))).collect()
    };
    let run = stdout(&tasks(MAX_LABELS)).unwrap();
    assert_eq!((run.tally.passed, run.cut_short), (2 * MAX_LABELS as u64, None));
    assert!(stdout(&tasks(MAX_LABELS + 1000)).unwrap().cut_short.is_some());
}

#[test]
fn a_pinned_runner_ignores_the_others() {
    let both = [JEST, CARGO].concat();
    let passed = |name| read(Some(name), &[(Stream::Stdout, both.as_bytes())]).map(|run| run.tally.passed);
    assert_eq!(["jest", "cargo", "mocha"].map(passed), [Some(2), Some(1), None]);
}

#[test]
fn counts_that_hide_skips_are_marked_weak() {
    let is_weak = |id: &str| {
        let case = recorded("tests").into_iter().find(|case| case.id == id).unwrap();
        read(None, &whole(case)).unwrap().weakness.is_some_and(|advice| advice.contains("-v"))
    };
    assert!(is_weak("go-test/plain-all-pass") && is_weak("prove/all-pass"));
    assert!(!is_weak("go-test/verbose-subtests") && !is_weak("prove/verbose-pass-skip"));
}

#[test]
fn other_programs_are_not_taken_for_runners() {
    let text = "Started\n  ✔ built\n....\n1..5\nok\nPASS\nrunning 3 tests\nTests:       9 passed, 9 total\n";
    assert_eq!(stdout(text), None);
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let error = Reader::new(Some("jets")).err().unwrap();
    assert!(error.contains("jest") && names().iter().all(|name| error.contains(name)), "{error}");
    for alias in ["go", "cargo", "node", "Go Test", "mvn", "dotnet", "gtest"] {
        assert!(Reader::new(Some(alias)).is_ok(), "{alias}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]
    #[test]
    fn shuffled_and_torn_lines_never_panic(
        picks in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0..200usize), 0..80),
        size in 1..50usize,
    ) {
        let cases = recorded("tests");
        let mut bytes = Vec::new();
        for (case, line, keep) in picks {
            let case = case.get(&cases);
            let lines: Vec<_> = case.stdout.split('\n').chain(case.stderr.lines()).collect();
            bytes.extend(line.get(&lines).bytes().take(keep).chain([b'\n']));
        }
        let pieces: Vec<_> = bytes.chunks(size).map(|piece| (Stream::Stdout, piece)).collect();
        prop_assert_eq!(read(None, &pieces), read(None, &[(Stream::Stdout, &bytes)]));
    }
}
