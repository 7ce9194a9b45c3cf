//! Wrapped, a command's input and output behave as they do bare.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use nix::fcntl::{FcntlArg, OFlag, fcntl};

use crate::support::{DIDRUN, Running, Scratch, eventually, is_alive, run};

#[test]
fn every_byte_passes_through_on_its_own_stream() {
    let scratch = Scratch::new();
    let bytes: Vec<u8> = (0..3_000_000u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let ran =
        scratch.write("bytes", &bytes).run(&["-q", "--expect-stderr", "aside"], "cat bytes; echo aside >&2");
    assert!(ran.exits(0).raw_stdout == bytes);
    assert_eq!(ran.stderr, "aside\n");
}

#[test]
fn a_prompt_appears_at_once_and_stdin_is_inherited() {
    let scratch = Scratch::new();
    let mut command =
        scratch.command(&["--expect", "hello you"], "printf 'name? '; read name; echo hello $name");
    let mut running = Running::start(command.stdin(Stdio::piped()));
    let mut prompt = [0; 6];
    running.stdout().read_exact(&mut prompt).unwrap();
    assert_eq!(&prompt, b"name? ");
    running.child.stdin.take().unwrap().write_all(b"you\n").unwrap();
    running.finish().exits(0);
}

#[test]
fn a_background_process_is_not_waited_for_and_can_write_on() {
    let scratch = Scratch::new();
    let script = "mkfifo go; (read _ <go; echo late && echo $$ >survived) & echo $! >pid; echo 1 passed";
    scratch.run(&["--expect", "passed"], script).exits(0).says("A background process still holds");
    assert!(is_alive(scratch.pid("pid")));
    scratch.write("go", "\n").pid("survived");
}

#[test]
fn a_flooding_background_process_does_not_keep_us() {
    let scratch = Scratch::new();
    scratch
        .sh("didrun --expect y -- sh -c 'yes & echo $! >pid' >/dev/null")
        .exits(0)
        .says("background process");
    nix::sys::signal::kill(scratch.pid("pid"), nix::sys::signal::SIGKILL).unwrap();
}

#[test]
fn a_slow_reader_loses_nothing_even_past_the_timeout() {
    let script = "didrun --expect last --timeout 1 -- sh -c 'head -c 120000 /dev/zero; echo last; sleep 3 &' \
                  | (sleep 2.5; wc -c)";
    Scratch::new().sh(script).prints("120005").says("ran, and passed");
}

#[test]
fn a_stalled_reader_holds_the_command_back() {
    let flags = ["--expect", "y", "--timeout", "0.5"];
    let scratch = Scratch::new();
    let mut running = Running::start(&mut scratch.command(&flags, "yes | head -c 8000000; touch finished"));
    assert_eq!(running.wait().code(), Some(124));
    assert!(!scratch.path("finished").exists());
}

#[test]
fn a_non_blocking_stdout_loses_no_byte() {
    let scratch = Scratch::new();
    let (mut reader, writer) = std::io::pipe().unwrap();
    fcntl(&writer, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).unwrap();
    let running = Running::start(scratch.command(&["--expect", "y"], "yes | head -c 5000000").stdout(writer));
    let mut total = 0;
    while let length @ 1.. = reader.read(&mut [0; 500]).unwrap() {
        total += length;
    }
    assert_eq!(total, 5_000_000);
    running.finish().exits(0);
}

#[test]
fn a_closed_stdout_is_no_pass_and_no_hang() {
    let printers = ["exec yes", "yes; exit 0", "trap \"\" PIPE; while :; do echo y; done 2>&-"];
    for (printer, code) in printers.into_iter().zip([141, 1, 143]) {
        let ran = Scratch::new()
            .sh(&format!("(didrun --expect y -- sh -c '{printer}'; echo exit $? >&2) | head -1"));
        ran.prints("y\n").says("cut short").says(&format!("\nexit {code}\n"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_no_pass() {
    Scratch::new().sh("didrun --expect y -- echo y >/dev/full").exits(1).says("No space left");
    Scratch::new().sh("didrun --json --expect y -- echo y >/dev/full").exits(2).says("No space left");
}

#[test]
#[cfg(target_os = "linux")]
fn arguments_and_paths_need_not_be_utf8() {
    let (scratch, name) = (Scratch::new(), OsStr::from_bytes(b"caf\xe9"));
    let mut command = scratch.program(DIDRUN);
    command.arg("--wrote").arg(name).args(["--", "sh", "-c", r#"printf %s "$0" | tee "$0""#]).arg(name);
    assert_eq!(Running::start(&mut command).finish().exits(0).raw_stdout, name.as_bytes());
}

#[test]
#[cfg(target_os = "linux")]
fn the_command_gets_default_signals_and_only_the_callers_descriptors() {
    let scratch = Scratch::new();
    let ran =
        scratch.sh("trap '' PIPE XFSZ; didrun --expect Sig -- grep -E '^Sig(Ign|Blk)' /proc/self/status");
    assert_eq!(ran.exits(0).stdout, "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
    let descriptors = |wrapper: &str| scratch.sh(&format!("{wrapper} ls /proc/self/fd 7</dev/null")).stdout;
    assert_eq!(descriptors("didrun --expect 7 --"), descriptors(""));
    assert_eq!(
        descriptors("didrun --tty --expect 7 --").split_whitespace().count(),
        descriptors("").lines().count()
    );
}

#[test]
fn an_ignored_sigchld_does_not_lose_the_status() {
    let script = r#"perl -e '$SIG{CHLD} = "IGNORE"; exec @ARGV' didrun --expect a -- sh -c 'echo a; exit 7'"#;
    Scratch::new().sh(script).exits(7);
}

#[test]
fn tty_gives_terminals_and_keeps_the_streams_apart() {
    let flags = ["--tty", "--expect-stdout", "^out$", "--expect-stderr", "^24 80$"];
    let ran = run(&flags, "test -t 1 && echo out; stty size <&2 >&2; head -c 300000 /dev/zero");
    assert_eq!((&ran.exits(0).stdout[..4], ran.raw_stdout.len()), ("out\n", 300_004));
}

#[test]
fn an_interrupt_ends_the_wait_for_a_stalled_reader() {
    let scratch = Scratch::new();
    let script = "echo $$ >pid; head -c 120000 /dev/zero";
    let mut running = Running::start(&mut scratch.command(&["--expect-exit", "0"], script));
    eventually("the command's end", || !is_alive(scratch.pid("pid")));
    running.signal(nix::sys::signal::SIGTERM);
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&running.wait()), Some(15));
}
