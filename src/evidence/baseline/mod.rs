//! Committed counts that a run must keep up with, so that no file or package can quietly stop running.

mod compare;
mod file;

use std::path::{Path, PathBuf};

use self::compare::{Comparison, Resolution, compare};
pub use self::compare::{Measured, Size};
use self::file::Committed;
use super::probe::Finding;
use crate::error::Error;
use crate::spec::{Baseline, Evidence};
use crate::words::{counted, listed};

const LOSSES_IN_CHECK: usize = 3;
const LOSSES_IN_NOTES: usize = 50;

pub struct Floor {
    settings: Baseline,
    file: PathBuf,
    /// `None` when the baseline is off, or there is none yet and it is about to be written.
    committed: Option<Committed>,
}

pub fn validate(baseline: &Baseline, evidence: &[Evidence]) -> Result<(), Error> {
    let counts = evidence.iter().filter(|evidence| matches!(evidence, Evidence::Count { .. })).count();
    if counts != 1 && evidence.iter().all(|evidence| evidence.test_rule().is_none()) {
        return Err(Error::invalid(
            "a baseline needs one number to hold: give test evidence, or exactly one --expect-count",
        ));
    }
    if !(0.0..100.0).contains(&baseline.tolerance_percent) {
        return Err(Error::invalid("the tolerance is a percentage from 0 up to, but not including, 100"));
    }
    Ok(())
}

/// What is looked for.
pub fn name(baseline: &Baseline) -> String {
    format!("the count keeps up with {}", baseline.path.display())
}

impl Floor {
    pub fn load(baseline: Option<&Baseline>, directory: &Path) -> Result<Option<Floor>, Error> {
        let Some(baseline) = baseline else { return Ok(None) };
        let file = directory.join(&baseline.path);
        let committed = if baseline.off { Ok(None) } else { file::read(&file, baseline.update) };
        let committed = committed.map_err(|problem| {
            Error::invalid(format!("the baseline {} {problem}", baseline.path.display()))
        })?;
        Ok(Some(Floor { settings: baseline.clone(), file, committed }))
    }

    /// `None` when the baseline is off or being updated.
    pub fn check(&self, measured: &Measured) -> Option<Finding> {
        let committed = self.committed.as_ref().filter(|_| !self.settings.update)?;
        let (tolerance, total) = (self.settings.tolerance_percent, committed.total());
        let Comparison { losses, renames, resolution } = compare(committed, measured, tolerance);
        let counted_now = measured.total.map_or("no count".into(), |count| count.to_string());
        let mut detail = format!("{counted_now} against a baseline of {total}");
        if tolerance > 0.0 {
            let floor = total * (100.0 - tolerance) / 100.0;
            let needed = if total.fract() == 0.0 { floor.ceil() } else { floor };
            detail += &format!(" (needed {needed}, with {tolerance}% tolerance)");
        }
        let mut notes = Vec::new();
        match (resolution, losses.len()) {
            (Resolution::Total, _) | (_, 0) => {}
            (_, 1..=LOSSES_IN_CHECK) => detail += &format!(" — {}", losses.join("; ")),
            (_, lost) => {
                detail += &format!(" — {} shrank or vanished", counted(lost as u64, "part"));
                notes.extend(loss_lines(&losses));
            }
        }
        if resolution != Resolution::Parts && committed.has_parts() {
            let decider =
                if resolution == Resolution::Total { "the total" } else { "each such task's total" };
            notes.push(format!(
                "The baseline's parts cannot be compared with this run's, as after a change of reporter, so {decider} decided."
            ));
        }
        if !renames.is_empty() {
            notes.push(format!("Taken as renamed, since the count is the same: {}.", listed(&renames)));
        }
        let satisfied = measured.total.is_some() && losses.is_empty();
        if !satisfied {
            notes.push(
                "If that is meant, run once with DIDRUN_BASELINE=update (or --update-baseline) and commit the \
                 baseline. For a filtered run, set DIDRUN_BASELINE=off."
                    .into(),
            );
        } else if measured.total > Some(total) {
            notes.push(
                "The run is above its baseline. To raise it, run once with DIDRUN_BASELINE=update (or --update-baseline)."
                    .into(),
            );
        }
        let mut finding = Finding { notes, ..Finding::new(satisfied, detail) };
        finding.check.name = name(&self.settings);
        Some(finding)
    }

    /// Writes the file if that was asked for and the run `passed`. Returns the notes for the report.
    pub fn commit(&self, measured: &Measured, passed: bool) -> Result<Vec<String>, Error> {
        let shown = self.settings.path.display();
        if self.settings.off {
            return Ok(vec![format!("The baseline {shown} was left out, since DIDRUN_BASELINE is off.")]);
        }
        if !self.settings.update {
            return Ok(Vec::new());
        }
        let Some(count) = measured.total.filter(|_| passed) else {
            return Ok(vec![format!("The baseline {shown} was not updated, since the run did not pass.")]);
        };
        file::write(&self.file, &measured.to_commit())
            .map_err(Error::io(format!("write the baseline {shown}")))?;
        let before = self.committed.as_ref().map(|committed| format!(" It was {}.", committed.total()));
        let mut notes = vec![format!("The baseline {shown} is now {count}.{}", before.unwrap_or_default())];
        let lowered = self.committed.as_ref().map(|committed| compare(committed, measured, 0.0));
        if let Some(lowered) =
            lowered.filter(|it| it.resolution != Resolution::Total && !it.losses.is_empty())
        {
            notes.push("This lowered:".into());
            notes.extend(loss_lines(&lowered.losses));
        }
        Ok(notes)
    }
}

fn loss_lines(losses: &[String]) -> impl Iterator<Item = String> {
    let more = losses.len().checked_sub(LOSSES_IN_NOTES).filter(|more| *more > 0);
    let lines =
        losses.iter().take(LOSSES_IN_NOTES).cloned().chain(more.map(|more| format!("and {more} more")));
    lines.map(|line| format!("  {line}"))
}
