//! `each --once`.

use super::Repo;

/// Each test file is a shell script that prints TAP, and adds its name to `../calls`.
pub(super) fn with_suite() -> Repo {
    let repo = Repo::new();
    for (name, reads) in [("a", "code.txt"), ("b", "lib/util.txt"), ("c", "lib/util.txt")] {
        let script = format!(
            "echo {name} >>../calls; echo 1..2; echo 'ok 1 # SKIP'\nif grep -q broken {reads} ../{name}; then echo not ok 2; else echo ok 2; fi\n"
        );
        repo.0.write(&format!("repo/test/{name}.sh"), script).write(name, "");
    }
    repo.given("commit");
    repo
}

/// The names of the files that ran, in order.
#[track_caller]
pub(super) fn calls(repo: &Repo, script: &str) -> String {
    repo.sh(&format!(": >../calls; {script} || true; sort ../calls | tr -d '\\n' >../sorted")).exits(0);
    repo.0.read("sorted")
}

const EACH: &str = "didrun each 'test/*.sh' --once --tap -j2";

#[test]
fn each_file_is_skipped_on_its_own_pass() {
    let (repo, each) = (with_suite(), format!("{EACH} -- sh"));
    assert_eq!(calls(&repo, &format!("put ../b broken; {each}")), "abc");
    assert_eq!(calls(&repo, &format!("put ../b mended; {each}")), "b");
    assert_eq!(calls(&repo, &each), "");
    assert_eq!(calls(&repo, &format!("{EACH} --force -- sh")), "abc");
    assert_eq!(calls(&repo, &format!("put code.txt; {each}")), "abc");
    repo.skips("didrun why").prints("sh of test/b.sh would be skipped");
    repo.sh("didrun each 'test/*.sh' --trace --tap -- sh").exits(2).says("add --once");
}

#[test]
fn skipped_files_keep_their_counts_in_the_totals_the_baseline_and_the_report() {
    let repo = with_suite();
    repo.given("didrun each 'test/*.sh' --tap --baseline baseline.json --update-baseline -- sh; commit; git clone -q . ../clone");
    let each = |flags: &str| {
        format!(
            "DIDRUN_BACKEND=../store {EACH} --baseline baseline.json --report-junit report.xml {flags} -- sh"
        )
    };
    let ran = repo.sh(&each("--json")).exits(0).json();
    for place in ["repo", "clone"] {
        let skipped = repo.sh(&format!("cd ../{place}; {}", each("--json"))).exits(0).json();
        assert_eq!(
            (&skipped["totals"]["skippedFiles"], &skipped["files"][1]["skipped"]),
            (&3.into(), &true.into())
        );
        assert_eq!(
            [&skipped["totals"]["tests"], &skipped["parts"], &skipped["checks"]],
            [&ran["totals"]["tests"], &ran["parts"], &ran["checks"]]
        );
        let report = repo.0.read(&format!("{place}/report.xml"));
        assert_eq!(report.matches(r#"tests="2""#).count(), 3, "{report}");
    }
    let text = repo.sh(&each(""));
    text.prints("✓ test/a.sh  skipped: this exact code passed")
        .prints("Skipped 3 files")
        .prints("6 tests: 3 passed, 3 skipped");
    repo.sh(&format!("didrun --tests --min 3 -- env {}", each(""))).exits(0);
}

#[test]
fn one_files_report_is_no_input_of_the_others() {
    let repo = with_suite();
    let each = r#"didrun each 'test/*.sh' --once -j1 --tap-file 'out/{/.}.tap' -- sh -c 'mkdir -p out; sh $0 >$1; echo \# $$ >>$1' {} 'out/{/.}.tap'"#;
    assert_eq!(
        [each, each, &format!("rm out/b.tap; {each}"), each].map(|script| calls(&repo, script)),
        ["abc", "", "b", ""]
    );
}
