//! States, exit codes and the report.

use serde_json::json;

use crate::support::{Scratch, run};

const COUNT: [&str; 2] = ["--expect-count", r"(\d+) passed"];

#[test]
fn each_state_has_its_exit_code() {
    run(&COUNT, "echo 5 passed").exits(0).says("\n[didrun] ran, and passed  (exit 0, ");
    run(&COUNT, "echo 5 passed; exit 7").exits(7).says("[didrun] ran, and failed  (exit 7, ");
    run(&COUNT, "echo 0 passed")
        .exits(3)
        .says("[didrun] DID NOT RUN — there is no evidence")
        .says("It exited 0.");
    run(&COUNT, "exit 7").exits(3);
}

#[test]
fn a_failure_must_be_the_expected_one() {
    let flags = ["--expect", "ran", "--expect-failure", "^AssertionError"];
    run(&flags, "echo ran; echo AssertionError >&2; exit 9").exits(9).says("ok  on failure, output matches");
    run(&flags, "echo ran; echo SyntaxError; exit 9").exits(4).says("FAILED THE WRONG WAY");
    run(&flags, "echo AssertionError; exit 9").exits(3);
    assert!(!run(&flags, "echo ran").exits(0).stderr.contains("on failure"));
}

#[test]
fn reserved_codes_are_never_the_commands_own() {
    for code in 2..=4 {
        let script = format!("echo 5 passed; exit {code}");
        run(&COUNT, &script).exits(1).says(&format!("It exited {code}, a code that didrun keeps"));
        assert_eq!(run(&["--json", "--expect", "passed"], &script).exits(1).json()["code"], code);
    }
    run(&COUNT, "echo 5 passed; exit 5").exits(5);
}

#[test]
fn death_by_signal_is_128_plus_its_number() {
    let result = run(&["--json", "--expect", "ran"], "echo ran; kill -TERM $$").exits(143).json();
    assert_eq!(
        [&result["code"], &result["signal"], &result["killed"]],
        [&json!(143), &json!("SIGTERM"), &json!(false)]
    );
}

#[test]
fn all_evidence_must_hold() {
    run(&["--expect", "a", "--expect", "b"], "echo a")
        .exits(3)
        .says("  ok  output matches /a/: matched 'a'\n");
    run(&["--expect", "a", "--expect", "b"], "echo b").exits(3);
    run(&["--expect", "a", "--expect", "b"], "echo a b").exits(0);
}

#[test]
fn json_is_the_only_output() {
    let ran = run(&["--json", "--expect-stderr", "b"], "echo a; echo b >&2");
    let mut result = ran.exits(0).json();
    assert!(result["durationMs"].take().is_u64());
    let expected = json!({
        "command": ["sh", "-c", "echo a; echo b >&2"], "state": "ran-and-passed", "cause": "passed", "ok": true, "code": 0,
        "signal": null, "killed": false, "durationMs": null, "stdout": "a\n", "stderr": "b\n", "truncated": false,
        "checks": [{ "name": "stderr matches /b/", "satisfied": true, "detail": "matched 'b'", "weak": false }],
    });
    assert_eq!((result, &ran.stderr[..]), (expected, ""));
}

#[test]
fn quiet_reports_only_a_bad_verdict() {
    assert_eq!(run(&["-q", "--expect", "a"], "echo a").exits(0).prints("a").stderr, "");
    run(&["--quiet", "--expect", "a"], "echo a; false").exits(1).says("ran, and failed");
}

#[test]
fn a_spawn_failure_names_its_cause() {
    let scratch = Scratch::new();
    scratch.write("plain", "echo").write("directory/file", "");
    scratch.executable("orphan", "#!/no/such/shell\n").executable("dos", "#!/bin/sh\r\necho\r\n");
    scratch.executable("garbage", b"\x01\0\0\x02");
    let causes = [
        ("no-such-program", "not found on the PATH"),
        ("./absent", "not found"),
        ("./plain", "is not executable"),
        ("./directory", "it is a directory"),
        ("./orphan", "its interpreter /no/such/shell was not found"),
        ("./dos", "CRLF"),
        ("./garbage", "format error"),
        ("echo it's here", r"sh -c 'echo it'\''s here'"),
    ];
    for (program, cause) in causes {
        scratch.didrun(&["--expect", "a", "--", program]).exits(2).says("didrun: cannot run").says(cause);
    }
}

#[test]
fn an_assignment_before_the_command_is_pointed_to_env() {
    Scratch::new().didrun(&["--tests", "--", "CI=1", "pytest"]).exits(2).says("env CI=1 ...");
}

#[test]
fn a_script_runs_as_it_would_from_a_shell() {
    let scratch = Scratch::new();
    scratch.executable("bare", "echo I am $0 $1");
    scratch.didrun(&["--expect", "^I am ./bare here$", "--", "./bare", "here"]).exits(0);
    scratch.sh("PATH=.:$PATH didrun --expect 'I am' -- bare").exits(0);
}
