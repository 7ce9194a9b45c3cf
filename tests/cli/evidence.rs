//! Patterns, counts and the weak predicates.

use crate::support::run;

const PASSED: &str = r"(\d+) passed";

#[test]
fn patterns_see_text_as_a_person_does() {
    run(&["--expect", "^12 passed$"], r"printf 'x\r\033[2K\033[32m1\033[0m2 passed\r\n'").exits(0);
    run(&["--expect", "^a.b$"], r"printf 'a\377b'").exits(0);
    run(&["--expect", "32m"], r"printf '\033[32mok'").exits(3);
    run(&["--expect", r"^ok \w+\nok "], "echo '? x'; echo ok y; echo ok z").exits(0);
}

#[test]
fn a_match_never_spans_the_two_streams() {
    run(&["--expect-count", PASSED], "printf 1; echo 0 passed >&2").exits(3).says("reported 0");
    run(&["--expect", "ab"], "printf a; printf b >&2").exits(3);
}

#[test]
fn a_miss_says_where_to_look() {
    run(&["--expect-stdout", "ok"], "echo ok >&2").exits(3).says("it matched on stderr, not stdout");
    run(&["--expect-stderr", "ok"], "echo ok").exits(3).says("it matched on stdout, not stderr");
    run(&["--expect", "ok"], "echo").exits(3).says("nothing in output matched /ok/ — output was empty");
    run(&["--expect", "ok"], "echo no").exits(3).says("nothing in output matched /ok/\n");
}

#[test]
fn the_floor_holds_in_any_position() {
    run(&["--min", "5", "--expect-count", PASSED], "echo 5 passed")
        .exits(0)
        .says("5 (needed 5), from 1 match");
    run(&["--expect-count", PASSED, "--min", "6"], "echo 5 passed")
        .exits(3)
        .says("reported 5, which is below 6");
    run(&["--expect-count", r"([\d.]+)%", "--min", "13"], "echo 12.5%").exits(3).says("reported 12.5");
    run(&["--expect-count", PASSED, "--min", "0"], "echo 0 passed").exits(0).says("[weak]");
}

#[test]
fn a_count_is_read_whole_and_with_its_sign_wherever_it_stands() {
    run(&["--expect-count", PASSED, "--min", "1000"], "echo all 1,000 passed").exits(0);
    run(&["--expect-count", r"(\d)%"], "echo covered 0.25%").exits(3).says("reported 0.25");
    run(&["--expect-count", r"(\d) passed", "--min", "10"], "echo all 10 passed").exits(0);
    run(&["--expect-count", r"gain=(\S+)"], "echo gain=-3").exits(3).says("reported -3");
}

#[test]
fn several_matches_are_combined_as_asked() {
    let script = "echo 0 passed; echo 7 passed >&2; echo 2 passed";
    let by = |how, min| run(&["--expect-count", PASSED, "--count-by", how, "--min", min], script);
    run(&["--expect-count", PASSED, "--min", "7"], script).exits(0).says("the largest of 3 matches");
    by("max", "8").exits(3);
    by("sum", "9").exits(0).says("9 (needed 9), the sum of 3 matches");
    by("sum", "10").exits(3);
    by("min", "1").exits(3).says("reported 0");
}

#[test]
fn a_capture_with_no_number_is_no_count() {
    let pattern = r"(\w+) passed";
    run(&["--expect-count", pattern], "echo all passed").exits(3).says("no number could be read");
    run(&["--expect-count", pattern], "echo all passed; echo 3 passed").exits(0);
    run(&["--expect-count", pattern, "--count-by", "min"], "echo all passed; echo 3 passed").exits(3);
}

#[test]
fn a_rejected_match_is_did_not_run() {
    let flags = ["--expect", "ok", "--reject", "no tests to run"];
    run(&flags, "echo ok; echo no tests to run >&2").exits(3).says("which is rejected");
    run(&flags, "echo ok").exits(0);
}

#[test]
fn the_weak_predicates_are_marked() {
    run(&["--expect-exit", "1,0"], "exit 1").exits(1).says("exit code is one of 0, 1: exited 1  [weak]");
    run(&["--expect-exit", "0,1"], "exit 2").exits(3);
    run(&["--took-at-least", "50"], "sleep 0.05").exits(0).says("[weak]");
    run(&["--took-at-least", "10m"], "true").exits(3).says("under the 600000ms floor");
}

#[test]
fn runaway_backtracking_is_no_verdict() {
    let script = format!("echo {}!b", "a".repeat(60));
    run(&["--expect", r"^(a|aa)+\1b"], &script).exits(2).says("backtracking");
    run(&["--expect", "^(a|aa)+b"], &script).exits(3);
}

#[test]
fn evidence_sees_the_middle_of_a_long_output() {
    let script = "yes | head -c 9000000; echo 4 passed; yes | head -c 9000000";
    let ran =
        run(&["--expect-count", r"(\d+)\s+passed", "--expect", r"(?<=4 )passed\ny", "--min", "4"], script);
    assert_eq!(ran.exits(0).raw_stdout.len(), 18_000_009);
}
