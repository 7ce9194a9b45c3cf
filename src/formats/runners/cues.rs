//! Picks the grammars that may care about a line, with a table built at compile time.

use super::grammars::{RUNNERS, RunnerSet};

const WIDTH: usize = 4;
const CUE_WORDS: usize = 4;

/// One bit for each cue of each runner.
type CueSet = [u64; CUE_WORDS];

struct Table {
    /// For each position and byte, the cues that allow it.
    allowed: [[CueSet; 256]; WIDTH],
    owners: [u8; CUE_WORDS * 64],
}

static TABLE: Table = {
    let mut table = Table { allowed: [[[0; CUE_WORDS]; 256]; WIDTH], owners: [0; CUE_WORDS * 64] };
    let (mut runner, mut bit) = (0, 0);
    while runner < RUNNERS.len() {
        let mut index = 0;
        while index < RUNNERS[runner].cues.len() {
            table.add(RUNNERS[runner].cues[index].as_bytes(), bit);
            table.owners[bit] = runner as u8;
            (index, bit) = (index + 1, bit + 1);
        }
        runner += 1;
    }
    table
};

impl Table {
    const fn add(&mut self, cue: &[u8], bit: usize) {
        let mut slot = 0;
        while slot < WIDTH * 256 {
            let (position, byte) = (slot / 256, slot % 256);
            if position >= cue.len() || cue[position] as usize == byte {
                self.allowed[position][byte][bit / 64] |= 1 << (bit % 64);
            }
            slot += 1;
        }
    }
}

/// The runners with a cue whose first bytes are those of `text`.
#[inline]
pub fn runners_cued_by(text: &str) -> RunnerSet {
    let bytes = text.as_bytes();
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let start = digits.saturating_sub(1);
    let mut cues = [u64::MAX; CUE_WORDS];
    for (position, allowed) in TABLE.allowed.iter().enumerate() {
        let is_number = position == 0 && digits > 0;
        let byte = if is_number { b'0' } else { bytes.get(start + position).copied().unwrap_or(b'\n') };
        cues = std::array::from_fn(|word| cues[word] & allowed[usize::from(byte)][word]);
    }
    if cues == [0; CUE_WORDS] {
        return 0;
    }
    let mut runners = 0;
    for (word, mut bits) in cues.into_iter().enumerate() {
        while bits != 0 {
            runners |= 1 << TABLE.owners[word * 64 + bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
    }
    runners
}
