//! Every run and skip in this clone, a line each, in two files that take turns.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::sealed::{seal, unseal};
use crate::once::{Doubt, files};
use crate::outcome::State;

pub const JOURNAL_BYTES: u64 = 2 << 20;
const CURRENT: &str = "history.jsonl";
const PREVIOUS: &str = "history.old.jsonl";

pub struct Journal<'a>(pub(super) &'a Path);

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

impl Journal<'_> {
    pub fn append(&self, entry: &JournalEntry) -> Result<(), Doubt> {
        self.append_line(&seal(entry)).map_err(Doubt::unwritable(&self.0.join(CURRENT)))
    }

    fn append_line(&self, line: &[u8]) -> io::Result<()> {
        let current = self.0.join(CURRENT);
        if fs::metadata(&current).is_ok_and(|about| about.len() > JOURNAL_BYTES) {
            files::unless_missing(fs::rename(&current, self.0.join(PREVIOUS)))?;
        }
        fs::create_dir_all(self.0)?;
        // One write keeps parallel lines whole, and starting with the line break sets a torn line apart.
        File::options()
            .append(true)
            .create(true)
            .open(current)?
            .write_all(&[b"\n", line.trim_ascii_end()].concat())
    }

    /// Oldest first, without the lines that are damaged.
    pub fn entries(&self) -> Result<Vec<JournalEntry>, Doubt> {
        let mut entries = Vec::new();
        for path in [PREVIOUS, CURRENT].map(|name| self.0.join(name)) {
            let text =
                files::read(&path, 2 * JOURNAL_BYTES).map_err(Doubt::unreadable(&path))?.unwrap_or_default();
            entries.extend(text.lines().filter_map(|line| unseal::<JournalEntry>(line, CURRENT).ok()));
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
        let journal = Journal(directory.path());
        journal.append(&entry(1)).unwrap();
        journal.append_line(&seal(&entry(2))[..50]).unwrap();
        journal.append(&entry(3)).unwrap();
        assert_eq!(times(&journal), [1, 3]);
    }

    #[test]
    fn the_oldest_lines_go_first() {
        let directory = tempfile::tempdir().unwrap();
        let journal = Journal(directory.path());
        (0..1200).for_each(|at| journal.append(&entry(at)).unwrap());
        let kept = times(&journal);
        assert!(kept[0] > 0 && kept.len() > 500);
        assert_eq!(kept, Vec::from_iter(kept[0]..1200));
    }
}
