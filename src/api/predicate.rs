//! The built-in predicates on their own, outside a run, for custom ones to delegate to.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::options::Options;
use super::{from_value, parse, to_value};
use crate::error::Error;
use crate::evidence::{self, Facts, Snapshot, Watch};
use crate::os_text::OsText;
use crate::outcome::Outcome;
use crate::run::unless_truncated;
use crate::spec::{Evidence, PatternSource};
use crate::stream::Stream;

pub(super) const A_PATTERN: &str = "a string or a regular expression";

pub(super) fn pattern(value: Value) -> Option<PatternSource> {
    value.as_str().map(PatternSource::from).or_else(|| serde_json::from_value(value).ok())
}

/// From `{ kind, options, ... }`, which holds a constructor's arguments by name.
pub(super) fn read(description: Value) -> Result<Evidence, Error> {
    let mut given = Options::new(description)?;
    let mut options = Options::new(given.take("options", "an object")?.unwrap_or_default())?;
    let source = |given: &mut Options| {
        given.take_as("pattern", A_PATTERN, pattern)?.ok_or_else(|| Error::invalid("the pattern is missing"))
    };
    let place =
        |from: &mut Options| from.take("where", "output, stdout or stderr").map(Option::unwrap_or_default);
    let min =
        |options: &mut Options| options.take("min", "a whole number, 0 or more").map(|min| min.unwrap_or(1));
    let path =
        |given: &mut Options| given.require::<OsText>("path", "a path or a glob").map(|p| PathBuf::from(p.0));
    let evidence = match &given.require::<String>("kind", "a name")?[..] {
        "matches" => Evidence::Matches { pattern: source(&mut given)?, place: place(&mut given)? },
        "rejects" => Evidence::Rejects { pattern: source(&mut given)?, place: place(&mut given)? },
        "count" => Evidence::Count {
            pattern: source(&mut given)?,
            place: place(&mut options)?,
            min: min(&mut options)?,
            by: options.take("by", "max, sum or min")?.unwrap_or_default(),
        },
        "wrote" => Evidence::Wrote { path: path(&mut given)? },
        "tookAtLeast" => Evidence::TookAtLeast { ms: given.require("ms", "a number of milliseconds")? },
        "exits" => Evidence::Exits { codes: given.require("codes", "an exit code or a list of them")? },
        "tests" => {
            Evidence::Tests { runner: options.take("runner", "a runner's name")?, min: min(&mut options)? }
        }
        "tap" => Evidence::Tap { min: min(&mut options)? },
        "tapFile" => Evidence::TapFile { path: path(&mut given)?, min: min(&mut options)? },
        "junit" => Evidence::Junit { path: path(&mut given)?, min: min(&mut options)? },
        "coverage" => Evidence::Coverage { path: path(&mut given)? },
        _ => Evidence::Custom {},
    };
    options.finish().map(|()| evidence)
}

/// `{ name, weak }`, if the predicate is valid.
pub fn describe(json: &str) -> Result<Value, Error> {
    let evidence = read(parse(json)?)?;
    evidence::validate(&evidence)?;
    Watch::new([&evidence], false)?;
    Ok(json!({ "name": evidence::name(&evidence), "weak": evidence::is_weak(&evidence) }))
}

/// An opaque string, or null for a predicate that looks at no file. Paths start from our own directory.
pub fn before(json: &str) -> Result<Value, Error> {
    let evidence = read(parse(json)?)?;
    let snapshot = evidence.written_path().map(|_| evidence::before(&evidence, Path::new(".")));
    Ok(snapshot.map(|snapshot| to_value(snapshot).to_string()).into())
}

pub fn check(json: &str, result: &str, before: Option<&str>) -> Result<Value, Error> {
    let (evidence, outcome): (_, Outcome) = (read(parse(json)?)?, from_value("the result", parse(result)?)?);
    let snapshot = match evidence.written_path() {
        None => Snapshot::default(),
        // With nothing to compare to, every stale file would look new.
        Some(_) => before.and_then(|before| serde_json::from_str(before).ok()).ok_or_else(|| {
            Error::invalid("check() needs what before() returned, to tell a new file from a stale one")
        })?,
    };
    let mut watch = Watch::new([&evidence], false)?;
    watch.feed(Stream::Stdout, outcome.stdout.as_bytes());
    watch.feed(Stream::Stderr, outcome.stderr.as_bytes());
    let facts = Facts { outcome: &outcome, directory: Path::new("."), keep_cases: false };
    let finding = evidence::after(&evidence, &snapshot, watch.finish().remove(0), &facts)?;
    let mut check = finding.check(&evidence);
    // A run turns reported failures into ran-and-failed. A lone check has only this way to keep them from passing.
    if outcome.code == 0 && finding.tests.is_some_and(|tests| tests.shows_failure()) {
        check.satisfied = false;
        check.detail += ", although the command exited 0";
    }
    let reads_output = evidence.written_path().is_none()
        && !matches!(evidence, Evidence::TookAtLeast { .. } | Evidence::Exits { .. });
    Ok(to_value(if reads_output && outcome.truncated { unless_truncated(check) } else { check }))
}
