//! `didrun EVIDENCE -- COMMAND`.

use std::ffi::OsString;

use super::Context;
use super::flags::{OptionFlags, RunFlags};
use super::reporters::Reporters;
use crate::each::FileResult;
use crate::error::Error;
use crate::render::text;
use crate::run;
use crate::spec::Spec;
use crate::stream::Stream;
use crate::verdict::{self, Verdict};

pub async fn main(mut flags: RunFlags, command: Vec<OsString>, context: &Context) -> Result<i64, Error> {
    let spec = flags.spec(command)?;
    flags.options.heed(&spec);
    let options = &flags.options;
    let mut reporters = Reporters::new(options.report_junit.as_deref())?;
    let run = run::run(&spec, &context.control).await;
    let run = or_report(run, &spec, &mut reporters, context).await?;
    if options.json {
        context.console.json(&run.outcome).await?;
    }
    conclude(run, options, reporters, context).await
}

/// A command that could not be run is reported to CI too.
pub async fn or_report<T>(
    attempt: Result<T, Error>,
    spec: &Spec,
    reporters: &mut Reporters,
    Context { console, .. }: &Context,
) -> Result<T, Error> {
    reporters.or_report(attempt, &spec.shown_command(), console).await
}

/// Reports a run in every way but JSON, and returns the exit code.
pub async fn conclude(
    run: Verdict,
    options: &OptionFlags,
    mut reporters: Reporters,
    Context { console, terminal, .. }: &Context,
) -> Result<i64, Error> {
    let outcome = &run.outcome;
    terminal.restore(outcome.killed || outcome.signal.is_some() || outcome.interrupted.is_some());
    if outcome.killed {
        console.hurry();
    }
    if !(options.json || (options.quiet && outcome.ok)) {
        console
            .stderr(&format!("\n[didrun] {}\n", text::report(outcome, console.palette(Stream::Stderr))))
            .await;
    }
    let code = verdict::exit_code(outcome);
    if reporters.are_wanted() {
        let (command, words) = (outcome.command.clone(), text::verdict_words(outcome));
        let result = FileResult::of_single_run(command.join(" "), run);
        reporters.add(&result, words, Some(&command), console).await?;
        reporters.finish(&[], console).await?;
    }
    Ok(code)
}
