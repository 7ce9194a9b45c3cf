//! What this clone remembers, in the repository's common git directory. docs/once-stores.md has the layout.

use std::fs;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::journal::Journal;
use super::record::Record;
use super::sealed::{seal, unseal};
use crate::once::Doubt;
use crate::once::files::{self, Bound, unless_missing};
use crate::once::job::Job;
use crate::once::key::Key;
use crate::once::tree::{Manifest, Snapshot};
use crate::outcome::Check;

const RESULTS: Shelf = Shelf { name: "results", bound: Bound { files: 4096, bytes: 32 << 20 } };
const JOBS: Shelf = Shelf { name: "jobs", bound: Bound { files: 1024, bytes: 16 << 20 } };
const PASSES: Shelf = Shelf { name: "passes", bound: JOBS.bound };
const MANIFESTS: Shelf = Shelf { name: "manifests", bound: Bound { files: 256, bytes: 128 << 20 } };

const LOCAL_RECORD: &str = "the local record";

#[derive(Clone, Copy)]
struct Shelf {
    name: &'static str,
    bound: Bound,
}

pub struct LocalStore {
    directory: PathBuf,
}

/// The newest result of a run on this machine, with what must not be shared.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LocalResult {
    pub record: Record,
    pub checks: Vec<Check>,
    /// Absent if no shared store was in use, or it did not answer.
    pub shared_before: Option<Sighting>,
}

/// What a shared store held for a key. It orders results without trusting two machines' clocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub store: String,
    /// The record's fingerprint, if there was one.
    pub record: Option<String>,
}

impl LocalStore {
    pub fn new(directory: PathBuf) -> LocalStore {
        LocalStore { directory }
    }

    pub fn journal(&self) -> Journal<'_> {
        Journal(&self.directory)
    }

    pub fn result(&self, key: &str) -> Result<Option<LocalResult>, Doubt> {
        let result: Option<LocalResult> = self.read(RESULTS, &Record::file_name(key), LOCAL_RECORD)?;
        result.iter().try_for_each(|result| result.record.require_key(key, LOCAL_RECORD))?;
        Ok(result)
    }

    pub fn put_result(&self, result: &LocalResult) -> Result<(), Doubt> {
        self.write(RESULTS, &Record::file_name(&result.record.key), &seal(result))?;
        let mark = self.pending_mark(&result.record.key);
        unless_missing(fs::remove_file(&mark)).map(drop).map_err(Doubt::unwritable(&mark))
    }

    /// Until the next result, no earlier pass counts. So a failure that a kill or a full disk keeps from being
    /// recorded still leads to a run. The mark is an empty file, which needs no free block.
    pub fn mark_pending(&self, key: &str) -> Result<(), Doubt> {
        let mark = self.pending_mark(key);
        let marked =
            fs::create_dir_all(self.directory.join(RESULTS.name)).and_then(|()| fs::write(&mark, ""));
        marked.map_err(Doubt::unwritable(&mark))
    }

    pub fn is_pending(&self, key: &str) -> bool {
        self.pending_mark(key).exists()
    }

    pub fn jobs(&self) -> Vec<Job> {
        let names = fs::read_dir(self.directory.join(JOBS.name)).into_iter().flatten().flatten();
        let names = names
            .filter_map(|file| file.file_name().into_string().ok())
            .filter(|name| name.ends_with(".json"));
        names.filter_map(|name| self.recall(JOBS, &name)).collect()
    }

    pub fn note_job(&self, job: &Job) {
        self.note(JOBS, &format!("{}.json", job.id()), &seal(job));
    }

    pub fn last_pass(&self, job: &Job) -> Option<Key> {
        self.recall(PASSES, &format!("{}.json", job.id()))
    }

    pub fn note_pass(&self, job: &Job, key: &Key, snapshot: &Snapshot) {
        for files in [&snapshot.inputs, &snapshot.outputs] {
            if !self.path(MANIFESTS, &files.digest).exists() {
                self.note(MANIFESTS, &files.digest, &files.manifest().0);
            }
        }
        self.note(PASSES, &format!("{}.json", job.id()), &seal(key));
    }

    pub fn manifest(&self, digest: &str) -> Option<Manifest> {
        // The digest may come from a shared record, and becomes a path.
        let name = blake3::Hash::from_hex(digest).ok()?.to_hex();
        let bytes = files::read(&self.path(MANIFESTS, &name), MANIFESTS.bound.bytes).ok()??;
        Some(Manifest(bytes)).filter(|manifest| manifest.digest() == digest)
    }

    /// For what only explains a decision, and so may be lost.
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
    ) -> Result<Option<T>, Doubt> {
        let path = self.path(shelf, name);
        let bytes = files::read(&path, shelf.bound.bytes).map_err(Doubt::unreadable(&path))?;
        bytes.map(|bytes| unseal(&bytes, what)).transpose()
    }

    fn write(&self, shelf: Shelf, name: &str, content: &[u8]) -> Result<(), Doubt> {
        let directory = self.directory.join(shelf.name);
        let written = files::replace(&directory, name, content).map_err(Doubt::unwritable(&directory));
        files::prune(&directory, shelf.bound);
        written
    }

    fn pending_mark(&self, key: &str) -> PathBuf {
        self.path(RESULTS, &format!("{key}.pending"))
    }

    fn path(&self, shelf: Shelf, name: &str) -> PathBuf {
        self.directory.join(shelf.name).join(name)
    }
}
