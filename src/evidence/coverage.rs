//! A coverage report, written by this run, in which something was hit.

use std::path::Path;

use super::snapshot::Changes;
use super::{Finding, wrote};
use crate::formats::coverage;
use crate::words::counted;

pub fn judge(typed: &Path, changes: &Changes, directory: &Path) -> Finding {
    let (mut hit, mut total) = (0u64, 0u64);
    let read = wrote::read_each(typed, changes, directory, |_, file| {
        let report = coverage::read(file)?;
        hit = hit.saturating_add(report.lines_hit);
        total = total.saturating_add(report.lines_total);
        Ok(())
    });
    match read {
        Ok(()) => Finding::new(
            hit > 0,
            format!("{hit} of {} hit{}", counted(total, "line"), wrote::sources(changes)),
        ),
        Err(detail) => Finding::new(false, detail),
    }
}
