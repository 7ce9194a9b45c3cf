//! Remembers each file's hash for as long as its status stays the same.
//!
//! The file is a sorted run of rows (status, kind, hash, path, NUL).

use std::cmp::Ordering;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use blake3::{Hash, OUT_LEN};
use bytes::Bytes;

use super::entry::{FileEntry, Role, on_disk};
use super::manifest::ManifestRow;
use crate::file_status::Status;
use crate::once::files::{self, Bound};
use crate::once::state_directory::StateDirectory;

pub const CACHE_BOUND: Bound = Bound { files: 256, bytes: 512 << 20 };
/// Changes whenever what a cache holds for a file does.
const CHECKSUM_CONTEXT: &str = "didrun cache, format 4";

/// A file of the hash directory, followed by its checksum.
#[derive(Clone)]
pub struct CacheFile {
    pub directory: StateDirectory,
    pub name: String,
    /// Some hashes depend on where the repository is, so a cache that was moved with it is void.
    pub root: PathBuf,
}

impl CacheFile {
    /// A cache that is missing or damaged is an empty one.
    pub fn read(&self) -> Vec<u8> {
        let read = files::read(&self.directory.path.join(&self.name), CACHE_BOUND.bytes);
        let mut content = read.ok().flatten().unwrap_or_default();
        let checksum = content.split_off(content.len().saturating_sub(OUT_LEN));
        if self.checksum(&content) != *checksum {
            content.clear();
        }
        content
    }

    pub fn write(&self, mut content: Vec<u8>) {
        content.extend(self.checksum(&content).as_bytes());
        // Without the cache the next answer is slower, and the same.
        let _ = self.directory.replace(&self.name, &content);
        files::prune(&self.directory.path, CACHE_BOUND);
    }

    fn checksum(&self, content: &[u8]) -> Hash {
        blake3::keyed_hash(
            &blake3::derive_key(CHECKSUM_CONTEXT, self.root.as_os_str().as_encoded_bytes()),
            content,
        )
    }
}

pub struct Cache {
    file: CacheFile,
    rows: Vec<u8>,
}

impl Cache {
    pub fn load(file: CacheFile) -> Cache {
        Cache { rows: file.read(), file }
    }

    /// Gives a hash to each of the sorted `entries` whose status is as it was when that hash was taken.
    pub fn recall(&self, entries: &mut [FileEntry]) {
        let mut rest = self.rows.as_slice();
        let rows = std::iter::from_fn(|| {
            let (status, row) = rest.split_first_chunk::<{ Status::BYTES }>()?;
            rest = row;
            Some((status, ManifestRow::take(&mut rest)?))
        });
        let mut rows = rows.peekable();
        for entry in entries {
            while let Some((status, row)) = rows.peek() {
                match row.order().cmp(&entry.order()) {
                    Ordering::Less => _ = rows.next(),
                    Ordering::Greater => break,
                    Ordering::Equal => {
                        entry.hash =
                            (**status == entry.status.to_bytes()).then(|| Hash::from_bytes(*row.hash));
                        rows.next();
                        break;
                    }
                }
            }
        }
    }

    /// All that it knows, for a caller that does not have a sorted list.
    pub fn take_entries(&mut self) -> impl Iterator<Item = FileEntry> + use<> {
        let mut rest = Bytes::from(std::mem::take(&mut self.rows));
        std::iter::from_fn(move || {
            let (status, mut after) = rest.split_first_chunk::<{ Status::BYTES }>()?;
            let row = ManifestRow::take(&mut after)?;
            let (path, kind) = row.order();
            let entry = FileEntry {
                path: rest.slice_ref(path),
                status: Status::from_bytes(kind, status)?,
                role: Role::Ignored,
                hash: Some(Hash::from_bytes(*row.hash)),
            };
            rest = rest.slice(rest.len() - after.len()..);
            Some(entry)
        })
    }

    /// The paths start at `base`. `listed_at` is a time before any status was read.
    pub fn save(&mut self, entries: &[FileEntry], base: &Path, listed_at: SystemTime) {
        let mut rows = std::mem::take(&mut self.rows);
        rows.clear();
        for entry in entries.iter().filter(|entry| is_worth_keeping(entry, base, listed_at)) {
            if let Some(row) = ManifestRow::of(entry) {
                rows.extend(entry.status.to_bytes());
                row.append_to(&mut rows);
            }
        }
        self.file.write(rows);
    }
}

/// A file edited just before it was hashed could be edited again without its status changing.
pub fn is_worth_keeping(entry: &FileEntry, base: &Path, listed_at: SystemTime) -> bool {
    entry.status.shows_every_edit(|| on_disk(base, &entry.path)) && entry.status.settles_at() < listed_at
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::Duration;

    use super::*;

    fn load(directory: &Path) -> Cache {
        Cache::load(CacheFile {
            directory: StateDirectory::new(directory, false),
            name: "cache".into(),
            root: "/".into(),
        })
    }

    const STATUS: Status = Status { changed_ns: 1, ..Status::ABSENT };

    /// All have one status, so that only their paths tell them apart.
    fn entry(path: &'static str) -> FileEntry {
        FileEntry { path: path.into(), status: STATUS, role: Role::Tracked, hash: None }
    }

    fn hash_of(path: &str) -> Option<Hash> {
        Some(blake3::hash(path.as_bytes()))
    }

    fn saved(paths: &[&'static str], listed_at: SystemTime) -> tempfile::TempDir {
        let directory = tempfile::tempdir().unwrap();
        let entries: Vec<_> =
            paths.iter().map(|path| FileEntry { hash: hash_of(path), ..entry(path) }).collect();
        load(directory.path()).save(&entries, directory.path(), listed_at);
        directory
    }

    fn recalled<const N: usize>(directory: &Path, paths: [&'static str; N]) -> [Option<Hash>; N] {
        let mut entries = paths.map(entry);
        load(directory).recall(&mut entries);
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
        let file = directory.path().join("didrun/v1/cache");
        let mut bytes = std::fs::read(&file).unwrap();
        let in_the_hash = Status::BYTES + 1;
        bytes[in_the_hash] ^= 1;
        std::fs::write(file, bytes).unwrap();
        assert_eq!(recalled(directory.path(), ["a"]), [None]);
    }

    #[test]
    fn a_hash_is_kept_only_if_the_file_had_settled_before_it_was_listed() {
        let kept = |listed_at| recalled(saved(&["a"], listed_at).path(), ["a"]) == [hash_of("a")];
        let (settled, moment) = (STATUS.settles_at(), Duration::from_nanos(1));
        assert_eq!([settled - moment, settled, settled + moment].map(kept), [false, false, true]);
    }
}
