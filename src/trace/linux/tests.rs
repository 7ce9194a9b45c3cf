//! What each call is taken to have done.

use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::symlink;

use itertools::Itertools;
use nix::libc::*;

use super::access_log::{AccessLog, Touch};
use super::calls::Action;
use super::tracee::Tracee;

type Place<'a> = &'a dyn Fn(&str) -> Vec<u8>;

/// Each path that was touched, with a letter if it was an input, opened, written or listed.
fn noted(calls: impl Fn(Place) -> Vec<Touch>) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    fs::create_dir(root.join("dir")).unwrap();
    for file in ["file", "dir/inner"] {
        fs::write(root.join(file), "text").unwrap();
    }
    for (link, target) in [("link", "file"), ("way", "dir"), ("loop", "loop")] {
        symlink(target, root.join(link)).unwrap();
    }
    let mut log = AccessLog::default();
    for touch in calls(&|name| root.join(name).into_os_string().into_vec()) {
        log.note(Tracee(1), &touch);
    }
    let trace = log.finish();
    assert_eq!(trace.blind_spots, [""; 0]);
    let inside = trace.accesses.iter().filter(|access| access.path.starts_with(&root) && access.path != root);
    let shown = inside.map(|it| {
        let facts = [it.is_input, it.was_opened, it.was_written, it.listing.is_some()];
        let letters =
            "iowl".chars().zip(facts).filter(|(_, holds)| *holds).map(|(letter, _)| letter).join("");
        format!("{}:{letters}", it.path.strip_prefix(&root).unwrap().display())
    });
    shown.chain(trace.moved_directories.first().map(|_| "moved".into())).join(" ")
}

#[test]
fn an_open_is_read_by_its_flags() {
    for (name, flags, expected) in [
        ("file", O_RDONLY, "file:io"),
        ("file", O_RDWR, "file:iow"),
        ("file", O_WRONLY, "file:iw"),
        ("file", O_RDONLY | O_CREAT, "file:io"),
        ("file", O_RDONLY | O_TRUNC, "file:iw"),
        ("file", O_RDWR | O_CREAT, "file:iow"),
        ("file", O_RDWR | O_CREAT | O_TRUNC, "file:w"),
        ("file", O_WRONLY | O_CREAT, "file:w"),
        ("file", O_RDWR | O_CREAT | O_EXCL, "file:iw"),
        ("file", O_WRONLY | O_CREAT | O_EXCL, "file:iw"),
        ("file", O_PATH, "file:i"),
        ("file", O_DIRECTORY, "file:i"),
        ("file/", O_RDONLY, "file:i"),
        ("new", O_RDONLY, "new:i"),
        ("new", O_RDONLY | O_CREAT, "new:iw"),
        ("new/below", O_WRONLY | O_CREAT, "new:i"),
        ("dir", O_RDONLY, "dir:il"),
        ("dir", O_PATH, "dir:i"),
        ("dir", O_TMPFILE | O_RDWR, "dir:i"),
        ("link", O_RDONLY, "file:io link:i"),
        ("link", O_NOFOLLOW, "link:i"),
        ("link", O_WRONLY | O_CREAT | O_EXCL, "link:iw"),
        ("loop", O_RDONLY, "loop:i"),
        ("way/", O_NOFOLLOW, "dir:il way:i"),
        ("way/./inner", O_RDONLY, "dir:i dir/inner:io way:i"),
        ("way/../file", O_RDONLY, "dir:i file:io way:i"),
    ] {
        assert_eq!(noted(|at| vec![Touch::Open(at(name), flags)]), expected, "{name} with {flags:#o}");
    }
}

#[test]
fn another_call_is_a_write_only_if_it_can_succeed() {
    for (name, action, expected) in [
        ("link", Action::Look { follows: true }, "file:i link:i"),
        ("link", Action::Look { follows: false }, "link:i"),
        ("link", Action::Change { follows: true }, "file:iw link:i"),
        ("new", Action::Change { follows: true }, "new:i"),
        ("new", Action::Create, "new:iw"),
        ("dir", Action::Create, "dir:i"),
        ("link", Action::Remove, "link:iw"),
        ("new", Action::Remove, "new:i"),
        ("file", Action::Execute, "file:i"),
    ] {
        assert_eq!(noted(|at| vec![Touch::On(at(name), action)]), expected, "{name}");
    }
}

#[test]
fn a_rename_reads_its_source_and_moving_a_directory_is_told() {
    for (from, to, flags, expected) in [
        ("file", "new", 0, "file:iw new:w"),
        ("file", "new", RENAME_NOREPLACE, "file:iw new:iw"),
        ("new", "file", 0, "new:i"),
        ("dir", "new", 0, "dir:iw new:w moved"),
        ("file", "dir", RENAME_EXCHANGE, "dir:iw file:iw moved"),
        ("file", "link", RENAME_EXCHANGE, "file:iw link:iw"),
    ] {
        assert_eq!(
            noted(|at| vec![Touch::Rename { from: at(from), to: at(to), flags }]),
            expected,
            "{from} to {to}"
        );
    }
}

#[test]
fn only_a_plain_look_may_be_noted_after_the_call() {
    let look = Action::Look { follows: true };
    let may_wait = [Touch::Open("/a".into(), O_RDONLY | O_CLOEXEC), Touch::On("/dev/shm/a".into(), look)];
    assert!(!may_wait.iter().any(Touch::is_urgent));
    let writes = [O_WRONLY, O_RDWR, O_CREAT, O_TRUNC].map(|flags| Touch::Open("/a".into(), flags));
    let others = [Touch::On("/a".into(), Action::Remove), Touch::On("/proc/1/fd/3".into(), look)];
    assert!(writes.iter().chain(&others).all(Touch::is_urgent));
}
