//! Adds up the runs of all transcripts, part by part.

mod real_runs;
mod sections;

use std::collections::{BTreeMap, BTreeSet};

use self::real_runs::{PlacedRun, Sifted};
use super::heading::{Heading, HeadingKind};
use super::ledger::SeenRun;
use super::transcript::Account;
use super::untangle::within;
use crate::formats::{PartName, Parts, Tally, TestRun};
use crate::stream::Stream;

/// These print one summary for a command. Others print one for each package or binary, and an empty one is normal.
const ONE_RUN_A_COMMAND: &[&str] =
    &["ava", "bun-test", "jasmine", "jest", "mocha", "node-test", "pytest", "rspec", "unittest", "vitest"];

/// Both streams' transcripts under one label.
#[derive(Default)]
pub struct Labelled {
    pub task: String,
    pub accounts: [Account; 2],
}

struct Voice {
    label: String,
    task: String,
    sifted: Sifted,
    headings: [Vec<Heading>; 2],
    /// A task runner spoke under the label, so it is no logger's.
    is_announced: bool,
    /// The label came before several lines, or there is none.
    is_steady: bool,
    /// Its task is one of the headings above it, and not something inside them.
    has_heading: bool,
}

pub fn sum(
    labelled: BTreeMap<String, Labelled>,
    pinned: Option<&'static str>,
    is_dry: &dyn Fn(&str) -> bool,
    with_parts: bool,
) -> Option<TestRun> {
    let mut voices: Vec<_> =
        labelled.into_iter().map(|(label, each)| Voice::new(&label, each, pinned)).collect();
    let recognised = BTreeSet::from_iter(voices.iter().flat_map(|voice| voice.sifted.sure_names()));
    let recognised = Vec::from_iter(recognised);
    for Voice { sifted, headings, is_announced, is_steady, .. } in &mut voices {
        let may_guess = *is_announced || *is_steady && recognised.is_empty();
        if may_guess && sifted.sure_names().next().is_none() {
            sifted.keep_best_guess(pinned.is_some() && recognised.is_empty());
        } else {
            sifted.keep_sure(&recognised);
        }
        sifted.apply_remarks();
        let shown = headings.iter().flatten().filter(|heading| heading.kind == HeadingKind::Command);
        sifted.discount_dry_runs(&Vec::from_iter(shown.map(|heading| &*heading.text)), is_dry);
    }
    name_after_headings(&mut voices);
    let set_aside_a_failure = voices.iter().any(|voice| voice.sifted.set_aside_a_failure);
    let mut total = Total { with_parts, ..Total::default() };
    // Sorted by label, so those inside one come right after it.
    let has_inner_runs = |(at, outer): (usize, &Voice)| {
        let mut inner = voices[at + 1..].iter().take_while(|inner| inner.label.starts_with(&outer.label));
        inner.any(|inner| !inner.has_heading && !inner.sifted.runs.is_empty())
    };
    let inner_runs: Vec<_> = voices.iter().enumerate().map(has_inner_runs).collect();
    voices
        .into_iter()
        .zip(inner_runs)
        .for_each(|(voice, has_inner_runs)| total.add_voice(voice, has_inner_runs));
    let Total { mut run, names, tested, untested, replayed, found_nothing, .. } = total;
    // With no task to name it, such a run stands as a task of its own.
    for runner in found_nothing.into_iter().filter(|_| run.tally.executed() > 0) {
        let task = format!("{runner} (one of several runs)");
        run.parts.add(PartName { task, name: String::new() }, Some(Tally::default()));
    }
    if set_aside_a_failure && !run.shows_failure() {
        run.errors = 1;
    }
    // Sorted, since the order of runs on different streams is unknown.
    run.runner = Vec::from_iter(names).join("+");
    run.tasks_without_tests = untested.difference(&tested).filter(|task| !task.is_empty()).cloned().collect();
    run.replayed = replayed.into_iter().collect();
    Some(run).filter(|run| !run.runner.is_empty())
}

impl Voice {
    fn new(label: &str, Labelled { task, accounts }: Labelled, pinned: Option<&'static str>) -> Self {
        let is_steady = label.is_empty() || accounts[0].lines + accounts[1].lines > 1;
        let (mut runs, mut headings) = (Vec::new(), <[Vec<Heading>; 2]>::default());
        for (stream, account) in Stream::BOTH.into_iter().zip(accounts) {
            runs.extend(account.runs.into_iter().map(|run| PlacedRun { stream, run }));
            headings[stream as usize] = account.headings;
        }
        let announces =
            |heading: &Heading| matches!(heading.kind, HeadingKind::Status { .. } | HeadingKind::Command);
        let is_announced = !label.is_empty() && headings.iter().flatten().any(announces);
        Self {
            label: label.into(),
            has_heading: false,
            task,
            sifted: Sifted::new(runs, pinned),
            headings,
            is_announced,
            is_steady,
        }
    }
}

/// nx heads a task `web:test`, and then labels its lines `web` unless it replays them.
fn name_after_headings(voices: &mut [Voice]) {
    let Some((unlabelled, labelled)) = voices.split_first_mut() else { return };
    let mut by_project = BTreeMap::new();
    for section in sections::sections(&unlabelled.headings) {
        if let Some((project, _)) = section.name.split_once(':') {
            by_project.entry(project.to_owned()).or_insert_with(BTreeSet::new).insert(section.name);
        }
    }
    for voice in labelled {
        if let Some(task) =
            by_project.get(&voice.task).filter(|tasks| tasks.len() == 1).and_then(BTreeSet::first)
        {
            voice.task.clone_from(task);
            voice.has_heading = true;
        }
    }
}

#[derive(Default)]
struct Total {
    with_parts: bool,
    run: TestRun,
    names: BTreeSet<&'static str>,
    tested: BTreeSet<String>,
    untested: BTreeSet<String>,
    replayed: BTreeSet<String>,
    /// The runners of the runs that belong to no task, and found no tests.
    found_nothing: BTreeSet<&'static str>,
}

impl Total {
    fn add_voice(&mut self, Voice { task, sifted, headings, is_announced, .. }: Voice, has_inner_runs: bool) {
        let sections = sections::sections(&headings);
        let places = sections::place(&sifted.runs, &sections);
        let parts = sections::announced_parts(&sifted.runs, &headings);
        let placed = BTreeSet::from_iter(places.iter().copied());
        let has_loose_runs = has_inner_runs || placed.contains(&None);
        for (at, section) in sections.iter().enumerate() {
            let name = within(&task, &section.name);
            // A run with no place may belong to any of them.
            let may_have_tests = placed.contains(&Some(at)) || has_loose_runs && !section.is_skipped;
            if section.is_replayed && (may_have_tests || section.hides_output) {
                self.replayed.insert(if name.is_empty() { "turbo".into() } else { name });
            } else if !may_have_tests {
                self.untested.insert(name);
            }
        }
        if is_announced && sections.is_empty() && !has_loose_runs {
            self.untested.insert(task.clone());
        }
        for ((PlacedRun { run, .. }, place), part) in sifted.runs.into_iter().zip(places).zip(parts) {
            self.add_run(within(&task, place.map_or("", |at| &sections[at].name)), part, run);
        }
    }

    fn add_run(&mut self, task: String, announced: Option<&str>, run: SeenRun) {
        let (tally, is_open) = (run.tally(), run.is_open());
        let SeenRun { name, conclusion, parts: shown, .. } = run;
        let mut parts = Parts::default();
        let mut add = |name: String, tally| parts.add(PartName { task: task.clone(), name }, tally);
        match announced {
            _ if !self.with_parts => {}
            Some(name) if shown.is_empty() => add(name.into(), Some(tally)),
            _ => shown.into_parts().for_each(|(name, tally)| add(name, tally)),
        }
        if parts.sum().less(tally) != Tally::default() {
            parts = parts.into_iter().fold(Parts::default(), |mut parts, (name, _)| {
                parts.add(name, None);
                parts
            });
        }
        let rest = tally.less(parts.sum());
        if !task.is_empty() && (rest.total() > 0 || parts.is_empty()) {
            parts.add(PartName { task: task.clone(), name: String::new() }, Some(rest));
        }
        self.replayed.extend(conclusion.replayed.iter().map(|what| within(&task, what)));
        self.names.insert(name);
        let is_empty =
            tally.total() == 0 && !is_open && conclusion.errors == 0 && conclusion.cut_short.is_none();
        if is_empty && task.is_empty() && ONE_RUN_A_COMMAND.contains(&name) {
            self.found_nothing.insert(name);
        }
        let cut_short =
            conclusion.cut_short.or(is_open.then(|| format!("{name} started but printed no summary")));
        self.run.absorb(TestRun {
            tally,
            parts,
            retried: conclusion.retried.min(tally.passed),
            errors: conclusion.errors,
            cut_short: cut_short.map(|why| if task.is_empty() { why } else { format!("{task}: {why}") }),
            weakness: conclusion.weakness.map(String::from),
            ..TestRun::default()
        });
        self.tested.insert(task);
    }
}
