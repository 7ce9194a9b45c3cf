//! Node's runner in its spec form. Its summary counts empty files and parents as tests, so the lines above it
//! correct it.

use super::go_test::key;
use super::prelude::*;
use crate::formats::stand_in::is_test_file;
use crate::formats::tap::is_missed_threshold;

pub const RUNNER: Runner = Runner {
    aliases: &["node", "node:test", "nodejs"],
    speaks_tap: true,
    ..Runner::new::<NodeTest>("node-test", &["✔ ", "✖ ", "﹣ ", "⚠ ", "▶ ", "ℹ ", "test at"])
};

#[derive(Default)]
struct NodeTest {
    shown: Shown,
    /// Those that await their result, outermost first: the indentation, and what stands for the name.
    parents: Vec<(usize, u64)>,
    summary: Figures,
    /// The failures are listed again after the summary, each under a line that says where it is.
    recap_line: u64,
    /// The latest summary had more tests than were shown, so a test may have printed it.
    doubted: bool,
}

#[derive(Clone, Copy, Default)]
struct Shown {
    results: u64,
    empty_files: u64,
    errors: u64,
    /// `--test-rerun-failures` lists the tests that passed before, without running them.
    not_rerun: u64,
}

#[derive(Default)]
struct Figures {
    line: u64,
    entries: u64,
    tally: Tally,
}

impl Grammar for NodeTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let Some((symbol, text)) = line.text.split_at_checked(4).filter(|(symbol, _)| *symbol != "test")
        else {
            if line.whole.starts_with("test at ") {
                self.recap_line = line.number;
            }
            return;
        };
        match (symbol, timed(text)) {
            ("ℹ ", _) if is_missed_threshold(text) => ledger.failure(),
            ("ℹ ", _) if line.indent == 0 => self.read_summary(line, text, ledger),

            ("✖ ", None) if text == "failing tests:" => self.recap_line = line.number,
            ("✖ " | "⚠ ", _) if line.follows(self.recap_line) => {}
            ("▶ ", None) => {
                self.ends_parent(line, text);
                self.parents.push((line.indent, key(text)));
                self.resume(ledger);
                ledger.progress(Clue::Faint);
                if line.indent == 0 {
                    ledger.part_began(text);
                }
            }
            ("✔ " | "✖ " | "﹣ " | "⚠ " | "▶ ", Some((name, directive))) => {
                let is_parent = self.ends_parent(line, name);
                self.shown.results += 1;
                let is_file = line.indent == 0 && !is_parent && is_test_file(name);
                self.resume(ledger);
                ledger.progress(Clue::Sure);
                if line.indent == 0 {
                    ledger.part_began("");
                }
                match (symbol, directive) {
                    ("✖ ", false) if is_parent || is_file => self.shown.errors += 1,
                    ("✖ ", false) => ledger.tests_ended(Clue::Sure, Failed),
                    ("✔ ", false) if is_file => self.shown.empty_files += 1,
                    ("✔ ", false) if !is_parent => ledger.tests_ended(Clue::Sure, Passed),
                    _ => {}
                }
            }
            ("✔ ", None) if text.contains("ms) (passed on attempt ") => {
                let is_parent = self.ends_parent(
                    line,
                    split_last(text, " (").and_then(|(text, _)| timed(text)).map_or(text, |(name, _)| name),
                );
                self.shown.results += 1;
                self.shown.not_rerun += u64::from(!is_parent);
                ledger.progress(Clue::Sure);
            }
            // Cancelled before it started.
            ("✖ ", None) => self.shown.results += 1,
            _ => {}
        }
    }
}

impl NodeTest {
    /// Whether the line is the result of a parent. Those at its depth or deeper await none after it.
    fn ends_parent(&mut self, line: &Line, name: &str) -> bool {
        let ended = self.parents.partition_point(|(indent, _)| *indent < line.indent);
        self.parents.drain(ended..).next().is_some_and(|parent| parent == (line.indent, key(name)))
    }

    fn read_summary(&mut self, line: &Line, text: &str, ledger: &mut Ledger) {
        let Some((label, Some((count, _)))) = text.split_once(' ').map(|(label, rest)| (label, number(rest)))
        else {
            return;
        };
        if label == "tests" {
            self.summary = Figures::default();
        } else if !line.follows(self.summary.line) {
            return;
        }
        let summary = &mut self.summary;
        summary.line = line.number;
        match label {
            "tests" | "suites" => summary.entries += count,
            "pass" => summary.tally.passed = count,
            "fail" | "cancelled" => summary.tally.failed = summary.tally.failed.saturating_add(count),
            "skipped" => summary.tally.skipped = count,
            "todo" => summary.tally.todo = count,
            "duration_ms" => self.finish(ledger),
            _ => {}
        }
    }

    fn finish(&mut self, ledger: &mut Ledger) {
        self.resume(ledger);
        let (shown, Figures { entries, tally, .. }) = (self.shown, std::mem::take(&mut self.summary));
        let Some(seen) = ledger.open().map(|run| run.seen).or((entries == 0).then_some(tally)) else {
            return ledger.summary(Backing::Bare, tally);
        };
        // A result is missed when a test leaves its own output unended.
        let missed = entries.saturating_sub(shown.results);
        let passed = tally.passed.saturating_sub(shown.empty_files).min(seen.passed + missed);
        let (failed, skipped) = (tally.failed.min(seen.failed + missed), tally.skipped + shown.not_rerun);
        let mut run = Conclusion::from(Tally { passed, failed, skipped, ..tally });
        if tally.failed > 0 || shown.errors > 0 {
            run.fail();
        }
        self.doubted = missed > 0 && !run.shows_failure();
        ledger.summary(Backing::Sure, run);
        if !self.doubted {
            self.shown = Shown::default();
        }
    }

    fn resume(&mut self, ledger: &mut Ledger) {
        if std::mem::take(&mut self.doubted) {
            ledger.retract(Retraction::Summary);
        }
    }
}

/// The name before a time such as `(0.17ms)`, and whether SKIP or TODO follows. Mocha's times are whole.
fn timed(text: &str) -> Option<(&str, bool)> {
    let (timed, has_directive) = match text.strip_suffix("ms)") {
        Some(timed) => (timed, false),
        None => {
            let mut hashes = memchr::memchr_iter(b'#', text.as_bytes());
            (hashes.find_map(|at| text[..at].strip_suffix("ms) "))?, true)
        }
    };
    let name = timed.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('.')?;
    Some((name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(" (")?, has_directive))
}
