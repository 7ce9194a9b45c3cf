//! The tests that a report names. There can be millions, so all but the latest wait on disk.

use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::spill::{Spill, Spilled};

const CASES_IN_A_BATCH: usize = 8192;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    /// The enclosing suites, outermost first.
    pub suites: Vec<String>,
    pub name: String,
    pub status: CaseStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// `file:line`, with a column where the format gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CaseStatus {
    Passed,
    Failed,
    Skipped,
    Todo,
}

#[derive(Clone, Debug, Default)]
pub struct Cases {
    earlier: Vec<Spilled>,
    /// With no room on disk, all of them.
    latest: Vec<Case>,
    spill: Spill,
    count: usize,
}

impl Cases {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = Case> {
        self.earlier.iter().flat_map(read_batch).chain(self.latest.iter().cloned())
    }

    pub fn failed(&self) -> impl Iterator<Item = Case> {
        self.iter().filter(|case| case.status == CaseStatus::Failed)
    }

    /// With none of them in memory or in a file of their own, if there is room in `spill`.
    pub(crate) fn moved_to(self, spill: &mut Spill) -> Cases {
        let batches = self.earlier.iter().map(read_batch).chain([self.latest.clone()]);
        match batches.map(|batch| spill.put(&batch)).collect() {
            Ok(earlier) => Cases { earlier, count: self.count, ..Cases::default() },
            Err(_) => self,
        }
    }

    /// Changes each case in turn, newest first, for as long as `change` returns true.
    pub(super) fn change_latest(&mut self, mut change: impl FnMut(&mut Case) -> bool) {
        let mut goes_on = self.latest.iter_mut().rev().all(&mut change);
        let mut changed = Vec::new();
        while goes_on && let Some(batch) = self.earlier.pop() {
            let mut cases = read_batch(&batch);
            goes_on = cases.iter_mut().rev().all(&mut change);
            changed.push(self.spill.put(&cases).unwrap_or(batch));
        }
        self.earlier.extend(changed.into_iter().rev());
    }
}

/// Cases decide no verdict, but a report must not pass for whole when some of them were lost.
fn read_batch(batch: &Spilled) -> Vec<Case> {
    batch.read().unwrap_or_else(|error| {
        let (name, message) = ("tests that didrun could not read back".into(), Some(error.to_string()));
        let status = CaseStatus::Failed;
        vec![Case { suites: Vec::new(), name, status, message, location: None, duration_ms: None }]
    })
}

impl Extend<Case> for Cases {
    fn extend<I: IntoIterator<Item = Case>>(&mut self, cases: I) {
        for case in cases {
            self.latest.push(case);
            self.count += 1;
            if self.latest.len().is_multiple_of(CASES_IN_A_BATCH)
                && let Ok(batch) = self.spill.put(&self.latest)
            {
                self.earlier.push(batch);
                self.latest.clear();
            }
        }
    }
}

impl PartialEq for Cases {
    fn eq(&self, other: &Cases) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Serialize for Cases {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Cases {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Cases, D::Error> {
        deserializer.deserialize_seq(Cases::default())
    }
}

impl<'de> Visitor<'de> for Cases {
    type Value = Cases;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of test cases")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Cases, A::Error> {
        while let Some(case) = list.next_element::<Case>()? {
            self.extend([case]);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_on_disk_keep_their_order_and_take_changes() {
        let case = |number: usize| Case {
            suites: Vec::new(),
            name: number.to_string(),
            status: CaseStatus::Passed,
            message: None,
            location: None,
            duration_ms: None,
        };
        let (count, first_changed) = (3 * CASES_IN_A_BATCH + 5, CASES_IN_A_BATCH + 7);
        let mut cases = Cases::default();
        cases.extend((0..count).map(case));
        assert_eq!((cases.len(), cases.latest.len()), (count, 5));
        cases.change_latest(|case| {
            case.status = CaseStatus::Failed;
            case.name != first_changed.to_string()
        });
        let cases: Cases = serde_json::from_str(&serde_json::to_string(&cases).unwrap()).unwrap();
        assert!(cases.iter().map(|case| case.name).eq((0..count).map(|number| number.to_string())));
        assert!(cases.failed().map(|case| case.name).eq((first_changed..count).map(|n| n.to_string())));
    }
}
