//! Runs a pattern over one stream's visible text, holding only a window of it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use memchr::{memchr, memrchr};

use super::engine::Goal;
use super::found::Found;
use super::search::{Search, Stretch};
use super::{MAX_MATCH_BYTES, Pattern, utf16};

/// Tiny writes are gathered, so that the cost of starting a search is spread over this much text.
const BATCH_BYTES: usize = 16 * 1024;
/// Text kept behind the search position: enough for `\b`, `^` and the start of a number.
const CONTEXT_BYTES: usize = 64;
const LOOK_BEHIND_BYTES: usize = 64 * 1024;
/// Even the linear engine is quadratic over many matches, but that shows only on a stretch this long.
const UNGUARDED_BYTES: usize = 192 * 1024;
/// Counted in ticks, so that time spent suspended is not held against the pattern.
const PATIENCE_TICKS: u32 = 50;
const TICK: Duration = Duration::from_millis(100);

/// Once this is set, a slow search gives up.
pub type OutOfTime = Arc<AtomicBool>;

pub struct Scanner {
    search: Search,
    /// Shared only with a search thread, which lets go before it answers.
    window: Arc<String>,
    /// The offset just after the window's last line end.
    lines_end: usize,
    unsearched: usize,
    /// The stream has held nothing but ASCII.
    is_ascii: bool,
    dropped_any: bool,
    pub out_of_time: OutOfTime,
}

impl Scanner {
    pub fn new(pattern: Arc<Pattern>, goal: Goal) -> Scanner {
        Scanner {
            search: Search::new(pattern, goal),
            window: Arc::default(),
            lines_end: 0,
            unsearched: 0,
            is_ascii: true,
            dropped_any: false,
            out_of_time: OutOfTime::default(),
        }
    }

    /// Does now what the first search would otherwise have to.
    pub fn warm_up(&self) {
        self.search.pattern.engine.warm_up();
    }

    /// False once more text could change nothing.
    pub fn is_searching(&self) -> bool {
        !self.search.is_over()
    }

    /// Whether the next piece of text, or the end, may take seconds to search.
    pub fn may_stall(&self) -> bool {
        let pattern = &self.search.pattern;
        let is_long = self.search.goal.wants_every_match() && self.window.len() > UNGUARDED_BYTES / 4;
        self.is_searching() && (is_long || pattern.engine.backtracks() || pattern.exact.is_some())
    }

    /// `is_ascii` saves each of many patterns from finding that out again. It may be false in doubt.
    pub fn feed(&mut self, text: &str, is_ascii: bool) {
        if !self.is_searching() {
            return;
        }
        self.is_ascii &= is_ascii;
        let text = if self.search.pattern.sees_utf16 && !is_ascii { utf16::split(text) } else { text.into() };
        let rest = self.search_in_place(&text).unwrap_or(&text);
        self.push(rest);
        if self.unsearched >= BATCH_BYTES {
            self.advance(false);
            self.drop_spare_text();
        }
    }

    pub fn finish(mut self) -> Found {
        // A pattern that matches no text at all was refused when it was compiled.
        if !self.window.is_empty() {
            self.advance(true);
        }
        self.search.finish()
    }

    fn push(&mut self, text: &str) {
        if let Some(line_end) = memrchr(b'\n', text.as_bytes()) {
            self.lines_end = self.window.len() + line_end + 1;
        }
        Arc::make_mut(&mut self.window).push_str(text);
        self.unsearched += text.len();
    }

    /// Whole lines need no copy if a match depends on its line alone. Returns the unfinished last line.
    fn search_in_place<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let Pattern { engine, exact, .. } = &*self.search.pattern;
        let is_quick = !engine.backtracks() && (self.is_ascii || exact.is_none());
        if !(BATCH_BYTES..UNGUARDED_BYTES).contains(&text.len()) || engine.shape.spans_lines || !is_quick {
            return None;
        }
        let (first, last) = (memchr(b'\n', text.as_bytes())?, memrchr(b'\n', text.as_bytes())?);
        self.push(&text[..=first]);
        self.advance(false);
        // The line end before them stays, as their context.
        let lines = &text[first..=last];
        (self.search.position, self.dropped_any) = (1, true);
        self.search.scan(lines, self.stretch(lines.len(), false));
        "\n".clone_into(Arc::make_mut(&mut self.window));
        (self.search.position, self.lines_end) = (1, 1);
        Some(&text[last + 1..])
    }

    fn stretch(&self, settled: usize, ended: bool) -> Stretch {
        Stretch {
            settled,
            ended,
            may_match: true,
            is_ascii: self.is_ascii,
            follows_dropped_text: self.dropped_any,
        }
    }

    fn advance(&mut self, ended: bool) {
        self.unsearched = 0;
        let (length, position, pattern) = (self.window.len(), self.search.position, &self.search.pattern);
        let by_length = self.window.floor_char_boundary(length.saturating_sub(MAX_MATCH_BYTES));
        let (settled, end) = match (ended, pattern.engine.shape.spans_lines) {
            (true, _) => (length + 1, length),
            (false, false) if self.lines_end >= by_length => (self.lines_end, self.lines_end),
            _ => (by_length, length),
        };
        // The unsettled part will be read again, so wait until it is at most half of the work.
        if self.search.is_over() || settled <= position || settled - position < end.saturating_sub(settled) {
            return;
        }
        let is_long = self.search.goal.wants_every_match() && end.saturating_sub(position) > UNGUARDED_BYTES;
        let (text, engine) = (&self.window[..end], pattern.engine_for(&self.window[..end]));
        let may_match = engine.is_none_or(|engine| engine.may_match(text, position));
        let stretch = Stretch { may_match, ..self.stretch(settled, ended) };
        if may_match && (is_long || engine.is_some_and(|engine| engine.backtracks())) {
            self.scan_with_deadline(end, stretch);
        } else {
            self.search.scan(&self.window[..end], stretch);
        }
    }

    /// Neither engine can be stopped from outside, and the backtracking limit does not count every kind
    /// of work. So the risky searches run on a thread that can be left behind.
    fn scan_with_deadline(&mut self, end: usize, stretch: Stretch) {
        let (done, result) = mpsc::channel();
        let (mut search, window) = (self.search.clone(), self.window.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            search.scan(&window[..end], stretch);
            drop(window);
            let _ = done.send(search);
        });
        let has_time = |tick: &u32| *tick == 0 || !self.out_of_time.load(Ordering::Relaxed);
        let mut ticks = (0..PATIENCE_TICKS).take_while(has_time);
        match thread.map(|_| ticks.find_map(|_| result.recv_timeout(TICK).ok())) {
            Ok(Some(search)) => self.search = search,
            Ok(None) => self.search.found.gave_up = Some("it needs too much backtracking; simplify it"),
            Err(_) => self.search.found.gave_up = Some("no thread could be started for the search"),
        }
    }

    fn drop_spare_text(&mut self) {
        let context = if self.search.pattern.engine.backtracks() { LOOK_BEHIND_BYTES } else { CONTEXT_BYTES };
        let spare = self.window.floor_char_boundary(self.search.position.saturating_sub(context));
        // Moving the rest down has to be paid for by what is dropped.
        if spare >= self.window.len() / 3 && self.is_searching() {
            Arc::make_mut(&mut self.window).drain(..spare);
            self.lines_end = self.lines_end.saturating_sub(spare);
            self.search.position -= spare;
            self.dropped_any |= spare > 0;
        }
    }
}
