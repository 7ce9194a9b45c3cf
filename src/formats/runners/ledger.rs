//! The runs seen in one lane, in the order in which they began.
//!
//! When a run finishes, whatever began inside it was an echo printed by one of its tests, and is dropped.
//! If it never finishes, what began after it stands.

use std::collections::VecDeque;

use super::grammars::{RUNNERS, RunnerSet};
use crate::formats::Tally;

/// Older runs are still counted, but can no longer finish or be dropped as an echo.
pub const MAX_RECENT_RUNS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// Lines that look like progress, but that other programs print too.
    Hinted,
    /// Hinted, in a way that suggests a run broken off. It counts if its runner is recognised elsewhere, or none is.
    Dangling,
    Started,
    /// A summary with nothing around it to show that the runner printed it.
    Claimed,
    Finished,
    /// Not a run: a failure or a banner, printed on another stream than the run it belongs to.
    Remark,
}

#[derive(Clone)]
pub struct Run {
    pub runner: usize,
    pub name: &'static str,
    pub standing: Standing,
    /// How many tests the runner announced.
    pub expected: Option<u64>,
    /// From the lines for single tests.
    pub seen: Tally,
    /// From the summary.
    pub reported: Tally,
    pub errors: u64,
    pub cut_short: Option<String>,
    pub weakness: Option<&'static str>,
    /// How many runs this entry sums; for a remark, how many its banners promise.
    pub count: u64,
    /// A runner whose runs on the other stream are this one's tests.
    pub wraps: Option<&'static str>,
    began_at: u64,
}

impl Run {
    pub fn is_open(&self) -> bool {
        matches!(self.standing, Standing::Hinted | Standing::Dangling | Standing::Started)
    }

    pub fn tally(&self) -> Tally {
        if self.is_open() { self.seen } else { self.reported }
    }

    /// One of the failures in the summary was of a file or a hook.
    pub fn recount_as_error(&mut self) {
        if self.reported.failed > 0 {
            self.reported.failed -= 1;
            self.errors += 1;
        }
    }

    /// The runner called the run a failure, whether or not a test failed.
    pub fn fail(&mut self) {
        self.errors = self.errors.max((self.reported.failed == 0).into());
    }

    fn is_like(&self, other: &Run) -> bool {
        (self.runner, self.standing) == (other.runner, other.standing) && self.name == other.name
    }

    fn merge(&mut self, other: Run) {
        self.expected = self.expected.zip(other.expected).map(|(own, more)| own.saturating_add(more));
        self.seen += other.seen;
        self.reported += other.reported;
        self.errors = self.errors.saturating_add(other.errors);
        self.count += other.count;
        self.cut_short = self.cut_short.take().or(other.cut_short);
        self.weakness = self.weakness.or(other.weakness);
        self.wraps = self.wraps.or(other.wraps);
    }
}

/// Each method acts for the runner whose turn it is.
#[derive(Default)]
pub struct Ledger {
    recent: VecDeque<Run>,
    /// At most one entry for each runner and standing.
    older: Vec<Run>,
    runner: usize,
    line: u64,
    on_unended_line: bool,
    listeners: RunnerSet,
    echoed: RunnerSet,
}

impl Ledger {
    /// A banner: a run has started, even inside another of the same runner.
    pub fn begin(&mut self, expected: Option<u64>) -> &mut Run {
        let run = self.push(Standing::Started);
        run.expected = expected;
        run
    }

    /// A line that only this runner prints during a run.
    pub fn progress(&mut self) -> &mut Run {
        let run = self.hint();
        run.standing = Standing::Started;
        run
    }

    /// A line that this runner prints during a run, as other programs might.
    pub fn hint(&mut self) -> &mut Run {
        let dangling = self.on_unended_line;
        let run = match self.position(Run::is_open) {
            Some(at) => &mut self.recent[at],
            None => self.push(Standing::Hinted),
        };
        if dangling && run.standing == Standing::Hinted {
            run.standing = Standing::Dangling;
        }
        run
    }

    /// The innermost run that has not finished.
    pub fn open(&mut self) -> Option<&mut Run> {
        self.position(Run::is_open).map(|at| &mut self.recent[at])
    }

    pub fn latest(&mut self) -> Option<&mut Run> {
        self.position(|run| run.standing != Standing::Remark).map(|at| &mut self.recent[at])
    }

    /// The open run, or else the latest, whose summary may have been a lookalike.
    pub fn current(&mut self) -> Option<&mut Run> {
        if self.open().is_some() { self.open() } else { self.latest() }
    }

    /// A summary that is surely the runner's. It needs no banner.
    pub fn finish(&mut self, tally: Tally) -> &mut Run {
        self.hint();
        let at = self.position(Run::is_open).unwrap_or_default();
        self.finish_at(at, tally)
    }

    /// A whole run on one line. It has nothing to do with any open one.
    pub fn record(&mut self, tally: Tally) -> &mut Run {
        let run = self.push(Standing::Finished);
        run.reported = tally;
        run
    }

    /// The open run turns out to have ended with no summary due, so what began after it stands.
    pub fn settle(&mut self) {
        if let Some(run) = self.open() {
            (run.standing, run.reported) = (Standing::Finished, run.seen);
        }
    }

    /// Finishes the innermost open run that expects exactly this.
    pub fn finish_expected(&mut self, expected: u64, tally: Tally) -> Option<&mut Run> {
        let at = self.position(|run| run.is_open() && run.expected == Some(expected))?;
        Some(self.finish_at(at, tally))
    }

    /// A summary that a test could have logged. It counts only if no run is recognised for sure.
    pub fn claim(&mut self, tally: Tally) -> &mut Run {
        let run = self.push(Standing::Claimed);
        run.reported = tally;
        run
    }

    /// A further summary from a runner that prints one for each binary, with nothing around it.
    pub fn claim_more(&mut self, tally: Tally) -> &mut Run {
        match self.position(|run| run.standing == Standing::Claimed) {
            Some(at) => {
                self.recent[at].reported += tally;
                &mut self.recent[at]
            }
            None => self.claim(tally),
        }
    }

    /// The summary, covering `total` tests, of a runner that prints a banner. Of several summaries after one
    /// banner, the real one is the last that agrees best with the banner and the lines for single tests.
    pub fn conclude(&mut self, tally: Tally, total: u64) -> Option<&mut Run> {
        let awaited = self.position(|run| run.is_open() && run.expected == Some(total));
        let at = match awaited.or_else(|| self.position(Run::is_open)) {
            Some(at) => at,
            None => match self.position(|run| run.standing == Standing::Finished) {
                Some(at) => Some(at).filter(|&at| is_better_summary(&self.recent[at], tally, total))?,
                None => return Some(self.claim(tally)),
            },
        };
        let run = self.finish_at(at, tally);
        run.errors = 0;
        // A run that stops at its first failure has said all that it had to.
        let unmet =
            run.expected.filter(|&expected| total > expected || total < expected && tally.failed == 0);
        run.cut_short =
            unmet.map(|expected| format!("{} announced {expected} tests but reported {total}", run.name));
        Some(run)
    }

    /// Takes back the latest summary: the run went on.
    pub fn reopen(&mut self) {
        if let Some(run) = self.latest() {
            run.standing = Standing::Started;
        }
    }

    /// Forgets the open run, but not what began after it.
    pub fn withdraw(&mut self) {
        self.position(Run::is_open).and_then(|at| self.recent.remove(at));
    }

    /// The open run really began at this earlier line, so what other runners printed since is an echo.
    pub fn drop_echoes_since(&mut self, line: u64) {
        while let Some(at) =
            self.recent.iter().rposition(|run| run.runner != self.runner && run.began_at >= line)
        {
            self.drop_echo(at);
        }
    }

    pub fn remark(&mut self) -> &mut Run {
        let run = self.push(Standing::Remark);
        run.count = 0;
        run
    }

    /// The unbroken series of another runner's runs that came last.
    pub fn trailing(&mut self, name: &str) -> impl Iterator<Item = &mut Run> {
        let sure = self.recent.iter_mut().rev().filter(|run| run.standing != Standing::Hinted);
        sure.take_while(move |run| RUNNERS[run.runner].name == name)
    }

    /// Asks for every line, or only for the cued ones again.
    pub fn listen(&mut self, wanted: bool) {
        self.listeners = self.listeners & !(1 << self.runner) | RunnerSet::from(wanted) << self.runner;
    }

    fn position(&self, wanted: impl Fn(&Run) -> bool) -> Option<usize> {
        self.recent.iter().rposition(|run| run.runner == self.runner && wanted(run))
    }

    fn push(&mut self, standing: Standing) -> &mut Run {
        self.merge_own_last_two();
        self.make_room();
        self.recent.push_back(Run {
            runner: self.runner,
            name: RUNNERS[self.runner].name,
            standing,
            expected: None,
            seen: Tally::default(),
            reported: Tally::default(),
            errors: 0,
            cut_short: None,
            weakness: None,
            count: 1,
            wraps: None,
            began_at: self.line,
        });
        let last = self.recent.len() - 1;
        &mut self.recent[last]
    }

    /// Keeps the ledger short, and so quick to search, where each test or package is a run.
    fn merge_own_last_two(&mut self) {
        let mut newest = self.recent.iter().rev();
        if let (Some(last), Some(before)) = (newest.next(), newest.next())
            && last.runner == self.runner
            && last.standing == Standing::Finished
            && last.is_like(before)
            && let Some((last, before)) = self.recent.pop_back().zip(self.recent.back_mut())
        {
            before.merge(last);
        }
    }

    /// Sums like neighbours, so that a long series of echoes does not push out the run around them.
    fn make_room(&mut self) {
        if self.recent.len() < MAX_RECENT_RUNS {
            return;
        }
        let mut kept: Vec<Run> = Vec::with_capacity(MAX_RECENT_RUNS);
        for run in self.recent.drain(..MAX_RECENT_RUNS - 1) {
            match kept.last_mut().filter(|last| !run.is_open() && last.is_like(&run)) {
                Some(last) => last.merge(run),
                None => kept.push(run),
            }
        }
        for run in kept.drain(..kept.len().saturating_sub(MAX_RECENT_RUNS / 2)) {
            match self.older.iter_mut().find(|older| older.is_like(&run)) {
                Some(older) => older.merge(run),
                None => self.older.push(run),
            }
        }
        kept.into_iter().rev().for_each(|run| self.recent.push_front(run));
    }

    fn finish_at(&mut self, mut at: usize, tally: Tally) -> &mut Run {
        while self.recent.len() > at + 1 {
            self.drop_echo(self.recent.len() - 1);
        }
        // Runners that print the same tick each took the first one for their own.
        while at > 0
            && self.recent[at - 1].is_open()
            && self.recent[at - 1].began_at == self.recent[at].began_at
        {
            at -= 1;
            self.drop_echo(at);
        }
        let run = &mut self.recent[at];
        (run.standing, run.reported) = (Standing::Finished, tally);
        run
    }

    fn drop_echo(&mut self, at: usize) {
        if let Some(echo) = self.recent.remove(at).filter(|echo| echo.runner != self.runner) {
            self.echoed |= 1 << echo.runner;
        }
    }
}

/// For the lane.
impl Ledger {
    pub(super) fn turn_to(&mut self, runner: usize, line: u64) {
        (self.runner, self.line) = (runner, line);
    }

    /// The next line is the last, and nothing ended it.
    pub(super) fn expect_unended_line(&mut self) {
        self.on_unended_line = true;
    }

    pub(super) fn listeners(&self) -> RunnerSet {
        self.listeners
    }

    /// The runners whose latest lines proved to be an echo, so that their grammars start afresh.
    pub(super) fn take_echoed(&mut self) -> RunnerSet {
        self.listeners &= !self.echoed;
        std::mem::take(&mut self.echoed)
    }

    pub(super) fn into_runs(mut self) -> Vec<Run> {
        self.older.extend(self.recent);
        self.older
    }
}

fn is_better_summary(run: &Run, tally: Tally, total: u64) -> bool {
    let agrees = |tally: Tally| (tally.passed, tally.failed) == (run.seen.passed, run.seen.failed);
    let earlier = (run.cut_short.is_none(), agrees(run.reported));
    earlier != (true, true)
        && (run.expected.is_none_or(|expected| expected == total), agrees(tally)) >= earlier
}
