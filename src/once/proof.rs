//! A recorded pass, told again in place of a run.

use std::fmt;

use super::clock::{ago, span};
use super::store::{Record, Summary};
use crate::evidence;
use crate::outcome::{Cause, Check, Outcome};
use crate::spec::Spec;
use crate::words::counted;

pub struct Proof {
    pub record: Record,
    /// Absent for a pass from the shared store, since a check's detail may quote output.
    pub checks: Option<Vec<Check>>,
    /// The scope that the key covers, if not the whole repository.
    pub scope: Option<String>,
}

impl Proof {
    pub fn replay(self, spec: &Spec) -> Outcome {
        let Summary { state, duration_ms, tests, weak, .. } = self.record.summary;
        let shared_checks = || {
            let baseline = spec.baseline.iter().map(evidence::baseline::name);
            let names = spec.evidence.iter().map(evidence::name).chain(baseline);
            let held = |(name, weak)| Check {
                name,
                satisfied: true,
                detail: "it held in the shared pass".into(),
                weak,
            };
            names.zip(weak).map(held).collect()
        };
        let checks = self.checks.unwrap_or_else(shared_checks);
        Outcome {
            command: spec.shown_command(),
            state,
            cause: Cause::Passed,
            ok: true,
            duration_ms,
            checks,
            tests,
            ..Outcome::default()
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Summary { duration_ms, tests, count, weak, .. } = &self.record.summary;
        write!(out, "this exact code passed {}", ago(self.record.finished_at_ms))?;
        match (tests, count) {
            (Some(tests), _) => write!(out, ", {}", counted(tests.passed, "test"))?,
            (None, Some(count)) => write!(out, ", count {count}")?,
            (None, None) => {}
        }
        if let Some(scope) = &self.scope {
            write!(out, ", in scope {scope}")?;
        }
        if weak.iter().all(|weak| *weak) {
            write!(out, ", on weak evidence")?;
        }
        write!(out, " (saves {})", span(*duration_ms))
    }
}
