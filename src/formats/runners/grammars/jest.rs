//! Jest. It has no banner, so a run starts at its first file.

use super::prelude::*;
use crate::formats::stand_in::SCRIPT_EXTENSIONS;

const CUES: &[&str] = &[
    "PASS ",
    "FAIL ",
    "RUNS ",
    "Test",
    "Ran all",
    "Determining",
    "No tests",
    "● ",
    "Jest: ",
    "LOGGING RETRY",
];

const CALLED_EXIT: &str = "a test called process.exit";

pub const RUNNER: Runner = Runner { home: Stream::Stderr, ..Runner::new::<Jest>("jest", CUES) };

#[derive(Default)]
struct Jest {
    /// In a terminal, the summary is redrawn as the tests go.
    redraws: bool,
    /// The latest summary may be one of those.
    provisional: bool,
    passed_files: u64,
    suites: SuiteCounts,
    called_exit: bool,
    missed_threshold: bool,
    retried: u64,
}

#[derive(Clone, Copy, Default)]
struct SuiteCounts {
    line: u64,
    passed: u64,
    failed: u64,
    unfinished: bool,
}

impl Grammar for Jest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if line.indent >= 2 && line.text.starts_with("✓ ") {
            ledger.claim_line();
        } else if let Some((verdict, file)) = file_verdict(line) {
            ledger.listen(true);
            self.redraws |= verdict == "RUNS";
            self.resume(ledger);
            // The only count there is, if no summary follows.
            ledger
                .tests_ended(Clue::Sure, Tally { passed: u64::from(verdict == "PASS"), ..Tally::default() });
            if verdict != "RUNS" {
                ledger.part_named(file);
            }
            self.passed_files += u64::from(verdict == "PASS");
        } else if let Some(suites) = text.strip_prefix("Test Suites: ").and_then(|list| suites(list, line)) {
            self.suites = suites;
        } else if let Some(list) = text.strip_prefix("Tests:  ").filter(|_| line.follows(self.suites.line)) {
            self.finish(list, ledger);
        } else if text.starts_with("Ran all test suites") || text.starts_with("Determining test suites") {
            *self = Self { redraws: text.starts_with('D'), ..Self::default() };
        } else if text.starts_with("No tests found, exiting with code")
            || text.starts_with("No tests found related")
        {
            let errors = u64::from(text.ends_with("code 1"));
            ledger.summary(Backing::Alone, Conclusion { errors, ..Conclusion::default() });
        } else if line.indent == 2 && line.text.starts_with("●  process.exit called") {
            self.called_exit = true;
            ledger.progress(Clue::Sure);
            ledger.revise(|run| run.cut_short = Some(CALLED_EXIT.into()));
        } else if text.starts_with("Jest: ")
            && (text.contains("threshold") || fits(text, "Jest: Coverage data for * was not found."))
        {
            self.missed_threshold = true;
            ledger.progress(Clue::Sure);
        } else if line.indent == 1 && line.text.starts_with("LOGGING RETRY ERRORS ") {
            self.retried += 1;
        }
    }
}

impl Jest {
    fn resume(&mut self, ledger: &mut Ledger) {
        if std::mem::take(&mut self.provisional) {
            ledger.retract(Retraction::Summary);
        }
    }

    fn finish(&mut self, list: &str, ledger: &mut Ledger) {
        let Some(counts) = Counts::parse(list, ", ").filter(|_| list.ends_with(" total")) else { return };
        let [passed, failed, skipped, todo] =
            ["passed", "failed", "skipped", "todo"].map(|label| counts.of(&[label]));
        self.resume(ledger);
        let mut run = Conclusion::from(Tally { passed, failed, skipped, todo });
        (run.errors, run.retried) = (self.missed_threshold.into(), self.retried.saturating_sub(failed));
        if self.suites.failed > 0 {
            run.fail();
        } else if self.suites.unfinished || self.passed_files > self.suites.passed && !self.redraws {
            run.cut_short = Some("jest stopped before its last file".into());
        } else if self.called_exit && !self.redraws {
            run.cut_short = Some(CALLED_EXIT.into());
        }
        ledger.summary(Backing::Sure, run);
        ledger.listen(false);
        if !self.redraws {
            *self = Self::default();
        }
        (self.provisional, self.passed_files) = (self.redraws, 0);
    }
}

/// In colour, the word has a space on each side.
fn file_verdict<'a>(line: &Line<'a>) -> Option<(&'a str, &'a str)> {
    let (verdict, file) = line.text.split_at_checked(4)?;
    if !matches!(verdict, "PASS" | "FAIL" | "RUNS") || !file.starts_with(' ') || line.indent > 1 {
        return None;
    }
    let path =
        file.strip_suffix(')').and_then(|timed| split_last(timed, " (")).map_or(file, |(path, _)| path);
    let extension = split_last(path, ".").unwrap_or_default().1;
    let is_script = SCRIPT_EXTENSIONS.contains(&extension.trim_ascii_end()) || verdict == "RUNS";
    // vitest, too, heads a failure with FAIL, but then names the test.
    let is_vitest = verdict == "FAIL" && file.contains(" > ");
    (is_script && !is_vitest).then_some((verdict, path))
}

fn suites(list: &str, line: &Line) -> Option<SuiteCounts> {
    let counts = Counts::parse(list, ", ")?;
    let (passed, failed) = (counts.of(&["passed"]), counts.of(&["failed"]));
    let [all] = numbers(list.rsplit(' ').nth(1)?, "#")?;
    Some(SuiteCounts {
        line: line.number,
        passed,
        failed,
        unfinished: passed + failed + counts.of(&["skipped"]) < all,
    })
}
