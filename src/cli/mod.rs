//! The `didrun` command. Only this module prints its own messages, exits or handles signals.

mod args;
mod brief_help;
mod console;
mod destination;
mod each;
mod flags;
mod history;
mod manual;
mod once;
mod reporters;
mod signals;
mod single;
mod values;

use std::ffi::OsString;

use args::{Cli, Invocation, Subcommand};
use console::Console;
use signals::Signals;

use crate::error::Error;
use crate::process::{Control, SavedTerminal};
use crate::verdict;

/// What every subcommand works with.
struct Context {
    control: Control,
    console: Console,
    terminal: SavedTerminal,
}

/// Runs the command line, without the program's name, and ends the process.
pub fn main(arguments: Vec<OsString>) -> ! {
    let (report, invocation) = (args::report_path(&arguments), args::parse(arguments));
    let is_question = matches!(
        &invocation,
        Err(args::Early::Answer(_))
            | Ok(Invocation { cli: Cli { subcommand: Some(Subcommand::Why(_)), .. }, .. })
    );
    if let Some(Err(error)) =
        report.filter(|_| !is_question).map(|path| reporters::void_earlier_report(&path))
    {
        args::Early::from(error).exit();
    }
    let invocation = invocation.unwrap_or_else(|early| early.exit());
    let code = supervise(invocation).unwrap_or_else(|error| args::Early::from(error).exit());
    std::process::exit(code as i32)
}

fn supervise(invocation: Invocation) -> Result<i64, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    // Dropping it would wait for a write that our reader may never take.
    let runtime = std::mem::ManuallyDrop::new(runtime.map_err(Error::io("start"))?);
    runtime.block_on(async {
        let control = Control::default();
        let context =
            Context { console: Console::new(control.clone()), control, terminal: SavedTerminal::save() };
        let signals = Signals::install().map_err(Error::io("handle signals"))?;
        let work = async {
            let finished = dispatch(invocation, &context).await;
            if let Err(error) = &finished {
                context.terminal.restore(false);
                context.console.stderr(&args::error_line(error)).await;
            }
            finished.unwrap_or(verdict::EXIT_NO_VERDICT)
        };
        let code = signals.steer(&context.control, work).await;
        let interrupt = context.control.interruption();
        Ok(interrupt.map_or(code, |interrupt| signals::end_by(interrupt.signal)))
    })
}

async fn dispatch(Invocation { cli, command }: Invocation, context: &Context) -> Result<i64, Error> {
    match cli.subcommand {
        None => single::main(cli.run, command, context).await,
        Some(Subcommand::Each(flags)) => tokio::select! {
            biased;
            code = each::main(flags, command, context) => code,
            never = context.control.reap_orphans() => never,
        },
        Some(Subcommand::Once(flags)) => once::once(flags, command, context).await,
        Some(Subcommand::Why(flags)) => once::why(flags, command, context).await,
        Some(Subcommand::History(flags)) => history::main(flags, context).await,
        Some(Subcommand::Completions { shell }) => context.console.result(&manual::completions(shell)).await,
        Some(Subcommand::Man) => context.console.result(&manual::page()).await,
    }
}
