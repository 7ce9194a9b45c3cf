//! Reads the count out of a match, as a person would read it.

use std::ops::Range;

const THOUSANDS_MARKS: [&str; 4] = [",", "_", "\u{a0}", "\u{202f}"];
/// More than any count needs, and within the context that a window keeps.
const LONGEST_NUMBER: usize = 48;

/// The first number in `capture`. Where the match begins or ends inside a longer number, as
/// `(\d+) passed` does in `1,000 passed`, the whole number is read. Where the pattern itself goes on
/// past the capture, as in `(\d+),(\d+)`, it has said where the number ends.
#[inline(always)]
pub fn read(text: &str, whole: &Range<usize>, capture: &Range<usize>) -> Option<f64> {
    // The usual case, which matters when every line matches: digits alone, that no number could go on from.
    let (bytes, mut value) = (text.as_bytes(), 0);
    let stands_alone =
        |at: usize| bytes.get(at).is_none_or(|byte| byte.is_ascii_whitespace() || byte.is_ascii_alphabetic());
    let mut is_usual = (1..10).contains(&capture.len())
        && stands_alone(capture.start.wrapping_sub(1))
        && stands_alone(capture.end);
    for byte in bytes.get(capture.clone()).filter(|_| is_usual).unwrap_or_default() {
        is_usual &= byte.is_ascii_digit();
        value = value * 10 + u32::from(byte & 0xf);
    }
    if is_usual { Some(value.into()) } else { read_any(bytes, whole, capture) }
}

fn read_any(bytes: &[u8], whole: &Range<usize>, capture: &Range<usize>) -> Option<f64> {
    let digit = capture.start + bytes.get(capture.clone())?.iter().position(u8::is_ascii_digit)?;
    let from =
        if capture.start <= whole.start { digit.saturating_sub(LONGEST_NUMBER) } else { capture.start };
    let to = if capture.end >= whole.end { bytes.len() } else { capture.end };
    let start = from + number_start(&bytes[from..to], digit - from);
    // Digits before a decimal point that is not followed by these ones belong to another number.
    let (value, end) = parse(&bytes[start..to]);
    let (value, start) =
        if start + end > digit { (value, start) } else { (parse(&bytes[digit..to]).0, digit) };
    let negative = start > capture.start
        && bytes[start - 1] == b'-'
        && (start - 1 == capture.start || bytes[start - 2].is_ascii_whitespace());
    Some(if negative { -value } else { value })
}

fn digits_before(bytes: &[u8], at: usize) -> usize {
    bytes[..at].iter().rev().take_while(|byte| byte.is_ascii_digit()).count()
}

fn digits_from(bytes: &[u8], at: usize) -> usize {
    bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn number_start(bytes: &[u8], digit: usize) -> usize {
    let mut start = digit - digits_before(bytes, digit);
    if start > 1 && bytes[start - 1] == b'.' && digits_before(bytes, start - 1) > 0 {
        start -= 1 + digits_before(bytes, start - 1);
    }
    while digits_from(bytes, start) == 3
        && let Some(before) = THOUSANDS_MARKS.iter().find_map(|m| bytes[..start].strip_suffix(m.as_bytes()))
        && let group @ 1..=3 = digits_before(bytes, before.len())
    {
        start = before.len() - group;
    }
    start
}

/// The number that `bytes` starts with, and its length.
fn parse(bytes: &[u8]) -> (f64, usize) {
    let append = |value: f64, digits: &[u8]| digits.iter().fold(value, |n, d| n * 10.0 + f64::from(d - b'0'));
    let mut end = digits_from(bytes, 0);
    let mut value = append(0.0, &bytes[..end]);
    // In `0,500` the comma is a decimal mark or a separator: no thousands begin with a zero.
    let grouped = end <= 3 && bytes[0] != b'0';
    while grouped
        && let Some(mark) = THOUSANDS_MARKS.iter().find(|mark| bytes[end..].starts_with(mark.as_bytes()))
        && digits_from(bytes, end + mark.len()) == 3
    {
        end += mark.len() + 3;
        value = append(value, &bytes[end - 3..end]);
    }
    if bytes.get(end) == Some(&b'.')
        && let places @ 1.. = digits_from(bytes, end + 1)
    {
        let kept = places.min(9);
        value = append(value, &bytes[end + 1..][..kept]) / 10f64.powi(kept as i32);
        end += 1 + places;
    }
    (value.min(f64::MAX), end)
}
