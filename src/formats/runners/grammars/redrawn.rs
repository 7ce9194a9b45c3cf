//! For runners that draw their totals again and again, so that any one may be the last.

use super::prelude::*;

#[derive(Default)]
pub struct Redrawn {
    /// What the ledger has been told of the open run.
    told: Option<Tally>,
    is_finished: bool,
}

impl Redrawn {
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub fn ensure_begun(&mut self, ledger: &mut Ledger) {
        if self.told.is_none() {
            self.told = Some(Tally::default());
            ledger.run_began(Clue::Sure);
        }
    }

    /// The first complete totals end the run, and later ones take their place.
    pub fn show(&mut self, ledger: &mut Ledger, mut totals: Conclusion, is_complete: bool) {
        self.ensure_begun(ledger);
        if self.is_finished {
            totals.cut_short = (!is_complete).then(|| "the output stops before the run's end".into());
            ledger.revise(|run| {
                // Totals with no failure, after some with one, may be those of another run.
                let is_undone = run.tally.failed > 0 && totals.tally.failed == 0;
                totals.errors = totals.errors.max(run.errors).max(is_undone.into());
                *run = totals;
            });
        } else if is_complete {
            self.is_finished = true;
            ledger.summary(Backing::Sure, totals);
        } else if let Some(told) = &mut self.told {
            let news = totals.tally.less(*told);
            *told += news;
            ledger.tests_ended(Clue::Sure, news);
        }
    }
}

/// Whether totals fell, which within one run they never do.
pub fn went_back(before: Tally, now: Tally) -> bool {
    before.less(now).executed() > 0
}
