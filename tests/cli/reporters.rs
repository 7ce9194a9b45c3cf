//! `--report-junit` and GitHub Actions.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::each::{FAILING, PASSING, each, with_files};
use crate::support::{Ran, Running, Scratch};

fn in_actions(scratch: &Scratch, script: &str) -> Ran {
    scratch.sh(&format!("export GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=$PWD/md; {script}"))
}

#[test]
fn the_junit_report_reads_back_with_broken_files_as_errors() {
    let awkward = r#"echo 1..3; printf 'ok 1 - <a> & "b" \001\n'; echo ok 2 - same; echo ok 3 - same"#;
    let scratch =
        with_files(&[("a.sh", awkward), ("b.sh", FAILING), ("c.sh", "echo 1..0"), ("d.sh", "echo ']]>'")]);
    each(&scratch, &["*.sh", "--tap", "--report-junit", "out/r.xml"]).exits(2);
    let report = scratch.read("out/r.xml");
    for part in [
        r#"<testsuites name="didrun" tests="6" failures="1" errors="2" skipped="0""#,
        "name=\"&lt;a&gt; &amp; &quot;b&quot; \u{fffd}\"",
        r#"name="same (2)""#,
        r#"<error type="did-not-run""#,
        r#"<error type="protocol-failure""#,
    ] {
        assert!(report.contains(part), "no {part} in {report}");
    }
    let read_back = scratch.run(&["--json", "--junit", "copy.xml"], "cp out/r.xml copy.xml").exits(1).json();
    assert_eq!(read_back["tests"], json!({ "runner": "junit", "passed": 3, "failed": 3, "skipped": 0 }));
}

#[test]
fn a_single_run_writes_a_report_whatever_happens() {
    let (scratch, flags) = (Scratch::new(), ["--tap", "--report-junit", "r.xml"]);
    scratch.run(&flags, PASSING).exits(0);
    assert!(scratch.read("r.xml").contains(r#"name="adds""#));
    scratch.didrun(&[&flags[..], &["--", "no-such-program"]].concat()).exits(2);
    assert!(scratch.read("r.xml").contains(r#"tests="1" failures="0" errors="1""#));
    scratch
        .run(&["--tap", "--report-junit", "r.xml/under"], PASSING)
        .exits(2)
        .says("cannot write the report");
}

#[test]
fn under_actions_a_bad_verdict_is_an_escaped_annotation_and_a_table() {
    let scratch = with_files(&[("a,\n::b|<i>.sh", "echo 1..1; echo 'not ok 1 100%'")]);
    let in_actions = |script: &str| in_actions(&scratch, script);
    assert!(!in_actions("didrun --expect a -- echo a").stderr.contains("::") && !scratch.path("md").exists());
    in_actions("didrun --json --expect a -- true")
        .exits(3)
        .says("::error title=didrun%3A DID NOT RUN")
        .json();
    let ran = in_actions("didrun each '*.sh' --tap -- sh");
    ran.says(
        "\n::error title=didrun%3A failed,file=a%2C%0A%3A%3Ab|<i>.sh::a,%0A::b|<i>.sh: failed%0A100%25%0A",
    );
    assert_eq!(ran.stderr.lines().filter(|line| line.trim_start().starts_with("::")).count(), 1);
    let summary = scratch.read("md");
    assert!(
        summary.contains("| true | DID NOT RUN") && summary.contains(r"| a, ::b\|&lt;i&gt;.sh | failed |"),
        "{summary}"
    );
}

#[test]
fn a_single_run_has_the_same_verdict_in_its_report_and_its_output_too() {
    let (scratch, flags) = (Scratch::new(), ["--tap", "--report-junit", "r.xml"]);
    for (script, cause) in [("exit 7", "exit-after-pass"), ("kill -KILL $$", "signal")] {
        scratch.run(&flags, &format!("{PASSING}; echo aside >&2; {script}")).says("ran, and failed");
        let report = scratch.read("r.xml");
        for part in [
            r#"<failure type="failed""#,
            &format!(r#"name="cause" value="{cause}""#),
            "<system-err>aside",
            "ok 1 - adds",
        ] {
            assert!(report.contains(part) && !report.contains("<error"), "no {part} in {report}");
        }
    }
}

#[test]
fn counts_without_names_are_reported_as_that_many_cases() {
    let scratch = Scratch::new();
    let flags = ["--tests-pattern", r"(?<passed>\d+) ok, (?<skipped>\d+) off", "--report-junit", "r.xml"];
    scratch.run(&flags, "echo 297 ok, 3 off").exits(0);
    let read_back = scratch.run(&["--json", "--junit", "copy.xml"], "cp r.xml copy.xml").exits(0).json();
    assert_eq!(read_back["tests"], json!({ "runner": "junit", "passed": 297, "failed": 0, "skipped": 3 }));
}

#[test]
fn an_earlier_green_report_outlives_no_exit() {
    let scratch = Scratch::new();
    for line in [
        "didrun --tap --baseline gone.json --report-junit r.xml -- true",
        "didrun --tap --report-junit=r.xml --typo -- true",
        "didrun each none --report-junit r.xml -- true",
        "didrun once --tap --report-junit r.xml",
        "didrun --tap --report-junit r.xml -- sh -c 'kill -KILL $PPID'",
    ] {
        scratch.run(&["--tap", "--report-junit", "r.xml"], PASSING).exits(0);
        assert_ne!(scratch.sh(line).code, 0);
        assert!(scratch.read("r.xml").contains(r#"tests="1" failures="0" errors="1""#), "{line}");
    }
    scratch.write("notes", "mine").sh("didrun --report-junit notes --typo").exits(2);
    assert_eq!(scratch.read("notes"), "mine");
}

#[test]
fn a_report_to_a_descriptor_follows_what_is_there() {
    for (target, redirection) in [("/dev/stdout", ">>log"), ("log", ">>log"), ("/dev/fd/3", "3>>log >&3")] {
        let scratch = Scratch::new();
        scratch.write("log", "earlier\n");
        scratch.sh(&format!("didrun --expect 1 --report-junit {target} -- echo 1 {redirection}")).exits(0);
        assert!(scratch.read("log").starts_with("earlier\n1\n<?xml"), "{}", scratch.read("log"));
    }
    let scratch = Scratch::new();
    scratch
        .write("log", "earlier\n")
        .sh("didrun --expect 1 --report-junit /dev/fd/3 -- echo 1 3>>log")
        .exits(0);
    assert!(scratch.read("log").starts_with("earlier\n<?xml"));
}

#[test]
fn a_report_that_waits_for_a_fifo_can_be_interrupted() {
    let scratch = Scratch::new();
    scratch.sh("mkfifo fifo").exits(0);
    let mut running = Running::start(
        &mut scratch.command(&["--json", "--expect", "1", "--report-junit", "fifo"], "echo 1"),
    );
    running.expect_line("{");
    running.signal(Signal::SIGTERM);
    assert_eq!(running.finish().signal, Some(15));
    let read =
        scratch.sh("cat fifo & didrun -q --expect-exit 0 --report-junit fifo -- true; wait; test -p fifo");
    read.exits(0).prints("</testsuites>");
}

#[test]
fn what_a_kill_left_beside_a_report_is_removed() {
    let scratch = Scratch::new();
    scratch.write(".didrun-partial-x", "<?xml").run(&["--tap", "--report-junit", "r.xml"], PASSING).exits(0);
    assert_eq!(scratch.sh("ls -A").stdout, "r.xml\n");
}

#[test]
fn a_secret_reaches_the_summary_whole_or_not_at_all() {
    let long = format!("{}Abc123", "Abc123x".repeat(200));
    for secret in ["tok_Abc123", "a|Abc123", "<Abc123>&*", "a  Abc123", "a\tAbc123", "``Abc123", &long] {
        let scratch = Scratch::new();
        scratch.write("secret", secret);
        in_actions(
            &scratch,
            r#"didrun --reject 'token=.{9}' --expect never -- echo "--token=$(cat secret)""#,
        )
        .exits(3);
        let summary = scratch.read("md");
        assert!(summary.contains("| echo ") && !summary.replace(secret, "").contains("Abc123"), "{summary}");
    }
}

#[test]
fn an_annotation_starts_at_the_repository_and_no_name_brings_a_control_character() {
    let scratch = with_files(&[("web/n\x1b[2J\u{9b}.sh", FAILING)]);
    let script = "git init -q .; cd web; didrun each '*.sh' --tap -- sh; didrun --wrote . -- touch *.sh; didrun --tap -- ./*.sh";
    let ran = in_actions(&scratch, script);
    ran.says("file=web/n\u{fffd}[2J\u{fffd}.sh::");
    assert!(!ran.stderr.contains(['\x1b', '\u{9b}']), "{}", ran.stderr);
}
