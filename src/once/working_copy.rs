//! The work of a look-up and of a recording that needs this clone's files. All of it blocks.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::decision::{Decision, decide};
use super::identity::{Created, Identity};
use super::job::Job;
use super::key::Key;
use super::recorded_pass::RecordedPass;
use super::stdin::{self, Inflow};
use super::store::{LocalStore, PastPass, SharedAnswer};
use super::surroundings::variables::coverage_tool;
use super::survey::Survey;
use super::tree::WorkTree;
use super::{Cancel, CannotSkip, Difference, Environment, Reason};

pub struct WorkingCopy {
    pub environment: Environment,
    pub tree: WorkTree,
    pub local: LocalStore,
    newest: Mutex<Option<Arc<Survey>>>,
}

impl WorkingCopy {
    pub fn open(environment: Environment, cancel: Cancel) -> Result<WorkingCopy, CannotSkip> {
        let tree = WorkTree::find(&environment, cancel)?;
        Ok(WorkingCopy {
            local: LocalStore::new(tree.state.clone()),
            environment,
            tree,
            newest: Mutex::default(),
        })
    }

    /// Fills in what only this repository and this process can tell.
    pub fn complete(&self, job: &mut Job) -> Result<(), CannotSkip> {
        job.inputs.directory = self.tree.directory.clone();
        job.require_keyable()?;
        if job.inherits_stdin {
            job.inputs.input = stdin::hash_of_file(self.tree.cancel())?;
        }
        Ok(())
    }

    /// Checks share a survey, unless it began before `not_before`.
    pub fn identify(
        &self,
        job: &Job,
        created: &Created,
        not_before: Option<Instant>,
    ) -> Result<Identity, CannotSkip> {
        let mut newest = self.newest.lock().unwrap_or_else(PoisonError::into_inner);
        let fitting = newest.take().filter(|survey| {
            survey.asked_for == (job.scope.clone(), job.all_scopes)
                && not_before.is_none_or(|moment| survey.began > moment)
        });
        let survey = match fitting {
            Some(survey) => survey,
            None => {
                Arc::new(Survey::take(&self.tree, &self.environment, job.scope.as_deref(), job.all_scopes)?)
            }
        };
        *newest = Some(survey.clone());
        drop(newest);
        Identity::new(job, survey, created, &self.tree, &self.environment)
    }

    /// Fails if the run is one that no key describes. Else it tells whether stdin is an idle pipe.
    pub fn require_comparable(&self, job: &Job, identity: &Identity) -> Result<Inflow, CannotSkip> {
        if let Some(variable) = coverage_tool(&self.environment) {
            return Err(CannotSkip::Coverage(variable));
        }
        if identity.paths.has_pipe {
            return Err(CannotSkip::Unkeyable("an argument is a pipe, whose data cannot be compared".into()));
        }
        match if job.inherits_stdin { stdin::inflow()? } else { Inflow::Settled } {
            Inflow::HasData => Err(CannotSkip::StreamedInput),
            other => Ok(other),
        }
    }

    pub fn find_pass(
        &self,
        job: &Job,
        identity: &Identity,
        shared: Option<&SharedAnswer>,
    ) -> Result<RecordedPass, Reason> {
        // A mark goes only after the result is written, so it must be read first.
        let read = |key: &str| match self.local.is_pending(key)? {
            true => Err(Reason::Pending),
            false => Ok(self.local.result(key)?),
        };
        let (mut local, mut shared) = (read(&identity.hash)?, shared);
        if identity.shared_hash != identity.hash {
            // What this clone found in other surroundings. A pass is not to come back to it through the shared
            // store, and a failure outranks another clone's pass.
            match read(&identity.shared_hash)? {
                Some(own) if own.record.is_pass() => {
                    shared = shared
                        .filter(|shared| shared.record.as_ref().is_some_and(|record| !record.is_pass()));
                }
                failure => local = local.or(failure),
            }
        }
        match decide(local.as_ref(), shared, &identity.outputs.digest) {
            Decision::Pass(record, details) => Ok(RecordedPass {
                record: record.clone(),
                details: details.cloned(),
                scope: identity.survey.selection.applied_scope().map(|scope| scope.name.clone()),
            }),
            Decision::Nothing => Err(Reason::NoPass(self.difference(job, identity))),
            Decision::Failure(record) => {
                Err(Reason::NewestResult { state: record.summary.state, at_ms: record.finished_at_ms })
            }
            Decision::PassWithOtherOutputs(record) => {
                let left = self.local.manifest(&record.outputs);
                let changes = left.map(|left| identity.outputs.manifest().changes_since(&left));
                Err(Reason::OutputsChanged(changes.into_iter().flatten().map(|file| file.path).collect()))
            }
        }
    }

    /// From this check's last pass on the same sources, or else from its last pass of all.
    pub fn difference(&self, job: &Job, identity: &Identity) -> Option<Difference> {
        let passes = self.local.past_passes(job);
        let is_same_code =
            |pass: &&PastPass| (&pass.key.files, &pass.key.inputs) == (&identity.key.files, &job.inputs);
        self.difference_from(
            &passes.iter().find(is_same_code).or(passes.first())?.key,
            &identity.key,
            &[identity],
        )
    }

    /// `known` have the lists of files that the store may lack.
    pub fn difference_from(&self, old: &Key, new: &Key, known: &[&Identity]) -> Option<Difference> {
        let manifests = |digest: &str| {
            let set = known.iter().flat_map(|identity| identity.file_sets()).find(|set| set.digest == digest);
            set.map(|set| set.manifest()).or_else(|| self.local.manifest(digest))
        };
        Difference::between(old, new, &manifests)
    }

    pub fn note_pass(&self, job: &Job, identity: &Identity, count: Option<f64>) {
        self.local.note_pass(job, PastPass { key: identity.key.clone(), count }, identity.file_sets());
    }
}
