//! Takes a leading timestamp off a line, or what is left of a spinner.

/// In these, `9` is a digit and `a` a letter. Fractions of a second and a zone may follow.
const FORMS: [&[u8]; 6] = [
    b"9999-99-99T99:99:99",
    b"9999-99-99 99:99:99",
    b"99:99:99",
    b"aaa 99 99:99:99",
    b"aaa  9 99:99:99",
    b"9999999999.9",
];

/// Yarn 3 puts this where others put the time.
const YARN_CODE: &str = "➤ YN0000: ";

#[inline(always)]
pub fn without_stamp(line: &str) -> &str {
    let may_have_one = match *line.as_bytes() {
        [b' ', ..] => false,
        [b'0'..=b'9', b'0'..=b'9', ..]
        | [b'[', b'0'..=b'9', b'0'..=b'9', ..]
        | [0xE2, 0x9E | 0xA0..=0xA3, ..] => true,
        [first, _, _, b' ', _, b'0'..=b'9', ..] => first.is_ascii_uppercase(),
        _ => false,
    };
    if may_have_one { after_stamp(line).unwrap_or(line) } else { line }
}

#[inline(never)]
fn after_stamp(line: &str) -> Option<&str> {
    if let Some(rest) = line.strip_prefix(YARN_CODE) {
        return Some(rest);
    }
    // npm erases each frame in a terminal, but what erases it is not part of the text.
    let after_frames = line.trim_start_matches(|c| matches!(c, '\u{2800}'..='\u{28ff}'));
    if after_frames.len() < line.len() {
        return Some(after_frames);
    }
    let inside = line.strip_prefix('[').unwrap_or(line);
    let form = FORMS.iter().find(|form| starts_like(inside.as_bytes(), form))?;
    let rest = inside[form.len()..].trim_start_matches(|c| matches!(c, '0'..='9' | '.' | ','));
    let rest = match rest.as_bytes() {
        [b'Z', ..] => &rest[1..],
        [b'+' | b'-', b'0'..=b'9', ..] => rest[1..].trim_start_matches(|c| matches!(c, '0'..='9' | ':')),
        _ => rest,
    };
    let rest = if inside.len() < line.len() { rest.strip_prefix(']')? } else { rest };
    rest.strip_prefix([' ', '\t']).or(rest.is_empty().then_some(rest))
}

#[inline]
fn starts_like(text: &[u8], form: &[u8]) -> bool {
    let fits = |(byte, wanted): (&u8, &u8)| match wanted {
        b'9' => byte.is_ascii_digit(),
        b'a' => byte.is_ascii_alphabetic(),
        _ => byte == wanted,
    };
    text.len() >= form.len() && text.iter().zip(form).all(fits)
}
