//! Whether a check would run now, and why, without running it.

use serde::Serialize;

use super::attempt::Attempt;
use super::job::Job;
use super::subject::in_this_repository;
use super::{Difference, Environment, Interruptible, OnceOptions, Reason, name};
use crate::error::Error;
use crate::process::Control;
use crate::spec::Spec;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub name: String,
    /// From the root, for a check that runs elsewhere than in the current directory.
    pub directory: Option<String>,
    pub would_skip: bool,
    pub reason: String,
    /// From the last pass in this clone.
    pub difference: Option<Difference>,
}

/// Explains the check that [`once`](super::once) would run for the same arguments.
pub async fn why(spec: &Spec, options: &OnceOptions, control: &Control) -> Result<Explanation, Error> {
    let (environment, job) = super::prepare(spec, options)?;
    explain(environment, job, options.force, control).await
}

/// Explains each check of this repository as it was last asked for. Those in the current directory, if there
/// are any, stand for all.
pub async fn why_as_last_run(name: Option<&str>, control: &Control) -> Result<Vec<Explanation>, Error> {
    let (tree, mut jobs) = in_this_repository(control, |tree, local| Ok((tree, local.jobs()))).await?;
    if let Some(name) = name.map(name::make_from) {
        jobs.retain(|job| job.terms.name == name);
    }
    if jobs.iter().any(|job| job.terms.directory == tree.directory) {
        jobs.retain(|job| job.terms.directory == tree.directory);
    }
    jobs.sort_by_cached_key(|job| (job.terms.name.clone(), job.terms.directory.clone()));
    let mut explanations = Vec::new();
    for job in jobs {
        let cwd = tree.root().join(&job.terms.directory);
        if cwd.is_dir() {
            let directory =
                Some(job.terms.directory.clone()).filter(|directory| *directory != tree.directory);
            let explanation = explain(Environment::new(Some(&cwd), None), job, false, control).await?;
            explanations.push(Explanation { directory, ..explanation });
        }
    }
    Ok(explanations)
}

async fn explain(
    environment: Environment,
    job: Job,
    force: bool,
    control: &Control,
) -> Result<Explanation, Error> {
    let work = Interruptible::new(control);
    let name = job.terms.name.clone();
    let mut attempt = Attempt::default();
    let answer = work.run(attempt.find_proof(environment, job, force, work.cancel.clone())).await?;
    let would_skip = answer.is_ok();
    let (reason, difference) = match answer {
        Ok(proof) => (proof.to_string(), None),
        Err(Reason::NoPass(difference)) => (Reason::NoPass(None).to_string(), difference),
        Err(reason) => (reason.to_string(), work.run(attempt.difference()).await?),
    };
    Ok(Explanation { name, directory: None, would_skip, reason, difference })
}
