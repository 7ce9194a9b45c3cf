//! What a search came to.

use std::collections::BTreeMap;

use crate::error::Error;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    pub matches: u64,
    /// The start of the first match.
    pub first: Option<String>,
    pub largest: Option<Reading>,
    pub smallest: Option<Reading>,
    pub sum: f64,
    /// For each named group that took part, the sum of its numbers.
    pub groups: BTreeMap<String, f64>,
    /// The first match that held no number.
    pub unreadable: Option<String>,
    /// The limit that ended the search. The other fields then say nothing.
    pub gave_up: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub value: f64,
    pub excerpt: String,
}

impl Found {
    pub(super) fn note_count(&mut self, value: f64, excerpt: &str) {
        self.sum += value;
        self.note_extreme(value, excerpt);
    }

    pub(super) fn note_group(&mut self, name: &str, value: f64) {
        match self.groups.get_mut(name) {
            Some(sum) => *sum += value,
            None => _ = self.groups.insert(name.into(), value),
        }
    }

    fn note_extreme(&mut self, value: f64, excerpt: &str) {
        let reading = || Some(Reading { value, excerpt: excerpt.into() });
        if self.largest.as_ref().is_none_or(|known| value > known.value) {
            self.largest = reading();
        }
        if self.smallest.as_ref().is_none_or(|known| value < known.value) {
            self.smallest = reading();
        }
    }

    /// What was found in two streams, as one.
    pub fn merge(mut self, other: Found) -> Found {
        for reading in other.largest.iter().chain(&other.smallest) {
            self.note_extreme(reading.value, &reading.excerpt);
        }
        other.groups.iter().for_each(|(name, sum)| self.note_group(name, *sum));
        Found {
            matches: self.matches + other.matches,
            first: self.first.or(other.first),
            sum: self.sum + other.sum,
            unreadable: self.unreadable.or(other.unreadable),
            gave_up: self.gave_up.or(other.gave_up),
            ..self
        }
    }

    pub fn unless_given_up(self, pattern: &impl std::fmt::Display) -> Result<Found, Error> {
        match self.gave_up {
            Some(why) => Err(Error::Limit(format!("cannot judge the output by {pattern}: {why}"))),
            None => Ok(self),
        }
    }
}
