//! A repository that is opened once, and then looks up and records any number of checks.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::assessment::{Assessment, Sharing};
use super::cancel::Interruptible;
use super::departure::Departure;
use super::identity::Identity;
use super::job::Job;
use super::recorded_pass::RecordedPass;
use super::results::{self, Kept};
use super::store::{JournalEntry, Record, SharedStore};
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
    sharing: Sharing,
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
    departure: Departure,
}

impl DueRun {
    pub fn name(&self) -> &str {
        &self.departure.found.job.inputs.name
    }

    /// The reason, with whatever else the user should know.
    pub fn explained(&self) -> String {
        self.departure.found.with_remarks(&self.reason)
    }

    /// `spec` as it is to be run.
    pub fn adjust(&self, spec: &Spec) -> Spec {
        let found = &self.departure.found;
        Spec { trace: spec.trace || found.job.inputs.trace && found.inflow.is_some(), ..spec.clone() }
    }
}

impl Repository {
    /// Opens the repository that holds the command's directory. If there is none, every check has to run.
    /// `reports` are files that some of the checks write, and that are therefore no input of the others.
    pub async fn open(spec: &Spec, reports: Vec<PathBuf>, control: &Control) -> Result<Repository, Error> {
        Repository::open_in(Environment::new(spec.cwd.as_deref(), spec.env.as_deref()), reports, control)
            .await
    }

    pub(super) async fn open_in(
        environment: Environment,
        reports: Vec<PathBuf>,
        control: &Control,
    ) -> Result<Repository, Error> {
        let work = Interruptible::new(control);
        let cancel = work.cancel.clone();
        let is_turned_off = environment.var(BACKEND_VAR).is_some_and(OsStr::is_empty);
        let open = blocking(move || {
            let backend = environment.var(BACKEND_VAR).filter(|backend| !backend.is_empty());
            let sharing =
                backend.map(|backend| SharedStore::open(backend, &environment).map(Arc::new)).transpose();
            (WorkingCopy::open(environment, &reports, cancel).map(Arc::new), sharing)
        });
        let (copy, sharing) = work.run(open).await?;
        Ok(Repository { copy, sharing, is_turned_off, work })
    }

    /// `file` tells apart the runs of a check that is run once for each file.
    pub async fn look_up(
        &self,
        spec: &Spec,
        options: &OnceOptions,
        file: Option<&str>,
    ) -> Result<Lookup, Error> {
        let mut found = Assessment::new(Job { file: file.map(String::from), ..Job::new(spec, options)? });
        let reason = match self.assess(&mut found, options.force).await? {
            Ok(pass) => match self.work.run(self.note_skip(&mut found, &pass)).await? {
                Ok(warning) => {
                    let (reason, flaky, count) =
                        (found.with_remarks(&pass), pass.record.flaky, pass.record.summary.count);
                    let (name, outcome) = (found.job.inputs.name, pass.replay(spec));
                    let skip = OnceOutcome {
                        outcome,
                        name,
                        skipped: true,
                        reason,
                        flaky,
                        warning,
                        count,
                        ..OnceOutcome::default()
                    };
                    return Ok(Lookup::Skip(skip.into()));
                }
                Err(problem) => problem.into(),
            },
            Err(reason) => reason,
        };
        let mut departure = Departure::new(found, self.is_turned_off);
        if let Ok(copy) = self.copy.clone() {
            let may_hide_a_pass = !matches!(reason, Reason::NoPass(_));
            let prepare = async {
                let (time_to_settle, departure) =
                    blocking(move || (departure.prepare(&copy, may_hide_a_pass), departure)).await;
                tokio::time::sleep(time_to_settle).await;
                departure
            };
            departure = self.work.run(prepare).await?;
        }
        Ok(Lookup::Run(DueRun { reason, departure }.into()))
    }

    /// Keeps the result of the run, if it belongs to what the run began with.
    pub async fn record(&self, due: DueRun, verdict: Verdict) -> Result<OnceOutcome, Error> {
        let ended = Instant::now();
        let (name, reason) = (due.name().to_owned(), due.explained());
        let (mut departure, was_interrupted) = (due.departure, verdict.outcome.interrupted.is_some());
        let keep = async {
            let Ok(copy) = self.copy.clone() else { return (Kept::default(), verdict) };
            let (mut kept, mut departure, verdict) =
                blocking(move || (results::keep(&copy, &mut departure, &verdict, ended), departure, verdict))
                    .await;
            if let Err(problem) =
                self.share(&mut departure.found, &kept.to_share, kept.traced.as_deref()).await
            {
                kept.warning = Some(format!("not shared: {problem}"));
            }
            (kept, verdict)
        };
        // After an interruption the request to stop has been met, and all that is left is a line of history.
        let (kept, verdict) = if was_interrupted { keep.await } else { self.work.run(keep).await? };
        let Kept { recorded, flaky, warning, untraced, fall, .. } = kept;
        let Verdict { mut outcome, reported, count, .. } = verdict;
        outcome
            .notes
            .extend(fall.iter().map(|fall| format!("The count fell since this check's last pass: {fall}.")));
        let [warning, untraced] = [warning, untraced].map(|text| text.as_deref().map(one_line));
        Ok(OnceOutcome {
            outcome,
            name,
            skipped: false,
            reason,
            recorded,
            flaky,
            warning,
            untraced,
            fall,
            reported,
            count,
        })
    }

    pub(super) async fn assess(
        &self,
        found: &mut Assessment,
        force: bool,
    ) -> Result<Result<RecordedPass, Reason>, Error> {
        let find = async {
            if self.is_turned_off {
                if let Ok(copy) = &self.copy {
                    // If it fails, a failure of the run displaces all the check's recent passes.
                    let _ = found.identify_only(copy).await;
                }
                return Err(Reason::TurnedOff);
            }
            found.find_pass(&self.copy.clone()?, &self.sharing, force).await
        };
        self.work.run(find).await
    }

    pub(super) async fn difference(&self, found: &Assessment) -> Result<Option<Difference>, Error> {
        let Ok(copy) = &self.copy else { return Ok(None) };
        self.work.run(found.difference(copy)).await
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

    /// Fails if this clone's store cannot be written: it may then be missing a failure. Else it may warn.
    async fn note_skip(
        &self,
        found: &mut Assessment,
        pass: &RecordedPass,
    ) -> Result<Option<String>, CannotSkip> {
        let (copy, job) = (self.copy.clone()?, found.job.clone());
        let Some(identity) = found.identity.clone() else { return Ok(None) };
        let entry = JournalEntry {
            skipped: true,
            ..JournalEntry::new(&job, &pass.record.summary, Some(&pass.record))
        };
        let own = identity.clone();
        blocking(move || {
            copy.local.journal().append_for(&job, &entry)?;
            copy.local.note_job(&job);
            copy.note_pass(&job, &own, entry.count, false);
            Ok::<_, CannotSkip>(())
        })
        .await?;
        if found.shared.answer.as_ref().is_none_or(|answer| answer.record.is_some()) {
            return Ok(None);
        }
        let record = Record { key: identity.shared_hash.clone(), ..pass.record.clone() };
        let traced = identity.key.traced.is_some().then_some(&*identity);
        Ok(self
            .share(found, &[record], traced)
            .await
            .err()
            .map(|problem| one_line(&format!("not shared: {problem}"))))
    }

    /// A traced pass is of use to others only with its footprint.
    async fn share(
        &self,
        found: &mut Assessment,
        records: &[Record],
        traced: Option<&Identity>,
    ) -> Result<(), CannotSkip> {
        let Ok(Some(store)) = &self.sharing else { return Ok(()) };
        found.shared.publish(records).await?;
        match found.traced.as_mut().zip(traced) {
            Some((lookup, identity)) => lookup.share(store, &found.shared, identity).await,
            None => Ok(()),
        }
    }
}
