//! The one rule for test evidence.

use serde_json::json;

use crate::support::{Scratch, run};

fn tap(passed: usize) -> String {
    format!("echo 1..{passed}; seq {passed} | sed 's/^/ok /'")
}

fn junit(cases: &str) -> String {
    format!("<testsuite>{cases}</testsuite>")
}

const PASS: &str = "<testcase name='a'/>";
const FAIL: &str = "<testcase name='b'><failure/></testcase>";

#[test]
fn every_decidable_case_of_the_corpus_gets_its_verdict() {
    let mut judged = 0;
    let corpus =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/runner-output")).unwrap();
    for file in
        corpus.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("jsonl".as_ref()))
    {
        for line in std::fs::read_to_string(file).unwrap().lines() {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            if !matches!(case["undecidable"], serde_json::Value::Null | serde_json::Value::Bool(false)) {
                continue;
            }
            let scratch = Scratch::new();
            for part in ["stdout", "stderr", "junit"] {
                case[part].as_str().map(|text| scratch.write(part, text));
            }
            let flags: &[&str] = match case["via"].as_str().unwrap() {
                "junit" => &["--json", "--junit", "report.xml"],
                "tap" => &["--json", "--tap"],
                _ => &["--json", "--tests"],
            };
            let replay =
                format!("cat stdout; cat stderr >&2; cp junit report.xml 2>&-; exit {}", case["exit"]);
            let result = scratch.run(flags, &replay).json();
            assert_eq!(result["state"], case["state"], "{}: {}", case["id"], result["checks"]);
            judged += 1;
        }
    }
    assert!(judged > 200, "only {judged} cases were found");
}

#[test]
fn the_report_tells_the_ways_of_not_running_apart() {
    run(&["--tap"], "echo 1..0").exits(3).says("no tests found");
    run(&["--tap"], "echo 1..2; echo ok 1 '# SKIP'; echo not ok 2 '# TODO'").exits(3).says("all 2 skipped");
    run(&["--tap"], "echo 1..2; echo ok 1").exits(3).says("cut short");
    run(&["--tap"], "echo 1..1 >&2; echo ok 1 >&2").exits(3).says("no TAP");
    run(&["--tests"], "echo 5 things are fine").exits(3).says("no runner recognised");
    run(&["--tap", "--min", "4"], &tap(3)).exits(3).says("only 3 executed, which is below 4");
    run(&["--tap", "--min", "3"], &tap(3)).exits(0);
}

#[test]
fn a_runner_is_counted_and_marked_weak_if_it_hides_skips() {
    let ran = run(&["--tests"], r"printf 'ok  \tshop\t0.1s\n'");
    ran.exits(0).says("executed: 1 passed, 0 failed, 0 skipped, by go-test").says("[weak]");
    run(&["--tests"], r"printf 'FAIL\tshop [build failed]\n'; exit 1")
        .exits(3)
        .says("no test was executed: 0 passed, 0 failed, 0 skipped, 1 error outside any test");
}

#[test]
fn the_status_and_the_report_must_both_be_green() {
    run(&["--tap"], "echo 1..1; echo not ok 1").exits(1).says("ran, and failed").says("reported failures");
    run(&["--tap", "--expect-failure", "Assert"], "echo 1..1; echo not ok 1").exits(4);
    run(&["--tap"], "echo 1..1; echo ok 1; exit 9").exits(9);
    run(&["--tap"], "echo 1..2; echo ok 1; exit 9").exits(9).says("cut short");
    let claimed = format!("echo \"<testsuite errors='1'>{PASS}</testsuite>\" >r.xml");
    run(&["--junit", "r.xml"], &claimed).exits(1);
}

#[test]
fn two_sources_are_not_added_and_neither_can_hide_a_failure() {
    let flags = ["--json", "--tap", "--junit", "r.xml"];
    let both = |cases: &str| run(&flags, &format!("{}; echo \"{}\" >r.xml", tap(3), junit(cases)));
    assert_eq!(
        both(PASS).exits(0).json()["tests"],
        json!({ "runner": "tap", "passed": 3, "failed": 0, "skipped": 0 })
    );
    assert_eq!(both(FAIL).exits(1).json()["tests"]["failed"], 1);
}

#[test]
fn only_reports_written_during_the_run_count() {
    let scratch = Scratch::new();
    scratch.write("out/old.xml", junit(&PASS.repeat(50))).write("fresh", junit(PASS));
    scratch.run(&["--junit", "out/*.xml"], "true").exits(3).says("stale");
    let twice = "cp fresh out/a.xml; cp fresh out/b.xml";
    scratch
        .run(&["--junit", "out/*.xml", "--min", "3"], twice)
        .exits(3)
        .says("only 2")
        .says("not counted: out/old.xml");
    scratch.run(&["--junit", "out", "--min", "2"], twice).exits(0).says("in 2 reports");
    scratch
        .run(&["--junit", "out"], "cp fresh out/a.xml; head -c 20 fresh >out/b.xml")
        .exits(3)
        .says("out/b.xml: ");
    scratch.run(&["--junit", "fifo"], "mkfifo fifo").exits(3).says("not a regular file");
}

#[test]
fn tap_files_are_judged_one_by_one() {
    let flags = ["--tap-file", "*.tap", "--min", "3"];
    run(&flags, &format!("({}) >a.tap; ({}) >b.tap", tap(1), tap(2))).exits(0);
    run(&flags, &format!("echo 1..5 >a.tap; ({}) >b.tap", tap(3))).exits(3).says("cut short").says("a.tap");
}

#[test]
fn a_tap_file_may_be_utf16() {
    let saved: Vec<u8> = "\u{feff}1..1\r\nok 1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    Scratch::new().write("saved", saved).run(&["--tap-file", "a.tap"], "cp saved a.tap").exits(0);
}

#[test]
fn coverage_needs_a_line_hit() {
    let lcov = |hits| format!("printf 'SF:a.js\\nDA:1,{hits}\\nDA:2,0\\nend_of_record\\n' >lcov.info");
    run(&["--coverage", "lcov.info"], &lcov(3)).exits(0).says("1 of 2 lines hit");
    run(&["--coverage", "lcov.info"], &lcov(0)).exits(3).says("0 of 2 lines hit");
    run(&["--coverage", "lcov.info"], "echo prose >lcov.info").exits(3);
}
