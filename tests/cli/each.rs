//! `didrun each`. The files are shell scripts that print TAP.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{DIDRUN, Ran, Running, Scratch, is_alive};
use crate::terminal::Terminal;

pub const PASSING: &str = "echo 1..1; echo ok 1 - adds";
pub const FAILING: &str = "echo 1..1; echo not ok 1 - adds; exit 1";

pub fn with_files(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (name, script) in files {
        scratch.write(name, script);
    }
    scratch
}

pub fn each(scratch: &Scratch, arguments: &[&str]) -> Ran {
    scratch.didrun(&[&["each"], arguments, &["--", "sh"]].concat())
}

fn column(session: &Value, field: &str) -> Value {
    session["files"].as_array().unwrap().iter().map(|file| file[field].clone()).collect()
}

fn found(scratch: &Scratch, arguments: &[&str]) -> Value {
    let command = [&["each", "--json", "--expect-exit", "0"], arguments, &["--", "true"]].concat();
    column(&scratch.didrun(&command).json(), "file")
}

#[test]
fn every_outcome_has_its_exit_code() {
    let outcomes = [
        (PASSING, "passed", None, 0),
        ("echo 1..1; echo not ok 1 expected; exit 1", "failed", None, 1),
        ("echo 1..1; echo not ok 1 expected", "failed", None, 1),
        (FAILING, "failed-wrongly", None, 4),
        ("echo 1..0", "did-not-run", None, 3),
        ("echo 1..0; exit 5", "did-not-run", None, 3),
        ("echo 1..1; echo ok 1; sleep 600", "timeout", None, 2),
        ("echo prose", "protocol-failure", None, 2),
        ("echo 1..2; echo not ok 1 expected; exit 1", "protocol-failure", None, 2),
        ("echo 1..1; echo ok 1; exit 1", "infrastructure-failure", Some("crash"), 2),
        ("kill -KILL $$", "infrastructure-failure", Some("crash"), 2),
    ];
    for (script, outcome, stage, code) in outcomes {
        let flags = ["a.sh", "--tap", "--json", "--timeout", "2", "--expect-failure", "expected"];
        let session = each(&with_files(&[("a.sh", script)]), &flags).exits(code).json();
        assert_eq!([&session["outcome"], &session["files"][0]["outcome"]], [outcome; 2], "{script}");
        assert_eq!(session["files"][0]["stage"].as_str(), stage);
    }
    let unspawned = with_files(&[("a.sh", "")]).didrun(&["each", "a.sh", "--tap", "--", "no-such-program"]);
    unspawned.exits(2).says("INFRASTRUCTURE FAILURE [spawn] cannot run 'no-such-program'");
}

#[test]
fn the_session_exits_with_the_worst() {
    let scratch = with_files(&[
        ("0.sh", PASSING),
        ("1.sh", "echo 1..1; echo not ok 1 expected"),
        ("2.sh", FAILING),
        ("3.sh", "echo 1..0"),
        ("4.sh", ""),
    ]);
    for (last, code) in [0, 1, 4, 3, 2].into_iter().enumerate() {
        each(&scratch, &[&format!("[0-{last}].sh"), "--tap", "--expect-failure", "expected"]).exits(code);
    }
}

#[test]
fn the_report_is_a_tree_with_logs_and_totals() {
    let cart = r"cat <<END
TAP version 14
# Subtest: Cart
    ok 1 - starts empty
    not ok 2 - discounts
      ---
      message: expected 450
      location: cart.sh:24:28
      ...
    not ok 3 - refunds # TODO
    ok 4 - flaky # SKIP
    1..4
not ok 1 - Cart
chatter
1..1
END
echo aside >&2; exit 1";
    let ran = each(&with_files(&[("cart.sh", cart), ("money.sh", PASSING)]), &["*.sh", "--tap", "-j", "2"]);
    ran.exits(1).prints("/sh on 2 files, 2 jobs\n").prints("✓ money.sh  ").prints("\n  ✓ adds\n");
    ran.prints("\n2 files: 1 passed, 1 failed\n5 tests: 2 passed, 1 failed, 1 todo, 1 skipped\n");
    ran.says("✗ cart.sh (test failure)").says(
        "\n  Cart\n    ✓ starts empty\n    ✗ discounts  — expected 450\n      at cart.sh:24:28\n    ✎ refunds\n    \
         ○ flaky\n  [user logs]\n    chatter\n    aside\n",
    );
    assert!(!ran.stdout.contains("cart") && !ran.stderr.contains("money") && !ran.stderr.contains('\r'));
}

#[test]
fn a_protocol_failure_shows_the_raw_output() {
    let ran = each(&with_files(&[("a.sh", "echo 1..2; echo ok 1; printf oops >&2")]), &["a.sh", "--tap"]);
    ran.says("PROTOCOL FAILURE").says("--- raw stdout ---\n1..2\nok 1\n--- raw stderr ---\noops\n");
}

#[test]
fn order_is_sorted_whatever_finishes_first_and_nothing_waiting_is_lost() {
    let scratch = with_files(&[("a.sh", "until [ -e z.done ]; do sleep 0.01; done; echo done")]);
    for name in 'b'..='z' {
        scratch.write(
            &format!("{name}.sh"),
            format!("yes {name} | head -c 300000; echo done; touch {name}.done"),
        );
    }
    let session = each(&scratch, &["*.sh", "--expect", "done", "--json", "-j2"]).exits(0).json();
    assert_eq!(column(&session, "file"), Value::from_iter(('a'..='z').map(|name| format!("{name}.sh"))));
    assert_eq!(session["files"][24]["stdout"], "y\n".repeat(150_000) + "done\n");
}

#[test]
fn a_name_is_always_one_harmless_argument() {
    let scratch = with_files(&[("-x", ""), ("a b'c $(d)", ""), ("e/{}.f.g", "")]);
    let arguments = ["{}", "{.}", "{/}", "{//}", "{/.}", "--in={}", "{{}}", "{a}}"];
    let command =
        [&["each", "**", "--json", "--expect", ".", "--", "printf", "%s|"], &arguments[..]].concat();
    let printed = json!([
        "./-x|./-x|./-x|.|./-x|--in=-x|{}|{a}}|",
        "a b'c $(d)|a b'c $(d)|a b'c $(d)|.|a b'c $(d)|--in=a b'c $(d)|{}|{a}}|",
        "e/{}.f.g|e/{}.f|{}.f.g|e|{}.f|--in=e/{}.f.g|{}|{a}}|",
    ]);
    assert_eq!(column(&scratch.didrun(&command).json(), "stdout"), printed);
    scratch.executable("own", "echo ran").didrun(&["each", "own", "--expect", "ran", "--", "{}"]).exits(0);
}

#[test]
fn wildcards_keep_out_of_what_is_not_the_projects_own() {
    let names = ["a.t", ".b.t", "x/c.t", "built/d.t", "x/node_modules/e.t", "node_modules/f.t"];
    let scratch = with_files(&names.map(|name| (name, "")));
    scratch.write(".gitignore", "built/\n").sh("git init -q .").exits(0);
    assert_eq!(found(&scratch, &["**/*.t"]), json!([".b.t", "a.t", "x/c.t"]));
    assert_eq!(found(&scratch, &["*/"]), json!(["x"]));
    assert_eq!(found(&scratch, &["*.t", "./a.t", "--exclude", ".*"]), json!(["a.t"]));
    assert_eq!(found(&scratch, &["**/*.t", "--exclude", "x"]), json!([".b.t", "a.t"]));
    assert_eq!(found(&scratch, &["built/d.t", "node_modules/*.t"]), json!(["built/d.t", "node_modules/f.t"]));
}

#[test]
fn no_files_or_one_dead_glob_is_exit_2() {
    let scratch = with_files(&[("a.sh", PASSING)]);
    each(&scratch, &["*.none", "--tap"]).exits(2).says("[discover] '*.none' matches no file");
    each(&scratch, &["*.sh", "typo.sh", "--tap"]).exits(2).says("'typo.sh' matches no file").prints("✓ a.sh");
    each(&scratch, &["*.sh", "--exclude", "a.*", "--tap"]).exits(2).says("excluded");
    each(&scratch, &["*.sh"]).exits(2).says("at least one evidence");
    each(&scratch, &["*.sh", "--tap", "-j0"]).exits(2);
}

#[test]
fn report_paths_take_placeholders_and_are_never_shared() {
    let report = r#"echo '<testsuite><testcase name="t"/></testsuite>' >"$0.xml""#;
    let scratch = with_files(&[("a/[x].sh", report), ("b/[x].sh", report)]);
    each(&scratch, &["*/*.sh", "--junit", "{}.xml", "-j2"]).exits(0).prints("2 tests: 2 passed");
    each(&scratch, &["*/*.sh", "--junit", "all.xml", "-j2"]).exits(2).says("would share all.xml");
    each(&scratch, &["*/*.sh", "--wrote", "{/}.xml", "-j2"]).exits(2).says("would share");
    each(&scratch, &["*/*.sh", "--junit", "*/*.xml", "-j1"]).exits(0).prints("2 tests: 2 passed");
}

#[test]
fn the_file_is_still_appended_when_a_placeholder_only_names_the_report() {
    let scratch = with_files(&[("a.t", "")]);
    let cases: [(&[&str], &str); 11] = [
        (
            &["--log-file", "logs/{/.}.txt", "--x={.}.xml,verbose"],
            "--log-file logs/a.txt --x=a.xml,verbose a.t\n",
        ),
        (&["junit;Path={.}.xml;Verbose=1"], "junit;Path=a.xml;Verbose=1 a.t\n"),
        (&["--no-cache", "{/.}"], "--no-cache a\n"),
        (&["--out={.}.xml", "built/{.}.js"], "--out=a.xml built/a.js\n"),
        (&["--out=./x/../{/.}.xml"], "--out=./x/../a.xml a.t\n"),
        (&["--format", "junit:{.}.xml"], "--format junit:a.xml a.t\n"),
        (&["-o{.}.xml"], "-oa.xml a.t\n"),
        (&["--out={.}.xml"], "--out=a.xml a.t\n"),
        (&["--out", "{.}.xml"], "--out a.xml a.t\n"),
        (&["--out={.}.xml", "--in={}"], "--out=a.xml --in=a.t\n"),
        (&["{.}.xml"], "a.xml a.t\n"),
    ];
    for (arguments, printed) in cases {
        let command = [&["each", "a.t", "--json", "--junit", "{.}.xml", "--", "echo"], arguments].concat();
        assert_eq!(scratch.didrun(&command).json()["files"][0]["stdout"], printed);
    }
}

#[test]
fn fail_fast_lists_what_it_kept_from_running() {
    let scratch = with_files(&[("a.sh", PASSING), ("b.sh", FAILING), ("c.sh", "touch ran")]);
    let session = each(&scratch, &["*.sh", "--tap", "--fail-fast", "-j1", "--json"]).exits(1).json();
    assert_eq!(column(&session, "outcome"), json!(["passed", "failed", "not-started"]));
    assert_eq!(session["totals"]["files"], json!({ "passed": 1, "failed": 1, "not-started": 1 }));
    assert!(!scratch.path("ran").exists());
}

#[test]
fn an_interrupt_stops_every_job() {
    let script = "trap 'exit 0' INT; echo 1..1; echo ok 1; sleep 600 & echo $! >$0.pid; wait";
    let scratch = with_files(&[("a.sh", script), ("b.sh", script), ("c.sh", script)]);
    let running =
        Running::start(scratch.program(DIDRUN).args(["each", "*.sh", "--tap", "-j2", "--json", "--", "sh"]));
    let pids = ["a.sh.pid", "b.sh.pid"].map(|name| scratch.pid(name));
    running.signal(Signal::SIGINT);
    let ran = running.finish();
    assert_eq!(column(&ran.json(), "outcome"), json!(["interrupted", "interrupted", "not-started"]));
    assert!(ran.signal == Some(2) && !pids.into_iter().any(is_alive));
}

#[test]
fn a_baseline_holds_the_sum() {
    let scratch = with_files(&[("a.sh", PASSING), ("b.sh", PASSING)]);
    each(&scratch, &["*.sh", "--tap", "--baseline", "base", "--update-baseline"]).exits(0).prints("is now 2");
    each(&scratch, &["a.sh", "--tap", "--baseline", "base", "--report-junit", "r.xml"])
        .exits(3)
        .prints("1 against");
    assert!(scratch.read("r.xml").contains(r#"<error type="did-not-run""#));
}

#[test]
fn in_a_terminal_there_is_a_bar_and_no_prompt() {
    let mut terminal = Terminal::open();
    terminal.scratch.write("a.sh", "read word || read word </dev/tty || echo unasked");
    let shown = terminal.output_of("didrun each a.sh --expect unasked -- sh");
    assert!(shown.contains("░ 0/1") && shown.contains("1 file: 1 passed"), "{shown}");
}

#[test]
fn a_tracked_file_runs_although_it_matches_gitignore() {
    let scratch = with_files(&["t/a.t", "t/build/b.t", "t/c.gen.t"].map(|name| (name, "")));
    scratch.sh("git init -q . && git add . && touch t/build/untracked.t").exits(0);
    scratch.write(".gitignore", "build\n*.gen.t\n");
    assert_eq!(found(&scratch, &["t/**/*.t"]), json!(["t/a.t", "t/build/b.t", "t/c.gen.t"]));
    scratch.write(".git/index", "damaged");
    each(&scratch, &["t/**/*.t", "--tap"]).exits(2).says("git cannot say whether it is tracked");
}

#[test]
fn a_broken_link_is_an_outcome() {
    let scratch = with_files(&[("a.sh", PASSING)]);
    scratch.sh("ln -s gone b.sh; ln -s c.sh c.sh").exits(0);
    each(&scratch, &["*.sh", "--tap"]).exits(2).says("b.sh is a link to nothing").prints("3 files: 1 passed");
}

#[test]
fn a_glob_that_matches_directories_means_their_files() {
    let scratch = with_files(&["p/a/test/x.t", "p/b/test/deep/y.t", "p/b/z.t"].map(|name| (name, "")));
    assert_eq!(found(&scratch, &["p/*/test"]), json!(["p/a/test/x.t", "p/b/test/deep/y.t"]));
    assert_eq!(found(&scratch, &["p/b/*"]), json!(["p/b/test/deep/y.t", "p/b/z.t"]));
}

#[test]
fn a_job_is_never_credited_with_the_report_of_another() {
    let writes =
        r#"touch began; echo '<testsuite><testcase name="t"/></testsuite>' >cart-api.xml; touch done"#;
    let waits = "until [ -e done ]; do sleep 0.01; done";
    let scratch = with_files(&[("cart.sh", waits), ("cart-api.sh", &format!("sleep 0.3; {writes}"))]);
    let session = each(&scratch, &["*.sh", "--junit", "{/.}*.xml", "-j2", "--json"]).exits(2).json();
    assert_eq!(column(&session, "outcome"), json!(["passed", "protocol-failure"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_timeout_ends_the_daemons_of_that_job_alone() {
    let daemon = r#"(env -i setsid sh -c 'echo $$ >"$0.pid"; exec sleep 600' "$0" >/dev/null 2>&1 &)"#;
    let started = r#"until [ -s "$0.pid" ]; do sleep 0.01; done; echo started"#;
    let scratch = with_files(&[
        ("hangs.sh", &format!("{daemon}; {started}; sleep 600")),
        ("ends.sh", &format!("{daemon}; {started}")),
    ]);
    each(&scratch, &["*.sh", "--expect", "started", "--timeout", "2", "-j2"]).exits(2);
    let [stopped, spared] = ["hangs.sh.pid", "ends.sh.pid"].map(|name| scratch.pid(name));
    let alive = [stopped, spared].map(is_alive);
    let _ = nix::sys::signal::kill(spared, Signal::SIGKILL);
    assert_eq!(alive, [false, true]);
}

#[test]
#[ignore = "it needs leave to make namespaces, so .ci/run asks for it"]
fn as_process_one_it_reaps_orphans() {
    let zombies = "grep -qs '^State:.Z' /proc/[0-9]*/status";
    let script =
        format!("for n in $(seq 50); do (true &); done; while {zombies}; do sleep 0.01; done; echo reaped");
    let line = "unshare -rpf --mount-proc didrun each a.sh --expect reaped --timeout 20 -- sh";
    with_files(&[("a.sh", &script)]).sh(line).exits(0);
}

#[test]
fn more_tests_than_are_held_in_memory_are_all_named_in_every_report() {
    let scratch = Scratch::new();
    let points: String = (1..=20_000).map(|number| format!("    ok {number} - item {number}\n")).collect();
    scratch.write("b.t", format!("# Subtest: cart\n{points}    1..20000\nok 1 - cart\n1..1\n"));
    let each = ["each", "*.t", "--tap", "--report-junit", "report.xml"];
    let printed = scratch.didrun(&[&each[..], &["--", "cat"]].concat());
    let names = printed.exits(0).stdout.lines().filter_map(|line| line.strip_prefix("    ✓ item "));
    assert!(names.eq((1..=20_000).map(|number| number.to_string())));
    assert_eq!(scratch.read("report.xml").matches("name=\"cart &gt; item ").count(), 20_000);
    let json = scratch.didrun(&[&each[..], &["--json", "--", "cat"]].concat());
    assert_eq!(json.exits(0).stdout.matches(r#""suites":["cart"]"#).count(), 20_000);
}
