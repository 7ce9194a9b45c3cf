//! didrun.yaml.

use super::Repo;

fn configured(yaml: &str) -> Repo {
    let repo = Repo::new();
    repo.0.write("repo/didrun.yaml", yaml).write("repo/web/app.js", "").write("repo/api/main.go", "");
    repo
}

const TWO_SCOPES: &str =
    "version: 1\nscopes:\n  web: {include: ['web/**', code.txt]}\n  api: {include: [api]}\n";

#[test]
fn excluded_files_never_cause_a_run() {
    let repo = configured("version: '1'\ndigest:\n  exclude: ['**/*.md', '*.txt', ./api/]\n");
    repo.overlooks("echo a >README.md; echo a >lib/a.md; echo two >code.txt; echo a >api/new");
    repo.notices("echo two >lib/util.txt");
    repo.passes("echo a >web/a; DURING='echo $$ >notes.md' check");
}

#[test]
fn a_scope_covers_its_own_files_and_what_they_link_to() {
    let repo = configured(TWO_SCOPES);
    repo.given("ln -s ../lib web/lib")
        .passes("check --scope web")
        .passes("check --scope api")
        .passes("check --all-scopes");
    repo.given("echo a >api/new").skips("check --scope web");
    repo.passes("check --scope api").passes("check --all-scopes");
    repo.given("echo two >lib/util.txt").skips("check --scope api");
    repo.passes("check --scope web");
}

#[test]
fn a_scope_reaches_into_a_nested_repository() {
    let repo = configured("scopes: {inner: {include: ['nested/src/*.c']}}");
    repo.given("git init -q nested; mkdir nested/src; echo a >nested/src/a.c");
    repo.notices("echo b >nested/src/a.c").overlooks("echo a >nested/other");
}

#[test]
fn a_lone_scope_is_assumed_only_where_it_has_files() {
    let repo = configured("scopes: {web: {include: ['web/**']}}");
    repo.overlooks("echo two >code.txt").notices("echo a >web/app.js");
    repo.skips("check").says("in scope web");
    repo.never_skips("cd api; check", "has no file in api");
}

#[test]
fn a_doubtful_configuration_is_named_and_never_skips() {
    for (yaml, flags, reason) in [
        (TWO_SCOPES, "", "several scopes (api, web); pass --scope NAME or --all-scopes"),
        (TWO_SCOPES, "--scope wbe", "no scope \"wbe\", only api, web"),
        ("", "--scope web", "no scope \"web\""),
        ("version: 2", "", "version is 2"),
        ("digest: {exclud: []}", "", "exclud"),
        ("scope: {}", "", "`scope`"),
        (
            "scopes: {web: {include: ['web/**', pakage.json]}}",
            "",
            "\"pakage.json\" in scope web matches no file",
        ),
        ("scopes: {web: {include: []}}", "", "scope web includes no file"),
        ("scopes: {a: {include: [web]}, a: {include: [api]}}", "", "duplicate"),
        ("digest: {exclude: ['*.txt', '!code.txt']}", "", "cannot be negated"),
        ("digest: {exclude: ['[']}", "", "'['"),
        ("digest: {exclude: ['**']}", "", "would cover no file"),
        ("version: [", "", "didrun.yaml: "),
    ] {
        configured(yaml).never_skips(&format!("check {flags}"), reason);
    }
}

#[test]
fn the_repositorys_name_keeps_equal_trees_apart() {
    let repo = configured("repository: one\ndigest: {exclude: [didrun.yaml]}");
    repo.notices("echo 'repository: two\ndigest: {exclude: [didrun.yaml]}' >didrun.yaml");
}
