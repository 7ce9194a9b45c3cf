//! Whether a result shows that tests ran. Whatever the source, this one rule judges it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use globset::{Glob, GlobSet};

use super::probe::Finding;
use super::setting::Setting;
use crate::error::Error;
use crate::formats::TestRun;
use crate::outcome::Cause;
use crate::parts::{PartName, Parts};
use crate::paths::spellings;
use crate::spec::TestRule;
use crate::words::{counted, listed, listed_up_to};

const TASKS_NAMED: usize = 20;

pub struct Judge {
    min: u64,
    max_skipped: Option<u64>,
    may_be_empty: GlobSet,
    directory: PathBuf,
}

impl Judge {
    pub fn new(
        TestRule { min, max_skipped, allow_empty }: &TestRule,
        setting: &Setting,
    ) -> Result<Judge, Error> {
        let globs = allow_empty.iter().map(|name| Glob::new(name)).collect::<Result<Vec<_>, _>>();
        let may_be_empty = globs.and_then(GlobSet::new).map_err(|error| Error::invalid(error.to_string()))?;
        Ok(Judge { min: *min, max_skipped: *max_skipped, may_be_empty, directory: setting.directory.clone() })
    }

    /// `source` ends the detail's first clause, and `code` is the command's.
    pub fn judge(&self, mut run: TestRun, source: &str, code: i64) -> Finding {
        self.make_portable(&mut run.parts);
        let (tally, executed, min) = (run.tally, run.tally.executed(), self.min);
        let mut counts =
            format!("{} passed, {} failed, {} skipped", tally.passed, tally.failed, tally.not_executed());
        if run.errors > 0 {
            counts += &format!(", {} outside any test", counted(run.errors, "error"));
        }
        if run.retried > 0 {
            counts += &format!(" ({} passed only on a retry)", run.retried);
        }
        let mut detail = match &run.cut_short {
            Some(why) => format!("cut short after {} ({why})", counted(executed, "test")),
            None if executed >= min => counts,
            None if executed > 0 => format!("only {executed} executed, which is below {min}: {counts}"),
            None if run.errors > 0 => format!("no test was executed: {counts}"),
            None if tally.not_executed() > 0 => format!("all {} skipped", tally.not_executed()),
            None => "no tests found".into(),
        };
        detail += source;

        let empty = self.empty_tasks(&run.parts);
        let empty = (!empty.is_empty())
            .then(|| format!("no tests were found in {}", listed_up_to(TASKS_NAMED, &empty)));
        let skipped = too_many_skipped(tally.not_executed(), self.max_skipped, &run.parts);
        // After a non-zero exit an unfinished result is a crash: the tests did run, and that is a failure.
        let satisfied =
            executed >= min && (run.cut_short.is_none() || code != 0) && empty.is_none() && skipped.is_none();
        let replayed =
            (!run.replayed.is_empty()).then(|| format!("replayed from a cache: {}", listed(&run.replayed)));
        let is_weak = run.weakness.is_some() || replayed.is_some();

        let mut notes = Vec::from_iter(
            empty
                .is_some()
                .then(|| "If a task has no tests on purpose, excuse it with --allow-empty NAME.".into()),
        );
        let silent: Vec<_> = run.tasks_without_tests.iter().filter(|task| !self.excuses(task)).collect();
        if !silent.is_empty() {
            notes.push(format!(
                "These tasks showed no test runner, or were skipped: {}.",
                listed_up_to(TASKS_NAMED, silent)
            ));
        }
        detail.extend(
            [empty, skipped, replayed, run.weakness.clone()]
                .into_iter()
                .flatten()
                .map(|more| format!(" — {more}")),
        );

        let rest = tally.less(run.parts.sum());
        if rest.total() > 0 {
            run.parts.add(PartName::default(), Some(rest));
        }
        let gap = run.cut_short.is_some().then_some(Cause::NoResult);
        Finding { tests: Some(run), gap, notes, ..Finding::new(satisfied, detail) }.weak_if(is_weak)
    }

    /// No reader knows the run's directory, so a part may come named by an absolute path.
    fn make_portable(&self, parts: &mut Parts) {
        let is_absolute = |name: &str| name.starts_with('/') || name.get(1..3) == Some(":/");
        if !parts.iter().any(|(part, _)| is_absolute(&part.name)) {
            return;
        }
        let roots = spellings(&self.directory);
        for (PartName { task, name }, tally) in std::mem::take(parts) {
            let inside = || roots.iter().find_map(|root| name.strip_prefix(root));
            // A file elsewhere, as in a container, keeps only its own name. A title such as /api/users is no file.
            let elsewhere = || name.rsplit('/').next().filter(|last| last.contains('.'));
            let portable = is_absolute(&name).then(|| inside().or_else(elsewhere)).flatten();
            parts.add(PartName { task, name: portable.unwrap_or(&name).into() }, tally);
        }
    }

    /// A package or a binary with no tests is normal. A task that was set up to run some is not.
    fn empty_tasks<'a>(&self, parts: &'a Parts) -> Vec<&'a str> {
        let mut has_tests = BTreeMap::new();
        for (PartName { task, .. }, tally) in parts.iter() {
            *has_tests.entry(&task[..]).or_insert(false) |= tally.is_some_and(|tally| tally.total() > 0);
        }
        has_tests.retain(|task, has_tests| !*has_tests && !task.is_empty() && !self.excuses(task));
        has_tests.into_keys().collect()
    }

    /// `@shop/web:test:unit` also answers to `@shop/web` and to `web`.
    fn excuses(&self, task: &str) -> bool {
        let package = task.split([':', '#', ' ']).next().unwrap_or(task);
        [task, package, package.rsplit('/').next().unwrap_or(package)]
            .iter()
            .any(|name| self.may_be_empty.is_match(name))
    }
}

/// The complaint, which names the parts that skipped the most.
pub fn too_many_skipped(skipped: u64, most: Option<u64>, parts: &Parts) -> Option<String> {
    let most = most.filter(|most| skipped > *most)?;
    let skipping = parts.iter().filter_map(|(name, tally)| Some((name, tally?.not_executed())));
    let mut skipping: Vec<_> =
        skipping.filter(|(name, skipped)| *skipped > 0 && **name != PartName::default()).collect();
    skipping.sort_by_key(|(_, skipped)| std::cmp::Reverse(*skipped));
    let places = listed(skipping.iter().map(|(name, skipped)| format!("{skipped} in {name}")));
    Some(format!(
        "{skipped} skipped is more than {most}{}{places}",
        if places.is_empty() { "" } else { ": " }
    ))
}

/// The state that `--tests` gives a command that reported `run` and exited with `code`.
#[cfg(test)]
pub fn test_state(run: Option<&TestRun>, code: i64) -> crate::outcome::State {
    let judge = Judge::new(&TestRule::default(), &Setting::default()).unwrap();
    let finding = run.map(|run| judge.judge(run.clone(), "", code)).unwrap_or_default();
    let findings = super::Findings { of_evidence: vec![finding], of_failure: None };
    let seen = crate::outcome::Outcome { code, ..Default::default() };
    let observation =
        crate::verdict::Observation { seen, findings, lost_output: false, left_behind: false, trace: None };
    crate::verdict::judge(observation, None).unwrap().outcome.state
}
