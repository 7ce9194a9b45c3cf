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
    let repo = configured("version: '1'\ndigest:\n  exclude: ['**/*.png', '*.txt', ./api/]\n");
    repo.overlooks("echo a >logo.png; echo a >lib/a.png; echo two >code.txt; echo a >api/new");
    repo.notices("echo two >lib/util.txt");
    repo.passes("echo a >web/a; DURING='echo $$ >shot.png' check");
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
    let check = "check --scope inner";
    repo.given("git init -q nested; mkdir nested/src; echo a >nested/src/a.c").passes(check);
    repo.given("echo b >nested/src/a.c").passes(check).given("echo a >nested/other").skips(check);
}

#[test]
fn a_lone_scope_covers_only_checks_that_start_inside_it_or_name_it() {
    let repo = configured("scopes: {web: {include: ['web/**', code.txt]}}");
    let [inside, named, at_the_root, elsewhere] =
        ["cd web; check", "check named --scope web", "check", "cd api; check"];
    repo.passes(inside).passes(named).passes(at_the_root).passes(elsewhere).given("echo two >lib/util.txt");
    repo.skips(inside).says("in scope web");
    repo.skips(named);
    repo.passes(at_the_root).passes(elsewhere).given("echo a >web/app.js").passes(inside);
}

#[test]
fn a_scope_leaves_out_only_the_ignored_files_that_are_another_scopes() {
    let repo = configured(TWO_SCOPES);
    let check = "check --scope web";
    repo.given("printf 'dist\nnode_modules\n' >.gitignore").passes(check);
    repo.given("put api/dist/a").skips(check);
    for path in ["web/dist/a", "lib/dist/a", "node_modules/a/a"] {
        repo.given(&format!("put {path}")).passes(check);
    }
}

#[test]
fn ignored_paths_and_variables_can_be_left_out_and_added() {
    let repo = configured(
        "ignored: {exclude: [tmp], include: ['logs/seed*']}\nvariables: {exclude: [TZ], include: ['CONTAINER_*', HOME]}\ndigest: {exclude: [didrun.yaml]}",
    );
    repo.given("printf 'tmp\nlogs\n' >.gitignore")
        .overlooks("put tmp/a; put logs/other")
        .notices("put logs/seed");
    repo.skips("TZ=Asia/Tokyo check");
    repo.runs("CONTAINER_IMAGE=a check").says("(changed: $CONTAINER_IMAGE)");
    repo.passes("HOME=/ check").given("put tmp/tracked; git add -f tmp/tracked").passes("check");
}

#[test]
fn the_output_of_a_command_counts() {
    let repo = configured("commands: ['cat ../server']");
    repo.never_skips("check", "`cat ../server` failed");
    repo.given("echo private-15 >../server").passes("check").skips("check");
    repo.given("echo private-16 >../server").runs("check").says("(changed: the output of `cat ../server`)");
    repo.passes("mkdir -p lib; cd lib; check");
    repo.sh("grep -r private .git/didrun").exits(1);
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
        ("variables: {include: ['A*B*']}", "", "not a variable's name"),
        ("ignored: [tmp]", "", "didrun.yaml: "),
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
