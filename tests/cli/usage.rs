//! What the command line accepts, and how it refuses the rest.

use crate::support::Scratch;

#[test]
fn a_mistake_is_exit_2_before_anything_is_spawned() {
    let mistakes: &[(&[&str], &str)] = &[
        (&[], "at least one"),
        (&["--reject", "x"], "alone is not evidence"),
        (&["--expect", "("], "bad regex /(/: unclosed group"),
        (&["--expect", ""], "Is a variable unset?"),
        (&["--expect", ".*"], "cannot fail"),
        (&["--expect", "a", "--expect-failure", "x?"], "cannot fail"),
        (&["--expect"], "--expect needs a value"),
        (&["--expekt", "a"], "unknown option --expekt; did you mean --expect?"),
        (&["--expect", "a", "stray"], "put the command after `--`"),
        (&["--expect", "a", "--min", "2"], "--min has nothing to apply to"),
        (&["--expect", "a", "--count-by", "sum"], "--count-by has nothing"),
        (&["--expect", "a", "--runner", "jest"], "--runner has nothing"),
        (&["--expect", "a", "--tolerance", "5"], "add --baseline"),
        (&["--tests", "--runner", "nonesuch"], "nonesuch"),
        (&["--tests", "--min", "-1"], "whole number"),
        (&["--tests", "--min", "1", "--min", "9"], "given twice"),
        (&["--expect-count", "a", "--count-by", "mean"], "max, sum, min"),
        (&["--tests", "--timeout", "soon"], "500ms"),
        (&["--tests", "--timeout", "-1"], "500ms"),
        (&["--tests", "--timeout", "nan"], "500ms"),
        (&["--tests", "--timeout", "0"], "more than 0"),
        (&["--expect-exit", "0,x"], "such as 0,1"),
        (&["--wrote", ""], "--wrote needs a value"),
    ];
    let scratch = Scratch::new();
    for (flags, message) in mistakes {
        let ran = scratch.run(flags, "touch spawned");
        assert!(ran.exits(2).says(message).stderr.starts_with("didrun: "), "{}", ran.stderr);
        assert!(!scratch.path("spawned").exists() && ran.stdout.is_empty(), "{flags:?}");
    }
    scratch.didrun(&["--tests", "--"]).exits(2).says("nothing to run");
    scratch.didrun(&[]).exits(2).says("Usage:");
}

#[test]
fn help_is_ours_only_as_a_flag_before_the_command() {
    let scratch = Scratch::new();
    scratch.didrun(&["-h"]).exits(0).prints("--expect-count");
    scratch.didrun(&["--version"]).exits(0).prints(concat!("didrun ", env!("CARGO_PKG_VERSION")));
    scratch.run(&["--expect", "-h"], "echo nothing").exits(3);
    scratch.run(&["--wrote", "--help"], "true").exits(3);
    scratch.didrun(&["--expect", "^-h -- --version$", "--", "echo", "-h", "--", "--version"]).exits(0);
}

#[test]
fn short_help_is_one_screen_and_long_help_has_every_flag() {
    let scratch = Scratch::new();
    for (subcommand, own_flag) in [(&[][..], "--baseline"), (&["each"], "--jobs"), (&["once"], "--trace")] {
        let brief = scratch.didrun(&[subcommand, &["-h"]].concat());
        let text = &brief.exits(0).prints("--tests").prints(own_flag).stdout;
        assert!(text.lines().count() <= 24 && !text.contains("--kill-after"), "{text}");
        scratch.didrun(&[subcommand, &["--help"]].concat()).exits(0).prints(own_flag).prints("--kill-after");
    }
}

#[test]
fn the_longest_durations_do_not_overflow() {
    Scratch::new().run(&["--expect", "a", "--timeout", "1e19", "--kill-after", "1e19"], "echo a").exits(0);
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        scratch.didrun(&["completions", shell]).exits(0).prints("expect-count");
    }
    scratch.sh("didrun completions bash | bash -n").exits(0);
    scratch.didrun(&["man"]).exits(0).prints(".TH didrun 1").prints(r"expect\-count");
}
