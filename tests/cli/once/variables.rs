//! Which variables count.

use super::Repo;

#[test]
fn a_variable_counts_if_a_file_or_the_command_names_it() {
    let repo = Repo::new();
    repo.passes("check").skips("SHARD=1 check");
    repo.given("put lib/a.txt 'env.SHARD, MY_FLAGS, PREFIX_ and api_url'").passes("check");
    for name in ["SHARD", "PREFIX_DEBUG", "API_URL"] {
        repo.runs(&format!("{name}=value-one check")).says(&format!("${name}"));
        repo.passes(&format!("{name}=value-two check")).passes(&format!("{name}= check"));
    }
    repo.skips("SHAR=1 FLAGS=1 check");
    repo.sh("grep -r value- .git/didrun").exits(1);
    repo.passes("ARGS='$MODE' MODE=a check").passes("ARGS='$MODE' MODE=b check");
    repo.given("put lib/a.txt 'nothing'").passes("check").skips("SHARD=1 check");
}

#[test]
fn an_ignored_script_on_the_command_line_names_variables_too() {
    let repo = Repo::new();
    repo.given("put .gitignore local.sh; put local.sh '$SHARD'");
    repo.passes("ARGS=local.sh SHARD=1 check").passes("ARGS=local.sh SHARD=2 check");
}

#[test]
fn those_that_steer_known_tools_count_unnamed() {
    let repo = Repo::new();
    repo.passes("check");
    for name in ["CI", "TZ", "NODE_OPTIONS", "PYTEST_ADDOPTS", "GOFLAGS", "RUSTFLAGS", "npm_config_workspace"]
    {
        repo.runs(&format!("{name}=other check")).says(&format!("${name}"));
    }
    repo.skips("check");
}

#[test]
fn a_shells_and_a_builds_own_never_count_and_of_a_credential_only_that_it_is_set() {
    let repo = Repo::new();
    let noise = [
        "TERM",
        "SHLVL",
        "OLDPWD",
        "GITHUB_RUN_ID",
        "GITHUB_SHA",
        "CI_JOB_ID",
        "BUILD_NUMBER",
        "GIT_AUTHOR_DATE",
    ];
    repo.given(&format!("put a.txt '{} NPM_TOKEN TOKEN_LIMIT'", noise.join(" "))).passes("check");
    repo.skips(&format!("{}=7 PATH=$PATH:/nowhere check", noise.join("=7 ")));
    repo.passes("TERM=linux check");
    repo.passes("NPM_TOKEN=one check").skips("NPM_TOKEN=two check");
    repo.passes("NPM_TOKEN= check").passes("TOKEN_LIMIT=1 check").passes("TOKEN_LIMIT=2 check");
}

#[test]
fn a_key_variable_that_is_not_set_is_pointed_out() {
    let (repo, said) = (Repo::new(), "The key variable SHRAD is not set");
    repo.runs("check --key-env SHRAD").says(said);
    repo.skips("check --key-env SHRAD").says(said);
    repo.skips("didrun why").prints(said);
}

#[test]
fn nothing_is_skipped_under_a_coverage_tool() {
    let repo = Repo::new();
    repo.passes("check");
    for name in ["NYC_CONFIG", "NODE_V8_COVERAGE", "COVERAGE_PROCESS_START", "LLVM_PROFILE_FILE"] {
        repo.never_skips(&format!("{name}=../a check"), "a coverage tool");
    }
    repo.skips("check");
    repo.runs("NYC_CONFIG=a STATUS=1 check").exits(1);
    repo.passes("check");
}

#[test]
fn a_credential_that_is_the_path_of_a_file_counts_by_its_value() {
    let repo = Repo::new();
    repo.given("put a.txt APP_CREDENTIALS; put ../one.json; put ../two.json");
    repo.passes("APP_CREDENTIALS=../one.json check").passes("APP_CREDENTIALS=../two.json check");
}
