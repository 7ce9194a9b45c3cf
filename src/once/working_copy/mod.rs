//! The work of a look-up and of a recording that needs this clone's files. All of it blocks.

mod tracing;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use bytes::Bytes;

use self::tracing::TracingState;
use super::config::Config;
use super::decision::{Decision, decide};
use super::identity::{Created, Identity, KnownOutputs};
use super::job::Job;
use super::key::Key;
use super::recorded_pass::RecordedPass;
use super::stdin::{self, Inflow};
use super::store::{LocalStore, PastPass, SharedAnswer};
use super::surroundings::variables::coverage_tool;
use super::survey::{Extent, Survey};
use super::tree::{WorkTree, slashed};
use super::{Cancel, CannotSkip, Difference, Environment, Reason};
use crate::paths::located;

pub struct WorkingCopy {
    pub environment: Environment,
    pub tree: WorkTree,
    pub local: LocalStore,
    traces_every_check: bool,
    /// Files that some checks write, from the root.
    reports: BTreeSet<Bytes>,
    /// The newest of each extent.
    surveys: Mutex<Vec<Arc<Survey>>>,
    tracing: OnceLock<TracingState>,
}

impl WorkingCopy {
    pub fn open(
        environment: Environment,
        reports: &[PathBuf],
        cancel: Cancel,
    ) -> Result<WorkingCopy, CannotSkip> {
        let tree = WorkTree::find(&environment, cancel)?;
        let from_root =
            |path: &PathBuf| Some(slashed(located(&environment.cwd, path).strip_prefix(&tree.root).ok()?));
        Ok(WorkingCopy {
            local: LocalStore::new(tree.state.clone()),
            // Each survey reads the file again, and names any mistake in it.
            traces_every_check: Config::load(&tree.root).is_ok_and(|config| config.trace),
            reports: reports.iter().filter_map(from_root).collect(),
            surveys: Mutex::default(),
            tracing: OnceLock::new(),
            environment,
            tree,
        })
    }

    /// Fills in what only this repository can tell.
    pub fn complete(&self, job: &mut Job) -> Result<(), CannotSkip> {
        job.inputs.directory = self.tree.directory.clone();
        job.inputs.trace |= self.traces_every_check;
        job.require_keyable()
    }

    /// Its key covers all the files of the job's scope.
    pub fn identify(
        &self,
        job: &Job,
        created: &Created,
        not_before: Option<Instant>,
    ) -> Result<Identity, CannotSkip> {
        let survey =
            self.survey(Extent::All { scope: job.scope.clone(), all_scopes: job.all_scopes }, not_before)?;
        let known = KnownOutputs { created: created.clone(), logs: self.local.written_logs() };
        Identity::new(job, survey, &known, &self.tree, &self.environment)
    }

    /// Checks share a survey, unless it began before `not_before`.
    fn survey(&self, extent: Extent, not_before: Option<Instant>) -> Result<Arc<Survey>, CannotSkip> {
        let mut surveys = self.surveys.lock().unwrap_or_else(PoisonError::into_inner);
        surveys.retain(|survey| {
            survey.extent != extent || not_before.is_none_or(|moment| survey.began > moment)
        });
        if let Some(survey) = surveys.iter().find(|survey| survey.extent == extent) {
            return Ok(survey.clone());
        }
        let survey = Arc::new(Survey::take(&self.tree, &self.environment, extent, &self.reports)?);
        surveys.push(survey.clone());
        Ok(survey)
    }

    /// Fails if the run is one that no key describes. Else it tells whether stdin is an idle pipe.
    pub fn require_comparable(&self, job: &Job, identity: &Identity) -> Result<Inflow, CannotSkip> {
        if let Some(variable) = coverage_tool(&self.environment) {
            return Err(CannotSkip::Coverage(variable));
        }
        if identity.paths.has_pipe {
            return Err(CannotSkip::Unkeyable("an argument is a pipe, whose data cannot be compared".into()));
        }
        match if job.inherits_stdin { stdin::inflow(&self.environment)? } else { Inflow::Settled } {
            Inflow::HasData(descriptor) => Err(stdin::streamed(descriptor)),
            other => Ok(other),
        }
    }

    pub fn find_pass(
        &self,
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
        if let Some(pass) = local.as_ref().filter(|local| local.record.is_pass())
            && let changed @ [_, ..] = &identity.survey.machine.changes_since(&pass.machine)[..]
        {
            return Err(Reason::MachineChanged(changed.to_vec()));
        }
        match decide(local.as_ref(), shared, &identity.outputs.digest) {
            Decision::Pass(record, details) => Ok(RecordedPass {
                record: record.clone(),
                details: details.cloned(),
                scope: identity.survey.selection.applied_scope().map(|scope| scope.name.clone()),
            }),
            Decision::Nothing => Err(Reason::NoPass(None)),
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

    /// From this check's most similar pass on the same sources, or else from its last pass. `base` is for tracing.
    pub fn difference(
        &self,
        job: &Job,
        identity: Option<&Identity>,
        base: Option<&Identity>,
    ) -> Option<Difference> {
        let mut passes = self.local.past_passes(job);
        if let Some((pass, base)) = passes.first().filter(|pass| pass.key.traced.is_some()).zip(base) {
            let now = self.identify_as(&pass.key, base).ok()??;
            return self.difference_from(&pass.key, &now.key, &[&now]);
        }
        let identity = identity?;
        passes.retain(|pass| pass.key.traced.is_none());
        let same_code = passes
            .iter()
            .filter(|pass| (&pass.key.files, &pass.key.inputs) == (&identity.key.files, &job.inputs));
        let distance = |pass: &&PastPass| {
            Some(pass.key.surroundings.as_ref()?.distance_to(identity.key.surroundings.as_ref()?))
        };
        self.difference_from(
            &same_code.min_by_key(distance).or(passes.first())?.key,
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

    /// `is_new` tells a pass that has just happened from one that has just been skipped on.
    pub fn note_pass(&self, job: &Job, identity: &Identity, count: Option<f64>, is_new: bool) {
        let sources = Some(&identity.survey.files.sources)
            .filter(|_| is_new && identity.key.traced.is_some() && job.file.is_none());
        let pass =
            PastPass { key: identity.key.clone(), count, sources: sources.map(|set| set.digest.clone()) };
        self.local.note_pass(job, pass, identity.file_sets().chain(sources));
    }
}
