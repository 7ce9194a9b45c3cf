//! How a key differs from the one that last passed.

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::job::Terms;
use super::key::Key;
use super::tree::FileChange;
use crate::evidence::name;
use crate::spec::{CountBy, Evidence};
use crate::words::listed;

#[derive(Debug, Serialize)]
pub struct Difference {
    /// `None` if they differ and the earlier list is no longer kept.
    pub files: Option<Vec<FileChange>>,
    pub parts: Vec<Part>,
}

#[derive(Debug, Serialize)]
pub struct Part {
    pub name: String,
    /// Both are absent for a value that is kept only as a hash.
    pub was: Option<String>,
    pub now: Option<String>,
}

impl Difference {
    pub fn between(old: &Key, new: &Key, files: Option<Vec<FileChange>>) -> Difference {
        let mut parts = Vec::new();
        for ((name, was), (_, now)) in shown_parts(old).into_iter().zip(shown_parts(new)) {
            if was != now {
                parts.push(Part { name: name.into(), was: Some(was), now: Some(now) });
            }
        }
        if old.terms.input != new.terms.input {
            parts.push(Part { name: "the input".into(), was: None, now: None });
        }
        let names: BTreeSet<&String> = old.variables.keys().chain(new.variables.keys()).collect();
        let changed = names.into_iter().filter(|name| old.variables.get(*name) != new.variables.get(*name));
        parts.extend(changed.map(|name| Part { name: format!("${name}"), was: None, now: None }));
        Difference { files, parts }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.files.as_ref().is_some_and(Vec::is_empty)
    }
}

/// The names of what changed, as part of a line.
impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let files = match &self.files {
            None => Some("some files".to_owned()),
            Some(files) if files.is_empty() => None,
            Some(files) => Some(listed(files.iter().map(|file| &file.path))),
        };
        write!(out, "{}", self.parts.iter().map(|part| &part.name).chain(&files).format(", "))
    }
}

fn shown_parts(key: &Key) -> [(&'static str, String); 7] {
    let Terms { command, evidence, expect_failure, baseline, timeout, tty, name: _, directory: _, input: _ } =
        &key.terms;
    [
        ("the arguments", as_json(command)),
        ("the evidence", evidence.iter().map(describe).format("; ").to_string()),
        ("the expected failure", or_none(expect_failure.as_ref())),
        ("the baseline options", or_none(baseline.as_ref().map(as_json))),
        ("the timeout", or_none(timeout.map(humantime::format_duration))),
        ("the terminal option", as_json(tty)),
        ("the repository's name", or_none(key.repository.as_ref().map(as_json))),
    ]
}

fn describe(evidence: &Evidence) -> String {
    match evidence {
        Evidence::Count { by, .. } if *by != CountBy::default() => {
            format!("{} by {}", name(evidence), as_json(by))
        }
        _ => name(evidence),
    }
}

fn as_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a key is plain data")
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "none".into(), |value| value.to_string())
}
