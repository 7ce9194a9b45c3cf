//! The steps before and after a run: look for a pass, and if there is none, record what the run comes to.

use std::ffi::OsStr;
use std::sync::Arc;

use super::consultation::Consultation;
use super::decision::SharedAnswer;
use super::job::Job;
use super::proof::Proof;
use super::store::{JournalEntry, LocalResult, Record, Summary};
use super::subject::{Code, Subject};
use super::tree::{Snapshot, WorkTree};
use super::{BACKEND_VAR, Cancel, Difference, Doubt, Environment, Reason, blocking, clock};
use crate::outcome::Check;
use crate::run::Run;
use crate::words::listed;

/// Each field is filled in when its step succeeds.
#[derive(Default)]
pub struct Attempt {
    subject: Option<Arc<Subject>>,
    code: Option<Arc<Code>>,
    shared: Consultation,
}

/// What became of a run's result.
#[derive(Default)]
pub struct Recording {
    pub recorded: bool,
    pub flaky: bool,
    pub warning: Option<String>,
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

    pub async fn prepare_to_run(&self, reason: &Reason) {
        let Some(subject) = self.subject.clone() else { return };
        let code = self.code.clone();
        let may_hide_a_pass = !matches!(reason, Reason::NoPass(_));
        let time_to_settle = blocking(move || {
            subject.local.note_job(&subject.job);
            let code = code?;
            if may_hide_a_pass {
                // A store that cannot take this mark cannot note a skip either.
                let _ = subject.local.mark_pending(&code.key_hash);
            }
            Some(code.snapshot.time_to_settle()).filter(|wait| !wait.is_zero())
        });
        if let Some(wait) = time_to_settle.await {
            tokio::time::sleep(wait).await;
        }
    }

    pub async fn record(&self, run: &Run) -> Recording {
        let Some(subject) = self.subject.clone() else { return Recording::default() };
        let interrupted = run.outcome.interrupted.is_some();
        let code = self.code.clone().filter(|_| !interrupted);
        let (answer, summary, checks) =
            (self.shared.answer.clone(), Summary::of(run), run.outcome.checks.clone());
        let (record, mut recording) = blocking(move || {
            let (record, recording) = match code {
                Some(code) => record_here(&subject, &code, answer.as_ref(), &summary, checks),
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
            && let Err(doubt) = self.shared.publish(&record).await
        {
            recording.warning = Some(format!("not shared: {doubt}"));
        }
        recording
    }
}

/// Gives no record for a result that belongs to no one version of the code.
fn record_here(
    subject: &Subject,
    code: &Code,
    shared: Option<&SharedAnswer>,
    summary: &Summary,
    checks: Vec<Check>,
) -> (Option<Record>, Recording) {
    let not_recorded = |why: String| Some(format!("not recorded: {why}"));
    let after = match undisturbed(subject, code) {
        Ok(after) => after,
        Err(why) => return (None, Recording { warning: not_recorded(why), ..Recording::default() }),
    };
    let local = subject.local.result(&code.key_hash).ok().flatten().map(|result| result.record);
    let mut earlier = local.iter().chain(shared.and_then(|shared| shared.record.as_ref()));
    let flaky = earlier.any(|earlier| earlier.flaky || earlier.is_pass() != summary.is_pass());
    let record = Record {
        key: code.key_hash.clone(),
        summary: summary.clone(),
        finished_at_ms: clock::now_ms(),
        flaky,
        outputs: after.outputs.digest.clone(),
    };
    let result = LocalResult { record, checks, shared_before: shared.map(SharedAnswer::sighting) };
    let problem = subject.local.put_result(&result).err();
    if summary.is_pass() {
        subject.local.note_pass(&subject.job, &code.key, &after);
    }
    let recorded = problem.is_none();
    let warning = problem.and_then(|doubt| not_recorded(doubt.to_string()));
    (Some(result.record), Recording { recorded, flaky, warning })
}

fn undisturbed(subject: &Subject, code: &Code) -> Result<Snapshot, String> {
    let after = subject.look_again(code).map_err(|doubt| doubt.to_string())?;
    match after.disturbed_since(&code.snapshot) {
        paths if paths.is_empty() => Ok(after),
        paths => Err(format!(
            "files changed while it ran ({}). If it writes them, list them in .gitignore",
            listed(paths)
        )),
    }
}

fn journal_entry(job: &Job, summary: &Summary, record: Option<&Record>) -> JournalEntry {
    JournalEntry {
        name: job.terms.name.clone(),
        directory: job.terms.directory.clone(),
        at_ms: clock::now_ms(),
        key: record.map(|record| record.key.clone()),
        state: summary.state,
        skipped: false,
        interrupted: false,
        flaky: record.is_some_and(|record| record.flaky),
        duration_ms: summary.duration_ms,
        count: summary.count,
    }
}
