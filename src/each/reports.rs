//! Keeps one job's report from counting as another's evidence.

use std::collections::HashMap;

use super::discover::Discovered;
use super::placeholders;
use crate::error::Error;
use crate::paths::{PathPattern, located};
use crate::spec::{Evidence, Spec};

/// The report paths of the jobs that are running.
#[derive(Default)]
pub struct Claims(HashMap<usize, Vec<PathPattern>>);

impl Claims {
    /// False while another job could write a file that this one would take for its own, or the reverse:
    /// `out/cart*.xml` has to wait for `out/cart-api*.xml`.
    pub fn try_claim(&mut self, job: usize, spec: &Spec) -> bool {
        let paths = spec.evidence.iter().filter_map(Evidence::written_path);
        let wanted: Vec<_> = paths.map(|path| PathPattern::new(path, spec.directory())).collect();
        let is_free =
            !self.0.values().flatten().any(|claimed| wanted.iter().any(|ours| ours.may_overlap(claimed)));
        self.0.extend(is_free.then_some((job, wanted)));
        is_free
    }

    pub fn release(&mut self, job: usize) {
        self.0.remove(&job);
    }
}

/// Jobs with the very same path would also overwrite each other's reports, which is surely a mistake.
pub fn refuse_shared(spec: &Spec, files: &[Discovered]) -> Result<(), Error> {
    for template in spec.evidence.iter().filter_map(Evidence::written_path) {
        let mut writers = HashMap::new();
        for file in files.iter().filter(|file| file.problem.is_none()) {
            let report = placeholders::fill_path(template, &file.path);
            if let Some(other) = writers.insert(located(spec.directory(), &report), &file.path) {
                return Err(Error::invalid(format!(
                    "parallel jobs would share {} ({} and {}): make it differ by file, as in 'reports/{{}}.xml', \
                     or run one job at a time with -j 1",
                    report.display(),
                    other.display(),
                    file.path.display(),
                )));
            }
        }
    }
    Ok(())
}
