//! Every recorded case, in every way that its bytes could arrive.

use proptest::prelude::*;

use super::{Reader, names};
use crate::formats::TestRun;
use crate::formats::testing::{Recorded, check_all, recorded};
use crate::stream::{Stream, VisibleText};
use crate::testing::seeded;

fn read(pinned: Option<&str>, pieces: &[(Stream, &[u8])]) -> Option<TestRun> {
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

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let error = Reader::new(Some("jets")).err().unwrap();
    assert!(names().iter().all(|name| error.contains(name)), "{error}");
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
