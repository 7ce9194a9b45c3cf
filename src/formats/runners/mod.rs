//! Recognises test runners from their ordinary output, and sums what they report.
//!
//! Each stream is untangled into a transcript for each task's label. There, a line's first or last bytes pick
//! the grammars that may care about it, and they tell a ledger what they see. The ledgers are summed at the end.

mod bits;
mod cues;
mod grammar;
mod grammars;
mod heading;
mod label;
mod ledger;
mod marks;
mod stamp;
mod sum;
mod table;
#[cfg(test)]
mod tests;
mod transcript;
mod untangle;

use std::collections::BTreeMap;

use self::cues::RunnerSet;
use self::grammars::{RUNNERS, TAP};
use self::ledger::PartBudget;
use self::sum::Labelled;
use self::untangle::{MAX_LABELS, Untangler};
use super::TestRun;
use super::lines::Lines;
use crate::stream::Stream;

/// The canonical names, sorted.
pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = RUNNERS.iter().map(|runner| runner.name).collect();
    names.sort_unstable();
    names.dedup();
    names
}

pub struct Reader {
    pinned: Option<&'static str>,
    budget: PartBudget,
    /// The streams are read apart, so their order cannot matter.
    streams: [(Lines, Untangler); 2],
}

impl Reader {
    /// With a name, only that runner is looked for.
    pub fn new(pinned: Option<&str>) -> Result<Self, String> {
        let pinned = pinned.map(canonical_name).transpose()?;
        let (enabled, budget) = (enabled_by(pinned), PartBudget::default());
        let streams = Stream::BOTH.map(|_| (Lines::default(), Untangler::new(enabled, budget.clone())));
        Ok(Self { pinned, budget, streams })
    }

    /// Takes visible text, cut anywhere.
    pub fn feed(&mut self, stream: Stream, text: &str) {
        let (lines, untangler) = &mut self.streams[stream as usize];
        lines.feed(text, |line| untangler.read(line));
    }

    /// None if no runner was recognised.
    pub fn finish(self) -> Option<TestRun> {
        self.finish_given(&|_| false)
    }

    /// `is_dry` says whether a runner, by its name, was set to print passes without running anything.
    pub fn finish_given(self, is_dry: &dyn Fn(&str) -> bool) -> Option<TestRun> {
        let mut labelled = BTreeMap::<String, Labelled>::new();
        let mut read_every_label = true;
        for (stream, (lines, mut untangler)) in Stream::BOTH.into_iter().zip(self.streams) {
            if let Some(line) = lines.finish() {
                untangler.read_unended(&line);
            }
            read_every_label &= untangler.finish(|label, task, account| {
                let both = labelled.entry(label.into()).or_default();
                (both.task, both.accounts[stream as usize]) = (task.into(), account);
            });
        }
        let mut run = sum::sum(labelled, self.pinned, is_dry, !self.budget.is_spent())?;
        if !read_every_label {
            run.cut_short = Some(format!("more than {MAX_LABELS} tasks printed, and the rest were not read"));
        }
        Some(run)
    }
}

fn canonical_name(name: &str) -> Result<&'static str, String> {
    let wanted = name.trim().to_ascii_lowercase().replace([' ', '_'], "-");
    let runner = RUNNERS.iter().find(|runner| runner.name == wanted || runner.aliases.contains(&&*wanted));
    let unknown = || format!("unknown runner {name:?}; the known ones are {}", names().join(", "));
    runner.map(|runner| runner.name).ok_or_else(unknown)
}

fn enabled_by(pinned: Option<&str>) -> RunnerSet {
    let speaks_tap = RUNNERS.iter().any(|runner| Some(runner.name) == pinned && runner.speaks_tap);
    let mut enabled = RunnerSet::NONE;
    for (index, runner) in RUNNERS.iter().enumerate() {
        enabled.set(index, pinned.is_none_or(|name| name == runner.name || speaks_tap && runner.name == TAP));
    }
    enabled
}
