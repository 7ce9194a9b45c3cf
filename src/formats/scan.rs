//! Picks numbers out of a line. Compiling regexes would cost more than wrapping a short command does.

/// Longer numbers are not counts. The bound also keeps sums within a line from overflowing.
const MAX_DIGITS: usize = 15;

/// Splits a leading number from what follows it.
#[inline]
pub fn number(text: &str) -> Option<(u64, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if !(1..=MAX_DIGITS).contains(&digits) {
        return None;
    }
    let value = text.bytes().take(digits).fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
    Some((value, &text[digits..]))
}

/// Splits leading spaces, as their count, from the rest.
#[inline]
pub fn indented(line: &str) -> (usize, &str) {
    let indent = line.bytes().take_while(|&byte| byte == b' ').count();
    (indent, &line[indent..])
}

/// `str::split_once` without its set-up, which costs more than searching a short line. `part` is not empty.
#[inline]
pub fn split_first<'a>(text: &'a str, part: &str) -> Option<(&'a str, &'a str)> {
    let at = text.as_bytes().windows(part.len()).position(|window| is_same(window, part))?;
    Some((&text[..at], &text[at + part.len()..]))
}

/// The same for `str::rsplit_once`.
#[inline]
pub fn split_last<'a>(text: &'a str, part: &str) -> Option<(&'a str, &'a str)> {
    let at = text.as_bytes().windows(part.len()).rposition(|window| is_same(window, part))?;
    Some((&text[..at], &text[at + part.len()..]))
}

#[inline]
fn is_same(window: &[u8], part: &str) -> bool {
    window.first() == part.as_bytes().first() && window == part.as_bytes()
}

/// Matches all of `text` against `shape`, and returns its first `N` numbers.
///
/// In a shape, `#` is a number, `~` an optional plural `s`, `_` one or more spaces, and `*` anything up to
/// the first occurrence of the literal text after it.
#[inline]
pub fn numbers<const N: usize>(text: &str, shape: &str) -> Option<[u64; N]> {
    // Most lines are turned away by their first byte, which is worth doing in the caller.
    match (text.bytes().next(), shape.bytes().next()) {
        (Some(b'0'..=b'9'), Some(b'#')) | (_, Some(b'*' | b'_')) => match_shape(text, shape),
        (first, wanted) if first == wanted => match_shape(text, shape),
        _ => None,
    }
}

fn match_shape<const N: usize>(text: &str, shape: &str) -> Option<[u64; N]> {
    match_start(text, shape).filter(|(_, end)| *end == text.len()).map(|(found, _)| found)
}

fn literal_start(shape: &str) -> &str {
    &shape[..shape.bytes().take_while(|byte| !matches!(byte, b'#' | b'~' | b'_' | b'*')).count()]
}

/// The numbers, and where the match ends.
#[inline]
fn match_start<const N: usize>(text: &str, shape: &str) -> Option<([u64; N], usize)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let mut found = [0; N];
    let mut slots = found.iter_mut();
    for (index, symbol) in shape.bytes().enumerate() {
        match symbol {
            b'#' => {
                let (value, rest) = number(text.get(at..)?)?;
                at = text.len() - rest.len();
                if let Some(slot) = slots.next() {
                    *slot = value;
                }
            }
            b'~' => at += usize::from(bytes.get(at) == Some(&b's')),
            b'_' => at += Some(indented(text.get(at..)?).0).filter(|&spaces| spaces > 0)?,
            b'*' => match literal_start(&shape[index + 1..]) {
                "" => at = text.len(),
                after => at += split_first(text.get(at..)?, after)?.0.len(),
            },
            _ if bytes.get(at) == Some(&symbol) => at += 1,
            _ => return None,
        }
    }
    Some((found, at))
}

/// Whether all of `text` has the shape that [`numbers`] describes.
#[inline]
pub fn fits(text: &str, shape: &str) -> bool {
    numbers::<0>(text, shape).is_some()
}

/// What the first `*` of `shape` stands for, if all of `text` has that shape.
pub fn starred<'a>(text: &'a str, shape: &str) -> Option<&'a str> {
    let star = shape.find('*').filter(|_| fits(text, shape))?;
    let start = match_start::<0>(text, &shape[..star])?.1;
    match literal_start(&shape[star + 1..]) {
        "" => text.get(start..),
        after => Some(split_first(text.get(start..)?, after)?.0),
    }
}

/// The number in the first stretch of `text` that has the shape `piece`.
pub fn figure(text: &str, piece: &str) -> Option<u64> {
    let is_mid_number = |at: usize| text[..at].ends_with(|c: char| c.is_ascii_digit());
    let mut starts = text.char_indices().map(|(at, _)| at).filter(|&at| !is_mid_number(at));
    starts.find_map(|at| match_start(&text[at..], piece)).map(|([number], _)| number)
}

/// A list such as `1 failed, 2 passed (1 flaky)`. Remarks in brackets are not part of a label.
pub struct Counts<'a>(Vec<(u64, &'a str)>);

impl<'a> Counts<'a> {
    pub fn parse(text: &'a str, separator: &str) -> Option<Self> {
        let mut counts = Vec::new();
        let mut in_remark = false;
        let mut rest = Some(text);
        while let Some(text) = rest {
            let split = split_first(text, separator);
            let item = split.map_or(text, |(item, _)| item);
            rest = split.map(|(_, rest)| rest);
            if !in_remark {
                let (count, label) = number(item.trim_start())?;
                let label = split_first(label, " (").map_or(label, |(label, _)| label);
                counts.push((count, label.strip_prefix(' ')?.trim_ascii_end()));
            }
            in_remark = (in_remark || item.contains('(')) && !item.contains(')');
        }
        Some(Self(counts))
    }

    /// The sum of the counts whose label fits one of the shapes.
    pub fn of(&self, shapes: &[&str]) -> u64 {
        let wanted = |label| shapes.iter().any(|shape| fits(label, shape));
        self.0.iter().filter(|(_, label)| wanted(label)).map(|(count, _)| count).sum()
    }
}

/// The number right after the first `label`, as in `Failures: 2`.
pub fn labelled(text: &str, label: &str) -> Option<u64> {
    Some(number(text.split_once(label)?.1.trim_start())?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_must_match_the_whole_line() {
        assert_eq!(numbers("Ran 1 test in 0.1s", "Ran # test~ in *"), Some([1]));
        assert_eq!(numbers("✓   12 of é 3", "✓_# of * #"), Some([12, 3]));
        assert!(!fits("✓12", "✓_#"));
        for text in ["Ran 1 test", "Ran x tests.", "Ran 1 tests. ", "Ran 1234567890123456 tests."] {
            assert!(!fits(text, "Ran # test~."), "{text}");
        }
    }

    #[test]
    fn a_name_or_a_figure_is_picked_out_of_a_line() {
        assert_eq!(starred("3 tests from Cart (1 ms)", "# test~ from * (#*"), Some("Cart"));
        assert_eq!(starred("Suite é", "Suite *"), Some("é"));
        assert_eq!(starred("Suite a", "Suite *:"), None);
        let found =
            ["# failure", "Skipped:_#", "# errors"].map(|piece| figure("é 12 failures, Skipped:  3", piece));
        assert_eq!(found, [Some(12), Some(3), None]);
    }

    #[test]
    fn counts_leave_remarks_out() {
        let counts = Counts::parse("2 passed (1 slow, 1 flaky), 1 failure, 3 failures", ", ").unwrap();
        assert_eq!([["passed"], ["flaky*"], ["failure~"]].map(|shapes| counts.of(&shapes)), [2, 0, 4]);
        assert!(Counts::parse("2 passed, and more", ", ").is_none());
    }
}
