//! The steps before and after a run: look for a pass, and if there is none, record what the run comes to.

use std::ffi::OsStr;
use std::sync::Arc;

use super::consultation::Consultation;
use super::job::Job;
use super::proof::Proof;
use super::recording::{Recording, journal_entry, record_here};
use super::store::{JournalEntry, Summary};
use super::subject::{Code, Subject};
use super::tree::{Parents, WorkTree};
use super::{BACKEND_VAR, Cancel, Difference, Doubt, Environment, Reason, blocking};
use crate::verdict::Verdict;

/// Each field is filled in when its step succeeds.
#[derive(Default)]
pub struct Attempt {
    subject: Option<Arc<Subject>>,
    code: Option<Arc<Code>>,
    shared: Consultation,
    parents: Parents,
}

impl Attempt {
    /// Changes no result, and so serves `why` too.
    pub async fn find_proof(
        &mut self,
        environment: Environment,
        mut job: Job,
        force: bool,
        cancel: Cancel,
    ) -> Result<Proof, Reason> {
        if environment.var(BACKEND_VAR).is_some_and(OsStr::is_empty) {
            return Err(Reason::TurnedOff);
        }
        let (subject, code) = blocking(move || {
            let tree = WorkTree::find(&environment, cancel)?;
            job.terms.directory = tree.directory.clone();
            let subject = Subject::new(environment, tree, job);
            let code = subject.identify();
            Ok::<_, Doubt>((subject, code))
        })
        .await?;
        let subject = self.subject.insert(Arc::new(subject)).clone();
        let code = self.code.insert(Arc::new(code?)).clone();
        self.shared.look_up(&subject.environment, &code.key_hash).await?;
        if force {
            return Err(Reason::Forced);
        }
        let answer = self.shared.answer.clone();
        blocking(move || subject.find_proof(&code, answer.as_ref())).await
    }

    pub async fn difference(&self) -> Option<Difference> {
        let (subject, code) = self.subject.clone().zip(self.code.clone())?;
        blocking(move || subject.difference(&code)).await
    }

    /// Fails if this clone's store cannot be written: it may then be missing a failure.
    pub async fn note_skip(&self, proof: &Proof) -> Result<(), Doubt> {
        let (Some(subject), Some(code)) = (self.subject.clone(), self.code.clone()) else { return Ok(()) };
        let entry = JournalEntry {
            skipped: true,
            ..journal_entry(&subject.job, &proof.record.summary, Some(&proof.record))
        };
        blocking(move || {
            subject.local.journal().append(&entry)?;
            subject.local.note_job(&subject.job);
            subject.local.note_pass(&subject.job, &code.key, &code.snapshot);
            Ok(())
        })
        .await
    }

    pub async fn prepare_to_run(&mut self, reason: &Reason) {
        let Some(subject) = self.subject.clone() else { return };
        let code = self.code.clone();
        let may_hide_a_pass = !matches!(reason, Reason::NoPass(_));
        let prepared = blocking(move || {
            subject.local.note_job(&subject.job);
            let code = code?;
            if may_hide_a_pass {
                // A store that cannot take this mark cannot note a skip either.
                let _ = subject.local.mark_pending(&code.key_hash);
            }
            Some((subject.parents(&code).unwrap_or_default(), code.snapshot.time_to_settle()))
        });
        if let Some((parents, time_to_settle)) = prepared.await {
            self.parents = parents;
            tokio::time::sleep(time_to_settle).await;
        }
    }

    pub async fn record(self, run: &Verdict) -> Recording {
        let Attempt { subject: Some(subject), code, shared, parents } = self else {
            return Recording::default();
        };
        let interrupted = run.outcome.interrupted.is_some();
        let code = code.filter(|_| !interrupted);
        let (answer, summary, checks) = (shared.answer.clone(), Summary::of(run), run.outcome.checks.clone());
        let (record, mut recording) = blocking(move || {
            let (record, recording) = match code {
                Some(code) => record_here(&subject, &code, &parents, answer.as_ref(), &summary, checks),
                None => (None, Recording::default()),
            };
            let entry =
                JournalEntry { interrupted, ..journal_entry(&subject.job, &summary, record.as_ref()) };
            // History only informs, so losing a line is no news.
            let _ = subject.local.journal().append(&entry);
            (record, recording)
        })
        .await;
        if let Some(record) = record
            && let Err(doubt) = shared.publish(&record).await
        {
            recording.warning = Some(format!("not shared: {doubt}"));
        }
        recording
    }
}
