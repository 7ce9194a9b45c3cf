//! The handler writes each signal, with its sender, to a socket that the main task reads.
//!
//! tokio and signal-hook both hide the sender, or chain to the handler before theirs, which under the
//! Node launcher ends the process.

use std::future::poll_fn;
use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::os::unix::net::UnixStream;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc;
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};
use nix::unistd::{getpid, getppid, getsid};

use crate::process::{Control, Interrupt};

const STOPPING: [Signal; 4] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT];
const SUSPENDING: [Signal; 3] = [Signal::SIGTSTP, Signal::SIGTTIN, Signal::SIGTTOU];
/// npm passes on the Ctrl-C that we have had from the terminal too. That is one interrupt, not two.
const RELAY_WINDOW: Duration = Duration::from_millis(500);
/// Stands for the sender of a signal that came from the terminal.
const TERMINAL: i32 = -1;

static OUTBOX: AtomicI32 = AtomicI32::new(-1);
static PENDING: AtomicBool = AtomicBool::new(false);

extern "C" fn on_signal(signal: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    let errno = Errno::last_raw();
    // SAFETY: the kernel passes a valid siginfo, and write is async-signal-safe.
    unsafe {
        let message = [signal, sender_of(&*info)];
        libc::write(OUTBOX.load(Ordering::Relaxed), message.as_ptr().cast(), size_of_val(&message));
    }
    PENDING.store(true, Ordering::Release);
    Errno::set_raw(errno);
}

#[cfg(target_os = "linux")]
fn sender_of(info: &libc::siginfo_t) -> i32 {
    // SAFETY: every signal that a process can send has this field.
    if info.si_code == libc::SI_KERNEL { TERMINAL } else { unsafe { info.si_pid() } }
}

#[cfg(not(target_os = "linux"))]
fn sender_of(info: &libc::siginfo_t) -> i32 {
    if is_typed(info.si_signo, info.si_pid) { TERMINAL } else { info.si_pid }
}

/// On macOS the sender of a key's signal is whoever wrote the key to the terminal: an emulator, sshd or tmux.
/// Those are outside our session, unlike a shell's `kill` or npm passing a signal on. It makes system calls
/// and nothing else.
#[cfg(not(target_os = "linux"))]
fn is_typed(signal: libc::c_int, sender: i32) -> bool {
    use nix::fcntl::{OFlag, open};
    use nix::unistd::{Pid, getpgrp, tcgetpgrp};
    let in_foreground = || {
        let terminal = open(c"/dev/tty", OFlag::O_NONBLOCK | OFlag::O_CLOEXEC, nix::sys::stat::Mode::empty());
        terminal.and_then(tcgetpgrp) == Ok(getpgrp())
    };
    // A sender that has gone already was a `kill`.
    let is_outside = || getsid(Some(Pid::from_raw(sender))).is_ok_and(|theirs| Ok(theirs) != getsid(None));
    [libc::SIGINT, libc::SIGQUIT, libc::SIGTSTP].contains(&signal) && is_outside() && in_foreground()
}

fn set(signal: Signal, handler: SigHandler) -> nix::Result<SigHandler> {
    // SAFETY: the one handler that is ever passed here is async-signal-safe.
    unsafe { sigaction(signal, &SigAction::new(handler, SaFlags::SA_RESTART, SigSet::empty())) }
        .map(|old| old.handler())
}

pub struct Signals {
    inbox: UnixStream,
    /// The same socket, by which a signal wakes the runtime.
    bell: Option<tokio::net::UnixStream>,
    first_stop: Option<(i32, Instant)>,
}

impl Signals {
    pub fn install() -> io::Result<Signals> {
        let (inbox, outbox) = UnixStream::pair()?;
        inbox.set_nonblocking(true)?;
        outbox.set_nonblocking(true)?;
        OUTBOX.store(outbox.into_raw_fd(), Ordering::Relaxed);
        let mut handled = SigSet::empty();
        for signal in STOPPING.into_iter().chain(SUSPENDING).chain([Signal::SIGWINCH]) {
            handled.add(signal);
            if matches!(set(signal, SigHandler::SigAction(on_signal))?, SigHandler::SigIgn) {
                set(signal, SigHandler::SigIgn)?;
            }
        }
        handled.thread_unblock()?;
        // Were it ignored, the command's exit status would be thrown away.
        set(Signal::SIGCHLD, SigHandler::SigDfl)?;
        // A file that has reached its size limit is then an error that can be reported.
        set(Signal::SIGXFSZ, SigHandler::SigIgn)?;
        // So that a didrun above us knows us for one, under the Node launcher too.
        #[cfg(target_os = "linux")]
        let _ = nix::sys::prctl::set_name(c"didrun");
        let bell = Some(tokio::net::UnixStream::from_std(inbox.try_clone()?)?);
        Ok(Signals { inbox, bell, first_stop: None })
    }

    /// Signals are taken before each step of `work`. So when one Ctrl-C reaches both us and the command,
    /// the command's exit is never seen first and taken for a result.
    pub async fn steer<T>(mut self, control: &Control, work: impl Future<Output = T>) -> T {
        let bell = self.bell.take();
        let mut work = pin!(work);
        poll_fn(|context| {
            while let Some(bell) = &bell
                && bell.poll_read_ready(context).is_ready()
            {
                let _ = bell.try_io(tokio::io::Interest::READABLE, || Err::<(), _>(self.take_all(control)));
            }
            if PENDING.swap(false, Ordering::Acquire) {
                self.take_all(control);
            }
            work.as_mut().poll(context)
        })
        .await
    }

    /// Returns the error that ended the reading: that there is nothing more.
    fn take_all(&mut self, control: &Control) -> io::Error {
        let mut message = [[0; 4]; 2];
        let mut suspended = false;
        loop {
            if let Err(error) = self.inbox.read_exact(message.as_flattened_mut()) {
                return error;
            }
            let [number, sender] = message.map(i32::from_ne_bytes);
            // A hang-up goes from the terminal to the session leader alone.
            let reached_group =
                sender == TERMINAL && (number != libc::SIGHUP || getsid(None) != Ok(getpid()));
            let interrupt = Interrupt { signal: number, from_terminal: reached_group, impatient: false };
            match Signal::try_from(number) {
                Ok(signal) if STOPPING.contains(&signal) => self.stop(control, interrupt, sender),
                // The kernel drops the stop signals that are queued behind a SIGCONT, and so do we.
                Ok(signal) if SUSPENDING.contains(&signal) && !suspended => {
                    control.suspend(interrupt, || suffer(signal));
                    suspended = true;
                }
                Ok(Signal::SIGWINCH) => control.resize(),
                _ => {}
            }
        }
    }

    fn stop(&mut self, control: &Control, interrupt: Interrupt, sender: i32) {
        let Some((first_sender, first_at)) = self.first_stop else {
            self.first_stop = Some((sender, Instant::now()));
            return control.interrupt(interrupt);
        };
        let echo_window = match [first_sender, sender] {
            [TERMINAL, TERMINAL] => Duration::ZERO,
            both if first_sender != sender && both.contains(&getppid().as_raw()) => RELAY_WINDOW,
            _ => Interrupt::ECHO_WINDOW,
        };
        if first_at.elapsed() >= echo_window {
            control.kill();
        }
    }
}

/// Lets the signal have its default effect on us, and returns if we live on.
fn suffer(signal: Signal) {
    if let Ok(handler) = set(signal, SigHandler::SigDfl) {
        let _ = raise(signal);
        let _ = set(signal, handler);
    }
}

/// A shell stops its script only if we really die by the signal. Returns an exit code for process 1,
/// which cannot.
pub fn end_by(signal: i32) -> i64 {
    // A core dump of the wrapper would help nobody, and could replace the command's.
    let _ = setrlimit(Resource::RLIMIT_CORE, 0, 0);
    Signal::try_from(signal).into_iter().for_each(suffer);
    crate::signal::Signal(signal).exit_code()
}
