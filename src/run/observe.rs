//! Runs the command under its probes, and gathers all that they saw. Nothing is judged or written here.

use std::future::pending;
use std::sync::atomic::Ordering;

use super::watcher::Watcher;
use crate::blocking::blocking;
use crate::error::Error;
use crate::evidence::{Facts, Finding, Probes, Setting, dry_run};
use crate::outcome::{Check, Outcome};
use crate::paths::Listings;
use crate::process::{self, Control, Ending, Exit, READER_PATIENCE, Wiring};
use crate::signal::Signal;
use crate::spec::{Evidence, Host, Spec};
use crate::stream::Capture;
use crate::trace::{Trace, Tracer, Untraceable};
use crate::verdict::{self, Observation};

pub async fn observe(spec: &Spec, control: &Control, listings: &Listings) -> Result<Observation, Error> {
    let setting = Setting {
        directory: spec.directory().to_owned(),
        command: spec.shown_command().join(" "),
        variables: dry_run::variables(spec),
        keep_cases: spec.keep_cases,
        listings: listings.clone(),
        out_of_time: Default::default(),
    };
    let mut probes = Probes::new(&spec.evidence, spec.expect_failure.as_ref(), &setting)?;
    let ticket = match &spec.host {
        Some(host) => control.unless_interrupted(host.before()).await?,
        None => 0,
    };
    let reads_files = spec.evidence.iter().any(Evidence::reads_files);
    let starting = off_thread_if(reads_files, move || probes.start().map(|()| probes));
    let mut watcher = Watcher::new(control.unless_interrupted(starting).await?, spec.capture);

    let tracer = start_tracer(spec)?;

    let watching = async {
        let may_merge_streams = spec.echo && !spec.evidence.iter().any(Evidence::reads_one_stream);
        let attached = tracer.as_ref().and_then(|tracer| tracer.as_ref().ok());
        let ending =
            process::execute(spec, control, Wiring { may_merge_streams, tracer: attached }, &mut watcher)
                .await;
        let ending = ending.map_err(|error| match attached.and_then(Tracer::refusal) {
            Some(refusal) if needs_trace(spec) => refusal.into(),
            _ => error,
        })?;
        let (mut probes, captures) = watcher.finish().await;
        let mut seen = describe(spec, &ending, captures);
        let was_stopped = ending.timed_out || ending.interrupt.is_some();
        let facts = Facts { code: seen.code, duration_ms: seen.duration_ms, was_stopped, ..Facts::default() };
        let (trace, findings) =
            off_thread_if(reads_files || tracer.is_some() || probes.may_stall(), move || {
                let trace = tracer.map(collect).transpose()?;
                trace.iter().for_each(|trace| probes.traced(trace));
                probes.finish(facts).map(|findings| (trace, findings))
            })
            .await?;
        let hindrances = trace.iter().flatten().flat_map(|trace| &trace.hindrances);
        seen.notes.extend(hindrances.map(|what| format!("Tracing may have changed the result: {what}.")));
        let (lost_output, left_behind) = (ending.undelivered.is_some(), ending.left_behind);
        Ok::<_, Error>(Observation { seen, findings, lost_output, left_behind, trace })
    };
    let running_out = async {
        tokio::select! {
            _ = control.interrupted() => {}
            () = control.after(spec.timeout) => {}
        }
        tokio::time::sleep(READER_PATIENCE).await;
        setting.out_of_time.store(true, Ordering::Relaxed);
        pending().await
    };
    let mut observation = tokio::select! {
        biased;
        observation = watching => observation?,
        never = running_out => never,
    };
    if let Some(host) = &spec.host {
        control.unless_interrupted(ask(&**host, ticket, &mut observation)).await?;
    }
    observation.seen.interrupted = control.interruption().map(|interrupt| Signal(interrupt.signal));
    Ok(observation)
}

fn needs_trace(spec: &Spec) -> bool {
    spec.evidence.iter().any(|evidence| matches!(evidence, Evidence::Reads { allow_untraced: false, .. }))
}

/// `None` if nothing asks for a trace.
fn start_tracer(spec: &Spec) -> Result<Option<Result<Tracer, Untraceable>>, Error> {
    let is_wanted =
        spec.trace || spec.evidence.iter().any(|evidence| matches!(evidence, Evidence::Reads { .. }));
    match is_wanted.then(|| Tracer::start(needs_trace(spec))) {
        Some(Err(why)) if needs_trace(spec) => Err(why.into()),
        tracer => Ok(tracer),
    }
}

/// A tracer that was lost on the way is an error, since the command was killed with it.
fn collect(tracer: Result<Tracer, Untraceable>) -> Result<Result<Trace, Untraceable>, Error> {
    match tracer.and_then(|tracer| tracer.refusal().map_or(Ok(tracer), Err)) {
        Ok(tracer) => {
            tracer.finish().map(Ok).map_err(Error::io("get the trace, since the tracer has died or hangs"))
        }
        Err(why) => Ok(Err(why)),
    }
}

/// Spares the hop to another thread where the work is sure to be quick.
async fn off_thread_if<T: Send + 'static>(may_block: bool, work: impl FnOnce() -> T + Send + 'static) -> T {
    if may_block { blocking(work).await } else { work() }
}

fn describe(spec: &Spec, ending: &Ending, captures: Option<[Capture; 2]>) -> Outcome {
    let (code, signal) = match ending.exit {
        Exit::Code(code) => (code, None),
        Exit::Signal(number) => (Signal(number).exit_code(), Some(Signal(number))),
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

/// Puts the answers of the embedding program's predicates in place of their stand-ins.
async fn ask(host: &dyn Host, ticket: u64, observation: &mut Observation) -> Result<(), Error> {
    let Observation { seen, findings, .. } = observation;
    if let Some((_, run)) = verdict::speaker(&findings.of_evidence) {
        (seen.tests, seen.parts) = (Some(verdict::totals(run)), run.parts.clone());
    }
    let answers = host.check(ticket, seen).await?;
    for (Finding { check, .. }, answer) in
        findings.of_evidence.iter_mut().filter(|it| it.is_custom).zip(answers)
    {
        *check = if seen.truncated { unless_truncated(answer) } else { answer };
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
