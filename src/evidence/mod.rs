//! The predicates: what each looks for, and the probe that looks for it.

pub mod baseline;
mod count;
mod coverage;
pub mod dry_run;
mod matches;
mod mentions;
mod probe;
mod probes;
mod reads;
mod searching;
mod setting;
mod snapshot;
mod status;
mod test_rule;
mod test_sources;
mod wrote;
mod wrote_each;

pub use probe::{Facts, Finding};
pub use probes::{Findings, Probes};
pub use setting::Setting;
pub use snapshot::Snapshot;
#[cfg(test)]
pub use test_rule::test_state;
pub use test_rule::too_many_skipped;

use self::probe::Probe;
use crate::error::Error;
use crate::os_text::OsText;
use crate::spec::{CountBy, Evidence, TestRule};
use crate::words::counted;

/// What is looked for.
pub fn name(evidence: &Evidence) -> String {
    let executed = |rule: &TestRule| {
        let skipped = rule.max_skipped.map(|most| format!(" and at most {most} skipped")).unwrap_or_default();
        format!("at least {} executed{skipped}", counted(rule.min, "test"))
    };
    let shown =
        |globs: &[OsText]| globs.iter().map(|glob| glob.0.to_string_lossy()).collect::<Vec<_>>().join(" ");
    match evidence {
        Evidence::Matches { pattern, place } => format!("{place} matches {pattern}"),
        Evidence::Rejects { pattern, place } => format!("{place} does not match {pattern}"),
        Evidence::Count { pattern, place, min, by: CountBy::Matches } => {
            format!("{place} matches {pattern} at least {}", counted(*min, "time"))
        }
        Evidence::Count { pattern, place, min, .. } => {
            format!("{place} reports at least {min} via {pattern}")
        }
        Evidence::Mentions { globs } => format!("output names every file of {}", shown(globs)),
        Evidence::Reads { globs, .. } => format!("the command opens every file of {}", shown(globs)),
        Evidence::Wrote { path } => format!("{} was written during the run", path.display()),
        Evidence::WroteEach { path } => {
            format!("{} was written for every match of its wildcard", path.display())
        }
        Evidence::TookAtLeast { ms } => format!("the command took at least {ms}ms"),
        Evidence::Exits { codes } => format!("exit code is one of {}", status::list(codes)),
        Evidence::Tests { runner: None, rule } => executed(rule),
        Evidence::Tests { runner: Some(runner), rule } => format!("{runner} reports {}", executed(rule)),
        Evidence::TestsPattern { pattern, rule } => format!("{pattern} reports {}", executed(rule)),
        Evidence::Tap { rule } => format!("TAP on stdout reports {}", executed(rule)),
        Evidence::TapFile { path, rule } | Evidence::Junit { path, rule } => {
            format!("{} reports {}", path.display(), executed(rule))
        }
        Evidence::Coverage { path } => format!("{} reports a line covered", path.display()),
        Evidence::Custom {} => "a custom predicate holds".into(),
    }
}

/// Whether it can hold, by its nature, although no work was done.
pub fn is_weak(evidence: &Evidence) -> bool {
    matches!(evidence, Evidence::TookAtLeast { .. } | Evidence::Exits { .. } | Evidence::Count { min: 0, .. })
        || evidence.test_rule().is_some_and(|rule| rule.min == 0)
}

fn probe_for(evidence: &Evidence, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    match evidence.clone() {
        Evidence::Matches { pattern, place } => matches::expected(pattern, place, setting),
        Evidence::Rejects { pattern, place } => matches::rejected(pattern, place, setting),
        Evidence::Count { pattern, place, min, by } => count::probe(pattern, place, min, by, setting),
        Evidence::Mentions { globs } => mentions::probe(globs, setting),
        Evidence::Reads { globs, allow_untraced } => reads::probe(globs, allow_untraced, setting),
        Evidence::Wrote { path } => wrote::any(path, setting),
        Evidence::WroteEach { path } => wrote_each::probe(path, setting),
        Evidence::TookAtLeast { ms } => status::took_at_least(ms),
        Evidence::Exits { codes } => status::exits(codes),
        Evidence::Tests { runner, rule } => test_sources::runner(runner, &rule, setting),
        Evidence::TestsPattern { pattern, rule } => test_sources::pattern(pattern, &rule, setting),
        Evidence::Tap { rule } => test_sources::tap_on_stdout(&rule, setting),
        Evidence::TapFile { path, rule } => test_sources::tap_files(path, &rule, setting),
        Evidence::Junit { path, rule } => test_sources::junit_files(path, &rule, setting),
        Evidence::Coverage { path } => coverage::probe(path, setting),
        Evidence::Custom {} => {
            Ok(Box::new(|_| Finding { is_custom: true, ..Finding::new(false, "it gave no answer") }))
        }
    }
}
