//! Runs any number of patterns over one stream's visible text, holding only a window of it.

use std::sync::Arc;

use super::search::{Found, Goal, Search};
use super::{Pattern, utf16};

/// Tiny writes are gathered, so that the cost of starting a search is spread over this much text.
const BATCH_BYTES: usize = 32 * 1024;

#[derive(Clone, Default)]
pub(super) struct Window {
    /// Shared only with a search thread, which lets go before it answers.
    pub text: Arc<String>,
    /// The offset just after the last line end.
    pub lines_end: usize,
    pub ended: bool,
    /// The stream has held more than ASCII.
    pub past_ascii: bool,
    dropped_any: bool,
}

impl Window {
    pub fn is_whole(&self) -> bool {
        self.ended && !self.dropped_any
    }
}

/// The searches that see the text in the same way, each with its place in the caller's list.
#[derive(Default)]
struct View {
    window: Window,
    searches: Vec<(usize, Search)>,
    unsearched: usize,
}

#[derive(Default)]
pub struct Scanner {
    plain: View,
    utf16: View,
}

impl Scanner {
    pub fn new(patterns: impl IntoIterator<Item = (Arc<Pattern>, Goal)>) -> Scanner {
        let mut scanner = Scanner::default();
        for (place, (pattern, goal)) in patterns.into_iter().enumerate() {
            let view = if pattern.sees_utf16 { &mut scanner.utf16 } else { &mut scanner.plain };
            view.searches.push((place, Search::new(pattern, goal)));
        }
        scanner
    }

    /// Does now what the first search would otherwise have to.
    pub fn warm_up(&self) {
        self.plain
            .searches
            .iter()
            .chain(&self.utf16.searches)
            .for_each(|(_, search)| search.pattern.engine.warm_up());
    }

    /// False once more text could change nothing.
    pub fn is_searching(&self) -> bool {
        self.plain.is_searching() || self.utf16.is_searching()
    }

    pub fn feed(&mut self, text: &str) {
        if self.plain.is_searching() {
            self.plain.feed(text);
        }
        if self.utf16.is_searching() {
            self.utf16.feed(&utf16::split(text));
        }
    }

    /// In the order that the patterns were given.
    pub fn finish(self) -> Vec<Found> {
        let mut found: Vec<_> = self.plain.finish().chain(self.utf16.finish()).collect();
        found.sort_by_key(|(place, _)| *place);
        found.into_iter().map(|(_, found)| found).collect()
    }
}

impl View {
    fn is_searching(&self) -> bool {
        self.searches.iter().any(|(_, search)| !search.is_over())
    }

    fn feed(&mut self, text: &str) {
        let window = &mut self.window;
        if let Some(line_end) = memchr::memrchr(b'\n', text.as_bytes()) {
            window.lines_end = window.text.len() + line_end + 1;
        }
        window.past_ascii = window.past_ascii || !text.is_ascii();
        Arc::make_mut(&mut window.text).push_str(text);
        self.unsearched += text.len();
        if self.unsearched >= BATCH_BYTES {
            self.unsearched = 0;
            self.searches.iter_mut().for_each(|(_, search)| search.advance(&self.window));
            self.drop_spare_text();
        }
    }

    fn drop_spare_text(&mut self) {
        let live = self.searches.iter().filter(|(_, search)| !search.is_over());
        let window = &mut self.window;
        let spare = window.text.floor_char_boundary(live.map(|(_, s)| s.spare()).min().unwrap_or(0));
        // Moving the rest down has to be paid for by what is dropped.
        if spare >= window.text.len() / 3 {
            Arc::make_mut(&mut window.text).drain(..spare);
            window.lines_end = window.lines_end.saturating_sub(spare);
            window.dropped_any |= spare > 0;
            self.searches.iter_mut().for_each(|(_, search)| search.shift(spare));
        }
    }

    fn finish(mut self) -> impl Iterator<Item = (usize, Found)> {
        self.window.ended = true;
        self.searches.into_iter().map(move |(place, mut search)| {
            // A pattern that matches no text at all was refused when it was compiled.
            if !self.window.text.is_empty() {
                search.advance(&self.window);
            }
            (place, search.finish())
        })
    }
}
