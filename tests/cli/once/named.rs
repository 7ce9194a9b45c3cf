//! Logs, caches and things outside the repository that count because something names them.

use super::Repo;

fn ignoring_logs() -> Repo {
    let repo = Repo::new();
    repo.given("put .gitignore '*.log\ncache\ncoverage\nlogs'");
    repo
}

#[test]
fn a_log_or_a_cached_file_counts_if_code_names_it_or_it_is_a_fixture() {
    let repo = ignoring_logs();
    repo.0.write("repo/lib/a.txt.rb", "read('sample.log'); read(\"cache/model.bin\")");
    for path in ["lib/sample.log", "cache/model.bin", "test/fixtures/any.log"] {
        repo.notices(&format!("put {path}")).notices(&format!("put {path}"));
    }
    repo.overlooks("put other.log; put cache/other.bin");
}

#[test]
fn so_does_one_that_a_script_of_the_check_names() {
    let (repo, check) = (ignoring_logs(), "ARGS=scan.sh check");
    repo.given("put scan.sh 'grep ERROR logs/today'; put logs/today").passes(check).passes("check other");
    repo.given("put logs/today").runs(check).says("(changed: logs/today)");
    repo.skips("check other");
    repo.given("put scan.sh 'grep ERROR logs/*.log'").passes(check).given("put logs/new.log").passes(check);
}

#[test]
fn a_named_log_stops_counting_once_a_check_has_written_it() {
    let repo = ignoring_logs();
    repo.given("put lib/a.txt.rb \"Logger.new('app.log')\"");
    let (unit, e2e) = ("DURING='put app.log' check unit", "DURING='put app.log' check e2e");
    repo.passes(unit).passes(e2e).passes("check lint").skips(unit);
    repo.given("put app.log").skips("check lint");
}

#[test]
fn a_directory_that_is_an_argument_counts_wherever_it_is() {
    for (arguments, path) in [
        ("../tests", "../tests/a"),
        ("--in=../data/", "../data/a.log"),
        ("logs", "logs/a.log"),
        ("lib", "lib/a.log"),
    ] {
        let (repo, check) = (ignoring_logs(), format!("ARGS={arguments} check"));
        repo.given(&format!("put {path}")).passes(&check);
        repo.given(&format!("put {path}")).runs(&check).says(&format!("(changed: {path})"));
    }
}

#[test]
fn but_not_one_that_the_check_fills_or_that_everyone_uses() {
    let repo = ignoring_logs();
    let check = "DIDRUN_BACKEND=../store ARGS='coverage ../out /tmp / ..' DURING='put coverage/a; put ../out/a' check";
    repo.given("commit").passes(check).given("put coverage/a; put ../out/a").skips(check);
    repo.skips(&format!("rm -r ../out; git clone -q . ../clone; cd ../clone; {check}"));
}

#[test]
fn a_dependency_that_a_manifest_takes_from_outside_counts() {
    let repo = Repo::new();
    repo.given(r#"put ../shared/src/a; put lib/pubspec.yaml '  path: ../../shared'; put README ../notes; put ../notes"#);
    repo.passes("check").given("put ../shared/src/a").runs("check").says("(changed: ../shared/src/a)");
    repo.overlooks("put ../notes; put ../shared/target/CACHEDIR.TAG");
    repo.given("put didrun.yaml 'ignored: {exclude: [../shared]}'").overlooks("put ../shared/src/a");
}

#[test]
fn so_does_what_that_depends_on_and_each_form_of_a_typescript_path() {
    for (manifest, text, changed) in [
        ("pubspec.yaml", "path: ../one", "../two/a"),
        (".cargo/config.toml", "dep = { path = '../two' }", "../two/a"),
        ("tsconfig.json", r#"{"extends": "../two/base"}"#, "../two/base.json"),
        ("tsconfig.json", r#"{"baseUrl": "./src", "paths": {"@/*": ["../../two/*"]}}"#, "../two/a"),
    ] {
        let repo = Repo::new();
        repo.0
            .write(&format!("repo/{manifest}"), text)
            .write("one/pubspec.yaml", "path: ../two\npath: ../one\npath: ../repo/lib");
        repo.given(&format!("put {changed}")).passes("check");
        repo.given(&format!("put {changed}")).runs("check").says(&format!("(changed: {changed})"));
    }
}

#[test]
fn a_report_counts_for_the_check_whose_own_code_reads_it() {
    let (repo, gate) = (ignoring_logs(), "ARGS=gate.rb check gate");
    repo.0.write("repo/gate.rb", "read('coverage/summary.json', 'app.log')");
    repo.passes("DURING='put app.log' check writer").given("put coverage/summary.json").passes(gate);
    repo.given("put coverage/summary.json").passes(gate).given("put app.log").passes(gate);
    repo.skips("check writer");
}

#[test]
fn a_directory_of_logs_that_a_script_names_has_to_be_there() {
    let (repo, check) = (ignoring_logs(), "ARGS=run.sh DURING='put logs/a.log' check");
    repo.given("put run.sh 'serve --log-to logs'; mkdir logs")
        .passes(check)
        .given("put logs/a.log")
        .skips(check);
    repo.given("rm -r logs").runs(check).says("(changed: logs/)");
    repo.passes("ARGS=lib check").given("mkdir lib/case").runs("ARGS=lib check").says("(changed: lib/case/)");
}

#[test]
fn a_named_link_counts_with_the_file_that_it_leads_to() {
    let (repo, check) = (Repo::new(), "ARGS=../link check");
    repo.given("put ../data; ln -s data ../link").passes(check).given("put ../data").passes(check);
}

#[test]
fn only_a_whole_argument_names_a_directory() {
    let (repo, check) = (Repo::new(), "ARGS=a:../data check");
    repo.given("put ../data/a").passes(check).given("put ../data/a").skips(check);
}

#[test]
fn what_a_script_reads_next_door_counts_and_what_it_writes_there_does_not() {
    let (repo, check) = (Repo::new(), "ARGS=scan.sh check");
    repo.given(
        "put scan.sh 'grep -r a ../notes ../ext >>../found'; put ../notes; put ../ext/a; put ../found",
    );
    repo.passes(check).given("put ../found").skips(check);
    for path in ["../notes", "../ext/a"] {
        repo.given(&format!("put {path}")).runs(check).says(&format!("(changed: {path})"));
    }
}
