//! The hashes of files anywhere on this machine, for as long as their status stays the same.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use bstr::ByteSlice;
use bytes::Bytes;
use rustc_hash::FxHashMap;

use crate::once::CannotSkip;
use crate::once::tree::{Cache, FileEntry, WorkTree, hash_all, is_worth_keeping};

const CACHE_NAME: &str = "traced";
/// Past this many, only the files that were asked for since it was loaded are kept.
const MAX_FILES: usize = 200_000;

/// Saved when it is dropped, since many checks add to it.
pub struct KnownHashes {
    cache: Cache,
    known: Mutex<HashTable>,
}

#[derive(Default)]
struct HashTable {
    /// With whether each was asked for.
    files: FxHashMap<Bytes, (FileEntry, bool)>,
    has_news: bool,
}

impl KnownHashes {
    pub fn load(tree: &WorkTree) -> KnownHashes {
        let mut cache = Cache::load(tree.cache_file(CACHE_NAME));
        let files = cache.take_entries().map(|entry| (entry.path.clone(), (entry, false))).collect();
        KnownHashes { cache, known: HashTable { files, has_news: false }.into() }
    }

    /// The paths of `entries` are absolute. `listed_at` is a time before any status was read.
    pub fn fill(
        &self,
        entries: &mut [FileEntry],
        listed_at: SystemTime,
        tree: &WorkTree,
    ) -> Result<(), CannotSkip> {
        let mut known = self.lock();
        for entry in entries.iter_mut() {
            if let Some((old, was_asked_for)) = known.files.get_mut(&entry.path) {
                (entry.hash, *was_asked_for) =
                    (old.hash.filter(|_| old.status.to_bytes() == entry.status.to_bytes()), true);
            }
        }
        drop(known);
        // The command could only stat a file that may not be read.
        let is_secret = |entry: &FileEntry| {
            entry.status.is_file()
                && File::open(entry.path.to_path_lossy())
                    .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
        };
        for entry in entries.iter_mut().filter(|entry| entry.hash.is_none() && is_secret(entry)) {
            entry.hash = Some(blake3::hash(&entry.status.to_bytes()));
        }
        let mut unknown: Vec<_> = entries.iter_mut().filter(|entry| entry.hash.is_none()).collect();
        hash_all(Path::new(""), &tree.root, &mut unknown, tree.cancel())?;
        let mut known = self.lock();
        for entry in unknown.into_iter().filter(|entry| is_worth_keeping(entry, Path::new(""), listed_at)) {
            known.files.insert(entry.path.clone(), (entry.clone(), true));
            known.has_news = true;
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, HashTable> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for KnownHashes {
    fn drop(&mut self) {
        let HashTable { files, has_news: true } = std::mem::take(&mut *self.lock()) else { return };
        let is_full = files.len() > MAX_FILES;
        let kept: BTreeMap<_, _> =
            files.into_iter().filter(|(_, (_, was_asked_for))| *was_asked_for || !is_full).collect();
        self.cache.save(
            &kept.into_values().map(|(entry, _)| entry).collect::<Vec<_>>(),
            Path::new(""),
            SystemTime::now(),
        );
    }
}
