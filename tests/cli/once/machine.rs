//! The user's settings, which stand in here for the system's packages too.

use super::Repo;

#[test]
fn this_clones_pass_holds_only_while_the_users_settings_stay() {
    let (repo, check) = (Repo::new(), "DIDRUN_BACKEND=../store check");
    repo.passes(check).given("put ../.rspec --dry-run");
    repo.runs(check).says("this exact code passed, but this machine has changed since (").says(".rspec)");
    repo.skips(check);
    repo.skips(&format!("HOME=/nowhere {check}"));
    let failed = repo.runs(&format!("rm ../.rspec; STATUS=1 {check}"));
    assert!(!failed.exits(1).stderr.contains("flaky"));
}

#[test]
fn another_machines_pass_counts_whatever_its_settings_were() {
    let (repo, check) = (Repo::new(), "DIDRUN_BACKEND=../store check");
    repo.passes(check).skips(&format!("put ../.npmrc; git clone -q . ../clone; cd ../clone; {check}"));
}
