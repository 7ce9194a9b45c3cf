//! Whether a check would run now, and why, without running it.

use serde::Serialize;

use super::assessment::Assessment;
use super::job::Job;
use super::{Difference, Environment, OnceOptions, Reason, Repository, name};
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
    let job = Job::new(spec, options)?;
    explain(&Repository::open(spec, Vec::new(), control).await?, job, options.force).await
}

/// Explains each check of this repository as it was last asked for. Those in the current directory, if there
/// are any, stand for all.
pub async fn why_as_last_run(name: Option<&str>, control: &Control) -> Result<Vec<Explanation>, Error> {
    let repository = Repository::open_in(Environment::new(None, None), Vec::new(), control).await?;
    let (root, here, mut jobs) = repository
        .read(|copy| Ok((copy.tree.root.clone(), copy.tree.directory.clone(), copy.local.jobs()?)))
        .await?;
    if let Some(name) = name.map(name::make_from) {
        jobs.retain(|job| job.inputs.name == name);
    }
    if jobs.iter().any(|job| job.inputs.directory == here) {
        jobs.retain(|job| job.inputs.directory == here);
    }
    jobs.retain(|job| root.join(&job.inputs.directory).is_dir());
    jobs.sort_by_cached_key(|job| {
        (job.inputs.directory.clone(), job.in_package_script, job.inputs.name.clone(), job.file.clone())
    });
    let mut explanations = Vec::new();
    for group in jobs.chunk_by(|a, b| {
        (&a.inputs.directory, a.in_package_script) == (&b.inputs.directory, b.in_package_script)
    }) {
        let directory = &group[0].inputs.directory;
        let mut environment = Environment::new(Some(&root.join(directory)), None);
        if group[0].in_package_script {
            environment.put_packages_on_path();
        }
        let repository = Repository::open_in(environment, Vec::new(), control).await?;
        for job in group {
            let explanation = explain(&repository, job.clone(), false).await?;
            explanations.push(Explanation {
                directory: (*directory != here).then(|| directory.clone()),
                ..explanation
            });
        }
    }
    Ok(explanations)
}

async fn explain(repository: &Repository, job: Job, force: bool) -> Result<Explanation, Error> {
    let mut found = Assessment::new(job);
    let answer = repository.assess(&mut found, force).await?;
    let would_skip = answer.is_ok();
    let (reason, difference) = match answer {
        Ok(pass) => (pass.to_string(), None),
        Err(Reason::NoPass(difference)) => (Reason::NoPass(None).to_string(), difference),
        Err(reason) => (reason.to_string(), repository.difference(&found).await?),
    };
    let Job { inputs, file, .. } = &found.job;
    let name = file.as_ref().map_or(inputs.name.clone(), |file| format!("{} of {file}", inputs.name));
    Ok(Explanation { name, directory: None, would_skip, reason: found.with_remarks(&reason), difference })
}
