//! Mocha. It has no banner: a run starts with two blank lines, and its ticks back its summary.

use super::prelude::*;
use crate::formats::stand_in::is_broken_setup;

const CUES: &[&str] = &[
    "✔ ",
    "✓ ",
    "√ ",
    "- ",
    "0) ",
    "0 passing",
    "0 pending",
    "0 failing",
    MARKS_CUE,
    TITLE_CUE,
    OLD_DOT,
    "\"before",
    "\"after",
    "\"stats\"",
    "[\"end\"",
];
const DOTS: Marks = Marks { failed: "!", skipped: ",", other: OLD_DOT };
/// Older versions print U+2024.
const OLD_DOT: &str = "․";
/// How many titles of suites may lie between the blank lines and the first tick.
const NEAR_LINES: u64 = 8;

pub const RUNNER: Runner =
    Runner { speaks_tap: true, dry_run: Some("--dry-run"), ..Runner::new::<Mocha>("mocha", CUES) };

#[derive(Default)]
struct Mocha {
    /// The latest line of the latest summary.
    summary_line: u64,
    /// The latest gap that a result followed, and the ticks since.
    stretch: (u64, u64),
    /// The JSON reporter's `stats` object so far.
    stats: Option<Tally>,
    /// What may be the title of a top-level suite, and its line.
    title: (String, u64),
}

impl Grammar for Mocha {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text;
        if self.stats.is_some() || line.whole == "  \"stats\": {" || line.whole.starts_with("[\"end\",{") {
            return self.read_stats(text, ledger);
        }
        // Only the quoted title of a broken hook has an odd indentation.
        if line.indent == 0 || line.indent % 2 == 1 && !text.starts_with('"') {
            return;
        }
        let name = ["✔ ", "✓ ", "√ "].iter().find_map(|tick| text.strip_prefix(tick));
        if name.is_some_and(|name| !name.starts_with(' ')) {
            self.read_tick(line, ledger);
        } else if let Some((count, label)) = number(text).filter(|(_, label)| label.starts_with(' ')) {
            self.read_count(line, count, label, ledger);
        } else if text.ends_with(':') && is_broken_setup(text) {
            ledger.revise(Conclusion::recount_as_error);
        } else if line.latest_gap > self.summary_line || self.summary_line == 0 {
            if fits(text, "#) *") {
                let failed = u64::from(!is_broken_setup(text));
                self.count(line, Clue::Faint, Tally { failed, ..Tally::default() }, ledger);
            } else if text.starts_with("- ") {
                self.count(line, Clue::Faint, Skipped.into(), ledger);
            } else if let Some(seen) = DOTS.in_all_of(text).filter(|_| line.indent == 2) {
                let passed = seen.passed + text.matches(OLD_DOT).count() as u64;
                ledger.tests_ended(Clue::Faint, Tally { passed, ..seen });
            } else if line.indent == 2 && line.is_after_blank() && !is_logged_object(line) {
                text.clone_into(&mut self.title.0);
                self.title.1 = line.number;
            }
        }
    }
}

/// What a test logs may differ from run to run, so it must not name a part.
fn is_logged_object(line: &Line) -> bool {
    line.text.ends_with([',', '{', '[']) || line.blanks_before.is_none() && line.text.contains(": ")
}

impl Mocha {
    #[inline]
    fn count(&mut self, line: &Line, clue: Clue, tally: Tally, ledger: &mut Ledger) {
        if line.indent == 2 || self.title.1 > 0 {
            ledger.progress(clue);
            ledger.part_began(if line.indent == 2 { "" } else { &self.title.0 });
            self.title.1 = 0;
        }
        ledger.tests_ended(clue, tally);
        if line.latest_gap != self.stretch.0 && line.blanks_before.is_some() {
            self.stretch = (line.latest_gap, 0);
        }
    }

    fn read_tick(&mut self, line: &Line, ledger: &mut Ledger) {
        let after_gap = line.latest_gap > self.summary_line;
        let after_summary = self.summary_line > 0 && line.number - self.summary_line <= NEAR_LINES;
        if after_summary && !after_gap && line.indent > 2 {
            // The run went on, so a test printed that summary.
            self.summary_line = 0;
            ledger.retract(Retraction::Summary);
        }
        let is_sure = after_gap && line.indent > 2 && line.number - line.latest_gap <= NEAR_LINES;
        if is_sure && ledger.open().is_none_or(|run| run.clue != Clue::Sure) {
            if line.latest_gap != self.stretch.0 && line.blanks_before.is_some() {
                // The results before this gap were some other program's.
                ledger.retract(Retraction::Start);
            }
            ledger.progress(Clue::Sure);
            ledger.began_earlier(line.latest_gap);
        }
        // A test outside any suite comes right after the gap, which is longer after an earlier run.
        let is_likely = line.blanks_before >= Some(2 + u64::from(self.summary_line > 0));
        self.count(line, if is_likely { Clue::Likely } else { Clue::Faint }, Passed.into(), ledger);
        self.stretch.1 += 1;
    }

    fn read_count(&mut self, line: &Line, count: u64, label: &str, ledger: &mut Ledger) {
        if line.indent != 2 {
            return;
        }
        if fits(label, " passing (#*)") && line.is_after_blank() {
            self.finish(count, ledger);
        } else if line.follows(self.summary_line) && label == " pending" {
            ledger.revise(|run| run.tally.skipped = count);
        } else if line.follows(self.summary_line) && label == " failing" {
            ledger.revise(|run| run.tally.failed = count);
        } else {
            return;
        }
        self.summary_line = line.number;
    }

    fn finish(&mut self, passed: u64, ledger: &mut Ledger) {
        let tally = Tally { passed, ..Tally::default() };
        let (_, latest_ticks) = std::mem::take(&mut self.stretch);
        if ledger.current().is_some_and(|run| run.seen.passed == passed && run.reported.passed > passed) {
            // The earlier summary was a lookalike.
            ledger.retract(Retraction::Summary);
        }
        let open = ledger.open();
        if passed > 0 && open.is_none_or(|run| run.seen.passed == 0) {
            ledger.retract(Retraction::Start);
            return ledger.summary(Backing::Bare, tally);
        }
        let earlier_run_stopped = open
            .is_some_and(|run| run.clue == Clue::Sure && run.seen.passed > passed && latest_ticks == passed);
        let cut_short = earlier_run_stopped.then(|| "mocha started but printed no summary".into());
        ledger.summary(Backing::Sure, Conclusion { cut_short, ..tally.into() });
    }

    fn read_stats(&mut self, text: &str, ledger: &mut Ledger) {
        let stats = self.stats.get_or_insert_default();
        stats.passed = labelled(text, "\"passes\":").unwrap_or(stats.passed);
        stats.skipped = labelled(text, "\"pending\":").unwrap_or(stats.skipped);
        let failures = labelled(text, "\"failures\":");
        if let Some(failed) = failures {
            ledger.summary(Backing::Alone, Tally { failed, ..*stats });
        }
        self.stats.take_if(|_| failures.is_some() || text.contains('}'));
        ledger.listen(self.stats.is_some());
    }
}
