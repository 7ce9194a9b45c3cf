//! Standard input.

use super::Repo;

#[test]
fn a_redirected_file_counts_by_content_and_still_reaches_the_command() {
    let repo = Repo::new();
    repo.given("put ../a one; put ../b two; put ../c one").runs("DURING=cat check <../a").prints("one");
    repo.skips("check <../c");
    repo.runs("check <../b").says("(changed: the input)");
    repo.passes("check").skips("cat ../b ../a >../both; { read -r _; check; } <../both");
}

#[test]
fn a_pipe_with_data_costs_a_run_and_an_idle_one_does_not() {
    let repo = Repo::new();
    let open = "rm -f ../pipe; mkfifo ../pipe; exec 3<>../pipe;";
    repo.passes(&format!("{open} check <&3")).skips(": >../empty; check <../empty");
    repo.skips("check </dev/null");
    repo.runs(&format!("{open} echo data >&3; DURING='head -1' check <&3")).says("</dev/null").prints("data");
    repo.never_skips("check </dev/zero", "</dev/null");
    repo.never_skips(&format!("{open} ARGS=/dev/fd/3 check"), "an argument is a pipe");
    repo.skips("check");
}

#[test]
fn a_pass_is_not_recorded_if_an_idle_pipe_turned_out_to_have_data() {
    let writer = "{ until [ -e ../ran ]; do sleep 0.01; done; echo late; }";
    Repo::new().never_skips(&format!("{writer} | DURING=cat check"), "not recorded: stdin is a stream");
}

#[test]
fn another_descriptor_counts_as_stdin_does() {
    let repo = Repo::new();
    repo.given("put ../a one; put ../b two").runs("DURING='cat <&3' check 3<../a").prints("one");
    repo.skips("check 3<../a 4>../log");
    repo.runs("check 3<../b").says("(changed: the input)");
    let pipe = "rm -f ../pipe; mkfifo ../pipe; exec 5<>../pipe; echo data >&5;";
    repo.never_skips(
        &format!("{pipe} check"),
        "descriptor 5 is a stream, whose data cannot be compared; add 5</dev/null",
    );
    repo.passes(&format!("{pipe} MAKEFLAGS=--jobserver-auth=5,5 check"));
}

#[test]
fn a_pipe_that_was_closed_with_nothing_in_it_is_no_input() {
    let closed = "rm -f ../pipe; mkfifo ../pipe; : >../pipe & exec 3<../pipe; wait;";
    Repo::new().passes(&format!("{closed} check <&3")).skips("check </dev/null");
}

#[test]
fn late_data_is_noticed_beside_another_idle_pipe() {
    let idle = "rm -f ../pipe; mkfifo ../pipe; exec 5<>../pipe;";
    let writer = "{ until [ -e ../ran ]; do sleep 0.01; done; echo late; }";
    Repo::new()
        .never_skips(&format!("{idle} {writer} | DURING=cat check"), "not recorded: stdin is a stream");
}
