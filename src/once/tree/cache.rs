//! Remembers each file's hash for as long as its status stays the same.
//!
//! The file is a sorted run of rows (status, kind, hash, path, NUL), then the BLAKE3 hash of that run.

use std::path::Path;
use std::time::SystemTime;

use blake3::{Hash, OUT_LEN};

use super::entry::Entry;
use super::manifest::Row;
use crate::file_status::{SHOWS_EVERY_EDIT, Status};
use crate::once::files::{self, Bound};

pub const CACHE_BOUND: Bound = Bound { files: 256, bytes: 512 << 20 };

pub struct Cache<'a> {
    directory: &'a Path,
    name: &'a str,
    rows: Vec<u8>,
}

impl<'a> Cache<'a> {
    /// A cache that is missing or damaged is an empty one.
    pub fn load(directory: &'a Path, name: &'a str) -> Cache<'a> {
        let mut rows =
            files::read(&directory.join(name), CACHE_BOUND.bytes).ok().flatten().unwrap_or_default();
        let checksum = rows.split_off(rows.len().saturating_sub(OUT_LEN));
        if !SHOWS_EVERY_EDIT || blake3::hash(&rows) != *checksum {
            rows.clear();
        }
        Cache { directory, name, rows }
    }

    /// Gives a hash to each of the sorted `entries` whose status is as it was when that hash was taken.
    pub fn recall(&self, entries: &mut [Entry]) {
        let mut rest = self.rows.as_slice();
        let rows = std::iter::from_fn(|| {
            let (status, row) = rest.split_first_chunk::<{ Status::BYTES }>()?;
            rest = row;
            Some((status, Row::take(&mut rest)?))
        });
        let mut rows = rows.peekable();
        for entry in entries {
            while let Some((status, row)) = rows.next_if(|(_, row)| row.order() <= entry.order()) {
                if row.order() == entry.order() && *status == entry.status.to_bytes() {
                    entry.hash = Some(Hash::from_bytes(*row.hash));
                }
            }
        }
    }

    /// `listed_at` is a time before any status was read.
    pub fn save(self, entries: &[Entry], listed_at: SystemTime) {
        let mut rows = self.rows;
        rows.clear();
        for entry in entries.iter().filter(|entry| is_worth_keeping(entry, listed_at)) {
            if let Some(row) = Row::of(entry) {
                rows.extend(entry.status.to_bytes());
                row.append_to(&mut rows);
            }
        }
        let checksum = blake3::hash(&rows);
        rows.extend(checksum.as_bytes());
        // Without the cache the next digest is slower, and the same.
        let _ = files::replace(self.directory, self.name, &rows);
        files::prune(self.directory, CACHE_BOUND);
    }
}

/// A file edited just before it was hashed could be edited again without its status changing.
pub fn is_worth_keeping(entry: &Entry, listed_at: SystemTime) -> bool {
    SHOWS_EVERY_EDIT && entry.status.settles_at() < listed_at
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::Duration;

    use super::*;

    /// All have one status, so that only their paths tell them apart.
    fn entry(path: &'static str) -> Entry {
        Entry { path: path.into(), status: Status::ABSENT, is_tracked: true, hash: None }
    }

    fn hash_of(path: &str) -> Option<Hash> {
        Some(blake3::hash(path.as_bytes()))
    }

    fn saved(paths: &[&'static str], listed_at: SystemTime) -> tempfile::TempDir {
        let directory = tempfile::tempdir().unwrap();
        let entries: Vec<_> = paths.iter().map(|path| Entry { hash: hash_of(path), ..entry(path) }).collect();
        Cache::load(directory.path(), "cache").save(&entries, listed_at);
        directory
    }

    fn recalled<const N: usize>(directory: &Path, paths: [&'static str; N]) -> [Option<Hash>; N] {
        let mut entries = paths.map(entry);
        Cache::load(directory, "cache").recall(&mut entries);
        entries.map(|entry| entry.hash)
    }

    #[test]
    fn a_hash_is_recalled_only_for_its_own_path() {
        let directory = saved(&["a", "b", "d"], SystemTime::now());
        assert_eq!(recalled(directory.path(), ["a", "c", "d"]), [hash_of("a"), None, hash_of("d")]);
    }

    #[test]
    fn a_damaged_cache_recalls_nothing() {
        let directory = saved(&["a"], SystemTime::now());
        let file = directory.path().join("cache");
        let mut bytes = std::fs::read(&file).unwrap();
        let in_the_hash = Status::BYTES + 1;
        bytes[in_the_hash] ^= 1;
        std::fs::write(file, bytes).unwrap();
        assert_eq!(recalled(directory.path(), ["a"]), [None]);
    }

    #[test]
    fn a_hash_is_kept_only_if_the_file_had_settled_before_it_was_listed() {
        let kept = |listed_at| recalled(saved(&["a"], listed_at).path(), ["a"]) == [hash_of("a")];
        let (settled, moment) = (Status::ABSENT.settles_at(), Duration::from_nanos(1));
        assert_eq!([settled - moment, settled, settled + moment].map(kept), [false, false, true]);
    }
}
