//! The lines of one stream under one label, handed to the grammars that want them.

use super::cues::{RunnerSet, runners_cued_by, runners_cued_by_title};
use super::grammar::{Grammar, Line};
use super::grammars::RUNNERS;
use super::heading::{Heading, HeadingKind};
use super::ledger::{Allowance, Ledger, SeenRun};
use crate::formats::scan::indented;

pub struct Transcript {
    enabled: RunnerSet,
    listeners: RunnerSet,
    /// Each is made at its first cue.
    grammars: Vec<(usize, Box<dyn Grammar>)>,
    ledger: Ledger,
    lines: u64,
    blanks: u64,
    latest_gap: u64,
    latest_script: u64,
    /// Under a task runner that may drop blank lines, their absence says nothing until two are seen in a row.
    keeps_blanks: bool,
}

/// What a transcript came to.
#[derive(Default)]
pub struct Account {
    pub runs: Vec<SeenRun>,
    pub headings: Vec<Heading>,
    pub lines: u64,
}

impl Transcript {
    pub fn new(enabled: RunnerSet, allowance: Allowance, keeps_blanks: bool) -> Self {
        Self {
            enabled,
            listeners: RunnerSet::NONE,
            grammars: Vec::new(),
            ledger: Ledger::new(allowance),
            lines: 0,
            blanks: 0,
            latest_gap: 0,
            latest_script: 0,
            keeps_blanks,
        }
    }

    /// Whether a new transcript would do anything with the line.
    pub fn would_notice(enabled: RunnerSet, line: &str) -> bool {
        let (indent, text) = indented(line);
        text.is_empty()
            || indent == 2
            || Heading::may_be(line)
            || !(runners_cued_by(text, true) & enabled).is_empty()
    }

    /// The end of a line with a known label says nothing here, as the label's own transcript reads that.
    /// If the line finished a run, gives the line since which all was that run's.
    #[inline(always)]
    pub fn read(&mut self, whole: &str, is_labelled: bool) -> Option<u64> {
        let (indent, text) = indented(whole);
        if text.is_empty() {
            self.blanks += 1;
            self.keeps_blanks |= self.blanks >= 2;
            return None;
        }
        self.lines += 1;
        let blanks = std::mem::take(&mut self.blanks);
        if blanks >= 2 || !self.keeps_blanks {
            self.latest_gap = self.lines;
        }
        if Heading::may_be(whole) {
            self.read_heading(whole, blanks);
        }
        let mut cued = runners_cued_by(text, !is_labelled);
        if indent == 2 && (blanks > 0 || !self.keeps_blanks) {
            cued = cued | runners_cued_by_title();
        }
        let readers = cued & self.enabled | self.listeners;
        if readers.is_empty() {
            return None;
        }
        let blanks_before = self.keeps_blanks.then_some(blanks);
        let line =
            Line { whole, indent, text, number: self.lines, blanks_before, latest_gap: self.latest_gap };
        self.dispatch(readers, &line)
    }

    #[inline(never)]
    fn dispatch(&mut self, readers: RunnerSet, line: &Line) -> Option<u64> {
        readers.for_each(|index| {
            let runner = &RUNNERS[index];
            let at = self.grammars.iter().position(|(own, _)| *own == index).unwrap_or_else(|| {
                self.grammars.push((index, (runner.grammar)(runner.cues)));
                self.grammars.len() - 1
            });
            let (grammar, listened) = (&mut self.grammars[at].1, self.listeners.has(index));
            let read = |ledger: &mut Ledger| grammar.read(line, ledger);
            self.listeners.set(index, self.ledger.turn((index, runner.name), line.number, listened, read));
        });
        while let Some(echoed) = self.ledger.next_echoed() {
            self.grammars.retain(|(index, _)| *index != echoed);
            self.listeners.set(echoed, false);
        }
        self.ledger.take_swallowed()
    }

    #[cold]
    fn read_heading(&mut self, line: &str, blanks: u64) {
        let continues_script = blanks == 0 && self.latest_script > 0 && self.latest_script + 1 == self.lines;
        if let Some(heading) = Heading::of_line(line, continues_script) {
            if heading.kind == HeadingKind::Script {
                self.latest_script = self.lines;
            }
            self.add_heading(heading);
        }
    }

    pub fn add_heading(&mut self, heading: Heading) {
        self.ledger.heading_at(self.lines, heading);
    }

    pub fn lines(&self) -> u64 {
        self.lines
    }

    pub fn expect_unended_line(&mut self) {
        self.ledger.expect_unended_line();
    }

    /// Nothing would be lost with it.
    pub fn is_blank(&self) -> bool {
        self.ledger.is_blank()
    }

    pub fn finish(mut self) -> Account {
        for (index, grammar) in &mut self.grammars {
            self.ledger
                .turn((*index, RUNNERS[*index].name), self.lines + 1, false, |ledger| grammar.end(ledger));
        }
        let (runs, headings) = self.ledger.finish();
        Account { runs, headings, lines: self.lines + self.blanks }
    }
}
