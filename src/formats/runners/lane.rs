//! The lines of one stream under one label, handed to the grammars that want them.

use super::cues::runners_cued_by;
use super::grammar::{Grammar, Line};
use super::grammars::{RUNNERS, RunnerSet, members};
use super::ledger::{Ledger, Run};
use crate::formats::scan::indented;

pub struct Lane {
    enabled: RunnerSet,
    /// Each is made at its first cue.
    grammars: [Option<Box<dyn Grammar>>; RUNNERS.len()],
    ledger: Ledger,
    lines: u64,
    blanks: u64,
    latest_gap: u64,
    /// pnpm drops blank lines, so under a label their absence says nothing until one is seen.
    keeps_blanks: bool,
}

impl Lane {
    pub fn new(enabled: RunnerSet, keeps_blanks: bool) -> Self {
        let grammars = std::array::from_fn(|_| None);
        Self {
            enabled,
            grammars,
            ledger: Ledger::default(),
            lines: 0,
            blanks: 0,
            latest_gap: 0,
            keeps_blanks,
        }
    }

    #[inline(always)]
    pub fn read(&mut self, whole: &str) {
        let (indent, text) = indented(whole);
        if text.is_empty() {
            self.blanks += 1;
            self.keeps_blanks = true;
            return;
        }
        self.lines += 1;
        let blanks = std::mem::take(&mut self.blanks);
        if blanks >= 2 || !self.keeps_blanks {
            self.latest_gap = self.lines;
        }
        let readers = runners_cued_by(text) & self.enabled | self.ledger.listeners();
        if readers != 0 {
            let blanks_before = self.keeps_blanks.then_some(blanks);
            self.dispatch(
                readers,
                &Line { whole, indent, text, number: self.lines, blanks_before, latest_gap: self.latest_gap },
            );
        }
    }

    pub fn expect_unended_line(&mut self) {
        self.ledger.expect_unended_line();
    }

    #[inline(never)]
    fn dispatch(&mut self, readers: RunnerSet, line: &Line) {
        for runner in members(readers) {
            self.ledger.turn_to(runner, line.number);
            self.grammars[runner].get_or_insert_with(RUNNERS[runner].grammar).read(line, &mut self.ledger);
        }
        for echoed in members(self.ledger.take_echoed()) {
            self.grammars[echoed] = None;
        }
    }

    pub fn finish(mut self) -> Vec<Run> {
        for (runner, grammar) in self.grammars.iter_mut().enumerate() {
            if let Some(grammar) = grammar {
                self.ledger.turn_to(runner, self.lines + 1);
                grammar.end(&mut self.ledger);
            }
        }
        self.ledger.into_runs()
    }
}
