//! One run of one runner, as far as the output has shown it.

use super::events::{Clue, Conclusion, RunSoFar};
use super::part_table::{PartBudget, PartTable};
use crate::formats::Tally;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Open(Clue),
    Finished,
    /// A summary that any program could have printed.
    Claimed {
        in_series: bool,
    },
    /// Not a run: a failure or a promise, which may be on another stream than the run that it is about.
    Remark,
}

#[derive(Clone)]
pub struct SeenRun {
    pub runner: usize,
    pub name: &'static str,
    pub standing: Standing,
    pub has_banner: bool,
    pub planned: Option<u64>,
    /// How many tests its summary covers, if that can be set against a plan.
    pub covered: Option<u64>,
    /// From the lines for single tests.
    pub seen: Tally,
    /// From such lines after the summary, which a test may then have printed.
    pub seen_late: Tally,
    pub conclusion: Conclusion,
    pub parts: PartTable,
    /// How many runs this entry sums. For a remark, how many it promises.
    pub count: u64,
    /// The lines of its first clue, its first sure clue and its end.
    pub hinted_at: u64,
    pub sure_at: Option<u64>,
    pub ended_at: u64,
    is_sealed: bool,
}

impl SeenRun {
    pub fn new(runner: usize, name: &'static str, standing: Standing, line: u64) -> Self {
        Self {
            runner,
            name,
            standing,
            has_banner: false,
            planned: None,
            covered: None,
            seen: Tally::default(),
            seen_late: Tally::default(),
            conclusion: Conclusion::default(),
            parts: PartTable::default(),
            count: 1,
            hinted_at: line,
            sure_at: None,
            ended_at: line,
            is_sealed: false,
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.standing, Standing::Open(_))
    }

    pub fn is_sure(&self) -> bool {
        matches!(self.standing, Standing::Open(Clue::Sure) | Standing::Finished)
    }

    pub fn tally(&self) -> Tally {
        if self.is_open() { self.seen } else { self.conclusion.tally }
    }

    /// A mere hint of a run shows nothing.
    pub fn shows_failure(&self) -> bool {
        match self.standing {
            Standing::Open(clue) => {
                clue == Clue::Sure && (self.seen.failed > 0 || self.conclusion.errors > 0)
            }
            _ => self.conclusion.shows_failure(),
        }
    }

    /// The line by which it is placed among other runs and headings.
    pub fn position(&self) -> u64 {
        self.sure_at.unwrap_or(if self.is_open() { self.hinted_at } else { self.ended_at })
    }

    #[inline]
    pub fn strengthen(&mut self, clue: Clue, line: u64) {
        if matches!(self.standing, Standing::Open(known) if known < clue) {
            self.standing = Standing::Open(clue);
            self.sure_at = (clue == Clue::Sure).then_some(line);
        }
    }

    #[inline(always)]
    pub fn count_tests(&mut self, clue: Clue, line: u64, tally: Tally) {
        self.strengthen(clue, line);
        self.seen += tally;
        self.parts.count(tally);
    }

    #[inline]
    pub fn so_far(&self) -> RunSoFar {
        let clue = if let Standing::Open(clue) = self.standing { clue } else { Clue::Sure };
        let mut seen = self.seen;
        seen += self.seen_late;
        RunSoFar { clue, planned: self.planned, seen, reported: self.conclusion.tally }
    }

    /// Nothing more will be told of it. Its parts keep their counts only if those add up to its summary.
    pub fn seal(&mut self, budget: &PartBudget) {
        if std::mem::replace(&mut self.is_sealed, true) {
            return;
        }
        self.parts.leave(budget);
        let (seen, tally) = (self.seen, self.tally());
        if (seen.passed, seen.failed) != (tally.passed, tally.failed) || seen.less(tally).total() > 0 {
            self.parts.forget_counts();
        }
        for (name, tally) in std::mem::take(&mut self.conclusion.parts) {
            self.parts.add(&name, tally, budget);
        }
        self.name = self.conclusion.producer.unwrap_or(self.name);
    }

    pub fn is_like(&self, other: &SeenRun) -> bool {
        (self.runner, self.standing) == (other.runner, other.standing) && self.name == other.name
    }

    /// Both are sealed.
    pub fn absorb(&mut self, other: SeenRun, budget: &PartBudget) {
        self.planned = self.planned.filter(|_| self.planned == other.planned);
        self.seen += other.seen;
        self.parts.absorb(other.parts, budget);
        self.count += other.count;
        self.ended_at = self.ended_at.max(other.ended_at);
        self.conclusion.absorb(other.conclusion);
    }
}
