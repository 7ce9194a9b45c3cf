//! Nearly every count is a run of one class between two fixed texts, as in `(\d+) passed` and `Ran (\d+) tests`.
//! Finding one of the texts and looking to its side is several times as fast as an automaton, and needs none built.

use std::ops::Range;

use memchr::memmem::Finder;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

/// A failed try moves on by one byte, so a long text could be compared over and over.
const MAX_TEXT_BYTES: usize = 64;

/// Neither text touches the run with a character of its class. So each match holds a whole run, and matches come
/// in the order of either text.
pub struct Framed {
    before: String,
    after: String,
    class: ClassUnicode,
    /// A bit for each ASCII character of the class.
    ascii: u128,
    /// For the longer text.
    anchor: Finder<'static>,
}

impl Framed {
    pub fn of(tree: &Hir) -> Option<Framed> {
        let HirKind::Concat(parts) = tree.kind() else { return None };
        let text = |part: &Hir| match part.kind() {
            HirKind::Literal(literal) if literal.0.len() <= MAX_TEXT_BYTES => {
                String::from_utf8(literal.0.to_vec()).ok()
            }
            _ => None,
        };
        let (before, class, after) = match &parts[..] {
            [before, run, after] => (text(before)?, class_of_run(run)?, text(after)?),
            [first, second] => match text(first) {
                Some(before) => (before, class_of_run(second)?, String::new()),
                None => (String::new(), class_of_run(first)?, text(second)?),
            },
            _ => return None,
        };
        let ascii = class
            .iter()
            .flat_map(|range| range.start()..=range.end().min('\x7f'))
            .fold(0, |bits, c| bits | 1 << u32::from(c));
        let anchor = Finder::new(if before.len() > after.len() { &before } else { &after }).into_owned();
        let framed = Framed { before, after, class: class.clone(), ascii, anchor };
        let mut touching = framed.before.chars().next_back().into_iter().chain(framed.after.chars().next());
        (!touching.any(|c| framed.has(c))).then_some(framed)
    }

    /// The first match that starts at `from` or later.
    #[inline(always)]
    pub fn find(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let (before, after) = (self.before.len(), self.after.len());
        let mut next = from;
        loop {
            let at = next + self.anchor.find(&text.as_bytes()[next..])?;
            next = at + 1;
            let run = if before > after {
                at + before..self.end_of_run(text, at + before)
            } else {
                self.start_of_run(text, from, at)..at
            };
            let (other, wanted) = match before > after {
                true => (text.as_bytes().get(run.end..run.end + after), &self.after),
                false => {
                    (text.as_bytes().get(run.start.saturating_sub(before).max(from)..run.start), &self.before)
                }
            };
            // They are too short to repay a call of memcmp.
            if !run.is_empty()
                && other.is_some_and(|other| {
                    other.len() == wanted.len() && other.iter().zip(wanted.bytes()).all(|(a, b)| *a == b)
                })
            {
                return Some(run.start - before..run.end + after);
            }
        }
    }

    #[inline(always)]
    fn end_of_run(&self, text: &str, mut at: usize) -> usize {
        let bytes = text.as_bytes();
        while at < bytes.len() && bytes[at].is_ascii() && self.has(bytes[at].into()) {
            at += 1;
        }
        if bytes.get(at).is_none_or(u8::is_ascii) {
            at
        } else {
            text.len() - text[at..].trim_start_matches(|c| self.has(c)).len()
        }
    }

    #[inline(always)]
    fn start_of_run(&self, text: &str, from: usize, mut at: usize) -> usize {
        let bytes = text.as_bytes();
        while at > from && bytes[at - 1].is_ascii() && self.has(bytes[at - 1].into()) {
            at -= 1;
        }
        if at == from || bytes[at - 1].is_ascii() {
            at
        } else {
            from + text[from..at].trim_end_matches(|c| self.has(c)).len()
        }
    }

    #[inline(always)]
    fn has(&self, c: char) -> bool {
        if c.is_ascii() {
            return self.ascii >> u32::from(c) & 1 == 1;
        }
        let ranges = self.class.ranges();
        ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
    }
}

fn class_of_run(part: &Hir) -> Option<&ClassUnicode> {
    match part.kind() {
        HirKind::Capture(group) => class_of_run(&group.sub),
        HirKind::Repetition(run) if (run.min, run.max, run.greedy) == (1, None, true) => match run.sub.kind()
        {
            HirKind::Class(Class::Unicode(class)) => Some(class),
            _ => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn framed(source: &str) -> Option<Framed> {
        Framed::of(&regex_syntax::parse(source).unwrap())
    }

    #[test]
    fn only_a_greedy_run_that_its_texts_end_is_taken() {
        for source in [r"(\d+) passed", r"Ran (\d+)", r"in ([\d,]+) ms", r"\d+ пройдено"] {
            assert!(framed(source).is_some(), "{source}");
        }
        for source in [r"(\d+)", r"(\d+?) a", r"(\d*) a", r"(\w+)ed", r"v1(\d+)", r"^(\d+) a", r"(?i)(\d+) a"]
        {
            assert!(framed(source).is_none(), "{source}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(600))]

        #[test]
        fn it_finds_what_the_regex_engine_does_from_every_place(
            source in r"[aé1]{0,3}\((\\d|\[12\]|\[\^aé\])\+\)[aé1]{0,3}",
            text in "[aaé12٣٩\n]{0,24}",
        ) {
            let regex = regex::Regex::new(&source).unwrap();
            for (framed, (from, _)) in framed(&source).iter().cycle().zip(text.char_indices()) {
                prop_assert_eq!(framed.find(&text, from), regex.find_at(&text, from).map(|found| found.range()));
            }
        }
    }
}
