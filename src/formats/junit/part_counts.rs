//! The tests of each file, class or suite in a report.

use rustc_hash::FxHashMap;

use crate::formats::trace::{MAX_NAME_BYTES, part_named};
use crate::formats::xml::unescaped;
use crate::formats::{Parts, Tally};
use crate::parts::MAX_PARTS;

/// The part of the tests that have none.
pub const UNNAMED: usize = 0;

/// Parts are numbered as they are first seen, and their names are tidied only at the end.
pub struct PartCounts {
    numbers: FxHashMap<Box<str>, usize>,
    tallies: Vec<Tally>,
}

impl Default for PartCounts {
    fn default() -> Self {
        Self { numbers: FxHashMap::from_iter([("".into(), UNNAMED)]), tallies: vec![Tally::default()] }
    }
}

impl PartCounts {
    /// `name` is still escaped.
    pub fn number_of(&mut self, name: &str) -> usize {
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        if self.tallies.len() > MAX_PARTS {
            return UNNAMED;
        }
        self.numbers.insert(name.into(), self.tallies.len());
        self.tallies.push(Tally::default());
        self.tallies.len() - 1
    }

    pub fn tally(&mut self, part: usize) -> &mut Tally {
        &mut self.tallies[part]
    }

    /// Takes back passes that a total shows to be none. The report does not say which they are, so they come
    /// from the part `first` and then the others, in an order that is the same on every run.
    pub fn take_passes(&mut self, first: usize, mut passes: u64, as_todo: bool) {
        let (before, after) = self.tallies.split_at_mut(first);
        for tally in after.iter_mut().chain(before) {
            if passes == 0 {
                break;
            }
            let taken = passes.min(tally.passed);
            passes -= taken;
            tally.passed -= taken;
            tally.todo += if as_todo { taken } else { 0 };
        }
    }

    /// The sum, and the parts that have a name.
    pub fn finish(self) -> (Tally, Parts) {
        let (mut sum, mut parts) = (Tally::default(), Parts::default());
        for (name, number) in self.numbers {
            let tally = self.tallies[number];
            sum += tally;
            if number != UNNAMED && tally.total() > 0 {
                parts.add(part_named(&unescaped(&name)), Some(tally));
            }
        }
        (sum, parts)
    }
}
