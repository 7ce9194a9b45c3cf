//! `--wrote`.

use crate::support::Scratch;

fn wrote(setup: &str, path: &str, script: &str) -> crate::support::Ran {
    let scratch = Scratch::new();
    scratch.sh(setup).exits(0);
    scratch.run(&["--wrote", path], script)
}

#[test]
fn created_changed_and_rewritten_count() {
    wrote("", "a", "echo x >a").exits(0).says("a was created (2 bytes)\n");
    wrote("echo x >a", "a", "echo yy >a").exits(0).says("a changed (2 -> 3 bytes)");
    wrote("echo x >a", "a", "echo x >a").exits(0).says("rewritten with the same content");
    wrote("echo x >a; cp -p a b", "a", "mv b a").exits(0);
    wrote("echo x >a; cp -p a old", "a", "echo y >a; touch -r old a")
        .exits(0)
        .says("a changed (2 -> 2 bytes)");
}

#[test]
fn a_file_that_was_only_there_is_stale() {
    wrote("echo x >a", "a", "true").exits(3).says("a stale artefact");
    wrote("echo x >a", "a", "chmod 600 a; cat a").exits(3).says("a stale artefact");
    wrote("echo x >a; touch -t 209901010000 a", "a", "true").exits(3);
    wrote("echo x >a", "a", "rm a").exits(3).says("existed before the run and is gone");
    wrote("", "a", "ln -s nowhere a").exits(3).says("a was never created");
}

#[test]
fn an_empty_file_is_weak() {
    wrote("", "a", ": >a").exits(0).says("[weak]");
}

#[test]
fn a_directory_counts_by_the_files_in_it() {
    let setup = "mkdir -p out/deep; echo x >out/deep/.a; echo x >out/b";
    wrote(setup, "out", "echo y >out/deep/.a").exits(0).says("out/deep/.a changed");
    wrote(setup, "out/", "rm out/b; mkdir out/new").exits(3);
    wrote("", "out", "mkdir out").exits(3).says("out holds no file");
}

#[test]
fn a_glob_follows_the_shell() {
    let setup = "mkdir -p out/deep; echo x >out/old.js";
    wrote(setup, "out/*.js", "echo y >out/new.js").exits(0).says("out/new.js was created");
    wrote(setup, "out/*.js", "echo y >out/deep/new.js; echo y >out/new.css").exits(3).says("out/old.js");
    wrote(setup, "./**/*.{js,css}", "echo y >out/deep/new.css").exits(0);
    wrote(setup, "out/*/", "echo y >out/deep/new.css").exits(0);
    wrote(setup, "out/*/", "echo y >out/new.css").exits(3);
    wrote(setup, "none/*.js", "true").exits(3).says("matched no file");
}

#[test]
fn a_path_that_exists_as_typed_is_that_path() {
    wrote("", "[id].js", "echo x >'[id].js'").exits(0).says("[id].js was created");
    wrote("echo x >'[id].js'", "[id].js", "echo x >i.js").exits(3);
    wrote("echo x >'[id].js'; echo x >i.js", "[id].js", "rm '[id].js'").exits(3);
    wrote("echo x >i.js", "[id].js", "echo x >'[id].js'").exits(0);
}

#[test]
fn neither_a_fifo_nor_a_huge_file_is_read() {
    wrote("mkfifo a", "a", "true").exits(3);
    let huge = "dd if=/dev/null of=a bs=1 seek=500000000000";
    wrote(huge, "a", "true").exits(3);
    wrote(huge, "a", "echo x | dd of=a conv=notrunc").exits(0).says("a was rewritten");
}

#[test]
fn a_glob_that_names_directories_means_the_files_in_them() {
    let setup = "mkdir -p p/a/dist p/b; echo x >p/a/dist/old.js";
    wrote(setup, "p/*/dist", "mkdir -p p/b/dist/deep; echo y >p/b/dist/deep/new.js").exits(0);
    wrote(setup, "p/*/dist", "echo y >p/b/new.js; mkdir p/b/dist").exits(3).says("p/a/dist/old.js");
}
