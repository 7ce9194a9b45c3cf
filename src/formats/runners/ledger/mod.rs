//! What the grammars tell of the runs in one transcript. Each event is about the runner whose turn it is.
//!
//! A run that surely started, and then finished, swallows what began inside it: one of its tests printed that.
//! Whatever else is taken back or replaced is a guess, and so leaves its failure behind.

mod book;
mod events;
mod part_table;
mod seen_run;

use self::book::Book;
pub use self::events::{Backing, Clue, Conclusion, Retraction, RunSoFar};
#[cfg(test)]
pub use self::part_table::MAX_REMEMBERED;
pub use self::part_table::PartBudget;
pub use self::seen_run::{SeenRun, Standing};
use super::heading::{Heading, HeadingKind};
use crate::formats::Tally;

pub struct Ledger {
    book: Book,
    runner: usize,
    name: &'static &'static str,
    line: u64,
    on_unended_line: bool,
    listens: bool,
    is_claimed: bool,
}

/// The events.
impl Ledger {
    /// A run began, even inside another of the same runner. With a sure clue, the line is its banner.
    pub fn run_began(&mut self, clue: Clue) {
        let mut run = self.new_run(Standing::Open(Clue::None));
        run.strengthen(clue, self.line);
        run.has_banner = clue == Clue::Sure;
        self.book.open(run);
    }

    /// The open run said how many tests it has.
    pub fn planned(&mut self, tests: u64) {
        if let Some(run) = self.book.innermost(self.runner) {
            run.planned = Some(tests);
        }
    }

    /// The tests that end from now on belong to this file, package or suite, or with an empty name to none.
    /// Their counts are kept only if all the run's single results add up to its summary.
    #[inline]
    pub fn part_began(&mut self, name: &str) {
        self.book.enter_part(self.runner, name, true);
    }

    /// This part of the open run is present, but the output will not count its tests.
    pub fn part_named(&mut self, name: &str) {
        self.book.enter_part(self.runner, name, false);
    }

    /// One test ended, or several. With any clue, this begins a run if none is open.
    #[inline(always)]
    pub fn tests_ended(&mut self, clue: Clue, tally: impl Into<Tally>) {
        let tally = tally.into();
        // Output that stops in the middle of a line was broken off.
        let clue = if clue == Clue::Faint && self.on_unended_line { Clue::Likely } else { clue };
        match self.book.innermost(self.runner) {
            Some(run) => run.count_tests(clue, self.line, tally),
            None => self.tests_ended_outside_a_run(clue, tally),
        }
    }

    fn tests_ended_outside_a_run(&mut self, clue: Clue, tally: Tally) {
        if clue != Clue::None {
            let mut run = self.new_run(Standing::Open(Clue::None));
            run.count_tests(clue, self.line, tally);
            self.book.open(run);
        } else if let Some(run) = self.book.latest(self.runner) {
            run.seen_late += tally;
        }
    }

    /// A line that shows a run under way, but no result.
    #[inline]
    pub fn progress(&mut self, clue: Clue) {
        self.tests_ended(clue, Tally::default());
    }

    pub fn summary(&mut self, backing: Backing, conclusion: impl Into<Conclusion>) {
        let mut run = self.new_run(Standing::Finished);
        run.conclusion = conclusion.into();
        match backing {
            Backing::Sure => self.book.finish(run, None),
            Backing::Banner(total) => self.book.conclude(run, total),
            Backing::Alone => self.book.close(run),
            Backing::Bare | Backing::BareSeries => {
                run.standing = Standing::Claimed { in_series: matches!(backing, Backing::BareSeries) };
                self.book.close(run);
            }
        }
    }

    /// A later line adds to the latest summary, or says something of a run that has none yet.
    pub fn revise(&mut self, change: impl FnOnce(&mut Conclusion)) {
        if let Some(run) = self.book.latest(self.runner) {
            change(&mut run.conclusion);
        }
    }

    /// The runner reported a failure outside any test, on either stream, before or after its summary.
    pub fn failure(&mut self) {
        let mut remark = self.new_run(Standing::Remark);
        (remark.count, remark.conclusion.errors) = (0, 1);
        self.book.close(remark);
    }

    /// The innermost run that has not finished.
    #[inline]
    pub fn open(&mut self) -> Option<RunSoFar> {
        self.book.innermost(self.runner).map(|run| run.so_far())
    }

    /// Asks for every line, or only for the cued ones again.
    #[inline]
    pub fn listen(&mut self, wanted: bool) {
        self.listens = wanted;
    }

    /// While it listens: this line is surely part of the open run, so no other grammar need spend time on it.
    #[inline]
    pub fn claim_line(&mut self) {
        self.is_claimed = true;
    }
}

/// What only a few runners need.
impl Ledger {
    /// The open run, or else the latest, whose summary may have been a lookalike.
    pub fn current(&mut self) -> Option<RunSoFar> {
        self.open().or_else(|| self.book.latest(self.runner).map(|run| run.so_far()))
    }

    pub fn retract(&mut self, what: Retraction) {
        match what {
            Retraction::Start => drop(self.book.take_innermost(self.runner)),
            Retraction::Summary => self.book.reopen(self.runner),
        }
    }

    /// The open run has ended with no summary due. Its single results are its counts, and it swallows nothing.
    pub fn run_ended(&mut self) {
        if let Some(mut run) = self.book.take_innermost(self.runner) {
            (run.standing, run.conclusion.tally, run.ended_at) = (Standing::Finished, run.seen, self.line);
            self.book.close(run);
        }
    }

    /// The open run, now sure, really began at this earlier line.
    pub fn began_earlier(&mut self, line: u64) {
        if let Some(run) = self.book.innermost(self.runner) {
            run.sure_at = run.sure_at.map(|sure_at| sure_at.min(line));
        }
    }

    /// A run is about to start, perhaps on the other stream. The result is incomplete without it.
    pub fn run_promised(&mut self) {
        self.book.close(self.new_run(Standing::Remark));
    }

    /// The next run, perhaps on the other stream, is all of this part.
    pub fn part_announced(&mut self, name: &str) {
        self.heading(Heading::new(HeadingKind::Part { runner: self.runner }, name));
    }

    /// Takes over the unbroken series of another runner's runs that came last, if their plans come to `tests`.
    pub fn adopt(&mut self, other: &str, tests: Option<u64>) -> bool {
        let mut series: Vec<_> = self.book.trailing(other).collect();
        let planned: Option<u64> = series.iter().map(|run| run.planned).sum();
        if series.is_empty() || planned.zip(tests).is_some_and(|(planned, tests)| planned != tests) {
            return false;
        }
        for run in &mut series {
            (run.runner, run.name, run.conclusion.producer) = (self.runner, *self.name, None);
        }
        true
    }

    fn new_run(&self, standing: Standing) -> SeenRun {
        SeenRun::new(self.runner, self.name, standing, self.line)
    }
}

/// For the transcript.
impl Ledger {
    pub(super) fn new(budget: PartBudget) -> Self {
        let book = Book::new(budget);
        Self {
            book,
            runner: 0,
            name: &"",
            line: 0,
            on_unended_line: false,
            listens: false,
            is_claimed: false,
        }
    }

    #[inline]
    pub(super) fn turn_to(&mut self, runner: usize, name: &'static &'static str, line: u64, listens: bool) {
        (self.runner, self.name, self.line, self.listens, self.is_claimed) =
            (runner, name, line, listens, false);
    }

    /// Whether the runner listens after its turn, and whether it claimed the line.
    #[inline]
    pub(super) fn wishes(&self) -> (bool, bool) {
        (self.listens, self.is_claimed)
    }

    fn heading(&mut self, heading: Heading) {
        self.heading_at(self.line, heading);
    }

    pub(super) fn heading_at(&mut self, line: u64, heading: Heading) {
        self.book.add_heading(Heading { line, ..heading });
    }

    /// The next line is the last, and nothing ended it.
    pub(super) fn expect_unended_line(&mut self) {
        self.on_unended_line = true;
    }

    #[inline]
    pub(super) fn has_swallowed(&self) -> bool {
        self.book.has_swallowed
    }

    /// The runners whose latest lines proved to be an echo, and the line since which all did.
    pub(super) fn take_swallowed(&mut self) -> (Vec<usize>, Option<u64>) {
        self.book.has_swallowed = false;
        (std::mem::take(&mut self.book.echoed), self.book.swallowed_since.take())
    }

    pub(super) fn is_of_a_task(&self) -> bool {
        self.book.is_of_a_task()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.book.is_blank()
    }

    pub(super) fn finish(self) -> (Vec<SeenRun>, Vec<Heading>) {
        self.book.finish_all()
    }
}
