//! Lets a UTF-8 engine see UTF-16 code units, as a RegExp without the `u` flag does.
//!
//! Every character outside the BMP is split into two stand-ins for its surrogates. The stand-ins lie
//! outside the BMP themselves, so they cannot be mistaken for real text.

use std::borrow::Cow;

pub const STAND_IN_OFFSET: u32 = 0x10_0000;

pub fn split(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(0, u8::max) < 0xf0 {
        return Cow::Borrowed(text);
    }
    let mut split = String::with_capacity(text.len() + 64);
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| byte >= 0xf0) {
        split.push_str(&rest[..at]);
        let surrogates = rest[at..at + 4].encode_utf16();
        split.extend(surrogates.filter_map(|unit| char::from_u32(STAND_IN_OFFSET + u32::from(unit))));
        rest = &rest[at + 4..];
    }
    Cow::Owned(split + rest)
}

pub fn join(text: &str) -> String {
    // The low 16 bits are the code unit, of a stand-in and of any other character alike.
    String::from_utf16_lossy(&text.chars().map(|c| c as u16).collect::<Vec<_>>())
}
