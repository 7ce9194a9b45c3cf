//! A recorded pass, told again in place of a run.

use std::fmt;

use super::clock::{ago, span};
use super::store::{PassDetails, Record, RunSummary};
use crate::evidence;
use crate::outcome::{Cause, Check, Outcome};
use crate::spec::Spec;
use crate::words::{counted, one_line};

pub struct RecordedPass {
    pub record: Record,
    /// Absent for a pass from the shared store, since they may quote output.
    pub details: Option<PassDetails>,
    /// The scope that the key covers, if not the whole repository.
    pub scope: Option<String>,
}

impl RecordedPass {
    pub fn replay(self, spec: &Spec) -> Outcome {
        let RunSummary { state, duration_ms, tests, weak, .. } = self.record.summary;
        let PassDetails { checks, parts } = self.details.unwrap_or_else(|| {
            let baseline = spec.baseline.iter().map(evidence::baseline::name);
            let names = spec.evidence.iter().map(evidence::name).chain(baseline);
            let held = |(name, weak)| Check {
                name,
                satisfied: true,
                detail: "it held in the shared pass".into(),
                weak,
            };
            PassDetails { checks: names.zip(weak).map(held).collect(), ..PassDetails::default() }
        });
        Outcome {
            command: spec.shown_command(),
            state,
            cause: Cause::Passed,
            ok: true,
            duration_ms,
            checks,
            tests,
            parts,
            ..Outcome::default()
        }
    }
}

/// A runner's grammar reads the start of this, up to the count.
impl fmt::Display for RecordedPass {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let RunSummary { duration_ms, tests, count, weak, .. } = &self.record.summary;
        write!(out, "this exact code passed {}", ago(self.record.finished_at_ms))?;
        match (tests, count) {
            (Some(tests), _) => write!(out, ", {}", counted(tests.passed, "test"))?,
            (None, Some(count)) => write!(out, ", count {count}")?,
            (None, None) => {}
        }
        if let Some(scope) = &self.scope {
            write!(out, ", in scope {}", one_line(scope))?;
        }
        if weak.iter().all(|weak| *weak) {
            write!(out, ", on weak evidence")?;
        }
        write!(out, " (saves {})", span(*duration_ms))
    }
}
