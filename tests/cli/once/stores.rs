//! The local store, and a shared one in a directory.

use std::net::TcpListener;

use super::Repo;

const SHARED: &str = r#"export DIDRUN_BACKEND="$OUTSIDE/store";"#;

fn with_clone() -> Repo {
    let repo = Repo::new();
    repo.given("git clone -q . ../clone");
    repo
}

#[test]
fn a_pass_skips_in_a_fresh_clone_and_a_failure_there_runs_here() {
    let repo = with_clone();
    repo.passes(&format!("{SHARED} check"));
    let skipped = repo.skips(&format!("{SHARED} cd ../clone; check --json")).json();
    assert_eq!(skipped["checks"][0]["name"], r"output reports at least 1 via /(\d+) passed/");
    repo.runs(&format!("{SHARED} cd ../clone; STATUS=1 check --force")).exits(1);
    repo.runs(&format!("{SHARED} check")).says("this exact code failed").says("flaky");
    repo.skips(&format!("{SHARED} cd ../clone; check"));
}

#[test]
fn a_failure_known_only_here_outranks_a_shared_pass() {
    for setting in ["unset DIDRUN_BACKEND;", "DIDRUN_BACKEND_READONLY=1"] {
        let repo = with_clone();
        repo.passes(&format!("{SHARED} cd ../clone; check"));
        repo.runs(&format!("{SHARED} {setting} STATUS=1 check --force")).exits(1);
        repo.skips(&format!("{SHARED} cd ../clone; check"));
        repo.runs(&format!("{SHARED} check")).says("this exact code failed");
    }
}

#[test]
fn a_clone_without_the_outputs_runs() {
    let check = format!("{SHARED} DURING='echo same >report' check --wrote report");
    with_clone().passes(&check).runs(&format!("cd ../clone; {check}")).says("are not here as it left them");
}

#[test]
fn a_store_inside_the_repository_does_not_change_the_key() {
    Repo::new().passes("DIDRUN_BACKEND=. check").notices("echo a >new");
}

#[test]
fn plain_http_is_for_loopback_only() {
    let reason = if cfg!(feature = "shared-store") { "loopback only" } else { "takes only a directory" };
    // 0.0.0.0 is no loopback address, yet a request to it would reach this listener.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    Repo::new()
        .never_skips(&format!("DIDRUN_BACKEND=http://0.0.0.0:{port} DIDRUN_TOKEN=token check"), reason);
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn a_damaged_or_newer_local_record_costs_one_run() {
    let repo = Repo::new();
    repo.passes("check");
    for (content, reason) in [("", "record is corrupt"), (r#"{"version":2}"#, "from a newer didrun")] {
        repo.given(&format!("for record in .git/didrun/v1/results/*; do echo '{content}' >$record; done"));
        repo.runs("check").exits(0).says(reason);
        repo.skips("check");
    }
    repo.given("find .git/didrun -type f | while read file; do echo damage >$file; done").passes("check");
    repo.given("didrun why; didrun history");
}

#[test]
fn a_store_that_cannot_be_written_never_changes_the_verdict() {
    let repo = Repo::new();
    repo.given("touch .git/didrun ../store").never_skips("check", "not recorded: cannot write");
    repo.runs("STATUS=7 check").exits(7);
    repo.runs(&format!("rm .git/didrun; {SHARED} check")).exits(0).says("not shared: cannot write");
}

#[test]
fn a_failure_that_a_full_disk_keeps_unrecorded_still_runs_again() {
    let repo = Repo::new();
    repo.passes("check")
        .runs("trap '' XFSZ; ulimit -f 0; STATUS=7 check --force")
        .exits(7)
        .says("not recorded");
    repo.passes("check");
}

#[test]
fn parallel_runs_leave_a_whole_store() {
    let repo = Repo::new();
    let all = format!("{SHARED} for n in 1 2 3 4; do for name in a b c; do check $name & done; done; wait");
    assert!(!repo.sh(&all).stderr.contains("without skipping"));
    repo.skips(&all);
    let history = repo.sh("didrun history --json").json();
    let results =
        history["checks"].as_array().unwrap().iter().map(|check| check["results"].as_array().unwrap().len());
    assert_eq!(results.collect::<Vec<_>>(), [8, 8, 8]);
}
