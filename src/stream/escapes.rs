//! Removes ECMA-48 escape sequences and makes every line end a `\n`.
//!
//! anstream's stripper does the first half, but steps through a table for every byte, and lets an
//! unterminated title swallow the rest of the output, failures included.

use memchr::{memchr2, memchr3};

const ESC: u8 = 0x1b;
const BEL: u8 = 0x07;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Text,
    /// After ESC.
    Escape,
    /// After ESC and an intermediate byte, as in `ESC ( B`.
    Intermediate,
    /// After `ESC [`.
    Control,
    /// Inside a title, hyperlink or device string.
    Payload,
}

#[derive(Default)]
pub struct EscapeFilter {
    state: State,
    /// The last visible character was a CR, so an LF now is the same line end.
    after_cr: bool,
    kept: String,
}

impl EscapeFilter {
    pub fn apply<'a>(&'a mut self, text: &'a str) -> &'a str {
        let bytes = text.as_bytes();
        if self.state == State::Text && !self.after_cr && memchr2(ESC, b'\r', bytes).is_none() {
            return text;
        }
        self.kept.clear();
        // Sequences are entered and left only at ASCII bytes, so `at` is a character boundary in Text.
        let mut at = 0;
        while at < bytes.len() {
            at += match self.state {
                State::Text => self.keep_text(&text[at..]),
                State::Payload => self.skip_payload(&bytes[at..]),
                _ => self.skip_sequence(&bytes[at..]),
            };
        }
        &self.kept
    }

    fn keep_text(&mut self, text: &str) -> usize {
        let bytes = text.as_bytes();
        let end = memchr2(ESC, b'\r', bytes).unwrap_or(bytes.len());
        if end > 0 {
            let start = usize::from(self.after_cr && bytes[0] == b'\n');
            self.kept.push_str(&text[start..end]);
            self.after_cr = false;
        }
        match bytes.get(end) {
            None => return end,
            Some(&ESC) => self.state = State::Escape,
            Some(_) => {
                self.kept.push('\n');
                self.after_cr = true;
            }
        }
        end + 1
    }

    fn skip_sequence(&mut self, bytes: &[u8]) -> usize {
        for (at, byte) in bytes.iter().enumerate() {
            self.state = match (self.state, byte) {
                (State::Control, 0x20..=0x3f) => State::Control,
                (State::Escape, b'[') => State::Control,
                (State::Escape, b']' | b'P' | b'X' | b'^' | b'_') => {
                    self.state = State::Payload;
                    return at + 1;
                }
                (_, 0x20..=0x2f) => State::Intermediate,
                (_, other) => {
                    // A byte that cannot end a sequence abandons it, and stays visible.
                    self.state = State::Text;
                    return at + usize::from((0x30..=0x7e).contains(other));
                }
            };
        }
        bytes.len()
    }

    /// A payload ends at BEL or at `ESC \`, which is itself a sequence. A line end also ends it.
    fn skip_payload(&mut self, bytes: &[u8]) -> usize {
        let Some(end) = memchr3(BEL, ESC, b'\n', bytes) else { return bytes.len() };
        self.state = State::Text;
        end + usize::from(bytes[end] == BEL)
    }
}
