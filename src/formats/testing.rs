//! Shared by the readers' tests.

use std::fs;
use std::io::{self, Read};
use std::sync::LazyLock;

use serde::Deserialize;

use super::TestRun;

/// Cuts text into pieces of about `bytes` bytes.
pub fn pieces(mut text: &str, bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(bytes));
        text = rest;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

/// Gives at most this many bytes to each read.
pub struct Trickle<'a>(pub &'a [u8], pub usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = buffer.len().min(self.1);
        self.0.read(&mut buffer[..room])
    }
}

/// A line of tests/fixtures/runner-output, whose README gives the fields.
#[derive(Deserialize)]
pub struct Recorded {
    pub id: String,
    pub runner: String,
    via: String,
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
    pub junit: Option<String>,
    truth: Truth,
    pub state: String,
    countable: bool,
    #[serde(default)]
    undecidable: bool,
    #[serde(default)]
    pub needs_both_streams: bool,
    #[serde(default)]
    skips_uncountable: bool,
}

#[derive(Deserialize)]
struct Truth {
    passed: u64,
    failed: u64,
    skipped: u64,
}

static RECORDED: LazyLock<Vec<Recorded>> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/runner-output");
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort();
    let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
});

/// The decidable cases that are judged with `tests`, `tap` or `junit`.
pub fn recorded(via: &str) -> Vec<&'static Recorded> {
    let cases: Vec<_> = RECORDED.iter().filter(|case| case.via == via && !case.undecidable).collect();
    assert!(!cases.is_empty());
    cases
}

/// Fails with every case that `check` rejects.
pub fn check_all(via: &str, check: impl Fn(&Recorded) -> Result<(), String>) {
    let wrong = |case: &Recorded| check(case).err().map(|why| format!("{}: {why}", case.id));
    let wrong: Vec<_> = recorded(via).into_iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

impl Recorded {
    pub fn check(&self, run: Option<&TestRun>) -> Result<(), String> {
        let TestRun { runner, tally, errors, cut_short, .. } = run.cloned().unwrap_or_default();
        let state = crate::evidence::test_state(run, self.exit.into()).to_string();
        let Truth { passed, failed, skipped } = self.truth;
        let skips_agree = self.skips_uncountable || tally.not_executed() == skipped;
        let miscounted = self.countable && !((tally.passed, tally.failed) == (passed, failed) && skips_agree);
        if state != self.state || miscounted {
            return Err(format!("{state} from {runner:?}, {tally:?}, {errors} errors, {cut_short:?}"));
        }
        Ok(())
    }

    /// Whether the runner printed TAP that does not say where it came from.
    pub fn is_anonymous(&self, run: &TestRun) -> bool {
        run.runner == "tap" && !matches!(&*self.runner, "node-test" | "tape" | "prove")
    }
}
