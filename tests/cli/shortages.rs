//! Short of descriptors, threads or a temporary directory, didrun waits or names the cause.

use crate::each::with_files;
use crate::support::Scratch;

#[test]
fn more_jobs_than_descriptors_wait_their_turn() {
    let scratch = Scratch::new();
    let each =
        "didrun each '*.t' -j64 --expect ok --wrote '{}.out' -- sh -c 'sleep 0.2; echo ok | tee $0.out' {}";
    scratch
        .sh(&format!("for n in $(seq 100); do : >$n.t; done; ulimit -n 256; {each}"))
        .exits(0)
        .prints("100 passed");
}

#[test]
fn too_few_descriptors_give_a_verdict_or_a_cause() {
    let scratch = with_files(&[("out/stale.xml", r#"<testsuite><testcase name="a"/></testsuite>"#)]);
    for limit in 4..24 {
        let ran = scratch.sh(&format!("ulimit -n {limit}; didrun --junit 'out/*.xml' -- true"));
        assert!(ran.code == 3 || ran.exits(2).stderr.contains("Too many open files"), "{}", ran.stderr);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn too_few_threads_give_a_verdict_or_a_cause() {
    let scratch = with_files(&[("a.t", ""), ("b.t", "")]);
    let flags = r"--expect 'o(?=k)' --wrote '*.t' --report-junit r.xml -- sh -c 'echo ok; : >a.t' | cat";
    for line in [format!("didrun {flags}"), format!("didrun each '*.t' -j1 {flags}")] {
        for limit in 1..9 {
            let ran = scratch.sh_unprivileged(&format!("prlimit --nproc={limit} {line}"));
            let said = ran.stdout + &ran.stderr;
            assert!(
                ["passed", "temporarily unavailable", "no thread"].iter().any(|it| said.contains(it)),
                "{said}"
            );
            assert!(!said.contains("panicked"), "{said}");
        }
    }
}

#[test]
fn results_wait_in_memory_when_there_is_no_temporary_directory() {
    let scratch = with_files(&[("0.sh", "until [ -e 3.sh.done ]; do sleep 0.01; done; echo ok")]);
    for name in ["1.sh", "2.sh", "3.sh", "4.sh"] {
        scratch.write(name, "seq 300000; echo ok; touch $0.done");
    }
    scratch.sh("TMPDIR=$PWD/none didrun each '*.sh' -q -j2 --expect ok --report-junit r.xml -- sh").exits(0);
    assert!(scratch.read("r.xml").contains(r#"tests="5" failures="0" errors="0""#));
}
