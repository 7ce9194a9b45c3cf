//! What this clone remembers, in the repository's common git directory. docs/once-stores.md has the layout.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::envelope::{open_envelope, to_envelope};
use super::journal::Journal;
use super::record::Record;
use super::shared::Sighting;
use crate::once::CannotSkip;
use crate::once::advice::Culprit;
use crate::once::files::{self, Bound, unless_missing};
use crate::once::identity::Created;
use crate::once::job::Job;
use crate::once::key::Key;
use crate::once::state_directory::StateDirectory;
use crate::once::surroundings::Machine;
use crate::once::tree::{HashedFiles, Manifest};
use crate::outcome::Check;
use crate::parts::Parts;

const RESULTS: Shelf = Shelf { name: "results", bound: Bound { files: 32_768, bytes: 128 << 20 } };
const JOBS: Shelf = Shelf { name: "jobs", bound: Bound { files: 16_384, bytes: 128 << 20 } };
const PASSES: Shelf = Shelf { name: "passes", bound: JOBS.bound };
const HABITS: Shelf = Shelf { name: "habits", bound: JOBS.bound };
const MANIFESTS: Shelf = Shelf { name: "manifests", bound: Bound { files: 32_768, bytes: 512 << 20 } };

/// A result that would be larger is kept without its parts.
const MAX_RESULT_BYTES: usize = 4 << 20;
const PASSES_PER_JOB: usize = 8;
/// No job's file has this name.
const WRITTEN_LOGS: &str = "logs.json";
const LOCAL_RECORD: &str = "the local record";

#[derive(Clone, Copy)]
struct Shelf {
    name: &'static str,
    bound: Bound,
}

pub struct LocalStore {
    directory: StateDirectory,
    /// Once is enough, however many checks are recorded.
    pruned: Mutex<BTreeSet<&'static str>>,
}

/// The newest result of a run on this machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LocalResult {
    pub record: Record,
    #[serde(flatten)]
    pub details: PassDetails,
    /// Absent if no shared store was in use, or it did not answer.
    pub shared_before: Option<Sighting>,
    #[serde(default)]
    pub machine: Machine,
}

/// What a skip replays, and must not be shared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PassDetails {
    pub checks: Vec<Check>,
    pub parts: Parts,
}

/// Kept to say what has changed since.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PastPass {
    #[serde(flatten)]
    pub key: Key,
    pub count: Option<f64>,
    /// For a traced pass, the digest that all the sources had.
    pub sources: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct PastPasses {
    #[serde(flatten)]
    newest: PastPass,
    #[serde(default)]
    earlier: Vec<PastPass>,
}

/// What a check's earlier runs have shown. Losing it costs a run at most.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Habits {
    pub created: Created,
    pub culprit: Option<Culprit>,
}

impl LocalStore {
    pub fn new(directory: StateDirectory) -> LocalStore {
        LocalStore { directory, pruned: Mutex::default() }
    }

    pub fn was_ever_used(&self) -> bool {
        self.directory.path.try_exists().unwrap_or(true)
    }

    pub fn journal(&self) -> Journal<'_> {
        Journal(&self.directory)
    }

    pub fn result(&self, key: &str) -> Result<Option<LocalResult>, CannotSkip> {
        let result: Option<LocalResult> = self.read(RESULTS, &Record::file_name(key), LOCAL_RECORD)?;
        result.iter().try_for_each(|result| result.record.require_key(key, LOCAL_RECORD))?;
        Ok(result)
    }

    pub fn put_result(&self, mut result: LocalResult) -> Result<(), CannotSkip> {
        let mut content = to_envelope(&result);
        if content.len() > MAX_RESULT_BYTES {
            result.details.parts = Parts::default();
            content = to_envelope(&result);
        }
        self.write(RESULTS, &Record::file_name(&result.record.key), &content)?;
        self.clear_pending(&result.record.key)
    }

    /// Until the next result, no earlier pass counts. So a failure that a kill or a full disk keeps from being
    /// recorded still leads to a run. The mark is an empty file, which needs no free block. With no free inode
    /// either, a file that can be spared is renamed.
    pub fn mark_pending(&self, key: &str, job: &Job) -> Result<(), CannotSkip> {
        let mark = self.pending_mark(key);
        let spare = [self.path(RESULTS, &Record::file_name(key)), self.path(JOBS, &job.file_name())];
        match self.directory.below(RESULTS.name).open_to_append(&mark_name(key)) {
            Err(cause) if !spare.iter().any(|file| fs::rename(file, &mark).is_ok()) => {
                Err(CannotSkip::unwritable(&mark)(cause))
            }
            _ => Ok(()),
        }
    }

    pub fn clear_pending(&self, key: &str) -> Result<(), CannotSkip> {
        let mark = self.pending_mark(key);
        unless_missing(fs::remove_file(&mark)).map(drop).map_err(CannotSkip::unwritable(&mark))
    }

    pub fn is_pending(&self, key: &str) -> Result<bool, CannotSkip> {
        let mark = self.pending_mark(key);
        Ok(unless_missing(mark.symlink_metadata()).map_err(CannotSkip::unreadable(&mark))?.is_some())
    }

    /// Less those that are damaged.
    pub fn jobs(&self) -> Result<Vec<Job>, CannotSkip> {
        let directory = self.directory.path.join(JOBS.name);
        let files = fs::read_dir(&directory).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let files = unless_missing(files).map_err(CannotSkip::unreadable(&directory))?.unwrap_or_default();
        let names = files.iter().filter_map(|file| file.file_name().into_string().ok());
        Ok(names.filter(|name| name.ends_with(".json")).filter_map(|name| self.recall(JOBS, &name)).collect())
    }

    pub fn note_job(&self, job: &Job) {
        self.note(JOBS, &job.file_name(), &to_envelope(job));
        // So that a failure can be marked later, however full the disk is by then.
        let _ = self.directory.below(RESULTS.name).create();
    }

    pub fn habits(&self, job: &Job) -> Habits {
        self.recall(HABITS, &job.file_name()).unwrap_or_default()
    }

    pub fn note_habits(&self, job: &Job, habits: &Habits) {
        if *habits != self.habits(job) {
            self.note(HABITS, &job.file_name(), &to_envelope(habits));
        }
    }

    /// Those that something names as if it read them, and that a check has been seen to write.
    pub fn written_logs(&self) -> Created {
        self.recall(HABITS, WRITTEN_LOGS).map_or_else(Created::new, |habits: Habits| habits.created)
    }

    pub fn note_written_logs(&self, created: Created) {
        self.note(HABITS, WRITTEN_LOGS, &to_envelope(&Habits { created, culprit: None }));
    }

    /// Newest first.
    pub fn past_passes(&self, job: &Job) -> Vec<PastPass> {
        let passes = self.recall(PASSES, &job.file_name());
        passes.map_or(Vec::new(), |PastPasses { newest, earlier }| {
            [newest].into_iter().chain(earlier).collect()
        })
    }

    pub fn note_pass<'f>(
        &self,
        job: &Job,
        mut newest: PastPass,
        files: impl Iterator<Item = &'f HashedFiles>,
    ) {
        for set in files.filter(|set| !self.path(MANIFESTS, &set.digest).exists()) {
            self.note(MANIFESTS, &set.digest, &set.manifest().0);
        }
        let mut earlier = self.past_passes(job);
        let known = earlier.iter().find(|pass| pass.key == newest.key);
        newest.sources = newest.sources.or_else(|| known?.sources.clone());
        if earlier.first() != Some(&newest) {
            earlier.retain(|pass| pass.key != newest.key);
            // Ten thousand files with eight passes each would not fit.
            earlier.truncate(if job.file.is_some() { 1 } else { PASSES_PER_JOB - 1 });
            self.note(PASSES, &job.file_name(), &to_envelope(&PastPasses { newest, earlier }));
        }
    }

    /// It only explains a decision, so one that cannot be read is one that is no longer kept.
    pub fn manifest(&self, digest: &str) -> Option<Manifest> {
        // The digest may come from a shared record, and becomes a path.
        let name = blake3::Hash::from_hex(digest).ok()?.to_hex();
        let bytes = files::read(&self.path(MANIFESTS, &name), MANIFESTS.bound.bytes).ok()??;
        Some(Manifest(bytes)).filter(|manifest| manifest.digest() == digest)
    }

    /// For what may be lost.
    fn note(&self, shelf: Shelf, name: &str, content: &[u8]) {
        if files::read(&self.path(shelf, name), shelf.bound.bytes).ok().flatten().as_deref() != Some(content)
        {
            let _ = self.write(shelf, name, content);
        }
    }

    fn recall<T: DeserializeOwned>(&self, shelf: Shelf, name: &str) -> Option<T> {
        self.read(shelf, name, shelf.name).ok()?
    }

    fn read<T: DeserializeOwned>(
        &self,
        shelf: Shelf,
        name: &str,
        what: &'static str,
    ) -> Result<Option<T>, CannotSkip> {
        let path = self.path(shelf, name);
        let bytes = files::read(&path, shelf.bound.bytes).map_err(CannotSkip::unreadable(&path))?;
        bytes.map(|bytes| open_envelope(&bytes, what)).transpose()
    }

    fn write(&self, shelf: Shelf, name: &str, content: &[u8]) -> Result<(), CannotSkip> {
        let directory = self.directory.below(shelf.name);
        let written = directory.replace(name, content).map_err(CannotSkip::unwritable(&directory.path));
        // Pruning looks at every file, so only one write in sixteen does it.
        let is_due = blake3::hash(content).as_bytes()[0] < 16;
        if is_due && self.pruned.lock().unwrap_or_else(PoisonError::into_inner).insert(shelf.name) {
            files::prune(&directory.path, shelf.bound);
        }
        written
    }

    fn pending_mark(&self, key: &str) -> PathBuf {
        self.path(RESULTS, &mark_name(key))
    }

    fn path(&self, shelf: Shelf, name: &str) -> PathBuf {
        self.directory.path.join(shelf.name).join(name)
    }
}

fn mark_name(key: &str) -> String {
    format!("{key}.pending")
}
