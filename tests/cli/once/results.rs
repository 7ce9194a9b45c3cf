//! Which results lead to a skip, and what is said.

use nix::sys::signal::Signal;

use super::Repo;
use crate::support::{Running, eventually, is_alive};

#[test]
fn a_skip_is_one_line_and_replays_the_proof() {
    let repo = Repo::new();
    let check = |flags: &str| format!("DURING='echo 1..1; echo ok' check --tap {flags}");
    let first = repo.runs(&format!("{} 2>&1", check("")));
    assert!(first.stdout.starts_with("[didrun] sh running: no pass yet for this exact code\n1..1\n"));
    first.prints("it will not run again on this code");

    let skip = repo.skips(&check(""));
    skip.says("[didrun] sh skipped: this exact code passed just now, 1 test (saves ");
    assert_eq!((skip.stdout.as_str(), skip.stderr.lines().count()), ("", 1));

    let (ran, skipped) = (repo.runs(&check("--json --force")).json(), repo.skips(&check("--json")).json());
    assert_eq!((&ran["skipped"], &ran["reason"]), (&false.into(), &"forced".into()));
    assert_eq!(
        (&skipped["skipped"], &skipped["ok"], &skipped["stdout"]),
        (&true.into(), &true.into(), &"".into())
    );
    for field in ["command", "state", "code", "checks", "tests", "durationMs"] {
        assert_eq!(skipped[field], ran[field]);
    }
}

#[test]
fn quiet_leaves_only_a_bad_verdict() {
    let repo = Repo::new();
    assert_eq!(repo.runs("check -q").stderr + &repo.skips("check -q").stderr, "");
    assert!(!repo.runs("COUNT=0 check -q --force").exits(3).says("DID NOT RUN").stderr.contains("running"));
}

#[test]
fn whatever_is_not_a_pass_runs_again_and_marks_the_check_flaky() {
    for (setting, code, words) in [
        ("STATUS=7 DURING='echo oops'", 7, "failed just now"),
        ("STATUS=7", 4, "failed wrongly just now"),
        ("COUNT=0", 3, "did not run just now"),
        ("DURING='echo 1 passed oops; sleep 100'", 124, "failed just now"),
    ] {
        let repo = Repo::new();
        let check = "check --expect-failure oops --timeout 2";
        repo.passes(check).runs(&format!("{setting} {check} --force")).exits(code).says("flaky");
        repo.runs(check).exits(0).says(words);
        repo.skips(check).says("flaky");
    }
}

#[test]
fn a_failure_is_not_flaky_by_itself() {
    let repo = Repo::new();
    repo.passes("check").given("echo broken >code.txt");
    for _ in 0..2 {
        assert!(!repo.runs("STATUS=1 check").exits(1).stderr.contains("flaky"));
    }
}

#[test]
fn an_interrupted_or_killed_run_is_no_pass_and_hides_the_one_before() {
    let repo = Repo::new();
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let check = |rest: &str| format!("didrun once --expect-exit 0 {rest} -- sh ../suite");
        let lingers =
            r#"export DURING='trap "exit 0" TERM; echo started; while kill -0 $PPID; do sleep 0.05; done'"#;
        let mut running = Running::start(&mut repo.command(&format!("{lingers}; exec {}", check("--force"))));
        running.expect_line("started");
        running.signal(signal);
        assert_eq!(running.finish().signal, Some(signal as i32));
        repo.runs(&check("")).says("has left no result");
        repo.skips(&check(""));
    }
}

#[test]
fn an_interruption_while_git_hangs_ends_git_too() {
    let repo = Repo::new();
    repo.given("mkdir ../bin")
        .0
        .executable("bin/git", "#!/bin/sh\necho $$ >\"$OUTSIDE/git.pid\"\nexec sleep 100\n");
    let running = Running::start(
        &mut repo.command(r#"PATH="$OUTSIDE/bin:$PATH" exec didrun once --expect-exit 0 -- true"#),
    );
    let git = repo.0.pid("git.pid");
    running.signal(Signal::SIGTERM);
    assert_eq!(running.finish().signal, Some(Signal::SIGTERM as i32));
    eventually("git's end", || !is_alive(git));
}

#[test]
fn settings_that_would_not_do_what_they_say_never_skip() {
    let repo = Repo::new();
    repo.never_skips("DIDRUN_BACKEND=off check", "set it to nothing");
    for name in ["VITE_*", "$CI", "v20.1"] {
        repo.sh(&format!("check --key-env '{name}'")).exits(2).says("not a variable's name");
    }
}

#[test]
fn an_empty_backend_turns_skipping_off_silently() {
    let repo = Repo::new();
    let ran = repo.runs("DIDRUN_BACKEND= check");
    assert_eq!(ran.exits(0).stderr.matches("[didrun]").count(), 1);
    assert!(!repo.0.path("repo/.git/didrun").exists());
    repo.passes("check").runs("DIDRUN_BACKEND= check");
    repo.skips("check");
    repo.runs("DIDRUN_BACKEND= COUNT=0 check").exits(3);
    repo.runs("check").says("this exact code did not run");
}

#[test]
fn a_failure_displaces_the_pass_even_if_its_code_could_not_be_identified() {
    let repo = Repo::new();
    repo.passes("check");
    repo.runs("cp .git/index ../index; echo damage >.git/index; STATUS=1 check").exits(1).says("git failed");
    repo.given("cp ../index .git/index").passes("check");
}

#[test]
fn a_pass_is_not_recorded_while_a_process_holds_its_output() {
    let check = r#"DURING='(while [ -e "$OUTSIDE/ran" ]; do sleep 0.05; done) &' check"#;
    Repo::new().never_skips(check, "not recorded: it left a process that still holds its output");
}

#[test]
fn a_count_that_fell_is_pointed_out() {
    assert!(!Repo::new().passes("check").runs("check --force").stderr.contains("down from"));
    let repo = Repo::new();
    let tap = |count: u32, flags: &str| {
        format!("put code.txt; DURING='echo 1..{count}; yes ok | head -{count}' check --tap {flags}")
    };
    repo.runs(&tap(417, ""));
    assert!(!repo.runs(&format!("ARGS=one; {}", tap(2, ""))).stderr.contains("down from"));
    repo.runs(&tap(3, "")).exits(0).says("with 3 tests, down from 417; it will not run again");
    let notes = repo.runs(&tap(1, "--json")).json()["notes"].clone();
    assert_eq!(
        notes,
        serde_json::json!(["The count fell since this check's last pass: 1 test, down from 3."])
    );
    assert!(!repo.runs(&tap(5, "")).stderr.contains("down from"));
}

#[test]
fn a_skip_replays_the_parts_of_this_clones_pass_and_a_shared_record_has_none() {
    let repo = Repo::new();
    repo.0.write(
        "tap",
        "TAP version 14\n# Subtest: cart-suite\n    ok 1 - adds\n    1..1\nok 1 - cart-suite\n1..1\n",
    );
    let check = "DIDRUN_BACKEND=../store DURING='cat ../tap' check --tap --json";
    let (ran, skipped) = (repo.runs(check).json(), repo.skips(check).json());
    assert!(ran["parts"].to_string().contains("cart-suite"), "{ran}");
    assert_eq!(skipped["parts"], ran["parts"]);
    repo.sh("grep -r cart-suite ../store").exits(1);
}

#[test]
fn a_result_that_another_tool_replayed_is_not_recorded() {
    let check = r#"DURING='printf "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop/cart\t(cached)\n"' check --tests"#;
    Repo::new().never_skips(check, "not recorded: another tool replayed a result from its cache (shop/cart)");
}
