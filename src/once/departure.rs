//! What a run began with, and whether that still holds when it has ended.

use std::time::{Duration, Instant};

use bstr::ByteSlice;

use super::CannotSkip;
use super::assessment::Assessment;
use super::identity::{Created, Identity, created_between};
use super::job::Job;
use super::named_files::NamedFiles;
use super::other_writers::OtherWriters;
use super::stdin::{self, Inflow};
use super::store::SharedAnswer;
use super::traced_lookup::Attempt;
use super::tree::Parents;
use super::working_copy::WorkingCopy;
use crate::file_status::Kind;
use crate::verdict::Verdict;
use crate::words::listed;

/// Past this many, only those that are there now are remembered.
const MAX_CREATED_PATHS: usize = 20_000;

/// What a run began with.
pub struct Departure {
    pub found: Assessment,
    pub is_turned_off: bool,
    parents: Option<Result<Parents, CannotSkip>>,
    writers: OtherWriters,
}

/// Why a result is not kept, in words that follow "not recorded: ".
pub struct NotKept(pub String);

impl From<CannotSkip> for NotKept {
    fn from(problem: CannotSkip) -> NotKept {
        NotKept(problem.to_string())
    }
}

impl NotKept {
    fn changed(paths: Vec<String>) -> NotKept {
        NotKept(format!(
            "files changed while it ran ({}). If it writes them, list them in .gitignore",
            listed(paths)
        ))
    }
}

impl Departure {
    pub fn new(found: Assessment, is_turned_off: bool) -> Departure {
        Departure { found, is_turned_off, parents: None, writers: OtherWriters::default() }
    }

    /// Gives the time to wait before the run, so that any edit during it is sure to show.
    pub fn prepare(&mut self, copy: &WorkingCopy, may_hide_a_pass: bool) -> Duration {
        let Assessment { job, identity, inflow, traced, .. } = &self.found;
        if !self.is_turned_off {
            copy.local.note_job(job);
        }
        if inflow.is_none() {
            return Duration::ZERO;
        }
        let with_pass = self.attempts().filter(|attempt| attempt.has_pass).map(|attempt| &attempt.identity);
        identity
            .iter()
            .filter(|_| may_hide_a_pass)
            .chain(with_pass)
            .for_each(|identity| mark_pending(copy, job, identity));
        self.parents = identity.as_ref().map(|identity| identity.survey.parents(&copy.tree));
        self.writers = OtherWriters::now(&copy.tree.root);
        let surveyed = identity.as_ref().or(traced.as_ref().map(|traced| &traced.base));
        surveyed.map_or(Duration::ZERO, |identity| identity.survey.files.sources.time_to_settle())
    }

    pub fn attempts(&self) -> impl Iterator<Item = &Attempt> {
        self.found.traced.iter().flat_map(|traced| &traced.tried)
    }

    /// What the shared store held under the key of `identity` before the run, if it was asked.
    pub fn shared_answer(&self, identity: &Identity) -> Option<&SharedAnswer> {
        let own = self.found.identity.iter().map(|own| (own, &self.found.shared));
        let mut asked = own.chain(self.attempts().map(|attempt| (&attempt.identity, &attempt.shared)));
        asked.find(|(other, _)| other.shared_hash == identity.shared_hash)?.1.answer.as_ref()
    }

    /// What the check depends on now. It learns which files the run made.
    pub fn look_again(&mut self, copy: &WorkingCopy, ended: Instant) -> Result<Identity, CannotSkip> {
        let Assessment { job, identity, habits, .. } = &mut self.found;
        if let Some(before) = identity {
            let now = NamedFiles::find(job, &copy.tree, &copy.environment.cwd)?;
            if habits.created.len() > MAX_CREATED_PATHS {
                habits.created.retain(|path| {
                    now.covered.contains(path.as_bytes()) || now.outside.contains(path.as_bytes())
                });
            }
            habits.created.extend(created_between(&before.paths, &now));
            copy.local.note_habits(job, habits);
        }
        let after = copy.identify(job, &habits.created, Some(ended))?;
        let Some(before) = identity else { return Ok(after) };
        let written = after
            .inert_inputs
            .touched_since(&before.inert_inputs)
            .filter(|entry| entry.status.kind != Kind::Directory);
        let mut logs: Created = written.map(|entry| entry.path.to_str_lossy().into_owned()).collect();
        if logs.is_empty() || !self.writers.active_by_now(&copy.tree.root).is_empty() {
            return Ok(after);
        }
        habits.created.extend(logs.iter().cloned());
        copy.local.note_habits(job, habits);
        logs.extend(
            Some(copy.local.written_logs())
                .filter(|known| known.len() < MAX_CREATED_PATHS)
                .into_iter()
                .flatten(),
        );
        copy.local.note_written_logs(logs);
        copy.identify(job, &habits.created, Some(ended))
    }

    /// A check may write ignored files. But if a watch build did, the check may have read either version.
    pub fn require_sole_writer(&self, copy: &WorkingCopy, changed: &[String]) -> Result<(), NotKept> {
        if changed.is_empty() {
            return Ok(());
        }
        match &self.writers.active_by_now(&copy.tree.root)[..] {
            [] => Ok(()),
            names => Err(NotKept(format!(
                "ignored files changed while it ran ({}), and another program may have written them ({})",
                listed(changed),
                listed(names)
            ))),
        }
    }

    /// Fails if the result belongs to neither version of the sources.
    pub fn require_same_sources(
        &self,
        copy: &WorkingCopy,
        before: &Identity,
        after: &Identity,
    ) -> Result<(), NotKept> {
        let mut disturbed = after.sources_disturbed_since(before, &self.found.habits.created);
        if let Some(parents) = self.parents.clone() {
            disturbed.extend(after.survey.parents(&copy.tree)?.moved_since(&parents?));
        }
        if disturbed.is_empty() { Ok(()) } else { Err(NotKept::changed(disturbed)) }
    }

    /// Fails if the pass proves less than a skip would claim.
    pub fn require_whole_run(&self, copy: &WorkingCopy, verdict: &Verdict) -> Result<(), NotKept> {
        if verdict.is_replayed() {
            let names = listed(&verdict.outcome.replayed);
            return Err(NotKept(format!("another tool replayed a result from its cache ({names})")));
        }
        if verdict.left_behind {
            return Err(NotKept("it left a process that still holds its output, and may yet fail".into()));
        }
        match self.found.inflow {
            Some(Inflow::Idle(idle)) => Ok(stdin::require_still_idle(idle, &copy.environment)?),
            _ => Ok(()),
        }
    }
}

/// A store that cannot take a mark cannot note a skip either.
pub fn mark_pending(copy: &WorkingCopy, job: &Job, identity: &Identity) {
    identity.hashes().for_each(|key| _ = copy.local.mark_pending(key, job));
}
