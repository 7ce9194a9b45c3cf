//! Some files at one moment, and what was done to them between two moments.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use bytes::Bytes;
use itertools::{EitherOrBoth, Itertools};

use super::entry::{self, FileEntry};
use super::manifest::Manifest;
use crate::file_status::COARSE_TICK;

#[derive(Clone)]
pub struct HashedFiles {
    /// Sorted and hashed.
    pub entries: Arc<Vec<FileEntry>>,
    pub digest: String,
}

impl HashedFiles {
    pub fn new(entries: Vec<FileEntry>) -> HashedFiles {
        HashedFiles { digest: Manifest::digest_of(&entries), entries: entries.into() }
    }

    pub fn manifest(&self) -> Manifest {
        Manifest::of(&self.entries)
    }

    pub fn find(&self, path: &[u8]) -> Option<&FileEntry> {
        entry::find(&self.entries, path)
    }

    /// Whether `path` is one of the files, or a directory that has one.
    pub fn covers(&self, path: &[u8]) -> bool {
        entry::covers(&self.entries, path)
    }

    pub fn without(&self, paths: &BTreeSet<Bytes>) -> HashedFiles {
        if !paths.iter().any(|path| self.find(path).is_some()) {
            return self.clone();
        }
        HashedFiles::new(self.entries.iter().filter(|entry| !paths.contains(&entry.path)).cloned().collect())
    }

    pub fn with(&self, others: &HashedFiles) -> HashedFiles {
        if others.entries.iter().all(|other| self.find(&other.path).is_some()) {
            return self.clone();
        }
        let mut entries = [&self.entries[..], &others.entries[..]].concat();
        entry::sort(&mut entries);
        HashedFiles::new(entries)
    }

    /// The same files, with paths that start further up.
    pub fn below(&self, directory: &[u8]) -> HashedFiles {
        let moved = |entry: &FileEntry| FileEntry {
            path: [directory, b"/", &entry.path].concat().into(),
            ..entry.clone()
        };
        HashedFiles::new(self.entries.iter().map(moved).collect())
    }

    /// Each file of either set, with its earlier version on the left.
    pub fn paired<'e>(
        &'e self,
        before: &'e HashedFiles,
    ) -> impl Iterator<Item = EitherOrBoth<&'e FileEntry>> {
        paired(&before.entries, &self.entries)
    }

    /// The files that were written, added or removed, even if they are now as they were.
    pub fn touched_since<'e>(&'e self, before: &'e HashedFiles) -> impl Iterator<Item = &'e FileEntry> {
        let touched = self.paired(before).filter(|pair| {
            pair.as_ref().both().is_none_or(|(old, new)| (old.status, old.hash) != (new.status, new.hash))
        });
        touched.map(EitherOrBoth::into_left)
    }

    /// The files that were added or removed, or have other content.
    pub fn changed_since<'e>(&'e self, before: &'e HashedFiles) -> impl Iterator<Item = &'e FileEntry> {
        self.differing(before).map(EitherOrBoth::into_left)
    }

    /// The files of `before` that are gone, or have other content.
    pub fn rewritten_since<'e>(&'e self, before: &'e HashedFiles) -> impl Iterator<Item = &'e FileEntry> {
        self.differing(before).filter_map(EitherOrBoth::left)
    }

    fn differing<'e>(&'e self, before: &'e HashedFiles) -> impl Iterator<Item = EitherOrBoth<&'e FileEntry>> {
        self.paired(before).filter(|pair| pair.as_ref().both().is_none_or(|(old, new)| old.hash != new.hash))
    }

    pub(super) fn parent_paths(&self) -> BTreeSet<Bytes> {
        let parent = |path: &Bytes| Some(path.slice(..path.rfind_byte(b'/')?));
        let nearest = self.entries.iter().filter_map(|entry| parent(&entry.path)).dedup();
        nearest
            .flat_map(|path| std::iter::successors(Some(path), parent))
            .filter(|path| !path.is_empty())
            .collect()
    }

    /// How long until any further edit is sure to show in a file's status, even if it is undone.
    pub fn time_to_settle(&self) -> Duration {
        let now = SystemTime::now();
        let waits =
            self.entries.iter().filter_map(|entry| entry.status.settles_at().duration_since(now).ok());
        // A longer wait means a date in the future, which a new edit would not be given.
        waits.filter(|wait| *wait <= COARSE_TICK).max().unwrap_or_default()
    }
}

/// The directories that hold a set's files. Moving one away and back leaves no trace on its files.
#[derive(Clone)]
pub struct Parents(pub(super) Vec<FileEntry>);

impl Parents {
    pub fn moved_since(&self, before: &Parents) -> Vec<String> {
        let pairs = paired(&before.0, &self.0).filter_map(EitherOrBoth::both);
        let moved = pairs.filter(|(old, new)| new.status.was_moved_since(&old.status));
        moved.map(|(old, _)| format!("{}/", old.path.as_bstr())).collect()
    }
}

fn paired<'e>(
    old: &'e [FileEntry],
    new: &'e [FileEntry],
) -> impl Iterator<Item = EitherOrBoth<&'e FileEntry>> {
    old.iter().merge_join_by(new, |old, new| old.order().cmp(&new.order()))
}

#[cfg(test)]
mod tests {
    use super::super::entry::Role;
    use super::*;
    use crate::file_status::Status;

    #[test]
    fn the_wait_covers_a_fresh_edit_and_ignores_a_date_in_the_future() {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap();
        let whole_second = Duration::from_secs(now.as_secs());
        let [fresh, future] = [whole_second, now * 2].map(|time| Status::stamped(time, time));
        let entry =
            |status| FileEntry { path: "a".into(), status, role: Role::Tracked, hash: Some([0; 32].into()) };
        let wait = HashedFiles::new(vec![entry(fresh), entry(future)]).time_to_settle();
        assert!(SystemTime::now() + wait >= fresh.settles_at() && wait <= COARSE_TICK);
    }
}
