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

pub const RUNNER: Runner = Runner { speaks_tap: true, ..Runner::new::<Mocha>("mocha", CUES) };

#[derive(Default)]
struct Mocha {
    /// The latest line of the latest summary.
    summary_line: u64,
    /// The latest gap that a tick followed, and the ticks since.
    stretch: (u64, u64),
    /// The gap with which the open run began.
    began_at: Option<u64>,
    /// The JSON reporter's `stats` object so far.
    stats: Option<Tally>,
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
            ledger.latest().into_iter().for_each(|run| run.recount_as_error());
        } else if line.latest_gap > self.summary_line || self.summary_line == 0 {
            if fits(text, "#) *") {
                ledger.hint().seen.failed += u64::from(!is_broken_setup(text));
            } else if text.starts_with("- ") {
                ledger.hint();
            } else if let Some(seen) = DOTS.in_all_of(text).filter(|_| line.indent == 2) {
                ledger.hint().seen +=
                    Tally { passed: seen.passed + text.matches(OLD_DOT).count() as u64, ..seen };
            }
        }
    }
}

impl Mocha {
    fn read_tick(&mut self, line: &Line, ledger: &mut Ledger) {
        let after_gap = line.latest_gap > self.summary_line;
        let after_summary = self.summary_line > 0 && line.number - self.summary_line <= NEAR_LINES;
        if after_summary && !after_gap && line.indent > 2 {
            // The run went on, so a test printed that summary.
            self.summary_line = 0;
            ledger.reopen();
        }
        let is_sure = after_gap && line.indent > 2 && line.number - line.latest_gap <= NEAR_LINES;
        if is_sure && ledger.open().is_none_or(|run| run.standing != Standing::Started) {
            self.began_at = Some(line.latest_gap);
            if line.latest_gap != self.stretch.0 {
                // The ticks before this gap were some other program's.
                ledger.withdraw();
            }
        }
        let run = if is_sure { ledger.progress() } else { ledger.hint() };
        run.seen.passed += 1;
        // A test outside any suite comes right after the gap, which is longer after an earlier run.
        if run.standing == Standing::Hinted
            && line.blanks_before >= Some(2 + u64::from(self.summary_line > 0))
        {
            run.standing = Standing::Dangling;
        }
        if line.latest_gap != self.stretch.0 && line.blanks_before.is_some() {
            self.stretch = (line.latest_gap, 0);
        }
        self.stretch.1 += 1;
    }

    fn read_count(&mut self, line: &Line, count: u64, label: &str, ledger: &mut Ledger) {
        if line.indent != 2 {
            return;
        }
        if fits(label, " passing (#*)") && line.is_after_blank() {
            self.finish(count, ledger);
        } else if let Some(run) = ledger.latest().filter(|_| line.follows(self.summary_line)) {
            match label {
                " pending" => run.reported.skipped = count,
                " failing" => (run.reported.failed, run.standing) = (count, Standing::Finished),
                _ => return,
            }
        } else {
            return;
        }
        self.summary_line = line.number;
    }

    fn finish(&mut self, passed: u64, ledger: &mut Ledger) {
        let tally = Tally { passed, ..Tally::default() };
        let (_, latest_ticks) = std::mem::take(&mut self.stretch);
        let was_lookalike = |run: &mut Run| run.seen.passed == passed && run.reported.passed > passed;
        if ledger.current().is_some_and(was_lookalike) {
            ledger.reopen();
        }
        if passed > 0 && ledger.open().is_none_or(|run| run.seen.passed == 0) {
            ledger.claim(tally);
            return;
        }
        let covers_all = |run: &mut Run| {
            run.standing != Standing::Started || run.seen.passed <= passed || latest_ticks != passed
        };
        let earlier_run_stopped = !ledger.open().is_none_or(covers_all);
        if let Some(line) = self.began_at.take() {
            ledger.drop_echoes_since(line);
        }
        let run = ledger.finish(tally);
        run.cut_short = earlier_run_stopped.then(|| "mocha started but printed no summary".into());
    }

    fn read_stats(&mut self, text: &str, ledger: &mut Ledger) {
        let stats = self.stats.get_or_insert_default();
        stats.passed = labelled(text, "\"passes\":").unwrap_or(stats.passed);
        stats.skipped = labelled(text, "\"pending\":").unwrap_or(stats.skipped);
        let failures = labelled(text, "\"failures\":");
        if let Some(failed) = failures {
            ledger.record(Tally { failed, ..*stats });
        }
        self.stats.take_if(|_| failures.is_some() || text.contains('}'));
        ledger.listen(self.stats.is_some());
    }
}
