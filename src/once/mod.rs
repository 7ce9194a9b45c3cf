//! Skips a check that this exact code has provably passed. Any doubt costs a run, never a wrong skip.

mod attempt;
mod cancel;
pub mod clock;
mod config;
mod consultation;
mod decision;
mod difference;
mod doubt;
mod environment;
mod files;
mod history;
mod job;
mod key;
mod name;
mod outputs;
mod proof;
mod reason;
mod recording;
mod store;
mod subject;
mod tree;
mod why;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::attempt::Attempt;
use self::cancel::{Cancel, Interruptible};
pub use self::difference::Difference;
pub use self::doubt::Doubt;
use self::environment::Environment;
pub use self::history::{CheckHistory, History, history};
use self::job::Job;
pub use self::reason::{Reason, verb};
use self::recording::Recording;
pub use self::store::{JournalEntry, Record};
pub use self::tree::{Change, FileChange};
pub use self::why::{Explanation, why, why_as_last_run};
use crate::blocking::blocking;
use crate::error::Error;
use crate::formats::TestRun;
use crate::outcome::Outcome;
use crate::process::Control;
use crate::run;
use crate::spec::Spec;
use crate::verdict::Verdict;
use crate::words::one_line;

const BACKEND_VAR: &str = "DIDRUN_BACKEND";
/// Inside a git directory. Each format has its own, so that versions can share a clone.
const STATE_DIRECTORY: &str = "didrun/v1";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct OnceOptions {
    pub name: Option<String>,
    pub force: bool,
    pub scope: Option<String>,
    pub all_scopes: bool,
    pub key_env: Vec<String>,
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
    /// As in [`Verdict`], for the report that [`OnceOptions::report`] names.
    #[serde(skip)]
    reported: Option<TestRun>,
}

impl From<OnceOutcome> for Verdict {
    fn from(OnceOutcome { outcome, reported, .. }: OnceOutcome) -> Verdict {
        Verdict { outcome, reported, ..Verdict::default() }
    }
}

pub enum Event<'a> {
    /// The command is about to start. Not sent when skipping is turned off.
    Running { name: &'a str, reason: &'a Reason },
}

pub async fn once(
    spec: &Spec,
    options: &OnceOptions,
    control: &Control,
    on_event: impl Fn(Event) + Send + Sync,
) -> Result<OnceOutcome, Error> {
    let (environment, job) = prepare(spec, options)?;
    let name = job.terms.name.clone();
    let work = Interruptible::new(control);
    let mut attempt = Attempt::default();

    let search = async {
        let proof = attempt.find_proof(environment, job, options.force, work.cancel.clone()).await?;
        attempt.note_skip(&proof).await?;
        Ok(proof)
    };
    let reason = match work.run(search).await? {
        Ok(proof) => {
            let (reason, flaky) = (proof.to_string(), proof.record.flaky);
            return Ok(OnceOutcome {
                outcome: proof.replay(spec),
                name,
                skipped: true,
                reason,
                flaky,
                ..Default::default()
            });
        }
        Err(reason) => reason,
    };

    work.run(attempt.prepare_to_run(&reason)).await?;
    if !matches!(reason, Reason::TurnedOff) {
        on_event(Event::Running { name: &name, reason: &reason });
        // Lets a listener that shares this task speak before the command does.
        tokio::task::yield_now().await;
    }
    let run = run::run(spec, control).await?;
    let Recording { recorded, flaky, warning } = match run.outcome.interrupted {
        // The request to stop has been met, and all that is left is a line of history.
        Some(_) => attempt.record(&run).await,
        None => work.run(attempt.record(&run)).await?,
    };
    let (reason, warning) = (reason.to_string(), warning.as_deref().map(one_line));
    let Verdict { outcome, reported, .. } = run;
    Ok(OnceOutcome { outcome, name, skipped: false, reason, recorded, flaky, warning, reported })
}

fn prepare(spec: &Spec, options: &OnceOptions) -> Result<(Environment, Job), Error> {
    if options.scope.is_some() && options.all_scopes {
        return Err(Error::invalid("give one scope or all scopes, not both"));
    }
    if let Some(variable) = options
        .key_env
        .iter()
        .find(|name| name.is_empty() || name.contains(['=', ',', ' ', '\0', '*', '?', '$', '%', '.']))
    {
        // What follows a `=` may be a secret.
        let shown = variable.split_inclusive('=').next().unwrap_or_default();
        return Err(Error::Invalid(format!(
            "{shown:?} is not a variable's name: give each key variable by name alone"
        )));
    }
    run::validate(spec)?;
    let environment = Environment::new(spec.cwd.as_deref(), spec.env.as_deref());
    let name = match &options.name {
        Some(name) => name::validate(name).map(|()| name.clone()).map_err(Error::Invalid)?,
        None => name::default_for(environment.text("npm_lifecycle_event"), &spec.command[0]),
    };
    Ok((environment, Job::new(name, spec, options)))
}
