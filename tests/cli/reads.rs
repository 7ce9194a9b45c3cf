//! `--reads`, and the tracer behind it.

use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;

use didrun_core::file_status::Kind;
use didrun_core::process::Control;
use didrun_core::spec::{Evidence, Spec};
use didrun_core::trace::Trace;
use nix::libc;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::each::{each, with_files};
use crate::support::{Ran, Running, Scratch, eventually, is_alive};

const FLAGS: [&str; 2] = ["--reads", "src/*.ts"];

fn project() -> Scratch {
    with_files(&[("src/a.ts", "a"), ("src/b.ts", "b")])
}

/// A C program, with no C library to preload anything into, that runs `body`.
fn static_program(scratch: &Scratch, body: &str) {
    let source = format!(
        "#include <fcntl.h>\n#include <pthread.h>\n#include <sched.h>\n#include <sys/ptrace.h>\n#include <sys/syscall.h>\n\
         #include <errno.h>\n#include <unistd.h>\n\
         void *work(void *_) {{ {body}; return 0; }}\n\
         int main() {{ pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }}"
    );
    scratch.write("program.c", source).sh("cc -D_GNU_SOURCE -static -pthread -o program program.c").exits(0);
}

fn trace(scratch: &Scratch, script: &str) -> Trace {
    let command = ["sh", "-c", script].map(Into::into).into();
    let spec = Spec {
        cwd: Some(scratch.path("")),
        trace: true,
        ..Spec::new(command, vec![Evidence::Exits { codes: vec![0] }])
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let verdict = runtime.block_on(didrun_core::run::run(&spec, &Control::default())).unwrap();
    assert!(verdict.outcome.ok, "{:?}", verdict.outcome);
    verdict.trace.unwrap().unwrap()
}

#[test]
fn every_way_of_opening_counts() {
    let scratch = project();
    scratch.sh("ln -s src alias; ln -s ../alias/b.ts src/link").exits(0);
    static_program(&scratch, r#"openat(open("src", O_PATH), "b.ts", O_RDONLY)"#);
    for opens_b in [
        "cat src/b.ts",
        "cd src; sh -c 'cat ./../src//b.ts'",
        "cat alias/link",
        "cat /proc/self/cwd/src/b.ts",
        "exec 3<src; cat /dev/fd/3/b.ts",
        "(cat \"$PWD/src/b.ts\" &) | cat",
        "./program",
        ": <>src/b.ts",
    ] {
        scratch.run(&FLAGS, &format!("cat src/a.ts; {opens_b}")).exits(0).says("opened 2 files");
    }
    scratch.run(&["--reads", "src/link"], "cat src/b.ts").exits(0);
}

#[test]
fn nothing_but_an_open_for_reading_counts() {
    let scratch = project();
    static_program(
        &scratch,
        r#"open("src/b.ts", O_PATH); open("src/b.ts", O_DIRECTORY); open("src/b.ts/", 0)"#,
    );
    for other in [
        "ls -l src",
        "echo x >src/b.ts",
        "echo x >>src/b.ts",
        "touch src/b.ts",
        "cat b.ts none/../src/b.ts",
        "./program",
    ] {
        scratch
            .run(&FLAGS, &format!("cat src/a.ts; {other}"))
            .exits(3)
            .says("opened 1 of 2; never opened: src/b.ts\n");
    }
    scratch.sh_unprivileged("chmod 0 src/b.ts; didrun --reads 'src/*' -- sh -c 'cat src/*; true'").exits(3);
}

#[test]
fn another_program_reading_meanwhile_does_not_count() {
    let scratch = project();
    let mut running =
        Running::start(&mut scratch.command(&FLAGS, "echo ready; until [ -e go ]; do sleep 0.01; done"));
    running.expect_line("ready");
    scratch.sh("cat src/*; touch go").exits(0);
    running.finish().exits(3).says("opened 0 of 2");
}

#[test]
fn a_stat_or_a_daemon_is_named_as_the_likely_cause() {
    let scratch = project();
    scratch.run(&FLAGS, "test -s src/a.ts").exits(3).says("only stat-ed 1 of").says("cache");
    let _daemon = UnixListener::bind(scratch.path("daemon.sock")).unwrap();
    let ran = scratch.run(&FLAGS, r#"node -e 'require("net").connect("daemon.sock", () => process.exit())'"#);
    assert!(!ran.exits(3).says("talked to a daemon").says("daemon.sock").stderr.contains("stat-ed"));
}

#[test]
fn only_a_server_outside_the_tree_is_a_blind_spot() {
    let scratch = project();
    let talk = |to: &str| format!(r#"net.connect({to}, () => process.exit())"#);
    for place in ["0, 'localhost'", "'own.sock'"] {
        let own = format!(
            "const s = net.createServer().listen({place}, () => {})",
            talk("s.address().port ?? s.address()")
        );
        assert_eq!(trace(&scratch, &format!("node -e \"{own}\"")).blind_spots, [""; 0]);
    }
    let outside = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = outside.local_addr().unwrap().port();
    let spots =
        trace(&scratch, &format!("node -e \"{}\"", talk(&format!("{port}, '127.0.0.1'")))).blind_spots;
    assert!(spots.len() == 1 && spots[0].ends_with(&format!("127.0.0.1:{port}")), "{spots:?}");
}

#[test]
fn a_trace_tells_inputs_from_what_the_run_made() {
    let scratch = project();
    scratch.write("old", "").write("log", "").sh("ln -s /bin/sh shell; ln -s src alias").exits(0);
    scratch.executable("script", "#!./shell\n");
    let script = "./script; ls alias/; test -e none/deeper; test -e src/a.ts; echo >new; echo >old; echo >>log; \
                  mkdir d; echo >d/f; mv d e; cat new old e/f";
    let (trace, root) = (trace(&scratch, script), scratch.path("").canonicalize().unwrap());
    let access = |name: &str| trace.access(&root.join(name)).unwrap_or_else(|| panic!("no {name}"));
    for (name, found, is_input, was_written) in [
        ("script", Kind::Executable, true, false),
        ("shell", Kind::Symlink, true, false),
        ("alias", Kind::Symlink, true, false),
        ("none", Kind::Absent, true, false),
        ("src/a.ts", Kind::File, true, false),
        ("new", Kind::Absent, false, true),
        ("old", Kind::File, false, true),
        ("log", Kind::File, false, true),
        ("e/f", Kind::Absent, false, true),
    ] {
        let access = access(name);
        assert_eq!(
            (access.found.kind, access.is_input, access.was_written),
            (found, is_input, was_written),
            "{name}"
        );
    }
    assert_eq!(access("src").listing.as_ref().map(Vec::len), Some(2));
    assert!(trace.access(&root.join("src/b.ts")).is_none() && trace.blind_spots.is_empty());
    assert!(trace.accesses.iter().any(|access| access.path.to_string_lossy().contains("/ld-")));
    assert!(!trace.accesses.iter().any(|access| access.path.starts_with("/proc")));
}

#[test]
fn signals_never_make_a_call_fail() {
    let script = "cat src/*; for n in $(seq 2000); do true & [ -e src/a.ts ] || echo WRONG; done; wait";
    assert_eq!(project().run(&FLAGS, script).exits(0).stdout, "ab");
}

#[test]
fn didrun_works_inside_didrun() {
    let scratch = project();
    let inner = |file| format!("didrun -q --reads src/{file}.ts -- sh -c 'cat src/b.ts & wait'; echo ' '$?");
    let script = format!(
        "cat src/a.ts; {}; {}; didrun -q --reads src/b.ts -- didrun -q --reads src/b.ts -- cat src/b.ts",
        inner("b"),
        inner("a")
    );
    assert_eq!(scratch.run(&FLAGS, &script).exits(0).says("never opened: src/a.ts").stdout, "ab 0\nb 3\nb");
}

#[test]
fn what_an_inner_didrun_hashes_was_not_read_by_the_command() {
    project().run(&FLAGS, "didrun --wrote src -- true; true").exits(3).says("opened 0 of 2");
}

#[test]
fn under_each_a_job_has_its_own_trace() {
    let scratch = with_files(&[("a.sh", "cat a.data b.data"), ("b.sh", ""), ("a.data", ""), ("b.data", "")]);
    each(&scratch, &["*.sh", "--reads", "{.}.data", "-j2"])
        .exits(3)
        .prints("✓ a.sh")
        .says("never opened: b.data");
}

fn tracer_of(pid: Pid) -> Pid {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    Pid::from_raw(
        status.lines().find_map(|line| line.strip_prefix("TracerPid:")).unwrap().trim().parse().unwrap(),
    )
}

#[test]
fn a_daemon_keeps_working_and_the_tracer_ends_with_it() {
    let scratch = project();
    let daemon = "echo $$ >pid; until [ -e go ]; do sleep 0.01; done; cat src/a.ts >copy";
    scratch.run(&FLAGS, &format!("cat src/*; setsid sh -c '{daemon}' >/dev/null 2>&1 &")).exits(0);
    let tracer = tracer_of(scratch.pid("pid"));
    scratch.write("go", "");
    eventually("the tracer's end", || !is_alive(tracer));
    assert_eq!(scratch.read("copy"), "a");
}

#[test]
fn without_its_tracer_a_run_has_no_verdict() {
    let scratch = project();
    let flags = [&FLAGS[..], &["--allow-untraced"]].concat();
    let running = Running::start(&mut scratch.command(&flags, "cat src/*; echo $$ >pid; exec sleep 600"));
    kill(tracer_of(scratch.pid("pid")), Signal::SIGKILL).unwrap();
    running.finish().exits(2).says("the tracer has died");
}

/// As in a container whose seccomp profile refuses ptrace.
fn in_sandbox(scratch: &Scratch, flags: &[&str], script: &str) -> Ran {
    let step = |code: u32, jt, jf, k| libc::sock_filter { code: code as u16, jt, jf, k };
    let mut filter = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, 0, 1, libc::SYS_ptrace as u32),
        step(libc::BPF_RET, 0, 0, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32),
        step(libc::BPF_RET, 0, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let mut command = scratch.command(flags, script);
    // SAFETY: it makes two system calls, and the kernel only reads the filter.
    unsafe {
        command.pre_exec(move || {
            nix::sys::prctl::set_no_new_privs()?;
            let program = libc::sock_fprog { len: 4, filter: filter.as_mut_ptr() };
            Ok(nix::errno::Errno::result(libc::syscall(libc::SYS_seccomp, 1, 0, &raw const program))
                .map(drop)?)
        })
    };
    Running::start(&mut command).finish()
}

#[test]
fn where_tracing_is_not_possible_there_is_no_silent_pass() {
    let scratch = project();
    in_sandbox(&scratch, &FLAGS, "touch ran").exits(2).says("does not allow ptrace").says("--allow-untraced");
    assert!(!scratch.path("ran").exists());
    let flags = [&FLAGS[..], &["--allow-untraced"]].concat();
    in_sandbox(&scratch, &flags, "touch ran").exits(0).says("not checked: cannot trace").says("[weak]");
    assert!(scratch.path("ran").exists());
    scratch.run(&flags, "true").exits(3);
}

#[test]
fn what_cannot_work_under_a_tracer_is_named() {
    let scratch = project();
    for body in ["ptrace(PTRACE_TRACEME, 0, 0, 0)", "if (!syscall(SYS_clone, 0x800000, 0, 0, 0, 0)) _exit(0)"]
    {
        static_program(&scratch, body);
        scratch.run(&FLAGS, "cat src/*; ./program").says("program tried to trace a process");
    }
    let script = "cp /bin/true elevated; chmod u+s elevated; didrun --reads 'src/*' -- ./elevated";
    scratch.sh_unprivileged(script).says("elevated is a set-id program");
}

#[test]
fn a_ring_is_refused_and_an_unknown_call_is_a_blind_spot() {
    let scratch = project();
    static_program(&scratch, "if (syscall(425, 1, 0) != -1 || errno != ENOSYS) _exit(1); syscall(999)");
    assert_eq!(
        trace(&scratch, "./program").blind_spots,
        ["program made a system call that is newer than didrun"]
    );
}

#[test]
fn nothing_is_traced_unless_asked_for() {
    let own = std::fs::read_to_string("/proc/self/status").unwrap();
    let ran = Scratch::new()
        .run(&["--expect", "Seccomp"], "grep -E '^(TracerPid|Seccomp|NoNewPrivs):' /proc/self/status");
    assert!(ran.exits(0).stdout.lines().all(|line| own.contains(line)), "{}", ran.stdout);
}
