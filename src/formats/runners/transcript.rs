//! The lines of one stream under one label, handed to the grammars that want them.

use super::cues::{RunnerSet, runners_cued_by, runners_cued_by_title};
use super::grammar::{Grammar, Line};
use super::grammars::RUNNERS;
use super::heading::{Heading, HeadingKind};
use super::ledger::{Ledger, PartBudget, SeenRun};
use crate::formats::scan::indented;

pub struct Transcript {
    enabled: RunnerSet,
    /// Each is made at its first cue.
    grammars: Vec<AwakeGrammar>,
    awake: RunnerSet,
    /// Indexes into `grammars`.
    listeners: Vec<usize>,
    ledger: Ledger,
    lines: u64,
    blanks: u64,
    latest_gap: u64,
    latest_script: u64,
    /// Under a task runner that may drop blank lines, their absence says nothing until two are seen in a row.
    keeps_blanks: bool,
}

struct AwakeGrammar {
    runner: usize,
    grammar: Box<dyn Grammar>,
    listens: bool,
}

fn new_grammar(runner: usize) -> Box<dyn Grammar> {
    (RUNNERS[runner].grammar)(RUNNERS[runner].cues)
}

/// What a transcript came to.
#[derive(Default)]
pub struct Account {
    pub runs: Vec<SeenRun>,
    pub headings: Vec<Heading>,
    pub lines: u64,
}

impl Transcript {
    pub fn new(enabled: RunnerSet, budget: PartBudget, keeps_blanks: bool) -> Self {
        Self {
            enabled,
            awake: RunnerSet::NONE,
            listeners: Vec::new(),
            grammars: Vec::new(),
            ledger: Ledger::new(budget),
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
            || !(runners_cued_by(text, true, RunnerSet::NONE) & enabled).is_empty()
    }

    /// Hands a line to the grammars that listen. Gives it back, unless it is blank or one of them claims it.
    #[inline(always)]
    pub fn begin_line<'a>(&mut self, whole: &'a str) -> Option<(Line<'a>, RunnerSet)> {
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
        let blanks_before = self.keeps_blanks.then_some(blanks);
        let line =
            Line { whole, indent, text, number: self.lines, blanks_before, latest_gap: self.latest_gap };
        let mut served = RunnerSet::NONE;
        // The latest to listen is the innermost run's.
        for at in (0..self.listeners.len()).rev() {
            let slot = self.listeners[at];
            served.set(self.grammars[slot].runner, true);
            if self.serve(slot, &line) {
                return None;
            }
        }
        Some((line, served))
    }

    /// Hands it to the other grammars that it cues. The end of a line with a known label says nothing here, as
    /// the label's own transcript reads that.
    #[inline(always)]
    pub fn end_line(&mut self, (line, served): &(Line, RunnerSet), is_labelled: bool) {
        if Heading::may_be(line.whole) {
            self.read_heading(line);
        }
        let mut cued = runners_cued_by(line.text, !is_labelled, self.awake);
        if line.indent == 2 && line.is_after_blank() {
            cued = cued | runners_cued_by_title();
        }
        let readers = cued.without(*served) & self.enabled;
        if !readers.is_empty() {
            self.dispatch(readers, line);
        }
    }

    /// If the line finished a run, gives the line since which all was that run's.
    #[inline(always)]
    pub fn settle(&mut self) -> Option<u64> {
        if !self.ledger.has_swallowed() {
            return None;
        }
        let (echoed, since) = self.ledger.take_swallowed();
        for (slot, each) in
            self.grammars.iter_mut().enumerate().filter(|(_, each)| echoed.contains(&each.runner))
        {
            (each.grammar, each.listens) = (new_grammar(each.runner), false);
            self.listeners.retain(|&listener| listener != slot);
        }
        since
    }

    #[inline(never)]
    fn dispatch(&mut self, readers: RunnerSet, line: &Line) {
        readers.for_each(|runner| {
            let slot = self.grammars.iter().position(|each| each.runner == runner).unwrap_or_else(|| {
                self.awake.set(runner, true);
                self.grammars.push(AwakeGrammar { runner, grammar: new_grammar(runner), listens: false });
                self.grammars.len() - 1
            });
            self.serve(slot, line);
        });
    }

    /// Says whether the grammar claimed the line.
    #[inline(always)]
    fn serve(&mut self, slot: usize, line: &Line) -> bool {
        let AwakeGrammar { runner, grammar, listens } = &mut self.grammars[slot];
        self.ledger.turn_to(*runner, &RUNNERS[*runner].name, line.number, *listens);
        grammar.read(line, &mut self.ledger);
        let (now_listens, is_claimed) = self.ledger.wishes();
        if std::mem::replace(listens, now_listens) != now_listens {
            self.listeners.retain(|&listener| listener != slot);
            self.listeners.extend(now_listens.then_some(slot));
        }
        is_claimed
    }

    #[cold]
    fn read_heading(&mut self, line: &Line) {
        let continues_script = line.blanks_before.unwrap_or(0) == 0 && line.follows(self.latest_script);
        if let Some(heading) = Heading::of_line(line.whole, continues_script) {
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

    /// A runner or a task runner has surely spoken here.
    pub fn is_of_a_task(&self) -> bool {
        self.ledger.is_of_a_task()
    }

    pub fn finish(mut self) -> Account {
        for AwakeGrammar { runner, grammar, .. } in &mut self.grammars {
            self.ledger.turn_to(*runner, &RUNNERS[*runner].name, self.lines + 1, false);
            grammar.end(&mut self.ledger);
        }
        let (runs, headings) = self.ledger.finish();
        Account { runs, headings, lines: self.lines + self.blanks }
    }
}
