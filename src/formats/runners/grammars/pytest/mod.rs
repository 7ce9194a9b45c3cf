//! pytest. With `-q` there is no banner and the summary has no rule around it; with `-qq` there is no summary.

mod listed;
mod syntax;

use self::listed::ListedSummary;
use self::syntax::{ProgressLine, SummaryLine, collected};
use super::prelude::*;
use crate::formats::runners::ledger::RunSoFar;

const CUES: &[&str] = &[
    MARKS_CUE,
    "*=",
    "FAIL",
    "[100%]",
    "0 passed",
    "0 failed",
    "0 skipped",
    "0 deselected",
    "0 xfailed",
    "0 xpassed",
    "0 error",
    "0 test",
    "0/",
    "0 warning",
    "no tests",
    "Results (",
    "Test session",
];

pub const RUNNER: Runner = Runner { aliases: &["py.test"], ..Runner::new::<Pytest>("pytest", CUES) };

#[derive(Default)]
struct Pytest {
    /// Sessions that have printed a banner and no summary.
    banners: u64,
    /// Progress has reached 100%.
    complete: bool,
    /// The heading of a section on failures was seen, which only a real run prints.
    saw_failures: bool,
    /// The sections after the progress have begun, in which tests' output is quoted.
    in_sections: bool,
    /// The latest quiet summary disagreed with the progress before it.
    doubted: bool,
    interrupted: bool,
    below_coverage_floor: bool,
    progress_line: u64,
    summary_line: u64,
    listed: Option<ListedSummary>,
    /// Errors in fixtures, from the marks.
    errors: u64,
}

impl Grammar for Pytest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some(listed) = &mut self.listed {
            if listed.read(line, ledger) {
                return;
            }
            self.listed = None;
            ledger.listen(self.banners > 0);
        }
        if let Some(progress) = ProgressLine::parse(text, self.banners > 0) {
            self.progress_line = line.number;
            self.read_progress(progress, ledger);
        } else if text.ends_with('=') {
            self.read_heading(line, ledger);
        } else if text.starts_with("Test session starts (") {
            self.begin(ledger);
        } else if fits(text, "Results (#*):") {
            let open = ledger.open();
            let listed = ListedSummary::new(open.and_then(|run| run.planned));
            let backing = if open.is_some() || self.saw_failures { Backing::Sure } else { Backing::Bare };
            self.banners = self.banners.saturating_sub(1);
            ledger.summary(backing, self.close(line, &SummaryLine::default()));
            ledger.listen(true);
            self.listed = Some(listed);
        } else if text.starts_with("!!!") {
            self.read_alarm(line, ledger);
        } else if self.saw_failures && self.banners == 0 && fits(text, "FAILED *::*") {
            ledger.failure();
        } else if text.starts_with("FAIL Required test coverage") {
            self.below_coverage_floor = true;
        } else if self.banners > 0 {
            if ledger.open().is_some_and(|run| run.planned.is_none())
                && let Some(tests) = collected(text)
            {
                ledger.planned(tests);
            }
        } else if let Some(summary) = SummaryLine::parse(text) {
            self.finish_quiet(line, &summary, ledger);
        }
    }

    fn end(&mut self, ledger: &mut Ledger) {
        self.end_silent_run(ledger);
    }
}

impl Pytest {
    /// With `-qq`, no summary is due.
    fn end_silent_run(&mut self, ledger: &mut Ledger) {
        if self.complete && self.banners == 0 && ledger.open().is_some() {
            ledger.run_ended();
            let errors = std::mem::take(&mut self.errors);
            ledger.revise(|run| run.errors = errors);
        }
    }

    fn read_progress(&mut self, progress: ProgressLine, ledger: &mut Ledger) {
        let clue = if self.banners > 0 {
            Clue::None
        } else if self.complete && !progress.has_counter {
            return;
        } else {
            self.end_silent_run(ledger);
            if std::mem::take(&mut self.doubted) {
                ledger.retract(Retraction::Summary);
            }
            let is_faint = |run: RunSoFar| run.clue == Clue::Faint;
            if progress.has_counter && progress.tally.total() > 0 && ledger.open().is_some_and(is_faint) {
                // Those dots had no counter, so they were some other program's.
                ledger.retract(Retraction::Start);
            }
            if progress.has_counter { Clue::Sure } else { Clue::Faint }
        };
        if let Some(file) = progress.file {
            ledger.part_began(file);
        }
        ledger.tests_ended(clue, progress.tally);
        if progress.has_counter && progress.file.is_some() {
            ledger.claim_line();
        }
        self.errors += progress.errors;
        self.complete = progress.is_last;
    }

    fn begin(&mut self, ledger: &mut Ledger) {
        if !self.in_sections {
            self.end_silent_run(ledger);
        }
        if ledger.open().is_some_and(|run| run.clue == Clue::Faint) {
            // Those dots were some other program's.
            ledger.retract(Retraction::Start);
        }
        self.banners += 1;
        self.doubted = false;
        ledger.run_began(Clue::Sure);
        ledger.listen(true);
    }

    fn read_heading(&mut self, line: &Line, ledger: &mut Ledger) {
        let title = line.whole.trim_matches('=').trim_ascii();
        if title.ends_with("test session starts") {
            self.begin(ledger);
        } else if matches!(title, "FAILURES" | "ERRORS" | "PASSES" | "short test summary info") {
            self.in_sections = true;
            self.saw_failures |= title != "PASSES";
            if matches!(title, "FAILURES" | "ERRORS") && self.banners == 0 {
                if ledger.open().is_some() {
                    ledger.progress(Clue::Sure);
                }
                ledger.failure();
            }
        } else if let Some(summary) = SummaryLine::parse(title).filter(|_| line.whole.starts_with('='))
            && (self.banners > 0 || ledger.open().is_none_or(|run| run.clue != Clue::Sure))
        {
            if self.banners == 0 {
                // The marks since the last summary show that it was something a test printed.
                let marks = ledger.open().map(|run| run.seen).unwrap_or_default();
                ledger.retract(Retraction::Start);
                ledger.tests_ended(Clue::None, marks);
            }
            let collected = ledger.current().and_then(|run| run.planned);
            let total = summary.covers(collected, self.complete);
            // After more tests than were collected, the real summary is still to come.
            self.banners = self.banners.saturating_sub(collected.is_none_or(|all| total <= all).into());
            ledger.listen(self.banners > 0);
            ledger.summary(Backing::Banner(total), self.close(line, &summary));
        }
    }

    fn finish_quiet(&mut self, line: &Line, summary: &SummaryLine, ledger: &mut Ledger) {
        if std::mem::take(&mut self.doubted) {
            ledger.retract(Retraction::Summary);
        }
        let seen = ledger.open().map(|run| run.seen);
        let disagrees =
            |seen: Tally| (seen.passed, seen.failed) != (summary.tally.passed, summary.tally.failed);
        self.doubted = !self.saw_failures && seen.is_some_and(disagrees);
        let is_backed = seen.is_some() || self.saw_failures;
        let backing = if self.complete && !self.in_sections && !line.follows(self.progress_line) {
            // No test prints after 100%, so what lies between was no echo.
            ledger.retract(Retraction::Start);
            self.doubted = false;
            if seen.is_some_and(|seen| seen.failed > 0) {
                ledger.failure();
            }
            if is_backed { Backing::Alone } else { Backing::Bare }
        } else if is_backed {
            Backing::Sure
        } else {
            Backing::Bare
        };
        ledger.summary(backing, self.close(line, summary));
    }

    fn close(&mut self, line: &Line, summary: &SummaryLine) -> Conclusion {
        let conclusion = Conclusion {
            errors: summary.errors + u64::from(self.below_coverage_floor),
            retried: summary.retried(),
            cut_short: self.interrupted.then(|| "pytest was interrupted".into()),
            ..summary.tally.into()
        };
        *self = Self {
            banners: self.banners,
            doubted: self.doubted,
            summary_line: line.number,
            ..Self::default()
        };
        conclusion
    }

    fn read_alarm(&mut self, line: &Line, ledger: &mut Ledger) {
        if line.text.contains(" stopping after ") {
            self.complete = true;
        } else if line.text.contains("Exit") || line.text.contains(" KeyboardInterrupt ") {
            if line.follows(self.summary_line) {
                ledger.revise(|run| run.cut_short = Some("a test called pytest.exit".into()));
            } else {
                self.interrupted = true;
            }
        }
    }
}
