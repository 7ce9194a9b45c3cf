//! Picks the grammars that may care about a line, with tables built at compile time.

use super::bits::Bits;
use super::grammar::{Cues, MARKS_CUE, TITLE_CUE};
use super::grammars::RUNNERS;

/// Indexes into [`RUNNERS`].
pub type RunnerSet = Bits<{ RUNNERS.len().div_ceil(64) }>;

const MARKS: &[u8] = b".FEsSxXiIRuWDN*,!-yUA?";
/// A line of marks does not start with these.
const LATER_MARKS: &[u8] = b"-y";

/// How many bytes of a cue are compared.
const WIDTH: usize = 5;

#[derive(Clone, Copy)]
enum Cue {
    /// The first bytes, of which a leading `0` is any number.
    Start([u8; WIDTH], usize),
    /// The last bytes, backwards.
    End([u8; WIDTH], usize),
    Marks,
    Title,
}

impl Cue {
    /// With whether it wakes a grammar, or holds only for one that is awake.
    const fn of(cues: Cues, index: usize) -> Option<(Cue, bool)> {
        let (text, is_shape) = match cues {
            Cues::Listed(list) if index < list.len() => (list[index].as_bytes(), false),
            Cues::OfRows(rows) if index < rows.len() => (rows[index].0.as_bytes(), true),
            _ => return None,
        };
        let wakes = is_shape || text[0] != b'+';
        let text = text.split_at(!wakes as usize).1;
        if text[0] == MARKS_CUE.as_bytes()[0] {
            return Some((Cue::Marks, !is_shape && wakes));
        } else if text[0] == TITLE_CUE.as_bytes()[0] {
            return Some((Cue::Title, true));
        }
        let mut start = 0;
        while is_shape && matches!(text[start], b' ' | b'_') {
            start += 1;
        }
        let is_end = text[start] == b'*';
        let (mut bytes, mut length) = ([0; WIDTH], 0);
        while length < WIDTH && start + is_end as usize + length < text.len() {
            bytes[length] = match text[if is_end { text.len() - 1 - length } else { start + length }] {
                b'#' if is_shape && length == 0 && !is_end => b'0',
                b'#' | b'~' | b'_' | b'*' if is_shape => break,
                byte => byte,
            };
            length += 1;
        }
        assert!(length > 0, "a shape must begin or end with literal text");
        Some((if is_end { Cue::End(bytes, length) } else { Cue::Start(bytes, length) }, wakes))
    }
}

/// How many cues there are for starts, and for ends. The marks of all runners share the first.
const COUNTS: (usize, usize) = {
    let (mut counts, mut runner, mut index) = ((1, 1), 0, 0);
    while runner < RUNNERS.len() {
        index += 1;
        match Cue::of(RUNNERS[runner].cues, index - 1) {
            Some((Cue::Start(..), _)) => counts.0 += 1,
            Some((Cue::End(..), _)) => counts.1 += 1,
            Some(_) => {}
            None => (runner, index) = (runner + 1, 0),
        }
    }
    counts
};

struct CueTable<const CUES: usize, const WORDS: usize> {
    /// For each position and byte, the cues that allow it.
    allowed: [[Bits<WORDS>; 256]; WIDTH],
    /// For each position, the cues that are too short to care.
    indifferent: [Bits<WORDS>; WIDTH],
    /// Whether any cue has this first byte.
    is_first: [bool; 256],
    /// For each cue, the runners for which it holds when they are awake, and those that it wakes.
    owners: [[RunnerSet; 2]; CUES],
    used: usize,
}

struct CueTables {
    starts: CueTable<{ COUNTS.0 }, { COUNTS.0.div_ceil(64) }>,
    ends: CueTable<{ COUNTS.1 }, { COUNTS.1.div_ceil(64) }>,
    titles: RunnerSet,
}

static TABLES: CueTables = {
    let mut tables = CueTables { starts: CueTable::EMPTY, ends: CueTable::EMPTY, titles: Bits::NONE };
    tables.starts.add_marks();
    let (mut runner, mut index) = (0, 0);
    while runner < RUNNERS.len() {
        index += 1;
        match Cue::of(RUNNERS[runner].cues, index - 1) {
            Some((Cue::Start(bytes, length), wakes)) => tables.starts.add(bytes, length, runner, wakes),
            Some((Cue::End(bytes, length), wakes)) => tables.ends.add(bytes, length, runner, wakes),
            Some((Cue::Marks, wakes)) => tables.starts.owners[0][wakes as usize].set(runner, true),
            Some((Cue::Title, _)) => tables.titles.set(runner, true),
            None => (runner, index) = (runner + 1, 0),
        }
    }
    tables.starts.spread_indifference();
    tables.ends.spread_indifference();
    tables
};

impl<const CUES: usize, const WORDS: usize> CueTable<CUES, WORDS> {
    const EMPTY: Self = Self {
        allowed: [[Bits::NONE; 256]; WIDTH],
        indifferent: [Bits::NONE; WIDTH],
        is_first: [false; 256],
        owners: [[Bits::NONE; 2]; CUES],
        used: 1,
    };

    const fn add(&mut self, bytes: [u8; WIDTH], length: usize, runner: usize, wakes: bool) {
        let mut position = 0;
        while position < WIDTH {
            if position < length {
                self.allow(self.used, position, bytes[position]);
            } else {
                self.indifferent[position].set(self.used, true);
            }
            position += 1;
        }
        self.owners[self.used][wakes as usize].set(runner, true);
        self.used += 1;
    }

    const fn add_marks(&mut self) {
        let mut slot = 0;
        while slot < WIDTH * MARKS.len() {
            let (position, mark) = (slot / MARKS.len(), MARKS[slot % MARKS.len()]);
            if position > 0 {
                self.allow(0, position, b' ');
                self.allow(0, position, b'\n');
            }
            if position > 0 || mark != LATER_MARKS[0] && mark != LATER_MARKS[1] {
                self.allow(0, position, mark);
            }
            slot += 1;
        }
    }

    const fn allow(&mut self, cue: usize, position: usize, byte: u8) {
        self.allowed[position][byte as usize].set(cue, true);
        self.is_first[byte as usize] |= position == 0;
    }

    const fn spread_indifference(&mut self) {
        let mut slot = 0;
        while slot < WIDTH * 256 {
            let cues = &mut self.allowed[slot / 256][slot % 256];
            *cues = cues.union(self.indifferent[slot / 256]);
            slot += 1;
        }
    }

    #[inline(always)]
    fn runners(&self, first: u8, awake: RunnerSet, later: impl Fn(usize) -> Option<u8>) -> RunnerSet {
        let mut runners = RunnerSet::NONE;
        if self.is_first[usize::from(first)] {
            let mut cues = self.allowed[0][usize::from(first)];
            for (position, allowed) in self.allowed[1..].iter().enumerate() {
                cues = cues & allowed[usize::from(later(position).unwrap_or(b'\n'))];
            }
            cues.for_each(|cue| runners = runners | self.owners[cue][0] & awake | self.owners[cue][1]);
        }
        runners
    }
}

/// The runners with a cue that fits the first bytes of `text`, or if they are wanted its last.
#[inline(always)]
pub fn runners_cued_by(text: &str, by_its_end: bool, awake: RunnerSet) -> RunnerSet {
    let bytes = text.as_bytes();
    let (first, rest) = match bytes {
        [] => return RunnerSet::NONE,
        [b'0'..=b'9', rest @ ..] => {
            (b'0', &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..])
        }
        [first, rest @ ..] => (*first, rest),
    };
    let last = bytes.len() - 1;
    let cued = TABLES.starts.runners(first, awake, |at| rest.get(at).copied());
    if by_its_end {
        cued | TABLES.ends.runners(bytes[last], awake, |at| bytes.get(last.wrapping_sub(at + 1)).copied())
    } else {
        cued
    }
}

pub fn runners_cued_by_title() -> RunnerSet {
    TABLES.titles
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_cued(runner: &str, text: &str) -> bool {
        let mut names = Vec::new();
        runners_cued_by(text, true, RunnerSet::NONE).for_each(|index| names.push(RUNNERS[index].name));
        names.contains(&runner)
    }

    #[test]
    fn a_line_goes_to_the_runners_whose_cue_it_fits_and_to_no_other() {
        assert!(
            is_cued("jest", "PASS a.js") && is_cued("nextest", "PASS a.js") && !is_cued("ava", "PASS a.js")
        );
        assert!(is_cued("pytest", "== a ==") && !is_cued("go-test", "== a") && is_cued("go-test", "=== RUN"));
        assert!(
            is_cued("pytest", ".y-.") && is_cued("minitest", "12 runs") && is_cued("bun-test", "a.test.ts:")
        );
        for text in ["PAZT", "y....", "-....", ".zzz", "\n"] {
            assert!(runners_cued_by(text, true, RunnerSet::NONE).is_empty(), "{text}");
        }
    }
}
