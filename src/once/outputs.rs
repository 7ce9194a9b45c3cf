//! Finds the files that a job's options name.

use std::path::Path;

use super::Doubt;
use super::job::Job;
use super::tree::NamedFiles;
use crate::paths::{PathPattern, Unreadable};
use crate::spec::Evidence;

pub fn named_files(job: &Job, cwd: &Path) -> Result<NamedFiles, Doubt> {
    let baseline = job.terms.baseline.as_ref().map(|baseline| baseline.path.clone());
    let report = job.report.as_ref().map(|report| report.0.clone().into());
    let mut named = NamedFiles { baseline, report, ..NamedFiles::default() };
    for typed in job.terms.evidence.iter().filter_map(Evidence::written_path) {
        let files = PathPattern::new(typed, cwd)
            .files()
            .map_err(|Unreadable { path, cause }| Doubt::Unreadable { path, cause })?;
        if files == [typed] { named.outputs.extend(files) } else { named.covered.extend(files) }
    }
    Ok(named)
}
