//! Evidence that counts tests. Whatever the source, one rule judges it.

use std::fs::File;
use std::io::BufRead;
use std::path::Path;

use super::snapshot::Changes;
use super::{Facts, Finding, Seen, wrote};
use crate::formats::{TestRun, report_file, tap};
use crate::spec::Place;
use crate::stream::VisibleText;
use crate::words::counted;

pub fn from_runner(pinned: Option<&str>, min: u64, mut seen: Seen, facts: &Facts) -> Finding {
    let Some(run) = seen.tests.take() else {
        let expected =
            pinned.map_or("no known runner's results".into(), |name| format!("no results of {name}"));
        let detail = format!("no runner recognised: the output holds {expected}{}", seen.hint(Place::Output));
        return Finding::new(false, detail);
    };
    let source = format!(", by {}", run.runner);
    judge(run, min, &source, facts)
}

pub fn from_tap(min: u64, mut seen: Seen, facts: &Facts) -> Finding {
    match seen.tests.take() {
        Some(run) => judge(run, min, "", facts),
        None => Finding::new(false, format!("no TAP was found on stdout{}", seen.hint(Place::Stdout))),
    }
}

type ReadReport = fn(File, bool) -> Result<TestRun, String>;

pub fn from_files(typed: &Path, changes: &Changes, read: ReadReport, min: u64, facts: &Facts) -> Finding {
    let mut total = TestRun::default();
    let read = wrote::read_each(typed, changes, facts.directory, |path, file| {
        let mut run = read(file, facts.keep_cases)?;
        total.runner = run.runner;
        total.tally += run.tally;
        total.errors = total.errors.saturating_add(run.errors);
        total.cut_short =
            total.cut_short.take().or(run.cut_short.map(|why| format!("{}: {why}", path.display())));
        total.weakness = total.weakness.take().or(run.weakness);
        total.duration_ms = total.duration_ms.into_iter().chain(run.duration_ms).reduce(|a, b| a + b);
        total.cases.append(&mut run.cases);
        Ok(())
    });
    match read {
        Ok(()) => judge(total, min, &wrote::sources(changes), facts),
        Err(detail) => Finding::new(false, detail),
    }
}

pub fn read_tap(file: File, keep_cases: bool) -> Result<TestRun, String> {
    let (mut file, mut visible) = (report_file::decoded(file), VisibleText::default());
    let mut reader = tap::Reader::new(keep_cases);
    while let bytes @ [_, ..] = file.fill_buf().map_err(|error| error.to_string())? {
        visible.feed(bytes, |text| reader.feed(text));
        let length = bytes.len();
        file.consume(length);
    }
    visible.finish(|text| reader.feed(text));
    reader.finish().ok_or_else(|| "it holds no TAP".into())
}

fn judge(run: TestRun, min: u64, source: &str, facts: &Facts) -> Finding {
    let (tally, executed) = (run.tally, run.tally.executed());
    let mut counts =
        format!("{} passed, {} failed, {} skipped", tally.passed, tally.failed, tally.not_executed());
    if run.errors > 0 {
        counts += &format!(", {} outside any test", counted(run.errors, "error"));
    }
    // After a non-zero exit an unfinished result is a crash: the tests did run, and that is a failure.
    let satisfied = executed >= min && (run.cut_short.is_none() || facts.outcome.code != 0);
    let mut detail = match &run.cut_short {
        Some(why) => format!("cut short after {} ({why})", counted(executed, "test")),
        None if satisfied => counts,
        None if executed > 0 => format!("only {executed} executed, which is below {min}: {counts}"),
        None if run.errors > 0 => format!("no test was executed: {counts}"),
        None if tally.not_executed() > 0 => format!("all {} skipped", tally.not_executed()),
        None => "no tests found".into(),
    };
    detail += source;
    if let Some(weakness) = &run.weakness {
        detail += &format!(" — {weakness}");
    }
    Finding { weak: run.weakness.is_some(), tests: Some(run), ..Finding::new(satisfied, detail) }
}

/// The state that `--tests` gives a command that reported `run` and exited with `code`.
#[cfg(test)]
pub fn test_state(run: Option<&TestRun>, code: i64) -> crate::outcome::State {
    let mut outcome = crate::outcome::Outcome { code, ..Default::default() };
    let facts = Facts { outcome: &outcome, directory: Path::new("."), keep_cases: false };
    let finding = run.cloned().map(|run| judge(run, 1, "", &facts)).unwrap_or_default();
    outcome.checks = vec![finding.check(&crate::spec::Evidence::Tap { min: 1 })];
    let failed = crate::verdict::has_failed(&outcome, run.is_some_and(TestRun::shows_failure));
    crate::verdict::state(&outcome, failed)
}
