//! `-h`: one screen of the common flags, cut from the definitions that `--help` shows whole.

use std::ffi::OsString;

use clap::Command;

const FLAGS: &[&str] = &[
    "tests",
    "junit",
    "expect-count",
    "wrote",
    "mentions",
    "reads",
    "min",
    "baseline",
    "timeout",
    "jobs",
    "once",
    "force",
    "trace",
    "html",
];
const SUBCOMMANDS: &[&str] = &["each", "once", "why"];
const EXIT_CODES: &str = "Exit 0: ran and passed. 3: did not run. 2: no verdict. Any other: ran and failed.";

pub fn brief_help(mut root: Command, first_argument: Option<&OsString>) -> String {
    root.build();
    let command = match first_argument.and_then(|name| root.find_subcommand(name)) {
        Some(subcommand) => subcommand.clone().after_help("--help lists every flag."),
        None => root.after_help(format!("{EXIT_CODES}\n--help lists every flag and subcommand.")),
    };
    // `why` takes it only so that it can stand in for `once` in any command line.
    let is_idle = |name: &str| name == "force" && first_argument.is_some_and(|first| first == "why");
    let mut brief = command
        .mut_subcommands(|subcommand| {
            let is_rare = !SUBCOMMANDS.contains(&subcommand.get_name());
            subcommand.hide(is_rare)
        })
        .mut_args(|flag| {
            let is_rare = flag.get_long().is_some_and(|name| !FLAGS.contains(&name) || is_idle(name));
            flag.hide(is_rare).help_heading(None)
        });
    brief.render_help().to_string()
}
