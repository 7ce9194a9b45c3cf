//! Which variables count. Reading one cannot be watched, and counting all would never skip. But code that
//! reads a variable has to name it, so those count that the command or the repository's files name.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;

use bstr::ByteSlice;

use crate::once::Environment;
use crate::wildcard::is_listed;

/// Read by well-known tools, in code that is not the repository's.
#[rustfmt::skip]
const STEERING: &[&str] = &[
    "CI", "CONTINUOUS_INTEGRATION", "GITHUB_ACTIONS", "TZ", "LANG", "LANGUAGE", "LC_*", "DEBUG", "FORCE_COLOR", "NO_COLOR",
    "SOURCE_DATE_EPOCH", "FAKETIME*", "POSIXLY_CORRECT", "BASH_ENV", "LD_PRELOAD", "LD_LIBRARY_PATH", "DYLD_*",
    "TEST", "TESTS", "TEST_*", "UPDATE_*", "SKIP", "SEED", "DATABASE_URL", "PGHOST", "PGPORT", "PGDATABASE", "PGUSER",
    "CI_NODE_INDEX", "CI_NODE_TOTAL", "CIRCLE_NODE_*", "BUILDKITE_PARALLEL_JOB*", "ASDF_*_VERSION", "MISE_*_VERSION", "MISE_ENV",
    // JavaScript
    "NODE_*", "BABEL_*", "BROWSERSLIST*", "BUN_*", "CYPRESS_*", "DENO_*", "DOTENV_*", "ESLINT_*", "JEST_*", "MOCHA_*",
    "NEXT_PUBLIC_*", "NX_*", "PLAYWRIGHT_*", "PWDEBUG", "PWTEST_*", "REACT_APP_*", "TAP_*", "TSX_*", "TS_NODE_*",
    "VITE_*", "VITEST*", "NPM_CONFIG_WORKSPACE*", "NPM_CONFIG_IGNORE_SCRIPTS", "NPM_CONFIG_IF_PRESENT", "NPM_CONFIG_FILTER",
    "NPM_CONFIG_SCRIPT_SHELL", "NPM_CONFIG_NODE_OPTIONS", "NPM_CONFIG_OMIT",
    // Python
    "PYTHON*", "PYTEST_*", "TOXENV", "TOX_*", "NOX*", "DJANGO_*", "FLASK_*", "HYPOTHESIS_*", "MYPY*", "RUFF_*", "HATCH_ENV",
    "UV_PYTHON", "UV_NO_*", "UV_RESOLUTION", "UV_ENV_FILE", "OMP_*", "CUDA_VISIBLE_DEVICES",
    // Rust and Go
    "RUST_*", "RUSTC*", "RUSTFLAGS", "RUSTDOC*", "CARGO_BUILD_*", "CARGO_ENCODED_*", "CARGO_PROFILE_*", "CARGO_TARGET_*",
    "CLIPPY_*", "INSTA_*", "MIRIFLAGS", "NEXTEST_*", "PROPTEST_*", "QUICKCHECK_*",
    "GOFLAGS", "GOOS", "GOARCH", "GOAMD64", "GOARM*", "GODEBUG", "GOEXPERIMENT", "GOMAXPROCS", "GORACE", "GOTOOLCHAIN", "GOWORK",
    "GO111MODULE", "CGO_*",
    // C and C++
    "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS", "CPATH", "PKG_CONFIG_PATH", "MAKEFLAGS", "CMAKE_*",
    "CTEST_*", "GTEST_*", "*SAN_OPTIONS",
    // The JVM, .NET, Ruby, PHP, Perl and Elixir
    "CLASSPATH", "*JAVA_OPTIONS", "JAVA_OPTS", "JAVA_TOOL_OPTIONS", "MAVEN_OPTS", "MAVEN_ARGS", "GRADLE_OPTS",
    "ORG_GRADLE_PROJECT_*", "SBT_OPTS", "SPRING_*", "DOTNET_*", "ASPNETCORE_*", "RUBYOPT", "RUBYLIB", "BUNDLE_GEMFILE",
    "BUNDLE_WITH*", "RAILS_*", "RACK_ENV", "SPEC", "SPEC_OPTS", "TESTOPTS", "APP_ENV", "PHPRC", "PHP_INI_SCAN_DIR", "XDEBUG_*",
    "PERL5*", "HARNESS_*", "MIX_*", "ERL_*FLAGS", "ELIXIR_ERL_OPTIONS",
];

/// They differ between shells, hooks and builds of one set-up. Where a tool is counts through the tool.
#[rustfmt::skip]
const NOISE: &[&str] = &[
    // Shells and terminals
    "_", "PWD", "OLDPWD", "SHLVL", "SHELL", "HOME", "PATH", "USER", "USERNAME", "LOGNAME", "HOSTNAME", "MAIL", "TMPDIR",
    "TMP", "TEMP", "TERM", "TERM_PROGRAM*", "TERM_SESSION_ID", "TERMINFO*", "COLORTERM", "COLORFGBG", "COLUMNS", "LINES", "LC_TERMINAL*", "LS_COLORS",
    "EDITOR", "VISUAL", "PAGER", "LESS", "LESSOPEN", "LESSCLOSE", "MANPATH", "INFOPATH", "PS1", "PS2", "PROMPT", "PROMPT_COMMAND", "HISTFILE*", "HISTSIZE", "HISTCONTROL", "TMUX*", "STY",
    "WINDOWID", "SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY", "GPG_TTY", "XDG_SESSION_*", "XDG_RUNTIME_DIR", "DBUS_*", "ITERM_*", "KITTY_*", "WEZTERM_*", "WT_SESSION", "WT_PROFILE_ID",
    "VSCODE_*", "WSL_*", "DIRENV_*", "__CF*", "__MISE_*", "SESSIONNAME", "COMPUTERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
    // git's hooks
    "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_EXEC_PATH", "GIT_EDITOR", "GIT_PAGER",
    "GIT_ASKPASS", "GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_CONFIG_PARAMETERS", "GIT_REFLOG_ACTION",
    // Where tools are, and how they were started
    "INIT_CWD", "NODE", "COLOR", "NODE_EXTRA_CA_CERTS", "NODE_COMPILE_CACHE", "NPM_EXECPATH", "NPM_NODE_EXECPATH",
    "NPM_COMMAND", "NPM_LIFECYCLE_SCRIPT", "NPM_PACKAGE_JSON", "NPM_CONFIG_USER_AGENT", "NPM_CONFIG_*PREFIX", "NPM_CONFIG_CACHE",
    "NPM_CONFIG_*CONFIG", "NVM_*", "FNM_*", "BUN_INSTALL", "DENO_INSTALL*", "PNPM_HOME", "VIRTUAL_ENV*", "CONDA_PREFIX*", "CONDA_SHLVL", "CONDA_*EXE", "PYENV_*",
    "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "PYTHONSTARTUP", "PYTHON_BASIC_REPL", "PYTEST_CURRENT_TEST", "CARGO_HOME",
    "RUSTUP_HOME", "RUST_RECURSION_COUNT", "JAVA_HOME*", "DOTNET_ROOT*", "GOPATH", "GOROOT*", "DIDRUN_BACKEND*", "DIDRUN_TOKEN",
    // A build's ids
    "GITHUB_SHA", "GITHUB_*_SHA", "GITHUB_RUN_*", "GITHUB_*_ID", "GITHUB_*ACTOR", "GITHUB_ACTION", "GITHUB_ACTION_*",
    "GITHUB_JOB", "GITHUB_WORKFLOW*", "GITHUB_WORKSPACE", "GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE",
    "GITHUB_EVENT_PATH", "GITHUB_STEP_SUMMARY", "RUNNER_NAME", "RUNNER_TEMP", "RUNNER_TRACKING_ID", "RUNNER_WORKSPACE",
    "ACTIONS_*_URL", "ACTIONS_*_ID", "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID", "TRACEPARENT", "CI_*_ID", "CI_*_IID", "CI_*_URL",
    "CI_*_AT", "CI_*SHA", "CI_COMMIT_MESSAGE", "CI_COMMIT_TITLE", "CI_COMMIT_TIMESTAMP", "CI_COMMIT_AUTHOR", "CI_RUNNER_*",
    "CI_PROJECT_DIR", "GITLAB_USER_*", "CIRCLE_*_ID", "CIRCLE_*BUILD_NUM", "CIRCLE_BUILD_URL", "CIRCLE_SHA1", "BUILDKITE_*_ID",
    "BUILDKITE_BUILD_*", "BUILDKITE_AGENT_*", "BUILDKITE_COMMIT", "BUILDKITE_MESSAGE", "TRAVIS_*_ID", "TRAVIS_*_NUMBER",
    "TRAVIS_*_URL", "TRAVIS_COMMIT*", "BITBUCKET_*_UUID", "BITBUCKET_BUILD_NUMBER", "BITBUCKET_COMMIT", "BUILD_ID",
    "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL", "BUILD_DISPLAY_NAME", "BUILD_BUILD*", "BUILD_SOURCEVERSION*", "SYSTEM_JOBID", "SYSTEM_PLANID",
    "EXECUTOR_NUMBER", "NODE_NAME", "NODE_LABELS", "GIT_COMMIT", "GIT_PREVIOUS_*", "CODEBUILD_BUILD_*", "NX_TASK_HASH", "TURBO_HASH",
];

/// They pick which files a shim or a tool goes on to read. No runtime is asked its version for a traced key, so
/// there they count.
#[rustfmt::skip]
const PICK_TOOLS: &[&str] = &[
    "*ENV_VERSION", "*ENV_ROOT", "*_HOME", "VIRTUAL_ENV", "CONDA_PREFIX", "RUSTUP_TOOLCHAIN", "GOROOT", "GOPATH", "GEM_PATH",
    "DOTNET_ROOT", "ASDF_*", "UV_PROJECT_ENVIRONMENT", "GIT_CONFIG_GLOBAL",
];

/// Only whether one is set counts.
#[rustfmt::skip]
const CREDENTIALS: &[&str] = &[
    "*TOKEN", "*SECRET", "*PASSWORD", "*PASSWD", "*PASSPHRASE", "*API_KEY", "*APIKEY", "*ACCESS_KEY", "*ACCESS_KEY_ID",
    "*SECRET_KEY", "*PRIVATE_KEY", "*_CREDENTIALS", "*_JWT", "*_JWT_V2",
];

/// A coverage tool that is around didrun sets one of these, and needs the command to really run.
#[rustfmt::skip]
const COVERAGE: &[&str] = &[
    "NYC_CONFIG", "NYC_PROCESS_ID", "NYC_CWD", "NODE_V8_COVERAGE", "DENO_COVERAGE_DIR", "COVERAGE_RUN", "COVERAGE_PROCESS_START",
    "COVERAGE_PROCESS_CONFIG", "COV_CORE_SOURCE", "LLVM_PROFILE_FILE", "CARGO_LLVM_COV", "GOCOVERDIR", "GCOV_PREFIX",
];

/// They say where results go, and a caller that sets them means nothing else.
const STORE_SETTINGS: &[&str] = &["DIDRUN_BACKEND*", "DIDRUN_TOKEN"];

/// What decides whether a variable counts, beside the lists here.
pub struct VariableRules<'a> {
    /// The words of [`words_to_look_for`] that were found.
    pub mentioned: &'a dyn Fn(&str) -> bool,
    /// The API's `env`.
    pub given: &'a [String],
    pub exclude: &'a [String],
    pub is_traced: bool,
}

pub fn coverage_tool(environment: &Environment) -> Option<String> {
    COVERAGE.iter().find(|name| environment.text(name).is_some()).map(|name| (*name).into())
}

/// The words whose presence in a file would make one of the variables count.
pub fn words_to_look_for(environment: &Environment) -> BTreeSet<String> {
    let names = environment.vars.iter().map(|(name, _)| spelling(name));
    let undecided = names.filter(|name| !is_noise(name) && !is_steering(name));
    undecided.flat_map(|name| words_that_name(&name)).collect()
}

/// The hash of each variable that counts.
pub fn that_count(environment: &Environment, root: &Path, rules: &VariableRules) -> BTreeMap<String, String> {
    let mut counted = BTreeMap::new();
    for (name, value) in &environment.vars {
        let name = spelling(name);
        let is_given = rules.given.iter().any(|given| spelling(given.as_ref()) == name)
            && !is_listed(STORE_SETTINGS, &name);
        let is_named =
            || is_steering(&name) || words_that_name(&name).iter().any(|word| (rules.mentioned)(word));
        let picks_a_tool = rules.is_traced && is_listed(PICK_TOOLS, &name);
        // Libraries print other symbols on Linux's own console, even into a pipe.
        let is_plain_console = name == "TERM" && value == "linux";
        if is_given
            || !is_listed(rules.exclude, &name)
                && (picks_a_tool || is_plain_console || !is_noise(&name) && is_named())
        {
            // The path of a key file is no secret, and says which account the command gets.
            let is_secret = || {
                is_listed(CREDENTIALS, name.to_ascii_uppercase()) && !environment.cwd.join(value).is_file()
            };
            let hashed = match value.as_encoded_bytes() {
                [_, ..] if !is_given && is_secret() => "set".into(),
                // `PYTHONPATH=$PWD/src` means the same in every clone.
                value => hash(&name, &value.replace(root.as_os_str().as_encoded_bytes(), "\0")),
            };
            counted.insert(name, hashed);
        }
    }
    counted
}

/// The hash of each variable that is set and that one of `patterns` names.
pub fn matching(environment: &Environment, patterns: &[String]) -> BTreeMap<String, String> {
    let patterns: Vec<String> = patterns.iter().map(|pattern| spelling(pattern.as_ref())).collect();
    let all = environment.vars.iter().map(|(name, value)| (spelling(name), value));
    let chosen = all.filter(|(name, _)| is_listed(&patterns, name));
    chosen.map(|(name, value)| (name.clone(), hash(&name, value.as_encoded_bytes()))).collect()
}

pub fn hash(name: &str, value: &[u8]) -> String {
    blake3::Hasher::new_derive_key("didrun variable")
        .update(name.as_bytes())
        .update(b"=")
        .update(value)
        .finalize()
        .to_string()
}

/// Windows does not tell `Path` from `PATH`.
pub(super) fn spelling(name: &OsStr) -> String {
    let name = name.to_string_lossy();
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.into_owned() }
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn longest_word(name: &str) -> &str {
    name.split(|c| !u8::try_from(c).is_ok_and(is_word_byte)).max_by_key(|word| word.len()).unwrap_or(name)
}

fn is_noise(name: &str) -> bool {
    is_listed(NOISE, name.to_ascii_uppercase()) || is_listed(COVERAGE, name)
}

fn is_steering(name: &str) -> bool {
    is_listed(STEERING, name.to_ascii_uppercase())
}

/// Code may put a name together from a prefix such as `APP_`, and libraries for settings fold its case.
fn words_that_name(name: &str) -> Vec<String> {
    let word = longest_word(name);
    let prefixes = word.match_indices('_').filter(|(at, _)| *at > 0).map(|(at, _)| word[..=at].to_owned());
    let folded = word.contains('_').then(|| spelling(word.to_ascii_lowercase().as_ref()));
    prefixes.chain(folded).chain([word.to_owned()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_has_one_star_at_most_and_no_noise_hides_a_steering_variable() {
        for pattern in [STEERING, NOISE, CREDENTIALS].concat() {
            assert!(
                pattern.matches('*').count() <= 1 && pattern == pattern.to_ascii_uppercase(),
                "{pattern}"
            );
        }
        for pattern in STEERING {
            assert!(!is_noise(&pattern.replace('*', "X")), "{pattern}");
        }
    }
}
