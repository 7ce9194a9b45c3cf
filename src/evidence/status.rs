//! The weak predicates: how long the command took, and how it exited.

use std::collections::BTreeSet;

use super::Finding;
use crate::outcome::Outcome;

pub fn took_at_least(floor_ms: f64, outcome: &Outcome) -> Finding {
    match outcome.duration_ms {
        ms if ms as f64 >= floor_ms => Finding::new(true, format!("{ms}ms")),
        ms => Finding::new(false, format!("finished in {ms}ms, under the {floor_ms}ms floor")),
    }
}

pub fn exits(codes: &[i64], outcome: &Outcome) -> Finding {
    Finding::new(codes.contains(&outcome.code), format!("exited {}", outcome.code))
}

pub fn list(codes: &[i64]) -> String {
    BTreeSet::from_iter(codes).iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
