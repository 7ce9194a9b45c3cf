//! `once`, `why` and `history`. The S3 and HTTP stores are tested by tests/stores/run.

mod config;
mod each;
mod explaining;
mod files;
mod git_state;
mod ignored;
mod input;
mod key;
mod library;
mod machine;
mod named;
mod outputs;
mod released;
mod results;
mod stores;
mod tools;
#[cfg(target_os = "linux")]
mod traced;
mod variables;

use std::process::Command;

use crate::support::{Ran, Running, Scratch};

/// `check FLAGS` is `didrun once` on a command that first runs `$DURING`, then reports `$COUNT` tests and
/// exits with `$STATUS`. None of those is in the key. `put FILE [TEXT]` writes a file, with new text by default.
const FUNCTIONS: &str = r#"
    set -e
    check() { didrun "${SUBCOMMAND:-once}" "$@" --expect-count '(\d+) passed' -- sh "$OUTSIDE/suite" $ARGS; }
    put() { mkdir -p "$(dirname "$1")" && echo "${2:-$$}" >"$1"; }
    commit() { git add -A && git commit -qm change; }
"#;
const SUITE: &str = r#"
    : >"$OUTSIDE/ran"
    put() { mkdir -p "$(dirname "$1")" && echo "${2:-$$}" >"$1"; }
    eval "$DURING"
    echo "${COUNT:-12} passed"
    exit "${STATUS:-0}"
"#;

/// A repository in `repo/` with `code.txt` and `lib/util.txt` committed. `$OUTSIDE` is the directory above.
struct Repo(Scratch);

impl Repo {
    fn new() -> Repo {
        let repo = Repo(Scratch::new());
        repo.0.write("suite", SUITE).write("repo/code.txt", "one\n").write("repo/lib/util.txt", "util\n");
        repo.0.write(
            ".gitconfig",
            "[user]\nname = test\nemail = test@example.invalid\n[protocol.file]\nallow = always\n",
        );
        repo.given("git init -q && commit");
        repo
    }

    fn command(&self, script: &str) -> Command {
        let mut command = self.0.program("sh");
        let is_ours =
            |name: &str| ["GIT_", "DIDRUN_", "AWS_", "XDG_"].iter().any(|start| name.starts_with(start));
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_ours(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        let outside = self.0.path("");
        command.env("OUTSIDE", &outside).env("HOME", &outside).env("GIT_CONFIG_NOSYSTEM", "1");
        command.current_dir(self.0.path("repo")).args(["-c", &format!("{FUNCTIONS}{script}")]);
        command
    }

    /// `script` is run by `sh -e` in the repository.
    fn sh(&self, script: &str) -> Ran {
        let _ = std::fs::remove_file(self.0.path("ran"));
        Running::start(&mut self.command(script)).finish()
    }

    #[track_caller]
    fn given(&self, script: &str) -> &Repo {
        self.sh(script).exits(0);
        self
    }

    #[track_caller]
    fn runs(&self, script: &str) -> Ran {
        let ran = self.sh(script);
        assert!(self.0.path("ran").exists(), "`{script}` did not run the check: {}", ran.stderr);
        ran
    }

    #[track_caller]
    fn skips(&self, script: &str) -> Ran {
        let ran = self.sh(script);
        assert!(!self.0.path("ran").exists(), "`{script}` ran the check: {}", ran.stderr);
        ran.exits(0);
        ran
    }

    /// It runs, and after that it skips.
    #[track_caller]
    fn passes(&self, script: &str) -> &Repo {
        self.runs(script).exits(0);
        self.skips(script);
        self
    }

    #[track_caller]
    fn never_skips(&self, script: &str, reason: &str) {
        for _ in 0..2 {
            self.runs(script).exits(0).says(reason);
        }
    }

    /// `change` makes a check that was being skipped run again.
    #[track_caller]
    fn notices(&self, change: &str) -> &Repo {
        self.given("check").skips("check");
        self.given(change).runs("check").exits(0).says("no pass yet");
        self
    }

    #[track_caller]
    fn overlooks(&self, change: &str) -> &Repo {
        self.given("check").given(change).skips("check");
        self
    }
}
