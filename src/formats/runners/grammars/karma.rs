//! Karma, with its progress and dots reporters, karma-spec-reporter or karma-mocha-reporter.

use super::prelude::*;
use super::redrawn::{Redrawn, went_back};

const CUES: &[&str] = &["*ecs)", "*sec)", "*RROR", "TOTAL: ", "SUMMARY:", "0 0", "0 1"];
/// More browsers than this leave the result incomplete until the grand total comes.
const MAX_BROWSERS: usize = 64;

pub const RUNNER: Runner = Runner { aliases: &["ng"], ..Runner::new::<Karma>("karma", CUES) };

#[derive(Default)]
struct Karma {
    run: Redrawn,
    browsers: Vec<Browser>,
    /// The passes and failures of all browsers, once Karma has given them.
    grand_total: Option<Tally>,
    has_banner: bool,
    has_error: bool,
    /// Browsers may share a name, so a later line does not show that it came back. The grand total does.
    lost_a_browser: bool,
    /// The latest line of karma-mocha-reporter's summary.
    summary_line: u64,
}

struct Browser {
    name: String,
    tally: Tally,
    is_done: bool,
}

impl Grammar for Karma {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole.trim_ascii_end();
        if line.follows(self.summary_line) && self.read_summary(text) {
            self.summary_line = line.number;
            return self.show(ledger);
        }
        ledger.listen(text == "SUMMARY:");
        if text == "SUMMARY:" {
            self.summary_line = line.number;
        } else if fits(text, "# # # #:#:#.#:INFO [*]: Karma v* server started at *") {
            *self = Self { has_banner: true, ..Self::default() };
            self.run.ensure_begun(ledger);
        } else if let Some(browser) = browser(text) {
            self.update(browser);
            self.has_error |= text.contains(" ERROR (");
            self.lost_a_browser |= text.contains(" DISCONNECTED (");
            self.show(ledger);
        } else if let Some([failed, passed]) = numbers(text, "TOTAL: # FAILED, # SUCCESS")
            .or_else(|| numbers(text, "TOTAL: # SUCCESS").map(|[passed]| [0, passed]))
        {
            self.grand_total = Some(Tally { passed, failed, ..self.sum() });
            self.show(ledger);
        } else if text.ends_with(") ERROR") && self.browsers.is_empty() && ledger.open().is_some() {
            // karma-mocha-reporter has no line for a browser, and leaves errors out of its summary.
            self.has_error = true;
        }
    }
}

impl Karma {
    fn update(&mut self, now: Browser) {
        let before = self.browsers.iter().find(|browser| browser.name == now.name);
        let began_again = before.is_some_and(|before| went_back(before.tally, now.tally));
        if self.grand_total.is_some() || !self.has_banner && self.run.is_finished() && began_again {
            *self = Self::default();
        }
        match self.browsers.iter().position(|browser| browser.name == now.name) {
            Some(at) => self.browsers[at] = now,
            None if self.browsers.len() <= MAX_BROWSERS => self.browsers.push(now),
            None => {}
        }
    }

    fn read_summary(&mut self, text: &str) -> bool {
        let Some((count, what)) = split_first(text, " ").and_then(|(_, rest)| number(rest)) else {
            return false;
        };
        match (starred(what, " test~ *"), &mut self.grand_total) {
            (Some("completed"), total) => total.get_or_insert_default().passed = count,
            (Some("failed"), Some(total)) => total.failed = count,
            (Some("skipped"), Some(total)) => total.skipped = count,
            (what, total) => return what == Some("slow") && total.is_some(),
        }
        true
    }

    fn sum(&self) -> Tally {
        let mut sum = Tally::default();
        self.browsers.iter().for_each(|browser| sum += browser.tally);
        sum
    }

    fn show(&mut self, ledger: &mut Ledger) {
        let all_done = !self.lost_a_browser
            && self.browsers.len() <= MAX_BROWSERS
            && self.browsers.iter().all(|each| each.is_done);
        let tally = self.grand_total.unwrap_or_else(|| self.sum());
        let totals = Conclusion { errors: self.has_error.into(), ..tally.into() };
        self.run.show(ledger, totals, all_done || self.grand_total.is_some());
    }
}

/// `Chrome 120 (Linux): Executed 4 of 5 (1 FAILED) (skipped 1) (0.1 secs / 0.1 secs)`
fn browser(text: &str) -> Option<Browser> {
    let (name, counts) =
        split_last(text, "Executed ").filter(|(name, _)| name.is_empty() || name.ends_with(": "))?;
    let [executed, all] = numbers(counts, "# of # * / *)")?;
    let [failed, skipped] = ["(# FAILED)", "(skipped #)"].map(|piece| figure(counts, piece).unwrap_or(0));
    let tally = Tally { passed: executed.saturating_sub(failed), failed, skipped, todo: 0 };
    Some(Browser { name: name.into(), tally, is_done: tally.total() >= all || counts.contains(" ERROR (") })
}
