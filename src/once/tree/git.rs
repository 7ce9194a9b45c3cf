//! Asks git where the repository is, which paths it tracks and which it ignores. Nothing here writes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;

use crate::once::question::{AnswerLimits, Printed, Question};
use crate::once::{Cancel, CannotSkip, Environment};

const GIT_LIMITS: AnswerLimits = AnswerLimits { time: Duration::from_secs(120), bytes: 4 << 30 };

/// Hooks export these. After a `cd` they point elsewhere, and a lone `GIT_DIR` makes git take the current
/// directory for the root, which would leave the files above it out of the key.
const LOCATION_VARS: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];
/// `check-ignore` refuses to run under any of these.
const PATHSPEC_VARS: [&str; 4] =
    ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"];

pub struct Git {
    program: PathBuf,
    environment: Environment,
    /// `--git-dir` and `--work-tree`, for a work tree that does not hold its repository.
    location: Vec<OsString>,
    pub cancel: Cancel,
}

pub struct Directories {
    pub root: PathBuf,
    pub git: PathBuf,
    /// Shared by all linked worktrees.
    pub common: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Nesting {
    Outermost,
    Nested,
}

impl Git {
    pub fn new(environment: &Environment, cancel: Cancel) -> Result<Git, CannotSkip> {
        let absolute = |name| environment.var(name).filter(|path| Path::new(path).is_absolute());
        let location = match (absolute("GIT_DIR"), absolute("GIT_WORK_TREE")) {
            (Some(git), Some(tree)) => {
                vec!["--git-dir".into(), git.into(), "--work-tree".into(), tree.into()]
            }
            _ => Vec::new(),
        };
        let program = environment.find_program("git").ok_or(CannotSkip::Git("it is not on PATH".into()))?;
        let mut environment = environment.clone();
        environment
            .vars
            .retain(|(name, _)| !LOCATION_VARS.iter().chain(&PATHSPEC_VARS).any(|unwanted| name == unwanted));
        Ok(Git { program, environment, location, cancel })
    }

    pub fn locate(&self, cwd: &Path) -> Result<Directories, CannotSkip> {
        let args = ["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"];
        let output = self.ask(cwd, Nesting::Outermost, &args, None, &[0])?;
        let resolve = |line: &[u8]| {
            let path = cwd.join(line.to_path_lossy());
            dunce::canonicalize(&path).map_err(CannotSkip::unreadable(&path))
        };
        match output.lines().collect::<Vec<_>>()[..] {
            [root, git, common] => {
                Ok(Directories { root: resolve(root)?, git: resolve(git)?, common: resolve(common)? })
            }
            _ => Err(CannotSkip::Git("it did not say where the repository is".into())),
        }
    }

    /// Whether both the git directory's mode and `core.sharedRepository` let its group write.
    pub fn shares_with_group(&self, directories: &Directories) -> Result<bool, CannotSkip> {
        const GROUP_WRITES: u32 = 0o020;
        #[cfg(unix)]
        {
            let about = directories.common.metadata().map_err(CannotSkip::unreadable(&directories.common))?;
            if std::os::unix::fs::MetadataExt::mode(&about) & GROUP_WRITES == 0 {
                return Ok(false);
            }
        }
        let args = ["config", "core.sharedRepository"];
        let setting = self.ask(&directories.root, Nesting::Outermost, &args, None, &[0, 1])?;
        Ok(match setting.to_str_lossy().trim().to_ascii_lowercase().as_str() {
            "group" | "true" | "yes" | "on" | "1" | "all" | "world" | "everybody" | "2" => true,
            other => u32::from_str_radix(other, 8).is_ok_and(|mode| mode & GROUP_WRITES != 0),
        })
    }

    /// Sorted paths, each of which ends in a NUL.
    pub fn tracked(&self, root: &Path, nesting: Nesting) -> Result<Vec<u8>, CannotSkip> {
        self.ask(root, nesting, &["ls-files", "-z", "--cached"], None, &[0])
    }

    /// Says of each path whether a pattern ignores it.
    pub fn ignores(&self, root: &Path, nesting: Nesting, paths: &[&[u8]]) -> Result<Vec<bool>, CannotSkip> {
        // After `./`, a name that starts with a colon is no pathspec magic.
        let input = paths.iter().flat_map(|path| [b"./", *path, b"\0"]).collect::<Vec<_>>().concat();
        let args = ["check-ignore", "--no-index", "-z", "--stdin"];
        let output = self.ask(root, nesting, &args, Some(input), &[0, 1])?;
        let ignored: HashSet<&[u8]> =
            output.split_str("\0").filter_map(|path| path.strip_prefix(b"./")).collect();
        Ok(paths.iter().map(|path| ignored.contains(path)).collect())
    }

    fn ask(
        &self,
        directory: &Path,
        nesting: Nesting,
        args: &[&str],
        input: Option<Vec<u8>>,
        good_codes: &[i32],
    ) -> Result<Vec<u8>, CannotSkip> {
        let mut command = self.environment.command(&self.program);
        command.current_dir(directory).env("LC_ALL", "C").env("GIT_FLUSH", "0");
        // A file monitor is one more opinion to doubt, and folding case would ignore `A` for the pattern `a`.
        command.args(["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.ignoreCase=false"]);
        match nesting {
            Nesting::Outermost => command.args(&self.location),
            // Left to search, git would answer for the outer repository when this one is broken.
            Nesting::Nested => command.args(["--git-dir=.git", "--work-tree=."]),
        };
        let broken = |error: io::Error| CannotSkip::Git(error.to_string());
        let question = Question::ask(command.args(args), input, GIT_LIMITS, &self.cancel).map_err(broken)?;
        let printed = question.answer().map_err(broken)?;
        match printed.status.code() {
            Some(code) if good_codes.contains(&code) => Ok(printed.stdout),
            _ => Err(failure(&printed)),
        }
    }
}

fn failure(Printed { status, stderr, .. }: &Printed) -> CannotSkip {
    let messages = stderr.to_str_lossy();
    let fatal = messages.lines().find_map(|line| line.strip_prefix("fatal: "));
    match fatal.or(messages.lines().next()) {
        Some(message) if message.starts_with("not a git repository (or any") => CannotSkip::NoRepository,
        Some(message) => CannotSkip::Git(message.into()),
        None => CannotSkip::Git(status.to_string()),
    }
}
