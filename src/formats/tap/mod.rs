//! Reads TAP 12 to 14. Leaves are the tests: a point over subtests is not one.

mod details;
mod document;
mod level;
mod logs;
mod syntax;
#[cfg(test)]
mod tests;
mod top_level;

pub(super) use document::Document;
pub use logs::user_logs;
pub(super) use syntax::{Syntax, is_missed_threshold};

use super::TestRun;
use super::lines::Lines;

pub struct TapReader {
    lines: Lines,
    documents: Documents,
}

impl TapReader {
    pub fn new(keep_cases: bool) -> Self {
        let documents = Documents { keep_cases, current: Document::new(keep_cases), sum: None };
        Self { lines: Lines::default(), documents }
    }

    /// Takes visible text, cut anywhere.
    pub fn feed(&mut self, text: &str) {
        self.lines.feed(text, |line| self.documents.read(line));
    }

    /// None if the text held no TAP at all.
    pub fn finish(mut self) -> Option<TestRun> {
        self.documents.read(&self.lines.finish().unwrap_or_default());
        self.documents.end_current();
        self.documents.sum
    }
}

/// One stream may hold several documents, which are summed.
struct Documents {
    keep_cases: bool,
    current: Document,
    sum: Option<TestRun>,
}

impl Documents {
    #[inline(always)]
    fn read(&mut self, line: &str) {
        let Some((indent, syntax)) = self.current.classify(line) else { return };
        if self.current.is_ended_by(indent, syntax) {
            self.end_current();
        }
        match syntax {
            Syntax::Other => self.current.read_other(line),
            _ => self.current.read(indent, syntax),
        }
    }

    #[cold]
    fn end_current(&mut self) {
        let document = std::mem::replace(&mut self.current, Document::new(self.keep_cases));
        if !document.has_begun() {
            return;
        }
        let run = document.finish();
        match &mut self.sum {
            Some(sum) => sum.absorb(run),
            None => self.sum = Some(run),
        }
    }
}
