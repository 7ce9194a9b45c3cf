//! Progress shown as one character for each test, as in `..F.s`.

use crate::formats::Tally;

/// A runner's characters. A dot is always a pass.
pub struct Marks {
    pub failed: &'static str,
    pub skipped: &'static str,
    /// Those that are not a test's result.
    pub other: &'static str,
}

impl Marks {
    /// None unless `text` is nothing but marks.
    pub fn in_all_of(&self, text: &str) -> Option<Tally> {
        let mut tally = Tally::default();
        let mut rest = text.as_bytes();
        loop {
            let before = rest.len();
            while let Some(after) = rest.strip_prefix(b"........") {
                rest = after;
            }
            tally.passed += (before - rest.len()) as u64;
            let Some((mark, after)) = rest.split_first() else {
                return Some(tally).filter(|_| !text.is_empty());
            };
            let is_in = |marks: &str| marks.bytes().any(|each| each == *mark);
            match mark {
                b'.' => tally.passed += 1,
                _ if is_in(self.failed) => tally.failed += 1,
                _ if is_in(self.skipped) => tally.skipped += 1,
                _ if is_in(self.other) => {}
                _ => return None,
            }
            rest = after;
        }
    }

    /// For a line that may end in a counter.
    pub fn in_first_word(&self, text: &str) -> Option<Tally> {
        self.in_all_of(&text[..memchr::memchr(b' ', text.as_bytes()).unwrap_or(text.len())])
    }
}
