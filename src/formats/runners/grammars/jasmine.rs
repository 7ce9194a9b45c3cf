//! Jasmine's console reporter.

use super::prelude::*;

const CUES: &[&str] = &[
    "Started\n",
    MARKS_CUE,
    "Finished",
    "Ran in",
    "0 spec",
    "No specs",
    "Suite error",
    "Failed: Not",
    "Not run",
    "Incomplete",
];
const MARKS: Marks = Marks { failed: "F", skipped: "*", other: "" };

pub const RUNNER: Runner = Runner::new::<Jasmine>("jasmine", CUES);

#[derive(Default)]
struct Jasmine {
    started_line: u64,
    summary_line: u64,
    summary: Tally,
    suite_errors: u64,
    /// Specs that are called failures because `beforeAll` threw.
    never_started: u64,
}

impl Grammar for Jasmine {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if text == "Started" {
            *self = Self { started_line: line.number, ..Self::default() };
            ledger.run_began(Clue::Faint);
        } else if let Some(seen) = line.follows(self.started_line).then(|| MARKS.in_all_of(text)).flatten() {
            ledger.tests_ended(Clue::Sure, seen);
        } else if let Some([specs, failures]) = numbers(text, "# spec~, # failure*") {
            let skipped = Counts::parse(text, ", ").map_or(0, |counts| counts.of(&["pending spec~"]));
            let (failed, skipped) =
                (failures.saturating_sub(self.suite_errors), skipped + self.never_started);
            let failed = failed.saturating_sub(self.never_started);
            self.summary = Tally::out_of(specs, failed, skipped);
            self.summary_line = line.number;
        } else if text == "No specs found" {
            (self.summary, self.summary_line) = (Tally::default(), line.number);
        } else if line.follows(self.summary_line) && text.starts_with("Ran in parallel") {
            self.summary_line = line.number;
        } else if line.follows(self.summary_line) && text.starts_with("Finished in ") {
            self.summary_line = line.number;
            let conclusion = Conclusion { errors: self.suite_errors, ..self.summary.into() };
            ledger.summary(Backing::Banner(self.summary.total()), conclusion);
        } else if line.follows(self.summary_line) && text.starts_with("Incomplete: ") {
            ledger.revise(Conclusion::fail);
        } else if text.starts_with("Suite error: ") {
            self.suite_errors += 1;
        } else if line
            .text
            .strip_prefix("Failed: ")
            .unwrap_or(line.text)
            .starts_with("Not run because a beforeAll")
        {
            self.never_started += 1;
        }
    }
}
