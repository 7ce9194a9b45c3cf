//! A check's files at one moment.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use bytes::Bytes;
use itertools::{EitherOrBoth, Itertools};

use super::entry::Entry;
use super::manifest::Manifest;
use crate::file_status::COARSE_TICK;

pub struct Snapshot {
    pub inputs: FileSet,
    pub outputs: FileSet,
}

pub struct FileSet {
    entries: Vec<Entry>,
    pub digest: String,
}

impl FileSet {
    /// `entries` are sorted and hashed.
    pub(super) fn new(entries: Vec<Entry>) -> FileSet {
        FileSet { digest: Manifest::digest_of(&entries), entries }
    }

    pub fn manifest(&self) -> Manifest {
        Manifest::of(&self.entries)
    }
}

/// The directories that hold a snapshot's inputs. Moving one away and back leaves no trace on its files.
#[derive(Default)]
pub struct Parents(pub(super) Vec<Entry>);

impl Parents {
    pub fn moved_since(&self, before: &Parents) -> Vec<String> {
        let pairs = paired(&before.0, &self.0).filter_map(EitherOrBoth::both);
        let moved = pairs.filter(|(old, new)| new.status.was_moved_since(&old.status));
        moved.map(|(old, _)| format!("{}/", old.path.as_bstr())).collect()
    }
}

impl Snapshot {
    pub(super) fn parent_paths(&self) -> BTreeSet<Bytes> {
        let parent = |path: &Bytes| Some(path.slice(..path.rfind_byte(b'/')?));
        let nearest = self.inputs.entries.iter().filter_map(|entry| parent(&entry.path)).dedup();
        nearest
            .flat_map(|path| std::iter::successors(Some(path), parent))
            .filter(|path| !path.is_empty())
            .collect()
    }

    /// How long until any further edit is sure to show in a file's status, even if it is undone.
    pub fn time_to_settle(&self) -> Duration {
        let now = SystemTime::now();
        let waits =
            self.inputs.entries.iter().filter_map(|entry| entry.status.settles_at().duration_since(now).ok());
        // A longer wait means a date in the future, which a new edit would not be given.
        waits.filter(|wait| *wait <= COARSE_TICK).max().unwrap_or_default()
    }

    /// The inputs that were touched at all, and the tracked files under an output's glob or directory whose
    /// content differs: those may be sources, and the command may have read either version.
    pub fn disturbed_since(&self, before: &Snapshot) -> Vec<String> {
        let inputs = paired(&before.inputs.entries, &self.inputs.entries).filter(|pair| {
            pair.as_ref().both().is_none_or(|(old, new)| (old.status, old.hash) != (new.status, new.hash))
        });
        let sources = paired(&before.outputs.entries, &self.outputs.entries)
            .filter(|pair| pair.as_ref().left().is_some_and(|old| old.is_tracked))
            .filter(|pair| pair.as_ref().both().is_none_or(|(old, new)| old.hash != new.hash));
        let paths = inputs.chain(sources).map(|pair| pair.into_left().path.to_str_lossy().into_owned());
        paths.dedup().collect()
    }
}

fn paired<'e>(old: &'e [Entry], new: &'e [Entry]) -> impl Iterator<Item = EitherOrBoth<&'e Entry>> {
    old.iter().merge_join_by(new, |old, new| old.order().cmp(&new.order()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::file_status::Status;

    #[test]
    fn the_wait_covers_a_fresh_edit_and_ignores_a_date_in_the_future() {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap();
        let whole_second = Duration::from_secs(now.as_secs());
        let [fresh, future] = [whole_second, now * 2].map(|time| Status::stamped(time, time));
        let entry = |status| Entry { path: "a".into(), status, is_tracked: true, hash: Some([0; 32].into()) };
        let inputs = FileSet::new(vec![entry(fresh), entry(future)]);
        let wait = Snapshot { inputs, outputs: FileSet::new(Vec::new()) }.time_to_settle();
        assert!(SystemTime::now() + wait >= fresh.settles_at() && wait <= COARSE_TICK);
    }
}
