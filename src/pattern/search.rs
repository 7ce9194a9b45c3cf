//! One pattern's progress through one stream.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::engine::{Exhausted, Goal, Hit};
use super::found::Found;
use super::{Pattern, number, utf16};

const EXCERPT_BYTES: usize = 512;
const TOO_FAR_AHEAD: &str = "one match could span more than 1 MiB; narrow it";
const TOO_FAR_BEHIND: &str = "its look-behind could reach back more than 64 KiB; narrow it";

/// What is known of the text that is to be searched.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    /// Only the matches that start before this offset are wanted now.
    pub settled: usize,
    /// Nothing follows the text.
    pub ended: bool,
    /// False if a quick look has shown that there is no match.
    pub may_match: bool,
    pub is_ascii: bool,
    pub follows_dropped_text: bool,
}

#[derive(Clone)]
pub(super) struct Search {
    pub pattern: Arc<Pattern>,
    pub goal: Goal,
    /// Every match that starts before this offset in the window has been recorded.
    pub position: usize,
    pub found: Found,
}

impl Search {
    pub fn new(pattern: Arc<Pattern>, goal: Goal) -> Search {
        Search { pattern, goal, position: 0, found: Found::default() }
    }

    pub fn is_over(&self) -> bool {
        self.found.gave_up.is_some() || (!self.goal.wants_every_match() && self.found.matches > 0)
    }

    pub fn scan(&mut self, text: &str, stretch: Stretch) {
        if !self.is_over() {
            self.found.gave_up = self.try_scan(text, stretch).err();
            self.position = self.position.max(stretch.settled);
        }
    }

    fn try_scan(&mut self, text: &str, stretch: Stretch) -> Result<(), &'static str> {
        let (pattern, Stretch { settled, ended, is_ascii, .. }) = (self.pattern.clone(), stretch);
        let engine = if is_ascii { Some(&pattern.engine) } else { pattern.engine_for(text) };
        let engine = engine.ok_or("it cannot be translated faithfully for the characters in this output")?;
        if stretch.follows_dropped_text && engine.reach.may_look_past(&text[..self.position.min(text.len())])
        {
            return Err(TOO_FAR_BEHIND);
        }
        let is_cut = settled < text.len();
        let may_miss = self.goal == Goal::FirstMatch && !pattern.engine.backtracks() && !engine.backtracks();
        let undecided = (is_cut && !may_miss)
            .then(|| engine.reach.first_undecided(text, self.position, settled))
            .flatten();
        if !stretch.may_match {
            return undecided.map_or(Ok(()), |_| Err(TOO_FAR_AHEAD));
        }
        // Further text can make a match longer, but only a denial or the end of the window can undo it.
        let is_provisional = self.goal.wants_every_match() || engine.shape.denies;
        let mut is_guess = false;
        let searched = engine.each_hit(text, is_ascii, self.position, self.goal, |hit| {
            if hit.whole.start >= settled {
                return ControlFlow::Break(());
            }
            is_guess = (!ended && hit.whole.end == text.len() && engine.shape.asserts)
                || (is_provisional && undecided.is_some_and(|start| start <= hit.whole.start));
            self.position = hit.whole.end;
            self.record(text, &hit);
            if is_guess || self.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        searched.map_err(|Exhausted| "it exhausted its backtracking limit; simplify it")?;
        if is_guess || (undecided.is_some() && !self.is_over()) { Err(TOO_FAR_AHEAD) } else { Ok(()) }
    }

    /// Most counts of a flood change nothing but the sum.
    #[inline(always)]
    fn record(&mut self, text: &str, hit: &Hit) {
        if let (
            Goal::EveryCount,
            Some(capture),
            Found { smallest: Some(least), largest: Some(most), sum, matches, .. },
        ) = (self.goal, &hit.capture, &mut self.found)
            && let Some(value) = number::read(text, &hit.whole, capture)
                .filter(|value| (least.value..=most.value).contains(value))
        {
            (*sum, *matches) = (*sum + value, *matches + 1);
        } else {
            self.record_any(text, hit);
        }
    }

    fn record_any(&mut self, text: &str, hit: &Hit) {
        let matched = &text[hit.whole.clone()];
        let excerpt = &matched[..matched.floor_char_boundary(EXCERPT_BYTES)];
        let found = &mut self.found;
        found.matches += 1;
        found.first.get_or_insert_with(|| excerpt.to_owned());
        let number_in = |group| number::read(text, &hit.whole, group);
        let is_readable = match self.goal {
            Goal::FirstMatch | Goal::AnyMatch | Goal::EveryMatch => true,
            Goal::EveryCount => hit
                .capture
                .as_ref()
                .and_then(number_in)
                .map(|value| found.note_count(value, excerpt))
                .is_some(),
            Goal::EveryGroup => (self.pattern.group_names.iter().zip(&hit.groups))
                .filter_map(|(name, group)| name.as_ref().zip(group.as_ref()))
                .all(|(name, group)| number_in(group).map(|value| found.note_group(name, value)).is_some()),
        };
        if !is_readable {
            found.unreadable.get_or_insert_with(|| excerpt.to_owned());
        }
    }

    pub fn finish(mut self) -> Found {
        if self.pattern.sees_utf16 {
            let Found { first, largest, smallest, unreadable, .. } = &mut self.found;
            let readings = largest.iter_mut().chain(smallest).map(|reading| &mut reading.excerpt);
            readings.chain(first).chain(unreadable).for_each(|excerpt| *excerpt = utf16::join(excerpt));
        }
        self.found
    }
}
