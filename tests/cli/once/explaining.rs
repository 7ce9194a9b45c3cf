//! `why` and `history`.

use super::Repo;

#[test]
fn why_names_the_files_that_differ_from_the_last_pass() {
    let repo = Repo::new();
    repo.skips("didrun why unit").prints("No check called unit has run here yet");
    repo.passes("check unit").skips("didrun why").prints("unit would be skipped: this exact code passed");
    repo.given("chmod +x code.txt; rm lib/util.txt; echo a >new");
    let why = repo.skips("didrun why unit");
    why.prints("unit would run").prints("  changed  code.txt\n  removed  lib/util.txt\n  added    new\n");
    let json = repo.skips("cd lib; didrun why --json").json();
    assert_eq!(
        (&json[0]["wouldSkip"], &json[0]["difference"]["files"][2]["change"]),
        (&false.into(), &"added".into())
    );
    repo.runs("check unit").says("(changed: code.txt, lib/util.txt, new)");
}

#[test]
fn why_shows_other_arguments_and_evidence_and_names_a_variable_without_its_value() {
    let repo = Repo::new();
    repo.passes("MODE=secret check --key-env MODE");
    let asked = repo.skips("SUBCOMMAND=why MODE=secret2 ARGS=--only check --key-env MODE --min 400");
    asked
        .prints("changed  the arguments")
        .prints("\"--only\"")
        .prints("now  output reports at least 400")
        .prints("changed  $MODE");
    assert!(!asked.stdout.contains("secret"));
    repo.sh("grep -r secret .git/didrun").exits(1);

    repo.runs("check --min 400").exits(3).says("(changed: the evidence, $MODE)");
    repo.skips("didrun why").prints("this exact code did not run just now").prints("changed  the evidence");
    repo.sh("didrun why --tests").exits(2).says("put the command after `--`");
}

#[test]
fn why_answers_for_each_name_in_each_directory() {
    let repo = Repo::new();
    repo.given("check unit; check lint; cd lib; check unit");
    let answers = |script| repo.skips(script).json().as_array().unwrap().len();
    assert_eq!(["didrun why --json", "cd lib; didrun why --json"].map(answers), [2, 1]);
}

#[test]
fn history_counts_results_flaky_checks_and_time_saved() {
    let repo = Repo::new();
    repo.skips("didrun history").prints("No check has run here yet");
    repo.passes("DURING='sleep 0.01' check unit")
        .passes("check lint")
        .runs("STATUS=1 COUNT=9 check unit --force")
        .exits(1);
    let text = repo.skips("didrun history");
    text.prints("lint: 1 passed, 0 failed, 1 skipped of 2 runs")
        .prints("unit: 1 passed, 1 failed, 1 skipped")
        .prints("failed (flaky)");

    let json = repo.skips("didrun history unit --json").json();
    let [unit] = &json["checks"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!((&unit["flaky"], unit["results"][2]["count"].as_f64()), (&true.into(), Some(9.0)));
    assert_eq!(json["savedMs"], unit["results"][0]["durationMs"]);
    assert_ne!(json["savedMs"], 0);
    repo.sh("rm -rf .git; GIT_CEILING_DIRECTORIES=$OUTSIDE didrun history")
        .exits(2)
        .says("not in a git repository");
}

#[test]
fn the_page_charts_each_run_and_keeps_text_as_text() {
    let repo = Repo::new();
    repo.given(
        "mkdir '<script>'; cd '<script>'; check; check; check --force; didrun history --html ../../page.html",
    );
    let page = repo.0.read("page.html");
    assert_eq!((page.matches("<svg").count(), page.matches("<rect").count()), (2, 4));
    assert!(page.contains("sh in &#60;script&#62;") && !page.contains("<script"));
}

#[test]
fn no_control_character_of_a_name_reaches_the_terminal() {
    let repo = Repo::new();
    let script = r#"odd=$(printf 'a\033[2J\302\233\rb'); mkdir "$odd"; cd "$odd"; check; put "$odd"
        SUBCOMMAND=why ARGS=$odd check --key-env "$odd"; DURING="put '$odd'" check; cd ..
        didrun why; didrun history; didrun why "$odd"; check --scope "$odd""#;
    let ran = repo.sh(script);
    let said = ran.exits(0).stdout.clone() + &ran.stderr;
    assert!(said.contains("[2J") && !said.contains(|c: char| c.is_control() && c != '\n'), "{said:?}");
}

#[test]
fn why_looks_for_programs_where_the_package_script_did() {
    let repo = Repo::new();
    repo.0
        .write("repo/.gitignore", "node_modules")
        .write("repo/package.json", r#"{"scripts":{"test":"mytool"}}"#);
    repo.given("put node_modules/.bin/mytool; chmod +x node_modules/.bin/mytool");
    repo.passes(r#"npm_lifecycle_event=test PATH="$PWD/node_modules/.bin:$PATH" check"#);
    repo.skips("didrun why").prints("test would be skipped");
}
