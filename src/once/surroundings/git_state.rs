//! A check that asks git what is staged, or what has been committed, depends on that. For any other, staging
//! and committing change nothing.

use bstr::ByteSlice;

use crate::scripts::Script;

#[rustfmt::skip]
const INDEX_SIGNS: &[&str] = &[
    "--cached", "--staged", "ls-files", "git diff", "git grep", "git status", "lint-staged", "pre-commit", "lefthook",
];
/// What is in the index, and how that differs from the last commit.
const INDEX_QUESTIONS: &[&str] = &["git ls-files --stage", "git diff --cached --raw --no-abbrev"];

#[rustfmt::skip]
const HISTORY_SIGNS: &[&str] = &[
    "git log", "git show", "git describe", "git rev-list", "git tag", "git branch", "merge-base", "symbolic-ref", "rev-parse HEAD",
    "rev-parse --short", "--abbrev-ref",
];
/// With these, a tool checks the commits, or only what they changed. In code they may mean anything.
#[rustfmt::skip]
const HISTORY_ARGUMENTS: &[&str] = &[
    "commitlint", "--changed", "--onlyChanged", "--lastCommit", "--since", "affected", "--new-from-rev", "origin/", "HEAD~",
    "HEAD^", "main..", "master..", "diff main", "diff master", "jest -o",
];
const HISTORY_QUESTIONS: &[&str] = &["git show-ref --head", "git rev-parse --symbolic-full-name HEAD"];

/// What a user is told has changed, if `command` is one that didrun asked of its own accord.
pub fn subject_of(command: &str) -> Option<&'static str> {
    let subjects = [
        (INDEX_QUESTIONS, "git's index, which the check reads"),
        (HISTORY_QUESTIONS, "git's history, which the check reads"),
    ];
    subjects.into_iter().find(|(questions, _)| questions.contains(&command)).map(|(_, subject)| subject)
}

/// The commands whose output counts.
pub fn git_questions(scripts: &[Script]) -> Vec<String> {
    let has = |script: &Script, signs: &[&str]| {
        let mut found = signs.iter().filter(|sign| script.text.contains_str(sign));
        found.any(|sign| script.lines().any(|line| line.contains_str(sign)))
    };
    let asks_index = scripts.iter().any(|script| has(script, INDEX_SIGNS));
    let asks_history = scripts
        .iter()
        .any(|script| has(script, HISTORY_SIGNS) || script.is_shell && has(script, HISTORY_ARGUMENTS));
    let questions = INDEX_QUESTIONS
        .iter()
        .filter(|_| asks_index)
        .chain(HISTORY_QUESTIONS.iter().filter(|_| asks_history));
    questions.map(|question| (*question).into()).collect()
}
