//! The flags that a single run, `each` and `once` share, and the [`Spec`] that they make.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::values::{self, ExitCodes};
use crate::error::Error;
use crate::os_text::OsText;
use crate::paths::located;
use crate::render::junit;
use crate::spec::*;

#[derive(Args)]
pub struct RunFlags {
    #[command(flatten)]
    evidence: EvidenceFlags,
    #[command(flatten)]
    pub options: OptionFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Evidence (at least one; all must hold)")]
struct EvidenceFlags {
    /// A known test runner says that it executed at least --min tests
    #[arg(long)]
    tests: bool,
    /// Like --tests, for any runner: sums the groups named passed, failed, skipped and total
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    tests_pattern: Vec<String>,
    /// TAP on stdout shows at least --min tests executed
    #[arg(long)]
    tap: bool,
    /// Like --tap, from files written during the run
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    tap_file: Vec<PathBuf>,
    /// JUnit reports written during the run show at least --min tests
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    junit: Vec<PathBuf>,
    /// An LCOV, Cobertura or Go profile written during the run has a line hit
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    coverage: Vec<PathBuf>,
    /// The number that the first group captures is at least --min
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    expect_count: Vec<String>,
    /// stdout or stderr matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    expect: Vec<String>,
    /// stdout matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    expect_stdout: Vec<String>,
    /// stderr matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    expect_stderr: Vec<String>,
    /// The run wrote this file, or one in this directory or glob
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    wrote: Vec<PathBuf>,
    /// Like --wrote, in every directory that the wildcard matches, as in 'packages/*/dist'
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    wrote_each: Vec<PathBuf>,
    /// The output names every file that matches; !GLOB leaves some out
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    mentions: Vec<OsString>,
    /// The run opened every file that matches; !GLOB leaves some out (Linux)
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    reads: Vec<OsString>,
    /// The command took at least this long (weak)
    #[arg(long, value_name = "MS", allow_hyphen_values = true, value_parser = values::milliseconds)]
    took_at_least: Vec<f64>,
    /// It exited with a code that means a silent tool really ran, such as 0,1 (weak)
    #[arg(long, value_name = "CODES", allow_hyphen_values = true, value_parser = values::exit_codes)]
    expect_exit: Vec<ExitCodes>,

    /// The floor for --expect-count and for test evidence [default: 1]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = values::whole_number, help_heading = TUNING)]
    min: Vec<u64>,
    /// What --expect-count makes of several matches [default: max]
    #[arg(long, value_name = "HOW", value_parser = values::count_by(), help_heading = TUNING)]
    count_by: Option<CountBy>,
    /// More skipped tests than this means that it did not run
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = values::whole_number, help_heading = TUNING)]
    max_skipped: Option<u64>,
    /// The workspace tasks that this glob matches may have no tests
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, help_heading = TUNING)]
    allow_empty: Vec<String>,
    /// Where the command cannot be traced, --reads holds as a weak check
    #[arg(long, help_heading = TUNING)]
    allow_untraced: bool,
    /// The runner that --tests must find
    #[arg(long, value_name = "NAME", help_heading = TUNING)]
    runner: Option<String>,
    /// A match means that it did not run
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = TUNING)]
    reject: Vec<String>,
    /// Every part of the run must keep up with its count in this file
    #[arg(long, value_name = "FILE", allow_hyphen_values = true, help_heading = TUNING)]
    baseline: Option<PathBuf>,
    /// How far below the baseline a count may fall [default: 0%]
    #[arg(long, value_name = "PERCENT", allow_hyphen_values = true, value_parser = values::percent, help_heading = TUNING)]
    tolerance: Option<f64>,
    /// Write the baseline, if the run passes
    #[arg(long, help_heading = TUNING)]
    update_baseline: bool,
}

const TUNING: &str = "Refining the evidence";

#[derive(Args)]
#[command(next_help_heading = "Options")]
pub struct OptionFlags {
    /// A failure must match this, or it is the wrong failure
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    expect_failure: Option<String>,
    /// Stop the command and all that it started: seconds, or 500ms, 10m
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true, value_parser = values::seconds)]
    timeout: Option<Duration>,
    /// The time between asking it to stop and killing it [default: 1s]
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true, value_parser = values::seconds)]
    kill_after: Option<Duration>,
    /// Give the command a pseudo-terminal for its output
    #[arg(long)]
    tty: bool,
    /// Report only a bad verdict, or a baseline that is updated or left out
    #[arg(short, long)]
    pub quiet: bool,
    /// Print only the result, as JSON on stdout, with the command's output inside it
    #[arg(long)]
    pub json: bool,
    /// Also write the result as a JUnit report
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    pub report_junit: Option<PathBuf>,
}

impl OptionFlags {
    /// A baseline that is being changed or left out is never passed over in silence.
    pub fn heed(&mut self, spec: &Spec) {
        self.quiet &= spec.baseline.as_ref().is_none_or(|baseline| !baseline.update && !baseline.off);
    }
}

impl RunFlags {
    /// For the one command that this process runs, in the foreground.
    pub fn spec(&self, command: Vec<OsString>) -> Result<Spec, Error> {
        let options = &self.options;
        if command.is_empty() {
            return Err(Error::invalid("nothing to run: put the command after `--`"));
        }
        // Half of a capture is the stream's tail.
        let for_report = options.report_junit.as_ref().map(|_| 2 * junit::OUTPUT_BYTES);
        let mut spec = Spec {
            expect_failure: options.expect_failure.as_deref().map(PatternSource::from),
            timeout: options.timeout,
            kill_after: options.kill_after.unwrap_or(DEFAULT_KILL_AFTER),
            input: Input::Inherit,
            echo: !options.json,
            capture: options.json.then_some(DEFAULT_CAPTURE_BYTES).or(for_report),
            keep_cases: options.report_junit.is_some(),
            tty: options.tty,
            sole_child: true,
            ..Spec::new(command, self.evidence.list()?)
        };
        let EvidenceFlags { baseline, tolerance, update_baseline, .. } = &self.evidence;
        let here = |path: &Path| located(Path::new("."), path);
        let mut read = spec.evidence.iter().filter_map(Evidence::written_path).chain(baseline.as_deref());
        if let Some(report) =
            options.report_junit.as_deref().filter(|report| read.any(|path| here(path) == here(report)))
        {
            return Err(Error::invalid(format!(
                "--report-junit would overwrite {}, which the evidence reads",
                report.display()
            )));
        }
        spec.set_baseline(baseline.clone(), *tolerance, *update_baseline).map(|()| spec)
    }
}

impl EvidenceFlags {
    fn list(&self) -> Result<Vec<Evidence>, Error> {
        let min = self.min.first().copied().unwrap_or(1);
        let mut list = Vec::new();
        let places = [
            (&self.expect, Place::Output),
            (&self.expect_stdout, Place::Stdout),
            (&self.expect_stderr, Place::Stderr),
        ];
        for (patterns, place) in places {
            list.extend(sources(patterns).map(|pattern| Evidence::Matches { pattern, place }));
        }
        let (place, by) = (Place::Output, self.count_by.unwrap_or_default());
        list.extend(self.wrote.iter().cloned().map(|path| Evidence::Wrote { path }));
        list.extend(self.wrote_each.iter().cloned().map(|path| Evidence::WroteEach { path }));
        list.extend(self.took_at_least.iter().map(|&ms| Evidence::TookAtLeast { ms }));
        list.extend(self.expect_exit.iter().map(|codes| Evidence::Exits { codes: codes.0.clone() }));
        list.extend(sources(&self.expect_count).map(|pattern| Evidence::Count { pattern, place, min, by }));
        let rule = || TestRule { min, max_skipped: self.max_skipped, allow_empty: self.allow_empty.clone() };
        list.extend(self.tests.then(|| Evidence::Tests { runner: self.runner.clone(), rule: rule() }));
        list.extend(
            sources(&self.tests_pattern).map(|pattern| Evidence::TestsPattern { pattern, rule: rule() }),
        );
        list.extend(self.tap.then(|| Evidence::Tap { rule: rule() }));
        list.extend(self.tap_file.iter().cloned().map(|path| Evidence::TapFile { path, rule: rule() }));
        list.extend(self.junit.iter().cloned().map(|path| Evidence::Junit { path, rule: rule() }));
        let globs =
            |given: &[OsString]| (!given.is_empty()).then(|| given.iter().cloned().map(OsText).collect());
        list.extend(globs(&self.mentions).map(|globs| Evidence::Mentions { globs }));
        let allow_untraced = self.allow_untraced;
        list.extend(globs(&self.reads).map(|globs| Evidence::Reads { globs, allow_untraced }));
        list.extend(self.coverage.iter().cloned().map(|path| Evidence::Coverage { path }));
        list.extend(sources(&self.reject).map(|pattern| Evidence::Rejects { pattern, place }));

        let has_count = !self.expect_count.is_empty();
        let has_tests = list.iter().any(|evidence| evidence.test_rule().is_some());
        let problem = if self.min.iter().any(|other| *other != min) {
            "--min is given twice, and one floor serves all the evidence"
        } else if !self.min.is_empty() && !has_count && !has_tests {
            "--min has nothing to apply to: add --expect-count, --tests, --tap or --junit"
        } else if self.count_by.is_some() && !has_count {
            "--count-by has nothing to apply to: add --expect-count"
        } else if self.max_skipped.is_some() && !has_tests {
            "--max-skipped has nothing to apply to: add --tests, --tap or --junit"
        } else if !self.allow_empty.is_empty() && !self.tests {
            "--allow-empty has nothing to apply to: add --tests"
        } else if self.allow_untraced && self.reads.is_empty() {
            "--allow-untraced has nothing to apply to: add --reads"
        } else if self.runner.is_some() && !self.tests {
            "--runner has nothing to apply to: add --tests"
        } else {
            return Ok(list);
        };
        Err(Error::invalid(problem))
    }
}

fn sources(patterns: &[String]) -> impl Iterator<Item = PatternSource> {
    patterns.iter().map(|pattern| pattern.as_str().into())
}
