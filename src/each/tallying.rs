//! What holds for a session as a whole: its counts, the cap on skipped tests, and the baseline.

use super::result::{FileOutcome, Summary};
use crate::error::Error;
use crate::evidence::baseline::{Floor, Measured, Size};
use crate::evidence::too_many_skipped;
use crate::outcome::Check;
use crate::parts::{PartName, Parts};
use crate::spec::Spec;
use crate::verdict::Verdict;

pub struct Tallying {
    floor: Option<Floor>,
    max_skipped: Option<u64>,
    parts: Parts,
    measured: Measured,
}

impl Tallying {
    pub fn new(spec: &Spec) -> Result<Tallying, Error> {
        Ok(Tallying {
            floor: Floor::load(spec.baseline.as_ref(), spec.directory())?,
            max_skipped: spec.evidence.iter().filter_map(|evidence| evidence.test_rule()?.max_skipped).min(),
            parts: Parts::default(),
            measured: Measured::default(),
        })
    }

    pub fn add(&mut self, file: &str, verdict: &Verdict) {
        let name = PartName { task: String::new(), name: file.replace(std::path::MAIN_SEPARATOR, "/") };
        let tally = verdict.outcome.tests.as_ref().map(|_| verdict.outcome.parts.sum());
        if let Some(executed) = verdict.count.filter(|_| self.floor.is_some()) {
            let size = tally.map_or(Size { executed, skipped: 0 }, Size::from);
            self.measured.add_file(&name, size, tally.is_some());
        }
        self.parts.extend(tally.map(|tally| (name, Some(tally))));
    }

    /// Judges the session, and then commits the baseline.
    pub fn conclude(self, mut summary: Summary) -> Result<Summary, Error> {
        summary.totals.tests = (!self.parts.is_empty()).then(|| self.parts.sum());
        if let Some(most) = self.max_skipped {
            let skipped = self.parts.sum().not_executed();
            let complaint = too_many_skipped(skipped, Some(most), &self.parts);
            summary.checks.push(Check {
                name: format!("at most {most} skipped in all"),
                satisfied: complaint.is_none(),
                detail: complaint.unwrap_or_else(|| format!("{skipped} skipped")),
                weak: false,
            });
        }
        // A session that was stopped early has not shown how many tests there are.
        let is_complete = !summary.totals.files.contains_key(&FileOutcome::NotStarted);
        if let Some(finding) =
            self.floor.as_ref().filter(|_| is_complete).and_then(|it| it.check(&self.measured))
        {
            summary.checks.push(finding.check);
            summary.notes.extend(finding.notes);
        }
        if summary.checks.iter().any(|check| !check.satisfied) {
            summary.notes.push("DID NOT RUN — some evidence is missing for the session as a whole.".into());
        }
        summary.parts = self.parts;
        summary.conclude();
        if let Some(floor) = self.floor {
            summary.notes.extend(floor.commit(&self.measured, summary.ok)?);
        }
        Ok(summary)
    }
}
