//! The parts of one run, and the limit on how many are remembered.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use crate::formats::Tally;
use crate::formats::trace::part_named;

/// How many parts and separate runs are remembered in all. A name of 100 bytes or more counts twice. Past this, tests are counted by task alone.
pub const MAX_REMEMBERED: usize = 50_000;
/// A longer name loses its start.
pub const MAX_NAME_BYTES: usize = 199;

/// Shared by all the ledgers of one output.
#[derive(Clone, Default)]
pub struct PartBudget(Arc<AtomicUsize>);

impl PartBudget {
    /// False if there was no more.
    pub fn take(&self, entries: usize) -> bool {
        !self.is_spent() && self.0.fetch_add(entries, Ordering::Relaxed) + entries <= MAX_REMEMBERED
    }

    pub fn give_back(&self, entries: usize) {
        if !self.is_spent() {
            self.0.fetch_sub(entries, Ordering::Relaxed);
        }
    }

    /// Runs are kept apart until then, since some are paired with their names by their order.
    pub fn is_low(&self) -> bool {
        self.0.load(Ordering::Relaxed) > MAX_REMEMBERED / 8
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Ordering::Relaxed) > MAX_REMEMBERED
    }
}

#[derive(Clone, Default)]
pub struct PartTable {
    earlier: FxHashMap<Box<str>, Option<Tally>>,
    /// As the runner spells it. Most tests belong to the same part as the one before.
    current: String,
    current_tally: Option<Tally>,
}

impl PartTable {
    #[inline]
    pub fn enter(&mut self, name: &str, is_counted: bool, budget: &PartBudget) {
        if self.current != name {
            self.leave(budget);
            self.current.push_str(name);
            self.current_tally = is_counted.then(Tally::default);
        }
    }

    #[inline]
    pub fn count(&mut self, tally: Tally) {
        if let Some(sum) = &mut self.current_tally {
            *sum += tally;
        }
    }

    pub fn leave(&mut self, budget: &PartBudget) {
        let mut name = std::mem::take(&mut self.current);
        let tally = self.current_tally.take();
        self.add(&name, tally, budget);
        name.clear();
        self.current = name;
    }

    pub fn add(&mut self, name: &str, tally: Option<Tally>, budget: &PartBudget) {
        if budget.is_spent() {
            return self.earlier = FxHashMap::default();
        }
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..];
        if let Some(known) = self.earlier.get_mut(name) {
            tally.into_iter().for_each(|tally| *known.get_or_insert_default() += tally);
        } else if !name.is_empty() && budget.take(weight(name)) {
            self.earlier.insert(name.into(), tally);
        }
    }

    pub fn forget_counts(&mut self) {
        self.earlier.values_mut().for_each(|tally| *tally = None);
    }

    pub fn is_empty(&self) -> bool {
        self.earlier.is_empty()
    }

    pub fn absorb(&mut self, other: PartTable, budget: &PartBudget) {
        for (name, tally) in other.earlier {
            if self.earlier.contains_key(&name) {
                budget.give_back(weight(&name));
            }
            let known = self.earlier.entry(name).or_default();
            tally.into_iter().for_each(|tally| *known.get_or_insert_default() += tally);
        }
    }

    pub fn into_parts(self) -> impl Iterator<Item = (String, Option<Tally>)> {
        self.earlier.into_iter().map(|(name, tally)| (portable(&name), tally))
    }
}

fn weight(name: &str) -> usize {
    1 + name.len() / 100
}

/// Colour pads some words.
fn portable(name: &str) -> String {
    part_named(&name.split_ascii_whitespace().collect::<Vec<_>>().join(" ")).name
}
