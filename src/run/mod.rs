//! One run, in three steps: observe the command, judge what was seen, and commit what follows from it.

mod observe;
mod watcher;

pub use observe::{observe, unless_truncated};

use crate::error::Error;
use crate::evidence::baseline::{self, Floor};
use crate::evidence::{Probes, Setting};
use crate::paths::Listings;
use crate::process::Control;
use crate::spec::{Evidence, Spec};
use crate::verdict::{self, Verdict};

pub async fn run(spec: &Spec, control: &Control) -> Result<Verdict, Error> {
    check_shape(spec)?;
    let floor = Floor::load(spec.baseline.as_ref(), spec.directory())?;
    let observation = observe(spec, control, &Listings::default()).await?;
    let mut verdict = verdict::judge(observation, floor.as_ref())?;
    if let Some(floor) = floor {
        let notes = floor.commit(&verdict.measured(), verdict.outcome.ok)?;
        verdict.outcome.notes.extend(notes);
    }
    Ok(verdict)
}

/// Finds every mistake in `spec` that can be found without running it or reading a file.
pub fn validate(spec: &Spec) -> Result<(), Error> {
    check_shape(spec)?;
    Probes::new(&spec.evidence, spec.expect_failure.as_ref(), &Setting::default()).map(drop)
}

fn check_shape(spec: &Spec) -> Result<(), Error> {
    if spec.command.is_empty() {
        return Err(Error::invalid("there is no command to run"));
    }
    if spec.evidence.is_empty() {
        return Err(Error::NoEvidence);
    }
    if spec.evidence.iter().all(|evidence| matches!(evidence, Evidence::Rejects { .. })) {
        return Err(Error::invalid(
            "a rejected pattern alone is not evidence, since a command that did nothing avoids it too: \
             give at least one evidence predicate beside it",
        ));
    }
    if spec.timeout.is_some_and(|timeout| timeout.is_zero()) {
        return Err(Error::invalid("the timeout must be more than 0; leave it out to have none"));
    }
    spec.baseline.iter().try_for_each(|settings| baseline::validate(settings, &spec.evidence))
}
