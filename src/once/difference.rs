//! How a key differs from one that passed.

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::job::KeyInputs;
use super::key::Key;
use super::surroundings::{Surroundings, ToolIdentity, differing, subject_of};
use super::tree::{FileChange, Manifest};
use crate::evidence::name;
use crate::spec::Evidence;
use crate::words::{listed, one_line};

#[derive(Debug, Serialize)]
pub struct Difference {
    /// `None` if they differ and the earlier list is no longer kept.
    pub files: Option<Vec<FileChange>>,
    pub parts: Vec<ChangedPart>,
    /// All that changed is ignored files outside any package.
    #[serde(skip)]
    pub is_only_ignored: bool,
}

#[derive(Debug, Serialize)]
pub struct ChangedPart {
    pub name: String,
    /// Both are absent for a value that is kept only as a hash.
    pub was: Option<String>,
    pub now: Option<String>,
    /// The values fit in a line beside the name.
    #[serde(skip)]
    pub is_brief: bool,
}

/// The list of files behind a digest, if it is still known.
pub type Manifests<'a> = &'a dyn Fn(&str) -> Option<Manifest>;

impl Difference {
    /// `None` if nothing differs.
    pub fn between(old: &Key, new: &Key, manifests: Manifests) -> Option<Difference> {
        let shown =
            shown_parts(old).into_iter().zip(shown_parts(new)).filter(|((_, was), (_, now))| was != now);
        let mut parts = shown
            .map(|((name, was), (_, now))| ChangedPart {
                was: Some(was),
                now: Some(now),
                ..ChangedPart::called(name)
            })
            .collect::<Vec<_>>();
        parts.extend((old.inputs.input != new.inputs.input).then(|| ChangedPart::called("the input")));
        parts.extend(
            differing(&old.commands, &new.commands)
                .map(|line| subject_of(line).map_or_else(|| format!("the output of `{line}`"), String::from))
                .dedup()
                .map(ChangedPart::called),
        );
        parts.extend(
            (old.traced != new.traced).then(|| ChangedPart::called("the files that the evidence names")),
        );
        let mut variables = BTreeSet::new();

        let changes = |was: &String, now: &String| match was == now {
            true => Some(Vec::new()),
            false => Some(manifests(now)?.changes_since(&manifests(was)?)),
        };
        let mut lists = vec![changes(&old.files, &new.files)];
        let mut is_only_ignored = false;
        match (&old.surroundings, &new.surroundings) {
            (Some(was), Some(now)) => {
                parts.extend(machine_changes(was, now));
                variables.extend(differing(&old.variables, &new.variables));
                variables.extend(differing(&was.variables, &now.variables));
                lists.extend(was.files.iter().zip(&now.files).map(|(was, now)| changes(was, now)));
                parts.extend(package_changes(was, now, changes));
                is_only_ignored =
                    new.traced.is_none() && old.files == new.files && was.files[1..] == now.files[1..];
            }
            _ => parts.push(ChangedPart::called(
                "didrun, which now compares tools, variables and ignored files too",
            )),
        }
        parts.extend(variables.into_iter().map(|name| ChangedPart::called(format!("${name}"))));
        let files = lists
            .into_iter()
            .collect::<Option<Vec<_>>>()
            .map(|lists| lists.into_iter().flatten().unique_by(|file| file.path.clone()).collect::<Vec<_>>());
        let is_empty = parts.is_empty() && files.as_ref().is_some_and(Vec::is_empty);
        (!is_empty).then_some(Difference {
            is_only_ignored: is_only_ignored && parts.is_empty(),
            files,
            parts,
        })
    }
}

impl ChangedPart {
    fn called(name: impl Into<String>) -> ChangedPart {
        ChangedPart { name: name.into(), was: None, now: None, is_brief: false }
    }

    fn brief(name: &str, was: &str, now: &str) -> ChangedPart {
        ChangedPart { name: name.into(), was: Some(was.into()), now: Some(now.into()), is_brief: true }
    }
}

impl fmt::Display for ChangedPart {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let values = self.was.as_ref().zip(self.now.as_ref()).filter(|_| self.is_brief);
        let values = values.map(|(was, now)| format!(" {was} → {now}")).unwrap_or_default();
        write!(out, "{}", one_line(&format!("{}{values}", self.name)))
    }
}

/// The names of what changed, as part of a line.
impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const PARTS_IN_A_LINE: usize = 8;
        let files = match &self.files {
            None => Some("some files".to_owned()),
            Some(files) if files.is_empty() => None,
            Some(files) => Some(listed(files.iter().map(|file| &file.path))),
        };
        let parts = self.parts.iter().take(PARTS_IN_A_LINE).map(ToString::to_string);
        let rest = self.parts.len().checked_sub(PARTS_IN_A_LINE).filter(|rest| *rest > 0);
        write!(
            out,
            "{}",
            parts.chain(rest.map(|rest| format!("{rest} more like these"))).chain(files).format(", ")
        )
    }
}

fn machine_changes(was: &Surroundings, now: &Surroundings) -> Vec<ChangedPart> {
    let platform = (was.platform != now.platform)
        .then(|| ChangedPart::brief("the platform", &was.platform, &now.platform));
    let tools = differing(&was.tools, &now.tools).map(|name| {
        let version =
            |tool: Option<&ToolIdentity>| tool.map_or(Some("none".into()), |tool| tool.version.clone());
        match version(was.tools.get(name)).zip(version(now.tools.get(name))) {
            Some((was, now)) if was != now => ChangedPart::brief(name, &was, &now),
            _ => ChangedPart::called(name),
        }
    });
    platform.into_iter().chain(tools).collect()
}

fn package_changes(
    was: &Surroundings,
    now: &Surroundings,
    changes: impl Fn(&String, &String) -> Option<Vec<FileChange>>,
) -> Option<ChangedPart> {
    if was.packages == now.packages {
        return None;
    }
    let files = was.packages.iter().zip(&now.packages).filter_map(|(was, now)| changes(was, now)).flatten();
    let packages: BTreeSet<String> =
        files.filter_map(|file| file.path.split('/').next().map(String::from)).collect();
    let names = if packages.is_empty() { String::new() } else { format!(" ({})", listed(packages)) };
    Some(ChangedPart::called(format!("Python's installed packages{names}")))
}

fn shown_parts(key: &Key) -> [(&'static str, String); 8] {
    let KeyInputs {
        command,
        evidence,
        expect_failure,
        baseline,
        timeout,
        tty,
        trace,
        name: _,
        directory: _,
        input: _,
    } = &key.inputs;
    [
        ("the arguments", as_json(command)),
        ("the evidence", evidence.iter().map(describe).format("; ").to_string()),
        ("the expected failure", or_none(expect_failure.as_ref())),
        ("the baseline options", or_none(baseline.as_ref().map(as_json))),
        ("the timeout", or_none(timeout.map(humantime::format_duration))),
        ("the terminal option", as_json(tty)),
        ("the trace option", as_json(trace)),
        ("the repository's name", or_none(key.repository.as_ref().map(as_json))),
    ]
}

/// The name leaves some options out.
fn describe(evidence: &Evidence) -> String {
    format!("{} {}", name(evidence), as_json(evidence))
}

fn as_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a key is plain data")
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "none".into(), |value| value.to_string())
}
