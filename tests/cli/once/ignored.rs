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
    repo.given("put .venv/pyvenv.cfg; put target/CACHEDIR.TAG; put out/.rustc_info.json").passes("check");
    for path in [
        "target/debug/app",
        "out/debug/app",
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

#[test]
fn an_empty_directory_counts_if_it_is_ignored_named_or_a_fixture() {
    let repo = Repo::new();
    repo.given("put .gitignore 'out\nnode_modules'; mkdir out").passes("check");
    repo.given("rmdir out").runs("check").says("(changed: out/)");
    repo.overlooks("mkdir lib/uploads").notices("put lib/a.txt 'save(uploads)'").notices("rmdir lib/uploads");
    repo.notices("mkdir -p lib/fixtures/blank");
    repo.given("put node_modules/dep/a").overlooks("mkdir node_modules/@scope");
}

#[test]
fn a_fresh_clone_skips_without_the_empty_directory_that_the_check_makes() {
    let check = "DIDRUN_BACKEND=../store DURING='mkdir -p scratch' check";
    Repo::new()
        .given("put .gitignore scratch; commit")
        .passes(check)
        .skips(&format!("git clone -q . ../clone; cd ../clone; {check}"));
}

#[test]
fn an_unusual_mode_counts_and_one_that_follows_the_umask_does_not() {
    let repo = ignoring();
    repo.given("put node_modules/dep/a; put dist/a").passes("check");
    for path in ["code.txt", "lib", "node_modules/dep/a", "dist/a", "dist"] {
        for mode in ["go=", "a+rX,u-w"] {
            repo.given(&format!("chmod {mode} {path}")).runs("check").says(&format!("(changed: {path}"));
        }
        repo.given(&format!("chmod ug+w {path}")).skips("check");
    }
    repo.given("chmod 600 code.txt; put didrun.yaml 'portable: true'; git add -f didrun.yaml; commit");
    let check = "DIDRUN_BACKEND=../store check";
    repo.passes(check).skips(&format!("git clone -q . ../clone; cd ../clone; {check}"));
    // The execute bit is part of a source, and so counts even then.
    repo.runs(&format!("cd ../clone; chmod +x code.txt; {check}"));
}

#[test]
fn a_pass_is_not_recorded_if_a_watch_build_may_have_changed_what_it_read() {
    let repo = ignoring();
    // tmpfs keeps no account of who writes.
    let repo_on_disk =
        format!("cd $(mktemp -d -p {}); trap 'rm -rf \"$PWD\"' EXIT", env!("CARGO_TARGET_TMPDIR"));
    let start = format!(
        r#"{repo_on_disk}; git clone -q "$OUTSIDE/repo" .; put dist/a old; mkfifo "$OUTSIDE/go" "$OUTSIDE/built""#
    );
    let watcher = r#"{ read -r _ <"$OUTSIDE/go"; put dist/a new; echo >"$OUTSIDE/built"; read -r _ <"$OUTSIDE/go"; } &"#;
    let during =
        r#"DURING='echo >"$OUTSIDE/go"; read -r _ <"$OUTSIDE/built"' check; echo >"$OUTSIDE/go"; wait"#;
    let ran = repo
        .runs(&format!("{start}; {watcher} {during}; check; DURING='put dist/a own' check own; check own"));
    ran.says("not recorded: ignored files changed while it ran (dist/a), and another program may have written them (sh");
    assert_eq!(ran.stdout.matches("12 passed").count(), 3, "only the last one skips: {}", ran.stderr);
}

#[test]
fn more_ignored_data_than_could_be_read_soon_is_named() {
    let repo = ignoring();
    repo.given("truncate -s 33G disk.img")
        .never_skips("check", "disk.img and other ignored files hold over 32 GiB");
}

#[test]
fn a_path_that_only_starts_like_the_clones_is_not_taken_for_it() {
    let (repo, check) = (ignoring(), "DIDRUN_BACKEND=../store check");
    let install = r#"put dist/paths "$PWD-data""#;
    repo.given(install)
        .passes(check)
        .runs(&format!("git clone -q . ../clone; cd ../clone; {install}; {check}"));
}

#[test]
fn a_cache_tag_means_nothing_in_a_directory_that_has_sources() {
    let repo = Repo::new();
    repo.given("put .gitignore built; put lib/CACHEDIR.TAG; commit").notices("put lib/built");
}
