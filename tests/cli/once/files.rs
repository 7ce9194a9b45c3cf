//! Which changes to the files make a check run again.

use super::Repo;
use crate::support::eventually;

#[test]
fn the_same_files_skip_however_they_got_there() {
    let repo = Repo::new();
    repo.given("echo new >new.txt; rm lib/util.txt").passes("check");
    repo.overlooks("commit").overlooks("touch code.txt").overlooks("git checkout -qb other");
    repo.skips("git worktree add -q ../linked; cd ../linked; check");
    repo.notices("echo two >code.txt");
    repo.skips("git checkout -q code.txt; check");
}

#[test]
fn every_kind_of_edit_runs_again() {
    let repo = Repo::new();
    repo.notices("echo new >'new\nline.txt'").notices("mv code.txt renamed.txt").notices("rm renamed.txt");
    repo.notices("chmod +x lib/util.txt").notices(": >empty").notices("mkfifo pipe; ln -s pipe link");
    repo.notices("rm lib/util.txt; mkdir lib/util.txt; echo a >lib/util.txt/a")
        .notices("echo b >lib/util.txt/a");
    repo.notices("rm -r lib; mkfifo lib");
}

#[test]
fn a_cached_hash_does_not_hide_an_edit_that_keeps_size_and_mtime() {
    let repo = Repo::new();
    repo.given("touch -t 202001010000 code.txt");
    eventually("a cached hash", || repo.sh("check; grep -aq code.txt .git/didrun/v1/hashes/tree").code == 0);
    repo.notices("echo two >code.txt; touch -t 202001010000 code.txt");
    repo.given("head -c 90 .git/didrun/v1/hashes/tree >../torn; mv ../torn .git/didrun/v1/hashes/tree")
        .skips("check");
}

#[test]
fn an_edit_right_after_a_hash_runs_again() {
    let script = "for n in 1 2 3 4 5 6 7 8 9; do echo $n >code.txt; check; done";
    assert_eq!(Repo::new().sh(script).exits(0).stdout.lines().count(), 9);
}

#[test]
fn what_git_believes_of_a_file_does_not_matter() {
    let repo = Repo::new();
    repo.given("git update-index --assume-unchanged code.txt").notices("echo two >code.txt");
    repo.given("git update-index --skip-worktree lib/util.txt").notices("echo two >lib/util.txt");
    repo.given("echo '* text=auto' >.gitattributes; echo a >a.txt; commit").notices(r"printf 'a\r\n' >a.txt");
    Repo::new()
        .notices("git sparse-checkout set --sparse-index elsewhere")
        .notices("mkdir lib; echo x >lib/util.txt");
}

#[test]
fn a_log_stays_out_only_if_git_ignores_it() {
    let repo = Repo::new();
    repo.given(
        r"printf 'a.log\nkeep*\n!keep.log\ncode.txt\n' >.gitignore; echo local.log >.git/info/exclude",
    );
    repo.given("mkdir -p ../.config/git; echo global.log >../.config/git/ignore");
    repo.overlooks("echo a >a.log; echo a >local.log; echo a >global.log");
    repo.notices("echo a >keep.log").notices("echo two >code.txt");
}

#[test]
fn a_project_in_an_ignored_directory_never_skips() {
    let repo = Repo::new();
    repo.given("echo '/projects' >.gitignore; mkdir -p projects/a empty; echo code >projects/a/code");
    repo.never_skips("cd projects/a; check", "git ignores this directory");
    repo.passes("cd empty; check");
}

#[test]
fn a_symlink_counts_with_what_it_leads_to() {
    let repo = Repo::new();
    repo.given(
        "echo same >../a; echo same >../b; ln -s ../a link; ln -s ../missing dangling; ln -s loop loop",
    );
    repo.notices("ln -sf ../b link").notices("echo other >../b").notices("echo here >../missing");
    repo.given("mkdir -p ../shared/deep; ln -s .. ../shared/deep/up; ln -s ../shared shared; ln -s . self");
    repo.notices("echo a >../shared/deep/a").notices("echo b >../shared/deep/a");
    repo.given("echo '/built\n*.log' >.gitignore; mkdir built; ln -s built output; ln -s lib alias");
    repo.notices("echo a >built/a").overlooks("echo a >lib/a.log");
}

#[test]
fn submodules_and_nested_repositories_are_looked_into() {
    let repo = Repo::new();
    repo.given("git clone -q . ../origin; git submodule add -q ../origin sub; commit; git init -q nested");
    repo.notices("echo two >sub/code.txt").notices("echo a >sub/lib/new").overlooks("cd sub; commit");
    repo.notices("echo a >nested/a")
        .notices("git init -q nested/deeper; echo '*.log' >nested/deeper/.gitignore");
    repo.overlooks("echo a >nested/deeper/a.log");
    repo.notices("git submodule deinit -q -f sub").notices("echo stray >sub/stray");
    repo.given("echo 'gitdir: gone' >sub/.git").never_skips("check", "git failed");
}

#[test]
fn it_works_with_no_commit_and_writes_nothing_of_gits() {
    let repo = Repo::new();
    let listing = "find .git -path .git/didrun -prune -o -type f -exec cksum {} + | sort";
    let before = repo.sh(&format!("rm -rf .git; git init -q; git add lib; touch lib/*; {listing}")).stdout;
    repo.passes("check");
    assert_eq!(repo.sh(listing).stdout, before);
}

#[test]
fn a_hook_that_changes_directory_still_covers_the_whole_repository() {
    let repo = Repo::new();
    let hook = "#!/bin/sh\ncd lib && didrun once --expect passed -- sh \"$OUTSIDE/suite\"\n";
    repo.0.executable("repo/.git/hooks/pre-commit", hook);
    // In a linked worktree git gives its hooks GIT_DIR.
    repo.given("git worktree add -q ../linked");
    for place in ["repo", "linked"] {
        repo.runs(&format!("cd ../{place}; echo {place} >code.txt; git commit -qam edit")).exits(0);
        repo.skips(&format!("cd ../{place}; git commit -q --allow-empty -m again"));
    }
}

#[test]
fn a_work_tree_apart_from_its_repository_is_found_by_gits_variables() {
    let repo = Repo::new();
    let check = r#"export GIT_DIR="$OUTSIDE/apart" GIT_WORK_TREE="$PWD"; cd lib; check"#;
    repo.given("mv .git ../apart").passes(check).given("echo two >code.txt").runs(check);
}

#[test]
fn without_a_working_git_it_runs_and_says_why() {
    let repo = Repo::new();
    repo.never_skips(
        r#"mkdir -p ../plain; cd ../plain; export GIT_CEILING_DIRECTORIES="$(dirname "$PWD")"; check"#,
        "not in a git repository",
    );
    repo.passes("check").given("echo damage >.git/index").never_skips("check", "git failed: ");
}

#[test]
fn what_cannot_be_read_leads_to_a_run() {
    let repo = Repo::new();
    // Root reads everything unless it gives up the right to.
    let check = r#"
        [ "$(id -u)" != 0 ] || humble='setpriv --bounding-set -dac_override,-dac_read_search'
        $humble didrun once --expect passed -- sh ../suite"#;
    repo.passes(check).given("chmod 0 code.txt").never_skips(check, "cannot read code.txt");
    repo.given("chmod 644 code.txt; mkdir closed; chmod 0 closed").never_skips(check, "cannot read closed/");
    repo.given("rmdir closed").skips(check);
    repo.given("mkdir -m 0 ../closed; ln -s ../closed/code link").never_skips(check, "cannot read link");
}

#[test]
fn a_pass_is_not_recorded_if_files_changed_during_the_run() {
    let repo = Repo::new();
    let changed_back = "DURING='cp -p code.txt ../saved; echo two >code.txt; cp -p ../saved code.txt' check";
    repo.never_skips(changed_back, "not recorded: files changed while it ran (code.txt)");
    repo.never_skips("DURING='mv lib ../away; mv ../away lib' check", "files changed while it ran (lib/)");
    repo.runs("DURING='echo a >made; rm lib/util.txt' check").exits(0).says("(lib/util.txt, made)");
    repo.given("rm made; git checkout -q lib; echo '*.log' >.gitignore");
    repo.passes("DURING='echo a >lib/ignored.log' check");
}
