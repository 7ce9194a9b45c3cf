use proptest::prelude::*;

use super::TapReader;
use crate::formats::testing::{check_all, pieces, recorded};
use crate::formats::{CaseStatus, Tally, TestRun};
use crate::testing::seeded;

fn user_logs(text: &str) -> String {
    super::user_logs(text.as_bytes())
}

fn read_in(text: &str, chunk: usize, keep_cases: bool) -> Option<TestRun> {
    let mut reader = TapReader::new(keep_cases);
    pieces(text, chunk).for_each(|piece| reader.feed(piece));
    reader.finish()
}

fn read(text: &str) -> TestRun {
    read_in(text, usize::MAX, true).unwrap()
}

fn stdout_of(via: &str, id: &str) -> &'static str {
    &recorded(via).into_iter().find(|case| case.id == id).unwrap().stdout
}

#[test]
fn recorded_output_gets_its_verdict_and_counts() {
    for chunk in [1, 5, usize::MAX] {
        check_all("tap", |case| case.check(read_in(&case.stdout, chunk, chunk == 1).as_ref()));
    }
    check_all("tests", |case| {
        match case.stdout.starts_with("TAP version") && case.stdout.contains("\n1..") {
            true if case.runner != "tape" && !case.runner.contains('+') => {
                case.check(Some(&read(&case.stdout)))
            }
            _ => Ok(()),
        }
    });
}

#[test]
fn counts_leaves_and_reads_directives() {
    let cases = [
        ("ok\nnot ok\n1..2", [1, 1, 0, 0, 0]),
        ("1..2\nok 2\nok 1", [2, 0, 0, 0, 0]),
        ("1..0 # SKIP no database", [0, 0, 0, 0, 0]),
        ("1..3\nok 1 #skip\nok 2 - a # Skipped: b\nnot ok 3 # todo", [0, 0, 2, 1, 0]),
        ("1..2\nnot ok 1 - a \\# TODO\nnot ok 2 - lists #todos", [0, 2, 0, 0, 0]),
        ("1..1\nokay\nok  \tshop\t0.1s\nnot okay\nok 1", [1, 0, 0, 0, 0]),
        ("1..1\nok 1\n  ---\n  log: |\n    not ok 2\n    ...\n    Bail out!\n  ...", [1, 0, 0, 0, 0]),
        ("1..2\nok 1\n  ---\n  never: closed\nnot ok 2", [1, 1, 0, 0, 0]),
        ("1..1\n    ok 1 - logged\n    ok 2 - logged\nok 1 # SKIP", [0, 0, 1, 0, 0]),
        ("1..1\n    1..0\nok 1 - empty", [0, 0, 0, 0, 0]),
        ("1..1\n    1..1\n    ok 1\nnot ok 1 - its hook broke", [1, 0, 0, 0, 1]),
        ("1..1\n    1..1\n    not ok 1\nok 1", [0, 1, 0, 0, 0]),
        ("1..1\n    1..2\n    ok 1\n    not ok 2\nnot ok 1 # TODO", [0, 0, 0, 2, 0]),
        ("1..2\nok 1 - opens {\nok 2 {\n    1..2\n    ok 1\n    ok 2\n}", [3, 0, 0, 0, 0]),
        ("1..1\nok 1\n1..1\nnot ok 1\nTAP version 14\nok 1\n1..1\nok 1\n1..1", [3, 1, 0, 0, 0]),
        ("1..1\nok 1\n1..1\nnot ok 1 setup_suite", [1, 0, 0, 0, 1]),
        ("1..1\nTAP version 14\nok 1", [1, 0, 0, 0, 0]),
        ("1..0\nTAP version 14\nok 2\nok 1\n1..2", [2, 0, 0, 0, 0]),
        ("TAP version 14\nok 1\n1..1\n# Subtest\n    1..2\n    ok 1\n    ok 2\nok 1\n1..1", [3, 0, 0, 0, 0]),
        ("1..1\n# SKIP is only a comment here\nok 1", [1, 0, 0, 0, 0]),
        ("1..1\n# Subtest\n    not ok 1\nok 1", [0, 1, 0, 0, 0]),
        ("1..1\nok 1 {\n    ok 1\n    not ok 2\n}", [1, 1, 0, 0, 0]),
        ("1..1\nok 1 {\n    1..2\n    ok 1\n} logged\n    ok 2\n}", [2, 0, 0, 0, 0]),
        ("1..2\nok 1 {\n    1..1\n    ok 1\n}\n    1..1\n    ok 1\nnot ok 2 # TODO", [1, 0, 0, 1, 0]),
        ("1..2\nok 1\n    1..2\n    ok 1\n    ok 2\nnot ok 2 # TODO", [1, 0, 0, 2, 0]),
        ("1..1\n    1..2\n    ok 1 # SKIP\n    ok 2 # TODO\nok 1 # SKIP", [0, 0, 1, 1, 0]),
        ("1..1\n    1..2\n    not ok 1\nnot ok 1", [0, 1, 0, 0, 0]),
        ("        ok 1\n        1..1\n    ok 1\n    1..1\nok 1\n1..1", [1, 0, 0, 0, 0]),
        ("1..1\n    1..1\n    ok 1 {\n      1..2\n      ok 1\n}\n      ok 2\n    }\nok 1", [2, 0, 0, 0, 0]),
        ("1..1\n    # Subtest: logged\nok 1", [1, 0, 0, 0, 0]),
        ("1..1\nok 1\n  ---\n  a: b\n  ...\n{\n    1..1\n    not ok\n}", [0, 1, 0, 0, 0]),
        ("1..1\nok 1\n  ---\n  ...\n{\n    ok\n    ok\n}", [2, 0, 0, 0, 0]),
        ("1..1\nok 1\n    1..1\n    not ok 1", [1, 1, 0, 0, 0]),
        ("1..1\nok 1 - a { # time=1ms\n    ok\n    ok\n}", [2, 0, 0, 0, 0]),
        ("1..1\n    not ok 1\nok 1", [0, 1, 0, 0, 0]),
        ("1..1\nok 1\n# why\n\n  ---\n  log: |\n    not ok 2\n  ...", [1, 0, 0, 0, 0]),
        ("1..3\nok 1 a \\\\# todo\nok 2 a \\\\\\# todo\nnot ok 3 # TODOs: b", [1, 0, 0, 2, 0]),
        ("TAP version 14\n1..2\nok 1 a # b # skip\nok 2 a #1 # time=1ms # skip", [1, 0, 1, 0, 0]),
        ("1..2\nok 1 a # b # skip\nnot ok 2 a # b # todo", [0, 1, 1, 0, 0]),
        ("pragma +strict\n1..1\n \n# a\nok 1\nstray", [1, 0, 0, 0, 1]),
        ("pragma +other, +strict\n1..1\n    stray\npragma -strict\nstray\nok 1", [1, 0, 0, 0, 1]),
        ("1..1\n    pragma +strict\n    1..1\n    stray\nstray\n    ok 1\nok 1\n    stray", [1, 0, 0, 0, 1]),
        ("not ok 1 global failure\nBail out! no file\nok 2\n1..2", [1, 0, 0, 0, 1]),
        ("1..2\nok 1\n---\nnot ok 2", [1, 1, 0, 0, 0]),
        ("1..2\nok 1\n  ---\n  ...\n    1..1\n    not ok 1\nok 2", [1, 1, 0, 0, 0]),
    ];
    for (text, [passed, failed, skipped, todo, errors]) in cases {
        let run = read(text);
        assert_eq!((run.tally, run.errors), (Tally { passed, failed, skipped, todo }, errors), "{text}");
        assert_eq!(run.cut_short, None, "{text}");
    }
}

#[test]
fn says_why_a_result_is_incomplete() {
    let too_deep: String = (1..100).map(|depth| format!("{}1..1\n", " ".repeat(depth))).collect();
    let cases = [
        ("1..5\nok 1\nok 2\nok 3", "the plan says 5 tests but 3 were reported"),
        ("1..1\nok 1\nok 2", "the plan says 1 test but 2 were reported"),
        ("1..2\nok 1\nok 1", "not numbered 1 to 2"),
        ("ok 1", "no plan"),
        ("TAP version 13", "no plan"),
        ("1..1\nok 1\nBail out! no database", "bailed out: no database"),
        ("Bail out! \\#1 is down", "bailed out: #1 is down"),
        ("1..1\n    Bail out!\nok 1", "bailed out"),
        ("1..1\n    1..2\n    ok 1\nok 1", "the plan says 2 tests but 1 was reported"),
        ("1..2\nok 1\n1..1\nok 1", "the plan says 2"),
        ("ok 1\n1..2\nok 1", "the plan says 2 tests but 1 was reported"),
        ("TAP version 14\nTAP version 14\nok 1\n1..1", "no plan"),
        ("ok\nTAP version 14\nok\n1..2", "no plan"),
        (&too_deep, "nest more than"),
    ];
    for (text, why) in cases {
        assert!(read(text).cut_short.is_some_and(|reason| reason.contains(why)), "{text}");
    }
    assert_eq!(read_in("all good\n# a comment\n", 3, false), None);
}

#[test]
fn an_incomplete_result_counts_what_came_before_the_stop() {
    for text in ["1..1\n    ok 1\n    not ok 2", "1..3\nok 1\nnot ok 2\nBail out!\nok 3"] {
        assert_eq!(read(text).tally, Tally { passed: 1, failed: 1, skipped: 0, todo: 0 }, "{text}");
    }
}

#[test]
fn a_failure_keeps_its_message_and_place() {
    let failures = [
        ("tests", "node-test/tap-hidden-status", "got 3, want 4", "/home/dev/project/shop.test.js:4:1"),
        ("tap", "vitest/tap-nested", "got 3, want 4", "/home/dev/project/shop.test.js:4:29"),
        ("tap", "bats/tap-exit-in-test", "`exit 0' failed", "test/shop.bats:5"),
        ("tests", "tape/hidden-status", "expected 4, got 3", "/home/dev/project/test.js:3:20"),
    ];
    for (via, id, message, location) in failures {
        let cases = read(stdout_of(via, id)).cases;
        let case = cases.iter().find(|case| case.status == CaseStatus::Failed).unwrap();
        assert!(case.message.as_ref().unwrap().contains(message), "{case:?}");
        assert_eq!(case.location.as_deref(), Some(location));
    }
}

#[test]
fn cases_keep_their_suites_and_times() {
    let run = read(stdout_of("tap", "node-test/tap-nested"));
    let paths: Vec<_> =
        run.cases.iter().map(|case| format!("{}/{}", case.suites.join("/"), case.name)).collect();
    assert_eq!(paths, ["cart/totals/adds", "cart/totals/rounds", "cart/totals/taxes", "cart/empties"]);
    assert_eq!(
        (run.cases.iter().next().unwrap().duration_ms, run.duration_ms),
        (Some(0.877453), Some(139.115867))
    );
}

#[test]
fn top_level_points_name_the_parts() {
    let cases = [
        (stdout_of("tap", "node-test/tap-nested"), "cart 3"),
        ("1..2\n    1..2\n    ok\n    ok\nok 1 - ./a.t # time=3ms\nok 2 - alone", "a.t 2"),
        ("1..2\nok 1 - \\#1 {\n    1..1\n    ok\n}\n    1..0\nok 2 - empty.t", "#1 1, empty.t 0"),
        ("ok 1 a > b\nok 2 c > d > e\nok 3 a > f\n1..3", "a 2, c 1"),
        ("ok 1 17 > 3\nok 2 is fine\n1..2", ""),
    ];
    for (text, expected) in cases {
        let parts = read(text).parts;
        let parts: Vec<_> =
            parts.iter().map(|(name, tally)| format!("{name} {}", tally.unwrap().executed())).collect();
        assert_eq!(parts.join(", "), expected);
    }
}

#[test]
fn logs_are_what_is_left_without_the_tap() {
    assert_eq!(user_logs(stdout_of("tests", "node-test/fake-summary")), "# pass 100\n");
    assert_eq!(user_logs(stdout_of("tap", "vitest/tap-nested")), "");
    assert_eq!(user_logs("1..1\n{\n  a: 1\n}\nnot ok 1\n# got 3\nbye"), "{\n  a: 1\n}\nbye\n");
}

proptest! {
    #![proptest_config(seeded(512))]
    #[test]
    fn any_mix_of_lines_reads_the_same_in_any_chunks(
        lines in prop::collection::vec((0..3usize, prop::sample::select(&[
            "ok", "ok 1 - é {", "not ok 2 # TODO", "not ok", "1..0", "1..2", "}", "  ---", "  ...", "  error: |",
            "  at: '", "# Subtest: a", "# é", "TAP version 14", "Bail out!", "", "ok # time=", "{", "pragma +strict", "ok a > b",
        ][..])), 0..30),
        chunk in 1..9usize,
    ) {
        let text: String = lines.iter().map(|(depth, line)| format!("{}{line}\n", "    ".repeat(*depth))).collect();
        let whole = read_in(&text, usize::MAX, true);
        prop_assert!(whole.iter().all(|run| run.parts.sum().less(run.tally).total() == 0));
        prop_assert_eq!(&read_in(&text, chunk, true), &whole);
        prop_assert_eq!(read_in(&text, chunk, false), whole.map(|run| TestRun { cases: Default::default(), ..run }));
        prop_assert!(user_logs(&text).len() <= text.len());
    }

    #[test]
    fn written_points_are_read_back(points in prop::collection::vec(("[a-z#\\\\]([a-z #\\\\]{0,9}[a-z])?", any::<bool>()), 1..9)) {
        let mut text = format!("1..{}\n", points.len());
        for (index, (name, passed)) in points.iter().enumerate() {
            let escaped = name.replace('\\', "\\\\").replace('#', "\\#");
            text += &format!("{}ok {} - {escaped}\n", if *passed { "" } else { "not " }, index + 1);
        }
        let read: Vec<_> = read(&text).cases.iter().map(|c| (c.name, c.status == CaseStatus::Passed)).collect();
        prop_assert_eq!(read, points);
    }
}
