//! Timeouts and signals. The commands here would run for ten minutes if they were not stopped.

use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::signal::{Signal, killpg};

use crate::support::{Running, Scratch, eventually, is_alive, run};

/// Leaves the process group, with no need for a `setsid` program.
const ESCAPE: &str = r#"perl -MPOSIX -e 'setsid; open F, ">pid"; print F "$$\n"; close F; sleep 600'"#;

/// Away from any terminal that the tests are run in.
fn detached(mut command: Command) -> Running {
    // SAFETY: setsid is async-signal-safe.
    unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
    Running::start(&mut command)
}

fn timed_out(script: &str) -> Scratch {
    let scratch = Scratch::new();
    let flags = ["--json", "--expect", "ran", "--timeout", "1", "--kill-after", "200ms"];
    let result = detached(scratch.command(&flags, &format!("echo ran; {script}"))).finish().exits(124).json();
    assert!(result["killed"] == true && result["code"] == 124 && result["state"] == "ran-and-failed");
    assert!(!is_alive(scratch.pid("pid")), "{script} left a process");
    scratch
}

#[test]
fn a_timeout_stops_the_whole_group() {
    timed_out("sleep 600 & echo $! >pid; sleep 600; true");
}

#[test]
fn a_command_that_traps_term_and_exits_0_is_no_pass() {
    let scratch = timed_out("trap 'echo yes >asked; exit 0' TERM; echo $$ >pid; sleep 600 & wait");
    assert_eq!(scratch.read("asked"), "yes\n");
}

#[test]
fn what_ignores_term_is_killed() {
    timed_out("trap '' TERM; echo $$ >pid; sleep 600");
    timed_out("(trap '' TERM; exec sleep 600 >&- 2>&-) & echo $! >pid; sleep 600");
}

#[test]
fn a_descendant_that_left_the_group_is_stopped_too() {
    timed_out(&format!("{ESCAPE} & sleep 600"));
    #[cfg(target_os = "linux")]
    timed_out(&format!("({ESCAPE} >/dev/null 2>&1 &); sleep 600"));
}

#[test]
fn a_command_that_closed_its_output_still_times_out() {
    timed_out("echo $$ >pid; exec sleep 600 >&- 2>&-");
}

#[test]
fn a_timeout_with_no_evidence_did_not_run() {
    run(&["--expect", "ran", "--timeout", "50ms"], "sleep 600").exits(3).says("(exit 124, killed, ");
}

#[test]
fn the_deadline_holds_in_a_flood() {
    Scratch::new().sh("didrun --expect-count '(1) y' --timeout 0.3 -- yes 1 y >/dev/null").exits(124);
}

#[test]
fn the_deadline_holds_while_our_reader_is_stalled() {
    let scratch = Scratch::new();
    for redirect in ["", "2>&1"] {
        let script =
            format!("exec didrun --expect y --timeout 0.5 -- sh -c 'echo $$ >pid; exec yes' {redirect}");
        let mut running = Running::start(scratch.program("sh").args(["-c", &script]));
        assert_eq!(running.wait().code(), Some(124));
        assert!(!is_alive(scratch.pid("pid")));
    }
}

/// Counts the signal in a grandchild, which takes its time to clean up.
fn counting(name: &str) -> String {
    format!(
        r#"trap : {name}; perl -e '$| = 1; $SIG{{{name}}} = sub {{ $n++ }}; print "ready\n";
           select undef, undef, undef, 0.01 until $n; select undef, undef, undef, 0.1 for 1..3; print "got $n\n"'; exit 0"#
    )
}

#[test]
fn a_signal_reaches_the_tree_once_and_ends_didrun() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT] {
        let scratch = Scratch::new();
        let mut running = detached(scratch.command(&["--expect", "ready"], &counting(&signal.as_str()[3..])));
        running.expect_line("ready");
        killpg(running.pid(), signal).unwrap();
        let ran = running.finish();
        assert_eq!((ran.signal, &ran.stdout[..]), (Some(signal as i32), "got 1\n"));
        ran.says(&format!("interrupted by {signal}")).says("ran, and failed");
    }
}

#[test]
fn a_second_interrupt_kills_at_once() {
    let scratch = Scratch::new();
    let script = "trap 'echo asked' INT; echo $$ >pid; echo ready; while :; do sleep 600 & wait; done";
    let mut running = detached(scratch.command(&["--expect", "ready", "--kill-after", "10m"], script));
    running.expect_line("ready");
    running.signal(Signal::SIGINT);
    running.expect_line("asked");
    running.signal(Signal::SIGINT);
    assert_eq!(running.finish().signal, Some(Signal::SIGINT as i32));
    assert!(!is_alive(scratch.pid("pid")));
}

#[test]
fn a_background_job_that_ignores_the_interrupt_does_not_outlive_it() {
    let scratch = Scratch::new();
    let mut running =
        detached(scratch.command(&["--expect", "ready"], "sleep 600 & echo $! >pid; echo ready; wait"));
    running.expect_line("ready");
    running.signal(Signal::SIGINT);
    assert_eq!(running.finish().signal, Some(Signal::SIGINT as i32));
    assert!(!is_alive(scratch.pid("pid")));
}

#[test]
fn a_signal_ignored_on_entry_stays_ignored() {
    let scratch = Scratch::new();
    scratch
        .sh("nohup didrun --expect alive -- sh -c 'kill -HUP $PPID $$; echo alive'")
        .exits(0)
        .says("passed");
}

#[test]
fn killing_didrun_outright_takes_the_command_along() {
    let scratch = Scratch::new();
    let mut running = detached(
        scratch.command(&["--expect", "a"], "sleep 600 & echo $! >pid; sleep 0.1; echo ready; wait"),
    );
    running.expect_line("ready");
    running.signal(Signal::SIGKILL);
    eventually("the command's end", || !is_alive(scratch.pid("pid")));
}

#[test]
fn nested_in_itself_a_signal_still_arrives_once() {
    let scratch = Scratch::new();
    scratch.write("count.sh", counting("TERM"));
    let mut running =
        detached(scratch.command(&["--expect", "ready"], "exec didrun --expect ready -- sh count.sh"));
    running.expect_line("ready");
    running.signal(Signal::SIGTERM);
    let ran = running.finish();
    assert_eq!((ran.signal, &ran.stdout[..]), (Some(Signal::SIGTERM as i32), "got 1\n"));
}

#[test]
fn nested_in_itself_either_timeout_leaves_nothing() {
    let stubborn = r#"sh -c 'trap "" TERM; echo $$ >pid; echo ran; sleep 600'"#;
    timed_out(&format!("didrun --expect ran --kill-after 10m -- {stubborn}"));
    run(&["--expect", "ran"], &format!("didrun --expect ran --timeout 0.5 -- {stubborn}")).exits(124);
}

#[test]
#[cfg(target_os = "linux")]
fn an_adopted_orphan_is_reaped_as_soon_as_it_ends() {
    run(
        &["--expect", "gone"],
        "pid=$(true & echo $!); while kill -0 $pid; do sleep 0.01; done 2>&-; echo gone",
    )
    .exits(0);
}
