//! One run a file, several at a time, with an outcome for each.

mod discover;
mod placeholders;
mod queue;
mod reports;
mod result;
mod skipping;
mod tallying;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use tokio::task::JoinSet;

pub use result::{FileOutcome, FileResult, Session, Stage, Summary};

use crate::blocking::blocking;
use crate::error::Error;
use crate::once::OnceOptions;
use crate::paths::Listings;
use crate::process::{self, Control};
use crate::run;
use crate::signal::Signal;
use crate::spec::{DEFAULT_CAPTURE_BYTES, Evidence, Input, Spec};
use crate::verdict::{self, Verdict};
use discover::Discovered;
use queue::InOrder;
use reports::Claims;
use skipping::{SkipNews, Skipper};
use tallying::Tallying;

#[derive(Clone, Default)]
pub struct EachOptions {
    pub globs: Vec<PathBuf>,
    pub exclude: Vec<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    pub fail_fast: bool,
    /// Skip each file that has passed.
    pub once: Option<OnceOptions>,
}

pub enum SessionEvent {
    /// Another file has finished, perhaps out of turn.
    Progress { finished: usize },
    /// In the files' sorted order.
    File(Box<FileResult>),
}

type JobResult = Result<(Verdict, SkipNews), Error>;

/// A session under way. Jobs keep their deadlines by themselves, but new ones start only in [`next`](Self::next).
pub struct Each {
    spec: Arc<Spec>,
    control: Control,
    fail_fast: bool,
    files: Vec<Discovered>,
    started: usize,
    running: JoinSet<(usize, JobResult)>,
    finished: InOrder,
    has_failure: bool,
    claims: Claims,
    skipper: Option<Arc<Skipper>>,
    listings: Listings,
    tallying: Tallying,
    began: Instant,
    summary: Summary,
}

impl Each {
    /// Checks everything and finds the files. Nothing runs yet.
    pub async fn new(spec: &Spec, options: &EachOptions, control: &Control) -> Result<Each, Error> {
        run::validate(spec)?;
        let began = Instant::now();
        let tallying = Tallying::new(spec)?;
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
            reports::refuse_shared(&spec, &files)?;
        }
        let program = match placeholders::occur_in(&spec.command[0]) {
            true => None,
            false => process::resolve(&spec).ok(),
        };
        let summary = Summary {
            program: program
                .map_or_else(|| spec.shown_command().remove(0), |path| path.display().to_string()),
            jobs: jobs.min(files.len()).min(process::room_for_commands()).max(1),
            ..Summary::default()
        };
        let skipper = match &options.once {
            Some(once) => Some(Arc::new(Skipper::open(&spec, &files, once, control).await?)),
            None => None,
        };
        Ok(Each {
            skipper,
            spec: Arc::new(spec),
            control: control.clone(),
            fail_fast: options.fail_fast,
            files,
            started: 0,
            running: JoinSet::new(),
            finished: InOrder::default(),
            has_failure: false,
            claims: Claims::default(),
            listings: Listings::remembering(),
            tallying,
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

    pub async fn next(&mut self) -> Result<Option<SessionEvent>, Error> {
        loop {
            self.start_jobs();
            if let Some(result) = self.finished.pop().map_err(Error::io("read back a waiting result"))? {
                return Ok(Some(SessionEvent::File(Box::new(result))));
            }
            if let Some(joined) = self.running.join_next().await {
                let (index, run) = joined.map_err(|failure| Error::io("run a file")(failure.into()))?;
                self.record(index, run)?;
                return Ok(Some(SessionEvent::Progress { finished: self.started - self.running.len() }));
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
        summary.interrupted = self.control.interruption().map(|interrupt| Signal(interrupt.signal));
        self.tallying.conclude(summary)
    }

    fn start_jobs(&mut self) {
        while self.running.len() < self.summary.jobs
            && !(self.fail_fast && self.has_failure)
            && !self.finished.is_full()
            && self.control.interruption().is_none()
            && let Some(Discovered { path, problem }) = self.files.get(self.started)
        {
            let index = self.started;
            if let Some(problem) = problem {
                self.push(
                    index,
                    FileResult::broken(path.display().to_string(), Stage::Discover, problem.clone()),
                );
            } else {
                let spec = placeholders::fill(&self.spec, path);
                if self.summary.jobs > 1 && !self.claims.try_claim(index, &spec) {
                    return;
                }
                let (control, listings) = (self.control.clone(), self.listings.clone());
                let (skipper, path) = (self.skipper.clone(), path.clone());
                let run = |spec: Spec| async move {
                    verdict::judge(run::observe(&spec, &control, &listings).await?, None)
                };
                self.running.spawn(async move {
                    match skipper {
                        Some(skipper) => (index, skipper.run_or_skip(&spec, &path, run).await),
                        None => (index, run(spec).await.map(|verdict| (verdict, SkipNews::default()))),
                    }
                });
            }
            self.started += 1;
        }
    }

    fn record(&mut self, index: usize, verdict: JobResult) -> Result<(), Error> {
        self.claims.release(index);
        let file = self.files[index].path.display().to_string();
        let result = match verdict {
            Err(error @ (Error::Callback | Error::Invalid(_))) => return Err(error),
            Err(error) => FileResult::of_error(file, &error),
            Ok((verdict, SkipNews { skipped, reason, warning })) => {
                self.summary.totals.skipped_files += u64::from(skipped);
                self.tallying.add(&file, &verdict);
                let stdout_is_tap =
                    self.spec.evidence.iter().any(|evidence| matches!(evidence, Evidence::Tap { .. }));
                FileResult { stdout_is_tap, skipped, reason, warning, ..FileResult::of_job(file, verdict) }
            }
        };
        self.push(index, result);
        Ok(())
    }

    fn push(&mut self, index: usize, result: FileResult) {
        self.has_failure |= result.outcome != FileOutcome::Passed;
        *self.summary.totals.files.entry(result.outcome).or_default() += 1;
        self.finished.push(index, result);
    }
}
