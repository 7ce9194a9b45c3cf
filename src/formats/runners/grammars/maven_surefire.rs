//! Maven's Surefire and Failsafe. Modules may run side by side, each with its own totals.

use super::prelude::*;

const CUES: &[&str] = &["[INFO]", "[WARNING]", "[ERROR]", "Tests run", "Results", "T E S T S"];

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
}

impl Grammar for Surefire {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let levels = ["[INFO] ", "[WARNING] ", "[ERROR] "];
        let text = levels.iter().find_map(|level| line.whole.strip_prefix(level)).unwrap_or(line.whole);
        match text.trim_ascii_end() {
            " T E S T S" => self.running += 1,
            "Results:" | "Results :" => self.reporting += 1,
            "Tests are skipped." | "No tests to run." => _ = ledger.record(Tally::default()),
            "BUILD FAILURE" => ledger.remark().errors = 1,
            text if text.starts_with("Tests run: ") => self.read_counts(text, ledger),
            _ => {}
        }
    }

    fn end(&mut self, ledger: &mut Ledger) {
        if self.running > 0 {
            ledger.begin(None).seen = self.seen;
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
        } else if self.reporting > 0 {
            (self.running, self.reporting) = (self.running.saturating_sub(1), self.reporting - 1);
            self.seen = Tally::default();
            ledger.record(tally);
        } else if self.running == 0 {
            // `-q` shows the totals alone, and only of a failure.
            ledger.claim_more(tally);
        }
    }
}
