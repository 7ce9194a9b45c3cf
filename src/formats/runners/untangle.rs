//! Sorts the lines of one stream into a transcript for each label.

use rustc_hash::FxHashMap;

use super::cues::RunnerSet;
use super::heading::Heading;
use super::label::{may_drop_blank_lines, split_label, task_name};
use super::ledger::PartBudget;
use super::stamp::without_stamp;
use super::transcript::{Account, Transcript};

/// More labels that show a runner or a task, on one stream, leave the result incomplete.
pub const MAX_LABELS: usize = 10_000;
/// As from compose around turbo around concurrently, and one to spare.
const MAX_NESTING: usize = 4;
/// Much that looks like a label is not one. After this many new ones, those that showed nothing are forgotten.
const SWEEP_AFTER: usize = 512;

pub struct Untangler {
    root: Branch,
    shared: Shared,
}

struct Shared {
    enabled: RunnerSet,
    budget: PartBudget,
    unswept: usize,
    is_full: bool,
    lost_a_label: bool,
    on_unended_line: bool,
}

/// The lines under one label, and the further labels among them.
struct Branch {
    transcript: Transcript,
    /// In the order in which they appeared, each with the line on which it did.
    inner: Vec<(u64, Box<str>, Branch)>,
    positions: FxHashMap<Box<str>, usize>,
    latest: usize,
    /// It was read since the last sweep, so a grammar may be in the middle of a summary.
    is_fresh: bool,
    /// Its label is surely one, so its lines are read only here.
    is_task: bool,
    has_tasks: bool,
}

impl Untangler {
    pub fn new(enabled: RunnerSet, budget: PartBudget) -> Self {
        let root = Branch::new(Transcript::new(enabled, budget.clone(), true));
        let (is_full, lost_a_label, on_unended_line) = (false, false, false);
        Self { root, shared: Shared { enabled, budget, unswept: 0, is_full, lost_a_label, on_unended_line } }
    }

    #[inline]
    pub fn read(&mut self, line: &str) {
        self.root.read(line, 0, &mut self.shared);
        if self.shared.unswept >= SWEEP_AFTER {
            self.sweep();
        }
    }

    pub fn read_unended(&mut self, line: &str) {
        self.shared.on_unended_line = true;
        self.root.transcript.expect_unended_line();
        self.read(line);
    }

    #[cold]
    fn sweep(&mut self) {
        self.shared.unswept = 0;
        self.shared.is_full = self.root.sweep() > MAX_LABELS;
    }

    /// Hands over each transcript with its label and the name of its task. False if some label was not read.
    pub fn finish(self, mut take: impl FnMut(&str, &str, Account)) -> bool {
        self.root.finish("", "", &mut take);
        !self.shared.lost_a_label
    }
}

impl Branch {
    fn new(transcript: Transcript) -> Self {
        Self {
            transcript,
            inner: Vec::new(),
            positions: FxHashMap::default(),
            latest: 0,
            is_fresh: true,
            is_task: false,
            has_tasks: false,
        }
    }

    #[inline(always)]
    fn read(&mut self, line: &str, depth: usize, shared: &mut Shared) {
        let line = without_stamp(line);
        if self.has_tasks
            && let Some((label, rest)) = split_label(line)
            && self.turn_to(label)
            && self.inner[self.latest].2.is_task
        {
            return self.read_under_latest(rest, depth, shared);
        }
        // What looks like a label may be a runner's own words, so the line is read both ways.
        let mut labelled = None;
        if let Some(unclaimed) = self.transcript.begin_line(line) {
            labelled = split_label(line);
            let is_known = labelled.is_some_and(|(label, _)| self.turn_to(label));
            self.transcript.end_line(&unclaimed, is_known);
        }
        if let Some(start) = self.transcript.settle() {
            while let Some((_, label, _)) = self.inner.pop_if(|(appeared, ..)| *appeared >= start) {
                self.positions.remove(&label);
            }
        }
        if let Some((label, rest)) = labelled {
            self.read_labelled(label, rest, depth, shared);
        }
    }

    /// False if the label is new.
    #[inline]
    fn turn_to(&mut self, label: &str) -> bool {
        self.inner.get(self.latest).is_some_and(|(_, latest, _)| **latest == *label)
            || self.positions.get(label).map(|&at| self.latest = at).is_some()
    }

    #[inline(never)]
    fn read_labelled(&mut self, label: &str, line: &str, depth: usize, shared: &mut Shared) {
        if let Some(headings) = Heading::of_tox(label, line) {
            return headings.into_iter().for_each(|heading| self.transcript.add_heading(heading));
        }
        if !self.turn_to(label) {
            if depth >= MAX_NESTING
                || Heading::of_status(label, line).is_none() && !is_worth_reading(line, shared)
            {
                return;
            } else if shared.is_full {
                return shared.lost_a_label = true;
            }
            self.add(label, shared);
        }
        self.read_under_latest(line, depth, shared);
    }

    #[inline(never)]
    fn read_under_latest(&mut self, line: &str, depth: usize, shared: &mut Shared) {
        let (_, label, branch) = &mut self.inner[self.latest];
        branch.is_fresh = true;
        if shared.on_unended_line {
            branch.transcript.expect_unended_line();
        }
        branch.read(line, depth + 1, shared);
        if let Some(status) = Heading::of_status(label, line) {
            branch.transcript.add_heading(status);
        }
        if !branch.is_task && (branch.has_tasks || branch.transcript.is_of_a_task()) {
            (branch.is_task, self.has_tasks) = (true, true);
        }
    }

    fn add(&mut self, label: &str, shared: &mut Shared) {
        let branch =
            Branch::new(Transcript::new(shared.enabled, shared.budget.clone(), !may_drop_blank_lines(label)));
        shared.unswept += 1;
        self.latest = self.inner.len();
        self.positions.insert(label.into(), self.latest);
        self.inner.push((self.transcript.lines(), label.into(), branch));
    }

    /// Gives the number of labels that have shown something.
    fn sweep(&mut self) -> usize {
        let mut left = 0;
        self.inner.retain_mut(|(.., branch)| {
            let showing = branch.sweep() + usize::from(!branch.transcript.is_blank());
            left += showing;
            std::mem::take(&mut branch.is_fresh) || showing > 0
        });
        self.positions =
            self.inner.iter().enumerate().map(|(at, (_, label, _))| (label.clone(), at)).collect();
        left
    }

    fn finish(self, labels: &str, task: &str, take: &mut impl FnMut(&str, &str, Account)) {
        take(labels, task, self.transcript.finish());
        for (_, label, branch) in self.inner {
            branch.finish(&format!("{labels}{label} "), &within(task, task_name(&label)), take);
        }
    }
}

fn is_worth_reading(line: &str, shared: &Shared) -> bool {
    let line = without_stamp(line);
    Transcript::would_notice(shared.enabled, line) || split_label(line).is_some()
}

/// The name of a task inside another. Either may be empty.
pub fn within(outer: &str, inner: &str) -> String {
    let between = if outer.is_empty() || inner.is_empty() { "" } else { " › " };
    [outer, between, inner].concat()
}
