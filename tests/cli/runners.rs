//! `--tests` through the real binary, on the output of runners and of the tools that wrap them.

use crate::support::Scratch;

const DIDRUN: &str = env!("CARGO_BIN_EXE_didrun");

fn counts(scratch: &Scratch, script: &str, code: i32) -> [u64; 3] {
    let tests = scratch.run(&["--json", "--tests"], script).exits(code).json()["tests"].clone();
    ["passed", "failed", "skipped"].map(|count| tests[count].as_u64().unwrap())
}

#[test]
fn the_totals_of_each_are_read_and_its_files_are_not_counted_again() {
    let scratch = Scratch::new();
    scratch.write("a.t", "1..3\nok 1 - a\nok 2 - b\nnot ok 3 - c # TODO\n");
    scratch.write("b.t", "1..1\nok 1 - d\nTest Suites: 1 passed, 1 total\nTests:       9 passed, 9 total\n");
    let each = format!("{DIDRUN} each '*.t' --tap -- cat {{}}");
    assert_eq!(counts(&scratch, &each, 0), [3, 0, 1]);
    assert_eq!(counts(&scratch, &format!("{each}; {each}"), 0), [6, 0, 2]);
    let guarded = each.replace("--tap", "--tap --baseline base.json");
    scratch
        .write("c.t", "1..1\nok 1 - e\n")
        .sh(&guarded.replace("--tap", "--tap --update-baseline"))
        .exits(0);
    std::fs::remove_file(scratch.path("c.t")).unwrap();
    assert_eq!(counts(&scratch, &format!("{guarded} || true"), 1), [3, 0, 1]);
    scratch.write("c.t", "1..1\nnot ok 1 - e\n");
    assert_eq!(counts(&scratch, &format!("{each} || true"), 1), [3, 1, 1]);
    scratch.write("c.t", "no TAP\n");
    assert_eq!(counts(&scratch, &format!("{each} || true"), 1), [3, 0, 1]);
}

#[test]
fn a_check_that_once_skips_counts_as_it_did_when_it_ran() {
    let scratch = Scratch::new();
    scratch.write("a.t", "1..2\nok 1\nok 2\n").sh("git init -q .").exits(0);
    let once = format!("{DIDRUN} once --tap -- cat a.t");
    assert_eq!(counts(&scratch, &once, 0), [2, 0, 0]);
    scratch.sh(&once).says("skipped: this exact code passed");
    assert_eq!(counts(&scratch, &once, 0), [2, 0, 0]);
}

#[test]
fn a_stray_line_or_a_redirection_does_not_hide_a_failure() {
    let scratch = Scratch::new();
    let unittest = |mark, verdict| format!("{mark}\n{}\nRan 1 test in 0.1s\n\n{verdict}\n", "-".repeat(70));
    scratch.write("good", unittest('.', "OK")).write("bad", unittest('F', "FAILED (failures=1)"));
    scratch.write("tap", "TAP version 13\nnot ok 1 - a\n1..1\n");
    assert_eq!(counts(&scratch, "echo ok; cat tap good", 1), [1, 1, 0]);
    assert_eq!(counts(&scratch, "cat bad; cat good >&2", 1), [1, 1, 0]);
}

#[test]
fn one_empty_run_among_several_is_named_although_no_task_is() {
    let scratch = Scratch::new();
    scratch.write("a.test.js", "require('node:test')('adds', () => {});").write("empty/.keep", "");
    let both = "node --test; cd empty; node --test";
    scratch.run(&["--tests"], both).exits(3).says("no tests were found in node-test (one of several runs)");
    scratch.run(&["--tests", "--allow-empty", "node-test"], both).exits(0);
}

#[test]
fn a_report_of_pytests_plan_is_no_report_of_tests() {
    let scratch = Scratch::new();
    scratch.write("plan.xml", r#"<testsuite><testcase name="adds"/></testsuite>"#);
    scratch.run(&["--junit", "*.xml"], "touch plan.xml; : pytest --junit-xml plan.xml").exits(0);
    scratch.run(&["--junit", "*.xml"], "touch plan.xml; : pytest --setup-plan").exits(3).says("--setup-plan");
}

#[test]
fn a_dry_run_is_seen_when_a_shell_operator_follows_its_flag() {
    let scratch = Scratch::new();
    scratch.write("plan.xml", r#"<testsuite><testcase name="adds"/></testsuite>"#);
    scratch.run(&["--junit", "*.xml"], ": pytest --setup-plan; touch plan.xml").exits(3).says("--setup-plan");
    scratch.write("printed", "\n\n  shop\n    ✔ adds\n\n\n  1 passing (1ms)\n\n");
    scratch.run(&["--tests"], ": mocha --dry-runs; cat printed").exits(0);
    scratch.run(&["--tests"], ": mocha --dry-run; cat printed").exits(3);
}
