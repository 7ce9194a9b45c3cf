//! Opens the bytes of a report that a tool wrote.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

const BUFFER_BYTES: usize = 32 * 1024;

/// Drops a byte order mark, and turns UTF-16 into UTF-8.
pub fn decoded(input: impl Read) -> impl BufRead {
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    BufReader::with_capacity(BUFFER_BYTES, decoder)
}

pub fn unreadable(error: io::Error) -> String {
    format!("it cannot be read: {error}")
}
