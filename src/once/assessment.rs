//! Finds out whether a check has to run. It changes no result, and so serves `why` too.

use std::sync::Arc;

use super::advice::Culprit;
use super::identity::Identity;
use super::job::Job;
use super::recorded_pass::RecordedPass;
use super::stdin::Inflow;
use super::store::{Habits, SharedLookup, SharedStore};
use super::traced_lookup::TracedLookup;
use super::working_copy::WorkingCopy;
use super::{CannotSkip, Difference, Reason};
use crate::blocking::blocking;
use crate::words::one_line;

/// The shared store, if one is named.
pub type Sharing = Result<Option<Arc<SharedStore>>, CannotSkip>;

/// Each field is filled in when its step succeeds.
pub struct Assessment {
    pub job: Job,
    /// What else the user should know, as sentences.
    pub remarks: Vec<String>,
    /// That of the pass if one is found, and else the one that covers all files.
    pub identity: Option<Arc<Identity>>,
    /// For the key of `identity`.
    pub shared: SharedLookup,
    pub traced: Option<TracedLookup>,
    pub habits: Habits,
    /// `None` if no key describes the run, so that its pass would prove nothing of another.
    pub inflow: Option<Inflow>,
}

impl Assessment {
    pub fn new(job: Job) -> Assessment {
        Assessment {
            job,
            remarks: Vec::new(),
            identity: None,
            shared: SharedLookup::default(),
            traced: None,
            habits: Habits::default(),
            inflow: None,
        }
    }

    /// With skipping off, the key is needed only so that a failure displaces this clone's pass.
    pub async fn identify_only(&mut self, copy: &Arc<WorkingCopy>) -> Result<(), CannotSkip> {
        copy.complete(&mut self.job)?;
        if copy.local.was_ever_used() {
            self.read_input(copy).await?;
            self.identify(copy).await?;
        }
        Ok(())
    }

    pub async fn find_pass(
        &mut self,
        copy: &Arc<WorkingCopy>,
        sharing: &Sharing,
        force: bool,
    ) -> Result<RecordedPass, Reason> {
        let unset = self.job.key_env.iter().filter(|name| copy.environment.var(name).is_none());
        self.remarks.extend(unset.map(|name| one_line(&format!("The key variable {name} is not set"))));
        copy.complete(&mut self.job)?;
        self.read_input(copy).await?;
        let mut problem = sharing.as_ref().err().cloned();
        let store = sharing.as_ref().ok().and_then(Option::as_ref);

        if self.job.inputs.trace && cfg!(target_os = "linux") {
            match self.find_traced_pass(copy, store, force || problem.is_some()).await {
                Ok(Some(pass)) => return Ok(pass),
                Ok(None) => {}
                Err(trouble) => problem = problem.or(Some(trouble)),
            }
        }
        let identity = match self.identify(copy).await {
            Ok(identity) => identity,
            // A traced run needs this key only if its trace turns out to have a gap.
            Err(_) if self.inflow.is_some() && problem.is_none() => {
                return Err(if force { Reason::Forced } else { Reason::NoPass(self.difference(copy).await) });
            }
            Err(trouble) => return Err(problem.unwrap_or(trouble).into()),
        };
        if let Some(store) = store {
            problem = problem.or(self.shared.look_up(store.clone(), &identity.shared_hash).await.err());
        }
        // This comes late, which gives the writer of a pipe the most time to show itself.
        self.inflow = None;
        self.inflow = Some(copy.require_comparable(&self.job, &identity)?);
        if let Some(reason) = problem.map(Reason::from).or(force.then_some(Reason::Forced)) {
            return Err(reason);
        }
        let (here, shared, own) = (copy.clone(), self.shared.answer.clone(), identity.clone());
        match blocking(move || here.find_pass(&own, shared.as_ref())).await {
            Err(Reason::NoPass(_)) => {
                let difference = self.difference(copy).await;
                let culprit = &mut self.habits.culprit;
                *culprit = Culprit::after(culprit.as_ref(), difference.as_ref(), &identity.files.sources);
                self.remarks.extend(culprit.as_ref().and_then(Culprit::advice));
                Err(Reason::NoPass(difference))
            }
            other => other,
        }
    }

    /// From the check's last pass in this clone.
    pub async fn difference(&self, copy: &Arc<WorkingCopy>) -> Option<Difference> {
        let (copy, job, identity) = (copy.clone(), self.job.clone(), self.identity.clone());
        let base = self.traced.as_ref().map(|traced| traced.base.clone());
        blocking(move || copy.difference(&job, identity.as_deref(), base.as_deref())).await
    }

    pub fn with_remarks(&self, reason: &impl ToString) -> String {
        [&[reason.to_string()], &self.remarks[..]].concat().join(". ")
    }

    async fn read_input(&mut self, copy: &Arc<WorkingCopy>) -> Result<(), CannotSkip> {
        if self.job.inherits_stdin {
            let cancel = copy.tree.cancel().clone();
            self.job.inputs.input = blocking(move || super::stdin::hash_of_files(&cancel)).await?;
        }
        Ok(())
    }

    async fn identify(&mut self, copy: &Arc<WorkingCopy>) -> Result<Arc<Identity>, CannotSkip> {
        let (copy, job) = (copy.clone(), self.job.clone());
        let identified = blocking(move || {
            let habits = copy.local.habits(&job);
            Ok::<_, CannotSkip>((Arc::new(copy.identify(&job, &habits.created, None)?), habits))
        });
        let identity;
        (identity, self.habits) = identified.await?;
        Ok(self.identity.insert(identity).clone())
    }

    /// If the check is to run in any case, it only finds the passes that a failure would contradict.
    async fn find_traced_pass(
        &mut self,
        copy: &Arc<WorkingCopy>,
        store: Option<&Arc<SharedStore>>,
        will_run: bool,
    ) -> Result<Option<RecordedPass>, CannotSkip> {
        let (here, job) = (copy.clone(), self.job.clone());
        let (base, own) = blocking(move || {
            let base = here.base_for_tracing(&job)?;
            here.identify_by_past_footprints(&job, &base).map(|own| (base, own))
        })
        .await?;
        let comparable = copy.require_comparable(&self.job, &base);
        self.inflow = comparable.clone().ok();
        let traced = self.traced.insert(TracedLookup::new(base));
        let Some(pass) = traced.find_pass(copy, store, own, will_run || comparable.is_err()).await? else {
            return comparable.map(|_| None);
        };
        let Some(attempt) = traced.tried.pop() else { return Ok(None) };
        if self.job.file.is_none() {
            let (copy, job, identity) = (copy.clone(), self.job.clone(), attempt.identity.clone());
            self.remarks.extend(blocking(move || copy.changes_that_did_not_matter(&job, &identity)).await);
        }
        (self.identity, self.shared) = (Some(attempt.identity), attempt.shared);
        Ok(Some(pass))
    }
}
