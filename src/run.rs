//! One run: a [`Spec`] in, an [`Outcome`] out.

use std::path::Path;

use crate::blocking::blocking;
use crate::error::Error;
use crate::evidence::baseline::{self, Floor};
use crate::evidence::{self, Facts, Finding, Seen, Snapshot, Watch};
use crate::formats::TestRun;
use crate::outcome::{Check, Outcome, State, Tests};
use crate::process::{self, Control, Ending, Exit, Observer};
use crate::spec::{Evidence, Place, Spec};
use crate::stream::{Capture, Stream};
use crate::verdict::{self, Verdict};

/// Finds every mistake in `spec` that can be found without running it or reading a file.
pub fn validate(spec: &Spec) -> Result<(), Error> {
    watch_for(spec, false).map(drop)
}

pub async fn run(spec: &Spec, control: &Control) -> Result<Verdict, Error> {
    let keep_cases = spec.keep_cases;
    let watch = watch_for(spec, keep_cases)?;
    let floor = spec.baseline.as_ref().map(|baseline| Floor::load(baseline, spec.directory())).transpose()?;
    let ticket = match &spec.host {
        Some(host) => control.unless_interrupted(host.before()).await?,
        None => 0,
    };
    let take =
        |all: &[Evidence], directory: &Path| all.iter().map(|e| evidence::before(e, directory)).collect();
    let snapshots: Vec<_> = control.unless_interrupted(async { Ok(with_files(spec, take).await) }).await?;

    let captures = spec.capture.map(|limit| [Capture::new(limit), Capture::new(limit)]);
    let mut output = Output { watch, captures };
    let ending = process::execute(spec, control, &mut output).await?;

    let (outcome, seen) = (describe(spec, &ending, output.captures), output.watch.finish());
    let (mut outcome, findings) = with_files(spec, move |evidence, directory| {
        let facts = Facts { outcome: &outcome, directory, keep_cases };
        gather(evidence, &snapshots, seen, &facts).map(|findings| (outcome, findings))
    })
    .await?;
    let Findings { of_evidence, of_failure } = findings;
    outcome.checks =
        spec.evidence.iter().zip(&of_evidence).map(|(evidence, found)| found.check(evidence)).collect();
    let mut run = sum_up(spec, outcome, of_evidence);
    run.left_behind = ending.left_behind;
    ask_host(spec, control, ticket, &mut run.outcome).await?;

    let outcome = &mut run.outcome;
    outcome.checks.extend(floor.as_ref().and_then(|floor| floor.check(run.count)));
    outcome.interrupted = control.interruption().map(|interrupt| process::signal_name(interrupt.signal));
    let failure_reported = run.reported.as_ref().is_some_and(TestRun::shows_failure);
    if failure_reported && outcome.code == 0 {
        outcome.notes.push("It exited 0 but reported failures. Does a pipe hide its status?".into());
    }
    let failed = verdict::has_failed(outcome, failure_reported || ending.undelivered.is_some());
    if failed && let Some((seen, evidence)) = of_failure.zip(expected_failure(spec)) {
        let facts = Facts { outcome, directory: spec.directory(), keep_cases };
        let check = evidence::after(&evidence, &Snapshot::default(), seen, &facts)?.check(&evidence);
        outcome.expected_failure = Some(check);
    }
    outcome.state = verdict::state(outcome, failed);
    outcome.ok = outcome.state == State::RanAndPassed;
    if outcome.ok {
        outcome.cause = crate::outcome::Cause::Passed;
    }
    if let Some(floor) = floor.filter(|_| outcome.ok) {
        outcome.notes.extend(floor.update(run.count)?);
    }
    Ok(run)
}

struct Output {
    watch: Watch,
    captures: Option<[Capture; 2]>,
}

impl Observer for Output {
    fn spawned(&mut self) {
        self.watch.warm_up();
    }

    fn output(&mut self, stream: Stream, bytes: &[u8]) {
        self.watch.feed(stream, bytes);
        if let Some(captures) = &mut self.captures {
            captures[stream as usize].push(bytes);
        }
    }
}

fn watch_for(spec: &Spec, keep_cases: bool) -> Result<Watch, Error> {
    if spec.command.is_empty() {
        return Err(Error::invalid("there is no command to run"));
    }
    if spec.evidence.is_empty() {
        return Err(Error::NoEvidence);
    }
    if spec.evidence.iter().all(|evidence| matches!(evidence, Evidence::Rejects { .. })) {
        return Err(Error::invalid(
            "a rejected pattern alone is not evidence, since a command that did nothing avoids it too: \
             give at least one evidence predicate beside it",
        ));
    }
    if spec.timeout.is_some_and(|timeout| timeout.is_zero()) {
        return Err(Error::invalid("the timeout must be more than 0; leave it out to have none"));
    }
    spec.evidence.iter().try_for_each(evidence::validate)?;
    spec.baseline.iter().try_for_each(|settings| baseline::validate(settings, &spec.evidence))?;
    Watch::new(spec.evidence.iter().chain(&expected_failure(spec)), keep_cases)
}

/// It is watched for like evidence, after all the rest.
fn expected_failure(spec: &Spec) -> Option<Evidence> {
    spec.expect_failure.clone().map(|pattern| Evidence::Matches { pattern, place: Place::Output })
}

/// Spares the hop to another thread when no evidence touches a file.
async fn with_files<T: Send + 'static>(
    spec: &Spec,
    work: impl FnOnce(&[Evidence], &Path) -> T + Send + 'static,
) -> T {
    if spec.evidence.iter().all(|evidence| evidence.written_path().is_none()) {
        return work(&spec.evidence, spec.directory());
    }
    let (evidence, directory) = (spec.evidence.clone(), spec.directory().to_owned());
    blocking(move || work(&evidence, &directory)).await
}

fn describe(spec: &Spec, ending: &Ending, captures: Option<[Capture; 2]>) -> Outcome {
    let (code, signal) = match ending.exit {
        Exit::Code(code) => (code, None),
        Exit::Signal(signal) => (verdict::code_for_signal(signal), Some(process::signal_name(signal))),
    };
    let mut notes = Vec::new();
    if ending.left_behind {
        notes.push("A background process still holds the command's output open. It was left running.".into());
    }
    if let Some((stream, error)) = &ending.undelivered {
        notes.push(format!("The run was cut short: its {} could not be passed on ({error}).", stream.name()));
    }
    let truncated = captures.iter().flatten().any(Capture::is_truncated);
    let [stdout, stderr] = captures.map(|both| both.map(Capture::into_text)).unwrap_or_default();
    Outcome {
        command: spec.shown_command(),
        code: if ending.timed_out { verdict::CODE_TIMED_OUT } else { code },
        signal,
        killed: ending.timed_out,
        duration_ms: ending.duration.as_millis() as u64,
        stdout,
        stderr,
        truncated,
        notes,
        ..Outcome::default()
    }
}

struct Findings {
    of_evidence: Vec<Finding>,
    /// Judged only if the command failed.
    of_failure: Option<Seen>,
}

fn gather(
    all: &[Evidence],
    snapshots: &[Snapshot],
    seen: Vec<Seen>,
    facts: &Facts,
) -> Result<Findings, Error> {
    let mut seen = seen.into_iter();
    let of_evidence = (all.iter().zip(snapshots).zip(&mut seen))
        .map(|((evidence, before), seen)| evidence::after(evidence, before, seen, facts))
        .collect::<Result<_, _>>()?;
    Ok(Findings { of_evidence, of_failure: seen.next() })
}

/// Two sources tell of the same tests, so one of them speaks for all: one that saw a failure, if any.
fn sum_up(spec: &Spec, mut outcome: Outcome, findings: Vec<Finding>) -> Verdict {
    let count = findings.iter().find_map(|finding| finding.count);
    let sources = spec.evidence.iter().zip(findings).filter(|(evidence, _)| evidence.counts_tests());
    let results: Vec<_> = sources.map(|(_, finding)| finding.tests).collect();
    let result_missing =
        results.iter().any(|result| result.as_ref().is_none_or(|run| run.cut_short.is_some()));
    let count = count.filter(|_| results.is_empty());
    let reported = (results.into_iter().flatten().rev())
        .max_by_key(|run| (run.shows_failure(), run.tally.executed(), run.cases.len()));
    outcome.tests = reported.as_ref().map(|TestRun { runner, tally, .. }| Tests {
        runner: runner.clone(),
        passed: tally.passed,
        failed: tally.failed,
        skipped: tally.not_executed(),
    });
    let count = reported.as_ref().map(|run| run.tally.executed() as f64).or(count);
    if result_missing {
        outcome.cause = crate::outcome::Cause::NoResult;
    }
    outcome.parts = reported.iter().map(|run| run.parts.clone()).next().unwrap_or_default();
    Verdict { outcome, reported, count, left_behind: false }
}

async fn ask_host(spec: &Spec, control: &Control, ticket: u64, outcome: &mut Outcome) -> Result<(), Error> {
    let Some(host) = &spec.host else { return Ok(()) };
    let answers = control.unless_interrupted(host.check(ticket, outcome)).await?;
    let places =
        spec.evidence.iter().zip(&mut outcome.checks).filter(|(kind, _)| **kind == Evidence::Custom {});
    for ((_, place), answer) in places.zip(answers) {
        *place = if outcome.truncated { unless_truncated(answer) } else { answer };
    }
    Ok(())
}

/// A predicate that read only part of the output cannot vouch for the rest.
pub fn unless_truncated(check: Check) -> Check {
    if !check.satisfied {
        return check;
    }
    let detail =
        "the captured output was truncated, so this cannot be trusted; raise the capture limit".into();
    Check { satisfied: false, detail, ..check }
}
