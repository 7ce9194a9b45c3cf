//! The same work, for keys that are made of what a run touched.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::WorkingCopy;
use crate::once::CannotSkip;
use crate::once::identity::{Identity, KnownOutputs};
use crate::once::job::Job;
use crate::once::key::Key;
use crate::once::named_files::NamedFiles;
use crate::once::survey::Extent;
use crate::once::traced::{Footprint, KnownHashes, Landmarks, MarkReader, Unusable};
use crate::once::tree::{HashedFiles, Role};
use crate::trace::Trace;
use crate::words::listed;

pub struct TracingState {
    landmarks: Landmarks,
    hashes: KnownHashes,
    /// What is now at the marks of a stored list, by that list's digest. Most files of a suite share one.
    readings: Mutex<HashMap<String, HashedFiles>>,
}

impl WorkingCopy {
    /// All of a traced key but the files.
    pub fn base_for_tracing(&self, job: &Job) -> Result<Identity, CannotSkip> {
        let survey = self.survey(Extent::SourcesOnly, None)?;
        Identity::new(job, survey, &KnownOutputs::default(), &self.tree, &self.environment)
    }

    /// The keys that the check's recent footprints give now, newest first.
    pub fn identify_by_past_footprints(
        &self,
        job: &Job,
        base: &Identity,
    ) -> Result<Vec<Identity>, CannotSkip> {
        let passes = self.local.past_passes(job);
        let same_check = passes.iter().filter(|pass| pass.key.inputs == base.key.inputs);
        same_check.filter_map(|pass| self.identify_as(&pass.key, base).transpose()).collect()
    }

    pub fn identify_by(&self, footprint: &Footprint, base: &Identity) -> Result<Identity, CannotSkip> {
        Ok(base.with_footprint([self.reading().of(&footprint.own)?, self.reading().of(&footprint.others)?]))
    }

    pub fn read_trace(
        &self,
        trace: &Trace,
        base: &Identity,
        before: &[&Identity],
    ) -> Result<[HashedFiles; 2], Unusable> {
        Footprint::read(trace, base, before, &self.reading())
    }

    /// After the run, and so with the outputs as it left them.
    pub fn identify_traced(
        &self,
        job: &Job,
        base: &Identity,
        halves: [HashedFiles; 2],
    ) -> Result<Identity, CannotSkip> {
        let paths = NamedFiles::find(job, &self.tree, &self.environment.cwd)?;
        let outputs = self.tree.named(&paths.written() - &paths.report, Role::Untracked)?;
        Ok(Identity { outputs, ..base.with_footprint(halves) })
    }

    /// A run may have changed any file.
    pub fn forget_readings(&self) {
        self.tracing
            .get()
            .iter()
            .for_each(|state| state.readings.lock().unwrap_or_else(PoisonError::into_inner).clear());
    }

    /// After a failure, traced or not. If the files cannot be read, all the check's recent passes go.
    pub fn displace_traced_passes(&self, job: &Job) {
        let passes = self.local.past_passes(job);
        if passes.iter().all(|pass| pass.key.traced.is_none()) {
            return;
        }
        let mut job = job.clone();
        job.inputs.trace = true;
        let keys: Vec<_> = match self
            .base_for_tracing(&job)
            .and_then(|base| self.identify_by_past_footprints(&job, &base))
        {
            Ok(identities) => identities.into_iter().map(|identity| identity.key).collect(),
            Err(_) => passes.into_iter().map(|pass| pass.key).collect(),
        };
        keys.iter().map(Key::hash).dedup().for_each(|key| _ = self.local.mark_pending(&key, &job));
    }

    /// A pass on all files has another key if it was to be traced, and a failure contradicts both.
    pub fn displace_pass_of_other_mode(&self, job: &Job, identity: &Identity) {
        if self.local.past_passes(job).iter().any(|pass| pass.key.inputs.trace != job.inputs.trace) {
            let mut key = identity.key.clone();
            key.inputs.trace = !key.inputs.trace;
            let _ = self.local.mark_pending(&key.hash(), job);
        }
    }

    /// A sentence that names the sources which have changed since the traced pass.
    pub fn changes_that_did_not_matter(&self, job: &Job, identity: &Identity) -> Option<String> {
        let now = &identity.survey.files.sources;
        let was = self.local.past_passes(job).into_iter().find(|pass| pass.key == identity.key)?.sources;
        let changes =
            now.manifest().changes_since(&self.local.manifest(&was.filter(|was| *was != now.digest)?)?);
        Some(format!(
            "It did not read what has changed since ({})",
            listed(changes.iter().map(|file| &file.path))
        ))
    }

    /// What the footprint of a past key gives now. `None` if it has none, or its lists are no longer kept.
    pub(super) fn identify_as(&self, past: &Key, base: &Identity) -> Result<Option<Identity>, CannotSkip> {
        let Some(surroundings) = past.surroundings.as_ref().filter(|_| past.traced.is_some()) else {
            return Ok(None);
        };
        let read = |digest: &String| {
            self.local.manifest(digest).map(|manifest| self.reading().of(&manifest.paths())).transpose()
        };
        let [others, ..] = &surroundings.files;
        let mut readings = self.state().readings.lock().unwrap_or_else(PoisonError::into_inner);
        if !readings.contains_key(others) {
            readings.extend(read(others)?.map(|files| (others.clone(), files)));
        }
        let others = readings.get(others).cloned();
        drop(readings);
        Ok(read(&past.files)?.zip(others).map(|(own, others)| base.with_footprint([own, others])))
    }

    fn state(&self) -> &TracingState {
        self.tracing.get_or_init(|| TracingState {
            landmarks: Landmarks::new(&self.tree.root, &self.environment),
            hashes: KnownHashes::load(&self.tree),
            readings: Mutex::default(),
        })
    }

    fn reading(&self) -> MarkReader<'_> {
        let TracingState { landmarks, hashes, .. } = self.state();
        MarkReader { tree: &self.tree, landmarks, hashes }
    }
}
