//! The predicates. Each may look before the run, watch its output, and give a finding after it.

pub mod baseline;
mod count;
mod coverage;
mod matches;
mod snapshot;
mod status;
mod tests;
mod watch;
mod wrote;

use std::path::Path;

pub use snapshot::Snapshot;
#[cfg(test)]
pub use tests::test_state;
pub use watch::{Seen, Watch};

use crate::error::Error;
use crate::formats::{TestRun, junit};
use crate::outcome::{Check, Outcome};
use crate::spec::Evidence;
use crate::words::counted;

/// What a predicate is shown after the run.
pub struct Facts<'a> {
    /// So far without checks or a state.
    pub outcome: &'a Outcome,
    pub directory: &'a Path,
    pub keep_cases: bool,
}

#[derive(Default)]
pub struct Finding {
    pub satisfied: bool,
    pub detail: String,
    pub weak: bool,
    pub count: Option<f64>,
    /// `None` from test evidence means that no valid result came back.
    pub tests: Option<TestRun>,
}

impl Finding {
    fn new(satisfied: bool, detail: impl Into<String>) -> Finding {
        Finding { satisfied, detail: detail.into(), ..Finding::default() }
    }

    pub fn check(&self, evidence: &Evidence) -> Check {
        let weak = self.weak || is_weak(evidence);
        Check { name: name(evidence), satisfied: self.satisfied, detail: self.detail.clone(), weak }
    }
}

/// What is looked for.
pub fn name(evidence: &Evidence) -> String {
    let executed = |min: &u64| format!("at least {} executed", counted(*min, "test"));
    match evidence {
        Evidence::Matches { pattern, place } => format!("{place} matches {pattern}"),
        Evidence::Rejects { pattern, place } => format!("{place} does not match {pattern}"),
        Evidence::Count { pattern, place, min, .. } => {
            format!("{place} reports at least {min} via {pattern}")
        }
        Evidence::Wrote { path } => format!("{} was written during the run", path.display()),
        Evidence::TookAtLeast { ms } => format!("the command took at least {ms}ms"),
        Evidence::Exits { codes } => format!("exit code is one of {}", status::list(codes)),
        Evidence::Tests { runner: None, min } => executed(min),
        Evidence::Tests { runner: Some(runner), min } => format!("{runner} reports {}", executed(min)),
        Evidence::Tap { min } => format!("TAP on stdout reports {}", executed(min)),
        Evidence::TapFile { path, min } | Evidence::Junit { path, min } => {
            format!("{} reports {}", path.display(), executed(min))
        }
        Evidence::Coverage { path } => format!("{} reports a line covered", path.display()),
        Evidence::Custom {} => "a custom predicate holds".into(),
    }
}

/// Whether it can hold, by its nature, although no work was done.
pub fn is_weak(evidence: &Evidence) -> bool {
    use Evidence::*;
    matches!(
        evidence,
        TookAtLeast { .. }
            | Exits { .. }
            | Count { min: 0, .. }
            | Tests { min: 0, .. }
            | Tap { min: 0 }
            | TapFile { min: 0, .. }
            | Junit { min: 0, .. }
    )
}

/// Refuses a predicate that makes no sense. Patterns and runner names are checked by [`Watch::new`].
pub fn validate(evidence: &Evidence) -> Result<(), Error> {
    let problem = match evidence {
        Evidence::TookAtLeast { ms } if !(ms.is_finite() && *ms >= 0.0) => "a duration cannot be negative",
        Evidence::Exits { codes } if codes.is_empty() => "the list of exit codes is empty",
        _ if evidence.written_path().is_some_and(|path| path.as_os_str().is_empty()) => {
            "the path to be written is empty. Is a variable unset?"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(problem))
}

/// Blocks on the file system.
pub fn before(evidence: &Evidence, directory: &Path) -> Snapshot {
    evidence.written_path().map(|path| Snapshot::take(path, directory)).unwrap_or_default()
}

/// Blocks on the file system, for evidence that has a written path.
pub fn after(evidence: &Evidence, before: &Snapshot, seen: Seen, facts: &Facts) -> Result<Finding, Error> {
    let changes = |path| before.changes(path, facts.directory);
    Ok(match evidence {
        Evidence::Matches { pattern, place } => matches::expected(pattern, *place, seen)?,
        Evidence::Rejects { pattern, place } => matches::rejected(pattern, *place, seen)?,
        Evidence::Count { pattern, place, min, by } => count::judge(pattern, *place, *min, *by, seen)?,
        Evidence::Wrote { path } => wrote::judge(path, &changes(path)),
        Evidence::TookAtLeast { ms } => status::took_at_least(*ms, facts.outcome),
        Evidence::Exits { codes } => status::exits(codes, facts.outcome),
        Evidence::Tests { runner, min } => tests::from_runner(runner.as_deref(), *min, seen, facts),
        Evidence::Tap { min } => tests::from_tap(*min, seen, facts),
        Evidence::TapFile { path, min } => {
            tests::from_files(path, &changes(path), tests::read_tap, *min, facts)
        }
        Evidence::Junit { path, min } => tests::from_files(path, &changes(path), junit::read, *min, facts),
        Evidence::Coverage { path } => coverage::judge(path, &changes(path), facts.directory),
        // The run asks the host, and puts its answer in this one's place.
        Evidence::Custom {} => Finding::new(false, "it gave no answer"),
    })
}
