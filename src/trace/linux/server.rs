//! The tracer's process: it answers every stop of the traced tree, until the last of that has ended.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use super::SEND_REPORT;
use super::access_log::{AccessLog, Touch};
use super::calls::{Action, Call, InnerRequest, SocketCall};
use super::peers::{self, Address};
use super::tracee::{Tracee, status_field};

const F_SETSIG: libc::c_int = 10;
const PTRACE_EVENT_STOP: i32 = 128;
const SYSCALL_STOP: i32 = libc::SIGTRAP | 0x80;
const STOP_SIGNALS: [i32; 4] = [libc::SIGSTOP, libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];
/// Calls come in bursts, and waking an idle core for each costs more than the stop itself.
const SPIN: Duration = Duration::from_micros(200);

static HAS_MAIL: AtomicBool = AtomicBool::new(false);

/// The alarm ends a wait that began just after the signal.
extern "C" fn on_mail(_: libc::c_int) {
    HAS_MAIL.store(true, Ordering::Relaxed);
    // SAFETY: alarm is async-signal-safe.
    unsafe { libc::alarm(1) };
}

pub fn serve(socket: UnixStream) -> ! {
    let served = catch_unwind(AssertUnwindSafe(|| Server::new(leave_host(socket)?).run()));
    // SAFETY: the host's exit handlers are not ours to run.
    unsafe { libc::_exit(i32::from(!matches!(served, Ok(Ok(()))))) }
}

/// Keeps nothing of the process that we were forked from: no descriptor, terminal, directory or handler.
fn leave_host(socket: UnixStream) -> io::Result<UnixStream> {
    let mut blocked = SigSet::all();
    blocked.thread_set_mask()?;
    nix::unistd::setsid()?;
    std::env::set_current_dir("/")?;
    nix::sys::prctl::set_name(c"didrun-tracer")?;
    // SAFETY: whatever owns the other descriptors is never used or dropped in this process, and the handler is
    // async-signal-safe. With no SA_RESTART, it ends a wait.
    unsafe {
        Errno::result(libc::dup2(std::mem::ManuallyDrop::new(socket).as_raw_fd(), 0))?;
        libc::close(1);
        let open = fs::read_dir("/proc/self/fd")?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().parse().unwrap_or(0)));
        let open = open.collect::<io::Result<Vec<i32>>>()?;
        open.into_iter().filter(|number| *number > 0).for_each(|number| _ = libc::close(number));
        sigaction(
            Signal::SIGALRM,
            &SigAction::new(SigHandler::Handler(on_mail), SaFlags::empty(), SigSet::empty()),
        )?;
        for (command, value) in
            [(F_SETSIG, libc::SIGALRM), (libc::F_SETOWN, libc::getpid()), (libc::F_SETFL, libc::O_ASYNC)]
        {
            Errno::result(libc::fcntl(0, command, value))?;
        }
        blocked.remove(Signal::SIGALRM);
        blocked.thread_set_mask()?;
        Ok(UnixStream::from_raw_fd(0))
    }
}

struct Server {
    /// `None` once didrun has its report, or has gone.
    client: Option<(UnixStream, AccessLog)>,
    /// The traces of didruns inside the tree, by the inode of the file that each is answered in.
    inner: HashMap<u64, AccessLog>,
    /// The inner traces that a thread belongs to, while there are any.
    memberships: HashMap<Tracee, Vec<u64>>,
    awaiting_result: HashMap<Tracee, SocketCall>,
    has_spare_core: bool,
}

impl Server {
    fn new(socket: UnixStream) -> Server {
        Server {
            client: Some((socket, AccessLog::default())),
            inner: HashMap::new(),
            memberships: HashMap::new(),
            awaiting_result: HashMap::new(),
            has_spare_core: std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1),
        }
    }

    fn run(mut self) -> io::Result<()> {
        loop {
            if HAS_MAIL.swap(false, Ordering::Relaxed) {
                nix::unistd::alarm::cancel();
                self.read_mail(libc::MSG_DONTWAIT);
            }
            match self.wait() {
                Ok((tracee, status)) if libc::WIFSTOPPED(status) => self.stopped(tracee, status),
                Ok((tracee, _)) => {
                    self.memberships.remove(&tracee);
                    self.awaiting_result.remove(&tracee);
                }
                Err(Errno::EINTR) => {}
                Err(Errno::ECHILD) if self.client.is_some() => self.read_mail(0),
                Err(Errno::ECHILD) => return Ok(()),
                Err(errno) => return Err(errno.into()),
            }
        }
    }

    fn wait(&self) -> Result<(Tracee, i32), Errno> {
        let (began, mut status) = (Instant::now(), 0);
        loop {
            let may_sleep = !self.has_spare_core || began.elapsed() > SPIN;
            if may_sleep && HAS_MAIL.load(Ordering::Relaxed) {
                return Err(Errno::EINTR);
            }
            // SAFETY: it only fills in `status`.
            match Errno::result(unsafe {
                libc::waitpid(-1, &mut status, libc::__WALL | if may_sleep { 0 } else { libc::WNOHANG })
            })? {
                0 => std::thread::yield_now(),
                thread => return Ok((Tracee(thread), status)),
            }
        }
    }

    fn read_mail(&mut self, flags: i32) {
        let Some((socket, _)) = &mut self.client else { return };
        let mut request = SEND_REPORT;
        // SAFETY: the buffer is one integer.
        match Errno::result(unsafe {
            libc::recv(socket.as_raw_fd(), (&raw mut request).cast(), size_of::<i32>(), flags)
        }) {
            Err(Errno::EINTR | Errno::EAGAIN) => {}
            Ok(0) | Err(_) => self.client = None,
            Ok(_) if request == SEND_REPORT => {
                // If didrun has gone, nobody needs it.
                let _ = self.client.take().map(|(socket, log)| report(log, socket));
            }
            Ok(_) => {
                let answer = Tracee(request).seize().err().map_or(0, |errno| errno as i32);
                let _ = socket.write_all(&answer.to_ne_bytes());
            }
        }
    }

    fn stopped(&mut self, tracee: Tracee, status: i32) {
        match (status >> 16, libc::WSTOPSIG(status)) {
            (libc::PTRACE_EVENT_SECCOMP, _) => self.entered(tracee),
            (0, SYSCALL_STOP) => {
                let call = self.awaiting_result.remove(&tracee);
                call.and_then(|call| socket_touch(tracee, call)).inspect(|touch| self.note(tracee, touch));
                tracee.resume(0);
            }
            (0, signal) => tracee.resume(signal),
            (PTRACE_EVENT_STOP, signal) if STOP_SIGNALS.contains(&signal) => tracee.leave_stopped(),
            (libc::PTRACE_EVENT_EXEC, _) => {
                let mapped = tracee.mapped_files();
                let touches = mapped.map(|all| {
                    all.into_iter().map(|path| Touch::On(path, Action::Look { follows: true })).collect()
                });
                let touches = touches.unwrap_or_else(|errno| Vec::from_iter(unreadable(tracee, errno)));
                tracee.resume(0);
                touches.iter().for_each(|touch| self.note(tracee, touch));
            }
            (event, _) => {
                if !self.inner.is_empty() {
                    self.inherit(tracee, event);
                }
                tracee.resume(0);
            }
        }
    }

    /// A new thread's first stop may come before or after its parent's stop at the fork.
    fn inherit(&mut self, tracee: Tracee, event: i32) {
        let kin = || {
            ["Tgid", "PPid"]
                .into_iter()
                .filter_map(|field| status_field(tracee.0, field))
                .find(|pid| *pid != tracee.0)
        };
        let pair = if event == PTRACE_EVENT_STOP {
            kin().map(|parent| (Tracee(parent), tracee))
        } else {
            tracee.child().map(|child| (tracee, child))
        };
        if let Some((parent, child)) = pair
            && let Some(inherited) = self.memberships.get(&parent).cloned()
        {
            self.memberships.entry(child).or_insert(inherited);
        }
    }

    fn entered(&mut self, tracee: Tracee) {
        let touch = match tracee.call() {
            Ok(Call::Ask(question, file)) => {
                // The asker finds no answer, and fails.
                let _ = self.answer(tracee, question, file);
                None
            }
            _ if self.client.is_none() && self.inner.is_empty() => None,
            Ok(Call::Socket(call)) => {
                self.awaiting_result.insert(tracee, call);
                return tracee.resume_until_result();
            }
            call => {
                call.and_then(|call| touch(tracee, call)).unwrap_or_else(|errno| unreadable(tracee, errno))
            }
        };
        let (urgent, later) = match touch {
            Some(touch) if !touch.is_urgent() => (None, Some(touch)),
            touch => (touch, None),
        };
        urgent.inspect(|touch| self.note(tracee, touch));
        tracee.resume(0);
        later.inspect(|touch| self.note(tracee, touch));
    }

    fn note(&mut self, tracee: Tracee, touch: &Touch) {
        self.client.iter_mut().for_each(|(_, log)| log.note(tracee, touch));
        for trace in self.memberships.get(&tracee).into_iter().flatten() {
            self.inner.get_mut(trace).into_iter().for_each(|log| log.note(tracee, touch));
        }
    }

    fn answer(&mut self, tracee: Tracee, question: InnerRequest, file: i32) -> io::Result<()> {
        let path = tracee.descriptor(file);
        if !fs::read_link(&path)?.to_string_lossy().starts_with("/memfd:didrun-trace") {
            return Ok(());
        }
        let mut answers = File::options().write(true).open(path)?;
        let trace = answers.metadata()?.ino();
        match question {
            InnerRequest::Begin => {
                self.inner.entry(trace).or_default();
                self.memberships.entry(tracee).or_default().push(trace);
                answers.write_all(b"\n")
            }
            InnerRequest::Report => self.inner.remove(&trace).map_or(Ok(()), |log| report(log, answers)),
        }
    }
}

fn report(log: AccessLog, to: impl Write) -> io::Result<()> {
    let mut to = BufWriter::with_capacity(1 << 16, to);
    serde_json::to_writer(&mut to, &log.finish())?;
    to.flush()
}

fn touch(tracee: Tracee, call: Call) -> Result<Option<Touch>, Errno> {
    let path = |at| tracee.path(at);
    Ok(Some(match call {
        Call::Open(at, flags) => Touch::Open(path(at)?, flags),
        Call::OpenHow(at, how) => {
            let how = tracee.read(how, 3 * size_of::<u64>())?;
            let &[flags, _mode, resolve] = how.as_chunks().0 else { return Err(Errno::EFAULT) };
            match u64::from_ne_bytes(resolve) & libc::RESOLVE_IN_ROOT {
                0 => Touch::Open(path(at)?, u64::from_ne_bytes(flags) as i32),
                _ => Touch::BlindSpot(format!("{} opened a path inside a root of its own", tracee.name())),
            }
        }
        Call::On(at, action) => Touch::On(path(at)?, action),
        Call::Rename { from, to, flags } => Touch::Rename { from: path(from)?, to: path(to)?, flags },
        Call::Link { from, to, follows } => Touch::Link { from: path(from)?, to: path(to)?, follows },
        Call::Debug => Touch::Hindrance(format!(
            "{} tried to trace a process, as a debugger or LeakSanitizer does, and a process can have only one tracer",
            tracee.name()
        )),
        Call::Unseen(what) => Touch::BlindSpot(format!("{} {what}", tracee.name())),
        Call::Socket(_) | Call::Ask(..) | Call::Harmless => return Ok(None),
    }))
}

/// Nothing is missed if the call fails by itself, or if its thread has been killed.
fn unreadable(tracee: Tracee, errno: Errno) -> Option<Touch> {
    let is_harmless = matches!(errno, Errno::EFAULT | Errno::EBADF | Errno::ESRCH);
    (!is_harmless).then(|| {
        Touch::BlindSpot(format!("the calls of {} could not be read ({})", tracee.name(), errno.desc()))
    })
}

fn socket_touch(tracee: Tracee, call: SocketCall) -> Option<Touch> {
    const LONGEST: u64 = size_of::<libc::sockaddr_un>() as u64;
    let address = |at, length: u64| match Address::parse(
        &tracee.read(at, (length as u32 as u64).min(LONGEST) as usize).ok()?,
    )? {
        Address::Path(path) => tracee.absolute(libc::AT_FDCWD, path).ok().map(Address::Path),
        other => Some(other),
    };
    match (call, tracee.result()) {
        (SocketCall::Bind { address: at, length }, Ok(())) => address(at, length).map(Touch::Bound),
        (SocketCall::Name { address: at }, Ok(())) => {
            address(at, LONGEST).filter(|address| matches!(address, Address::Network(_))).map(Touch::Bound)
        }
        (SocketCall::Connect { socket, address: at, length }, result) => match (address(at, length)?, result)
        {
            (Address::Path(path), Err(Errno::ENOENT)) => {
                Some(Touch::On(path, Action::Look { follows: true }))
            }
            (_, Err(Errno::ECONNREFUSED | Errno::ENETUNREACH | Errno::EADDRNOTAVAIL)) => None,
            (Address::Network(_), _) if peers::is_udp(tracee, socket) => None,
            (address, _) => Some(Touch::Connected(address)),
        },
        _ => None,
    }
}
