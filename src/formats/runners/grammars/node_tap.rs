//! node-tap's base and terse reporters. Each assertion is a test. Into a pipe it prints TAP instead.

use std::collections::BTreeMap;

use super::prelude::*;
use super::redrawn::{Redrawn, went_back};
use crate::formats::trace::MAX_NAME_BYTES;
use crate::parts::MAX_PARTS;

/// Up to version 16, each change of colour comes with a zero-width space.
const ZERO_WIDTH: &str = "\u{200b}";
const CUES: &[&str] = &["Asserts:", "Suites:", "# time=", "PASS", "FAIL", "SKIP", "TODO", ZERO_WIDTH];

pub const RUNNER: Runner =
    Runner { aliases: &["tapjs"], speaks_tap: true, ..Runner::new::<NodeTap>("node-tap", CUES) };

#[derive(Default)]
struct NodeTap {
    run: Redrawn,
    /// The two lines of the totals, which come in either order, each with its number.
    asserts: (u64, Tally),
    suites: (u64, Suites),
    shown: Tally,
    /// The run's time has been printed, so other totals than these are another run's.
    is_timed: bool,
    /// The latest line for each file.
    files: BTreeMap<String, File>,
}

#[derive(Clone, Copy, Default)]
struct Suites {
    failed: u64,
    complete: u64,
    all: u64,
}

struct File {
    tally: Tally,
    /// It failed with no assertion, which the totals count as a failed one.
    is_broken: bool,
}

impl Grammar for NodeTap {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let plain = line.whole.contains(ZERO_WIDTH).then(|| line.whole.replace(ZERO_WIDTH, ""));
        let text = plain.as_deref().unwrap_or(line.whole).trim_ascii_end();
        let count = |piece| figure(text, piece).unwrap_or(0);
        if fits(text, "Asserts:_*of #") || fits(text, "Asserts:_# pass_# fail * complete") {
            let [passed, failed, skipped, todo] = ["# pass", "# fail", "# skip", "# todo"].map(count);
            self.asserts = (line.number, Tally { passed, failed, skipped, todo });
        } else if fits(text, "Suites:_* complete") || fits(text, "Suites:_* completed") {
            // From version 18, a file with no tests is not among the complete ones.
            let empty = if text.ends_with("complete") { count("# skip") } else { 0 };
            let suites =
                Suites { failed: count("# fail"), complete: count("# of ") + empty, all: count("of #") };
            self.suites = (line.number, suites);
        } else {
            self.is_timed |= self.run.is_finished() && text.starts_with("# time=");
            self.read_file(text, ledger);
            return;
        }
        if line.follows(self.asserts.0.min(self.suites.0)) {
            self.show(ledger);
        }
    }
}

impl NodeTap {
    /// ` FAIL  test/a.js 1 failed 1 skip of 4 41ms`, or ` PASS  test/a.js 2 OK 11ms`.
    fn read_file(&mut self, text: &str, ledger: &mut Ledger) -> Option<()> {
        let (tag, rest) = text.strip_prefix(' ')?.split_at_checked(4)?;
        let (rest, _) = split_last(rest.strip_prefix("  ")?, " ").filter(|(_, time)| time.ends_with('s'))?;
        let is_count =
            |word: &str| fits(word, "#") || matches!(word, "OK" | "failed" | "skip" | "todo" | "of");
        let length: usize =
            rest.rsplit(' ').take_while(|word| is_count(word)).map(|word| word.len() + 1).sum();
        let (name, counts) = rest.split_at(rest.len().checked_sub(length)?);
        let all = figure(counts, " of #").or_else(|| figure(counts, " #"))?;
        let [failed, skipped, todo] =
            ["# failed", "# skip", "# todo"].map(|piece| figure(counts, piece).unwrap_or(0));
        let tally = Tally { todo, ..Tally::out_of(all.saturating_sub(todo), failed, skipped) };
        // Under CI the totals are drawn only at the end. Files that passed are not listed again.
        if self.is_timed && tag == "PASS" {
            *self = Self::default();
        }
        if matches!(tag, "PASS" | "FAIL" | "SKIP" | "TODO") && self.files.len() < MAX_PARTS {
            self.run.ensure_begun(ledger);
            let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].into();
            self.files.insert(name, File { tally, is_broken: tag == "FAIL" && all == 0 });
        }
        Some(())
    }

    fn show(&mut self, ledger: &mut Ledger) {
        let (tally, Suites { failed, complete, all }) = (self.asserts.1, self.suites.1);
        let is_another = went_back(self.shown, tally) || all == 0 || self.is_timed && tally != self.shown;
        if self.run.is_finished() && is_another {
            (self.run, self.is_timed, self.files) = Default::default();
        }
        self.shown = tally;
        let mut totals = Conclusion::from(tally);
        let is_complete = all > 0 && complete >= all;
        if is_complete {
            self.files.values().filter(|file| file.is_broken).for_each(|_| totals.recount_as_error());
            // A narrow terminal wraps a file's line, and what is left would look like a lost file.
            let listed =
                self.files.values().fold(0, |sum: u64, file| sum.saturating_add(file.tally.executed()));
            if listed == totals.tally.executed() {
                totals.parts =
                    self.files.iter().map(|(name, file)| (name.clone(), Some(file.tally))).collect();
            }
        }
        if failed > 0 {
            totals.fail();
        }
        self.run.show(ledger, totals, is_complete);
    }
}
