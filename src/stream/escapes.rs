//! Removes ECMA-48 escape sequences and makes every line end a `\n`.
//!
//! anstream's stripper does the first half, but steps through a table for every byte, and lets an
//! unterminated title swallow the rest of the output, failures included.

use memchr::{memchr2, memchr3};

const ESC: u8 = 0x1b;
const BEL: u8 = 0x07;
const WORD: usize = size_of::<u64>();

#[derive(Clone, Copy, Default, PartialEq)]
enum EscapeState {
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
    state: EscapeState,
    /// The last visible character was a CR, so an LF now is the same line end.
    after_cr: bool,
    /// Longer than the text by a word, which is copied whole and then partly overwritten.
    room: Vec<u8>,
}

impl EscapeFilter {
    pub fn apply<'a>(&'a mut self, text: &'a str) -> &'a str {
        let bytes = text.as_bytes();
        if self.state == EscapeState::Text && !self.after_cr && memchr2(ESC, b'\r', bytes).is_none() {
            return text;
        }
        let mut room = std::mem::take(&mut self.room);
        room.resize(room.len().max(bytes.len() + WORD), 0);
        let (mut at, mut kept) = (0, 0);
        while at < bytes.len() {
            match self.state {
                EscapeState::Text => (at, kept) = self.keep_text(bytes, at, &mut room, kept),
                EscapeState::Payload => at += self.skip_payload(&bytes[at..]),
                _ => at += self.skip_sequence(&bytes[at..]),
            }
        }
        self.room = room;
        debug_assert!(str::from_utf8(&self.room[..kept]).is_ok());
        // SAFETY: text is left and entered again only at ASCII bytes, so only whole characters are kept.
        unsafe { str::from_utf8_unchecked(&self.room[..kept]) }
    }

    /// Copies text, and passes over the whole control sequences in it, up to any other sequence.
    /// Returns the new `at` and `kept`.
    fn keep_text(&mut self, bytes: &[u8], mut at: usize, room: &mut [u8], mut kept: usize) -> (usize, usize) {
        let mut after_cr = self.after_cr;
        while at < bytes.len() {
            if after_cr && bytes[at] != ESC {
                at += usize::from(bytes[at] == b'\n');
                after_cr = false;
            }
            let length = copy_plain(&bytes[at..], &mut room[kept..]);
            (at, kept) = (at + length, kept + length);
            match bytes[at..] {
                [] => break,
                [b'\r', ..] => {
                    room[kept] = b'\n';
                    (at, kept, after_cr) = (at + 1, kept + 1, true);
                }
                [ESC, b'[', ref rest @ ..] => match rest.iter().position(|byte| !is_parameter(*byte)) {
                    Some(end) if is_final(rest[end]) => at += end + 3,
                    _ => {
                        (at, self.state) = (at + 2, EscapeState::Control);
                        break;
                    }
                },
                _ => {
                    (at, self.state) = (at + 1, EscapeState::Escape);
                    break;
                }
            }
        }
        self.after_cr = after_cr;
        (at, kept)
    }

    fn skip_sequence(&mut self, bytes: &[u8]) -> usize {
        for (at, byte) in bytes.iter().enumerate() {
            self.state = match (self.state, byte) {
                (EscapeState::Control, _) if is_parameter(*byte) => EscapeState::Control,
                (EscapeState::Escape, b'[') => EscapeState::Control,
                (EscapeState::Escape, b']' | b'P' | b'X' | b'^' | b'_') => {
                    self.state = EscapeState::Payload;
                    return at + 1;
                }
                (_, 0x20..=0x2f) => EscapeState::Intermediate,
                (_, other) => {
                    // A byte that cannot end a sequence abandons it, and stays visible.
                    self.state = EscapeState::Text;
                    return at + usize::from(is_final(*other));
                }
            };
        }
        bytes.len()
    }

    /// A payload ends at BEL or at `ESC \`, which is itself a sequence. A line end also ends it.
    fn skip_payload(&mut self, bytes: &[u8]) -> usize {
        let Some(end) = memchr3(BEL, ESC, b'\n', bytes) else { return bytes.len() };
        self.state = EscapeState::Text;
        end + usize::from(bytes[end] == BEL)
    }
}

fn is_parameter(byte: u8) -> bool {
    (0x20..=0x3f).contains(&byte)
}

fn is_final(byte: u8) -> bool {
    (0x30..=0x7e).contains(&byte)
}

/// Copies up to the first ESC or CR, and returns how far that is. In coloured output it is seldom far
/// enough to be worth a call of memchr and one of memcpy, so the first few words are done here.
#[inline(always)]
fn copy_plain(bytes: &[u8], room: &mut [u8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; WORD]);
    let mut length = 0;
    for word in bytes.as_chunks::<WORD>().0.iter().take(6) {
        room[length..length + WORD].copy_from_slice(word);
        // The lowest set bit marks the first byte that equals `wanted`.
        let marks = |wanted: u8| {
            let difference = u64::from_le_bytes(*word) ^ (ONES * u64::from(wanted));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        match marks(ESC) | marks(b'\r') {
            0 => length += WORD,
            found => return length + found.trailing_zeros() as usize / 8,
        }
    }
    let end = memchr2(ESC, b'\r', &bytes[length..]).map_or(bytes.len(), |further| length + further);
    room[length..end].copy_from_slice(&bytes[length..end]);
    end
}
