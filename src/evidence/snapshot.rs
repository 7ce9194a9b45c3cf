//! Tells the files that a run wrote from those that were already there.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::paths::PathPattern;

/// Content is read only to catch a writer that restores the modification time, as `cp -p` does.
/// Past these sizes, a file's status has to do.
const HASHED_FILE_BYTES: u64 = 8 << 20;
const HASHED_TOTAL_BYTES: u64 = 32 << 20;
/// Charged for each file, so that opening thousands of tiny ones is bounded too.
const OPENING_COST_BYTES: u64 = 8 * 1024;
/// File times advance in ticks: the kernel's, or on FAT and some network file systems two seconds.
const FINE_TICK: Duration = Duration::from_millis(if cfg!(windows) { 17 } else { 11 });
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Default, Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<String, Stamp>);

#[derive(Serialize, Deserialize)]
struct Stamp {
    size: u64,
    modified: Duration,
    identity: u64,
    digest: Option<[u8; 32]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Created,
    Changed { old_size: u64 },
    RewrittenAlike,
    Rewritten,
}

pub struct Written {
    pub path: PathBuf,
    pub change: Change,
    pub size: u64,
    pub is_regular: bool,
}

pub struct Changes {
    pub written: Vec<Written>,
    pub stale: Vec<PathBuf>,
    pub is_glob: bool,
    pub is_directory: bool,
    pub existed: bool,
}

/// Text, so that a snapshot can pass through JSON.
fn key(path: &Path) -> String {
    path.as_os_str().as_encoded_bytes().escape_ascii().to_string()
}

fn statuses(pattern: &PathPattern, directory: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> {
    pattern
        .files()
        .unwrap_or_default()
        .into_iter()
        .filter_map(move |path| directory.join(&path).metadata().ok().map(|m| (path, m)))
}

impl Snapshot {
    pub fn take(typed: &Path, directory: &Path) -> Snapshot {
        let (mut budget, mut wait) = (HASHED_TOTAL_BYTES, Duration::ZERO);
        let mut stamps = BTreeMap::new();
        for (path, status) in statuses(&PathPattern::new(typed, directory), directory) {
            let mut stamp = Stamp::of(&status);
            if let Some(left) = budget.checked_sub(stamp.size.saturating_add(OPENING_COST_BYTES)) {
                stamp.digest = digest(&directory.join(&path), &status);
                budget = if stamp.digest.is_some() { left } else { budget };
            }
            wait = wait.max(stamp.rest_of_tick());
            stamps.insert(key(&path), stamp);
        }
        // A rewrite within the tick of the last one would leave the time as it is.
        std::thread::sleep(wait);
        Snapshot(stamps)
    }

    pub fn changes(&self, typed: &Path, directory: &Path) -> Changes {
        let existed_as_typed = self.0.contains_key(&key(typed));
        let pattern =
            if existed_as_typed { PathPattern::literal } else { PathPattern::new }(typed, directory);
        let (mut written, mut stale) = (Vec::new(), Vec::new());
        for (path, status) in statuses(&pattern, directory) {
            let change = match self.0.get(&key(&path)) {
                Some(before) => before.change(&directory.join(&path), &status),
                None => Some(Change::Created),
            };
            match change {
                Some(change) => {
                    written.push(Written { path, change, size: status.len(), is_regular: status.is_file() })
                }
                None => stale.push(path),
            }
        }
        let is_directory = directory.join(typed).is_dir();
        Changes { written, stale, is_glob: pattern.is_glob(), is_directory, existed: !self.0.is_empty() }
    }
}

impl Stamp {
    fn of(status: &Metadata) -> Stamp {
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(status);
        #[cfg(windows)]
        let identity = std::os::windows::fs::MetadataExt::creation_time(status);
        let modified = status.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Stamp { size: status.len(), modified: modified.unwrap_or_default(), identity, digest: None }
    }

    fn rest_of_tick(&self) -> Duration {
        let tick = if self.modified.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        now.checked_sub(self.modified).map_or(Duration::ZERO, |age| tick.saturating_sub(age))
    }

    /// The status-change time is not used: chmod moves it too.
    fn change(&self, path: &Path, status: &Metadata) -> Option<Change> {
        let now = Stamp::of(status);
        let changed = Change::Changed { old_size: self.size };
        if now.size != self.size {
            return Some(changed);
        }
        let touched = (now.modified, now.identity) != (self.modified, self.identity);
        match self.digest.and_then(|before| Some(before == digest(path, status)?)) {
            Some(false) => Some(changed),
            Some(true) => touched.then_some(Change::RewrittenAlike),
            None => touched.then_some(Change::Rewritten),
        }
    }
}

/// Only a regular file is opened: a FIFO would block.
fn digest(path: &Path, status: &Metadata) -> Option<[u8; 32]> {
    let file = (status.is_file() && status.len() <= HASHED_FILE_BYTES).then(|| File::open(path).ok())??;
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(std::io::Read::take(file, HASHED_FILE_BYTES)).ok()?;
    Some(hasher.finalize().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_outlasts_the_tick_that_the_files_time_suggests() {
        let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
        let wait_after = |modified| Stamp { size: 0, modified, identity: 0, digest: None }.rest_of_tick();
        let whole_second = Duration::from_secs(now().as_secs());
        assert!(wait_after(whole_second) + now() >= whole_second + COARSE_TICK);
        assert!(wait_after(whole_second + Duration::from_nanos(1)) <= FINE_TICK);
    }
}
