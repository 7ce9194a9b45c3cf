//! Files that git ignores.

use super::Repo;

/// git ignores everything but the two sources and `packages/*/src`.
fn ignoring() -> Repo {
    let repo = Repo::new();
    repo.0.write(
        "repo/.gitignore",
        "/*\n/lib/*\n!/lib\n!/.gitignore\n!/packages\n/packages/*/*\n!/packages/*/src\n",
    );
    repo.given("put packages/cache/src/a; commit");
    repo
}

#[test]
fn installed_built_and_generated_files_count_by_content() {
    let repo = ignoring();
    repo.given("put .venv/pyvenv.cfg; put .venv/CACHEDIR.TAG").passes("check");
    for path in [
        "node_modules/dep/index.js",
        "node_modules/dep/cache/index.js",
        "node_modules/dep/test-results/a.log",
        "node_modules/coverage/index.js",
        "node_modules/.prisma/client/index.js",
        ".venv/lib/python3.12/site-packages/coverage/__init__.py",
        ".yarn/cache/dep.zip",
        "packages/cache/dist/index.js",
        "dist/coverage/index.js",
        "lib/generated.ts",
        ".env.local",
        ":odd name",
    ] {
        repo.given(&format!("put './{path}'")).runs("check").says(&format!("(changed: {path})"));
    }
    repo.skips(
        "touch .env.local; cp -R node_modules ../again; rm -r node_modules; mv ../again node_modules; check",
    );
    repo.given("cp .env.local ..").notices("rm .env.local").skips("cp ../.env.local .; check");
}

#[test]
fn caches_logs_reports_editors_files_and_installers_notes_do_not() {
    let repo = ignoring();
    repo.given("put .venv/pyvenv.cfg; put target/CACHEDIR.TAG").passes("check");
    for path in [
        "target/debug/app",
        "coverage/lcov.info",
        "packages/cache/coverage/index.html",
        "lib/__pycache__/a.pyc",
        ".eslintcache",
        "logs/today",
        "npm-debug.log",
        "dist/tsconfig.tsbuildinfo",
        "junit.xml",
        ".idea/workspace.xml",
        "lib/.util.txt.swp",
        "node_modules/.cache/babel/a",
        "node_modules/.vite/vitest/results.json",
        "node_modules/.modules.yaml",
        "node_modules/.pnpm/a@1/node_modules/a/node_modules/.bin/b",
        "node_modules/dep/.DS_Store",
        ".venv/pyvenv.cfg",
        ".venv/bin/activate",
        ".venv/lib/python3.12/site-packages/dep-1.dist-info/RECORD",
    ] {
        repo.given(&format!("put {path}")).skips("check");
    }
}

#[test]
fn a_directory_that_ignores_itself_is_treated_as_one_that_git_ignores() {
    let repo = Repo::new();
    repo.overlooks("put tool/.gitignore '*'; put tool/CACHEDIR.TAG; put tool/v/a");
    repo.given("put env/.gitignore '*'; put env/CACHEDIR.TAG; put env/pyvenv.cfg")
        .notices("put env/lib/a.py");
}

#[test]
fn a_file_that_the_command_or_a_script_names_always_counts() {
    for (arguments, path) in
        [("today.log", "today.log"), ("--from=coverage/a", "coverage/a"), ("../data", "../data")]
    {
        let (repo, check) = (ignoring(), format!("ARGS={arguments} check"));
        repo.given(&format!("put {path}")).passes(&check).given(&format!("put {path}")).passes(&check);
    }
    let repo = ignoring();
    repo.given("put packages/cache/src/e2e.sh 'target/app --serve'; put target/CACHEDIR.TAG");
    repo.notices("put target/app; chmod +x target/app").notices("put target/app");
}

#[test]
fn a_file_elsewhere_that_the_run_made_is_no_input() {
    let repo = Repo::new();
    let check = "ARGS=../report DURING='put ../report' check";
    repo.passes(check).given("put ../report").skips(check);
}

#[test]
fn a_link_counts_with_what_it_leads_to_outside_the_listed_files() {
    let repo = ignoring();
    repo.given("put ../dep/a; put .cache/built; mkdir node_modules; cd node_modules");
    repo.given("cd node_modules; ln -s ../../dep ../.cache/built ../lib .; ln -s . ../../dep/self");
    repo.notices("put ../dep/a").notices("put .cache/built").notices("ln -sfn ../packages node_modules/lib");
}

#[test]
fn they_count_as_the_pass_left_them() {
    let repo = ignoring();
    let check = "DURING='put dist/a built' check";
    repo.passes(check).given("rm -r dist").runs(check).says("(changed: dist/a)");
    // A failure that rebuilds what a pass left displaces that pass.
    repo.given("rm -r dist").runs(&format!("STATUS=1 {check}")).exits(1).says("flaky");
    repo.runs(check).says("this exact code failed");
}

#[test]
fn a_pass_is_not_recorded_if_packages_or_settings_changed_during_it() {
    let repo = ignoring();
    let said = "not recorded: installed packages or tools changed while it ran (node_modules/dep/a)";
    repo.never_skips("DURING='put node_modules/dep/a' check", said);
    repo.given("put .env").never_skips("DURING='put .env' check", "files changed while it ran (.env)");
    repo.given("put node_modules/dep/a same")
        .passes("DURING='rm -r node_modules; put node_modules/dep/a same' check");
    repo.passes("DURING='put .tox/py/lib/site-packages/a; put node_modules/.prisma/a' check other");
}

#[test]
fn a_clone_elsewhere_with_the_same_install_skips() {
    let repo = ignoring();
    let install = r##"put .venv/pyvenv.cfg "$PWD"; put .venv/bin/tool "#!$PWD/.venv/bin/python"; ln -s "$PWD/lib" .venv/lib"##;
    let check = "DIDRUN_BACKEND=../store check";
    repo.given(install)
        .passes(check)
        .skips(&format!("git clone -q . ../clone; cd ../clone; {install}; {check}"));
    // Moved, its scripts point at nothing.
    repo.runs(&format!(
        "mv ../clone ../moved; cd ../moved; rm .venv/lib; ln -s \"$PWD/lib\" .venv/lib; {check}"
    ));
}

#[test]
fn a_path_that_keeps_costing_runs_is_given_its_line_for_the_configuration() {
    let repo = ignoring();
    repo.given("put didrun.yaml '# none'; git add -f didrun.yaml").passes("check");
    assert!(!repo.runs("put tmp/run/a; check").stderr.contains("didrun.yaml"));
    let line = r#"ignored: {exclude: ["tmp/run"]}"#;
    repo.given("put tmp/run/b").skips("didrun why").prints(line);
    repo.runs("check").says(line);
    repo.given(&format!("echo '{line}' >didrun.yaml")).overlooks("put tmp/run/c");
}

#[test]
fn built_code_counts_although_git_ignores_each_of_its_directories_by_itself() {
    let repo = Repo::new();
    repo.given("put .gitignore 'dist/*'; put dist/.gitkeep; git add -f dist; put dist/cache/index.js");
    repo.notices("put dist/cache/index.js changed");
}
