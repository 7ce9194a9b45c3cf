//! The journal, summed up for each check.

use std::collections::BTreeMap;

use serde::Serialize;

use super::store::JournalEntry;
use super::{Environment, Repository, name};
use crate::error::Error;
use crate::outcome::State;
use crate::process::Control;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct History {
    pub saved_ms: u64,
    pub checks: Vec<CheckHistory>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckHistory {
    pub name: String,
    pub directory: String,
    pub passed: u64,
    /// Any finished run that did not pass.
    pub failed: u64,
    pub skipped: u64,
    pub flaky: bool,
    pub saved_ms: u64,
    /// Oldest first.
    pub results: Vec<JournalEntry>,
}

/// Of the repository that holds the current directory.
pub async fn history(name: Option<&str>, control: &Control) -> Result<History, Error> {
    let repository = Repository::open_in(Environment::new(None, None), Vec::new(), control).await?;
    let entries = repository.read(|copy| copy.local.journal().entries()).await?;
    let name = name.map(name::make_from);
    let mut by_check: BTreeMap<(String, String), Vec<JournalEntry>> = BTreeMap::new();
    for entry in entries {
        if name.as_ref().is_none_or(|name| *name == entry.name) {
            by_check.entry((entry.name.clone(), entry.directory.clone())).or_default().push(entry);
        }
    }
    let checks: Vec<_> =
        by_check.into_iter().map(|((name, directory), results)| sum_up(name, directory, results)).collect();
    Ok(History { saved_ms: total(checks.iter().map(|check| check.saved_ms)), checks })
}

fn sum_up(name: String, directory: String, results: Vec<JournalEntry>) -> CheckHistory {
    let skips = || results.iter().filter(|entry| entry.skipped);
    let runs = || results.iter().filter(|entry| !entry.skipped && !entry.interrupted);
    CheckHistory {
        name,
        directory,
        passed: runs().filter(|entry| entry.state == State::RanAndPassed).count() as u64,
        failed: runs().filter(|entry| entry.state != State::RanAndPassed).count() as u64,
        skipped: skips().count() as u64,
        flaky: results.iter().any(|entry| entry.flaky),
        saved_ms: total(skips().map(|entry| entry.duration_ms)),
        results,
    }
}

fn total(durations: impl Iterator<Item = u64>) -> u64 {
    durations.fold(0, u64::saturating_add)
}
