//! Keeps a ledger's runs, and decides which of them were only printed by a test of another.

use super::events::{Clue, Conclusion};
use super::part_table::PartBudget;
use super::seen_run::{SeenRun, Standing};
use crate::formats::Tally;
use crate::formats::runners::heading::{Heading, HeadingKind};

/// With more runs open at once, some can no longer finish.
const MAX_OPEN: usize = 64;
/// How many of the latest closed runs can still be revised.
const RECENT: usize = 32;

pub struct Book {
    /// In the order in which they began.
    open: Vec<SeenRun>,
    /// In the order in which they ended.
    closed: Vec<SeenRun>,
    /// How long `closed` was after it was last summed.
    summed: usize,
    headings: Vec<Heading>,
    budget: PartBudget,
    pub has_swallowed: bool,
    pub echoed: Vec<usize>,
    pub swallowed_since: Option<u64>,
}

impl Book {
    pub fn new(budget: PartBudget) -> Self {
        let (open, closed, headings, echoed) = Default::default();
        Self {
            open,
            closed,
            summed: 0,
            headings,
            budget,
            has_swallowed: false,
            echoed,
            swallowed_since: None,
        }
    }

    #[inline]
    pub fn innermost(&mut self, runner: usize) -> Option<&mut SeenRun> {
        self.open.iter_mut().rfind(|run| run.runner == runner)
    }

    pub fn take_innermost(&mut self, runner: usize) -> Option<SeenRun> {
        self.open.iter().rposition(|run| run.runner == runner).map(|at| self.open.remove(at))
    }

    /// The run that began or ended last.
    pub fn latest(&mut self, runner: usize) -> Option<&mut SeenRun> {
        let closed = self.last_closed(runner, |run| run.standing != Standing::Remark);
        let open = self.open.iter_mut().rfind(|run| run.runner == runner);
        match (open, closed.map(|at| &mut self.closed[at])) {
            (Some(open), Some(closed)) if open.hinted_at >= closed.ended_at => Some(open),
            (open, closed) => closed.or(open),
        }
    }

    fn last_closed(&self, runner: usize, wanted: impl Fn(&SeenRun) -> bool) -> Option<usize> {
        let mut recent = (self.closed.len().saturating_sub(RECENT)..self.closed.len()).rev();
        recent.find(|&at| self.closed[at].runner == runner && wanted(&self.closed[at]))
    }

    pub fn trailing(&mut self, name: &str) -> impl Iterator<Item = &mut SeenRun> {
        let mut runs: Vec<_> = self.closed.iter_mut().rev().take_while(|run| run.name == name).collect();
        let since = runs.last().map_or(0, |run| run.hinted_at);
        let is_among_them = |run: &&mut SeenRun| run.name == name && run.hinted_at >= since && run.is_sure();
        runs.extend(self.open.iter_mut().filter(is_among_them));
        runs.into_iter()
    }

    #[inline]
    pub fn enter_part(&mut self, runner: usize, name: &str, is_counted: bool) {
        if let Some(run) = self.open.iter_mut().rfind(|run| run.runner == runner) {
            run.parts.enter(name, is_counted, &self.budget);
        }
    }

    pub fn add_heading(&mut self, heading: Heading) {
        // A replay is never forgotten altogether.
        let is_first_replay = || heading.is_replayed && !self.headings.iter().rev().any(|h| h.is_replayed);
        if self.budget.take(1) || is_first_replay() {
            self.headings.push(heading);
        }
    }

    pub fn open(&mut self, run: SeenRun) {
        if self.open.len() >= MAX_OPEN {
            // The outermost may be the real one, and the innermost are the likeliest to finish.
            let mut evicted = self.open.remove(MAX_OPEN / 2);
            evicted.ended_at = run.hinted_at;
            self.close(evicted);
        }
        self.open.push(run);
    }

    pub fn close(&mut self, run: SeenRun) {
        self.budget.take(1);
        self.closed.push(run);
        let is_long = self.closed.len() > self.summed + 2 * RECENT;
        if is_long && self.budget.is_low() {
            self.sum_older();
        }
    }

    /// Runs are summed only if the same open runs could swallow them, and the same heading is above them.
    fn sum_older(&mut self) {
        let recent = self.closed.split_off(self.closed.len() - RECENT);
        let headings = if self.budget.is_spent() { &[][..] } else { &self.headings };
        let place = |run: &SeenRun| {
            let depth = self.open.iter().filter(|open| open.position() <= run.position()).count();
            (depth, headings.partition_point(|heading| heading.line <= run.position()))
        };
        let mut sums: Vec<SeenRun> = Vec::new();
        for mut run in std::mem::take(&mut self.closed) {
            run.seal(&self.budget);
            match sums
                .iter_mut()
                .rev()
                .take(2 * MAX_OPEN)
                .find(|sum| sum.is_like(&run) && place(sum) == place(&run))
            {
                Some(sum) => {
                    sum.absorb(run, &self.budget);
                    self.budget.give_back(1);
                }
                None => sums.push(run),
            }
        }
        sums.sort_by_key(|sum| sum.ended_at);
        self.summed = sums.len();
        self.closed = sums;
        self.closed.extend(recent);
    }

    /// Ends an open run with `summary`: the innermost that planned so many tests, or else the innermost.
    pub fn finish(&mut self, summary: SeenRun, total: Option<u64>) {
        let own = |run: &SeenRun| run.runner == summary.runner;
        let awaited = self.open.iter().rposition(|run| own(run) && total.is_some() && run.planned == total);
        let Some(at) = awaited.or_else(|| self.open.iter().rposition(own)) else {
            return self.close(summary);
        };
        let mut run = self.open.remove(at);
        (run.standing, run.ended_at) = (Standing::Finished, summary.ended_at);
        set_conclusion(&mut run, summary.conclusion, total);
        self.swallow_for(&run);
        self.close(run);
    }

    pub fn conclude(&mut self, mut summary: SeenRun, total: u64) {
        let earlier = self.last_closed(summary.runner, |run| run.standing == Standing::Finished);
        let is_awaited =
            |run: &SeenRun| run.planned == Some(total) && run.covered.is_some_and(|covered| covered != total);
        let awaited_until =
            earlier.map(|at| &self.closed[at]).filter(|run| is_awaited(run)).map(|run| run.ended_at);
        if self
            .innermost(summary.runner)
            .is_some_and(|open| open.planned == Some(total) || Some(open.hinted_at) > awaited_until)
        {
            return self.finish(summary, Some(total));
        }
        if let Some(earlier) = earlier.map(|at| &mut self.closed[at]) {
            let seen = earlier.so_far().seen;
            let agrees = |tally: Tally| (tally.passed, tally.failed) == (seen.passed, seen.failed);
            let old = (earlier.conclusion.cut_short.is_none(), agrees(earlier.conclusion.tally));
            let new = (earlier.planned.is_none_or(|all| all == total), agrees(summary.conclusion.tally));
            let Tally { passed, failed, .. } = earlier.conclusion.tally;
            let agreed_then = (passed, failed) == (earlier.seen.passed, earlier.seen.failed);
            let is_disproved = is_awaited(earlier) || new.1 && !agreed_then;
            if old != (true, true) && new >= old || is_awaited(earlier) && summary.shows_failure() {
                let replaced = std::mem::take(&mut earlier.conclusion);
                set_conclusion(earlier, std::mem::replace(&mut summary.conclusion, replaced), Some(total));
                if is_disproved {
                    return;
                }
            }
            if !summary.shows_failure() {
                return;
            }
        }
        summary.standing = Standing::Claimed { in_series: false };
        self.close(summary);
    }

    /// Not if another runner has finished since, which shows that this run had ended too.
    pub fn reopen(&mut self, runner: usize) {
        let Some(at) = self.last_closed(runner, |run| run.standing != Standing::Remark) else { return };
        let began_since = |run: &SeenRun| run.runner == runner && run.hinted_at > self.closed[at].ended_at;
        if self.closed[at..].iter().skip(1).any(SeenRun::is_sure) || self.closed[at].is_open() {
            return;
        }
        let later: Vec<_> = self.open.extract_if(.., |run| began_since(run) && !run.has_banner).collect();
        self.budget.give_back(1);
        let mut run = self.closed.remove(at);
        let mut claim = SeenRun::new(runner, run.name, Standing::Claimed { in_series: false }, run.ended_at);
        claim.conclusion = std::mem::take(&mut run.conclusion);
        if claim.shows_failure() {
            self.budget.take(1);
            self.closed.insert(at, claim);
        }
        run.seen += std::mem::take(&mut run.seen_late);
        later.iter().for_each(|later| run.seen += later.seen);
        (run.standing, run.has_banner) = (Standing::Open(Clue::Sure), false);
        run.sure_at.get_or_insert(run.ended_at);
        let at = self.open.partition_point(|open| open.hinted_at <= run.hinted_at);
        self.open.insert(at, run);
    }

    fn swallow_for(&mut self, outer: &SeenRun) {
        let is_inside =
            |run: &SeenRun| outer.sure_at.is_some_and(|start| run.position().max(run.hinted_at) >= start);
        let tail = self.closed.iter().rposition(|run| run.ended_at < outer.hinted_at.min(outer.position()));
        let later = self.closed.split_off(tail.map_or(0, |at| at + 1));

        // With no banner, single results that differ from the summary may mean that an earlier run stopped, or
        // that the first of them was some other program's line.
        let own = later
            .iter()
            .filter(|run| run.runner == outer.runner && matches!(run.standing, Standing::Claimed { .. }));
        let unexplained = own.fold(outer.seen, |seen, run| seen.less(run.tally()));
        let Conclusion { tally, errors, .. } = outer.conclusion;
        let is_one_run = outer.has_banner
            || unexplained.passed == tally.passed
                && unexplained.failed <= tally.failed.saturating_add(errors);

        let mut echoes = Vec::new();
        for mut run in later {
            if is_inside(&run) && (is_one_run || !run.shows_failure()) {
                self.budget.give_back(1);
                echoes.push(run.runner);
                continue;
            }
            // It may be an echo, so it must not be all that ran.
            let is_in_doubt = is_inside(&run) || run.position() > outer.hinted_at && tally.executed() == 0;
            if is_in_doubt && run.standing == Standing::Finished {
                run.standing = Standing::Claimed { in_series: false };
            }
            self.closed.push(run);
        }
        // Runners that print the same marks each took them for their own.
        let is_misread = |run: &SeenRun| match run.standing {
            Standing::Open(Clue::Sure) => false,
            Standing::Open(Clue::Likely) => run.hinted_at == outer.hinted_at,
            _ => run.hinted_at >= outer.hinted_at,
        };
        echoes
            .extend(self.open.extract_if(.., |run| is_inside(run) || is_misread(run)).map(|run| run.runner));
        self.has_swallowed = true;
        self.echoed.extend(echoes.into_iter().filter(|&runner| runner != outer.runner));
        if let Some(start) = outer.sure_at.filter(|_| is_one_run) {
            let inside = self.headings.partition_point(|heading| heading.line <= start);
            // The end of a group belongs with its start, which may have come before the run was sure.
            let brackets = |heading: &Heading| matches!(heading.kind, HeadingKind::Group | HeadingKind::End);
            self.headings.extract_if(inside.., |heading| !brackets(heading)).for_each(drop);
            self.swallowed_since = Some(start);
        }
    }

    pub fn is_of_a_task(&self) -> bool {
        !self.headings.is_empty() || self.open.iter().chain(self.closed.last()).any(SeenRun::is_sure)
    }

    pub fn is_blank(&self) -> bool {
        self.closed.is_empty() && self.headings.is_empty() && !self.open.iter().any(SeenRun::is_sure)
    }

    pub fn finish_all(mut self) -> (Vec<SeenRun>, Vec<Heading>) {
        self.closed.append(&mut self.open);
        self.closed.iter_mut().for_each(|run| run.seal(&self.budget));
        self.closed.sort_by_key(SeenRun::position);
        (self.closed, self.headings)
    }
}

fn set_conclusion(run: &mut SeenRun, mut conclusion: Conclusion, total: Option<u64>) {
    // A run that stops at its first failure has said all that it had to.
    if let Some((planned, total)) = run.planned.zip(total)
        && (total > planned || total < planned && conclusion.tally.failed == 0)
    {
        conclusion
            .cut_short
            .get_or_insert(format!("{} announced {planned} tests but reported {total}", run.name));
    }
    (run.conclusion, run.covered) = (conclusion, total);
}
