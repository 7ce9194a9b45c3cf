//! `didrun each`.

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Read, Seek};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::Context;
use super::console::Console;
use super::flags::RunFlags;
use super::once::{SKIPPING, SkipFlags};
use super::reporters::{Reporters, SPOOLED_IN_MEMORY_BYTES};
use crate::each::{Each, EachOptions, FileOutcome, FileResult, SessionEvent, Summary};
use crate::error::Error;
use crate::render::session;
use crate::spec::Spec;
use crate::stream::Stream;

const WHOLE_SESSION: &str = "the session";
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(clap::Args)]
#[command(
    override_usage = "didrun each GLOB... EVIDENCE... [OPTIONS] -- COMMAND...",
    after_help = "In the command and in report paths: {} is the file, {.} the file less its extension, {/} its \
                  name, {//} its directory and {/.} its name less its extension. With none, the file is appended."
)]
pub struct EachFlags {
    /// The files. Wildcards enter neither node_modules nor what git ignores
    #[arg(value_name = "GLOB", required = true)]
    globs: Vec<PathBuf>,
    /// How many to run at a time [default: the number of cores]
    #[arg(short, long, value_name = "N", allow_hyphen_values = true)]
    jobs: Option<NonZeroUsize>,
    /// Leave out the files that this names
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    exclude: Vec<PathBuf>,
    /// Start no more files after one that does not pass
    #[arg(long)]
    fail_fast: bool,
    /// Skip each file that has already passed on this code
    #[arg(long, help_heading = SKIPPING)]
    once: bool,
    #[command(flatten)]
    skipping: SkipFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub async fn main(flags: EachFlags, command: Vec<OsString>, context: &Context) -> Result<i64, Error> {
    let EachFlags { globs, jobs, exclude, fail_fast, once, skipping, mut run } = flags;
    if !once && skipping.has_any() {
        return Err(Error::invalid(
            "--force, --trace, --scope, --all-scopes and --key-env are for skipping: add --once",
        ));
    }
    // A failing file's output is shown whole, whatever the reports need.
    let spec = Spec { capture: None, ..run.spec(command)? };
    run.options.heed(&spec);
    let options = &run.options;
    let mut reporters = Reporters::new(options.report_junit.as_deref())?;
    let wanted =
        EachOptions { globs, exclude, jobs, fail_fast, once: once.then(|| skipping.options(None, &run)) };
    let (console, whole) = (&context.console, &[WHOLE_SESSION.into()]);
    let each = Each::new(&spec, &wanted, &context.control).await;
    let mut each = reporters.or_report(each, whole, console).await?;
    let can_redraw = io::stderr().is_terminal() && anstyle_query::term_supports_color();
    let mut printer = Printer {
        console,
        reporters,
        json: options.json,
        quiet: options.quiet,
        bar: (can_redraw && !options.json && !options.quiet).then(|| session::progress(0, each.file_count())),
        printed: 0,
    };
    let summary = match printer.follow(&mut each).await {
        Ok(()) => each.finish(),
        Err(error) => {
            each.abandon().await;
            Err(error)
        }
    };
    let summary = printer.reporters.or_report(summary, whole, console).await?;
    printer.close(&summary).await?;
    Ok(summary.exit_code())
}

struct Printer<'a> {
    console: &'a Console,
    reporters: Reporters,
    json: bool,
    quiet: bool,
    /// The progress bar, where there is one.
    bar: Option<String>,
    printed: usize,
}

impl Printer<'_> {
    async fn follow(&mut self, each: &mut Each) -> Result<(), Error> {
        if self.json {
            self.console.write(Stream::Stdout, "{\"files\":[").await?;
        } else if !self.quiet {
            let opening = session::opening(each.summary(), each.file_count());
            self.console.write(Stream::Stdout, &format!("[didrun] {opening}")).await?;
        }
        loop {
            if let Some(bar) = &self.bar {
                self.console.stderr(&format!("{ERASE_LINE}{bar}")).await;
            }
            let event = each.next().await;
            if self.bar.is_some() {
                self.console.stderr(ERASE_LINE).await;
            }
            match event? {
                None => return Ok(()),
                Some(SessionEvent::File(result)) => self.file(*result).await?,
                Some(SessionEvent::Progress { finished }) => {
                    self.bar.iter_mut().for_each(|bar| *bar = session::progress(finished, each.file_count()));
                }
            }
        }
    }

    async fn file(&mut self, mut result: FileResult) -> Result<(), Error> {
        let console = self.console;
        let print = |stream| console.write_all(stream, session::file(&result, console.palette(stream)));
        if self.json {
            let separator = if self.printed == 0 { "\n" } else { ",\n" };
            let json = spooled(&result).map_err(Error::io("keep a result in the temporary directory"))?;
            console.copy(Stream::Stdout, separator.as_bytes().chain(json)).await?;
        } else if result.outcome != FileOutcome::Passed {
            let _ = print(Stream::Stderr).await;
        } else if !self.quiet {
            print(Stream::Stdout).await?;
        }
        self.printed += 1;
        // No report holds the output of a pass, and writing one takes memory of its own.
        result.result.iter_mut().filter(|run| run.ok).for_each(|run| run.stdout = String::new());
        self.reporters.add(&result, &result.outcome.to_string(), None, console).await
    }

    async fn close(mut self, summary: &Summary) -> Result<(), Error> {
        let console = self.console;
        // What is wrong with the session as a whole must show in CI even if every file passed.
        let eroded = summary.checks.iter().find(|check| !check.satisfied).map(|check| check.detail.clone());
        if let Some(message) = summary.interrupted.map(|signal| signal.to_string()).or(eroded) {
            let (file, outcome) = (WHOLE_SESSION.into(), summary.outcome);
            let whole = FileResult { file, outcome, message: Some(message), ..FileResult::default() };
            self.reporters.add(&whole, &outcome.to_string(), Some(&[WHOLE_SESSION.into()]), console).await?;
        }
        self.reporters.finish(&session::total_lines(summary), console).await?;
        if self.json {
            // The summary's members go on in the object that `files` began.
            console.write(Stream::Stdout, &format!("\n],{}\n", &compact(summary)?[1..])).await
        } else if self.quiet && summary.ok {
            Ok(())
        } else {
            console.write(Stream::Stdout, &session::totals(summary, console.palette(Stream::Stdout))).await
        }
    }
}

fn compact(value: &impl serde::Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(|error| Error::io("write JSON")(error.into()))
}

/// As JSON, which for a million tests is too much to hold.
fn spooled(result: &FileResult) -> io::Result<impl Read> {
    let mut json = BufWriter::new(tempfile::spooled_tempfile(SPOOLED_IN_MEMORY_BYTES));
    serde_json::to_writer(&mut json, result)?;
    let mut json = json.into_inner()?;
    json.rewind().map(|()| json)
}
