//! The words in which a grammar tells the ledger what it saw.

use crate::formats::Tally;

/// Enough to say that a result was replayed, and to name examples.
const MAX_REPLAYED: usize = 1024;

/// How far a line shows that a run is under way.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Clue {
    /// Not at all. The line matters only to a run that has shown itself in some other way.
    None,
    /// Other programs print such lines too. A run that shows nothing more does not count.
    Faint,
    /// It suggests a run that broke off, which counts if its runner is recognised elsewhere, or none is.
    Likely,
    /// Only this runner prints it. The run now has to finish, and what else is printed until then is an echo.
    Sure,
}

/// Why a summary can be believed.
#[derive(Clone, Copy)]
pub enum Backing {
    /// Only the runner prints it. It ends the open run, but needs none.
    Sure,
    /// It ends a run that began with a banner, and covers this many tests. A test may print such a summary
    /// too, so of several the last that agrees best with the plan and the single results is taken.
    Banner(u64),
    /// It is a whole run by itself, and has nothing to do with an open one.
    Alone,
    /// Any program could have printed it. Its passes count only when no run is sure, and only the last one's.
    Bare,
    /// The same, from a runner that prints one for each binary or report. They are summed.
    BareSeries,
}

/// What a grammar takes back.
#[derive(Clone, Copy)]
pub enum Retraction {
    /// The open run was no run.
    Start,
    /// The latest run went on after its summary.
    Summary,
}

/// What a run came to.
#[derive(Clone, Default)]
pub struct Conclusion {
    pub tally: Tally,
    /// Failures that are not tests: a file that did not load, a broken hook.
    pub errors: u64,
    /// Tests that passed only on a retry.
    pub retried: u64,
    /// Parts that the summary itself counts.
    pub parts: Vec<(String, Option<Tally>)>,
    /// What came out of a cache.
    pub replayed: Vec<String>,
    pub cut_short: Option<String>,
    pub weakness: Option<&'static str>,
    /// The runner to name, where one grammar reads several.
    pub producer: Option<&'static str>,
    /// A runner that this one starts for each test, and that prints on the other stream.
    pub starts: Option<&'static str>,
}

impl From<Tally> for Conclusion {
    fn from(tally: Tally) -> Self {
        Self { tally, ..Self::default() }
    }
}

impl Conclusion {
    /// Of a run that is one part, such as a package or an assembly.
    pub fn of_part(name: &str, tally: Tally) -> Self {
        Self { parts: vec![(name.into(), Some(tally))], ..tally.into() }
    }

    pub fn absorb(&mut self, mut other: Conclusion) {
        self.tally += other.tally;
        self.errors = self.errors.saturating_add(other.errors);
        self.retried = self.retried.saturating_add(other.retried);
        self.parts.append(&mut other.parts);
        self.replayed.append(&mut other.replayed);
        self.replayed.truncate(MAX_REPLAYED);
        self.cut_short = self.cut_short.take().or(other.cut_short);
        self.weakness = self.weakness.or(other.weakness);
        self.starts = self.starts.or(other.starts);
    }

    pub fn shows_failure(&self) -> bool {
        self.tally.failed > 0 || self.errors > 0
    }

    /// The runner called the run a failure, whether or not a test failed.
    pub fn fail(&mut self) {
        self.errors = self.errors.max((self.tally.failed == 0).into());
    }

    /// One of the failures in the summary was of a file or a hook.
    pub fn recount_as_error(&mut self) {
        if self.tally.failed > 0 {
            self.tally.failed -= 1;
            self.errors += 1;
        }
    }
}

/// What a grammar may know of one of its runs.
#[derive(Clone, Copy)]
pub struct RunSoFar {
    pub clue: Clue,
    pub planned: Option<u64>,
    /// From the lines for single tests.
    pub seen: Tally,
    /// From the summary, if there has been one.
    pub reported: Tally,
}
