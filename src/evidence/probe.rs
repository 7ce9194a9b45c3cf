//! A predicate at work: one object that looks before the run, reads its output, and gives a finding.

use super::snapshot::Snapshot;
use crate::error::Error;
use crate::formats::TestRun;
use crate::outcome::{Cause, Check};
use crate::stream::Stream;
use crate::trace::{Trace, Untraceable};

pub trait Probe: Send {
    /// Before the command starts. It may block on the file system.
    fn start(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// What `start` saw, if the finding depends on how the files were then.
    fn snapshot(&mut self) -> Option<&mut Snapshot> {
        None
    }

    /// Does, while the command is starting up, what the first text would otherwise have to wait for.
    fn warm_up(&self) {}

    fn wants(&self, _: Stream) -> bool {
        false
    }

    /// Whether `feed` or `finish` may now take seconds.
    fn may_stall(&self) -> bool {
        false
    }

    fn feed(&mut self, _: Text) {}

    /// Before `finish`, if the run was to be traced.
    fn traced(&mut self, _: &Result<Trace, Untraceable>) {}

    /// After the command has ended. It may block on the file system.
    fn finish(self: Box<Self>, facts: Facts) -> Result<Finding, Error>;
}

/// Visible text, cut anywhere.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub stream: Stream,
    pub text: &'a str,
    pub is_ascii: bool,
}

/// How the command ended.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub code: i64,
    pub duration_ms: u64,
    /// A timeout or an interrupt ended it.
    pub was_stopped: bool,
    /// For each stream, whether it held more than white space.
    pub has_text: [bool; 2],
}

#[derive(Default)]
pub struct Finding {
    pub check: Check,
    pub count: Option<f64>,
    pub tests: Option<TestRun>,
    /// Why test evidence has no complete and valid result.
    pub gap: Option<Cause>,
    /// Sentences for the report.
    pub notes: Vec<String>,
    /// It stands in for the embedding program's answer.
    pub is_custom: bool,
}

impl Finding {
    pub(super) fn new(satisfied: bool, detail: impl Into<String>) -> Finding {
        Finding {
            check: Check { satisfied, detail: detail.into(), ..Check::default() },
            ..Finding::default()
        }
    }

    pub(super) fn weak_if(mut self, weak: bool) -> Finding {
        self.check.weak |= weak;
        self
    }
}

/// A predicate that needs nothing but the end of the run.
impl<F: FnOnce(Facts) -> Finding + Send> Probe for F {
    fn finish(self: Box<Self>, facts: Facts) -> Result<Finding, Error> {
        Ok(self(facts))
    }
}
