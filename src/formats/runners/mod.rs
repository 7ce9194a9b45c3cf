//! Recognises test runners from their ordinary output, and sums what they report.
//!
//! Text is split into lanes, one for each stream and task label. In a lane, a line's first bytes pick the
//! grammars that may care about it. They keep a ledger of runs, and the ledgers are summed at the end.

mod cues;
mod grammar;
mod grammars;
mod label;
mod lane;
mod ledger;
mod marks;
mod sum;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod written_cases;

use self::grammars::RUNNERS;
use self::label::Lanes;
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
    /// The streams share nothing, so their order cannot matter.
    streams: [(Lines, Lanes); 2],
}

impl Reader {
    /// With a name, only that runner is looked for.
    pub fn new(pinned: Option<&str>) -> Result<Self, String> {
        let pinned = pinned.map(canonical_name).transpose()?;
        let enabled = grammars::enabled_by(pinned);
        Ok(Self { pinned, streams: Stream::BOTH.map(|_| (Lines::default(), Lanes::new(enabled))) })
    }

    /// Takes visible text, cut anywhere.
    pub fn feed(&mut self, stream: Stream, text: &str) {
        let (lines, lanes) = &mut self.streams[stream as usize];
        lines.feed(text, |line| lanes.read(line));
    }

    /// None if no runner was recognised.
    pub fn finish(self) -> Option<TestRun> {
        let mut found = Vec::new();
        for (stream, (lines, mut lanes)) in Stream::BOTH.into_iter().zip(self.streams) {
            if let Some(line) = lines.finish() {
                lanes.read_unended(&line);
            }
            found.extend(lanes.finish().map(|(origin, run)| sum::Found { stream, origin, run }));
        }
        sum::sum(found, self.pinned)
    }
}

fn canonical_name(name: &str) -> Result<&'static str, String> {
    let wanted = name.trim().to_ascii_lowercase().replace([' ', '_'], "-");
    let runner = RUNNERS.iter().find(|runner| runner.name == wanted || runner.aliases.contains(&&*wanted));
    let unknown = || format!("unknown runner {name:?}; the known ones are {}", names().join(", "));
    runner.map(|runner| runner.name).ok_or_else(unknown)
}
