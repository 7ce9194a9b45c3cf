//! Asks git where the repository is and which paths it does not ignore. Nothing here writes.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use crate::once::{Cancel, Doubt, Environment};

pub const GIT_TIME_LIMIT: Duration = Duration::from_secs(120);
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Hooks export these. After a `cd` they point elsewhere, and a lone `GIT_DIR` makes git take the current
/// directory for the root, which would leave the files above it out of the key.
const LOCATION_VARS: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];

pub struct Git {
    program: PathBuf,
    vars: Vec<(OsString, OsString)>,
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
pub enum Repo {
    Outermost,
    Nested,
}

impl Git {
    pub fn new(environment: &Environment, cancel: Cancel) -> Result<Git, Doubt> {
        let absolute = |name| environment.var(name).filter(|path| Path::new(path).is_absolute());
        let location = match (absolute("GIT_DIR"), absolute("GIT_WORK_TREE")) {
            (Some(git), Some(tree)) => {
                vec!["--git-dir".into(), git.into(), "--work-tree".into(), tree.into()]
            }
            _ => Vec::new(),
        };
        let mut vars = environment.vars.clone();
        vars.retain(|(name, _)| !LOCATION_VARS.iter().any(|location| name == location));
        Ok(Git { program: environment.find_program("git")?, vars, location, cancel })
    }

    pub fn locate(&self, cwd: &Path) -> Result<Directories, Doubt> {
        let args = ["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"];
        let output = self.start(cwd, Repo::Outermost, &args)?.finish()?;
        let resolve = |line: &[u8]| {
            let path = cwd.join(line.to_path_lossy());
            dunce::canonicalize(&path).map_err(Doubt::unreadable(&path))
        };
        match output.lines().collect::<Vec<_>>()[..] {
            [root, git, common] => {
                Ok(Directories { root: resolve(root)?, git: resolve(git)?, common: resolve(common)? })
            }
            _ => Err(Doubt::Git("it did not say where the repository is".into())),
        }
    }

    pub fn tracked(&self, root: &Path, repo: Repo) -> Result<Running, Doubt> {
        self.start(root, repo, &["ls-files", "-z", "--cached"])
    }

    pub fn untracked(&self, root: &Path, repo: Repo) -> Result<Running, Doubt> {
        self.start(root, repo, &["ls-files", "-z", "--others", "--exclude-standard"])
    }

    pub fn ignores(&self, root: &Path, directory: &str) -> Result<bool, Doubt> {
        let args = ["check-ignore", "--quiet", "--no-index", "--", &format!("./{directory}")];
        let (status, _, messages) = self.start(root, Repo::Outermost, &args)?.wait()?;
        match status.code() {
            Some(0) => Ok(true),
            Some(1) => Ok(false),
            _ => Err(failure(status, &messages)),
        }
    }

    fn start(&self, directory: &Path, repo: Repo, args: &[&str]) -> Result<Running, Doubt> {
        let mut command = Command::new(&self.program);
        command.current_dir(directory).env_clear().envs(self.vars.iter().cloned()).env("LC_ALL", "C");
        // A file monitor is one more opinion to doubt, and folding case hides `A` behind a tracked `a`.
        command.args(["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.ignoreCase=false"]);
        match repo {
            Repo::Outermost => command.args(&self.location),
            // Left to search, git would answer for the outer repository when this one is broken.
            Repo::Nested => command.args(["--git-dir=.git", "--work-tree=."]),
        };
        command.args(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(broken)?;
        Ok(Running {
            stdout: read_in_background(child.stdout.take().expect("stdout is piped")),
            stderr: read_in_background(child.stderr.take().expect("stderr is piped")),
            child,
            deadline: Instant::now() + GIT_TIME_LIMIT,
            cancel: self.cancel.clone(),
        })
    }
}

/// A git process, which does not outlive this value.
pub struct Running {
    child: Child,
    stdout: Receiver<io::Result<Vec<u8>>>,
    stderr: Receiver<io::Result<Vec<u8>>>,
    deadline: Instant,
    cancel: Cancel,
}

impl Running {
    pub fn finish(self) -> Result<Vec<u8>, Doubt> {
        let (status, output, messages) = self.wait()?;
        if !status.success() {
            return Err(failure(status, &messages));
        }
        // git only warns of this, and lists the rest as if it were everything.
        match messages.lines().find(|line| line.contains("could not open directory")) {
            Some(warning) => Err(Doubt::Git(warning.trim_start_matches("warning: ").into())),
            None => Ok(output),
        }
    }

    fn wait(mut self) -> Result<(ExitStatus, Vec<u8>, String), Doubt> {
        let output = self.receive(&self.stdout)?;
        let messages = String::from_utf8_lossy(&self.receive(&self.stderr)?).into_owned();
        Ok((self.child.wait().map_err(broken)?, output, messages))
    }

    fn receive(&self, stream: &Receiver<io::Result<Vec<u8>>>) -> Result<Vec<u8>, Doubt> {
        loop {
            self.cancel.check()?;
            match stream.recv_timeout(CANCEL_CHECK_INTERVAL) {
                Ok(bytes) => return bytes.map_err(broken),
                Err(RecvTimeoutError::Timeout) if Instant::now() < self.deadline => {}
                Err(_) => return Err(Doubt::Git(format!("no answer in {}s", GIT_TIME_LIMIT.as_secs()))),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both do nothing once the child has been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read_in_background(mut pipe: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes))
    });
    receiver
}

fn broken(error: io::Error) -> Doubt {
    Doubt::Git(error.to_string())
}

fn failure(status: ExitStatus, messages: &str) -> Doubt {
    let fatal = messages.lines().find_map(|line| line.strip_prefix("fatal: "));
    match fatal.or(messages.lines().next()) {
        Some(message) if message.starts_with("not a git repository (or any") => Doubt::NoRepository,
        Some(message) => Doubt::Git(message.into()),
        None => Doubt::Git(status.to_string()),
    }
}
