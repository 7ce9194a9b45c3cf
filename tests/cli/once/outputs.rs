//! Files that the evidence names.

use super::Repo;

#[test]
fn a_skip_needs_the_outputs_as_the_pass_left_them() {
    for (typed, ignored) in
        [("out/report", ""), ("out", ""), ("'out/*'", ""), ("out/report", "out"), ("../repo/out", "")]
    {
        let repo = Repo::new();
        let check = format!("DURING='mkdir -p out; echo $$ >out/report' check --wrote {typed}");
        repo.given(&format!("echo '{ignored}' >.gitignore")).passes(&check);
        for change in ["echo edited >out/report", "rm -r out"] {
            repo.given(change).runs(&check).says("not as it left them (out/report)");
            repo.skips(&check);
        }
        repo.given("commit").skips(&check);
    }
}

#[test]
fn a_source_under_an_outputs_glob_or_directory_still_counts() {
    for typed in [".", "'**/*.txt'"] {
        let repo = Repo::new();
        let check = |also: &str| format!("DURING='echo $$ >made.txt; {also}' check --wrote {typed}");
        repo.passes(&check(""));
        repo.given("echo two >code.txt").passes(&check(""));
        repo.given("echo new >lib/new.txt").passes(&check(""));
        repo.given("rm made.txt")
            .runs(&check("echo untested >code.txt"))
            .says("files changed while it ran (code.txt)");
        repo.passes(&check(""));
    }
}

#[test]
fn didruns_own_report_is_written_either_way_and_does_not_change_the_key() {
    let repo = Repo::new();
    let check =
        "echo $$ >report.xml; DURING='echo 1..1; echo ok 1 - adds' check --tap --report-junit report.xml";
    repo.runs(&format!("{check}; cat report.xml")).prints("name=\"adds\"");
    repo.skips(&format!("{check}; cat report.xml")).prints("<testcase");
}

#[test]
fn an_untracked_source_under_an_outputs_glob_is_not_taken_for_an_output() {
    let repo = Repo::new();
    let check = |also: &str| format!("DURING='put made.txt; {also}' check --wrote '**/*.txt'");
    repo.given("put lib/new.txt").passes(&check(""));
    repo.given("put code.txt")
        .never_skips(&check("put lib/new.txt"), "files changed while it ran (lib/new.txt)");
    repo.passes(&check(""));
}
