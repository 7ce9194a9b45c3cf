//! One pattern's progress through one stream.

use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::engine::{Exhausted, Hit};
use super::scanner::Window;
use super::{MAX_MATCH_BYTES, Pattern, number, utf16};
use crate::error::Error;

const EXCERPT_BYTES: usize = 512;
/// Text kept behind the search position: enough for `\b`, `^` and the start of a number.
const CONTEXT_BYTES: usize = 64;
const LOOK_BEHIND_BYTES: usize = 64 * 1024;
/// Even the linear engine is quadratic over many matches, but that shows only on a stretch this long.
const UNGUARDED_BYTES: usize = 192 * 1024;
/// Counted in ticks, so that time spent suspended is not held against the pattern.
const PATIENCE_TICKS: u32 = 50;
const TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    FirstMatch,
    EveryCount,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    pub matches: u64,
    /// The start of the first match.
    pub first: Option<String>,
    pub largest: Option<Reading>,
    pub smallest: Option<Reading>,
    pub sum: f64,
    /// The first match that held no number.
    pub unreadable: Option<String>,
    /// The limit that ended the search. The other fields then say nothing.
    pub gave_up: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub value: f64,
    pub excerpt: String,
}

#[derive(Clone)]
pub(super) struct Search {
    pub pattern: Arc<Pattern>,
    goal: Goal,
    /// Every match that starts before this offset in the window has been recorded.
    position: usize,
    pub found: Found,
}

impl Search {
    pub fn new(pattern: Arc<Pattern>, goal: Goal) -> Search {
        Search { pattern, goal, position: 0, found: Found::default() }
    }

    pub fn is_over(&self) -> bool {
        self.found.gave_up.is_some() || (self.goal == Goal::FirstMatch && self.found.matches > 0)
    }

    /// How much of the start of the window this search is done with.
    pub fn spare(&self) -> usize {
        let context = if self.pattern.engine.backtracks() { LOOK_BEHIND_BYTES } else { CONTEXT_BYTES };
        self.position.saturating_sub(context)
    }

    pub fn shift(&mut self, dropped: usize) {
        self.position = self.position.saturating_sub(dropped);
    }

    pub fn advance(&mut self, window: &Window) {
        let length = window.text.len();
        // Whatever comes next cannot change a match that starts before `settled`.
        let by_length = window.text.floor_char_boundary(length.saturating_sub(MAX_MATCH_BYTES));
        let (settled, end) = match (window.ended, self.pattern.engine.shape.spans_lines) {
            (true, _) => (length + 1, length),
            (false, false) if window.lines_end >= by_length => (window.lines_end, window.lines_end),
            _ => (by_length, length),
        };
        // The unsettled part will be read again, so wait until it is at most half of the work.
        if self.is_over() || settled <= self.position || settled - self.position < end.saturating_sub(settled)
        {
            return;
        }
        let long = self.goal == Goal::EveryCount && end.saturating_sub(self.position) > UNGUARDED_BYTES;
        if long || self.pattern.engine_for(&window.text).backtracks() {
            self.scan_with_deadline(window, settled, end);
        } else {
            self.scan(window, settled, end);
        }
    }

    /// Neither engine can be stopped from outside, and the backtracking limit does not count every kind
    /// of work. So the risky searches run on a thread that can be left behind.
    fn scan_with_deadline(&mut self, window: &Window, settled: usize, end: usize) {
        let (done, result) = mpsc::channel();
        let (mut search, copy) = (self.clone(), window.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            search.scan(&copy, settled, end);
            drop(copy);
            let _ = done.send(search);
        });
        if thread.is_err() {
            return self.scan(window, settled, end);
        }
        match (0..PATIENCE_TICKS).find_map(|_| result.recv_timeout(TICK).ok()) {
            Some(search) => *self = search,
            None => self.found.gave_up = Some("it needs too much backtracking; simplify it"),
        }
    }

    fn scan(&mut self, window: &Window, settled: usize, end: usize) {
        let pattern = self.pattern.clone();
        let text = &window.text[..end];
        let engine = pattern.engine_for(text);
        let searched =
            engine.each_hit(text, !window.past_ascii, self.position, self.goal == Goal::EveryCount, |hit| {
                if hit.whole.start >= settled {
                    return ControlFlow::Break(());
                }
                let cut_off = !window.ended && hit.whole.end == end;
                if (cut_off && engine.shape.asserts)
                    || (engine.shape.denies_at_any_distance && !window.is_whole())
                {
                    self.found.gave_up = Some("one match would have to span more than 1 MiB; narrow it");
                }
                self.position = hit.whole.end;
                self.record(text, &hit);
                if self.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        if let Err(Exhausted) = searched {
            self.found.gave_up = Some("it exhausted its backtracking limit; simplify it");
        }
        self.position = self.position.max(settled);
    }

    fn record(&mut self, text: &str, hit: &Hit) {
        let matched = &text[hit.whole.clone()];
        let excerpt = &matched[..matched.floor_char_boundary(EXCERPT_BYTES)];
        let found = &mut self.found;
        found.matches += 1;
        found.first.get_or_insert_with(|| excerpt.to_owned());
        if self.goal == Goal::FirstMatch {
            return;
        }
        match hit.capture.as_ref().and_then(|capture| number::read(text, &hit.whole, capture)) {
            Some(value) => {
                found.sum += value;
                found.note_extreme(value, excerpt);
            }
            None => drop(found.unreadable.get_or_insert_with(|| excerpt.to_owned())),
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

impl Found {
    fn note_extreme(&mut self, value: f64, excerpt: &str) {
        let beats = [(&mut self.largest, 1.0), (&mut self.smallest, -1.0)];
        for (extreme, direction) in beats {
            if extreme.as_ref().is_none_or(|known| value * direction > known.value * direction) {
                let reading = extreme.get_or_insert_default();
                reading.value = value;
                excerpt.clone_into(&mut reading.excerpt);
            }
        }
    }

    /// What was found in two streams, as one.
    pub fn merge(mut self, other: Found) -> Found {
        for reading in other.largest.iter().chain(&other.smallest) {
            self.note_extreme(reading.value, &reading.excerpt);
        }
        Found {
            matches: self.matches + other.matches,
            first: self.first.or(other.first),
            sum: self.sum + other.sum,
            unreadable: self.unreadable.or(other.unreadable),
            gave_up: self.gave_up.or(other.gave_up),
            ..self
        }
    }

    pub fn unless_given_up(self, pattern: &impl std::fmt::Display) -> Result<Found, Error> {
        match self.gave_up {
            Some(why) => Err(Error::Limit(format!("cannot judge the output by {pattern}: {why}"))),
            None => Ok(self),
        }
    }
}
