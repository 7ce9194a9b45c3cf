//! A coverage report, written by this run, in which something was hit.

use std::path::PathBuf;

use super::probe::{Finding, Probe};
use super::setting::Setting;
use super::wrote;
use crate::error::Error;
use crate::formats::coverage;
use crate::words::counted;

pub fn probe(path: PathBuf, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    wrote::probe(path, setting, |aftermath, _| {
        let (mut hit, mut total) = (0u64, 0u64);
        let read = wrote::read_each(&aftermath, |_, file| {
            let report = coverage::read(file)?;
            hit = hit.saturating_add(report.lines_hit);
            total = total.saturating_add(report.lines_total);
            Ok(())
        });
        Ok(match read {
            Ok(()) => Finding::new(
                hit > 0,
                format!("{hit} of {} hit{}", counted(total, "line"), wrote::sources(&aftermath)),
            ),
            Err(detail) => Finding::new(false, detail),
        })
    })
}
