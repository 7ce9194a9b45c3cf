//! Picks the grammars that may care about a line, with a table built at compile time.

use super::grammars::{RUNNERS, RunnerSet};

/// The cue for a line of progress marks, whichever runner's.
pub const MARKS_CUE: &str = "\0";
const MARKS: &[u8] = b".FEsSxXiIRuWDN*,!-y";

/// How many bytes of a cue are compared.
const WIDTH: usize = 4;

/// One bit for each distinct cue.
type CueSet = u128;

struct Table {
    /// For each position and byte, the cues that allow it.
    allowed: [[CueSet; 256]; WIDTH],
    owners: [RunnerSet; CueSet::BITS as usize],
    cues: [&'static [u8]; CueSet::BITS as usize],
}

static TABLE: Table = {
    let mut table = Table { allowed: [[0; 256]; WIDTH], owners: [0; _], cues: [&[]; _] };
    let mut runner = 0;
    while runner < RUNNERS.len() {
        let mut index = 0;
        while index < RUNNERS[runner].cues.len() {
            table.add(RUNNERS[runner].cues[index].as_bytes(), runner);
            index += 1;
        }
        runner += 1;
    }
    table
};

impl Table {
    const fn add(&mut self, cue: &'static [u8], runner: usize) {
        let mut bit = 0;
        while self.owners[bit] != 0 && !are_alike(self.cues[bit], cue) {
            bit += 1;
        }
        self.owners[bit] |= 1 << runner;
        self.cues[bit] = cue;
        let mut slot = 0;
        while slot < WIDTH * 256 {
            if allows(cue, slot / 256, slot as u8) {
                self.allowed[slot / 256][slot % 256] |= 1 << bit;
            }
            slot += 1;
        }
    }
}

const fn are_alike(one: &[u8], other: &[u8]) -> bool {
    let mut at = 0;
    while at < WIDTH && at < one.len() && at < other.len() && one[at] == other[at] {
        at += 1;
    }
    at == WIDTH || at == one.len() && at == other.len()
}

const fn allows(cue: &[u8], position: usize, byte: u8) -> bool {
    if cue[0] != MARKS_CUE.as_bytes()[0] {
        return position >= cue.len() || cue[position] == byte;
    }
    let mut at = 0;
    while at < MARKS.len() && MARKS[at] != byte {
        at += 1;
    }
    at < MARKS.len() && (position > 0 || !matches!(byte, b'-' | b'y'))
        || position > 0 && matches!(byte, b' ' | b'\n')
}

/// The runners with a cue whose first bytes are those of `text`.
#[inline]
pub fn runners_cued_by(text: &str) -> RunnerSet {
    let (first, rest) = match text.as_bytes() {
        [] => return 0,
        [b'0'..=b'9', rest @ ..] => {
            (b'0', &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..])
        }
        [first, rest @ ..] => (*first, rest),
    };
    let mut cues = TABLE.allowed[0][usize::from(first)];
    if cues == 0 {
        return 0;
    }
    for (position, allowed) in TABLE.allowed[1..].iter().enumerate() {
        cues &= allowed[usize::from(rest.get(position).copied().unwrap_or(b'\n'))];
    }
    let mut runners = 0;
    while cues != 0 {
        runners |= TABLE.owners[cues.trailing_zeros() as usize];
        cues &= cues - 1;
    }
    runners
}

#[cfg(test)]
mod tests {
    use super::super::grammars::members;
    use super::*;

    fn cued(text: &str) -> Vec<&'static str> {
        members(runners_cued_by(text)).map(|runner| RUNNERS[runner].name).collect()
    }

    #[test]
    fn a_line_goes_to_the_runners_whose_cue_it_fits_and_to_no_other() {
        assert_eq!(cued("PASS a.js"), ["jest", "nextest"]);
        assert_eq!(cued("== a"), ["pytest"]);
        assert_eq!(cued("=== RUN"), ["go-test", "pytest"]);
        assert!(cued(".y-.").contains(&"pytest"));
        for text in ["PAST", "y...", "-...", ".zzz", "\n"] {
            assert_eq!(cued(text), [""; 0], "{text}");
        }
    }
}
