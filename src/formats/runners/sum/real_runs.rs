//! Decides which of the runs under one label are real. One that is set aside still leaves its failure.

use crate::formats::runners::grammars::{RUNNERS, TAP};
use crate::formats::runners::heading::starts_runner;
use crate::formats::runners::ledger::{Clue, SeenRun, Standing};
use crate::stream::Stream;
use crate::words::{has_flag, simple_commands};

pub struct PlacedRun {
    pub stream: Stream,
    pub run: SeenRun,
}

impl PlacedRun {
    fn is_at_home(&self) -> bool {
        self.stream == RUNNERS[self.run.runner].home
    }
}

#[derive(Default)]
pub struct Sifted {
    pub runs: Vec<PlacedRun>,
    remarks: Vec<SeenRun>,
    /// A run that does not count showed a failure.
    pub set_aside_a_failure: bool,
}

impl Sifted {
    pub fn new(mut runs: Vec<PlacedRun>, pinned: Option<&'static str>) -> Self {
        if let Some(pinned) = pinned {
            for PlacedRun { run, .. } in &mut runs {
                if RUNNERS[run.runner].name == TAP && matches!(run.name, TAP | "bats") {
                    run.name = pinned;
                }
            }
            runs.retain(|each| each.run.name == pinned || pinned == TAP);
        }
        let remarks = runs.extract_if(.., |each| each.run.standing == Standing::Remark).map(|each| each.run);
        let mut remarks: Vec<_> = remarks.collect();
        // Alone, such a line is too common to mean anything.
        let is_about_a_run = |runner| {
            runs.iter()
                .any(|each| each.run.runner == runner && each.run.standing != Standing::Open(Clue::Faint))
        };
        remarks.retain(|remark| remark.count > 0 || is_about_a_run(remark.runner));
        let mut sifted = Self { runs, remarks, set_aside_a_failure: false };
        sifted.drop_other_streams_echoes();
        sifted
    }

    pub fn sure_names(&self) -> impl Iterator<Item = &'static str> {
        self.runs.iter().filter(|each| each.run.is_sure()).map(|each| each.run.name)
    }

    pub fn keep(&mut self, is_real: impl Fn(&PlacedRun) -> bool) {
        let set_aside = self.runs.extract_if(.., |each| !is_real(each));
        self.set_aside_a_failure |= set_aside.filter(|each| each.run.shows_failure()).count() > 0;
    }

    /// The order of two streams is unknown, so a run on one may have been printed by a test on the other.
    fn drop_other_streams_echoes(&mut self) {
        let mut started: Vec<_> =
            self.runs.iter().filter_map(|each| Some((each.run.conclusion.starts?, each.stream))).collect();
        started.dedup();
        let is_started = |each: &PlacedRun| {
            let by_other = |&(name, stream): &(&str, Stream)| name == each.run.name && stream != each.stream;
            each.run.planned == Some(1) && started.iter().any(by_other)
        };
        self.keep(|each| !is_started(each));

        let at_home = || self.runs.iter().filter(|each| each.run.is_sure() && each.is_at_home());
        let executed_at_home = at_home().any(|each| each.run.tally().executed() > 0);
        let mut names: Vec<_> = at_home().map(|each| each.run.name).collect();
        names.sort_unstable();
        names.dedup();
        self.keep(|each| {
            // `2>&1` is common, so stdout may hold any runner; the reverse is rare.
            let is_in_doubt = match each.stream {
                _ if each.is_at_home() => false,
                Stream::Stdout => names.contains(&each.run.name),
                Stream::Stderr => !names.is_empty(),
            };
            let run = &each.run;
            // In a terminal, jest redraws its progress and totals on stdout, and prints its results on stderr.
            let is_more_than_totals = run.has_banner || run.seen.total() > 0 || !run.parts.is_empty();
            let found_nothing =
                !run.is_open() && run.tally().passed == 0 && run.conclusion.cut_short.is_none();
            let can_only_worsen = run.is_open() || run.tally().passed == 0;
            !is_in_doubt || found_nothing || is_more_than_totals && (executed_at_home || can_only_worsen)
        });
    }

    pub fn keep_sure(&mut self, recognised: &[&str]) {
        let broke_off =
            |run: &SeenRun| run.standing == Standing::Open(Clue::Likely) && recognised.contains(&run.name);
        self.keep(|each| each.run.is_sure() || broke_off(&each.run));
    }

    /// With no sure run: the last bare summary, as `| tail` leaves it, or else the likeliest unfinished run.
    pub fn keep_best_guess(&mut self, is_pinned: bool) {
        self.keep(|each| is_pinned || each.run.standing != Standing::Open(Clue::Faint));
        self.runs.sort_by_key(PlacedRun::is_at_home);
        let Some(last) = self.runs.iter().rfind(|each| !each.run.is_open()) else {
            return self.keep_likeliest();
        };
        let (stream, runner, standing, line) =
            (last.stream, last.run.runner, last.run.standing, last.run.ended_at);
        self.keep(|each| {
            (each.stream, each.run.runner, each.run.standing) == (stream, runner, standing)
                && (each.run.ended_at == line || standing == Standing::Claimed { in_series: true })
        });
    }

    fn keep_likeliest(&mut self) {
        let mut hints = std::mem::take(&mut self.runs);
        hints.retain(|each| each.run.seen.total() > 0);
        hints.sort_by_key(|each| each.run.seen.executed());
        let Some(mut best) = hints.pop() else { return };
        // Several runners print the same dots.
        let is_rival =
            |run: &SeenRun| run.name != best.run.name && run.seen.executed() == best.run.seen.executed();
        if hints.iter().any(|each| is_rival(&each.run)) {
            best.run.name = "unknown";
            best.run.conclusion.cut_short =
                Some("the output stops in the middle of a test runner's progress".into());
        }
        self.runs.push(best);
    }

    /// Its results do not tell a dry run from a pass. `commands` are those that the output showed.
    pub fn discount_dry_runs(&mut self, commands: &[&str], is_dry: &dyn Fn(&str) -> bool) {
        for runner in RUNNERS {
            let Some(flag) = runner.dry_run else { continue };
            let shows_it = |command: &str| starts_runner(command, runner.name) && has_flag(command, flag);
            let has_run = self.runs.iter().any(|each| each.run.name == runner.name);
            if has_run
                && (is_dry(runner.name)
                    || commands.iter().flat_map(|line| simple_commands(line)).any(shows_it))
            {
                for PlacedRun { run, .. } in self.runs.iter_mut().filter(|each| each.run.name == runner.name)
                {
                    let tally = &mut run.conclusion.tally;
                    tally.skipped = tally.skipped.saturating_add(std::mem::take(&mut tally.passed));
                }
            }
        }
    }

    pub fn apply_remarks(&mut self) {
        self.remarks.sort_by_key(|remark| remark.runner);
        for about in self.remarks.chunk_by(|one, next| one.runner == next.runner) {
            let runner = about[0].runner;
            let own = || self.runs.iter().map(|each| &each.run).filter(|run| run.runner == runner);
            let promised: u64 = about.iter().map(|remark| remark.count).sum();
            let failures: u64 = about.iter().map(|remark| remark.conclusion.errors).sum();
            let has_failed = own().any(SeenRun::shows_failure);
            if promised > own().map(|run| run.count).sum() {
                let run = SeenRun::new(runner, about[0].name, Standing::Open(Clue::Sure), u64::MAX);
                self.runs.push(PlacedRun { stream: RUNNERS[runner].home, run });
            }
            if let Some(each) = self.runs.iter_mut().find(|each| each.run.runner == runner && !has_failed) {
                let errors = &mut each.run.conclusion.errors;
                *errors = failures.max(*errors);
            } else {
                self.set_aside_a_failure |= failures > 0;
            }
        }
    }
}
