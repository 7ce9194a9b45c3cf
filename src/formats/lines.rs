//! Cuts text that arrives in pieces into lines of bounded length.

use memchr::memchr_iter;

/// A longer line loses its middle. Both ends are kept, since `# SKIP` and summaries come last.
pub const MAX_LINE_BYTES: usize = 16 * 1024;
const END_BYTES: usize = MAX_LINE_BYTES / 2;

#[derive(Default)]
pub struct Lines {
    /// The line so far, already shortened.
    partial: String,
    /// Where the kept head ends, once the line is too long.
    head: Option<usize>,
}

impl Lines {
    #[inline]
    pub fn feed(&mut self, text: &str, mut on_line: impl FnMut(&str)) {
        let mut start = 0;
        for end in memchr_iter(b'\n', text.as_bytes()) {
            let line = &text[start..end];
            start = end + 1;
            if self.partial.is_empty() && line.len() <= MAX_LINE_BYTES {
                on_line(line);
            } else {
                self.append(line);
                on_line(&self.partial);
                self.partial.clear();
                self.head = None;
            }
        }
        self.append(&text[start..]);
    }

    /// The last line, if nothing ended it.
    pub fn finish(self) -> Option<String> {
        Some(self.partial).filter(|line| !line.is_empty())
    }

    fn append(&mut self, text: &str) {
        self.partial.push_str(text);
        if self.head.is_some() || self.partial.len() > MAX_LINE_BYTES {
            let head = *self.head.get_or_insert_with(|| self.partial.floor_char_boundary(END_BYTES));
            let tail = self.partial.ceil_char_boundary(self.partial.len() - END_BYTES);
            self.partial.drain(head..tail.max(head));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::testing::pieces;

    #[test]
    fn a_long_line_keeps_the_same_two_ends_at_any_chunk_size() {
        let text = format!("first\nhead{}tail\n\nlast", "é✓x".repeat(MAX_LINE_BYTES));
        let split = |chunk| {
            let (mut lines, mut seen) = (Lines::default(), Vec::new());
            pieces(&text, chunk).for_each(|piece| lines.feed(piece, |line| seen.push(line.to_owned())));
            seen.extend(lines.finish());
            seen
        };
        let whole = split(usize::MAX);
        assert_eq!([&whole[0], &whole[2], &whole[3]], ["first", "", "last"]);
        assert!(whole[1].starts_with("head") && whole[1].ends_with("tail"));
        assert!(whole[1].len() <= MAX_LINE_BYTES);
        for chunk in [1, 7, 4096, MAX_LINE_BYTES + 1] {
            assert_eq!(split(chunk), whole);
        }
    }
}
