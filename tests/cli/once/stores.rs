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

#[test]
fn a_local_pass_that_the_shared_store_lacks_is_uploaded_when_it_skips() {
    let repo = with_clone();
    repo.passes("check").skips(&format!("{SHARED} DIDRUN_BACKEND_READONLY=1 check"));
    assert!(!repo.0.path("store").exists());
    repo.skips(&format!("{SHARED} check"));
    repo.skips(&format!("{SHARED} cd ../clone; check"));
}

#[test]
fn set_ups_that_alternate_each_keep_their_result() {
    let repo = with_clone();
    let check = |place: &str, zone: &str| format!("{SHARED} cd ../{place}; TZ={zone} check");
    repo.passes(&check("repo", "A")).passes(&check("repo", "B"));
    assert!(
        !repo.runs(&format!("export STATUS=1; {}", check("repo", "C"))).exits(1).stderr.contains("flaky")
    );
    for (place, zone) in [("clone", "A"), ("clone", "B"), ("repo", "A"), ("repo", "B")] {
        repo.skips(&check(place, zone));
    }
    repo.runs(&check("clone", "C")).says("this exact code failed");
}

#[test]
fn a_portable_pass_counts_in_other_clones_on_the_sources_alone() {
    let repo = Repo::new();
    repo.given("echo 'portable: true' >didrun.yaml; echo dist >.gitignore; commit; git clone -q . ../clone");
    let [here, there] = ["repo", "clone"].map(|place| format!("{SHARED} cd ../{place}; check"));
    repo.given("put dist/a").passes(&here).skips(&format!("export TZ=A; {there}"));
    repo.given("put dist/a").runs(&here).says("(changed: dist/a)");
    repo.passes(&format!("export TZ=A; {here}"));
    // Its own pass in other surroundings does not undo its failure in these.
    repo.runs(&format!("export TZ=B STATUS=1; {here}")).exits(1);
    repo.passes(&format!("export TZ=C; {here}")).passes(&format!("export TZ=B; {here}"));
    repo.runs(&format!("export TZ=D STATUS=1 DIDRUN_BACKEND_READONLY=1; {there} --force")).exits(1);
    repo.runs(&there).says("this exact code failed");
}

#[test]
fn a_failure_with_skipping_off_outranks_a_shared_pass() {
    let repo = with_clone();
    repo.passes(&format!("{SHARED} check")).runs("cd ../clone; DIDRUN_BACKEND= STATUS=1 check").exits(1);
    repo.passes(&format!("{SHARED} cd ../clone; check"));
}

#[test]
fn the_local_store_is_private_unless_git_shares_the_repository() {
    for (setting, file, directory) in
        [("false", "600", "700"), ("0640", "600", "700"), ("group", "660", "770")]
    {
        let repo = Repo::new();
        repo.given(&format!(
            "chmod g+w .git; git config core.sharedRepository {setting}; umask 0; check; check"
        ));
        let others = format!(
            "find .git/didrun -type f ! -perm {file} -o -type d ! -perm {directory} ! -perm 2{directory}"
        );
        assert_eq!(repo.sh(&others).exits(0).stdout, "");
    }
}

/// Answers each request on loopback with `answer(request)`, and gives its URL.
#[cfg(feature = "shared-store")]
fn serve(answer: fn(&str) -> &'static str) -> String {
    use std::io::{Read, Write};
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let mut request = [0; 4096];
            let read = stream.read(&mut request).unwrap();
            let head = answer(&String::from_utf8_lossy(&request[..read]));
            write!(stream, "HTTP/1.1 {head}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n").unwrap();
            // Closing with some of the request unread would reset the connection.
            let _ = stream.read_to_end(&mut Vec::new());
        }
    });
    url
}

#[cfg(feature = "shared-store")]
#[test]
fn a_redirected_put_is_not_taken_for_stored() {
    let url = serve(|request| match request {
        _ if request.starts_with("PUT") => "303 See Other\r\nlocation: /login",
        _ if request.starts_with("GET /login") => "200 OK",
        _ => "404 Not Found",
    });
    Repo::new()
        .runs(&format!("DIDRUN_BACKEND={url} check"))
        .exits(0)
        .says("not shared: the shared store answered 303");
}

#[cfg(feature = "shared-store")]
#[test]
fn a_bucket_in_another_region_is_named() {
    let url = serve(|_| "301 Moved Permanently\r\nx-amz-bucket-region: eu-west-2");
    let s3 = format!(
        "DIDRUN_BACKEND=s3://bucket AWS_ENDPOINT_URL={url} AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b"
    );
    Repo::new().never_skips(&format!("{s3} check"), "set AWS_REGION=eu-west-2");
}
