//! `--baseline`. The parts here are the suites of a JUnit report.

use crate::each::{PASSING, each, with_files};
use crate::support::{Ran, Scratch};

fn tap(tests: u32) -> String {
    format!("echo 1..{tests}; seq {tests} | sed 's/^/ok /'")
}

/// Runs `didrun FLAGS` after `variables`, on suites written as `name=passed` or `name=passed+skipped`.
fn suites(scratch: &Scratch, variables: &str, flags: &str, parts: &str) -> Ran {
    let suite = |part: &str| {
        let (name, counts) = part.split_once('=').unwrap();
        let (passed, skipped) = counts.split_once('+').unwrap_or((counts, "0"));
        let cases = |count: &str, body| {
            format!(r#"<testcase name="t" classname="{name}">{body}</testcase>"#)
                .repeat(count.parse().unwrap())
        };
        format!(
            r#"<testsuite name="{name}">{}{}</testsuite>"#,
            cases(passed, ""),
            cases(skipped, "<skipped/>")
        )
    };
    scratch.write(
        "next",
        format!("<testsuites>{}</testsuites>", String::from_iter(parts.split(' ').map(suite))),
    );
    scratch.sh(&format!("{variables} didrun --junit r.xml --baseline b.json {flags} -- cp next r.xml"))
}

#[test]
fn a_baseline_catches_erosion() {
    let scratch = Scratch::new();
    let with = |more: &[&str], script: &str| {
        scratch.run(&[&["--tap", "--baseline", "b.json"], more].concat(), script)
    };
    with(&[], "touch spawned").exits(2).says("does not exist").says("--update-baseline");
    assert!(!scratch.path("spawned").exists());
    with(&["--update-baseline"], &tap(400)).exits(0);
    let written = "{\n  \"version\": 1,\n  \"count\": 400\n}\n";
    assert_eq!(scratch.read("b.json"), written);
    with(&[], &tap(399))
        .exits(3)
        .says("399 against a baseline of 400")
        .says("DIDRUN_BASELINE=update")
        .says("DIDRUN_BASELINE=off");
    with(&[], &tap(401)).exits(0).says("To raise it");
    with(&["--tolerance", "10%"], &tap(360)).exits(0).says("360 against a baseline of 400");
    with(&["--tolerance", "10"], &tap(359)).exits(3).says("needed 360");
    with(&["--tolerance", "100"], &tap(400)).exits(2);
    with(&["--update-baseline"], &format!("{}; false", tap(9))).exits(1).says("was not updated");
    with(&["--update-baseline"], "echo 1..0").exits(3);
    assert_eq!(scratch.read("b.json"), written);
    with(&["--update-baseline"], &tap(9)).exits(0).says("is now 9. It was 400.");
}

#[test]
fn a_part_that_shrank_or_vanished_is_named() {
    let scratch = Scratch::new();
    suites(&scratch, "", "--update-baseline", "text=26 cart=34 money=1").exits(0);
    let written = "{\n  \"version\": 2,\n  \"parts\": {\n    \"cart\": 34,\n\n    \"money\": 1,\n\n    \"text\": 26\n  }\n}\n";
    assert_eq!(scratch.read("b.json"), written);
    suites(&scratch, "", "", "money=1 cart=34 text=26").exits(0);
    suites(&scratch, "", "", "cart=34 money=99").exits(3).says("text: 26 tests, now none");
    suites(&scratch, "", "", "cart=2+32 money=99 text=26")
        .exits(3)
        .says("cart: 34 executed, now 2 (32 skipped)");
    suites(&scratch, "", "", "cart=34 money=1 words=26").exits(0).says("text → words");
    suites(&scratch, "", "", "all=70").exits(0).says("so the total decided");
    suites(&scratch, "", "", "all=60").exits(3).says("60 against a baseline of 61");
    suites(&scratch, "", "--update-baseline", "cart=30 money=99")
        .exits(0)
        .says("cart: 34 executed, now 30\n    text: 26 tests, now none");
}

#[test]
fn changes_to_neighbouring_parts_merge() {
    let scratch = Scratch::new();
    for (name, parts) in [("base", "a=1 b=1 c=1"), ("ours", "a=2 b=1 c=1"), ("theirs", "a=1 b=3 c=1")] {
        suites(&scratch, "", "--update-baseline", parts).exits(0);
        scratch.write(name, scratch.read("b.json"));
    }
    scratch.sh("git merge-file -p ours base theirs >b.json").exits(0);
    suites(&scratch, "", "", "a=2 b=3 c=1").exits(0).says("6 against a baseline of 6");
}

#[test]
fn a_variable_updates_or_leaves_out_the_baseline() {
    let scratch = Scratch::new();
    suites(&scratch, "DIDRUN_BASELINE=update CI=true", "", "a=5").exits(2).says("refused where CI is set");
    suites(&scratch, "DIDRUN_BASELINE=updtae", "", "a=5").exits(2).says("must be update or off");
    assert!(!scratch.path("b.json").exists());
    suites(&scratch, "DIDRUN_BASELINE=update", "-q", "a=5").exits(0).says("is now 5");
    suites(&scratch, "DIDRUN_BASELINE=off", "--update-baseline", "a=1").exits(0).says("was left out");
    suites(&scratch, "DIDRUN_BASELINE=", "", "a=1").exits(3);
    suites(&scratch, "CI=true", "--update-baseline", "a=1").exits(0);
}

#[test]
fn under_each_every_file_is_a_part() {
    let scratch = with_files(&[("a.sh", PASSING), ("b.sh", &tap(2))]);
    each(&scratch, &["*.sh", "--tap", "--baseline", "b.json", "--update-baseline"]).exits(0);
    scratch.write("b.sh", tap(9));
    each(&scratch, &["b.sh", "--tap", "--baseline", "b.json"]).exits(3).prints("a.sh: 1 test, now none");
    scratch.write("z.t", tap(9));
    each(&scratch, &["z.t", "--tap", "--baseline", "b.json"]).exits(3).prints("DID NOT RUN");
    let session = each(&scratch, &["*.sh", "--tap", "--json"]).json();
    assert_eq!(
        [&session["parts"][1]["name"], &session["parts"][1]["passed"]].map(ToString::to_string),
        ["\"b.sh\"", "9"]
    );
}

#[test]
fn a_released_baseline_still_holds_the_total() {
    let scratch = Scratch::new();
    scratch.write("b.json", include_str!("../fixtures/released/baseline.json"));
    suites(&scratch, "", "", "a=399 b=1").exits(0);
    suites(&scratch, "", "", "a=399").exits(3).says("399 against a baseline of 400");
    suites(&scratch, "", "--update-baseline", "a=399").exits(0).says("It was 400.");
}

#[test]
fn a_baseline_holds_a_count_too_and_is_read_as_people_save_it() {
    let scratch = Scratch::new();
    let flags = ["--expect-count", r"(\d+) files", "--baseline", "b.json"];
    let text = "\u{feff}{\r\n\"version\": 1, \"note\": \"ours\", \"count\": 20}\r\n";
    for saved in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        scratch.write("b.json", saved).run(&flags, "echo 20 files").exits(0);
        scratch.run(&flags, "echo 19 files").exits(3);
    }
    for bad in [
        "",
        "<<<<<<< HEAD",
        r#"{"version": 1}"#,
        r#"{"version": 1, "count": -1}"#,
        r#"{"version": 0, "count": 1}"#,
        r#"{"version": 2, "parts": {}}"#,
    ] {
        scratch.write("b.json", bad).run(&flags, "echo 20 files").exits(2).says("--update-baseline");
    }
    scratch.write("b.json", r#"{"version": 3}"#).run(&flags, "echo 20 files").exits(2).says("upgrade didrun");
    scratch.run(&["--expect", "a", "--baseline", "b.json"], "echo a").exits(2).says("needs one number");
}

#[test]
fn an_update_replaces_a_baseline_or_an_empty_file_and_nothing_else() {
    let scratch = Scratch::new();
    let flags = ["--tap", "--baseline", "b.json", "--update-baseline"];
    let conflict =
        "{\n\"version\": 1,\n<<<<<<< HEAD\n\"count\": 1\n=======\n\"count\": 4\n>>>>>>> theirs\n}\n";
    scratch.write("b.json", conflict).run(&flags[..3], &tap(2)).exits(2).says("merge conflict");
    for replaceable in ["", "\n", conflict] {
        scratch.write("b.json", replaceable).run(&flags, &tap(2)).exits(0).says("is now 2");
    }
    for other in [
        "API_KEY=abc\n",
        "[1, 2]",
        r#"{"count": 2, "results": []}"#,
        r#"{"version": 1, "count": 2, "results": []}"#,
        r#"{"name": "shop", "version": "1.0.0"}"#,
        "<<<<<<< HEAD\n\"count\": 3\nNotes that nobody wants to lose.\n",
    ] {
        scratch.write("b.json", other).run(&flags, &tap(2)).exits(2).says("some other file");
        assert_eq!(scratch.read("b.json"), other);
    }
    scratch.sh("rm b.json; mkdir b.json").exits(0);
    scratch.run(&flags, &tap(2)).exits(2).says("cannot be read");
}

#[test]
fn a_report_has_only_the_notes_that_apply() {
    let scratch = Scratch::new();
    let has_none = |ran: &Ran, words: &[&str]| {
        assert!(!words.iter().any(|word| ran.exits(0).stderr.contains(word)), "{}", ran.stderr);
    };
    suites(&scratch, "", "--update-baseline", "a=10 b=5 idle=0+2").exits(0);
    assert!(!scratch.read("b.json").contains("idle"));
    let same = suites(&scratch, "", "", "a=10 b=5");
    has_none(same.says("the count keeps up with b.json"), &["tolerance", "decided", "To raise it"]);
    suites(&scratch, "", "--tolerance 10", "a=10 b=5").says("(needed 14, with 10% tolerance)");
    has_none(&suites(&scratch, "", "--update-baseline", "a=11 b=5"), &["lowered"]);
    scratch.write("b.json", r#"{"version": 2, "parts": {"a": 11, "gone": 0}}"#);
    suites(&scratch, "", "", "a=11").exits(0);
}

#[test]
fn a_baseline_that_is_no_small_file_is_refused() {
    let scratch = Scratch::new();
    scratch.sh("mkfifo b.json").exits(0);
    suites(&scratch, "", "", "a=1").exits(2).says("not a regular file");
    std::fs::remove_file(scratch.path("b.json")).unwrap();
    std::fs::File::create(scratch.path("b.json")).unwrap().set_len(65 << 20).unwrap();
    suites(&scratch, "", "", "a=1").exits(2).says("over 64 MiB");
}

#[test]
fn under_each_the_total_is_the_sum_of_the_files() {
    let scratch = with_files(&[("a.sh", &tap(3)), ("b.sh", &tap(2))]);
    scratch.write("b.json", r#"{"version": 1, "count": 5}"#);
    each(&scratch, &["*.sh", "--tap", "--baseline", "b.json"]).exits(0).prints("5 against a baseline of 5");
}
