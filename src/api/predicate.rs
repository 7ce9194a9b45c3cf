//! The built-in predicates on their own, outside a run, for custom ones to delegate to.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::options::{Options, shown};
use super::{from_value, parse, to_value};
use crate::error::Error;
use crate::evidence::{self, Facts, Probes, Setting};
use crate::outcome::Outcome;
use crate::run::unless_truncated;
use crate::spec::{Evidence, PatternSource};
use crate::stream::Stream;

pub(super) const A_PATTERN: &str = "a string or a regular expression";

/// For messages: what each argument must be.
const WANTED: [(&str, &str); 12] = [
    ("pattern", A_PATTERN),
    ("where", "output, stdout or stderr"),
    ("min", "a whole number, 0 or more"),
    ("maxSkipped", "a whole number, 0 or more"),
    ("allowEmpty", "a list of globs"),
    ("allowUntraced", "true or false"),
    ("by", "max, sum, min or matches"),
    ("path", "a path or a glob"),
    ("globs", "a glob or a list of globs"),
    ("ms", "a number of milliseconds"),
    ("codes", "an exit code or a list of them"),
    ("runner", "a runner's name"),
];

pub(super) fn pattern(value: Value) -> Option<PatternSource> {
    value.as_str().map(PatternSource::from).or_else(|| serde_json::from_value(value).ok())
}

/// From `{ kind, options, ... }`, which holds a constructor's arguments by name.
pub(super) fn read(description: Value) -> Result<Evidence, Error> {
    let mut given = Options::new(description)?;
    let options = Options::new(given.take("options", "an object")?.unwrap_or_default())?.into_rest();
    let mut arguments = given.into_rest();
    arguments.retain(|_, value| !value.is_null());
    if let Some(text) = arguments.get_mut("pattern").filter(|value| value.is_string()) {
        *text = json!({ "source": text });
    }
    let mut fields = options.clone();
    fields.retain(|_, value| !value.is_null());
    fields.extend(arguments.clone());
    let evidence = Evidence::deserialize(&fields).map_err(|error| blame(&fields, &error))?;

    let Value::Object(mut known) = to_value(&evidence) else { return Ok(evidence) };
    known.retain(|name, _| !arguments.contains_key(name));
    match options.keys().find(|name| !known.contains_key(*name)) {
        Some(name) => {
            let known: Vec<_> = known.keys().map(String::as_str).collect();
            Err(Error::invalid(format!("unknown option {name}; there are {}", known.join(", "))))
        }
        None => Ok(evidence),
    }
}

/// serde does not say which field it stopped at: it is the one that the error depends on.
fn blame(fields: &Map<String, Value>, error: &serde_json::Error) -> Error {
    let error_without = |name: &str| {
        let mut changed = fields.clone();
        changed.remove(name);
        Evidence::deserialize(&changed).err().map(|error| error.to_string())
    };
    let error = error.to_string();
    let blamed = WANTED.iter().find_map(|(name, wanted)| match fields.get(*name) {
        Some(value) if error_without(name).as_ref() != Some(&error) => {
            Some(format!("{name} must be {wanted}, not {}", shown(value)))
        }
        None if error.contains(&format!("`{name}`")) => Some(format!("the {name} is missing: give {wanted}")),
        _ => None,
    });
    Error::Invalid(blamed.unwrap_or(error))
}

/// Paths start from our own directory.
fn alone(json: &str) -> Result<(Evidence, Probes), Error> {
    let evidence = read(parse(json)?)?;
    let setting = Setting { directory: ".".into(), ..Setting::default() };
    Probes::new(std::slice::from_ref(&evidence), None, &setting).map(|probes| (evidence, probes))
}

/// `{ name, weak }`, if the predicate is valid.
pub fn describe(json: &str) -> Result<Value, Error> {
    let (evidence, _) = alone(json)?;
    Ok(json!({ "name": evidence::name(&evidence), "weak": evidence::is_weak(&evidence) }))
}

/// An opaque string, or null for a predicate that does not depend on how the files were.
pub fn before(json: &str) -> Result<Value, Error> {
    let (_, mut probes) = alone(json)?;
    probes.start()?;
    Ok(probes.snapshot().map(|snapshot| to_value(snapshot).to_string()).into())
}

pub fn check(json: &str, result: &str, before: Option<&str>) -> Result<Value, Error> {
    let ((_, mut probes), outcome) = (alone(json)?, from_value::<Outcome>("the result", parse(result)?)?);
    match probes.snapshot() {
        None => probes.start()?,
        // With nothing to compare to, every stale file would look new.
        Some(snapshot) => {
            *snapshot = before.and_then(|before| serde_json::from_str(before).ok()).ok_or_else(|| {
                Error::invalid("check() needs what before() returned, to tell a new file from a stale one")
            })?;
        }
    }
    let reads_output = Stream::BOTH.into_iter().any(|stream| probes.wants(stream));
    probes.feed(Stream::Stdout, outcome.stdout.as_bytes());
    probes.feed(Stream::Stderr, outcome.stderr.as_bytes());
    let facts = Facts { code: outcome.code, duration_ms: outcome.duration_ms, ..Facts::default() };
    let finding = probes.finish(facts)?.of_evidence.remove(0);
    let mut check = finding.check;
    // A run turns reported failures into ran-and-failed. A lone check has only this way to keep them from passing.
    if outcome.code == 0 && finding.tests.is_some_and(|tests| tests.shows_failure()) {
        check.satisfied = false;
        check.detail += ", although the command exited 0";
    }
    Ok(to_value(if reads_output && outcome.truncated { unless_truncated(check) } else { check }))
}
