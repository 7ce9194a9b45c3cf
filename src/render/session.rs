//! The report of `each`: an opening line, a block for every file, and the totals.

use std::fmt::Write;

use super::palette::{ALARM, BAD, CAUTION, GOOD, Palette, QUIET};
use super::text;
use crate::each::{FileOutcome, FileResult, Session, Summary};
use crate::formats::{CaseStatus, Cases, tap};
use crate::outcome::Outcome;
use crate::parts::Tally;
use crate::stream::VisibleText;
use crate::words::{counted, one_line, printable};

const BAR_CELLS: usize = 24;
/// A JUnit report lists every failed case by itself anyway.
const FAILURES_AS_REASONS: usize = 1000;

/// With no line end after the last line.
pub fn report(Session { summary, files }: &Session, palette: Palette) -> String {
    let blocks: String = files.iter().flat_map(|result| file(result, palette)).collect();
    let report = opening(summary, files.len()) + &blocks + &totals(summary, palette);
    report.trim_end().into()
}

pub fn opening(summary: &Summary, files: usize) -> String {
    let (files, jobs) = (counted(files as u64, "file"), counted(summary.jobs as u64, "job"));
    format!("{} on {files}, {jobs}\n\n", one_line(&summary.program))
}

pub fn progress(finished: usize, files: usize) -> String {
    let filled = BAR_CELLS * finished / files.max(1);
    format!("{}{} {finished}/{files}", "█".repeat(filled), "░".repeat(BAR_CELLS - filled))
}

/// In pieces, since a file may have a million tests.
pub fn file(file: &FileResult, palette: Palette) -> impl Iterator<Item = String> {
    let ran = file.result.iter().filter(|_| !file.skipped);
    let below = ran.map(move |result| below_tests(file, result, palette));
    [above_tests(file, palette)].into_iter().chain(tree(&file.cases, palette)).chain(below)
}

fn above_tests(file: &FileResult, palette: Palette) -> String {
    let mut block = heading(file, palette);
    block.extend(file.warning.iter().map(|warning| format!("  It was {}.\n", one_line(warning))));
    let _ = match (file.outcome, file.stage, file.message.as_deref().map(one_line).unwrap_or_default()) {
        (_, Some(stage), message) => {
            writeln!(
                block,
                "  {} {message}",
                palette.paint(ALARM, format!("✗ INFRASTRUCTURE FAILURE [{stage}]"))
            )
        }
        (FileOutcome::ProtocolFailure, _, message) => {
            let why = if message.is_empty() { "no complete, valid result came back" } else { &message };
            writeln!(block, "  {} {why}", palette.paint(ALARM, "✗ PROTOCOL FAILURE [no-frame]"))
        }
        _ => Ok(()),
    };
    block
}

fn below_tests(file: &FileResult, result: &Outcome, palette: Palette) -> String {
    let mut block = String::new();
    // Where a tree stands, a check that held would only repeat it.
    for check in text::checks(result).filter(|check| file.cases.is_empty() || !check.satisfied || check.weak)
    {
        block += &(text::check_line(&check, palette) + "\n");
    }
    block.extend(result.notes.iter().map(|note| format!("  {}\n", printable(note))));
    if file.outcome == FileOutcome::ProtocolFailure {
        for (name, raw) in [("stdout", &result.stdout), ("stderr", &result.stderr)] {
            if !raw.is_empty() {
                let line_end = if raw.ends_with('\n') { "" } else { "\n" };
                let _ =
                    write!(block, "{}\n{raw}{line_end}", palette.paint(QUIET, format!("--- raw {name} ---")));
            }
        }
    } else {
        user_logs(result, file.stdout_is_tap, palette, &mut block);
    }
    if result.truncated {
        block += "  The middle of the output is not shown: it was too long to keep.\n";
    }
    block
}

fn heading(file: &FileResult, palette: Palette) -> String {
    let tests_failed = file.result.iter().flat_map(|result| &result.tests).any(|tests| tests.failed > 0);
    let (mark, label) = match file.outcome {
        FileOutcome::Passed => (palette.paint(GOOD, "✓"), String::new()),
        FileOutcome::NotStarted => (palette.paint(CAUTION, "○"), " (not-started)".into()),
        FileOutcome::Failed if tests_failed => (palette.paint(BAD, "✗"), " (test failure)".into()),
        outcome => (palette.paint(BAD, "✗"), format!(" ({outcome})")),
    };
    let status = file.result.as_ref().map(|result| {
        if let Some(reason) = file.reason.as_ref().filter(|_| file.skipped) {
            return palette.paint(QUIET, format!("  skipped: {}", one_line(reason)));
        }
        let code = if result.ok { String::new() } else { format!("exit {}, ", result.code) };
        let own =
            file.runner_duration_ms.map(|ms| format!(", {} ms in the runner", (ms * 10.0).round() / 10.0));
        palette.paint(QUIET, format!("  {code}{}ms{}", result.duration_ms, own.unwrap_or_default()))
    });
    format!("{mark} {}{label}{}\n", one_line(&file.file), status.unwrap_or_default())
}

fn tree(cases: &Cases, palette: Palette) -> impl Iterator<Item = String> {
    let mut open = Vec::<String>::new();
    let indent = |depth: usize| "  ".repeat(depth + 1);
    cases.iter().map(move |case| {
        let mut lines = String::new();
        let shared = open.iter().zip(&case.suites).take_while(|(open, suite)| open == suite).count();
        for (depth, suite) in case.suites.iter().enumerate().skip(shared) {
            let _ = writeln!(lines, "{}{}", indent(depth), inert(&one_line(suite)));
        }
        open = case.suites;
        let mark = match case.status {
            CaseStatus::Passed => palette.paint(GOOD, "✓"),
            CaseStatus::Failed => palette.paint(BAD, "✗"),
            CaseStatus::Todo => palette.paint(CAUTION, "✎"),
            CaseStatus::Skipped => palette.paint(CAUTION, "○"),
        };
        let message = case.message.as_deref().map(|message| format!("  — {}", one_line(message)));
        let _ = writeln!(
            lines,
            "{}{mark} {}{}",
            indent(open.len()),
            one_line(&case.name),
            message.unwrap_or_default()
        );
        if let Some(location) = case.location.as_ref().filter(|_| case.status == CaseStatus::Failed) {
            let place = palette.paint(QUIET, format!("at {}", one_line(location)));
            let _ = writeln!(lines, "{}{place}", indent(open.len() + 1));
        }
        lines
    })
}

/// GitHub Actions obeys a line that starts with `::`, however far it is indented.
fn inert(name: &str) -> String {
    if name.starts_with("::") { format!("'{name}'") } else { name.into() }
}

fn user_logs(result: &Outcome, stdout_is_tap: bool, palette: Palette, block: &mut String) {
    let read = if stdout_is_tap { tap::user_logs } else { VisibleText::of };
    let (stdout, stderr) = (read(result.stdout.as_bytes()), VisibleText::of(result.stderr.as_bytes()));
    let logs = [&stdout, &stderr].into_iter().filter(|log| !log.trim_start().is_empty());
    for (number, line) in logs.flat_map(|log| log.trim_matches('\n').lines()).enumerate() {
        if number == 0 {
            let _ = writeln!(block, "  {}", palette.paint(QUIET, "[user logs]"));
        }
        block.extend(["    ", line, "\n"]);
    }
}

pub fn totals(summary: &Summary, palette: Palette) -> String {
    let mut lines = String::from("\n");
    lines.extend(summary.checks.iter().map(|check| text::check_line(check, palette) + "\n"));
    lines.extend(summary.notes.iter().map(|note| format!("{}\n", printable(note))));
    lines.extend(
        summary.interrupted.iter().map(|signal| format!("The session was interrupted by {signal}.\n")),
    );
    if let skipped @ 1.. = summary.totals.skipped_files {
        lines += &format!(
            "Skipped {} that had passed on this code. The totals include them.\n",
            counted(skipped, "file")
        );
    }
    let style = if summary.ok { GOOD } else { BAD };
    lines.extend(total_lines(summary).into_iter().map(|line| palette.paint(style, line) + "\n"));
    lines
}

pub fn total_lines(Summary { totals, .. }: &Summary) -> Vec<String> {
    let line = |noun, passed: u64, others: Vec<(String, u64)>| {
        let all = others.iter().fold(passed, |all, (_, count)| all.saturating_add(*count));
        let others = others.iter().filter(|(_, count)| *count > 0);
        let others: String = others.map(|(name, count)| format!(", {count} {name}")).collect();
        format!("{}: {passed} passed{others}", counted(all, noun))
    };
    let mut others: Vec<_> =
        totals.files.iter().filter(|(outcome, _)| **outcome != FileOutcome::Passed).collect();
    others.sort_by_key(|(outcome, _)| **outcome == FileOutcome::NotStarted);
    let others = others.into_iter().map(|(outcome, count)| (outcome.to_string(), *count)).collect();
    let files = line("file", totals.files.get(&FileOutcome::Passed).copied().unwrap_or(0), others);
    let tests = totals.tests.map(|Tally { passed, failed, todo, skipped }| {
        line(
            "test",
            passed,
            vec![("failed".into(), failed), ("todo".into(), todo), ("skipped".into(), skipped)],
        )
    });
    [files].into_iter().chain(tests).collect()
}

/// Why a file did not pass, a reason to a line, for the reporters.
pub fn reasons(file: &FileResult) -> Vec<String> {
    let mut reasons = Vec::from_iter(file.message.clone());
    reasons.extend(file.cases.failed().take(FAILURES_AS_REASONS).map(|case| match &case.message {
        Some(message) => format!("{}: {}", case.name, message),
        None => case.name.clone(),
    }));
    if let Some(result) = &file.result {
        let unmet = text::checks(result).filter(|check| !check.satisfied);
        reasons.extend(unmet.map(|check| format!("{}: {}", check.name, check.detail)));
        reasons.extend(text::cause_words(result).filter(|_| file.message.is_none()));
        reasons.extend(result.notes.iter().cloned());
        reasons.push(format!("exit {}", result.code));
    }
    reasons.iter().map(|reason| printable(reason)).collect()
}
