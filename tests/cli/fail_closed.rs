//! What could not be seen or decided is never taken as fine, and a verdict says truthfully what was.

use crate::each::{FAILING, PASSING, with_files};
use crate::support::{Scratch, eventually, is_alive, run};

const REPORT: &str = r#"<testsuite><testcase name="a"/></testsuite>"#;

#[test]
fn a_directory_that_cannot_be_read_is_a_named_error() {
    let scratch =
        with_files(&[("t/a/x.sh", PASSING), ("t/b/y.sh", FAILING), ("t/b/r.xml", REPORT), ("r", REPORT)]);
    for line in [
        "chmod 0 t/b; didrun each 't/**/*.sh' --tap -- sh",
        "chmod 0 t/b; didrun each 't/*/y.sh' --tap -- sh",
        "chmod 0 t/b; didrun --mentions 't/*/*.sh' -- echo t/a/x.sh",
        "chmod 0 t/b; didrun --junit 't/b/*.xml' -- chmod 755 t/b",
        "chmod 0 t/b; didrun --junit t/b/r.xml -- chmod 755 t/b",
        "didrun --junit 't/*/*.xml' -- sh -c 'cp r t/a/r.xml; chmod 0 t/b'",
        "didrun --wrote t -- sh -c 'cp r t/a/r.xml; chmod 400 t/b'",
    ] {
        scratch.sh_unprivileged(line).exits(2).says("cannot read t/b").says("Permission denied");
    }
}

#[test]
fn a_directory_that_can_hold_no_match_need_not_be_readable() {
    let scratch = with_files(&[("t/a/x.sh", PASSING), ("t/b/y.sh", FAILING)]);
    for line in ["didrun each 't/a*/*.sh' --tap -- sh", "didrun each 't/**/*.sh' --exclude t/b --tap -- sh"] {
        scratch.sh_unprivileged(&format!("chmod 0 t/b; {line}")).exits(0);
    }
}

#[test]
fn a_pattern_that_the_window_cannot_decide_is_no_verdict() {
    let lines = "echo fine BEGIN; yes xxxxxxx | head -c 3000000; echo END";
    run(&["--expect", "fine", "--reject", r"BEGIN[\s\S]*?END"], lines).exits(2).says("more than 1 MiB");
    run(&["--expect", "fine", "--reject", r"no\s+tests"], lines).exits(0);
    let line = "printf BEGIN; head -c 3000000 /dev/zero | tr '\\0' x; echo FAIL";
    run(&["--expect", "^BEGIN(?!.*FAIL)"], line).exits(2).says("more than 1 MiB");
}

#[test]
fn a_slow_pattern_does_not_delay_the_timeout() {
    let scratch = Scratch::new();
    let script = "(sleep 3; touch late) & yes aaaaaaaaaaaaaaaaaaaaaaaacab | head -c 400000; sleep 600";
    let ran = scratch.run(&["--timeout", "0.5", "--expect", r"(a|aa)+\1b"], script);
    assert!(ran.exits(3).says("timed out").code == 3 && !scratch.path("late").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_at_the_moment_of_the_spawn_orphans_nothing() {
    let scratch = Scratch::new();
    let kills =
        "didrun --expect x -- sh -c 'echo $$ >>pids; kill -KILL $PPID; exec sleep 600' >/dev/null 2>&1";
    scratch.sh(&format!("for round in $(seq 100); do {kills}; done"));
    for pid in scratch.read("pids").lines().map(|pid| nix::unistd::Pid::from_raw(pid.parse().unwrap())) {
        eventually("the command's end", || !is_alive(pid));
    }
}

#[test]
fn every_result_names_its_cause() {
    for (flags, script, state, cause) in [
        ("--tap", PASSING, "ran-and-passed", "passed"),
        ("--tap", FAILING, "ran-and-failed", "tests-failed"),
        ("--expect ok", FAILING, "ran-and-failed", "exit-code"),
        ("--tap --expect-failure boom", FAILING, "ran-and-failed-wrongly", "wrong-failure"),
        ("--tap", "echo 1..1; echo ok 1; exit 5", "ran-and-failed", "exit-after-pass"),
        ("--tap", "echo 1..0", "did-not-run", "missing-evidence"),
        ("--tap", "echo 1..2; echo ok 1; exit 5", "ran-and-failed", "no-result"),
        ("--tap", "true", "did-not-run", "no-result"),
        ("--tests", "echo prose", "did-not-run", "unknown-runner"),
        ("--tap", "kill -KILL $$", "did-not-run", "signal"),
        ("--tap --timeout 0.1", "sleep 600", "did-not-run", "timeout"),
    ] {
        let result = run(&Vec::from_iter(flags.split(' ').chain(["--json"])), script).json();
        assert_eq!([&result["state"], &result["cause"]], [state, cause], "{script}");
    }
}

#[test]
fn the_headline_says_no_evidence_only_when_there_is_none() {
    run(&["--tap", "--wrote", "a"], "true")
        .exits(3)
        .says("DID NOT RUN — there is no evidence")
        .says("stopped checking");
    for flags in [&["--tap", "--wrote", "a"][..], &["--tap", "--min", "2"]] {
        let ran = run(flags, PASSING);
        assert!(
            !ran.exits(3).says("DID NOT RUN — some evidence is missing").stderr.contains("stopped checking")
        );
    }
    let unknown = run(&["--tests"], "echo 12 good");
    unknown.exits(3).says("no runner recognised").says("--junit").says("--tests-pattern");
    assert!(!unknown.stderr.contains("stopped checking"));
}

#[test]
fn an_old_report_under_a_new_name_is_not_this_runs() {
    let scratch = with_files(&[("out/1.xml", REPORT), ("cached", REPORT)]);
    scratch.run(&["--junit", "out/*.xml"], "mv out/1.xml out/2.xml").exits(3).says("stale");
    scratch.sh("touch -t 202001010000 cached").exits(0);
    scratch.run(&["--junit", "out/*.xml"], "cp -p cached out/3.xml").exits(0).says("replayed from a cache");
}

#[test]
fn a_log_of_our_own_output_is_no_evidence_unless_it_is_named() {
    let scratch = with_files(&[("out/old", "")]);
    scratch.sh("didrun --wrote out -- echo nothing to do >out/log").exits(3);
    scratch.sh("didrun --wrote out/log -- echo the result >out/log").exits(0);
}

#[test]
fn an_unset_variable_never_swallows_a_flag() {
    let scratch = with_files(&[("a", "")]);
    for start in ["didrun", "didrun each a", "didrun once"] {
        scratch
            .sh(&format!("{start} --expect x --reject $UNSET --tests -- echo x"))
            .exits(2)
            .says("Is a variable unset?");
    }
    scratch.sh("didrun --expect=--tests --expect '--- PASS' -- echo x --tests --- PASS").exits(0);
}

#[test]
fn our_report_never_replaces_what_the_evidence_reads() {
    let scratch = with_files(&[("b.json", r#"{"version": 1, "count": 1}"#)]);
    for flag in ["--baseline", "--junit"] {
        scratch
            .run(&["--tap", flag, "b.json", "--report-junit", "./b.json"], PASSING)
            .exits(2)
            .says("would overwrite");
    }
    scratch.sh("ln -s real.json link.json").exits(0);
    scratch.run(&["--tap", "--baseline", "link.json", "--update-baseline"], PASSING).exits(0);
    assert!(scratch.read("b.json").contains("count") && scratch.read("real.json").contains("count"));
}
