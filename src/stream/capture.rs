//! Keeps the head and the tail of a stream, within a fixed size.

use std::collections::VecDeque;

pub struct Capture {
    limit: usize,
    head: Vec<u8>,
    /// The latest bytes after `head`. Together the two never pass `limit`.
    tail: VecDeque<u8>,
    truncated: bool,
}

impl Capture {
    pub fn new(limit: usize) -> Capture {
        Capture { limit, head: Vec::new(), tail: VecDeque::new(), truncated: false }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let tail_limit = self.limit / 2;
        let head_room = self.limit - tail_limit - self.head.len();
        let (for_head, rest) = bytes.split_at(head_room.min(bytes.len()));
        self.head.extend_from_slice(for_head);
        self.truncated |= self.tail.len() + rest.len() > tail_limit;
        let rest = &rest[rest.len().saturating_sub(tail_limit)..];
        self.tail.drain(..(self.tail.len() + rest.len()).saturating_sub(tail_limit));
        self.tail.extend(rest);
    }

    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    pub fn into_text(self) -> String {
        let Capture { head: mut bytes, mut tail, truncated, .. } = self;
        if truncated {
            // A character cut in two by us is dropped, not shown as damage in the command's output.
            let cut = bytes.len().saturating_sub(3)..bytes.len();
            let is_cut = |at: &usize| str::from_utf8(&bytes[*at..]).is_err_and(|e| e.error_len().is_none());
            bytes.truncate(cut.rev().find(is_cut).unwrap_or(bytes.len()));
            tail.drain(..tail.iter().take(3).take_while(|byte| **byte & 0xc0 == 0x80).count());
        }
        let (older, newer) = tail.as_slices();
        bytes.reserve_exact(tail.len());
        bytes.extend_from_slice(older);
        bytes.extend_from_slice(newer);
        bstr::ByteVec::into_string_lossy(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captured(text: &str, limit: usize, chunk: usize) -> (String, bool) {
        let mut capture = Capture::new(limit);
        text.as_bytes().chunks(chunk).for_each(|piece| capture.push(piece));
        let truncated = capture.is_truncated();
        (capture.into_text(), truncated)
    }

    #[test]
    fn keeps_head_and_tail_at_any_chunk_size() {
        for chunk in 1..12 {
            assert_eq!(captured("0123456789", 10, chunk), ("0123456789".into(), false));
            assert_eq!(captured("0123456789", 9, chunk), ("012346789".into(), true));
            assert_eq!(captured("0123456789", 0, chunk), (String::new(), true));
            assert_eq!(captured("✓✓✓✓✓", 10, chunk), ("✓✓".into(), true));
            assert_eq!(captured("✓✓✓", 9, chunk), ("✓✓✓".into(), false));
        }
    }
}
