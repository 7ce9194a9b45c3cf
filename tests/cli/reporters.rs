//! `--report-junit` and GitHub Actions.

use serde_json::json;

use crate::each::{FAILING, PASSING, each, with_files};
use crate::support::{Running, Scratch};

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
    let in_actions = |script: &str| {
        let mut shell = scratch.program("sh");
        Running::start(
            shell.args(["-c", script]).env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "md"),
        )
        .finish()
    };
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
