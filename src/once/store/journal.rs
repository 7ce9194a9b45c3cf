//! Every run and skip in this clone, a line each, in two files that take turns.

use std::fs;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::envelope::{open_envelope, to_envelope};
use super::record::{Record, RunSummary};
use crate::once::job::Job;
use crate::once::state_directory::StateDirectory;
use crate::once::{CannotSkip, clock, files};
use crate::outcome::State;

pub const JOURNAL_BYTES: u64 = 2 << 20;
const CURRENT: &str = "history.jsonl";
const PREVIOUS: &str = "history.old.jsonl";

pub struct Journal<'a>(pub(super) &'a StateDirectory);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JournalEntry {
    pub name: String,
    pub directory: String,
    pub at_ms: u64,
    /// Absent if the code could not be identified, or changed during the run.
    pub key: Option<String>,
    pub state: State,
    pub skipped: bool,
    pub interrupted: bool,
    pub flaky: bool,
    /// For a skip, that of the pass, and so the time saved.
    pub duration_ms: u64,
    pub count: Option<f64>,
}

impl JournalEntry {
    pub(in crate::once) fn new(job: &Job, summary: &RunSummary, record: Option<&Record>) -> JournalEntry {
        JournalEntry {
            name: job.inputs.name.clone(),
            directory: job.inputs.directory.clone(),
            at_ms: clock::now_ms(),
            key: record.map(|record| record.key.clone()),
            state: summary.state,
            skipped: false,
            interrupted: false,
            flaky: record.is_some_and(|record| record.flaky),
            duration_ms: summary.duration_ms,
            count: summary.count,
        }
    }
}

impl Journal<'_> {
    /// A line for each file of a suite would crowd out all else, so for those it only shows that one could be added.
    pub(in crate::once) fn append_for(&self, job: &Job, entry: &JournalEntry) -> Result<(), CannotSkip> {
        if job.file.is_none() {
            return self.append(entry);
        }
        self.0.open_to_append(CURRENT).map(drop).map_err(CannotSkip::unwritable(&self.0.path.join(CURRENT)))
    }

    fn append(&self, entry: &JournalEntry) -> Result<(), CannotSkip> {
        self.append_line(&to_envelope(entry)).map_err(CannotSkip::unwritable(&self.0.path.join(CURRENT)))
    }

    fn append_line(&self, line: &[u8]) -> io::Result<()> {
        let current = self.0.path.join(CURRENT);
        if fs::metadata(&current).is_ok_and(|about| about.len() > JOURNAL_BYTES) {
            files::unless_missing(fs::rename(&current, self.0.path.join(PREVIOUS)))?;
        }
        // One write keeps parallel lines whole, and starting with the line break sets a torn line apart.
        self.0.open_to_append(CURRENT)?.write_all(&[b"\n", line.trim_ascii_end()].concat())
    }

    /// Oldest first, without the lines that are damaged.
    pub fn entries(&self) -> Result<Vec<JournalEntry>, CannotSkip> {
        let mut entries = Vec::new();
        for path in [PREVIOUS, CURRENT].map(|name| self.0.path.join(name)) {
            let text = files::read(&path, 2 * JOURNAL_BYTES)
                .map_err(CannotSkip::unreadable(&path))?
                .unwrap_or_default();
            entries.extend(text.lines().filter_map(|line| open_envelope::<JournalEntry>(line, CURRENT).ok()));
        }
        Ok(entries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(at_ms: u64) -> JournalEntry {
        JournalEntry {
            name: "test".into(),
            directory: "d".repeat(4000),
            at_ms,
            key: None,
            state: State::RanAndPassed,
            skipped: false,
            interrupted: false,
            flaky: false,
            duration_ms: 1,
            count: None,
        }
    }

    fn times(journal: &Journal) -> Vec<u64> {
        journal.entries().unwrap().iter().map(|entry| entry.at_ms).collect()
    }

    #[test]
    fn a_torn_line_loses_only_itself() {
        let directory = tempfile::tempdir().unwrap();
        let state = StateDirectory::new(directory.path(), false);
        let journal = Journal(&state);
        journal.append(&entry(1)).unwrap();
        journal.append_line(&to_envelope(&entry(2))[..50]).unwrap();
        journal.append(&entry(3)).unwrap();
        assert_eq!(times(&journal), [1, 3]);
    }

    #[test]
    fn the_oldest_lines_go_first() {
        let directory = tempfile::tempdir().unwrap();
        let state = StateDirectory::new(directory.path(), false);
        let journal = Journal(&state);
        (0..1200).for_each(|at| journal.append(&entry(at)).unwrap());
        let kept = times(&journal);
        assert!(kept[0] > 0 && kept.len() > 500);
        assert_eq!(kept, Vec::from_iter(kept[0]..1200));
    }
}
