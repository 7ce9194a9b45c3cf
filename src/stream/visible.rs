//! Decodes output that may be cut anywhere, and hands on only what is visible.

use encoding_rs::{Decoder, UTF_8};

use super::escapes::EscapeFilter;

/// Small enough that a piece stays in the CPU cache from decoding to matching.
const PIECE_BYTES: usize = 64 * 1024;

/// Turns one stream's bytes into valid UTF-8 with no terminal escapes, where `\n` is the only line end.
pub struct VisibleText {
    decoder: Decoder,
    decoded: String,
    filter: EscapeFilter,
}

impl Default for VisibleText {
    /// Output is UTF-8 whatever it starts with: two stray bytes must not make the rest unreadable.
    fn default() -> Self {
        Self {
            decoder: UTF_8.new_decoder_with_bom_removal(),
            decoded: String::new(),
            filter: EscapeFilter::default(),
        }
    }
}

impl VisibleText {
    /// For text that is all there already.
    pub fn of(bytes: &[u8]) -> String {
        let (mut stream, mut text) = (VisibleText::default(), String::new());
        stream.feed(bytes, |piece| text.push_str(piece));
        stream.finish(|piece| text.push_str(piece));
        text
    }

    /// Like [`of`](Self::of), with no copy of the whole text.
    pub fn lines(bytes: &[u8]) -> impl Iterator<Item = String> {
        let mut stream = VisibleText::default();
        bytes.split_inclusive(|byte| *byte == b'\n').flat_map(move |line| {
            stream.convert(line, !line.ends_with(b"\n")).lines().map(String::from).collect::<Vec<_>>()
        })
    }

    pub fn feed(&mut self, bytes: &[u8], mut on_text: impl FnMut(&str)) {
        for piece in bytes.chunks(PIECE_BYTES) {
            on_text(self.convert(piece, false));
        }
    }

    /// Ends the stream: a character that was cut off becomes U+FFFD.
    pub fn finish(mut self, mut on_text: impl FnMut(&str)) {
        on_text(self.convert(&[], true));
    }

    fn convert(&mut self, bytes: &[u8], last: bool) -> &str {
        self.decoded.clear();
        // With this much room the decoder takes the whole piece, so its result says nothing new.
        self.decoded.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, &mut self.decoded, last);
        self.filter.apply(&self.decoded)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn visible(bytes: &[u8], chunk: usize) -> String {
        let mut text = String::new();
        let mut stream = VisibleText::default();
        for piece in bytes.chunks(chunk) {
            stream.feed(piece, |seen| text.push_str(seen));
        }
        stream.finish(|seen| text.push_str(seen));
        text
    }

    #[test]
    fn shows_what_a_person_sees_at_any_chunk_size() {
        let cases: &[(&[u8], &str)] = &[
            (b"\x1b[1;32m12\x1b[0m passed\tok", "12 passed\tok"),
            (b"a\r\nb\rc\n\nd", "a\nb\nc\n\nd"),
            (b"a\r\x1b[K\nb", "a\nb"),
            (b"\x1b]8;;file:///x\x1b\\link\x1b]8;;\x07!", "link!"),
            (b"\x1b(Ba\x1b7b\x1b[?25lc", "abc"),
            (b"\x1b]0;never closed\nFAILED", "\nFAILED"),
            (b"\x1b[12\nFAILED", "\nFAILED"),
            ("\x1b✓ é".as_bytes(), "✓ é"),
            (b"a\xffb\xe2\x9c", "a\u{fffd}b\u{fffd}"),
            (b"\xef\xbb\xbfok", "ok"),
            (b"\xff\xfeok", "\u{fffd}\u{fffd}ok"),
        ];
        for (bytes, expected) in cases {
            for chunk in 1..=bytes.len() {
                assert_eq!(visible(bytes, chunk), *expected, "{bytes:?} in chunks of {chunk}");
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(512))]
        #[test]
        fn chunking_never_changes_the_text(
            bytes in prop::collection::vec(prop::sample::select(&b"\x1b\x1b[]P\\(0;m\x07\r\na\xe2\x9c\x93\xff"[..]), 0..60),
            chunk in 1usize..8,
        ) {
            let whole = visible(&bytes, usize::MAX);
            prop_assert!(!whole.contains(['\x1b', '\r']));
            prop_assert_eq!(visible(&bytes, chunk), whole);
        }
    }
}
