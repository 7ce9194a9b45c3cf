//! What version 0.2.0 stored still opens. The store holds a pass of `unit`, a skip of it, and a failure of `lint`.

use super::Repo;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/released");
const UNIT: &str = "didrun once unit --scope web --key-env MODE --baseline baseline.json --expect-count '(\\d+) passed' -- sh ../suite";

fn as_it_was_left() -> Repo {
    let repo = Repo::new();
    repo.0.write("repo/web/app.txt", "app\n");
    repo.given(&format!(
        "cp '{FIXTURES}/didrun.yaml' .; mkdir .git/didrun; cp -R '{FIXTURES}/store' .git/didrun/v1"
    ));
    repo.given(
        "didrun --expect-count '(\\d+) passed' --baseline baseline.json --update-baseline -- sh ../suite",
    );
    repo
}

#[test]
fn its_history_is_whole() {
    let history = as_it_was_left().skips("didrun history");
    history
        .prints("lint: 0 passed, 1 failed, 0 skipped")
        .prints("unit: 1 passed, 0 failed, 1 skipped")
        .prints("count 12");
}

#[test]
fn why_knows_its_checks_and_what_changed_since_their_passes() {
    let why = as_it_was_left().given("put web/app.txt").skips("MODE=a didrun why");
    why.prints("lint would run")
        .prints("unit would run")
        .prints("changed  web/app.txt")
        .prints("changed  didrun, which now");
    assert!(!why.stdout.contains("the evidence") && !why.stdout.contains("$MODE"), "{}", why.stdout);
}

#[test]
fn its_pass_costs_one_run_and_its_configuration_still_applies() {
    let (repo, unit) = (as_it_was_left(), format!("MODE=a {UNIT}"));
    repo.passes(&unit).given("put lib/util.txt; put web/logo.png").skips(&unit).says("in scope web");
    repo.skips("didrun history").prints("unit: 2 passed, 0 failed, 3 skipped");
}
