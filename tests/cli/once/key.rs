//! What, beside the files, tells one check from another.

use super::Repo;

#[test]
fn each_part_of_the_key_makes_another_check() {
    let repo = Repo::new();
    for variant in [
        "check",
        "check other-name",
        "ARGS='a b' check",
        "ARGS=ab check",
        r#"ARGS=$(printf '\376') check"#,
        r#"ARGS=$(printf '\377') check"#,
        "cd lib; check",
        "check --min 2",
        "check --reject oops",
        "check --expect-failure oops",
        "check --timeout 100",
        "check --key-env MODE",
        "MODE= check --key-env MODE",
        "MODE=a check --key-env MODE",
        "MODE=b check --key-env MODE",
    ] {
        repo.passes(variant);
    }
    repo.runs("check --min 400").exits(3);
    repo.skips("MODE=c check --kill-after 5");
}

#[test]
fn the_name_is_the_scripts_or_else_the_programs() {
    let repo = Repo::new();
    repo.runs("npm_lifecycle_event=test:unit check").says("[didrun] test-unit running");
    repo.skips("check test-unit");
    repo.runs("npm_lifecycle_event=npx check").says("[didrun] sh running");
}

#[test]
fn the_baseline_counts_even_when_ignored_and_updating_it_always_runs() {
    let repo = Repo::new();
    repo.given("echo baseline.json >.gitignore");
    repo.never_skips("check --baseline baseline.json --update-baseline", "updating the baseline");
    repo.passes("check --baseline baseline.json");
    repo.given("COUNT=400 check --baseline baseline.json --update-baseline");
    repo.runs("check --baseline baseline.json").exits(3);
    repo.sh("rm baseline.json; check --baseline baseline.json").exits(2).says("does not exist");
}

#[test]
fn mistakes_are_refused_before_anything_runs() {
    let repo = Repo::new();
    repo.sh("didrun once -- true").exits(2).says("--expect-exit 0,1");
    repo.sh("check Test:Unit").exits(2).says("such as \"test-unit\"");
    repo.sh("check --expect '('").exits(2);
    repo.sh("check --scope a --all-scopes").exits(2).says("not both");
    let with_value = repo.sh("check --key-env TOKEN=secret");
    assert!(!with_value.exits(2).says("TOKEN=").stderr.contains("secret"));
}

#[test]
fn the_index_counts_for_a_check_that_asks_git_about_it() {
    let repo = Repo::new();
    repo.given("put new.txt; put hook.sh 'git diff --cached --check'").passes("check");
    repo.passes("ARGS=--staged check").passes("ARGS=hook.sh check");
    repo.given("git add new.txt").skips("check").exits(0);
    repo.passes("ARGS=--staged check").passes("ARGS=hook.sh check");
}
