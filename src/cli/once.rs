//! `didrun once` and `didrun why`.

use std::ffi::OsString;

use clap::Args;
use tokio::sync::mpsc;

use super::Context;
use super::flags::RunFlags;
use super::reporters::Reporters;
use super::single::{conclude, or_report};
use crate::error::Error;
use crate::once::{self, OnceOptions};
use crate::render::history::nothing_yet;
use crate::render::once::{closing_line, explanation, running_line};

#[derive(Args)]
pub struct OnceFlags {
    /// The check's name [default: the package.json script's, or else the program's]
    name: Option<String>,
    #[command(flatten)]
    skipping: SkipFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub const SKIPPING: &str = "Skipping";

// `once` and `each --once` share these. As a doc comment, this would replace their descriptions.
#[derive(Args)]
pub struct SkipFlags {
    /// Run even after a pass, and record the new result
    #[arg(long, help_heading = SKIPPING)]
    force: bool,
    /// Depend only on the files that the command touches (Linux)
    #[arg(long, help_heading = SKIPPING)]
    trace: bool,
    /// Cover only the files of this scope in didrun.yaml
    #[arg(long, help_heading = SKIPPING)]
    scope: Option<String>,
    /// Cover the whole repository, although didrun.yaml has scopes
    #[arg(long, help_heading = SKIPPING)]
    all_scopes: bool,
    /// Count this variable's value, even if nothing names it
    #[arg(long, value_name = "VAR", help_heading = SKIPPING)]
    key_env: Vec<String>,
}

impl SkipFlags {
    pub fn options(&self, name: Option<String>, run: &RunFlags) -> OnceOptions {
        OnceOptions {
            name,
            force: self.force,
            trace: self.trace,
            scope: self.scope.clone(),
            all_scopes: self.all_scopes,
            key_env: self.key_env.clone(),
            report: run.options.report_junit.clone(),
        }
    }

    pub fn has_any(&self) -> bool {
        self.force || self.trace || self.scope.is_some() || self.all_scopes || !self.key_env.is_empty()
    }
}

impl OnceFlags {
    fn options(&self) -> OnceOptions {
        self.skipping.options(self.name.clone(), &self.run)
    }

    /// Whether there are flags that mean nothing without a command.
    fn describes_a_check(&self) -> Result<bool, Error> {
        let spec = self.run.spec(vec![OsString::new()])?;
        let has_terms = !spec.evidence.is_empty() || spec.timeout.is_some() || spec.expect_failure.is_some();
        Ok(has_terms || self.skipping.has_any())
    }
}

pub async fn once(mut flags: OnceFlags, command: Vec<OsString>, context: &Context) -> Result<i64, Error> {
    let (spec, options) = (flags.run.spec(command)?, flags.options());
    flags.run.options.heed(&spec);
    let is_talkative = !flags.run.options.quiet && !flags.run.options.json;
    let (sender, mut lines) = mpsc::unbounded_channel::<String>();
    let say = async {
        while let Some(line) = lines.recv().await.filter(|_| is_talkative) {
            context.console.stderr(&line).await;
        }
    };
    let work = once::once(&spec, &options, &context.control, move |due| _ = sender.send(running_line(due)));
    let mut reporters = Reporters::new(options.report.as_deref())?;
    let result = or_report(tokio::join!(work, say).0, &spec, &mut reporters, context).await?;
    if flags.run.options.json {
        context.console.json(&result).await?;
    }

    // A skip's one line stands in for the report.
    flags.run.options.quiet |= result.skipped;
    let closing = closing_line(&result);
    let code = conclude(result.into(), &flags.run.options, reporters, context).await?;
    if let Some(closing) = closing.filter(|_| is_talkative) {
        context.console.stderr(&format!("[didrun] {closing}\n")).await;
    }
    Ok(code)
}

pub async fn why(flags: OnceFlags, command: Vec<OsString>, context: &Context) -> Result<i64, Error> {
    let options = flags.options();
    let is_bare = command.is_empty() && !flags.describes_a_check()?;
    let explanations = match is_bare {
        true => once::why_as_last_run(options.name.as_deref(), &context.control).await?,
        false => vec![once::why(&flags.run.spec(command)?, &options, &context.control).await?],
    };
    if flags.run.options.json {
        return context.console.json(&explanations).await.map(|()| 0);
    }
    let text = match explanations.is_empty() {
        true => nothing_yet(options.name.as_deref()),
        false => explanations.iter().map(explanation).collect(),
    };
    context.console.result(&text).await
}
