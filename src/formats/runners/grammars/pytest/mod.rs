//! pytest. With `-q` there is no banner and the summary has no rule around it; with `-qq` there is no summary.

mod syntax;

use self::syntax::{Progress, Summary, collected};
use super::prelude::*;

const CUES: &[&str] = &[
    MARKS_CUE,
    "= ",
    "==",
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
    /// The latest quiet summary disagreed with the progress before it.
    doubted: bool,
    interrupted: bool,
    below_coverage_floor: bool,
    summary_line: u64,
}

impl Grammar for Pytest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some(progress) = Progress::parse(text, self.banners > 0) {
            self.read_progress(progress, ledger);
        } else if text.ends_with('=') {
            self.read_heading(line, ledger);
        } else if text.starts_with("!!!") {
            self.read_alarm(line, ledger);
        } else if text.starts_with("FAIL Required test coverage") {
            self.below_coverage_floor = true;
        } else if self.banners > 0 {
            if let Some(run) = ledger.open().filter(|run| run.expected.is_none()) {
                run.expected = collected(text);
            }
        } else if let Some(summary) = Summary::parse(text) {
            self.finish_quiet(line, &summary, ledger);
        }
    }

    fn end(&mut self, ledger: &mut Ledger) {
        if self.complete && self.banners == 0 {
            ledger.settle();
        }
    }
}

impl Pytest {
    fn read_progress(&mut self, progress: Progress, ledger: &mut Ledger) {
        let run = if self.banners > 0 {
            ledger.current()
        } else if self.complete && !progress.has_counter {
            None
        } else {
            self.end(ledger);
            if std::mem::take(&mut self.doubted) {
                ledger.reopen();
            }
            if progress.has_counter
                && progress.tally.total() > 0
                && ledger.open().is_some_and(|run| run.standing == Standing::Hinted)
            {
                // Those dots had no counter, so they were some other program's.
                ledger.withdraw();
            }
            Some(if progress.has_counter { ledger.progress() } else { ledger.hint() })
        };
        if let Some(run) = run {
            run.seen += progress.tally;
            run.errors += progress.errors;
            self.complete = progress.is_last;
        }
    }

    fn read_heading(&mut self, line: &Line, ledger: &mut Ledger) {
        let title = line.whole.trim_matches('=').trim_ascii();
        if title.ends_with("test session starts") {
            self.banners += 1;
            self.doubted = false;
            ledger.begin(None);
            ledger.listen(true);
        } else if matches!(title, "FAILURES" | "ERRORS" | "short test summary info") {
            self.saw_failures = true;
        } else if let Some(summary) = Summary::parse(title).filter(|_| line.whole.starts_with('='))
            && (self.banners > 0 || ledger.open().is_none_or(|run| run.standing != Standing::Started))
        {
            if self.banners == 0 {
                // The marks since the last summary show that it was something a test printed.
                let marks = ledger.open().map(|run| run.seen).unwrap_or_default();
                ledger.withdraw();
                ledger.latest().into_iter().for_each(|run| run.seen += marks);
            }
            let collected = ledger.current().and_then(|run| run.expected);
            let total = summary.covers(collected, self.complete);
            // After more tests than were collected, the real summary is still to come.
            self.banners = self.banners.saturating_sub(collected.is_none_or(|all| total <= all).into());
            ledger.listen(self.banners > 0);
            if let Some(run) = ledger.conclude(summary.tally, total) {
                self.close(line, &summary, run);
            }
        }
    }

    fn finish_quiet(&mut self, line: &Line, summary: &Summary, ledger: &mut Ledger) {
        if std::mem::take(&mut self.doubted) {
            ledger.reopen();
        }
        let seen = ledger.open().map(|run| run.seen);
        let disagrees =
            |seen: Tally| (seen.passed, seen.failed) != (summary.tally.passed, summary.tally.failed);
        self.doubted = !self.saw_failures && seen.is_some_and(disagrees);
        let is_backed = seen.is_some() || self.saw_failures;
        let run = if is_backed { ledger.finish(summary.tally) } else { ledger.claim(summary.tally) };
        self.close(line, summary, run);
    }

    fn close(&mut self, line: &Line, summary: &Summary, run: &mut Run) {
        run.errors = summary.errors + u64::from(self.below_coverage_floor);
        if self.interrupted {
            run.cut_short = Some("pytest was interrupted".into());
        }
        *self = Self {
            banners: self.banners,
            doubted: self.doubted,
            summary_line: line.number,
            ..Self::default()
        };
    }

    fn read_alarm(&mut self, line: &Line, ledger: &mut Ledger) {
        if line.text.contains(" stopping after ") {
            self.complete = true;
        } else if line.text.contains("Exit") || line.text.contains(" KeyboardInterrupt ") {
            match ledger.latest().filter(|_| line.follows(self.summary_line)) {
                Some(run) => run.cut_short = Some("a test called pytest.exit".into()),
                None => self.interrupted = true,
            }
        }
    }
}
