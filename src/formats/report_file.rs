//! Opens the bytes of a report that a tool wrote.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

const BUFFER_BYTES: usize = 32 * 1024;

/// Gives valid UTF-8, with no byte order mark, from UTF-8 or UTF-16. Other bytes become U+FFFD.
pub fn decoded(input: impl Read) -> impl BufRead {
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .build_with_buffer(input, vec![0; BUFFER_BYTES])
        .expect("the buffer holds a character");
    BufReader::with_capacity(BUFFER_BYTES, decoder)
}

pub fn unreadable(error: impl Display) -> String {
    format!("it cannot be read: {error}")
}
