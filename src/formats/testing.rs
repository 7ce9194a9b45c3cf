//! Shared by the readers' tests.

use std::io::{self, Read};

/// Cuts text into pieces of about `bytes` bytes.
pub fn pieces(mut text: &str, bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(bytes));
        text = rest;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

/// Gives at most this many bytes to each read.
pub struct Trickle<'a>(pub &'a [u8], pub usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = buffer.len().min(self.1);
        self.0.read(&mut buffer[..room])
    }
}
