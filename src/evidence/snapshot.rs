//! Tells the files that a run wrote from those that were already there.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::setting::Setting;
use crate::file_status::{COARSE_TICK, Status};
use crate::os_text::OsText;
use crate::paths::{PathPattern, Unreadable};
use crate::process::own_stream_at;

/// Content is read only to catch a writer that restores the modification time, as `cp -p` does.
/// Past these sizes, a file's status has to do.
const HASHED_FILE_BYTES: u64 = 8 << 20;
const HASHED_TOTAL_BYTES: u64 = 32 << 20;
/// Charged for each file, so that opening thousands of tiny ones is bounded too.
const OPENING_COST_BYTES: u64 = 8 * 1024;

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    taken_at: SystemTime,
    /// The path was there as it was typed, and so is no glob even if it has since gone.
    is_literal: bool,
    files: BTreeMap<String, Earlier>,
    /// For `--wrote-each`: what the wildcards matched.
    pub(super) places: Vec<OsText>,
}

#[derive(Serialize, Deserialize)]
struct Earlier {
    status: Status,
    digest: Option<[u8; 32]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writing {
    Created,
    Changed { old_size: u64 },
    RewrittenAlike,
    Rewritten,
}

pub struct Written {
    pub path: PathBuf,
    pub how: Writing,
    pub size: u64,
    pub is_regular: bool,
    /// It was moved or copied there with its earlier time, as a cache does it.
    pub is_older_than_run: bool,
}

/// What became of the files that a path names.
pub struct Aftermath {
    pub typed: PathBuf,
    pub directory: PathBuf,
    pub pattern: PathPattern,
    pub began: SystemTime,
    pub written: Vec<Written>,
    pub stale: Vec<PathBuf>,
    pub is_directory: bool,
    pub existed: bool,
}

impl Aftermath {
    /// A log that our own output is redirected to says nothing of the command, unless it was asked for by name.
    pub fn without_our_own_output(mut self) -> Aftermath {
        if self.is_directory || self.pattern.is_glob() {
            self.written.retain(|file| own_stream_at(&self.directory.join(&file.path)).is_none());
        }
        self
    }
}

/// Text, so that a snapshot can pass through JSON.
fn key(path: &Path) -> String {
    path.as_os_str().as_encoded_bytes().escape_ascii().to_string()
}

fn statuses(pattern: &PathPattern, directory: &Path) -> Result<Vec<(PathBuf, Status)>, Unreadable> {
    let status = |path: PathBuf| {
        let status = Unreadable::unless_missing(&path, Status::of_target(&directory.join(&path)));
        status.map(|status| status.map(|status| (path, status))).transpose()
    };
    pattern.files()?.into_iter().filter_map(status).collect()
}

impl Default for Snapshot {
    fn default() -> Snapshot {
        Snapshot {
            taken_at: SystemTime::now(),
            is_literal: false,
            files: BTreeMap::new(),
            places: Vec::new(),
        }
    }
}

impl Snapshot {
    pub fn take(typed: &Path, Setting { directory, listings, .. }: &Setting) -> Result<Snapshot, Unreadable> {
        let pattern = PathPattern::new(typed, directory).listed_through(listings);
        let mut snapshot = Snapshot { is_literal: !pattern.is_glob(), ..Snapshot::default() };
        let (mut budget, mut wait) = (HASHED_TOTAL_BYTES, Duration::ZERO);
        for (path, status) in statuses(&pattern, directory)? {
            let left = budget.checked_sub(status.size.saturating_add(OPENING_COST_BYTES));
            let digest = left.and_then(|_| digest(&directory.join(&path), &status));
            budget = left.filter(|_| digest.is_some()).unwrap_or(budget);
            wait = wait.max(rest_of_tick(&status));
            snapshot.files.insert(key(&path), Earlier { status, digest });
        }
        // A rewrite within the tick of the last one would leave the time as it is.
        std::thread::sleep(wait);
        Ok(snapshot)
    }

    pub fn aftermath(&self, typed: PathBuf, setting: Setting) -> Result<Aftermath, Unreadable> {
        let Setting { directory, listings, .. } = setting;
        let pattern =
            if self.is_literal { PathPattern::literal } else { PathPattern::new }(&typed, &directory);
        let pattern = pattern.listed_through(&listings);
        let identity = |status: &Status| (status.inode, status.modified_ns, status.size);
        let earlier: HashSet<_> = self.files.values().map(|file| identity(&file.status)).collect();
        let (mut written, mut stale) = (Vec::new(), Vec::new());
        for (path, status) in statuses(&pattern, &directory)? {
            let how = match self.files.get(&key(&path)) {
                Some(earlier) => earlier.writing(&directory.join(&path), &status),
                None => Some(Writing::Created),
            };
            // An earlier file under another name, as when reports are rotated.
            let is_at_home =
                self.files.get(&key(&path)).is_some_and(|file| file.status.inode == status.inode);
            let how =
                how.filter(|_| is_at_home || status.inode == 0 || !earlier.contains(&identity(&status)));
            let modified =
                SystemTime::UNIX_EPOCH + Duration::from_nanos(status.modified_ns.try_into().unwrap_or(0));
            let is_older_than_run = modified + COARSE_TICK < self.taken_at;
            match how {
                Some(how) => written.push(Written {
                    path,
                    how,
                    size: status.size,
                    is_regular: status.is_file(),
                    is_older_than_run,
                }),
                None => stale.push(path),
            }
        }
        let (is_directory, existed) = (directory.join(&typed).is_dir(), !self.files.is_empty());
        Ok(Aftermath {
            typed,
            directory,
            pattern,
            began: self.taken_at,
            written,
            stale,
            is_directory,
            existed,
        })
    }
}

/// Only the modification time is compared. One in the future differs from any that a write would give.
fn rest_of_tick(status: &Status) -> Duration {
    let settled = Status { changed_ns: status.modified_ns, ..*status }.settles_at();
    settled.duration_since(SystemTime::now()).ok().filter(|wait| *wait <= COARSE_TICK).unwrap_or_default()
}

impl Earlier {
    /// The status-change time is not used: chmod moves it too.
    fn writing(&self, path: &Path, now: &Status) -> Option<Writing> {
        let before = &self.status;
        let changed = Writing::Changed { old_size: before.size };
        if now.size != before.size {
            return Some(changed);
        }
        let touched = (now.modified_ns, now.inode) != (before.modified_ns, before.inode);
        match self.digest.and_then(|before| Some(before == digest(path, now)?)) {
            Some(false) => Some(changed),
            Some(true) => touched.then_some(Writing::RewrittenAlike),
            None => touched.then_some(Writing::Rewritten),
        }
    }
}

/// Only a regular file is opened: a FIFO would block. Without a digest, a write can only be missed.
fn digest(path: &Path, status: &Status) -> Option<[u8; 32]> {
    let file = (status.is_file() && status.size <= HASHED_FILE_BYTES).then(|| File::open(path).ok())??;
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(std::io::Read::take(file, HASHED_FILE_BYTES)).ok()?;
    Some(hasher.finalize().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_outlasts_the_tick_that_the_files_time_suggests() {
        let now = || SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap();
        let wait_after = |modified| rest_of_tick(&Status::stamped(modified, modified));
        let whole_second = Duration::from_secs(now().as_secs());
        assert!(wait_after(whole_second) + now() >= whole_second + COARSE_TICK);
        assert!(wait_after(whole_second + Duration::from_nanos(1)) < Duration::from_millis(100));
        assert_eq!(wait_after(whole_second + Duration::from_secs(60)), Duration::ZERO);
    }
}
