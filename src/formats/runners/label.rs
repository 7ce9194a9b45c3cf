//! Untangles output in which a task runner puts a label before each line.

use std::collections::BTreeMap;

use super::cues::runners_cued_by;
use super::grammars::RunnerSet;
use super::lane::Lane;
use super::ledger::Run;
use crate::formats::scan::{indented, split_first};

/// More labelled test tasks on one stream leave the result incomplete.
pub const MAX_TASKS: usize = 1024;
/// Further labels that do not name a test task are ignored.
pub const MAX_OTHER_LABELS: usize = 64;
pub const MAX_LABEL_BYTES: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Unlabelled,
    /// `web:test: ` from turbo, or `packages/web test: ` from pnpm and bun.
    Task,
    /// `web: `, `[web] ` or `web-1  | `, which may as well be a logger's or an outer runner's.
    OtherLabel,
}

pub struct Lanes {
    enabled: RunnerSet,
    unlabelled: Lane,
    tasks: BTreeMap<String, Box<Lane>>,
    others: BTreeMap<String, Box<Lane>>,
    overflowed: bool,
}

impl Lanes {
    pub fn new(enabled: RunnerSet) -> Self {
        let (tasks, others) = Default::default();
        Self { enabled, unlabelled: Lane::new(enabled, true), tasks, others, overflowed: false }
    }

    #[inline]
    pub fn read(&mut self, line: &str) {
        // What looks like a label may be a runner's own words, so the line is read both ways.
        self.unlabelled.read(line);
        if let Some((origin, label, rest)) = split_label(line) {
            self.read_labelled(origin, label, rest);
        }
    }

    pub fn read_unended(&mut self, line: &str) {
        self.unlabelled.expect_unended_line();
        self.read(line);
    }

    fn read_labelled(&mut self, origin: Origin, label: &str, line: &str) {
        let (lanes, limit) = match origin {
            Origin::Task => (&mut self.tasks, MAX_TASKS),
            _ => (&mut self.others, MAX_OTHER_LABELS),
        };
        if let Some(lane) = lanes.get_mut(label) {
            lane.read(line);
        } else if origin == Origin::Task || runners_cued_by(indented(line).1) & self.enabled != 0 {
            if lanes.len() < limit {
                lanes.entry(label.into()).or_insert(Box::new(Lane::new(self.enabled, false))).read(line);
            } else {
                self.overflowed |= origin == Origin::Task;
            }
        }
    }

    pub fn finish(self) -> impl Iterator<Item = (Origin, Run)> {
        let tasks = self.tasks.into_values().map(|lane| (Origin::Task, *lane));
        let others = self.others.into_values().map(|lane| (Origin::OtherLabel, *lane));
        let lanes = [(Origin::Unlabelled, self.unlabelled)].into_iter().chain(tasks).chain(others);
        let runs = lanes.flat_map(|(origin, lane)| lane.finish().into_iter().map(move |run| (origin, run)));
        runs.map(move |(origin, mut run)| {
            if self.overflowed && origin == Origin::Task {
                run.cut_short =
                    Some(format!("more than {MAX_TASKS} tasks printed, and the rest were not read"));
            }
            (origin, run)
        })
    }
}

#[inline]
fn split_label(line: &str) -> Option<(Origin, &str, &str)> {
    let bytes = line.as_bytes();
    bytes.first().filter(|first| !first.is_ascii_digit() && **first != b' ' && bytes.len() > 2)?;
    let first_end = word_end(bytes, 0)?;
    let split = |origin, end: usize| Some((origin, &line[..end], line.get(end + 1..).unwrap_or("")));
    match (bytes[0], bytes[first_end - 1], bytes.get(first_end + 1)) {
        _ if is_log_level(&bytes[..first_end]) => None,
        (_, b':', _) => match split_first(&line[..first_end - 1], ":") {
            Some((_, task)) if names_test_task(task) => split(Origin::Task, first_end),
            _ => split(Origin::OtherLabel, first_end),
        },
        (b'[', b']', _) => split(Origin::OtherLabel, first_end),
        (.., Some(b't')) if bytes[first_end + 1..].starts_with(b"test") => {
            let end = word_end(bytes, first_end + 1)?;
            split(Origin::Task, end)
                .filter(|_| line[first_end + 1..end].strip_suffix(':').is_some_and(names_test_task))
        }
        (.., Some(b' ' | b'|')) => {
            let bar = first_end + indented(&line[first_end..]).0;
            split(Origin::OtherLabel, word_end(bytes, bar).filter(|&end| &bytes[bar..end] == b"|")?)
        }
        _ => None,
    }
}

fn is_log_level(word: &[u8]) -> bool {
    let ([b'[', level @ .., b']'] | [level @ .., b':']) = word else { return false };
    matches!(level, b"TRACE" | b"DEBUG" | b"INFO" | b"WARN" | b"WARNING" | b"ERROR")
}

fn names_test_task(task: &str) -> bool {
    task.as_bytes().split(|byte| b":-_".contains(byte)).any(|word| word == b"test")
}

#[inline]
fn word_end(bytes: &[u8], from: usize) -> Option<usize> {
    let within = bytes.get(from..bytes.len().min(MAX_LABEL_BYTES))?;
    // Most words end before a vector search has started.
    let near = within.iter().take(8).position(|&byte| byte == b' ');
    let end = near.or_else(|| memchr::memchr(b' ', within));
    end.map(|end| from + end).or((bytes.len() < MAX_LABEL_BYTES).then_some(bytes.len()))
}
