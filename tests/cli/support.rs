//! Runs the binary in a scratch directory, and waits for things to happen.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::Pid;

pub const DIDRUN: &str = env!("CARGO_BIN_EXE_didrun");
const TRACED_DIDRUN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traced/didrun");
/// Only a hang takes this long. The commands that must be stopped would run for much longer.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Scratch {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn executable(&self, name: &str, content: impl AsRef<[u8]>) -> &Scratch {
        // Written by another process: a descriptor of ours could be forked along, making the file busy.
        self.write("staged", content).sh(&format!("cp staged '{name}' && rm staged"));
        std::fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Any program, in this directory, with `didrun` on its PATH and no CI system around it.
    pub fn program(&self, program: &str) -> Command {
        let didrun = if std::env::var_os("DIDRUN_TEST_TRACED").is_some() { TRACED_DIDRUN } else { DIDRUN };
        let directory = PathBuf::from(didrun).parent().unwrap().display().to_string();
        let mut command = Command::new(if program == DIDRUN { didrun } else { program });
        command.env("REAL_DIDRUN", DIDRUN);
        command
            .current_dir(self.0.path())
            .env("PATH", format!("{directory}:{}", std::env::var("PATH").unwrap()));
        for inherited in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "NO_COLOR",
            "DIDRUN_BASELINE",
            "CI",
            "npm_lifecycle_event",
        ] {
            command.env_remove(inherited);
        }
        // SAFETY: signal is async-signal-safe. Under nohup or `&`, the tests inherit these as ignored.
        unsafe {
            command.pre_exec(|| {
                let stopping = [Signal::SIGINT, Signal::SIGQUIT, Signal::SIGHUP];
                Ok(stopping.into_iter().try_for_each(|each| signal(each, SigHandler::SigDfl).map(drop))?)
            })
        };
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, flags: &[&str], script: &str) -> Command {
        let mut command = self.program(DIDRUN);
        command.args(flags).args(["--", "sh", "-c", script]);
        command
    }

    /// `didrun FLAGS -- sh -c SCRIPT`.
    pub fn run(&self, flags: &[&str], script: &str) -> Ran {
        Running::start(&mut self.command(flags, script)).finish()
    }

    pub fn didrun(&self, arguments: &[&str]) -> Ran {
        Running::start(self.program(DIDRUN).args(arguments)).finish()
    }

    pub fn sh(&self, script: &str) -> Ran {
        Running::start(self.program("sh").args(["-c", script])).finish()
    }

    /// Like `sh`, but never as root, who can read every directory. The script may change what it likes.
    pub fn sh_unprivileged(&self, script: &str) -> Ran {
        // The binary may lie under a directory that only root can enter.
        self.sh(&format!("mkdir -p .bin && cp '{DIDRUN}' .bin/")).exits(0);
        let mut shell = self.program("sh");
        if self.sh("id -u").stdout.trim() == "0" {
            self.sh("chown -R 65534:65534 .").exits(0);
            shell.uid(65534).gid(65534);
        }
        let script = format!(
            "PATH=$PWD/.bin:/usr/bin:/bin HOME=$PWD; ({script}); code=$?; chmod -R u+rwx .; exit $code"
        );
        Running::start(shell.args(["-c", &script])).finish()
    }

    /// The pid that a script wrote to this file, once it has.
    pub fn pid(&self, name: &str) -> Pid {
        eventually(name, || self.read(name).ends_with('\n'));
        Pid::from_raw(self.read(name).trim().parse().unwrap())
    }
}

pub fn run(flags: &[&str], script: &str) -> Ran {
    Scratch::new().run(flags, script)
}

pub struct Running {
    pub child: Child,
    stdout: Option<BufReader<ChildStdout>>,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let mut child = command.spawn().unwrap();
        Running { stdout: child.stdout.take().map(BufReader::new), child }
    }

    pub fn expect_line(&mut self, wanted: &str) {
        let mut line = String::new();
        self.stdout.as_mut().unwrap().read_line(&mut line).unwrap();
        assert_eq!(line.trim_end(), wanted);
    }

    pub fn stdout(&mut self) -> &mut impl Read {
        self.stdout.as_mut().unwrap()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id() as i32)
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    /// Waits for the exit without reading any output.
    pub fn wait(&mut self) -> ExitStatus {
        eventually("the exit", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    pub fn finish(mut self) -> Ran {
        fn collect(from: Option<impl Read + Send + 'static>) -> std::thread::JoinHandle<Vec<u8>> {
            std::thread::spawn(|| {
                let mut bytes = Vec::new();
                from.map(|mut from| from.read_to_end(&mut bytes).unwrap());
                bytes
            })
        }
        let readers = [collect(self.stdout.take()), collect(self.child.stderr.take())];
        let status = self.wait();
        let [raw_stdout, raw_stderr] = readers.map(|reader| reader.join().unwrap());
        let [stdout, stderr] =
            [&raw_stdout, &raw_stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Ran { code: status.code().unwrap_or(-1), signal: status.signal(), raw_stdout, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

pub struct Ran {
    pub code: i32,
    pub signal: Option<i32>,
    pub raw_stdout: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Ran {
        assert_eq!(self.code, code, "stdout: {:.2000}\nstderr: {:.2000}", self.stdout, self.stderr);
        self
    }

    /// On stderr, where the report goes.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Ran {
        assert!(self.stderr.contains(text), "no {text:?} in stderr: {:.4000}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(&self, text: &str) -> &Ran {
        assert!(self.stdout.contains(text), "no {text:?} in stdout: {:.4000}", self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}\n{}", self.stdout, self.stderr))
    }
}

#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !happened() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// The letter by which `ps` gives a process's state, if there is such a process.
pub fn state_of(pid: Pid) -> Option<char> {
    let listed = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap();
    String::from_utf8_lossy(&listed.stdout).trim().chars().next()
}

pub fn is_alive(pid: Pid) -> bool {
    state_of(pid).is_some_and(|state| state != 'Z')
}
