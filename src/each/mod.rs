//! One run a file, several at a time, with an outcome for each.

mod discover;
mod placeholders;
mod queue;
mod result;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use tokio::task::JoinSet;

pub use result::{FileOutcome, FileResult, Session, Stage, Summary, TestTotals};

use crate::blocking::blocking;
use crate::error::Error;
use crate::evidence::baseline::Floor;
use crate::process::{self, Control};
use crate::run;
use crate::spec::{DEFAULT_CAPTURE_BYTES, Input, Spec};
use crate::verdict::Verdict;
use discover::Discovered;
use queue::InOrder;

#[derive(Clone, Default)]
pub struct EachOptions {
    pub globs: Vec<PathBuf>,
    pub exclude: Vec<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    pub fail_fast: bool,
}

pub enum Event {
    /// Another file has finished, perhaps out of turn.
    Progress { finished: usize },
    /// In the files' sorted order.
    File(Box<FileResult>),
}

/// A session under way. Jobs keep their deadlines by themselves, but new ones start only in [`next`](Self::next).
pub struct Each {
    spec: Arc<Spec>,
    control: Control,
    fail_fast: bool,
    files: Vec<Discovered>,
    started: usize,
    running: JoinSet<(usize, Result<Verdict, Error>)>,
    finished: InOrder,
    has_failure: bool,
    floor: Option<Floor>,
    count: f64,
    began: Instant,
    summary: Summary,
}

impl Each {
    /// Checks everything and finds the files. Nothing runs yet.
    pub async fn new(spec: &Spec, options: &EachOptions, control: &Control) -> Result<Each, Error> {
        run::validate(spec)?;
        let began = Instant::now();
        let floor =
            spec.baseline.as_ref().map(|baseline| Floor::load(baseline, spec.directory())).transpose()?;
        let (wanted, directory) = (options.clone(), spec.directory().to_owned());
        let files =
            control.unless_interrupted(blocking(move || discover::files(&wanted, &directory))).await?;
        let spec = Spec {
            baseline: None,
            input: Input::Empty,
            echo: false,
            capture: spec.capture.or(Some(DEFAULT_CAPTURE_BYTES)),
            sole_child: false,
            keep_cases: true,
            ..spec.clone()
        };
        let cores = || std::thread::available_parallelism().ok();
        let jobs = options.jobs.or_else(cores).map_or(1, usize::from);
        if jobs > 1 {
            refuse_shared_reports(&spec, &files)?;
        }
        let program = match placeholders::occur_in(&spec.command[0]) {
            true => None,
            false => process::resolve(&spec).ok(),
        };
        let summary = Summary {
            program: program
                .map_or_else(|| spec.shown_command().remove(0), |path| path.display().to_string()),
            jobs: jobs.min(files.len()).max(1),
            ..Summary::default()
        };
        Ok(Each {
            spec: Arc::new(spec),
            control: control.clone(),
            fail_fast: options.fail_fast,
            files,
            started: 0,
            running: JoinSet::new(),
            finished: InOrder::default(),
            has_failure: false,
            floor,
            count: 0.0,
            began,
            summary,
        })
    }

    /// Of the results so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub async fn next(&mut self) -> Result<Option<Event>, Error> {
        loop {
            self.start_jobs()?;
            if let Some(result) = self.finished.pop().map_err(Error::io("read back a waiting result"))? {
                return Ok(Some(Event::File(Box::new(result))));
            }
            if let Some(joined) = self.running.join_next().await {
                let (index, run) = joined.map_err(|failure| Error::io("run a file")(failure.into()))?;
                self.record(index, run)?;
                return Ok(Some(Event::Progress { finished: self.started - self.running.len() }));
            }
            if self.started == self.files.len() {
                return Ok(None);
            }
            self.started += 1;
            self.record(self.started - 1, Err(Error::Interrupted))?;
        }
    }

    /// Kills what is running, and waits until that is done.
    pub async fn abandon(mut self) {
        self.running.shutdown().await;
    }

    /// Call when [`next`](Self::next) has returned `None`.
    pub fn finish(self) -> Result<Summary, Error> {
        let mut summary = self.summary;
        summary.duration_ms = self.began.elapsed().as_millis() as u64;
        summary.interrupted =
            self.control.interruption().map(|interrupt| process::signal_name(interrupt.signal));
        // A session that was stopped early has not shown how many tests there are.
        let is_complete = !summary.totals.files.contains_key(&FileOutcome::NotStarted);
        summary
            .checks
            .extend(self.floor.iter().filter(|_| is_complete).filter_map(|f| f.check(Some(self.count))));
        summary.conclude();
        if let Some(floor) = self.floor.filter(|_| summary.ok) {
            summary.notes.extend(floor.update(Some(self.count))?);
        }
        Ok(summary)
    }

    fn start_jobs(&mut self) -> Result<(), Error> {
        while self.running.len() < self.summary.jobs
            && !(self.fail_fast && self.has_failure)
            && self.control.interruption().is_none()
            && let Some(Discovered { path, problem }) = self.files.get(self.started)
        {
            let index = self.started;
            self.started += 1;
            if let Some(problem) = problem {
                self.push(
                    index,
                    FileResult::broken(path.display().to_string(), Stage::Discover, problem.clone()),
                )?;
                continue;
            }
            let (spec, control) = (placeholders::fill(&self.spec, path), self.control.clone());
            self.running.spawn(async move { (index, run::run(&spec, &control).await) });
        }
        Ok(())
    }

    fn record(&mut self, index: usize, run: Result<Verdict, Error>) -> Result<(), Error> {
        let file = self.files[index].path.display().to_string();
        let result = match run {
            Err(error @ (Error::Callback | Error::Invalid(_))) => return Err(error),
            Err(error) => FileResult::of_error(file, &error),
            Ok(run) => {
                self.count += run.count.unwrap_or(0.0);
                run.reported.iter().for_each(|reported| self.summary.totals.add_tests(reported.tally));
                FileResult::of_run(file, run)
            }
        };
        self.push(index, result)
    }

    fn push(&mut self, index: usize, result: FileResult) -> Result<(), Error> {
        self.has_failure |= result.outcome != FileOutcome::Passed;
        *self.summary.totals.files.entry(result.outcome).or_default() += 1;
        self.finished.push(index, result).map_err(Error::io("keep a result until its turn"))
    }
}

/// One job's report would count as another's evidence.
fn refuse_shared_reports(spec: &Spec, files: &[Discovered]) -> Result<(), Error> {
    for template in spec.evidence.iter().filter_map(|evidence| evidence.written_path()) {
        let mut writers = HashMap::new();
        for file in files.iter().filter(|file| file.problem.is_none()) {
            let report = placeholders::fill_path(template, &file.path);
            if let Some(other) = writers.insert(report.clone(), &file.path) {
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
