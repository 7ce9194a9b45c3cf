//! The shape of the command line, and the answers that come before anything runs.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::PathBuf;

use bstr::ByteSlice;
use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, Command, CommandFactory, FromArgMatches, Parser};

use super::brief_help::brief_help;
use super::each::EachFlags;
use super::flags::RunFlags;
use super::history::HistoryFlags;
use super::once::OnceFlags;
use crate::error::Error;
use crate::verdict::EXIT_NO_VERDICT;
use crate::words::{one_line, printable};

const EXIT_CODES: &str = "\
Exit codes:
  0  ran, and passed
  2  no verdict: bad arguments, or the command could not be started
  3  did not run: some evidence is missing, whatever the command returned
  4  ran and failed, but not as --expect-failure says
  Any other: ran and failed, with the command's own code, or 1 in place
  of 2, 3 or 4, or 124 if it timed out.

Examples:
  didrun --tests -- npm test
  didrun --expect-count '(\\d+) files checked' --min 20 -- ./lint.sh
  didrun --wrote dist/app.js --timeout 5m -- npm run build";

const STORES: &str = "\
Environment:
  DIDRUN_BACKEND           Share results: a directory, s3:// or https://.
                           Set to nothing, it turns skipping off.
  DIDRUN_BACKEND_READONLY  Look results up there, but write none.
  DIDRUN_TOKEN             The bearer token for an https:// store.";

/// Run a command, and say whether it ran, whether it failed, and whether that was the right failure
#[derive(Parser)]
#[command(
    name = "didrun",
    bin_name = "didrun",
    version,
    override_usage = "didrun EVIDENCE... [OPTIONS] -- COMMAND...\n       didrun SUBCOMMAND ...",
    after_help = EXIT_CODES,
    args_conflicts_with_subcommands = true,
    args_override_self = true,
    subcommand_help_heading = "Subcommands",
    max_term_width = 110
)]
pub struct Cli {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub run: RunFlags,
}

// Their flags are built only when one of them is used.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Subcommand {
    /// Run the command once for each file, and give each an outcome
    Each(EachFlags),
    /// Run a check, unless this exact code has passed it before
    #[command(override_usage = "didrun once [NAME] EVIDENCE... [OPTIONS] -- COMMAND...", after_help = STORES)]
    Once(OnceFlags),
    /// Say whether `once` would skip a check, and what has changed since it passed
    #[command(
        override_usage = "didrun why [NAME]\n       didrun why [NAME] EVIDENCE... [OPTIONS] -- COMMAND..."
    )]
    Why(OnceFlags),
    /// List the results of `once`, its flaky checks and the time it saved
    History(HistoryFlags),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, as roff
    Man,
}

pub struct Invocation {
    pub cli: Cli,
    /// Everything after the first `--`.
    pub command: Vec<OsString>,
}

/// An answer that needs nothing to be run.
pub enum Early {
    /// Help, or the version.
    Answer(String),
    Refusal(String),
}

/// clap never sees the command, so no flag can take `--` as its value, and no `-h` after it is ours.
pub fn parse(mut arguments: Vec<OsString>) -> Result<Invocation, Early> {
    if arguments.is_empty() {
        return Err(Early::Refusal(brief_help(Cli::command(), None)));
    }
    let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    let command = arguments.drain(end..).skip(1).collect();
    let mut grammar = Cli::command();
    let line = [OsStr::new("didrun")].into_iter().chain(arguments.iter().map(OsString::as_os_str));
    let matches = grammar.try_get_matches_from_mut(line).map_err(|error| match error.kind() {
        ErrorKind::DisplayHelp if arguments.iter().any(|argument| argument == "-h") => {
            Early::Answer(brief_help(Cli::command(), arguments.first()))
        }
        _ => reword(error),
    })?;
    refuse_swallowed_flags(&grammar, &matches, &arguments)?;
    let cli = Cli::from_arg_matches(&matches).map_err(reword)?;
    Ok(Invocation { cli, command })
}

/// A value may start with dashes. But in `--reject $UNSET --tests` it is a check that would silently vanish.
fn refuse_swallowed_flags(
    grammar: &Command,
    matches: &ArgMatches,
    arguments: &[OsString],
) -> Result<(), Error> {
    let grammar = matches.subcommand_name().and_then(|name| grammar.find_subcommand(name)).unwrap_or(grammar);
    let flag = |argument: &OsString| {
        let name = argument.to_str()?.strip_prefix("--")?.split('=').next();
        grammar.get_arguments().find(|flag| flag.get_long() == name && name != Some("help"))
    };
    for pair in arguments.windows(2).filter(|pair| !pair[0].as_encoded_bytes().contains(&b'=')) {
        if flag(&pair[0]).is_some_and(|first| first.get_action().takes_values()) && flag(&pair[1]).is_some() {
            let (first, second) = (pair[0].display(), pair[1].display());
            return Err(Error::invalid(format!(
                "{first} needs a value, but {second} follows it. Is a variable unset? If that is meant, write {first}={second}"
            )));
        }
    }
    Ok(())
}

/// The value of `--report-junit`, which is needed even if the rest of the line makes no sense.
pub fn report_path(arguments: &[OsString]) -> Option<PathBuf> {
    let ours = arguments.split(|argument| argument == "--").next()?;
    ours.iter().enumerate().rev().find_map(|(at, argument)| {
        match argument.as_encoded_bytes().strip_prefix(b"--report-junit")? {
            [] => ours.get(at + 1).map(PathBuf::from),
            [b'=', path @ ..] => Some(path.to_path_lossy().into_owned()),
            _ => None,
        }
    })
}

fn reword(error: clap::Error) -> Early {
    if !error.use_stderr() {
        return Early::Answer(error.to_string());
    }
    let about = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (argument, value) = (about(ContextKind::InvalidArg), about(ContextKind::InvalidValue));
    let flag = argument.split(' ').next().unwrap_or_default();
    let message = match error.kind() {
        ErrorKind::UnknownArgument if flag.starts_with('-') => match about(ContextKind::SuggestedArg) {
            similar if similar.is_empty() => format!("unknown option {flag}"),
            similar => format!("unknown option {flag}; did you mean {similar}?"),
        },
        ErrorKind::InvalidValue if value.is_empty() => format!("{flag} needs a value"),
        ErrorKind::ArgumentConflict if error.get(ContextKind::InvalidSubcommand).is_some() => format!(
            "unexpected '{}': put the command after `--`, and a subcommand before any flag",
            about(ContextKind::InvalidSubcommand)
        ),
        ErrorKind::InvalidSubcommand if error.get(ContextKind::SuggestedSubcommand).is_some() => format!(
            "unexpected '{}': put the command after `--`, or did you mean the subcommand {}?",
            about(ContextKind::InvalidSubcommand),
            about(ContextKind::SuggestedSubcommand)
        ),
        ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand => {
            format!(
                "unexpected '{argument}{}': put the command after `--`",
                about(ContextKind::InvalidSubcommand)
            )
        }
        _ => {
            let text = error.to_string();
            one_line(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
        }
    };
    Early::from(Error::Invalid(message))
}

pub fn error_line(error: &Error) -> String {
    let help = match error {
        Error::NoEvidence => {
            "\n        Try --tests, --expect-count REGEX or --wrote PATH. For a linter that prints nothing \
             when all is well, --expect-exit 0,1."
        }
        Error::Untraceable(_) => {
            "\n        --allow-untraced makes --reads a weak check where that cannot be done."
        }
        _ => "",
    };
    format!("didrun: {}{help}\n", printable(&error.to_string()))
}

impl From<Error> for Early {
    fn from(error: Error) -> Early {
        Early::Refusal(error_line(&error))
    }
}

impl Early {
    pub fn exit(self) -> ! {
        match self {
            Early::Answer(text) => {
                let _ = std::io::stdout().write_all(text.as_bytes());
                std::process::exit(0)
            }
            Early::Refusal(text) => drop(std::io::stderr().write_all(text.as_bytes())),
        }
        std::process::exit(EXIT_NO_VERDICT as i32)
    }
}
