//! What the Node and Python APIs do, in terms of JSON values. The bindings only carry those across.

mod options;
pub mod predicate;
mod request;

use std::io::ErrorKind;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use request::Request;
use request::Task;

use crate::each::{Each, EachOptions, Session, SessionEvent};
use crate::error::{Error, Unreadable};
use crate::once::{self, OnceOutcome};
use crate::outcome::{Check, Outcome, State};
use crate::process::{self, Control};
use crate::render::{self, palette::Palette};
use crate::spec::{Evidence, Host, Reply, Spec};
use crate::{run, verdict};

/// The program that called us. It answers `{ "ask": "before" | "check" | "file", ... }`.
pub trait Caller: Send + Sync {
    fn ask(&self, question: Value) -> Reply<'_, Value>;
}

pub async fn call(request: Request, control: &Control, caller: Arc<dyn Caller>) -> Result<Value, Error> {
    let Request { mut spec, task } = request;
    if spec.evidence.contains(&Evidence::Custom {}) {
        spec.host = Some(Arc::new(CustomPredicates(caller.clone())));
    }
    let (spec, task) = (&spec, &task);
    match task {
        Task::Run => boxed(|| run::run(spec, control)).await.map(|verdict| outcome_to_value(verdict.outcome)),
        Task::Once(options) => boxed(|| once::once(spec, options, control, |_| ())).await.map(to_value),
        Task::Each { options, tell } => {
            boxed(|| each(spec, options, control, tell.then_some(&*caller))).await.map(to_value)
        }
    }
}

/// So that a plain run does not pay for the size of the other futures.
/// After a host's fork, every page of stack that is touched costs a fault.
#[inline(never)]
fn boxed<F: Future>(make: impl FnOnce() -> F) -> std::pin::Pin<Box<F>> {
    Box::pin(make())
}

async fn each(
    spec: &Spec,
    options: &EachOptions,
    control: &Control,
    listener: Option<&dyn Caller>,
) -> Result<Session, Error> {
    let mut each = Each::new(spec, options, control).await?;
    let mut files = Vec::new();
    let followed = async {
        while let Some(event) = each.next().await? {
            let SessionEvent::File(file) = event else { continue };
            if let Some(listener) = listener {
                control.unless_interrupted(listener.ask(json!({ "ask": "file", "file": file }))).await?;
            }
            files.push(*file);
        }
        Ok(())
    };
    if let Err(error) = followed.await {
        each.abandon().await;
        return Err(error);
    }
    Ok(Session { summary: each.finish()?, files })
}

struct CustomPredicates(Arc<dyn Caller>);

impl Host for CustomPredicates {
    fn before(&self) -> Reply<'_, u64> {
        Box::pin(async { from_value("a ticket", self.0.ask(json!({ "ask": "before" })).await?) })
    }

    fn check<'a>(&'a self, ticket: u64, outcome: &'a Outcome) -> Reply<'a, Vec<Check>> {
        let mut result = to_value(outcome);
        // They are what is being decided.
        result
            .as_object_mut()
            .into_iter()
            .for_each(|all| all.retain(|key, _| !["state", "cause", "ok", "checks"].contains(&&key[..])));
        let mut question = json!({ "ask": "check", "ticket": ticket });
        question["result"] = result;
        Box::pin(async {
            from_value("what a custom predicate's check() returned", self.0.ask(question).await?)
        })
    }
}

fn to_value(data: impl Serialize) -> Value {
    serde_json::to_value(data).expect("results have only strings for keys")
}

/// Moves the captured text, which can be 128 MiB, instead of copying it.
fn outcome_to_value(mut outcome: Outcome) -> Value {
    let [stdout, stderr] = [&mut outcome.stdout, &mut outcome.stderr].map(std::mem::take);
    let mut value = to_value(outcome);
    (value["stdout"], value["stderr"]) = (stdout.into(), stderr.into());
    value
}

fn from_value<T: DeserializeOwned>(what: &str, value: Value) -> Result<T, Error> {
    serde_json::from_value(value).map_err(|error| Error::invalid(format!("{what} is not valid: {error}")))
}

pub fn parse(json: &str) -> Result<Value, Error> {
    serde_json::from_str(json).map_err(|error| Error::invalid(format!("a value is not valid: {error}")))
}

enum Finished {
    Run(Box<OnceOutcome>),
    Session(Box<Session>),
}

/// Anything that is not plainly a result is refused: it must not come out as exit code 0.
fn finished(json: &str) -> Result<Finished, Error> {
    match parse(json)? {
        value if value["files"].is_array() => from_value("the session", value).map(Finished::Session),
        value if value["state"].is_string() => from_value("the result", value).map(Finished::Run),
        _ => Err(Error::invalid("expected a result of run, each or once")),
    }
}

pub fn exit_code(json: &str) -> Result<i64, Error> {
    Ok(match finished(json)? {
        Finished::Run(result) => verdict::exit_code(&result.outcome),
        Finished::Session(session) => session.summary.exit_code(),
    })
}

pub fn report(json: &str) -> Result<String, Error> {
    Ok(match finished(json)? {
        Finished::Run(result) if result.skipped => render::once::closing_line(&result).unwrap_or_default(),
        Finished::Run(result) => render::text::report(&result.outcome, Palette::PLAIN),
        Finished::Session(session) => render::session::report(&session, Palette::PLAIN),
    })
}

pub fn constants() -> Value {
    json!({
        "DID_NOT_RUN": State::DidNotRun,
        "RAN_AND_PASSED": State::RanAndPassed,
        "RAN_AND_FAILED": State::RanAndFailed,
        "RAN_AND_FAILED_WRONGLY": State::RanAndFailedWrongly,
        "EXIT_DID_NOT_RUN": verdict::EXIT_DID_NOT_RUN,
        "EXIT_WRONG_FAILURE": verdict::EXIT_WRONG_FAILURE,
        "VERSION": env!("CARGO_PKG_VERSION"),
    })
}

/// `{ "value": ... }`, or `{ "error": { kind, message, code } }` for the binding to raise.
pub fn envelope(result: Result<impl Into<Value>, Error>) -> Value {
    let error = match result {
        Ok(value) => return Value::from_iter([("value", value.into())]),
        Err(error) => error,
    };
    let (kind, code) = match &error {
        Error::Invalid(_) | Error::NoFiles(_) | Error::NoEvidence => ("usage", None),
        Error::Spawn { source, .. }
        | Error::Io { source, .. }
        | Error::Unreadable(Unreadable { cause: source, .. }) => ("system", Some(error_code(source))),
        Error::Limit(_) | Error::Untraceable(_) | Error::Interrupted | Error::Callback => ("other", None),
    };
    json!({ "error": { "kind": kind, "message": error.to_string(), "code": code } })
}

fn error_code(error: &std::io::Error) -> String {
    let by_kind = match error.kind() {
        ErrorKind::NotFound => "ENOENT",
        ErrorKind::PermissionDenied => "EACCES",
        ErrorKind::NotADirectory => "ENOTDIR",
        ErrorKind::InvalidInput => "EINVAL",
        _ => "EIO",
    };
    process::error_name(error).unwrap_or_else(|| by_kind.into())
}
