//! `--tests` through the real binary, on the output of runners and of the tools that wrap them.

use crate::support::{Running, Scratch};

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

const MOCHA_PASS: &str = "\n\n  shop\n    ✔ adds\n\n\n  1 passing (3ms)\n\n";
const RSPEC_PASS: &str =
    ".\n\nFinished in 1 seconds (files took 1 seconds to load)\n1 example, 0 failures\n\n";

/// The words after the colon only stand on the command line.
#[test]
fn a_dry_run_is_found_wherever_it_is_set() {
    for (printed, words, file, text, is_dry) in [
        (MOCHA_PASS, "", ".mocharc.yml", "spec: a/b\r\ndry-run: true\r\n", true),
        (MOCHA_PASS, "", ".mocharc.cjs", "module.exports = { spec: 'a/*', dryRun: true }", true),
        (MOCHA_PASS, "", ".mocharc.cjs", "// dryRun: true\nmodule.exports = { dryRun: false }", false),
        (MOCHA_PASS, "mocha --no-dry-run", ".mocharc.yml", "dry-run: true", false),
        (MOCHA_PASS, "mocha --config=ci.json", "ci.json", "\u{feff}{\"dry-run\": true}", true),
        (MOCHA_PASS, "", "package.json", r#"{"mocha":{"dry-run":true}}"#, true),
        (
            MOCHA_PASS,
            "",
            "package.json",
            r#"{"release":{"dryRun":true},"scripts":{"a":"mocha --dry-run"}}"#,
            false,
        ),
        (MOCHA_PASS, "npm -s test", "package.json", r#"{"scripts":{"test":"mocha --dry-run"}}"#, true),
        (
            MOCHA_PASS,
            "npm -s test",
            "package.json",
            r#"{"scripts":{"test":"mocha && npm publish --dry-run"}}"#,
            false,
        ),
        (
            MOCHA_PASS,
            "pnpm -r test",
            "packages/a/package.json",
            r#"{"scripts":{"test":"mocha --dry-run"}}"#,
            true,
        ),
        (MOCHA_PASS, "mocha --no-dry-run; : mocha --dry-run", "a", "", true),
        (MOCHA_PASS, "mocha --no-config", ".mocharc.yml", "dry-run: true", false),
        (MOCHA_PASS, "", ".mocharc.jsonc", "{\"dry-run\":\n  true}", true),
        (MOCHA_PASS, "", ".mocharc.json", r#"{"extends": "./base.yml"}"#, true),
        (MOCHA_PASS, "", ".mocharc.json", r#"{"extends": "./.mocharc.json"}"#, false),
        (RSPEC_PASS, "", ".rspec", "--color\n--dry-run\n", true),
        (RSPEC_PASS, "", "spec/spec_helper.rb", "  config.dry_run = true", true),
        (RSPEC_PASS, "make", "Makefile", "all:\n\t@bundle exec rspec --dry-run\n", true),
        (RSPEC_PASS, "", ".mocharc.yml", "dry-run: true", false),
    ] {
        let scratch = Scratch::new();
        scratch.write("printed", printed).write("base.yml", "dry-run: true").write(file, text);
        let ran = scratch.run(&["--tests"], &format!("cat printed; : {words}"));
        assert_eq!(
            (ran.code, ran.stderr.contains("is set to a dry run")),
            (if is_dry { 3 } else { 0 }, is_dry),
            "{text}"
        );
    }
}

#[test]
fn a_dry_run_set_by_a_variable_or_behind_a_report_is_found_too() {
    let scratch = Scratch::new();
    scratch.write("printed", MOCHA_PASS).write("report", r#"<testsuite><testcase name="a"/></testsuite>"#);
    let mut command = scratch.program(env!("CARGO_BIN_EXE_didrun"));
    Running::start(command.env("MOCHA_OPTIONS", "--dry-run").args(["--tests", "--", "cat", "printed"]))
        .finish()
        .exits(3)
        .says("$MOCHA_OPTIONS");
    let junit = || scratch.run(&["--junit", "a.xml"], "cp report a.xml; : pytest");
    scratch.write("tox.ini", "[testenv:plan]\ncommands = pytest --setup-plan\n");
    junit().exits(0);
    scratch.write("t/pytest.ini", "[pytest]\naddopts = --setup-only\n");
    scratch.run(&["--junit", "a.xml"], "cp report a.xml; : pytest t").exits(3).says("t/pytest.ini");
    scratch.write("pytest.ini", "[pytest]\naddopts =\n  --setup-plan\n");
    junit().exits(3).says("pytest.ini");
    scratch.run(&["--tap"], "echo 1..1; echo ok 1; : mocha --dry-run -R tap").exits(3);
}

#[test]
fn go_that_was_asked_to_show_its_tests_and_showed_none_did_not_run() {
    let scratch = Scratch::new();
    scratch.write("printed", "ok  \texample.com/shop\t0.012s\n");
    for (words, code) in [
        ("go test -v ./...", 3),
        ("go test ./...", 0),
        ("go build -v && : go test", 0),
        ("go test -v | cat", 0),
    ] {
        scratch.run(&["--tests"], &format!("cat printed; : {words}")).exits(code);
    }
}
