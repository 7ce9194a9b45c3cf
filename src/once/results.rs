//! Decides what a run's result is kept under. A pass is kept only if it belongs to one version of everything
//! that it depends on. A failure displaces every pass that it may contradict.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::identity::{Identity, created_between};
use super::job::{Job, KeyInputs};
use super::named_files::NamedFiles;
use super::stdin::{self, Inflow};
use super::store::{Details, Habits, JournalEntry, LocalResult, Record, RunSummary, SharedAnswer};
use super::tree::Parents;
use super::working_copy::WorkingCopy;
use super::{CannotSkip, clock};
use crate::verdict::Verdict;
use crate::words::{counted, listed};

/// Past this many, only those that are there now are remembered.
const MAX_CREATED_PATHS: usize = 20_000;

/// What a run began with.
pub struct Departure {
    pub job: Job,
    pub identity: Option<Arc<Identity>>,
    pub habits: Habits,
    /// `None` if no key describes the run, so that its pass is not kept.
    pub inflow: Option<Inflow>,
    pub is_turned_off: bool,
    pub parents: Option<Result<Parents, CannotSkip>>,
}

/// What became of a run's result.
#[derive(Default)]
pub struct Kept {
    pub recorded: bool,
    pub flaky: bool,
    pub warning: Option<String>,
    /// Such as `1 test, down from 417`.
    pub fall: Option<String>,
    pub to_share: Vec<Record>,
}

impl Departure {
    /// Gives the time to wait before the run, so that any edit during it is sure to show.
    pub fn prepare(&mut self, copy: &WorkingCopy, may_hide_a_pass: bool) -> Duration {
        if !self.is_turned_off {
            copy.local.note_job(&self.job);
        }
        let Some(identity) = self.identity.as_ref().filter(|_| self.inflow.is_some()) else {
            return Duration::ZERO;
        };
        if may_hide_a_pass {
            mark_pending(copy, &self.job, identity);
        }
        self.parents = Some(identity.survey.parents(&copy.tree));
        identity.files.sources.time_to_settle()
    }

    /// What the check depends on now. It learns which files the run made.
    fn look_again(&mut self, copy: &WorkingCopy, ended: Instant) -> Result<Identity, CannotSkip> {
        if let Some(before) = &self.identity {
            let now = NamedFiles::find(&self.job, &copy.tree, &copy.environment.cwd)?;
            let created = &mut self.habits.created;
            if created.len() > MAX_CREATED_PATHS {
                created.retain(|path| {
                    now.covered.contains(path.as_bytes()) || now.outside.contains(path.as_bytes())
                });
            }
            created.extend(created_between(&before.paths, &now));
            copy.local.note_habits(&self.job, &self.habits);
        }
        copy.identify(&self.job, &self.habits.created, Some(ended))
    }

    /// Fails, with the words to say so, if the result belongs to neither version of the sources.
    fn require_same_sources(
        &self,
        copy: &WorkingCopy,
        before: &Identity,
        after: &Identity,
    ) -> Result<(), String> {
        let mut disturbed = after.sources_disturbed_since(before, &self.habits.created);
        if let Some(parents) = self.parents.clone() {
            let moved =
                parents.and_then(|parents| Ok(after.survey.parents(&copy.tree)?.moved_since(&parents)));
            disturbed.extend(moved.map_err(|problem| problem.to_string())?);
        }
        if disturbed.is_empty() {
            return Ok(());
        }
        Err(format!(
            "files changed while it ran ({}). If it writes them, list them in .gitignore",
            listed(disturbed)
        ))
    }

    /// Fails, with the words to say so, if a pass proves less than a skip would claim.
    fn require_proof(
        &self,
        copy: &WorkingCopy,
        before: &Identity,
        after: &Identity,
        verdict: &Verdict,
    ) -> Result<(), String> {
        if let Some(reported) = verdict.reported.as_ref().filter(|_| verdict.is_replayed()) {
            return Err(format!(
                "another tool replayed a result from its cache ({})",
                listed(&reported.replayed)
            ));
        }
        if verdict.left_behind {
            return Err("it left a process that still holds its output, and may yet fail".into());
        }
        if self.inflow == Some(Inflow::Idle)
            && stdin::inflow().map_err(|problem| problem.to_string())? != Inflow::Idle
        {
            return Err(CannotSkip::StreamedInput.to_string());
        }
        let key = after.key_with_free_files_of(before);
        if key == before.key {
            return Ok(());
        }
        let difference = copy.difference_from(&before.key, &key, &[before, after]);
        let names = difference.map(|difference| format!(" ({difference})")).unwrap_or_default();
        Err(format!("installed packages or tools changed while it ran{names}"))
    }
}

pub fn keep(
    copy: &WorkingCopy,
    mut departure: Departure,
    shared: Option<&SharedAnswer>,
    verdict: &Verdict,
    ended: Instant,
) -> Kept {
    let summary = RunSummary::of(verdict);
    let interrupted = verdict.outcome.interrupted.is_some();
    let mut recorder =
        Recorder { copy, shared, verdict, summary: &summary, kept: Kept::default(), first: None };
    if !interrupted && departure.job.require_keyable().is_ok() {
        let done = if summary.is_pass() {
            recorder.pass(&mut departure, ended)
        } else {
            recorder.failure(&mut departure, ended)
        };
        recorder.kept.warning = done.err().map(|why| format!("not recorded: {why}"));
    }
    if !departure.is_turned_off {
        let entry = JournalEntry::new(&departure.job, &summary, recorder.first.as_ref());
        // History only informs, so losing a line is no news.
        let _ = copy.local.journal().append(&JournalEntry { interrupted, ..entry });
    }
    recorder.kept
}

struct Recorder<'a> {
    copy: &'a WorkingCopy,
    shared: Option<&'a SharedAnswer>,
    verdict: &'a Verdict,
    summary: &'a RunSummary,
    kept: Kept,
    /// The record that history names.
    first: Option<Record>,
}

impl Recorder<'_> {
    /// It is kept under the ignored files as the run left them, which is what the next look-up will find.
    fn pass(&mut self, departure: &mut Departure, ended: Instant) -> Result<(), String> {
        let copy = self.copy;
        self.kept.fall = self.fall(&departure.job).filter(|_| !departure.is_turned_off);
        let Some(before) = departure.identity.clone().filter(|_| departure.inflow.is_some()) else {
            return Ok(());
        };
        let after = departure.look_again(copy, ended).map_err(|problem| problem.to_string())?;
        departure.require_same_sources(copy, &before, &after)?;
        departure.require_proof(copy, &before, &after, self.verdict)?;
        self.kept.flaky = self.contradicts(&[&before, &after]);
        let stored =
            self.store(&after, &before, &after).and_then(|()| copy.local.clear_pending(&before.hash));
        copy.note_pass(&departure.job, &after, self.summary.count);
        stored.map_err(|problem| problem.to_string())
    }

    /// It displaces a pass both on what the run began with and on what it left.
    fn failure(&mut self, departure: &mut Departure, ended: Instant) -> Result<(), String> {
        let (copy, before) = (self.copy, departure.identity.clone());
        let after = departure.look_again(copy, ended);
        let job = &departure.job;
        let (before, after) = match (before, after) {
            (Some(before), Ok(after)) => (before, after),
            (Some(before), Err(problem)) => {
                mark_pending(copy, job, &before);
                return Err(problem.to_string());
            }
            // It is not known what the run began with, so none of the check's recent passes can stand.
            (None, after) => {
                for key in copy
                    .local
                    .past_passes(job)
                    .iter()
                    .flat_map(|pass| [pass.key.hash(), pass.key.portable().hash()])
                {
                    let _ = copy.local.mark_pending(&key, job);
                }
                after.iter().for_each(|after| mark_pending(copy, job, after));
                return Ok(());
            }
        };
        mark_pending(copy, job, &before);
        departure.require_same_sources(copy, &before, &after)?;
        mark_pending(copy, job, &after);
        // A run on piped data, for one, may fail without being flaky.
        self.kept.flaky =
            (departure.inflow.is_some() || departure.is_turned_off) && self.contradicts(&[&before, &after]);
        let identities = [&*before, &after].into_iter().dedup_by(|a, b| a.hash == b.hash);
        let stored = identities.map(|identity| self.store(identity, &before, &after)).collect::<Vec<_>>();
        stored.into_iter().collect::<Result<(), _>>().map_err(|problem| problem.to_string())
    }

    /// Whether an earlier result says otherwise. One that cannot be read says nothing.
    fn contradicts(&self, identities: &[&Identity]) -> bool {
        let local =
            identities.iter().filter_map(|identity| self.copy.local.result(&identity.hash).ok().flatten());
        let is_comparable = |_: &Record| identities[0].shared_hash == identities[0].hash;
        let shared = self.shared.and_then(|shared| shared.record.clone()).filter(is_comparable);
        let mut earlier = local.map(|result| result.record).chain(shared);
        earlier.any(|earlier| earlier.flaky || earlier.is_pass() != self.summary.is_pass())
    }

    fn store(&mut self, under: &Identity, before: &Identity, after: &Identity) -> Result<(), CannotSkip> {
        let record = Record {
            key: under.shared_hash.clone(),
            summary: self.summary.clone(),
            finished_at_ms: clock::now_ms(),
            flaky: self.kept.flaky,
            outputs: after.outputs.digest.clone(),
        };
        if self.kept.to_share.iter().all(|other| other.key != record.key) {
            self.kept.to_share.push(record.clone());
        }
        self.first.get_or_insert_with(|| record.clone());
        let shared_before =
            self.shared.filter(|_| under.shared_hash == before.shared_hash).map(SharedAnswer::sighting);
        let outcome = &self.verdict.outcome;
        for key in under.hashes() {
            self.copy.local.put_result(LocalResult {
                record: Record { key: key.clone(), ..record.clone() },
                details: Details { checks: outcome.checks.clone(), parts: outcome.parts.clone() },
                shared_before: shared_before.clone(),
            })?;
        }
        self.kept.recorded = true;
        Ok(())
    }

    /// A baseline says it better, and other arguments may well pick fewer tests.
    fn fall(&self, job: &Job) -> Option<String> {
        let now = self.summary.count.filter(|_| job.inputs.baseline.is_none())?;
        let passes = self.copy.local.past_passes(job);
        let is_comparable = |inputs: &KeyInputs| {
            (&inputs.command, &inputs.evidence) == (&job.inputs.command, &job.inputs.evidence)
        };
        let was =
            passes.iter().find(|pass| is_comparable(&pass.key.inputs))?.count.filter(|was| now < *was)?;
        let count =
            if self.summary.tests.is_some() { counted(now as u64, "test") } else { format!("count {now}") };
        Some(format!("{count}, down from {was}"))
    }
}

/// A store that cannot take a mark cannot note a skip either.
fn mark_pending(copy: &WorkingCopy, job: &Job, identity: &Identity) {
    identity.hashes().for_each(|key| _ = copy.local.mark_pending(key, job));
}
