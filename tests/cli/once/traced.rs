//! `--trace`: a pass depends on what the run touched.

use super::Repo;
use super::each::{calls, with_suite};

/// The check runs `script`, which is not part of the key.
fn traced(script: &str) -> String {
    format!("export DURING='{script}'; check --trace")
}

#[test]
fn only_an_edit_to_what_was_read_runs_again_and_the_lines_say_which() {
    let (repo, check) = (Repo::new(), traced("cat code.txt"));
    repo.passes(&check).given("put lib/util.txt; put README.md");
    repo.skips(&check).says("It did not read what has changed since (README.md, lib/util.txt)");
    repo.skips("didrun why").prints("would be skipped").prints("README.md");
    repo.given("put code.txt").skips("didrun why").prints("  changed  code.txt\n");
    repo.runs(&check).says("(changed: code.txt)");
    repo.given("git checkout -q code.txt").skips(&check);
    repo.passes(&format!("export TZ=A; {check}")).passes(&format!("{check} <lib/util.txt"));
}

#[test]
fn every_way_of_touching_a_path_counts() {
    for (given, script, change) in [
        ("put ../data", "cat ../data", "put ../data"),
        ("put ../.toolrc", "cat ~/.toolrc", "put ../.toolrc"),
        (":", "[ -s code.txt ]", "put code.txt"),
        (":", "[ -e lib/deep/new ] || :", "put lib/deep/new"),
        (":", "[ -e ../new ] || :", "put ../new"),
        (":", "ls lib", "put lib/new.log"),
        ("put lib/a", "echo lib/*/", "rm lib/a; mkdir lib/a"),
        (":", "cat code.txt", "chmod 600 code.txt"),
        (":", "[ -x code.txt ] || :", "chmod +x code.txt"),
        ("ln -s code.txt link", "cat link", "ln -sf lib/util.txt link"),
        ("put .gitignore .cache; put .cache/a", "cat .cache/a", "put .cache/a"),
        ("put .gitignore dist", "put dist/a built", "rm -r dist"),
        ("put ../bin/other", "PATH=$OUTSIDE/bin:$PATH cat code.txt", "ln -s /bin/cat ../bin/cat"),
    ] {
        let (repo, check) = (Repo::new(), traced(script));
        repo.given(given).passes(&check).given("put unread.txt").skips(&check);
        repo.given(change).passes(&check);
    }
}

#[test]
fn another_program_on_path_runs_again_and_another_path_alone_does_not() {
    let (repo, check) = (Repo::new(), traced("cat code.txt"));
    let with_bin = format!("PATH=$OUTSIDE/bin:$PATH; {check}");
    repo.passes(&check).given("put ../bin/other").skips(&with_bin);
    repo.given("cp /bin/cat ../bin").runs(&with_bin).says("$PATH/cat");
    repo.passes(&format!("export PYENV_VERSION=3.9; {check}"));
}

#[test]
fn caches_and_temporary_files_that_the_run_writes_do_not_count() {
    let repo = Repo::new();
    let script = "cat .cache/count || :; put .cache/count; put lib/__pycache__/a; ls lib; t=$(mktemp -d); put $t/a; cat $t/a; rm -r $t";
    repo.given("put .gitignore '.cache\n__pycache__'").passes(&traced(script));
    repo.given("rm -r .cache lib/__pycache__").skips(&traced(script));
}

#[test]
fn nor_do_a_tools_cache_elsewhere_a_tagged_directory_or_what_the_configuration_leaves_out() {
    let repo = Repo::new();
    repo.given("put .gitignore 'local\nbuild'; put didrun.yaml 'ignored: {exclude: [local]}'; put build/CACHEDIR.TAG");
    for (name, path) in [("a", "../.cache/tool/count"), ("b", "build/count"), ("c", "local/count")] {
        let check = traced(&format!("cat {path}; put {path}"));
        repo.given(&format!("put {path}")).passes(&format!("{check} {name}"));
    }
}

#[test]
fn a_traced_skip_needs_the_outputs_too() {
    let (repo, check) = (Repo::new(), format!("{} --wrote 'reports/*'", traced("put reports/a")));
    repo.given("put .gitignore reports").passes(&check).given("put reports/a edited");
    repo.passes(&check);
}

#[test]
fn a_pass_is_not_recorded_if_a_file_appeared_in_a_directory_after_it_was_listed() {
    let editor = "(until [ -e ../listed ]; do sleep 0.01; done; put lib/new.txt; put ../added) &";
    let waits = traced("echo lib/*; : >../listed; until [ -s ../added ]; do sleep 0.01; done");
    Repo::new()
        .runs(&format!("{editor} {waits}"))
        .says("not recorded: files changed after it had read them (lib/");
}

#[test]
fn a_pass_is_not_recorded_if_what_it_read_is_no_longer_there() {
    let repo = Repo::new();
    repo.given("put ../count 0").never_skips(
        &traced("n=$(cat ../count); echo $((n+1)) >../count"),
        "it rewrote files that it had read",
    );
    let same = traced("n=$(cat ../count); echo $n >../count");
    repo.given(&format!("{same} other")).given(&format!("{same} other")).skips(&format!("{same} other"));

    let editor = "(until [ -e ../was-read ]; do sleep 0.01; done; put code.txt; put ../was-edited) &";
    let waits = traced("cat code.txt; : >../was-read; until [ -s ../was-edited ]; do sleep 0.01; done");
    repo.runs(&format!("{editor} {waits}"))
        .says("not recorded: files changed after it had read them (")
        .says("code.txt");
}

#[test]
fn a_file_that_the_evidence_expects_counts_although_it_was_never_touched() {
    let (repo, check) = (Repo::new(), format!("{} --mentions 'lib/*'", traced("echo lib/util.txt")));
    repo.passes(&check).given("put lib/new.txt").runs(&check).exits(3);
}

#[test]
fn a_failure_displaces_a_traced_pass_whether_or_not_it_was_traced() {
    for failing in ["check --trace --force", "check", "DIDRUN_BACKEND= check --trace"] {
        let (repo, check) = (Repo::new(), traced("cat code.txt"));
        repo.passes(&check).given("put README.md").runs(&format!("STATUS=1 {failing}")).exits(1);
        repo.given("rm README.md").passes(&check);
    }
    let repo = Repo::new();
    repo.passes("check").runs("STATUS=1 check --trace").exits(1);
    repo.passes("check");
}

#[test]
fn a_blind_spot_falls_back_to_all_files_and_says_why() {
    let repo = Repo::new();
    let _server = std::os::unix::net::UnixListener::bind(repo.0.path("socket")).unwrap();
    repo.0.write("client.py", "import socket\nsocket.socket(socket.AF_UNIX).connect('../socket')\n");
    let check = traced("python3 ../client.py");
    repo.runs(&check).says("it will run again after a change to any file, since it talked to");
    repo.skips(&check);
    repo.given("put README.md").runs(&check).says("(changed: README.md)");
}

#[test]
fn so_does_a_server_with_an_abstract_name_and_a_datagram_does_not() {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixListener};

    let (repo, name) = (Repo::new(), format!("didrun-test-{}", std::process::id()));
    let _server = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    repo.0.write("client.py", format!("import socket\nsocket.socket(socket.AF_UNIX).connect('\\0{name}')\n"));
    repo.runs(&traced("python3 ../client.py")).says(&format!("outside its own processes, at @{name}"));

    let receiver = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = receiver.local_addr().unwrap().port();
    repo.0.write(
        "client.py",
        format!("import socket\nsocket.socket(type=socket.SOCK_DGRAM).connect(('127.0.0.1', {port}))\n"),
    );
    repo.runs(&format!("{} other", traced("python3 ../client.py")))
        .says("it will not run again on this code");
}

#[test]
fn moving_a_directory_is_a_blind_spot_unless_it_is_a_tools_scratch() {
    let repo = Repo::new();
    let moves =
        |from: &str| format!("put {from}/a; {}", traced(&format!("mv {from} {from}-old; rm -r {from}-old")));
    repo.runs(&moves("../data")).says("since it moved the directory");
    repo.runs(&format!("{} other", moves("../pytest-of-me/pytest-1")))
        .says("it will not run again on this code");
}

#[test]
fn a_traced_pass_is_shared_between_clones_at_different_depths() {
    let repo = Repo::new();
    repo.given("put didrun.yaml 'trace: true'; put .gitignore .env; commit; git clone -q . ../deep/er/clone; cp ../suite ../deep/er");
    let check =
        "export DIDRUN_BACKEND=$OUTSIDE/store DURING='cat code.txt .env; [ -e ../package.json ] || :'; check";
    let there = format!("cd ../deep/er/clone; {check}");
    repo.given("put .env secret; put ../deep/er/clone/.env secret; put ../deep/er/clone/README.md")
        .passes(check)
        .skips(&there);
    // The command may have reached a neighbour by `..`.
    repo.given("echo >>../deep/er/suite")
        .skips(&there.replace("; check", "; SUBCOMMAND=why check"))
        .prints("would run");
    repo.given("cp ../suite ../deep/er");
    let hash = blake3::hash(b"secret\n").to_hex();
    repo.sh(&format!("grep -r -e secret -e {hash} ../store")).exits(1);
    repo.given("put ../deep/er/package.json").runs(&there);
    repo.given("rm ../deep/er/package.json").runs(&format!("export STATUS=1; {there} --force")).exits(1);
    repo.runs(check);
}

#[test]
fn an_edit_runs_only_the_test_files_that_read_it() {
    let (repo, each) = (with_suite(), "didrun each 'test/*.sh' --once --trace --tap -j2 -- sh");
    let after = |change: &str| calls(&repo, &format!("{change}; {each}"));
    let changes = [
        ":",
        "put README.md",
        "put code.txt",
        "put lib/util.txt",
        "echo >>test/c.sh",
        "put ../a broken",
        ":",
    ];
    assert_eq!(changes.map(after), ["abc", "", "a", "bc", "c", "a", "a"]);
}

#[test]
fn no_change_to_any_file_that_changes_the_result_is_skipped() {
    let repo = Repo::new();
    let files = [
        (
            "test.py",
            "import json, pathlib, subprocess, lib.cart\nassert lib.cart.total() == 3\nassert json.load(open('link'))['ok']\nassert [p.read_text() for p in pathlib.Path('cases').iterdir()] == ['x']\nassert subprocess.check_output(['sh', 'tool.sh']) == b'y'\nassert pathlib.Path('size').stat().st_size == 1\nassert not pathlib.Path('off').exists()\nprint('1 passed')\n",
        ),
        ("lib/cart.py", "from lib import prices\ndef total(): return prices.A\n"),
        ("lib/prices.py", "A = 3\n"),
        ("data/settings.json", "{\"ok\": true}"),
        ("cases/one", "x"),
        ("tool.sh", "cat ../outside"),
        ("../outside", "y"),
        ("size", "z"),
        ("README.md", "unread"),
    ];
    files.iter().for_each(|(name, text)| _ = repo.0.write(&format!("repo/{name}"), text));
    let check = "didrun once --trace --json --expect passed -- python3 test.py";
    repo.given(&format!("put .gitignore __pycache__; ln -s data/settings.json link; {check}"));
    let edits = files.iter().flat_map(|(name, _)| {
        ["echo '(' >>", "rm "]
            .map(|edit| (format!("cp -p {name} ../saved; {edit}{name}"), format!("cp -p ../saved {name}")))
    });
    let additions = ["off", "cases/two", "json.py", "lib/__init__.py", "docs/new.md"]
        .map(|name| (format!("put {name} '('"), format!("rm {name}")));
    let mut skipped = Vec::new();
    for (change, undo) in edits.chain(additions) {
        let bare_passes = repo.given(&change).sh("python3 test.py").code == 0;
        if repo.sh(check).json()["skipped"] == true {
            assert!(bare_passes, "skipped after `{change}`");
            skipped.push(change);
        }
        repo.given(&undo);
    }
    assert!(skipped.iter().any(|change| change.ends_with(">>README.md")), "{skipped:?}");
}

#[test]
fn a_file_counts_that_was_only_opened_for_writing_or_read_through_a_hard_link() {
    for (reads, file) in
        [("cat <>cache/data", "cache/data"), ("ln ../source ../link; cat ../link; rm ../link", "../source")]
    {
        let repo = Repo::new();
        repo.given("put .gitignore cache; put cache/data; put ../source");
        let check = format!("DURING='{reads}' check --trace");
        repo.given(&format!("{check} --force")).skips(&check);
        repo.given(&format!("put {file} changed")).runs(&check);
    }
}

#[test]
fn reading_a_fifo_that_another_program_fills_is_a_blind_spot() {
    let check = format!("rm -f ../fifo; mkfifo ../fifo; echo a >../fifo & {}", traced("cat ../fifo"));
    Repo::new().runs(&check).says("it will run again after a change to any file");
}

#[test]
fn the_commands_own_program_counts_by_its_place_on_path() {
    let (repo, check) = (Repo::new(), format!("PATH=$OUTSIDE/bin:$PATH; {}", traced(":")));
    repo.passes(&check).given("mkdir ../bin; ln -s /bin/sh ../bin/sh").runs(&check).says("$PATH/sh");
}

#[test]
fn what_one_file_of_a_suite_changes_outside_is_seen_by_the_next() {
    let repo = Repo::new();
    let each = "didrun each '*.t' --once --trace --jobs 1 --expect ok -- sh";
    repo.given("put ../data old; put a.t 'cat ../data; echo ok'; put b.t 'echo ok'; cp a.t c.t").given(each);
    let ran = repo.sh(&format!("put b.t 'echo new >../data; echo ok'; {each} >&2"));
    assert_eq!(ran.exits(0).stderr.matches("skipped: ").count(), 1, "only a.t: {}", ran.stderr);
}
