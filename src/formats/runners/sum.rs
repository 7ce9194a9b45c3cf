//! Decides which of the runs that were seen are real, and adds them up.

use super::grammars::{RUNNERS, TAP};
use super::label::Origin;
use super::ledger::{Run, Standing};
use crate::formats::TestRun;
use crate::stream::Stream;

pub struct Found {
    pub stream: Stream,
    pub origin: Origin,
    pub run: Run,
}

impl Found {
    fn is_sure(&self) -> bool {
        matches!(self.run.standing, Standing::Started | Standing::Finished)
    }

    fn is_at_home(&self) -> bool {
        self.origin != Origin::Unlabelled || self.stream == RUNNERS[self.run.runner].home
    }
}

pub fn sum(mut found: Vec<Found>, pinned: Option<&'static str>) -> Option<TestRun> {
    if let Some(pinned) = pinned {
        found.iter_mut().filter(|each| RUNNERS[each.run.runner].name == TAP).for_each(|each| {
            if matches!(each.run.name, TAP | "bats") {
                each.run.name = pinned;
            }
        });
        found.retain(|each| each.run.name == pinned || pinned == TAP);
    }
    let remarks: Vec<Run> =
        found.extract_if(.., |each| each.run.standing == Standing::Remark).map(|each| each.run).collect();
    let mut runs = real_runs(found, pinned.is_some());
    let mut total = TestRun::default();
    let mut names = Vec::new();
    apply_remarks(&mut runs, remarks);
    for run in runs {
        names.push(run.name);
        total.tally += run.tally();
        total.errors = total.errors.saturating_add(run.errors);
        let unfinished = run.is_open().then(|| format!("{} started but printed no summary", run.name));
        total.cut_short = total.cut_short.or(run.cut_short).or(unfinished);
        total.weakness = total.weakness.or(run.weakness.map(String::from));
    }
    // Sorted, since the order of runs on different streams is unknown.
    names.sort_unstable();
    names.dedup();
    (!names.is_empty()).then(|| TestRun { runner: names.join("+"), ..total })
}

fn real_runs(mut found: Vec<Found>, pinned: bool) -> Vec<Run> {
    let sure = |found: &[Found], wanted: &dyn Fn(&Found) -> bool| -> Vec<&'static str> {
        let mut names: Vec<_> =
            found.iter().filter(|f| f.is_sure() && wanted(f)).map(|f| f.run.name).collect();
        names.dedup();
        names
    };

    let unlabelled = sure(&found, &|each| each.origin != Origin::OtherLabel);
    found.retain(|each| each.origin != Origin::OtherLabel || each.is_sure() && unlabelled.is_empty());

    // `2>&1` is common, so stdout may hold any runner; the reverse is rare.
    let at_home = sure(&found, &Found::is_at_home);
    let wrapped: Vec<_> = found.iter().filter_map(|each| Some((each.run.wraps?, each.stream))).collect();
    found.retain(|each| match each.stream {
        _ if wrapped.iter().any(|&(name, stream)| name == each.run.name && stream != each.stream) => false,
        _ if each.is_at_home() => true,
        Stream::Stdout => !at_home.contains(&each.run.name),
        Stream::Stderr => at_home.is_empty(),
    });

    let recognised = sure(&found, &|_| true);
    if recognised.is_empty() {
        found.retain(|each| pinned || each.run.standing != Standing::Hinted);
        found.sort_by_key(Found::is_at_home);
        return best_guess(found.into_iter().map(|each| each.run).collect());
    }
    let is_real = |each: &Found| {
        each.is_sure() || each.run.standing == Standing::Dangling && recognised.contains(&each.run.name)
    };
    found.into_iter().filter(is_real).map(|each| each.run).collect()
}

/// With no sure run: the last bare summary, as `| tail` leaves it, or else the likeliest unfinished run.
fn best_guess(runs: Vec<Run>) -> Vec<Run> {
    let (mut claims, hints): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| !run.is_open());
    let Some(mut last) = claims.pop() else {
        return likeliest(hints).into_iter().collect();
    };
    let failed = |run: &Run| run.reported.failed > 0 || run.errors > 0;
    last.errors = last.errors.max(claims.iter().any(failed).into());
    vec![last]
}

fn likeliest(hints: Vec<Run>) -> Option<Run> {
    let mut best =
        hints.iter().filter(|run| run.seen.total() > 0).max_by_key(|run| run.seen.executed())?.clone();
    // Several runners print the same dots.
    if hints.iter().any(|run| run.name != best.name && run.seen.executed() == best.seen.executed()) {
        best.name = "unknown";
        best.cut_short = Some("the output stops in the middle of a test runner's progress".into());
    }
    Some(best)
}

fn apply_remarks(runs: &mut Vec<Run>, remarks: Vec<Run>) {
    for runner in 0..RUNNERS.len() {
        let about = || remarks.iter().filter(|remark| remark.runner == runner);
        let promised: u64 = about().map(|remark| remark.count).sum();
        let counted: u64 = runs.iter().filter(|run| run.runner == runner).map(|run| run.count).sum();
        if let Some(banner) = about().next().filter(|_| promised > counted) {
            let mut unseen = banner.clone();
            unseen.standing = Standing::Started;
            runs.push(unseen);
        }
        let failed = runs.iter().any(|run| run.runner == runner && run.tally().failed > 0);
        if let Some(run) = runs.iter_mut().find(|run| run.runner == runner).filter(|_| !failed) {
            run.errors = run.errors.max(about().map(|remark| remark.errors).sum());
        }
    }
}
