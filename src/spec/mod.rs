//! What to run, and what would show that it ran.

mod evidence;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::evidence::{CountBy, Dialect, Evidence, PatternSource, Place, TestRule};
use crate::error::Error;
use crate::os_text;
use crate::outcome::{Check, Outcome};

pub const DEFAULT_KILL_AFTER: Duration = Duration::from_secs(1);
pub const DEFAULT_CAPTURE_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Spec {
    pub command: Vec<OsString>,
    pub cwd: Option<PathBuf>,
    /// The command's whole environment. `None` is ours.
    pub env: Option<Vec<(OsString, OsString)>>,
    /// The variables of `env` that the caller set or unset for this command alone.
    pub env_given: Vec<String>,
    pub evidence: Vec<Evidence>,
    pub expect_failure: Option<PatternSource>,
    pub baseline: Option<Baseline>,
    pub timeout: Option<Duration>,
    pub kill_after: Duration,
    pub input: Input,
    /// Copy the command's output to our own stdout and stderr as it comes.
    pub echo: bool,
    /// Bytes of each stream to keep in the outcome. `None` keeps nothing, and is not truncation.
    pub capture: Option<usize>,
    /// Keep every test case for a report. Memory then grows with the number of tests.
    pub keep_cases: bool,
    /// Give the command pseudo-terminals for its output.
    pub tty: bool,
    /// Watch what the command touches, where that can be done. The verdict then says what that was.
    pub trace: bool,
    /// This process runs nothing else, so it may adopt and reap whatever the command orphans.
    pub sole_child: bool,
    /// Answers for [`Evidence::Custom`].
    pub host: Option<Arc<dyn Host>>,
}

impl Spec {
    pub fn new(command: Vec<OsString>, evidence: Vec<Evidence>) -> Spec {
        Spec {
            command,
            cwd: None,
            env: None,
            env_given: Vec::new(),
            keep_cases: false,
            evidence,
            expect_failure: None,
            baseline: None,
            timeout: None,
            kill_after: DEFAULT_KILL_AFTER,
            input: Input::Empty,
            echo: false,
            capture: None,
            tty: false,
            trace: false,
            sole_child: false,
            host: None,
        }
    }

    /// The directory that the command's relative paths start from.
    pub fn directory(&self) -> &Path {
        self.cwd.as_deref().unwrap_or(Path::new("."))
    }

    /// A variable as the command will see it.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        let Some(env) = &self.env else { return std::env::var_os(name) };
        env.iter().rfind(|(key, _)| is_same_variable(key, name)).map(|(_, value)| value.clone())
    }

    pub fn shown_command(&self) -> Vec<String> {
        self.command.iter().map(|argument| argument.to_string_lossy().into_owned()).collect()
    }
}

pub fn is_same_variable(known: &OsStr, name: &str) -> bool {
    if cfg!(windows) { known.eq_ignore_ascii_case(name) } else { known == name }
}

#[derive(Clone, Debug)]
pub enum Input {
    Empty,
    Inherit,
    Bytes(Arc<[u8]>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Baseline {
    #[serde(with = "os_text")]
    pub path: PathBuf,
    pub tolerance_percent: f64,
    /// Write the file after a pass, instead of holding the run to it.
    pub update: bool,
    /// `DIDRUN_BASELINE=off` leaves it out of this run.
    #[serde(default)]
    pub off: bool,
}

impl Spec {
    /// Call it once `env` is set, since `DIDRUN_BASELINE` has a say.
    pub fn set_baseline(
        &mut self,
        path: Option<PathBuf>,
        tolerance: Option<f64>,
        update: bool,
    ) -> Result<(), Error> {
        let Some(path) = path else {
            let unused =
                Error::invalid("a tolerance or an update has nothing to apply to: add --baseline FILE");
            return if tolerance.is_some() || update { Err(unused) } else { Ok(()) };
        };
        let is_ci = self
            .variable("CI")
            .is_some_and(|ci| !["", "0", "false"].iter().any(|no| ci.eq_ignore_ascii_case(no)));
        let (update, off) = match self.variable("DIDRUN_BASELINE").unwrap_or_default().to_str() {
            Some("") => (update, false),
            Some("off") => (false, true),
            Some("update") if update || !is_ci => (true, false),
            Some("update") => {
                return Err(Error::invalid(
                    "DIDRUN_BASELINE=update is refused where CI is set, since every build would then pass its own \
                     baseline. Update it on your machine and commit it, or give --update-baseline",
                ));
            }
            _ => return Err(Error::invalid("DIDRUN_BASELINE must be update or off")),
        };
        self.baseline = Some(Baseline { path, tolerance_percent: tolerance.unwrap_or(0.0), update, off });
        Ok(())
    }
}

pub type Reply<'a, T> = Pin<Box<dyn Future<Output = Result<T, Error>> + Send + 'a>>;

/// The embedding program's own predicates, all of them at once and in order.
pub trait Host: Send + Sync {
    /// Returns a ticket for what they saw, since runs of the same predicates may overlap.
    fn before(&self) -> Reply<'_, u64>;
    fn check<'a>(&'a self, ticket: u64, outcome: &'a Outcome) -> Reply<'a, Vec<Check>>;
}
