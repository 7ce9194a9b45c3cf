//! The programs that a check runs.

use nix::sys::signal::Signal;

use super::Repo;
use crate::support::{Running, eventually, is_alive};

/// `$OUTSIDE/bin` comes first on PATH.
const CHECK: &str = r#"PATH="$OUTSIDE/bin:$PATH" check"#;

fn with_tool(name: &str, script: &str) -> Repo {
    let repo = Repo::new();
    repo.given("mkdir ../bin").0.executable(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
    repo
}

#[test]
fn the_runtime_of_each_language_counts_by_its_version_behind_a_shim() {
    for (runtime, source) in [
        ("node", "package.json"),
        ("node", "a/b.ts"),
        ("python3", "a.py"),
        ("rustc", "a.rs"),
        ("go", "go.mod"),
    ] {
        let repo = with_tool(
            runtime,
            r#"case $1 in --version|-V|version) echo "v$(cat "$OUTSIDE/version")";; esac"#,
        );
        repo.given("put ../version 22.11").passes(CHECK).given("put ../version 1.0").skips(CHECK);
        repo.given(&format!("put {source}; put ../version 22.11")).passes(CHECK);
        repo.given("put ../version 20.18").skips(&format!("SUBCOMMAND=why {CHECK}")).prints("22.11 → 20.18");
        repo.runs(CHECK).says(&format!("(changed: {runtime} 22.11 → 20.18)"));
        repo.skips(r#"put ../version 22.11; mv ../bin ../other; PATH="$OUTSIDE/other:$PATH" check"#);
    }
}

#[test]
fn a_program_that_the_repository_calls_counts_by_content_and_is_never_run() {
    for (file, text) in [
        ("package.json", r#"{"scripts":{"a":"x && mytool -v"}}"#),
        ("Makefile", "all:\n\t@mytool"),
        ("scripts/test", "if mytool; then :; fi"),
        ("test/a.py", "subprocess.run(['mytool', '-v'])"),
    ] {
        let repo = with_tool("mytool", r#"touch "$OUTSIDE/was-run""#);
        repo.given("put README 'mytool'; put notes.sh '# mytool'")
            .passes(CHECK)
            .given("echo >>../bin/mytool")
            .skips(CHECK);
        repo.0.write(&format!("repo/{file}"), text);
        repo.passes(CHECK).given("echo >>../bin/mytool").runs(CHECK).says("(changed: mytool)");
        assert!(!repo.0.path("was-run").exists());
    }
}

#[test]
fn the_commands_program_counts_with_its_interpreter_and_its_package() {
    let repo = with_tool("shell", r#"exec sh "$@""#);
    repo.given("put ../node_modules/tool/package.json; ln -s ../node_modules/tool/cli ../bin/tool");
    repo.0.executable("node_modules/tool/cli", "#!/usr/bin/env shell\n. ../suite\n");
    let check = r#"PATH="$OUTSIDE/bin:$PATH" didrun once --expect passed -- tool"#;
    repo.passes(check).given("touch -t 202001010000 ../bin/shell").skips(check);
    for file in ["bin/tool", "bin/shell", "node_modules/tool/package.json"] {
        repo.given(&format!("echo >>../{file}")).passes(check);
    }
    let said = "installed packages or tools changed while it ran (tool's interpreter)";
    repo.given("put code.txt").never_skips(&format!("DURING='echo >>../bin/shell' {check}"), said);
}

#[test]
fn a_script_of_the_repository_is_not_run_for_having_a_runtimes_name() {
    let repo = Repo::new();
    repo.0.executable("repo/go", "#!/bin/sh\necho \"$@\" >>../calls\n. ../suite\n");
    repo.passes("didrun once --expect passed -- ./go test");
    assert_eq!(repo.0.read("calls"), "test\n");
}

#[test]
fn the_active_pythons_packages_count_wherever_they_are() {
    let repo = Repo::new();
    repo.given("put a.py; python3 -m venv --without-pip ../env; put ../editable/mod.py");
    let (check, packages) = (". ../env/bin/activate; check", "cd ../env/lib/*/site-packages;");
    repo.given(&format!("{packages} put dep/a.py; put editable.pth \"$OUTSIDE/editable\"")).passes(check);
    repo.given(&format!("{packages} put dep/__pycache__/a.pyc; put ../../../../editable/.coverage"))
        .skips(check);
    repo.given(&format!("{packages} put dep/a.py")).runs(check).says("Python's installed packages (dep)");
    repo.given("put ../editable/mod.py").passes(check);
    let installs = format!("export DURING='({packages} put dep/b.py)'; {check} other");
    repo.never_skips(&installs, "installed packages or tools changed while it ran");
}

#[test]
fn an_environment_that_poetry_keeps_elsewhere_counts() {
    let repo = with_tool("poetry", r#"[ "$*" = "env info --path" ] && echo "$OUTSIDE/env""#);
    let check = format!("ARGS=poetry {CHECK}");
    repo.given("put ../env/pyvenv.cfg; put ../env/lib/dep.py")
        .passes(&check)
        .given("put ../env/lib/dep.py")
        .passes(&check);
}

#[test]
fn a_runtime_that_does_not_answer_is_stopped_with_what_it_started() {
    let repo = with_tool("node", r#"sleep 100 & echo $! >"$OUTSIDE/pid"; wait"#);
    repo.given("put package.json")
        .runs(CHECK)
        .exits(0)
        .says("`node` failed: asked for its version: no answer in 10s");
    eventually("the end of what it started", || !is_alive(repo.0.pid("pid")));

    repo.given("rm ../pid");
    let running = Running::start(
        &mut repo.command(r#"PATH="$OUTSIDE/bin:$PATH" exec didrun once --expect-exit 0 -- true"#),
    );
    let started = repo.0.pid("pid");
    running.signal(Signal::SIGTERM);
    assert_eq!(running.finish().signal, Some(Signal::SIGTERM as i32));
    eventually("the end of what it started", || !is_alive(started));
}

#[test]
fn short_of_descriptors_it_never_panics_or_skips_changed_code() {
    let repo = Repo::new();
    repo.given("put .gitignore dist; put dist/a/b").passes("check");
    for limit in 4..24 {
        let ran = repo.sh(&format!("put dist/a/b; ulimit -n {limit}; check"));
        assert!(
            !ran.stderr.contains("skipped") && !ran.stderr.contains("panicked"),
            "{limit}: {}",
            ran.stderr
        );
    }
}

#[test]
fn a_program_is_found_among_many_words_too() {
    let repo = with_tool("MyTool", "");
    repo.given("{ seq -f 'word%g' 100; echo MyTool; } >many.sh").passes(CHECK).given("echo >>../bin/MyTool");
    repo.runs(CHECK).says("(changed: MyTool)");
}

#[test]
fn the_toolchain_that_cargo_is_told_to_use_counts() {
    let repo = with_tool("rustc", r#"[ "$1" != +nightly ] || cat "$OUTSIDE/nightly""#);
    repo.0.executable("bin/cargo", "#!/bin/sh\n. ../suite\n");
    let check = r#"PATH="$OUTSIDE/bin:$PATH" didrun once --expect passed -- cargo +nightly test"#;
    repo.given("put ../nightly 1.97.0").passes(check).given("put ../nightly 1.98.0");
    repo.runs(check).says("(changed: rustc +nightly 1.97.0 → 1.98.0)");
}

#[test]
fn a_runtimes_own_settings_count_in_every_clone() {
    let (repo, check) = (with_tool("go", "echo go1.26"), format!("DIDRUN_BACKEND=../store {CHECK}"));
    repo.given("put go.mod; commit").passes(&check).given("put ../.config/go/env GOFLAGS=-short");
    repo.runs(&format!("git clone -q . ../clone; cd ../clone; {check}"));
}
