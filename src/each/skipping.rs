//! Under `--once`, each file is skipped on its own pass.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::discover::Discovered;
use super::placeholders;
use crate::error::Error;
use crate::once::{Lookup, OnceOptions, OnceOutcome, Reason, Repository};
use crate::parts::{PartName, Tally};
use crate::paths::{slashed, without_dots};
use crate::process::Control;
use crate::spec::{Evidence, Spec};
use crate::verdict::Verdict;

pub struct Skipper {
    repository: Repository,
    options: OnceOptions,
}

/// What `once` has to say of a file.
#[derive(Default)]
pub struct SkipNews {
    pub skipped: bool,
    pub reason: Option<String>,
    pub warning: Option<String>,
}

impl Skipper {
    pub async fn open(
        spec: &Spec,
        files: &[Discovered],
        options: &OnceOptions,
        control: &Control,
    ) -> Result<Skipper, Error> {
        let templates = spec.evidence.iter().filter_map(Evidence::written_path);
        let filled = templates
            .flat_map(|template| files.iter().map(|file| placeholders::fill_path(template, &file.path)));
        let own: BTreeSet<PathBuf> = files.iter().map(|file| without_dots(&file.path)).collect();
        let reports = filled
            .filter(|report| !own.contains(&without_dots(report)))
            .chain(options.report.clone())
            .collect();
        Ok(Skipper { repository: Repository::open(spec, reports, control).await?, options: options.clone() })
    }

    pub async fn run_or_skip<F: Future<Output = Result<Verdict, Error>>>(
        &self,
        spec: &Spec,
        file: &Path,
        run: impl FnOnce(Spec) -> F,
    ) -> Result<(Verdict, SkipNews), Error> {
        let (mut result, doubt) =
            match self.repository.look_up(spec, &self.options, Some(&slashed(file))).await? {
                Lookup::Skip(skip) => (*skip, None),
                Lookup::Run(due) => {
                    let doubt = matches!(due.reason, Reason::CannotSkip(_))
                        .then(|| format!("run without skipping: {}", due.reason));
                    let verdict = run(due.adjust(spec)).await?;
                    (self.repository.record(*due, verdict).await?, doubt)
                }
            };
        restore_counts(&mut result);
        let untraced = result.untraced.take().map(|why| format!("recorded on all files: {why}"));
        let warning = result.warning.take().or(untraced).or(doubt);
        let news =
            SkipNews { skipped: result.skipped, reason: Some(std::mem::take(&mut result.reason)), warning };
        Ok((result.into(), news))
    }
}

/// A pass from a shared store has its totals, and no parts.
fn restore_counts(OnceOutcome { outcome, skipped, .. }: &mut OnceOutcome) {
    if let Some(tests) = outcome.tests.as_ref().filter(|_| *skipped && outcome.parts.is_empty()) {
        let tally = Tally { passed: tests.passed, skipped: tests.skipped, ..Tally::default() };
        outcome.parts.add(PartName::default(), Some(tally));
    }
}
