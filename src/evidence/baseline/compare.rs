//! Holds a run's parts to the committed ones.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::file::{Committed, REST};
use crate::parts::{PartName, Parts, TASK_SEPARATOR, Tally};
use crate::words::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub executed: f64,
    pub skipped: u64,
}

impl std::ops::AddAssign for Size {
    fn add_assign(&mut self, other: Size) {
        self.executed += other.executed;
        self.skipped = self.skipped.saturating_add(other.skipped);
    }
}

impl From<Tally> for Size {
    fn from(tally: Tally) -> Size {
        Size { executed: tally.executed() as f64, skipped: tally.not_executed() }
    }
}

/// By label. `None` for a part that is only known to be present.
type Sizes = BTreeMap<String, Option<Size>>;

/// What a run counted.
#[derive(Default)]
pub struct Measured {
    pub total: Option<f64>,
    sizes: Sizes,
    counts_tests: bool,
    /// The parts are the files of `each`, which no reporter can rename.
    are_files: bool,
}

impl Measured {
    /// With no parts, the count is all there is.
    pub fn of(count: Option<f64>, parts: &Parts) -> Measured {
        let mut measured = Measured { total: count, counts_tests: !parts.is_empty(), ..Measured::default() };
        parts.iter().for_each(|(name, tally)| add(&mut measured.sizes, label(name), tally.map(Size::from)));
        if parts.is_empty() {
            add(&mut measured.sizes, REST.into(), count.map(|executed| Size { executed, skipped: 0 }));
        }
        measured
    }

    pub fn add_file(&mut self, name: &PartName, size: Size, counts_tests: bool) {
        *self.total.get_or_insert(0.0) += size.executed;
        self.counts_tests |= counts_tests;
        self.are_files = true;
        add(&mut self.sizes, label(name), Some(size));
    }

    /// A part in which nothing ran has nothing to lose.
    pub(super) fn to_commit(&self) -> Committed {
        let counts = self.sizes.iter().map(|(label, size)| (label.clone(), size.map(|size| size.executed)));
        Committed(counts.filter(|(_, count)| count.is_none_or(|count| count > 0.0)).collect())
    }
}

fn add(sizes: &mut Sizes, label: String, size: Option<Size>) {
    let known = sizes.entry(label).or_default();
    size.into_iter().for_each(|size| *known.get_or_insert_default() += size);
}

fn label(PartName { task, name }: &PartName) -> String {
    PartName { task: task.clone(), name: if name.is_empty() { REST } else { name }.into() }.to_string()
}

fn task_of(label: &str) -> &str {
    label.split_once(TASK_SEPARATOR).map_or("", |(task, _)| task)
}

fn rest_of(task: &str) -> String {
    label(&PartName { task: task.into(), name: String::new() })
}

fn is_named(label: &str) -> bool {
    !label.ends_with(REST)
}

/// How finely the two sides could be compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolution {
    Parts,
    /// Of some tasks, only the totals.
    Tasks,
    Total,
}

#[derive(Debug)]
pub struct Comparison {
    pub losses: Vec<String>,
    pub renames: Vec<String>,
    pub resolution: Resolution,
}

pub fn compare(committed: &Committed, measured: &Measured, tolerance_percent: f64) -> Comparison {
    let size = |executed| Size { executed, skipped: 0 };
    let before: Sizes = committed.0.iter().map(|(label, count)| (label.clone(), count.map(size))).collect();
    let now = &measured.sizes;
    let by = |resolution, before: &Sizes, now: &Sizes| {
        let (losses, renames) = losses_and_renames(before, now, tolerance_percent, measured.counts_tests);
        Comparison { losses, renames, resolution }
    };
    let by_total = || by(Resolution::Total, &folded(&before, |_| Some("")), &folded(now, |_| Some("")));
    if !committed.has_parts() {
        return by_total();
    }
    let by_parts = by(Resolution::Parts, &before, now);
    // Another reporter moves the tests to other labels. If none has turned up anywhere, they were lost.
    let executed = |size: Option<&Option<Size>>| size.map(|size| size.map_or(0.0, |size| size.executed));
    let has_gained = now.iter().any(|(label, size)| match (executed(before.get(label)), size) {
        (earlier, Some(size)) => size.executed > earlier.unwrap_or(0.0),
        (earlier, None) => earlier.is_none(),
    });
    if by_parts.losses.is_empty() || !has_gained || measured.are_files {
        return by_parts;
    }

    let shares_a_part = before.keys().any(|label| is_named(label) && now.contains_key(label));
    let [earlier, later] = [&before, now].map(tasks);
    let shared = earlier.iter().filter_map(|(task, named)| Some((*task, *named, *later.get(task)?)));
    if !shares_a_part && shared.clone().all(|(task, ..)| task.is_empty()) {
        return by_total();
    }
    let incomparable =
        shared.filter(|(_, was_named, is_named)| was_named != is_named || (*is_named && !shares_a_part));
    let incomparable: BTreeSet<_> = incomparable.map(|(task, ..)| task).collect();
    if incomparable.is_empty() {
        return by_parts;
    }
    let [before, now] = [&before, now].map(|sizes| folded(sizes, |task| incomparable.get(task).copied()));
    by(Resolution::Tasks, &before, &now)
}

/// Each task, and whether it has a named part.
fn tasks(sizes: &Sizes) -> BTreeMap<&str, bool> {
    let mut tasks = BTreeMap::new();
    sizes.keys().for_each(|label| *tasks.entry(task_of(label)).or_default() |= is_named(label));
    tasks
}

/// Moves the parts of each task for which `into` names a task into the rest of that one.
fn folded<'a>(sizes: &Sizes, into: impl Fn(&str) -> Option<&'a str>) -> Sizes {
    let mut folded = Sizes::new();
    for (label, size) in sizes {
        match into(task_of(label)) {
            Some(task) => add(&mut folded, rest_of(task), Some(size.unwrap_or_default())),
            None => add(&mut folded, label.clone(), *size),
        }
    }
    folded
}

/// A part that only one side counts has its tests among the rest on the other, so both must have it there.
fn pooled(ours: &Sizes, theirs: &Sizes) -> Sizes {
    let mut pooled = Sizes::new();
    for (label, size) in ours {
        let is_uncounted_there = size.is_some() && theirs.get(label).is_some_and(Option::is_none);
        add(&mut pooled, label.clone(), size.filter(|_| !is_uncounted_there));
        if is_uncounted_there {
            add(&mut pooled, rest_of(task_of(label)), *size);
        }
    }
    pooled
}

fn losses_and_renames(
    before: &Sizes,
    now: &Sizes,
    tolerance: f64,
    counts_tests: bool,
) -> (Vec<String>, Vec<String>) {
    let (before, now) = (pooled(before, now), pooled(now, before));
    // An uncounted part is as large as the rest that it lies in.
    let measure = |sizes: &Sizes, label: &str, size: &Option<Size>| {
        let executed =
            size.or_else(|| *sizes.get(&rest_of(task_of(label)))?).map_or(0.0, |size| size.executed);
        (size.is_some(), executed.to_bits())
    };
    let mut newcomers = HashMap::<_, BTreeSet<&str>>::new();
    for (label, size) in now.iter().filter(|(label, _)| !before.contains_key(*label)) {
        newcomers.entry(measure(&now, label, size)).or_default().insert(label);
    }
    let tasks_before = tasks(&before);
    let shown = |label: &str| match task_of(label) {
        task if !is_named(label) && tasks_before.get(task) == Some(&false) && !task.is_empty() => {
            task.to_owned()
        }
        _ => label.to_owned(),
    };
    let (mut losses, mut renames) = (Vec::new(), Vec::new());
    for (label, earlier) in &before {
        let amount = |size: Size| {
            if counts_tests { counted(size.executed as u64, "test") } else { size.executed.to_string() }
        };
        let loss = match (*earlier, now.get(label)) {
            (Some(earlier), _) if earlier.executed == 0.0 => continue,
            (Some(earlier), Some(Some(later)))
                if later.executed < earlier.executed * (100.0 - tolerance) / 100.0 =>
            {
                match (later.executed, later.skipped, counts_tests) {
                    (0.0, 0, _) => format!("{}, now none", amount(earlier)),
                    (now, _, false) => format!("{}, now {now}", earlier.executed),
                    (now, 0, _) => format!("{} executed, now {now}", earlier.executed),
                    (now, skipped, _) => {
                        format!("{} executed, now {now} ({skipped} skipped)", earlier.executed)
                    }
                }
            }
            (_, Some(_)) => continue,
            (earlier, None) => {
                let alike = newcomers.entry(measure(&before, label, &earlier)).or_default();
                // The label that sorts nearest is the likeliest to be the same file or task.
                let nearest = alike.range(&label[..]..).next().or(alike.last()).copied();
                if let Some(newcomer) = nearest.and_then(|nearest| alike.take(nearest)) {
                    renames.push(format!("{label} → {newcomer}"));
                    continue;
                }
                earlier.map_or("it ran, and now does not".into(), |earlier| {
                    format!("{}, now none", amount(earlier))
                })
            }
        };
        losses.push(format!("{}: {loss}", shown(label)));
    }
    (losses, renames)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// From `task/name=count`, where `?` is no count, `2+3` has three skipped, and `*` is the rest.
    fn measured(parts: &str) -> Measured {
        let mut all = Parts::default();
        for (label, count) in parts.split_whitespace().map(|part| part.split_once('=').unwrap()) {
            let (task, name) = label.split_once('/').unwrap_or(("", label));
            let (passed, skipped) = count.split_once('+').unwrap_or((count, "0"));
            let tally = passed.parse().ok().map(|passed| Tally {
                passed,
                skipped: skipped.parse().unwrap(),
                ..Tally::default()
            });
            all.add(PartName { task: task.into(), name: name.replace('*', "") }, tally);
        }
        Measured::of(Some(all.sum().executed() as f64), &all)
    }

    fn compared(before: &str, now: &str) -> Comparison {
        compare(&measured(before).to_commit(), &measured(now), 0.0)
    }

    #[test]
    fn a_part_that_shrank_or_vanished_is_named_even_if_the_total_grew() {
        for (before, now, loss) in [
            ("p/a=26 p/b=1", "p/b=99", "p › a: 26 tests, now none"),
            ("a=34 b=1", "a=2+32 b=99", "a: 34 executed, now 2 (32 skipped)"),
            ("a=3 b=1", "b=1 c=4", "a: 3 tests, now none"),
            ("a=3 b=3 c=1", "c=1 d=3", "b: 3 tests, now none"),
            ("a=? b=? *=9", "b=? *=12", "a: it ran, and now does not"),
            ("a=? b=? *=9", "b=? c=? *=12", "a: it ran, and now does not"),
            ("a=? *=9", "a=? *=2+7", "(other tests): 9 executed, now 2 (7 skipped)"),
            ("p/*=3 q/*=1", "q/*=9", "p: 3 tests, now none"),
            ("p/a=3 q/a=1", "p/*=0 q/a=1", "p › a: 3 tests, now none"),
            ("p/a=3 q/a=1", "p/b=5 q/a=1", "p › a: 3 tests, now none"),
            ("a=3 *=2", "*=2", "a: 3 tests, now none"),
        ] {
            assert_eq!(compared(before, now).losses, [loss], "{before} to {now}");
        }
    }

    #[test]
    fn a_rename_keeps_its_count() {
        for (before, now, renames) in [
            ("a=3 b=1", "b=1 c=3", 1),
            ("a=? b=? *=9", "b=? c=? *=9", 1),
            ("p/a=? p/*=4 q/a=1", "q/a=1 r/a=? r/*=4", 2),
            ("a=3 b=0", "a=4", 0),
            ("a=3 b=2", "a=? b=? *=5", 0),
            ("a=? *=3", "a=3", 0),
        ] {
            let comparison = compared(before, now);
            assert_eq!(
                (comparison.losses.len(), comparison.renames.len()),
                (0, renames),
                "{before} to {now}"
            );
        }
    }

    #[test]
    fn totals_decide_where_no_part_is_comparable() {
        for (before, now, resolution, losses) in [
            ("a=3 b=2", "*=5", Resolution::Total, 0),
            ("a=3 b=2", "x=4", Resolution::Total, 1),
            ("*=5", "a=3 b=2", Resolution::Total, 0),
            ("p/a=3 p/b=2 q/a=1", "p/*=5 q/a=1", Resolution::Tasks, 0),
            ("p/a=3 p/b=2 q/a=1", "p/x=4 q/x=9", Resolution::Tasks, 1),
        ] {
            let comparison = compared(before, now);
            assert_eq!(
                (comparison.resolution, comparison.losses.len()),
                (resolution, losses),
                "{before} to {now}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(4000))]
        #[test]
        fn a_run_equals_itself_and_a_smaller_total_never_passes(
            runs in [r"(([pq]/)?([abc]=[0-4?]|\*=[0-4]) ){1,5}", r"(([pq]/)?([abc]=[0-4?]|\*=[0-4]) ){1,5}"],
        ) {
            prop_assert!(compared(&runs[0], &runs[0]).losses.is_empty());
            let has_shrunk = measured(&runs[1]).total < measured(&runs[0]).total;
            prop_assert!(!has_shrunk || !compared(&runs[0], &runs[1]).losses.is_empty());
        }
    }
}
