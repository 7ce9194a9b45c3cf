//! What a runner's file provides.

use super::ledger::Ledger;
use crate::stream::Stream;

pub struct Runner {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// Where it prints its summary unless redirected.
    pub home: Stream,
    /// Whether it has a reporter that prints TAP.
    pub speaks_tap: bool,
    /// How the lines that it reads begin, after their indentation. A leading `0` stands for any number.
    pub cues: &'static [&'static str],
    pub grammar: fn() -> Box<dyn Grammar>,
}

impl Runner {
    pub const fn new<G: Grammar + Default + 'static>(
        name: &'static str,
        cues: &'static [&'static str],
    ) -> Self {
        Self {
            name,
            aliases: &[],
            home: Stream::Stdout,
            speaks_tap: false,
            cues,
            grammar: || Box::<G>::default(),
        }
    }
}

pub trait Grammar: Send {
    /// Gets each line that fits a cue, some that do not, and all of them while it listens.
    fn read(&mut self, line: &Line, ledger: &mut Ledger);

    /// The output has ended.
    fn end(&mut self, _ledger: &mut Ledger) {}
}

/// A line that is not blank.
pub struct Line<'a> {
    pub whole: &'a str,
    pub indent: usize,
    /// Without the indentation.
    pub text: &'a str,
    /// Counts from 1, and leaves blank lines out.
    pub number: u64,
    /// How many blank lines came right before. None under a task runner that drops them.
    pub blanks_before: Option<u64>,
    /// The number of the latest line that may have come after two or more blank ones.
    pub latest_gap: u64,
}

impl Line<'_> {
    /// Whether only blank lines lie between the line with that number and this one.
    pub fn follows(&self, number: u64) -> bool {
        number > 0 && self.number == number + 1
    }

    pub fn is_after_blank(&self) -> bool {
        self.blanks_before != Some(0)
    }
}
