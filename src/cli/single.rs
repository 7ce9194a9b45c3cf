//! `didrun EVIDENCE -- COMMAND`.

use std::ffi::OsString;

use super::Context;
use super::flags::{OptionFlags, RunFlags};
use crate::error::Error;
use crate::outcome::Outcome;
use crate::render::text;
use crate::stream::Stream;
use crate::{run, verdict};

pub async fn main(flags: RunFlags, command: Vec<OsString>, context: &Context) -> Result<i64, Error> {
    let outcome = run::run(&flags.spec(command)?, &context.control).await?;
    conclude(&outcome, &outcome, &flags.options, context).await
}

/// Reports a run in every way that was asked for, and returns the exit code. `json` is what `--json` prints.
pub async fn conclude(
    outcome: &Outcome,
    json: &impl serde::Serialize,
    options: &OptionFlags,
    Context { console, .. }: &Context,
) -> Result<i64, Error> {
    if options.json {
        console.json(json).await?;
    } else if !(options.quiet && outcome.ok) {
        let report = format!("\n[didrun] {}\n", text::report(outcome, console.palette(Stream::Stderr)));
        if outcome.killed { console.stderr_in_a_hurry(&report).await } else { console.stderr(&report).await }
    }
    Ok(verdict::exit_code(outcome))
}
