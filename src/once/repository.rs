//! A repository that is opened once, and then looks up and records any number of checks.

use std::ffi::OsStr;
use std::sync::Arc;
use std::time::Instant;

use super::advice::Culprit;
use super::cancel::Interruptible;
use super::identity::Identity;
use super::job::Job;
use super::recorded_pass::RecordedPass;
use super::results::{self, Departure, Kept};
use super::stdin::Inflow;
use super::store::{Habits, JournalEntry, Record, SharedLookup, SharedStore};
use super::working_copy::WorkingCopy;
use super::{CannotSkip, Difference, Environment, OnceOptions, OnceOutcome, Reason};
use crate::blocking::blocking;
use crate::error::Error;
use crate::process::Control;
use crate::spec::Spec;
use crate::verdict::Verdict;
use crate::words::one_line;

const BACKEND_VAR: &str = "DIDRUN_BACKEND";

/// All its checks have the directory and the variables that it was opened with. Look-ups share one survey of
/// the files and tools, which each recording renews.
pub struct Repository {
    copy: Result<Arc<WorkingCopy>, CannotSkip>,
    shared: Result<Option<Arc<SharedStore>>, CannotSkip>,
    is_turned_off: bool,
    work: Interruptible,
}

pub enum Lookup {
    Skip(Box<OnceOutcome>),
    /// Run the command, then give this to [`Repository::record`].
    Run(Box<DueRun>),
}

/// A check that has to run.
pub struct DueRun {
    pub reason: Reason,
    /// What else the user should know, as sentences.
    pub remarks: Vec<String>,
    departure: Departure,
    shared: SharedLookup,
}

/// What is known of a check. Finding it out changes no result.
pub(super) struct Assessment {
    pub job: Job,
    pub answer: Result<RecordedPass, Reason>,
    pub remarks: Vec<String>,
    identity: Option<Arc<Identity>>,
    habits: Habits,
    /// `None` if no key describes the run, so that its pass would prove nothing of another.
    inflow: Option<Inflow>,
    shared: SharedLookup,
}

impl DueRun {
    pub fn name(&self) -> &str {
        &self.departure.job.inputs.name
    }

    /// The reason, with the remarks.
    pub fn explained(&self) -> String {
        with_remarks(&self.reason, &self.remarks)
    }
}

impl Repository {
    /// Opens the repository that holds the command's directory. If there is none, every check has to run.
    pub async fn open(spec: &Spec, control: &Control) -> Result<Repository, Error> {
        Repository::open_in(Environment::new(spec.cwd.as_deref(), spec.env.as_deref()), control).await
    }

    pub(super) async fn open_in(environment: Environment, control: &Control) -> Result<Repository, Error> {
        let work = Interruptible::new(control);
        let cancel = work.cancel.clone();
        let is_turned_off = environment.var(BACKEND_VAR).is_some_and(OsStr::is_empty);
        let open = blocking(move || {
            let backend = environment.var(BACKEND_VAR).filter(|backend| !backend.is_empty());
            let shared =
                backend.map(|backend| SharedStore::open(backend, &environment).map(Arc::new)).transpose();
            (WorkingCopy::open(environment, cancel).map(Arc::new), shared)
        });
        let (copy, shared) = work.run(open).await?;
        Ok(Repository { copy, shared, is_turned_off, work })
    }

    /// `file` tells apart the runs of a check that is run once for each file.
    pub async fn look_up(
        &self,
        spec: &Spec,
        options: &OnceOptions,
        file: Option<&str>,
    ) -> Result<Lookup, Error> {
        let mut assessment = self
            .assess(Job { file: file.map(String::from), ..Job::new(spec, options)? }, options.force)
            .await?;
        let reason = match std::mem::replace(&mut assessment.answer, Err(Reason::Forced)) {
            Ok(pass) => match self.work.run(self.note_skip(&assessment, &pass)).await? {
                Ok(warning) => {
                    let (reason, flaky) = (with_remarks(&pass, &assessment.remarks), pass.record.flaky);
                    let (name, outcome) = (assessment.job.inputs.name, pass.replay(spec));
                    let skip = OnceOutcome {
                        outcome,
                        name,
                        skipped: true,
                        reason,
                        flaky,
                        warning,
                        ..OnceOutcome::default()
                    };
                    return Ok(Lookup::Skip(skip.into()));
                }
                Err(problem) => problem.into(),
            },
            Err(reason) => reason,
        };
        Ok(Lookup::Run(self.work.run(self.prepare_to_run(assessment, reason)).await?.into()))
    }

    /// Keeps the result of the run, if it belongs to what the run began with.
    pub async fn record(&self, due: DueRun, verdict: Verdict) -> Result<OnceOutcome, Error> {
        let ended = Instant::now();
        let (name, reason) = (due.name().to_owned(), due.explained());
        let DueRun { departure, shared, .. } = due;
        let (verdict, was_interrupted) = (Arc::new(verdict.clone()), verdict.outcome.interrupted.is_some());
        let keep = async {
            let Ok(copy) = self.copy.clone() else { return Kept::default() };
            let (answer, verdict) = (shared.answer.clone(), verdict.clone());
            let mut kept =
                blocking(move || results::keep(&copy, departure, answer.as_ref(), &verdict, ended)).await;
            if let Err(problem) = shared.publish(&kept.to_share).await {
                kept.warning = Some(format!("not shared: {problem}"));
            }
            kept
        };
        // After an interruption the request to stop has been met, and all that is left is a line of history.
        let Kept { recorded, flaky, warning, fall, .. } =
            if was_interrupted { keep.await } else { self.work.run(keep).await? };
        let Verdict { mut outcome, reported, .. } = Arc::unwrap_or_clone(verdict);
        outcome
            .notes
            .extend(fall.iter().map(|fall| format!("The count fell since this check's last pass: {fall}.")));
        let warning = warning.as_deref().map(one_line);
        Ok(OnceOutcome { outcome, name, skipped: false, reason, recorded, flaky, warning, fall, reported })
    }

    pub(super) async fn assess(&self, job: Job, force: bool) -> Result<Assessment, Error> {
        let mut assessment = Assessment {
            job,
            answer: Err(Reason::TurnedOff),
            remarks: Vec::new(),
            identity: None,
            habits: Habits::default(),
            inflow: None,
            shared: SharedLookup::default(),
        };
        let answer = self.work.run(self.find_pass(&mut assessment, force)).await?;
        if !self.is_turned_off {
            assessment.answer = answer;
        }
        Ok(assessment)
    }

    /// From the check's last pass in this clone.
    pub(super) async fn difference(&self, assessment: &Assessment) -> Result<Option<Difference>, Error> {
        let (Ok(copy), Some(identity)) = (self.copy.clone(), assessment.identity.clone()) else {
            return Ok(None);
        };
        let job = assessment.job.clone();
        self.work.run(blocking(move || copy.difference(&job, &identity))).await
    }

    /// For a reader that has no run to fall back on, so that what cannot be seen is an error.
    pub(super) async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&WorkingCopy) -> Result<T, CannotSkip> + Send + 'static,
    ) -> Result<T, Error> {
        let copy = self.copy.clone();
        let found = self.work.run(blocking(move || read(&*copy?))).await?;
        found.map_err(|problem| Error::Invalid(one_line(&problem.to_string())))
    }

    /// Fills in each field of `found` when its step succeeds.
    async fn find_pass(&self, found: &mut Assessment, force: bool) -> Result<RecordedPass, Reason> {
        let copy = self.copy.clone()?;
        let unset = found.job.key_env.iter().filter(|name| copy.environment.var(name).is_none());
        found.remarks.extend(unset.map(|name| one_line(&format!("The key variable {name} is not set"))));

        let (here, mut job, is_turned_off) = (copy.clone(), found.job.clone(), self.is_turned_off);
        let (job, identified) = blocking(move || {
            let identified = here.complete(&mut job).map_err(Reason::from).and_then(|()| {
                // With skipping off, the key is needed only so that a failure displaces this clone's pass.
                if is_turned_off && !here.local.was_ever_used() {
                    return Err(Reason::TurnedOff);
                }
                let habits = here.local.habits(&job);
                Ok((Arc::new(here.identify(&job, &habits.created, None)?), habits))
            });
            (job, identified)
        })
        .await;
        found.job = job;
        let (identity, habits) = identified?;
        (found.identity, found.habits) = (Some(identity.clone()), habits);
        if self.is_turned_off {
            return Err(Reason::TurnedOff);
        }

        let asked = match self.shared.clone() {
            Ok(Some(store)) => found.shared.look_up(store, &identity.shared_hash).await,
            other => other.map(drop),
        };
        // This comes late, which gives the writer of a pipe the most time to show itself.
        found.inflow = Some(copy.require_comparable(&found.job, &identity)?);
        asked?;
        if force {
            return Err(Reason::Forced);
        }
        let (job, shared, here) = (found.job.clone(), found.shared.answer.clone(), identity.clone());
        let answer = blocking(move || copy.find_pass(&job, &here, shared.as_ref())).await;
        if let Err(Reason::NoPass(difference)) = &answer {
            let culprit = &mut found.habits.culprit;
            *culprit = Culprit::after(culprit.as_ref(), difference.as_ref(), &identity.files.sources);
            found.remarks.extend(culprit.as_ref().and_then(Culprit::advice));
        }
        answer
    }

    /// Fails if this clone's store cannot be written: it may then be missing a failure. Else it may warn.
    async fn note_skip(&self, found: &Assessment, pass: &RecordedPass) -> Result<Option<String>, CannotSkip> {
        let (copy, job) = (self.copy.clone()?, found.job.clone());
        let Some(identity) = found.identity.clone() else { return Ok(None) };
        let for_the_store = Record { key: identity.shared_hash.clone(), ..pass.record.clone() };
        let entry = JournalEntry {
            skipped: true,
            ..JournalEntry::new(&job, &pass.record.summary, Some(&pass.record))
        };
        blocking(move || {
            copy.local.journal().append(&entry)?;
            copy.local.note_job(&job);
            copy.note_pass(&job, &identity, entry.count);
            Ok::<_, CannotSkip>(())
        })
        .await?;
        if found.shared.answer.as_ref().is_some_and(|answer| answer.record.is_none())
            && let Err(problem) = found.shared.publish(&[for_the_store]).await
        {
            return Ok(Some(one_line(&format!("not shared: {problem}"))));
        }
        Ok(None)
    }

    async fn prepare_to_run(&self, found: Assessment, reason: Reason) -> DueRun {
        let Assessment { job, remarks, identity, habits, inflow, shared, .. } = found;
        let mut departure =
            Departure { job, identity, habits, inflow, is_turned_off: self.is_turned_off, parents: None };
        if let Ok(copy) = self.copy.clone() {
            let may_hide_a_pass = !matches!(reason, Reason::NoPass(_));
            let time_to_settle;
            (time_to_settle, departure) =
                blocking(move || (departure.prepare(&copy, may_hide_a_pass), departure)).await;
            tokio::time::sleep(time_to_settle).await;
        }
        DueRun { reason, remarks, departure, shared }
    }
}

pub(super) fn with_remarks(reason: &impl ToString, remarks: &[String]) -> String {
    [&[reason.to_string()], remarks].concat().join(". ")
}
