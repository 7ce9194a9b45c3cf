//! Maven's Surefire and Failsafe. Modules may run side by side, each with its own totals.

use super::prelude::*;

const CUES: &[&str] = &["[INFO]", "[WARNING]", "[ERROR]", "Tests run", "Results", "T E S T S"];

/// Further classes of one module are not named.
const MAX_CLASSES: usize = 10_000;

pub const RUNNER: Runner = Runner {
    aliases: &["maven", "mvn", "surefire", "failsafe"],
    ..Runner::new::<Surefire>("maven-surefire", CUES)
};

#[derive(Default)]
struct Surefire {
    /// Modules that have printed their banner, and their `Results:` heading, but not their totals.
    running: u64,
    reporting: u64,
    /// From the lines for single classes.
    seen: Tally,
    classes: Vec<(String, Option<Tally>)>,
}

impl Grammar for Surefire {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let levels = ["[INFO] ", "[WARNING] ", "[ERROR] "];
        let text = levels.iter().find_map(|level| line.whole.strip_prefix(level)).unwrap_or(line.whole);
        match text.trim_ascii_end() {
            " T E S T S" => {
                self.running += 1;
                ledger.run_promised();
            }
            "Results:" | "Results :" => self.reporting += 1,
            "Tests are skipped." | "No tests to run." => ledger.summary(Backing::Alone, Tally::default()),
            "BUILD FAILURE" => ledger.failure(),
            text if text.starts_with("Tests run: ") => self.read_counts(text, ledger),
            _ => {}
        }
    }

    fn end(&mut self, ledger: &mut Ledger) {
        if self.running > 0 {
            ledger.tests_ended(Clue::Sure, self.seen);
        }
    }
}

impl Surefire {
    fn read_counts(&mut self, text: &str, ledger: &mut Ledger) {
        let shape = "Tests run: #, Failures: #, Errors: #, Skipped: #*";
        let Some([all, failures, errors, skipped]) = numbers(text, shape) else { return };
        let failed = failures + errors;
        let tally = Tally::out_of(all, failed, skipped);
        if text.contains("Time elapsed") {
            self.seen += tally;
            if let Some((_, class)) = split_last(text, " in ").filter(|_| self.classes.len() < MAX_CLASSES) {
                self.classes.push((class.into(), Some(tally)));
            }
        } else if self.reporting > 0 {
            (self.running, self.reporting) = (self.running.saturating_sub(1), self.reporting - 1);
            let (seen, mut parts) = (std::mem::take(&mut self.seen), std::mem::take(&mut self.classes));
            // Modules that run side by side mix their classes, and a class's line counts each retry.
            if seen != tally || self.running > 0 {
                parts.iter_mut().for_each(|(_, tally)| *tally = None);
            }
            let retried = labelled(text, "Flakes:").unwrap_or(0);
            ledger.summary(Backing::Alone, Conclusion { parts, retried, ..tally.into() });
        } else if self.running == 0 {
            // `-q` shows the totals alone, and only of a failure.
            ledger.summary(Backing::BareSeries, tally);
        }
    }
}
