//! Skips a check that has passed on this exact code, in these surroundings. When didrun cannot tell whether it
//! has, it runs the check.

mod advice;
mod assessment;
mod cancel;
mod cannot_skip;
pub mod clock;
mod config;
mod decision;
mod departure;
mod difference;
mod environment;
mod files;
mod history;
mod identity;
mod inert_inputs;
mod job;
mod key;
mod name;
mod named_files;
mod named_inputs;
mod other_writers;
mod parallel;
mod question;
mod reason;
mod recorded_pass;
mod repository;
mod results;
mod state_directory;
mod stdin;
mod store;
mod surroundings;
mod survey;
mod traced;
mod traced_lookup;
mod tree;
mod why;
mod working_copy;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::cancel::Cancel;
pub use self::cannot_skip::CannotSkip;
pub use self::difference::Difference;
use self::environment::Environment;
pub use self::history::{CheckHistory, History, history};
pub use self::reason::{Reason, verb};
pub use self::repository::{DueRun, Lookup, Repository};
pub use self::store::{JournalEntry, Record};
pub use self::tree::{ChangeKind, FileChange};
pub use self::why::{Explanation, why, why_as_last_run};
use crate::error::Error;
use crate::formats::TestRun;
use crate::outcome::Outcome;
use crate::process::Control;
use crate::run;
use crate::spec::Spec;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct OnceOptions {
    pub name: Option<String>,
    pub force: bool,
    pub scope: Option<String>,
    pub all_scopes: bool,
    pub key_env: Vec<String>,
    /// The pass depends only on what the run touches.
    pub trace: bool,
    /// A file that the caller will write the result to, and that therefore stays out of the key.
    #[serde(skip)]
    pub report: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OnceOutcome {
    /// For a skip, the pass as it was recorded, without its output.
    #[serde(flatten)]
    pub outcome: Outcome,
    pub name: String,
    pub skipped: bool,
    /// Why it was skipped, or why it was not.
    pub reason: String,
    /// This run's result is in the local store.
    pub recorded: bool,
    /// This exact code has both passed and failed.
    pub flaky: bool,
    /// Why the result was not recorded, or not shared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// Why the pass covers all files, although the run was to be traced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untraced: Option<String>,
    /// Such as `1 test, down from 417`. The notes say it too.
    #[serde(skip)]
    pub fall: Option<String>,
    /// As in [`Verdict`], for the report that [`OnceOptions::report`] names.
    #[serde(skip)]
    reported: Option<TestRun>,
    #[serde(skip)]
    count: Option<f64>,
}

impl From<OnceOutcome> for Verdict {
    fn from(OnceOutcome { outcome, reported, count, .. }: OnceOutcome) -> Verdict {
        Verdict { outcome, reported, count, ..Verdict::default() }
    }
}

/// `on_run` is told when the command is about to start, unless skipping is turned off.
pub async fn once(
    spec: &Spec,
    options: &OnceOptions,
    control: &Control,
    on_run: impl Fn(&DueRun) + Send + Sync,
) -> Result<OnceOutcome, Error> {
    let repository = Repository::open(spec, Vec::new(), control).await?;
    let due = match repository.look_up(spec, options, None).await? {
        Lookup::Skip(skip) => return Ok(*skip),
        Lookup::Run(due) => *due,
    };
    if !matches!(due.reason, Reason::TurnedOff) {
        on_run(&due);
        // Lets a listener that shares this task speak before the command does.
        tokio::task::yield_now().await;
    }
    let verdict = run::run(&due.adjust(spec), control).await?;
    repository.record(due, verdict).await
}
