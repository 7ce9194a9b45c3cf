//! Evidence that everything ran, with no baseline: `--mentions`, `--wrote-each`, `--max-skipped` and their like.

use serde_json::json;

use crate::each::{each, with_files};
use crate::support::{Scratch, run};

#[test]
fn every_matching_file_must_be_named() {
    let names = [
        "src/a.ts",
        "src/b.ts",
        "src/lib/1.ts",
        "src/lib/2.ts",
        "src/lib/x/3.ts",
        "src/lib/x/4.ts",
        "src/gen/c.ts",
    ];
    let scratch = with_files(&names.map(|name| (name, "")));
    scratch.write(".gitignore", "gen\n").write("src/node_modules/d.ts", "");
    let flags = ["--mentions", "src/**/*.ts"];
    scratch.run(&flags, "echo $PWD/src/?.ts; ls src/lib/*.ts src/lib/x/* >&2").exits(0).says("named 6 files");
    scratch
        .run(&flags, "echo src/a.ts old/src/b.ts")
        .exits(3)
        .says("named 1 of 6; never named: src/b.ts, src/lib/ (4 files)\n");
    scratch
        .run(&["--mentions", "src", "--mentions", "!src/lib", "--mentions", "!**/b.*"], "echo src/a.ts")
        .exits(0);
    scratch
        .run(&["--mentions", "src", "--mentions", "lib/*.ts"], "touch ran")
        .exits(2)
        .says("'lib/*.ts' matches no file");
    scratch.run(&["--mentions", "src", "--mentions", "!src"], "touch ran").exits(2).says("is left out");
    scratch.run(&["--mentions", "!src"], "touch ran").exits(2).says("only leaves some out");
    assert!(!scratch.path("ran").exists());
}

#[test]
fn under_each_a_placeholder_says_which_file_must_be_named() {
    let scratch = with_files(&[("[a].sh", "echo $0"), ("b.sh", "echo [a].sh")]);
    each(&scratch, &["*.sh", "--mentions", "{}"]).exits(3).prints("✓ [a].sh").says("never named: b.sh");
    scratch.write("b.c", "");
    each(&scratch, &["*.sh", "--mentions", "{.}.c"]).exits(2).says("[evidence]").prints("2 files: 0 passed");
}

#[test]
fn a_build_must_write_in_every_directory() {
    let scratch = with_files(
        &["p/a/dist/old.js", "p/b/src.js", "p/c/src.js", "p/README", "p/.cache/x"].map(|name| (name, "")),
    );
    let build = |names: &str| {
        format!("for name in {names}; do mkdir -p p/$name/dist; echo $$ >p/$name/dist/new.js; done")
    };
    for glob in ["p/*/dist", "p/*/dist/*.js", "p/*/dist/**/*.js", "p/*/"] {
        scratch.run(&["--wrote-each", glob], &build("b")).exits(3).says("not written for p/a, p/c\n");
        scratch.run(&["--wrote-each", glob], &build("a b c")).exits(0).says("all of 3 matches");
    }
    scratch
        .run(&["--wrote-each", "p/*/dist"], &format!("{}; : >p/b/dist/new.js", build("a c")))
        .exits(0)
        .says("empty for p/b  [weak]");
    scratch
        .run(&["--wrote-each", "p/{a,z}/dist/*.{js,css}"], &build("a"))
        .exits(3)
        .says("not written for p/z/dist");
    scratch.run(&["--wrote-each", "{p/[ab],p/c}/dist"], &build("a b c")).exits(0);
    scratch
        .run(&["--wrote-each", "p/*/dist"], &format!("rm -r p; {}", build("a b")))
        .exits(3)
        .says("not written for p/c\n");
    scratch.run(&["--wrote-each", "none/*/dist"], "true").exits(3).says("matched no directory");
    scratch.run(&["--wrote-each", "p/a/dist"], "true").exits(2).says("has no wildcard");
}

#[test]
fn too_many_skipped_tests_did_not_run() {
    let script = "echo 1..3; echo ok 1; echo 'ok 2 # SKIP'; echo 'not ok 3 # TODO'";
    run(&["--tap", "--max-skipped", "2"], script).exits(0);
    run(&["--tap", "--max-skipped", "1"], script).exits(3).says("2 skipped is more than 1");
    run(&["--expect", "ok", "--max-skipped", "1"], script).exits(2).says("nothing to apply to");
    let scratch = with_files(&[("a.sh", script), ("b.sh", script)]);
    each(&scratch, &["*.sh", "--tap", "--max-skipped", "3"])
        .exits(3)
        .prints("4 skipped is more than 3: 2 in a.sh, 2 in b.sh");
}

#[test]
fn the_matches_themselves_can_be_counted_and_held_to_a_baseline() {
    let scratch = Scratch::new();
    let flags = ["--expect-count", r"\.ts$", "--count-by", "matches", "--baseline", "b.json"];
    let list = |files| format!("seq {files} | sed s/$/.ts/");
    scratch
        .run(&[&flags[..], &["--update-baseline"]].concat(), &list(3))
        .exits(0)
        .says("3 matches (needed 1)");
    scratch.run(&flags, &list(2)).exits(3).says("2 against a baseline of 3");
    scratch.run(&[&flags[..4], &["--min", "4"]].concat(), &list(3)).exits(3);
}

#[test]
fn a_pattern_with_named_groups_is_test_evidence() {
    let all = r"(?<passed>\d+) good, (?<failed>\d+) bad(, (?<skipped>\d+) off)?";
    for (pattern, printed, code, counts) in [
        (all, "1,200 good, 0 bad, 3 off\n4 good, 0 bad", 0, [1204, 0, 3]),
        (all, "4 good, 1 bad", 1, [4, 1, 0]),
        (all, "0 good, 0 bad, 3 off", 3, [0, 0, 3]),
        (r"ran (?P<total>\d+)(?!%)|(?P<failed>\d+) bad", "ran 9\n2 bad", 1, [7, 2, 0]),
        (r"(?<passed>\d+)/(?<total>\d+)", "3/5", 1, [3, 2, 0]),
    ] {
        let result =
            run(&["--json", "--tests-pattern", pattern], &format!("echo '{printed}'")).exits(code).json();
        let [passed, failed, skipped] = counts;
        assert_eq!(
            result["tests"],
            json!({ "runner": "pattern", "passed": passed, "failed": failed, "skipped": skipped })
        );
    }
    run(&["--tests-pattern", r"(?<passed>\d+) good, (?<failed>\w+) bad"], "echo 4 good, some bad")
        .exits(3)
        .says("no number");
    run(&["--tests-pattern", r"(?<passed>\d+), (?<fail>\d+)"], "echo 1, 6")
        .exits(2)
        .says("a group named fail");
    run(&["--tests-pattern", r"(?<passed>\d+)", "--max-skipped=0"], "echo 1")
        .exits(2)
        .says("group named skipped");
    run(&["--tests-pattern", r"(\d+) good"], "true").exits(2).says("needs a group named passed or total");
}

#[test]
fn a_report_dated_before_the_run_is_a_replay() {
    let scratch = Scratch::new();
    scratch
        .write("cached", r#"<testsuite timestamp="2020-01-01T10:00:00Z"><testcase name="a"/></testsuite>"#);
    scratch
        .run(&["--junit", "r.xml"], "cp cached r.xml")
        .exits(0)
        .says("replayed from a cache: r.xml  [weak]");
}

#[test]
fn a_part_is_never_named_by_an_absolute_path() {
    let case = |file: &str| format!(r#"<testcase name="t" file="{file}"/>"#);
    let report = format!("<testsuite>{}{}</testsuite>", case("$PWD/test/a.js"), case("/in/container/b.js"));
    let result =
        run(&["--json", "--junit", "r.xml"], &format!("cat >r.xml <<END\n{report}\nEND")).exits(0).json();
    assert_eq!([&result["parts"][0]["name"], &result["parts"][1]["name"]], ["b.js", "test/a.js"]);
}
