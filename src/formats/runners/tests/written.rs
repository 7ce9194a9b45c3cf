//! Output that was written here, not captured. A recording often shows a fact in several ways, and each of
//! these shows it in one.

use super::{CARGO, JEST, read};
use crate::formats::TestRun;
use crate::formats::runners::Reader;
use crate::stream::Stream::{Stderr, Stdout};

const MOCHA: &str = "\n\n  a\n    ✔ b\n\n\n  1 passing (1ms)\n\n";
const PYTEST_BANNER: &str = "= test session starts =\n";
const GOOGLETEST_BEGUN: &str =
    "[==========] Running 3 tests from 1 test suite.\n[ RUN      ] A.a\n[       OK ] A.a (0 ms)\n";
const GO_PASS: &str = "=== RUN   TestA\n--- PASS: TestA (0.00s)\n";
const GO_OK: &str = "ok  \ta\t0.1s\n";
const SUREFIRE: &str = "[INFO] Results:\n[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0\n";

fn gist(run: Option<TestRun>) -> String {
    let Some(TestRun { tally, errors, cut_short, .. }) = run else { return "no runner".into() };
    let counts = [
        (tally.passed, "passed"),
        (tally.failed, "failed"),
        (tally.not_executed(), "skipped"),
        (errors, "broken"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let parts: Vec<_> = counts.chain(cut_short.map(|_| "cut short".into())).collect();
    if parts.is_empty() { "no tests".into() } else { parts.join(", ") }
}

/// Each case is what stdout must come to, and the parts of stdout.
#[track_caller]
fn check_pinned(pinned: Option<&str>, cases: &[(&str, &[&str])]) {
    let wrong = cases.iter().filter_map(|(expected, parts)| {
        let text = parts.concat();
        let found = gist(read(pinned, &[(Stdout, text.as_bytes())]));
        (found != *expected).then(|| format!("{found:?}, not {expected:?}, from {text:.400?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn check(cases: &[(&str, &[&str])]) {
    check_pinned(None, cases);
}

fn labelled(label: &str, text: &str) -> String {
    text.lines().map(|line| format!("{label}{line}\n")).collect()
}

fn libtest(passed: u64, failed: u64, measured: u64) -> String {
    format!(
        "test result: ok. {passed} passed; {failed} failed; 0 ignored; {measured} measured; 0 filtered out\n"
    )
}

fn node(tests: u64, counts: &str) -> String {
    labelled("ℹ ", &format!("tests {tests}\n{}\nduration_ms 1", counts.replace(", ", "\n")))
}

/// From events such as `run TestA`, or `pass` for the package.
fn go_json(events: &str) -> String {
    let event = |event: &str| {
        let (action, test) = event.split_once(' ').unwrap_or((event, ""));
        let test = if test.is_empty() { String::new() } else { format!(",\"Test\":{test:?}") };
        format!("{{\"Action\":\"{action}\",\"Package\":\"a\"{test}}}\n")
    };
    events.split(", ").map(event).collect()
}

fn unittest(rule_length: usize) -> String {
    format!(".\n{}\nRan 1 test in 0.1s\n\nOK\n", "-".repeat(rule_length))
}

#[test]
fn a_run_that_stops_early_keeps_the_results_that_it_showed() {
    let one_of_each = "1 passed, 1 failed, cut short";
    check(&[
        (one_of_each, &["\nrunning 3 tests\ntest a ... ok\ntest b ... FAILED\n"]),
        (one_of_each, &[GOOGLETEST_BEGUN, "[  FAILED  ] A.b (0 ms)\n"]),
        (one_of_each, &["    Starting 3 tests across 1 binary\n        PASS [1s] a\n        FAIL [1s] b\n"]),
        (one_of_each, &["\n\n  a\n    ✔ b\n    1) c\n"]),
        (one_of_each, &[PYTEST_BANNER, "a.py::a PASSED [ 33%]\na.py::b FAILED [ 66%]\n"]),
        (one_of_each, &[PYTEST_BANNER, PYTEST_BANNER, "= 1 passed in 0.1s =\na.py::b FAILED\n"]),
        (
            one_of_each,
            &["Test project /a\n1/3 Test #1: a .. Passed 0.01 sec\n2/3 Test #2: b ***Failed 0.01 sec\n"],
        ),
        ("2 passed, cut short", &[PYTEST_BANNER, "a.py .X\n"]),
        ("3 passed, cut short", &["..    [100%]\n.    [ 50%]\n"]),
        ("2 passed, cut short", &["PASS a.test.js\n PASS  a > b.test.js (5.1 s)\nFAIL c.test.js\n"]),
        ("1 passed, cut short", &["\n\n  ✔ a\n"]),
        ("1 passed, cut short", &[&go_json("start, run TestA, pass TestA")]),
        ("1 passed, 2 failed, cut short", &["test_a (A) ... ok\ntest_b (A) ... FAIL\ntest_c (A) ... ERROR"]),
        (
            "3 passed, 1 failed, 1 skipped, cut short",
            &[" RUN  v3.0.0 /a\n ✓ a.js (3 tests | 1 skipped) 7ms\n ❯ b.js (2 tests | 1 failed) 7ms\n"],
        ),
        (
            "2 passed, cut short",
            &[
                "[INFO]  T E S T S\n[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 1 s\n",
            ],
        ),
    ]);
    check_pinned(Some("mocha"), &[("3 passed, 1 failed, cut short", &["\n\n  ․..!\n"])]);
}

#[test]
fn a_pass_does_not_cover_for_a_later_run_that_only_began() {
    for begun in [
        "FAIL a.test.js\n",
        " RUNS  ...\n",
        "[INFO]  T E S T S\n",
        "Test project /a\n    Start 1: a\n",
        "=== RUN   TestAx\n--- PASS: TestBx (0.00s)\n",
        &go_json("start, run TestA"),
        &go_json("start, run TestA, pass"),
    ] {
        check(&[("1 passed, cut short", &[CARGO, begun])]);
    }
    check(&[
        ("3 passed, 1 failed, cut short", &[MOCHA, "\n\n  ..!"]),
        ("3 passed, cut short", &[JEST, "1..2\nok 1 a\n"]),
        (
            "2 passed, cut short",
            &[&go_json("start, run TestA, pass TestA, start, run TestA, pass TestA, pass")],
        ),
        ("301 passed, cut short", &[GOOGLETEST_BEGUN, &[JEST, CARGO].concat().repeat(100)]),
    ]);
}

#[test]
fn a_summary_must_account_for_all_that_was_announced() {
    check(&[
        ("2 passed, cut short", &["PASS a.js\nPASS b.js\n", JEST]),
        ("2 passed, cut short", &[&JEST.replace("1 total", "1 of 2 total")]),
        ("2 passed, cut short", &["\nrunning 1 test\n", &libtest(2, 0, 0)]),
        ("2 passed", &["\nrunning 2 tests\n", &libtest(1, 0, 1)]),
        ("1 passed, cut short", &["2 tests, 0 failures, 1 not run\n"]),
        ("1 passed, cut short", &[PYTEST_BANNER, "collected 3 items\n= 1 passed in 0.1s =\n"]),
        ("1 passed, 1 broken", &[PYTEST_BANNER, "collected 2 items\n= 1 passed, 1 error in 0.1s =\n"]),
        ("1 passed, cut short", &["=== RUN   TestA\n=== PAUSE TestA\n--- PASS: TestB (0.00s)\n", GO_OK]),
        (
            "1 passed, 1 skipped, cut short",
            &["Running 2 tests using 1 worker\n  1 interrupted\n  1 passed (1s)\n"],
        ),
        ("1 passed, cut short", &["Test project /a\n1/1 Test #1: a .. Passed 0.01 sec\n"]),
        ("1 skipped, cut short", &["Test project /a\n1/2 Test #1: a ***Skipped 0.00 sec\n"]),
        ("1 skipped", &["Test project /a\n1/1 Test #1: a ***Not Run (Disabled) 0.00 sec\n"]),
        (
            "4 passed",
            &[
                &"Starting test execution, please wait...\n".repeat(4),
                &"Passed!  - Failed: 0, Passed: 1, Skipped: 0, Total: 1\n".repeat(4),
            ],
        ),
    ]);
}

#[test]
fn one_sign_of_a_failure_outside_any_test_is_enough() {
    let cases: [&[&str]; 12] = [
        &[SUREFIRE, "[INFO] BUILD FAILURE\n"],
        &[
            "    Starting 1 test across 1 binary\n     Summary [1s] 1 test run: 1 passed\nerror: test run failed\n",
        ],
        &["Test run summary: Failed!\n  error: 1\n  total: 1\n  failed: 0\n  succeeded: 1\n"],
        &["✔ a (0.1ms)\n✖ b\n", &node(2, "pass 1, cancelled 1")],
        &["▶ a\n  ✔ b (0.1ms)\n✖ a (0.1ms)\n", &node(1, "suites 1, pass 1, fail 0")],
        &["1..1\nok 1\nFiles=1, Tests=1, 0 wallclock secs\nResult: FAIL\n"],
        &[r#"{"version":"3","summary_line":"1 example, 0 failures, 1 error occurred outside of examples"}"#],
        &[" ✗ setup_file failed\n\n2 tests, 1 failure\n"],
        &["  ✔ a\n  ─\n  1 test passed\n  1 uncaught exception\n"],
        &[
            "PHPUnit 9.6 by Sebastian Bergmann\nTime: 1, Memory: 1\n1) Error\nTests: 2, Assertions: 1, Errors: 1.\n",
        ],
        &["1 failed in 0.1s\n1 passed in 0.1s\n"],
        &["1 error in 0.1s\n1 passed in 0.1s\n"],
    ];
    check(&cases.map(|parts| ("1 passed, 1 broken", parts)));
}

#[test]
fn a_failed_test_is_counted_once_and_as_a_test() {
    check(&[
        ("1 failed", &[&go_json("start, run TestA, fail")]),
        ("1 failed", &[&go_json("start, run TestA, run TestA/b, fail TestA/b, fail TestA, fail")]),
        ("1 passed, 1 failed", &[&go_json("start, run TestA, run TestA/b, pass TestA/b, fail TestA, fail")]),
        ("1 failed", &["=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\ta\t0.1s\n"]),
        (
            "1 failed",
            &["\nrunning 1 test\n", &libtest(0, 1, 0), "error: test failed, to rerun pass `--lib`\n"],
        ),
        ("1 failed", &["running 1 test from a.ts\nFAILED | 0 passed | 1 failed (1ms)\n"]),
        ("1 failed", &["✖ a (0.1ms)\n", &node(1, "fail 1"), "✖ failing tests:\n✖ a (0.1ms)\n"]),
        ("1 failed", &["\n\n  1) a\n\n  0 passing (1ms)\n  1 failing\n\n  1) a:\n"]),
        ("1 failed, 1 broken", &["  ✘ [fail]: a\n  ─\n  1 test failed\n  1 uncaught exception\n"]),
        ("3 failed", &["[INFO] Results:\n[ERROR] Tests run: 3, Failures: 2, Errors: 1, Skipped: 0\n"]),
    ]);
}

#[test]
fn only_what_ran_a_test_counts_as_a_pass() {
    check(&[
        ("1 skipped", &["✔ empty.test.js (0.1ms)\n", &node(2, "pass 1, skipped 1")]),
        ("1 passed", &[&labelled(&"  ".repeat(16), "▶ a\n  ✔ b (0.1ms)\n✔ a (0.1ms)"), &node(2, "pass 2")]),
        ("no tests", &["1 warning in 0.01s\n"]),
        ("1 passed", &[GO_PASS, GO_OK, GO_PASS, "ok  \tb\t0.1s [no tests to run]\n"]),
        ("1 passed", &[&go_json("start, run TestA, pass TestA, run BenchmarkA, pass")]),
        ("2 passed", &[&go_json(r#"start, run T"a, run T"b, pass T"a, pass T"b, pass"#)]),
        ("1 skipped", &["  - [skip] a\n  ─\n  1 test skipped\n"]),
        ("1 skipped", &["  - [todo] a\n  ─\n  1 test todo\n"]),
        ("no tests", &["  ✔ built\n  ─\n"]),
        ("no tests", &["?   \ta\t[no test files]\n"]),
        ("no tests", &["No test is available in a.dll\n"]),
        ("no tests", &["[INFO] Tests are skipped.\n"]),
        ("no tests", &["no tests ran in 0.01s\n"]),
        ("no tests", &["3 tests collected in 0.01s\n"]),
    ]);
}

#[test]
fn a_summary_that_a_test_printed_gives_way_to_the_real_one() {
    let minitest_echoes = "1 runs, 1 assertions, 0 failures, 0 errors, 0 skips\n".repeat(100);
    check(&[
        ("2 passed", &[MOCHA, "    ✔ c\n\n\n  2 passing (1ms)\n"]),
        ("1 passed", &["\n\n  a\n    ✔ b\n\n  5 passing (1ms)\n\n\n  1 passing (1ms)\n"]),
        ("2 passed", &["\nrunning 2 tests\n", &libtest(2, 0, 0), &libtest(5, 0, 0)]),
        ("2 passed", &["Running 2 tests using 1 worker\n  1 failed\n  2 passed (1s)\n"]),
        ("2 passed, cut short", &["Running 3 tests using 1 worker\n  1 passed (1s)\n  2 passed (1s)\n"]),
        ("1 passed, cut short", &[".    [ 50%]\n= 5 passed in 0.1s =\n"]),
        ("1 passed, cut short", &[GOOGLETEST_BEGUN, "[  PASSED  ] 3 tests.\n"]),
        ("1 passed, cut short", &["✔ a (0.1ms)\n", &labelled("  ", &node(1, "pass 1"))]),
        ("2 passed, cut short", &["Started\n..\nFinished in 1 seconds\n"]),
        ("1 passed", &[SUREFIRE, "Tests run: 5, Failures: 0, Errors: 0, Skipped: 0\n"]),
        ("1 passed", &["2 passed in 0.1s\n1 passed in 0.1s\n"]),
        ("2 passed", &[JEST, &node(5, "pass 5")]),
        (
            "1 passed, 1 broken",
            &[PYTEST_BANNER, "collected 1 item\nResults (1s):\n  1 failed\n= 1 passed in 0.1s =\n"],
        ),
        ("1 passed, 1 failed", &[MOCHA, "  1 failing\n\n  1 passing (1ms)\n"]),
        ("1 passed", &[&"\nrunning 1 test\n".repeat(3), &libtest(1, 0, 0).repeat(3)]),
        ("1 passed", &["\nrunning 1 test\n", &minitest_echoes, &libtest(1, 0, 0)]),
    ]);
}

#[test]
fn a_finished_run_leaves_nothing_behind_for_the_next() {
    let node_pass = ["✔ b (0.1ms)\n", &node(1, "pass 1")].concat();
    check(&[
        ("1 passed", &["✔ empty.test.js (0.1ms)\n", &node(1, "pass 1"), &node_pass]),
        ("2 passed, 1 failed", &["✖ a (0.1ms)\n", &node(2, "pass 1, fail 1"), &node_pass]),
        ("1 passed", &[MOCHA, "\n\n  0 passing (0ms)\n"]),
        ("2 passed", &[&go_json("start, run TestA, pass TestA, start, run TestB, pass TestB, pass, pass")]),
        ("1 passed", &["  \"stats\": {\n  }\n", MOCHA]),
        (
            "2 passed, 1 failed, 1 skipped",
            &[
                "\n\n  ✔ a\n\n\n  1 passing (1ms)\n  1 pending\n\n  ✔ b\n  ✘ [fail]: c\n  ─\n  1 test failed\n",
            ],
        ),
        (
            "2 passed",
            &["\nrunning 1 test\n", PYTEST_BANNER, &libtest(1, 0, 0), ".    [100%]\n1 passed in 0.1s\n"],
        ),
    ]);
}

#[test]
fn a_line_that_only_resembles_a_runners_changes_nothing() {
    let (chatter, unittest) = ("chatter\n".repeat(9), unittest(70));
    let cases: [&[&str]; 16] = [
        &[CARGO, "test b ... ok\n"],
        &[
            CARGO,
            "PASS go.mod\nPASSED a.js\n    PASS a.js\n FAIL  a.js > reads b.js\n  ● Console\nJest: a note\n",
        ],
        &[CARGO, "FAILED to fetch [ 50%]\n"],
        &[GO_PASS, "--- PASS: TestB (0.00s)\n", GO_OK],
        &[MOCHA, "   ✔ built\n"],
        &[MOCHA, "  ✔ built\n"],
        &[MOCHA, &chatter, "    ✔ built\n"],
        &[MOCHA, "  1) next steps"],
        &[MOCHA, "  \"after all\" hook:\n"],
        &[&unittest, "test a (b) ... ok"],
        &[&unittest, "  test_a (b) ... ok"],
        &[&unittest, "tested 'a'"],
        &["running 1 test from a.ts\n-------\na ... ok (1ms)\nok | 1 passed | 0 failed (1ms)\n"],
        &["Started\n.\n1 spec, 0 failures\nFinished in 1 seconds\nFinished\n"],
        &["Finished in 1 seconds (files took 1 seconds to load)\n1 example, 0 failures\ndone\n"],
        &["ok\nFiles=1, Tests=1, 0 wallclock secs\nResult: PASS\n"],
    ];
    check(&cases.map(|parts| ("1 passed", parts)));
    check(&[
        ("1 passed", &["▶ tests\n✔ a (0.1ms)\n", &node(1, "pass 1")]),
        ("no runner", &[&self::unittest(4)]),
        ("no runner", &[&chatter, "\n\n", &chatter, "    ✔ built\n"]),
        ("no runner", &["not ok 2 - a\n1..1\n"]),
        ("no runner", &["0 tests in 0.1s\n1 passed in 0.1s or so\n"]),
        ("no runner", &["    ✔ built\n    ✔ packed\n"]),
        (
            "no tests",
            &["[==========] 0 tests from 0 test suites ran.\n[  PASSED  ] 0 tests.\n[  FAILED  ] to mount\n"],
        ),
    ]);
}

#[test]
fn every_label_counts_beside_unlabelled_output() {
    let loggers: String = (0..100).map(|logger| format!("logger{logger}: hello\n")).collect();
    check(&[
        ("3 passed", &[CARGO, &labelled("web:test: ", JEST)]),
        ("3 passed", &[CARGO, &labelled("web:build: ", JEST)]),
        ("2 passed", &[&labelled("web-1   | ", JEST)]),
        ("2 passed", &[&loggers, &labelled("web: ", JEST)]),
        ("no runner", &[&labelled("[INFO] ", JEST)]),
        ("no runner", &["web:test:\nweb:test: it is\nweb:test: running 3 tests\n"]),
    ]);
}

#[test]
fn a_dry_run_executes_nothing_if_its_command_is_known() {
    let script = |command: &str| format!("\n> shop@1.0.0 test\n> {command}\n\n");
    check(&[
        ("1 skipped", &[&script("mocha --dry-run"), MOCHA]),
        ("1 passed", &[&script("mocha --dry-run=false"), MOCHA]),
        ("1 passed", &[&script("mocha && npm pack --dry-run"), MOCHA]),
        ("1 passed", &[&script("npm publish --dry-run"), MOCHA]),
    ]);
    let mut reader = Reader::new(None).unwrap();
    reader.feed(Stdout, "Finished in 1 seconds (files took 1 seconds to load)\n2 examples, 0 failures\n");
    assert_eq!(gist(reader.finish_given(&|runner| runner == "rspec")), "2 skipped");
}

#[test]
fn what_jest_redraws_on_stdout_is_no_run_of_its_own() {
    let results = format!(" PASS  a.js\n{JEST}");
    let beside =
        |stdout: &str| gist(read(None, &[(Stdout, stdout.as_bytes()), (Stderr, results.as_bytes())]));
    let totals = " RUNS  a.js\nTest Suites: 0 of 1 total\nTests:       0 total\n";
    assert_eq!(
        [" RUNS  a.js\n", totals, " FAIL  b.js\n"].map(beside),
        ["2 passed", "2 passed", "2 passed, cut short"]
    );
}

#[test]
fn nextest_hides_only_libtest_on_the_other_stream() {
    let nextest =
        "    Starting 1 test across 1 binary\n       START a\n     Summary [1s] 1 test run: 1 passed\n";
    let beside =
        |stdout: &str| gist(read(None, &[(Stderr, nextest.as_bytes()), (Stdout, stdout.as_bytes())]));
    assert_eq!([CARGO, GO_OK].map(beside), ["1 passed", "2 passed"]);
}

#[test]
fn tap_counts_for_a_pinned_runner_only_if_that_could_have_printed_it() {
    let anonymous = "TAP version 13\nok 1\n1..1\n";
    for runner in ["ava", "bats", "deno", "mocha", "node", "prove", "tap", "tape", "vitest"] {
        check_pinned(Some(runner), &[("1 passed", &[anonymous])]);
    }
    check_pinned(Some("jest"), &[("no runner", &[anonymous])]);
    let from_node = [anonymous, "# duration_ms 1\n"];
    check_pinned(Some("mocha"), &[("no runner", &from_node)]);
    check_pinned(Some("tap"), &[("1 passed", &from_node)]);
}

#[test]
fn a_runner_is_heard_on_its_own_stream_while_another_speaks_on_stdout() {
    let nextest = "    Starting 1 test across 1 binary\n     Summary [1s] 1 test run: 1 passed\n";
    let bun = "(pass) a\n 1 pass\n 0 fail\nRan 1 test across 1 file.\n";
    let beside = |stderr: &str| gist(read(None, &[(Stdout, GO_OK.as_bytes()), (Stderr, stderr.as_bytes())]));
    assert_eq!(
        [JEST, nextest, bun, &unittest(70)].map(beside),
        ["3 passed", "2 passed", "2 passed", "2 passed"]
    );
}
