//! didrun under an interactive shell, on a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::sync::{Arc, Mutex};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::libc;
use nix::pty::{Winsize, openpty};

use crate::support::{Running, Scratch, eventually, is_alive, state_of};

pub struct Terminal {
    keyboard: File,
    screen: Arc<Mutex<String>>,
    pub scratch: Scratch,
    _shell: Running,
}

fn size(rows: u16, columns: u16) -> Winsize {
    Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }
}

impl Terminal {
    pub fn open() -> Terminal {
        let (scratch, pty) = (Scratch::new(), openpty(&size(30, 100), None).unwrap());
        for end in [&pty.master, &pty.slave] {
            fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC)).unwrap();
        }
        let mut shell = scratch.program("bash");
        shell
            .args(["--norc", "--noediting", "-i"])
            .env("PS1", "ready> ")
            .env("TERM", "xterm")
            .env("HISTFILE", "");
        let end = || pty.slave.try_clone().unwrap();
        shell.stdin(end()).stdout(end()).stderr(end());
        // SAFETY: both calls are async-signal-safe.
        unsafe {
            shell.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY as _, 0);
                Ok(())
            })
        };
        let (keyboard, screen) = (File::from(pty.master), Arc::<Mutex<String>>::default());
        let (mut display, shown) = (keyboard.try_clone().unwrap(), screen.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut buffer) {
                shown.lock().unwrap().push_str(&String::from_utf8_lossy(&buffer[..length]));
            }
        });
        let mut terminal = Terminal { keyboard, screen, scratch, _shell: Running::start(&mut shell) };
        terminal.until("ready> ");
        terminal
    }

    pub fn press(&mut self, keys: &str) -> &mut Terminal {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Types a line, and passes over its echo.
    pub fn enter(&mut self, line: &str) -> &mut Terminal {
        self.press(line).press("\n").until("\n");
        self
    }

    /// What has appeared, up to and including `text`.
    pub fn until(&mut self, text: &str) -> String {
        eventually(text, || self.screen.lock().unwrap().contains(text));
        let mut screen = self.screen.lock().unwrap();
        let end = screen.find(text).unwrap() + text.len();
        screen.drain(..end).collect()
    }

    pub fn output_of(&mut self, line: &str) -> String {
        self.enter(line).until("ready> ")
    }

    pub fn status(&mut self) -> String {
        self.output_of("echo $?").lines().next().unwrap().into()
    }
}

const COUNT_INTERRUPTS: &str = r#"$| = 1; $SIG{INT} = sub { $n++ }; print "waiting\n";
    select undef, undef, undef, 0.01 until $n; select undef, undef, undef, 0.1 for 1..3; print "got $n\n""#;

#[test]
fn one_ctrl_c_is_one_sigint_and_stops_the_script_around_it() {
    let mut terminal = Terminal::open();
    terminal.scratch.write("count.pl", COUNT_INTERRUPTS);
    terminal
        .scratch
        .write("relay.pl", "exec @ARGV unless $pid = fork; $SIG{INT} = sub { kill INT => $pid }; wait");
    let wrappers = ["", "--timeout 10m", "--tty", "-- didrun --expect waiting"];
    let lines = wrappers
        .map(|more| format!("bash -c 'didrun --expect waiting {more} -- perl count.pl; echo went on'"));
    for line in
        lines.iter().map(String::as_str).chain(["perl relay.pl didrun --expect waiting -- perl count.pl"])
    {
        terminal.enter(line).until("waiting");
        let shown = terminal.press("\x03").until("ready> ");
        assert!(shown.contains("got 1") && shown.contains("interrupted by SIGINT"), "{line}: {shown}");
        assert!(!shown.contains("went on") && !shown.contains("passed"), "{line}: {shown}");
    }
}

#[test]
fn a_command_that_exits_0_the_instant_of_ctrl_c_is_no_pass() {
    let mut terminal = Terminal::open();
    for _ in 0..20 {
        terminal.enter(
            r#"didrun --expect up -- perl -e '$|=1; $SIG{INT} = sub { exit }; print "up\n"; 1 while 1'"#,
        );
        terminal.until("up");
        assert!(!terminal.press("\x03").until("ready> ").contains("passed"));
        assert_eq!(terminal.status(), "130");
    }
}

#[test]
fn ctrl_z_stops_both_and_the_clock() {
    let mut terminal = Terminal::open();
    terminal
        .enter("didrun --expect hi --timeout 2 -- sh -c 'echo $$ >pid; echo asking; read word; echo $word'");
    terminal.until("asking");
    assert!(terminal.press("\x1a").until("ready> ").contains("Stopped"));
    eventually("the command's stop", || matches!(state_of(terminal.scratch.pid("pid")), Some('T' | 't')));
    terminal.output_of("sleep 2.2");
    terminal.enter("fg").until("echo $word");
    assert!(terminal.enter("hi").until("ready> ").contains("ran, and passed"));
}

#[test]
fn a_command_can_read_and_set_the_terminal() {
    let mut terminal = Terminal::open();
    for more in ["", "--timeout 10m", "--tty"] {
        let script = "stty -echo; echo asking; read word </dev/tty; stty echo; echo got $word";
        terminal.enter(&format!("didrun --expect 'got secret' {more} -- sh -c '{script}'")).until("asking");
        assert!(terminal.press("secret\n").until("ready> ").contains("ran, and passed"));
    }
}

#[test]
fn a_timeout_leaves_no_process_and_the_terminal_as_it_was() {
    let mut terminal = Terminal::open();
    let before = terminal.output_of("stty -g");
    let script = "stty raw -echo; (sleep 600 & echo $! >pid); echo ran; sleep 600";
    terminal.output_of(&format!("didrun --expect ran --timeout 1 -- sh -c '{script}' | cat; stty -g >after"));
    assert_eq!(terminal.scratch.read("after").trim(), before.lines().next().unwrap());
    assert!(cfg!(not(target_os = "linux")) || !is_alive(terminal.scratch.pid("pid")));
}

#[test]
fn tty_follows_our_size() {
    let mut terminal = Terminal::open();
    let script = "until [ \"$(stty size <&2)\" = \"40 120\" ]; do stty size <&2; sleep 0.05; done";
    terminal.enter(&format!("didrun --tty --expect '30 100' -- sh -c '{script}'")).until("30 100");
    // SAFETY: TIOCSWINSZ reads one winsize.
    unsafe { libc::ioctl(terminal.keyboard.as_raw_fd(), libc::TIOCSWINSZ, &size(40, 120)) };
    assert!(terminal.until("ready> ").contains("ran, and passed"));
}

#[test]
fn tty_keeps_the_order_of_the_streams_on_a_screen_and_starts_no_pager() {
    let mut terminal = Terminal::open();
    let script = "for n in 1 2 3 4; do printf $n; printf $n >&2; done; echo $PAGER";
    let shown = terminal.output_of(&format!("PAGER=less didrun --tty --expect cat -- sh -c '{script}'"));
    assert!(shown.starts_with("11223344cat"), "{shown}");
    assert!(
        terminal.output_of("didrun --tty --expect-stdout a -- sh -c 'echo a >&2'").contains("DID NOT RUN")
    );
}

#[test]
fn the_report_is_coloured_unless_asked_not_to() {
    let mut terminal = Terminal::open();
    assert!(terminal.output_of("didrun --expect a -- echo a").contains("\x1b[32mran, and passed"));
    assert!(!terminal.output_of("NO_COLOR=1 didrun --expect a -- echo a").contains('\x1b'));
    assert!(!terminal.output_of("didrun --expect a -- echo a 2>&1 | cat").contains('\x1b'));
}
