//! The probes that count tests: from a runner's output, a pattern, TAP or JUnit.

use std::cell::OnceCell;
use std::fs::File;
use std::io::BufRead;
use std::path::PathBuf;

use super::dry_run::Invocation;
use super::probe::{Facts, Finding, Probe, Text};
use super::searching::{self, SearchResult, hint_if_empty};
use super::setting::Setting;
use super::snapshot::Written;
use super::test_rule::Judge;
use super::{count, wrote};
use crate::error::Error;
use crate::formats::{TestRun, junit, report_file, runners, tap};
use crate::outcome::Cause;
use crate::parts::Tally;
use crate::pattern::{Goal, Pattern};
use crate::spec::{PatternSource, Place, TestRule};
use crate::stream::{Stream, VisibleText};

const GROUPS: [&str; 4] = ["passed", "failed", "skipped", "total"];

fn no_result(detail: String) -> Finding {
    Finding { gap: Some(Cause::NoResult), ..Finding::new(false, detail) }
}

struct RunnerOutput {
    reader: runners::Reader,
    pinned: Option<String>,
    invocation: Invocation,
    judge: Judge,
}

pub fn runner(pinned: Option<String>, rule: &TestRule, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    let reader = runners::Reader::new(pinned.as_deref()).map_err(Error::Invalid)?;
    Ok(Box::new(RunnerOutput {
        reader,
        pinned,
        invocation: Invocation::new(setting),
        judge: Judge::new(rule, setting)?,
    }))
}

impl Probe for RunnerOutput {
    fn wants(&self, _: Stream) -> bool {
        true
    }

    fn feed(&mut self, Text { stream, text, .. }: Text) {
        self.reader.feed(stream, text);
    }

    fn finish(self: Box<Self>, facts: Facts) -> Result<Finding, Error> {
        let dry_run = OnceCell::new();
        let is_dry = |runner: &str| self.invocation.dry_run_of(runner).map(|why| dry_run.set(why)).is_some();
        if let Some(mut run) = self.reader.finish_given(&is_dry) {
            self.invocation.discount_silent_go_packages(&mut run);
            let source = format!(", by {}", run.runner);
            let mut finding = self.judge.judge(run, &source, facts.code);
            finding.check.detail.extend(dry_run.get().map(|why| format!(" — {why}")));
            return Ok(finding);
        }
        let expected =
            self.pinned.map_or("no known runner's results".into(), |name| format!("no results of {name}"));
        let detail = format!(
            "no runner recognised: the output holds {expected}{}",
            hint_if_empty(Place::Output, facts)
        );
        let advice = "If tests did run, didrun does not know this runner's output. Have it write a report for \
                      --junit, or describe its summary with --tests-pattern '(?<passed>\\d+) passed'.";
        let notes = Vec::from_iter((!facts.was_stopped).then(|| advice.into()));
        Ok(Finding { gap: Some(Cause::UnknownRunner), notes, ..Finding::new(false, detail) })
    }
}

pub fn pattern(source: PatternSource, rule: &TestRule, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    let (pattern, judge) = (Pattern::compile(&source)?, Judge::new(rule, setting)?);
    let has = GROUPS.map(|name| pattern.group_names().any(|known| known == name));
    let [has_passed, has_failed, has_skipped, has_total] = has;
    let problem = match pattern.group_names().find(|name| !GROUPS.contains(name)) {
        Some(name) => Some(format!("has a group named {name}, but only {} mean anything", GROUPS.join(", "))),
        None if !has_passed && !has_total => {
            Some("needs a group named passed or total, as in '(?<passed>\\d+) passed'".into())
        }
        None if rule.max_skipped.is_some() && !has_skipped && !(has_passed && has_failed && has_total) => {
            Some("needs a group named skipped, for the cap on skipped tests".into())
        }
        None => None,
    };
    problem.map_or(Ok(()), |problem| Err(Error::invalid(format!("the pattern {source} {problem}"))))?;
    searching::probe((source, Place::Output), Goal::EveryGroup, setting, move |seen| {
        match counted_by(&seen, has) {
            Ok(run) => judge.judge(run, "", seen.facts.code),
            Err(detail) => no_result(detail),
        }
    })
}

fn counted_by(
    seen: &SearchResult,
    [has_passed, has_failed, has_skipped, _]: [bool; 4],
) -> Result<TestRun, String> {
    if seen.found.matches == 0 {
        return Err(seen.miss(""));
    }
    seen.found.unreadable.as_deref().map_or(Ok(()), |text| Err(count::no_number(text)))?;
    let sum = |name: &str| seen.found.groups.get(name).map_or(0, |sum| *sum as u64);
    let mut tally = Tally { passed: sum("passed"), failed: sum("failed"), skipped: sum("skipped"), todo: 0 };
    let unexplained = sum("total").saturating_sub(tally.total());
    let mut cut_short = None;
    // What the total holds beyond the other groups belongs to the first kind that has no group.
    match (has_passed, has_failed, has_skipped) {
        (false, ..) => tally.passed = unexplained,
        (_, false, _) => tally.failed = unexplained,
        (_, _, false) => tally.skipped = unexplained,
        _ => cut_short = (unexplained > 0).then(|| format!("the total is {}", sum("total"))),
    }
    Ok(TestRun { runner: "pattern".into(), tally, cut_short, ..TestRun::default() })
}

struct TapOutput(tap::TapReader, Judge, Invocation);

pub fn tap_on_stdout(rule: &TestRule, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    Ok(Box::new(TapOutput(
        tap::TapReader::new(setting.keep_cases),
        Judge::new(rule, setting)?,
        Invocation::new(setting),
    )))
}

impl Probe for TapOutput {
    fn wants(&self, stream: Stream) -> bool {
        stream == Stream::Stdout
    }

    fn feed(&mut self, Text { text, .. }: Text) {
        self.0.feed(text);
    }

    fn finish(self: Box<Self>, facts: Facts) -> Result<Finding, Error> {
        Ok(match self.0.finish() {
            Some(run) => self.2.dry_run().map_or_else(|| self.1.judge(run, "", facts.code), no_result),
            None => no_result(format!("no TAP was found on stdout{}", hint_if_empty(Place::Stdout, facts))),
        })
    }
}

pub fn tap_files(path: PathBuf, rule: &TestRule, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    reports(path, read_tap, rule, setting)
}

pub fn junit_files(path: PathBuf, rule: &TestRule, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    reports(path, junit::read, rule, setting)
}

fn reports(
    path: PathBuf,
    read: fn(File, bool) -> Result<TestRun, String>,
    rule: &TestRule,
    setting: &Setting,
) -> Result<Box<dyn Probe>, Error> {
    let (judge, keep_cases) = (Judge::new(rule, setting)?, setting.keep_cases);
    let invocation = Invocation::new(setting);
    wrote::probe(path, setting, move |aftermath, facts| {
        if let Some(why) = invocation.dry_run() {
            return Ok(no_result(why));
        }
        let mut total = TestRun::default();
        let read = wrote::read_each(&aftermath, |Written { path, is_older_than_run, .. }, file| {
            let mut run = read(file, keep_cases)?;
            run.cut_short = run.cut_short.map(|why| format!("{}: {why}", path.display()));
            if *is_older_than_run || run.dated_no_later_than.is_some_and(|date| date < aftermath.began) {
                run.replayed.push(path.display().to_string());
            }
            total.runner = std::mem::take(&mut run.runner);
            total.absorb(run);
            Ok(())
        });
        Ok(read.map_or_else(no_result, |()| judge.judge(total, &wrote::sources(&aftermath), facts.code)))
    })
}

fn read_tap(file: File, keep_cases: bool) -> Result<TestRun, String> {
    let (mut file, mut visible) = (report_file::decoded(file), VisibleText::default());
    let mut reader = tap::TapReader::new(keep_cases);
    while let bytes @ [_, ..] = file.fill_buf().map_err(|error| error.to_string())? {
        visible.feed(bytes, |text| reader.feed(text));
        let length = bytes.len();
        file.consume(length);
    }
    visible.finish(|text| reader.feed(text));
    reader.finish().ok_or_else(|| "it holds no TAP".into())
}
