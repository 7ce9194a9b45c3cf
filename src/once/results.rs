//! Decides what a run's result is kept under. A pass is kept only if it belongs to one version of everything
//! that it depends on. A failure displaces every pass that it may contradict.

use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;

use super::departure::{Departure, NotKept, mark_pending};
use super::identity::Identity;
use super::job::KeyInputs;
use super::store::{JournalEntry, LocalResult, PassDetails, Record, RunSummary, SharedAnswer};
use super::traced::Unusable;
use super::working_copy::WorkingCopy;
use super::{CannotSkip, clock};
use crate::verdict::Verdict;
use crate::words::{counted, listed};

/// What became of a run's result.
#[derive(Default)]
pub struct Kept {
    pub recorded: bool,
    pub flaky: bool,
    pub warning: Option<String>,
    /// Why the pass covers all files, although it was to be traced.
    pub untraced: Option<String>,
    /// Such as `1 test, down from 417`.
    pub fall: Option<String>,
    pub to_share: Vec<Record>,
    /// That of a traced pass.
    pub traced: Option<Arc<Identity>>,
}

pub fn keep(copy: &WorkingCopy, departure: &mut Departure, verdict: &Verdict, ended: Instant) -> Kept {
    copy.forget_readings();
    let summary = RunSummary::of(verdict);
    let interrupted = verdict.outcome.interrupted.is_some();
    let mut recorder = Recorder { copy, departure, verdict, summary: &summary, ended, kept: Kept::default() };
    if !interrupted && recorder.departure.found.job.require_keyable().is_ok() {
        let done = if summary.is_pass() { recorder.pass() } else { recorder.failure() };
        recorder.kept.warning = done.err().map(|NotKept(why)| format!("not recorded: {why}"));
    }
    let (kept, job) = (recorder.kept, &departure.found.job);
    if !departure.is_turned_off {
        let entry = JournalEntry { interrupted, ..JournalEntry::new(job, &summary, kept.to_share.first()) };
        // History only informs, so losing a line is no news.
        let _ = copy.local.journal().append_for(job, &entry);
    }
    kept
}

struct Recorder<'a> {
    copy: &'a WorkingCopy,
    departure: &'a mut Departure,
    verdict: &'a Verdict,
    summary: &'a RunSummary,
    ended: Instant,
    kept: Kept,
}

impl Recorder<'_> {
    fn pass(&mut self) -> Result<(), NotKept> {
        self.kept.fall = self.fall().filter(|_| !self.departure.is_turned_off);
        if self.departure.found.inflow.is_none() {
            return Ok(());
        }
        self.departure.require_whole_run(self.copy, self.verdict)?;
        if self.departure.found.job.inputs.trace {
            self.kept.untraced = self.traced_pass()?;
            if self.kept.untraced.is_none() {
                return Ok(());
            }
        }
        self.pass_on_all_files()
    }

    /// It is kept under the ignored files as the run left them, which is what the next look-up will find.
    fn pass_on_all_files(&mut self) -> Result<(), NotKept> {
        let copy = self.copy;
        let after = self.departure.look_again(copy, self.ended)?;
        let before = self
            .departure
            .found
            .identity
            .clone()
            .ok_or(NotKept("the files it began with are not known".into()))?;
        self.departure.require_same_sources(copy, &before, &after)?;
        let key = after.key_with_free_files_of(&before);
        if key != before.key {
            let difference = copy.difference_from(&before.key, &key, &[&before, &after]);
            let names = difference.map(|difference| format!(" ({difference})")).unwrap_or_default();
            return Err(NotKept(format!("installed packages or tools changed while it ran{names}")));
        }
        let changed = after.ignored_changed_since(&before);
        self.departure.require_sole_writer(copy, &changed)?;
        self.store_pass(&after)?;
        // A fresh clone lacks an empty directory that the check makes, and the check has passed without it.
        if changed.is_empty() && after.named.digest == before.named.digest && after.hash != before.hash {
            self.store(&before, &after.outputs.digest)?;
        }
        Ok(())
    }

    /// Gives the reason if the trace will not do.
    fn traced_pass(&mut self) -> Result<Option<String>, NotKept> {
        let (copy, found) = (self.copy, &self.departure.found);
        let (trace, base) = match (&self.verdict.trace, &found.traced) {
            (Some(Ok(trace)), Some(traced)) => (trace, &traced.base),
            (Some(Err(untraceable)), _) => return Ok(Some(untraceable.to_string())),
            _ => return Ok(Some("it was not traced".into())),
        };
        let before: Vec<_> = self.departure.attempts().map(|attempt| &*attempt.identity).collect();
        let identify = |halves| copy.identify_traced(&found.job, base, halves);
        match copy.read_trace(trace, base, &before) {
            Ok(halves) => {
                let identity = Arc::new(identify(halves)?);
                self.kept.traced = Some(identity.clone());
                self.store_pass(&identity).map(|()| None)
            }
            Err(Unusable::Incomplete(clause)) => Ok(Some(clause)),
            Err(Unusable::Disturbed(paths)) => {
                Err(NotKept(format!("files changed after it had read them ({})", listed(paths))))
            }
            Err(Unusable::Rewritten(paths, halves)) => {
                copy.note_pass(&found.job, &identify(*halves)?, self.summary.count, true);
                let advice = "A run that leaves them as it found them will be";
                Err(NotKept(format!("it rewrote files that it had read ({}). {advice}", listed(paths))))
            }
            Err(Unusable::Failed(problem)) => Err(problem.into()),
        }
    }

    fn store_pass(&mut self, identity: &Identity) -> Result<(), NotKept> {
        let (copy, before) = (self.copy, self.departure.found.identity.clone());
        let began_with = || before.iter().map(|before| &**before);
        self.kept.flaky = began_with().chain([identity]).any(|identity| self.contradicts(identity));
        copy.note_pass(&self.departure.found.job, identity, self.summary.count, true);
        self.store(identity, &identity.outputs.digest)?;
        let tried = self.departure.attempts().map(|attempt| &*attempt.identity);
        Ok(began_with().chain(tried).try_for_each(|identity| copy.local.clear_pending(&identity.hash))?)
    }

    /// It displaces a pass both on what the run began with and on what it left.
    fn failure(&mut self) -> Result<(), NotKept> {
        let (copy, job) = (self.copy, self.departure.found.job.clone());
        // An ignored path that made the check fail is not one to leave out.
        self.departure.found.habits.culprit = None;
        copy.displace_traced_passes(&job);
        let after = self.departure.look_again(copy, self.ended);
        let Some(before) = self.departure.found.identity.clone() else {
            // It is not known what the run began with, so none of the check's recent passes can stand.
            let passes = copy.local.past_passes(&job);
            passes
                .iter()
                .flat_map(|pass| [pass.key.hash(), pass.key.portable().hash()])
                .for_each(|key| _ = copy.local.mark_pending(&key, &job));
            after.iter().for_each(|after| mark_pending(copy, &job, after));
            return self.store_failures(&[], "");
        };
        mark_pending(copy, &job, &before);
        copy.displace_pass_of_other_mode(&job, &before);
        let after = after?;
        self.departure.require_same_sources(copy, &before, &after)?;
        mark_pending(copy, &job, &after);
        self.store_failures(&[&before, &after], &after.outputs.digest)
    }

    /// Under `identities`, and under each traced key that had a pass.
    fn store_failures(&mut self, identities: &[&Identity], outputs: &str) -> Result<(), NotKept> {
        let with_pass = self.departure.attempts().filter(|attempt| attempt.has_pass);
        let with_pass: Vec<_> = with_pass.map(|attempt| attempt.identity.clone()).collect();
        let all: Vec<_> = identities
            .iter()
            .copied()
            .chain(with_pass.iter().map(|identity| &**identity))
            .dedup_by(|a, b| a.hash == b.hash)
            .collect();
        // A run on piped data, for one, may fail without being flaky.
        let is_comparable = self.departure.found.inflow.is_some() || self.departure.is_turned_off;
        self.kept.flaky = is_comparable && all.iter().any(|identity| self.contradicts(identity));
        let stored: Vec<_> = all.iter().map(|identity| self.store(identity, outputs)).collect();
        Ok(stored.into_iter().collect::<Result<(), _>>()?)
    }

    /// Whether an earlier result says otherwise. One that cannot be read says nothing.
    fn contradicts(&self, identity: &Identity) -> bool {
        let local = self.copy.local.result(&identity.hash).ok().flatten();
        if local
            .as_ref()
            .is_some_and(|local| !identity.survey.machine.changes_since(&local.machine).is_empty())
        {
            return false;
        }
        let local = local.map(|result| result.record);
        let shared = self.departure.shared_answer(identity).filter(|_| identity.shared_hash == identity.hash);
        let mut earlier = local.iter().chain(shared.and_then(|shared| shared.record.as_ref()));
        earlier.any(|earlier| earlier.flaky || earlier.is_pass() != self.summary.is_pass())
    }

    fn store(&mut self, identity: &Identity, outputs: &str) -> Result<(), CannotSkip> {
        let record = Record {
            key: identity.shared_hash.clone(),
            summary: self.summary.clone(),
            finished_at_ms: clock::now_ms(),
            flaky: self.kept.flaky,
            outputs: outputs.into(),
        };
        if self.kept.to_share.iter().all(|other| other.key != record.key) {
            self.kept.to_share.push(record.clone());
        }
        let outcome = &self.verdict.outcome;
        for key in identity.hashes() {
            self.copy.local.put_result(LocalResult {
                record: Record { key: key.clone(), ..record.clone() },
                details: PassDetails { checks: outcome.checks.clone(), parts: outcome.parts.clone() },
                shared_before: self.departure.shared_answer(identity).map(SharedAnswer::sighting),
                machine: self.departure.found.identity.as_deref().unwrap_or(identity).survey.machine.clone(),
            })?;
        }
        self.kept.recorded = true;
        Ok(())
    }

    /// A baseline says it better, and other arguments may well pick fewer tests.
    fn fall(&self) -> Option<String> {
        let job = &self.departure.found.job;
        let now = self.summary.count.filter(|_| job.inputs.baseline.is_none())?;
        let is_comparable = |inputs: &KeyInputs| {
            (&inputs.command, &inputs.evidence) == (&job.inputs.command, &job.inputs.evidence)
        };
        let passes = self.copy.local.past_passes(job);
        let was =
            passes.iter().find(|pass| is_comparable(&pass.key.inputs))?.count.filter(|was| now < *was)?;
        let count =
            if self.summary.tests.is_some() { counted(now as u64, "test") } else { format!("count {now}") };
        Some(format!("{count}, down from {was}"))
    }
}
