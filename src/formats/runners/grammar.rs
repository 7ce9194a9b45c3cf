//! What a runner's file provides.

use super::ledger::Ledger;
use super::marks::Marks;
use crate::formats::CaseStatus;
use crate::stream::Stream;

/// The cue for a line of progress marks, whichever runner's.
pub const MARKS_CUE: &str = "\0";
/// The cue for a line that is indented by two spaces and follows a blank one.
pub const TITLE_CUE: &str = "\x01";

pub struct Runner {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// Where it prints its summary unless redirected.
    pub home: Stream,
    /// Whether it has a reporter that prints TAP.
    pub speaks_tap: bool,
    /// A flag with which it prints a pass for each test, but runs none.
    pub dry_run: Option<&'static str>,
    pub cues: Cues,
    /// Makes a grammar, given the cues.
    pub grammar: fn(Cues) -> Box<dyn Grammar>,
}

/// Which lines a grammar is given.
#[derive(Clone, Copy)]
pub enum Cues {
    /// How they begin, after their indentation. A leading `0` stands for any number. After a `*` comes how
    /// they end instead. After a `+` comes a cue that holds only once another has, as for a common tick.
    Listed(&'static [&'static str]),
    /// Those that may fit a row.
    OfRows(&'static [Row]),
}

/// A line's shape, as `scan::numbers` describes it, and what such a line means.
pub type Row = (&'static str, Means);

#[derive(Clone, Copy)]
#[allow(dead_code, reason = "a table needs only some of them")]
pub enum Means {
    /// A run began.
    Banner,
    /// A run began, and the first number is how many tests it has.
    BannerWithPlan,
    /// A part began, named by what the first `*` stands for.
    Part,
    /// A test ended.
    Test(CaseStatus),
    /// A line of marks, one for each test. The row's shape is [`MARKS_CUE`].
    Marks(&'static Marks),
    /// It comes after all that tests print. While a run is open, only a summary after this line is believed.
    Epilogue,
    /// The summary. Each pair is a piece of the line with one `#` in it, which may be absent, and what it counts.
    Summary(&'static [(&'static str, Figure)]),
    /// A further line of the summary, right after the one before.
    MoreSummary(&'static [(&'static str, Figure)]),
    /// The runner reports a failure outside any test.
    Failure,
}

/// What a number in a summary counts. Numbers of one kind are added up.
#[derive(Clone, Copy, PartialEq)]
pub enum Figure {
    /// All tests. Those that no other figure accounts for passed, unless there is a figure for passes.
    Total,
    Passed,
    Failed,
    Skipped,
    Todo,
    /// Failures that are not tests.
    Errors,
    /// Passes that took a retry.
    Retried,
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
            dry_run: None,
            cues: Cues::Listed(cues),
            grammar: |_| Box::<G>::default(),
        }
    }
}

pub trait Grammar: Send {
    /// Gets each line that fits a cue, some that do not, and all of them while it listens.
    fn read(&mut self, line: &Line, ledger: &mut Ledger);

    /// The output has ended.
    fn end(&mut self, _ledger: &mut Ledger) {}
}

/// A line that is not blank, without its label or timestamp.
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
