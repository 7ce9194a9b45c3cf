//! Counts of tests: in all, and for each part of a run.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// Further parts lose their names, and count as part of their task.
pub const MAX_PARTS: usize = 100_000;
pub const TASK_SEPARATOR: &str = " › ";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub passed: u64,
    pub failed: u64,
    pub todo: u64,
    /// Skipped, ignored, disabled or filtered out.
    pub skipped: u64,
}

impl Tally {
    pub fn executed(self) -> u64 {
        self.passed.saturating_add(self.failed)
    }

    pub fn not_executed(self) -> u64 {
        self.skipped.saturating_add(self.todo)
    }

    pub fn total(self) -> u64 {
        self.executed().saturating_add(self.not_executed())
    }

    /// What is left without `other`, and never less than nothing.
    pub fn less(self, other: Tally) -> Tally {
        self.combine(other, u64::saturating_sub)
    }

    fn combine(self, other: Tally, with: fn(u64, u64) -> u64) -> Tally {
        Tally {
            passed: with(self.passed, other.passed),
            failed: with(self.failed, other.failed),
            todo: with(self.todo, other.todo),
            skipped: with(self.skipped, other.skipped),
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        *self = self.combine(other, u64::saturating_add);
    }
}

/// The same between runs and machines. Either half may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct PartName {
    /// The workspace task or tox environment.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub task: String,
    /// The file, package, binary or top-level suite. Without one, the part is the rest of its task.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
}

impl fmt::Display for PartName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let between = if self.task.is_empty() || self.name.is_empty() { "" } else { TASK_SEPARATOR };
        write!(out, "{}{between}{}", self.task, self.name)
    }
}

/// Sorted, with each name once. A part with no tally was named by the runner, but not counted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Part>", into = "Vec<Part>")]
pub struct Parts(BTreeMap<PartName, Option<Tally>>);

#[derive(Serialize, Deserialize)]
struct Part {
    #[serde(flatten)]
    name: PartName,
    #[serde(flatten)]
    tally: Option<Tally>,
}

impl Parts {
    /// Parts of one name are summed.
    pub fn add(&mut self, mut name: PartName, tally: Option<Tally>) {
        if self.0.len() >= MAX_PARTS && !self.0.contains_key(&name) {
            name.name.clear();
        }
        let known = self.0.entry(name).or_default();
        if let Some(tally) = tally {
            *known.get_or_insert_default() += tally;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&PartName, Option<Tally>)> {
        self.0.iter().map(|(name, tally)| (name, *tally))
    }

    pub fn sum(&self) -> Tally {
        let mut sum = Tally::default();
        self.0.values().flatten().for_each(|tally| sum += *tally);
        sum
    }
}

impl IntoIterator for Parts {
    type Item = (PartName, Option<Tally>);
    type IntoIter = std::collections::btree_map::IntoIter<PartName, Option<Tally>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl Extend<(PartName, Option<Tally>)> for Parts {
    fn extend<I: IntoIterator<Item = (PartName, Option<Tally>)>>(&mut self, parts: I) {
        parts.into_iter().for_each(|(name, tally)| self.add(name, tally));
    }
}

impl From<Vec<Part>> for Parts {
    fn from(list: Vec<Part>) -> Parts {
        let mut parts = Parts::default();
        parts.extend(list.into_iter().map(|part| (part.name, part.tally)));
        parts
    }
}

impl From<Parts> for Vec<Part> {
    fn from(parts: Parts) -> Vec<Part> {
        parts.into_iter().map(|(name, tally)| Part { name, tally }).collect()
    }
}
