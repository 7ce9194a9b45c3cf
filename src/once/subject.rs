//! One check in one repository: what its code is now, and what is known of that code.

use super::config::Config;
use super::decision::{Finding, SharedAnswer, decide};
use super::difference::Difference;
use super::job::Job;
use super::key::Key;
use super::outputs::named_files;
use super::proof::Proof;
use super::store::LocalStore;
use super::tree::{Parents, Selection, Snapshot, WorkTree};
use super::{Doubt, Environment, Interruptible, Reason, blocking};
use crate::error::Error;
use crate::process::Control;

/// Its methods block.
pub struct Subject {
    pub environment: Environment,
    pub job: Job,
    pub local: LocalStore,
    tree: WorkTree,
}

pub struct Code {
    pub snapshot: Snapshot,
    pub key: Key,
    pub key_hash: String,
    selection: Selection,
}

impl Subject {
    pub fn new(environment: Environment, tree: WorkTree, job: Job) -> Subject {
        Subject { environment, job, local: LocalStore::new(tree.common_state()), tree }
    }

    pub fn identify(&self) -> Result<Code, Doubt> {
        self.job.require_keyable()?;
        let config = Config::load(self.tree.root())?;
        let selection = config.select(self.job.scope.as_deref(), self.job.all_scopes)?;
        let snapshot = self.snapshot(&selection)?;
        let key = Key::new(&self.job, config.repository, &snapshot.inputs.digest, &self.environment);
        Ok(Code { key_hash: key.hash(), key, snapshot, selection })
    }

    pub fn parents(&self, code: &Code) -> Result<Parents, Doubt> {
        self.tree.parents(&code.snapshot)
    }

    /// The files as they are now, and the names of those that were disturbed since `code` was identified.
    pub fn look_again(&self, code: &Code, parents: &Parents) -> Result<(Snapshot, Vec<String>), Doubt> {
        let after = self.snapshot(&code.selection)?;
        let mut disturbed = after.disturbed_since(&code.snapshot);
        disturbed.extend(self.parents(code)?.moved_since(parents));
        Ok((after, disturbed))
    }

    pub fn find_proof(&self, code: &Code, shared: Option<&SharedAnswer>) -> Result<Proof, Reason> {
        // The mark goes only after the result is written, so it must be read first.
        if self.local.is_pending(&code.key_hash) {
            return Err(Reason::Pending);
        }
        let local = self.local.result(&code.key_hash)?;
        let outputs = &code.snapshot.outputs;
        match decide(local.as_ref(), shared, &outputs.digest) {
            Finding::Pass(record, checks) => Ok(Proof {
                record: record.clone(),
                checks: checks.map(<[_]>::to_vec),
                scope: code.selection.scope_name(),
            }),
            Finding::Nothing => Err(Reason::NoPass(self.difference(code))),
            Finding::Failure(record) => {
                Err(Reason::NewestResult { state: record.summary.state, at_ms: record.finished_at_ms })
            }
            Finding::PassWithOtherOutputs(record) => {
                let changes =
                    self.local.manifest(&record.outputs).map(|left| outputs.manifest().changes_since(&left));
                Err(Reason::OutputsChanged(changes.into_iter().flatten().map(|file| file.path).collect()))
            }
        }
    }

    /// From this check's last pass in this clone, if there was one and it differs.
    pub fn difference(&self, code: &Code) -> Option<Difference> {
        let passed = self.local.last_pass(&self.job)?;
        let files = match passed.files == code.key.files {
            true => Some(Vec::new()),
            false => self
                .local
                .manifest(&passed.files)
                .map(|earlier| code.snapshot.inputs.manifest().changes_since(&earlier)),
        };
        Some(Difference::between(&passed, &code.key, files)).filter(|difference| !difference.is_empty())
    }

    fn snapshot(&self, selection: &Selection) -> Result<Snapshot, Doubt> {
        let named = named_files(&self.job, &self.environment.cwd)?;
        self.tree.snapshot(selection, &named, &self.job.id())
    }
}

/// Reads from the repository that holds the current directory. With no run to fall back on, a doubt is an error.
pub async fn in_this_repository<T: Send + 'static>(
    control: &Control,
    read: impl FnOnce(WorkTree, LocalStore) -> Result<T, Doubt> + Send + 'static,
) -> Result<T, Error> {
    let work = Interruptible::new(control);
    let cancel = work.cancel.clone();
    let found = work.run(blocking(|| {
        let tree = WorkTree::find(&Environment::new(None, None), cancel)?;
        let local = LocalStore::new(tree.common_state());
        read(tree, local)
    }));
    found.await?.map_err(|doubt| Error::Invalid(doubt.to_string()))
}
