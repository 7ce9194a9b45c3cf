//! The parts of a TAP document, which its top-level points name.

use super::syntax::unescape;
use crate::formats::scan::split_first;
use crate::formats::trace::part_named;
use crate::formats::{Parts, Tally};

/// A point over subtests is a part. So is the `suite` of `suite > test`, if every other point has one too:
/// where only some do, it is more likely a comparison, with values that change.
#[derive(Default)]
pub struct TopLevel {
    /// That of the latest point.
    name: String,
    parents: Parts,
    prefixes: Parts,
    /// The latest prefix, with the tests in a row that had it.
    prefix: (String, Tally),
    lacks_prefix: bool,
}

impl TopLevel {
    pub fn name_point(&mut self, name: &str) {
        self.name.clear();
        self.name.push_str(name);
    }

    pub fn add_parent(&mut self, tally: Tally) {
        if !self.name.is_empty() {
            self.parents.add(part_named(&unescape(&self.name)), Some(tally));
        }
    }

    pub fn add_leaf(&mut self, tally: Tally) {
        if self.lacks_prefix || tally.total() == 0 {
            return;
        }
        let split = split_first(&self.name, " > ").or_else(|| split_first(&self.name, " › "));
        let Some((prefix, _)) = split else { return self.lacks_prefix = true };
        if prefix != self.prefix.0 {
            let next = (prefix.to_owned(), Tally::default());
            self.end_prefix(next);
        }
        self.prefix.1 += tally;
    }

    fn end_prefix(&mut self, next: (String, Tally)) {
        let (name, tally) = std::mem::replace(&mut self.prefix, next);
        if !name.is_empty() {
            self.prefixes.add(part_named(&unescape(&name)), Some(tally));
        }
    }

    pub fn finish(mut self) -> Parts {
        if !self.lacks_prefix {
            self.end_prefix(Default::default());
            self.parents.extend(self.prefixes);
        }
        self.parents
    }
}
